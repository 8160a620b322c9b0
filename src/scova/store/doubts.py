"""Which searchable pages seem gone or replaced in this pass, and wait for its end to be judged?"""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple


class Doubt(NamedTuple):
    """With no `reason`, the page is there but hardly what it was. `title` and `text_digest` are what it now shows."""

    url: str
    reason: str = ""
    target: str | None = None  # of a redirect
    old_title: str = ""
    title: str | None = None
    text_digest: bytes | None = None


class Doubts:
    """`temporary` is as for Frontier."""

    def __init__(self, db: sqlite3.Connection, *, temporary: bool = False) -> None:
        self._db = db
        self._table = "temp.web_side_doubts" if temporary else "main.web_doubts"
        db.execute(f"CREATE TABLE IF NOT EXISTS {self._table} (url TEXT PRIMARY KEY, {', '.join(Doubt._fields[1:])})")

    def add(self, doubt: Doubt) -> None:
        self._db.execute(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?, ?, ?, ?, ?)", doubt)

    def remove(self, url: str) -> None:
        self._db.execute(f"DELETE FROM {self._table} WHERE url = ?", (url,))

    def clear(self) -> None:
        self._db.execute(f"DELETE FROM {self._table}")

    def __iter__(self) -> Iterator[Doubt]:
        return map(Doubt._make, self._db.execute(f"SELECT * FROM {self._table} ORDER BY url"))

    def count_gone(self) -> int:
        return self._count(f"SELECT count(*) FROM {self._table} WHERE reason != ''")

    def count_lookalikes(self) -> int:
        """The largest number of pages, once different, that now show one title or one text."""
        changed = f"SELECT count(*) AS n FROM {self._table} WHERE reason = ''"
        by_title = f"{changed} GROUP BY title HAVING count(DISTINCT old_title) > 1"
        return self._count(f"SELECT max(n) FROM ({by_title} UNION ALL {changed} GROUP BY text_digest HAVING n > 1)")

    def count_sent_to_one_place(self) -> int:
        grouped = f"SELECT count(*) AS n FROM {self._table} WHERE target NOT NULL GROUP BY target"
        return self._count(f"SELECT max(n) FROM ({grouped})")

    def _count(self, query: str) -> int:
        return self._db.execute(query).fetchone()[0] or 0
