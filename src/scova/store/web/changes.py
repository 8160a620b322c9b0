"""Which stored pages seem closed, gone or replaced in this pass, and wait for its end to be judged together?"""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Change(NamedTuple):
    """With no `reason`, the page is there but may not be what it was. See `policy.notices` for the last fields."""

    url: str
    reason: str = ""
    target: str | None = None  # of a redirect
    is_temporary: bool = False  # likewise
    is_replaced: bool = False
    is_notice: bool = False
    may_be_login: bool = False
    old_text: bytes | None = None
    text: bytes | None = None
    title_and_words: bytes | None = None

    @property
    def target_page(self) -> str:
        """Without the query, which often names the page that was left. Empty if it is no redirect."""
        return (self.target or "").partition("?")[0]


_FIELDS = ", ".join(Change._fields)
_ROWS_AT_ONCE = 1000


class Changes:
    """`temporary` is as for Frontier."""

    def __init__(self, db: sqlite3.Connection, *, temporary: bool = False) -> None:
        self._db = db
        self._table = "temp.web_side_changes" if temporary else "main.web_changes"
        db.execute(f"CREATE TABLE IF NOT EXISTS {self._table} ({_FIELDS}, PRIMARY KEY (url))")

    def add(self, change: Change) -> None:
        self._db.execute(f"INSERT OR REPLACE INTO {self._table} VALUES ({', '.join('?' * len(change))})", change)

    def add_unless_explained(self, urls: Iterable[str], reason: str) -> None:
        """Give these URLs a reason, where they have none yet."""
        self._db.executemany(
            f"""INSERT INTO {self._table} (url, reason) VALUES (?, ?)
                ON CONFLICT (url) DO UPDATE SET reason = excluded.reason WHERE reason = ''""",
            ((url, str(reason)) for url in urls),
        )

    def get(self, url: str) -> Change | None:
        row = self._db.execute(f"SELECT * FROM {self._table} WHERE url = ?", (url,)).fetchone()
        return Change._make(row) if row else None

    def remove(self, url: str) -> None:
        self._db.execute(f"DELETE FROM {self._table} WHERE url = ?", (url,))

    def clear(self) -> None:
        self._db.execute(f"DELETE FROM {self._table}")

    def __iter__(self) -> Iterator[Change]:
        """The caller may replace or remove each as it comes."""
        query, last = f"SELECT * FROM {self._table} WHERE url > ? ORDER BY url LIMIT {_ROWS_AT_ONCE}", ""
        while rows := self._db.execute(query, (last,)).fetchall():
            yield from map(Change._make, rows)
            last = rows[-1][0]

    def lookalikes(self, at_least: int) -> set[str]:
        """The pages that say the same as others now, in groups that had `at_least` so many different texts."""
        urls: set[str] = set()
        for digest in ("text", "title_and_words"):
            changed = f"FROM {self._table} WHERE reason = ''"
            shared = f"SELECT {digest} {changed} GROUP BY {digest} HAVING count(DISTINCT old_text) >= ?"
            urls.update(
                url for (url,) in self._db.execute(f"SELECT url {changed} AND {digest} IN ({shared})", (at_least,))
            )
        return urls
