"""What did a folder or archive hold when it was last read, and what became of each item?"""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# An item's state is one of these, or the reason for which it was skipped.
TO_READ = ""
KEPT = "kept"
NAME_ONLY = "name-only"


class Item(NamedTuple):
    """`place` says where in the source it lies. `stamp` changes whenever its content may have."""

    url: str
    place: bytes
    stamp: str = ""
    size: int = 0
    modified: float = 0
    state: str = TO_READ
    detail: str = ""


class Likeness(NamedTuple):
    """Two pages are twins if they share either digest; the one with the lower `rank`, then URL, is the hit."""

    body: bytes | None = None
    text_and_canonical: bytes | None = None
    rank: int = 0


_ITEM = ", ".join(Item._fields)
# With OR in place of the union, SQLite would use neither index.
_TWINS = """SELECT rank, url FROM ledger WHERE state = 'kept' AND body = {0}
    UNION ALL SELECT rank, url FROM ledger WHERE state = 'kept' AND text_and_canonical = {1}"""
# Look a row up by `key`, the `text_key` of its URL. An index of the URLs themselves would be half the table's size.
LEDGER_TABLE = f"CREATE TABLE IF NOT EXISTS ledger ({_ITEM}, body, text_and_canonical, rank, key UNIQUE)"
_SCHEMA = (
    LEDGER_TABLE,
    "CREATE INDEX IF NOT EXISTS ledger_by_body ON ledger (body) WHERE state = 'kept'",
    "CREATE INDEX IF NOT EXISTS ledger_by_text ON ledger (text_and_canonical) WHERE state = 'kept'",
    # The items that visitors found until they were closed.
    "CREATE TABLE IF NOT EXISTS withheld_items (url PRIMARY KEY, is_page)",
    "DROP TABLE IF EXISTS temp.listed",
    f"CREATE TEMP TABLE listed ({_ITEM}, UNIQUE (url))",
)
_ROWS_AT_ONCE = 2000


def _marks(values: tuple[str, ...]) -> str:
    return ", ".join("?" * len(values))


class Ledger:
    """The stored items, beside those that this run has listed."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        for statement in _SCHEMA:
            db.execute(statement)

    def add_listed(self, items: Iterable[Item]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO listed VALUES (?, ?, ?, ?, ?, ?, ?)", items)

    def unlist(self, url: str) -> None:
        self._db.execute("DELETE FROM listed WHERE url = ?", (url,))

    def count_stored(self, *states: str) -> int:
        return self._db.execute(f"SELECT count(*) FROM ledger WHERE state IN ({_marks(states)})", states).fetchone()[0]

    def has_items(self) -> bool:
        """Any that visitors find, or found until they were closed."""
        return bool(self.count_stored(KEPT, NAME_ONLY) or self.count_withheld()[1])

    def clear(self) -> None:
        self._db.execute("DELETE FROM ledger")
        self._db.execute("DELETE FROM withheld_items")

    def stored_as(self, *states: str) -> Iterator[Item]:
        return self._rows("ledger", f"state IN ({_marks(states)})", *states)

    def arrived(self) -> Iterator[Item]:
        return self._rows("listed", "NOT EXISTS (SELECT 1 FROM ledger WHERE key = text_key(item.url))")

    def stored(self) -> Iterator[Item]:
        return self._rows("ledger", "1")

    def unlisted(self) -> Iterator[Item]:
        return self._rows("ledger", "NOT EXISTS (SELECT 1 FROM listed WHERE url = item.url)")

    def changed(self) -> Iterator[Item]:
        """Listed items that are new or changed, or whose page the owner has removed, in the order listed."""
        return self._rows(
            "listed",
            """NOT EXISTS (
                SELECT 1 FROM ledger WHERE key = text_key(item.url) AND stamp = item.stamp
                AND (state != 'kept' OR EXISTS (SELECT 1 FROM pages WHERE url = item.url)))""",
        )

    def orphans(self, duplicate: str) -> Iterator[Item]:
        """Listed items that were skipped for a twin which has since changed or gone."""
        twins = _TWINS.format("own.body", "own.text_and_canonical")
        condition = f"""EXISTS (
            SELECT 1 FROM ledger own WHERE key = text_key(item.url) AND state = ? AND NOT EXISTS ({twins}))"""
        return self._rows("listed", condition, duplicate)

    def twins(self, url: str, likeness: Likeness) -> list[tuple[int, str]]:
        """The rank and URL of each other kept page that is like this one."""
        rows = self._db.execute(_TWINS.format("?", "?"), (likeness.body, likeness.text_and_canonical))
        return [twin for twin in set(rows) if twin[1] != url]

    def kept_twin(self, url: str) -> str:
        """The URL of the page that is the hit in place of this stored one; empty if there is none."""
        query = "SELECT body, text_and_canonical FROM ledger WHERE key = text_key(?)"
        row = self._db.execute(query, (url,)).fetchone()
        return min(self.twins(url, Likeness(*row)), default=(0, ""))[1]

    def has_twin(self, url: str) -> bool:
        return bool(self.kept_twin(url))

    def mark_withheld(self, url: str) -> None:
        """If visitors find it now. Call this before its page goes and its new state is recorded."""
        self._db.execute(
            """INSERT OR IGNORE INTO withheld_items SELECT url, state != 'name-only' FROM ledger
            WHERE key = text_key(?1)
            AND (state IN ('kept', 'name-only') OR EXISTS (SELECT 1 FROM pages WHERE url = ?1))""",
            (url,),
        )

    def is_withheld(self, url: str) -> bool:
        return self._db.execute("SELECT 1 FROM withheld_items WHERE url = ?", (url,)).fetchone() is not None

    def withheld(self) -> Iterator[Item]:
        return self._rows("ledger", "url IN (SELECT url FROM withheld_items)")

    def count_withheld(self) -> tuple[int, int]:
        """The pages, and all the items."""
        pages, items = self._db.execute("SELECT sum(is_page), count(*) FROM withheld_items").fetchone()
        return pages or 0, items

    def keep_withheld(self, *states: str) -> None:
        """The others are open again or gone."""
        is_still = f"SELECT 1 FROM ledger WHERE key = text_key(withheld_items.url) AND state IN ({_marks(states)})"
        self._db.execute(f"DELETE FROM withheld_items WHERE NOT EXISTS ({is_still})", states)

    def record(self, item: Item, likeness: Likeness = Likeness()) -> None:  # noqa: B008 (a tuple)
        self._db.execute("REPLACE INTO ledger VALUES (?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, text_key(?1))", (*item, *likeness))

    def read_again(self, urls: Iterable[str]) -> None:
        self._db.executemany("UPDATE ledger SET stamp = '' WHERE key = text_key(?)", [(url,) for url in urls])

    def restate(self, url: str, state: str) -> None:
        self._db.execute("UPDATE ledger SET state = ? WHERE key = text_key(?)", (state, url))

    def forget(self, url: str) -> None:
        self._db.execute("DELETE FROM ledger WHERE key = text_key(?)", (url,))

    def _rows(self, table: str, condition: str, *values: str) -> Iterator[Item]:
        """No cursor stays open between rows, so the caller may write and commit meanwhile."""
        query = f"SELECT rowid, {_ITEM} FROM {table} item WHERE rowid > ? AND {condition} ORDER BY rowid LIMIT ?"
        last = 0
        while rows := self._db.execute(query, (last, *values, _ROWS_AT_ONCE)).fetchall():
            last = rows[-1][0]
            yield from (Item._make(row[1:]) for row in rows)
