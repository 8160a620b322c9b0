"""What did each rendered page load, and what came of it?"""

import sqlite3
from typing import NamedTuple

import orjson
import zstandard


class Loaded(NamedTuple):
    """A request and its answer. `headers` are those that the page chose, or None for its own document."""

    url: str
    headers: tuple[tuple[str, str], ...] | None
    digest: str
    is_success: bool = False
    etag: str | None = None
    last_modified: str | None = None


class Rendered(NamedTuple):
    """`outcome` is "page", "redirect" or "missing", and `detail` the page's digest or where it led."""

    loads: list[Loaded]
    outcome: str
    detail: str = ""
    words: int = 0


class Renderings:
    """Lives in a source's catalog. A site that was never rendered has no such table."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._exists = bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'web_renderings'").fetchone())

    def get(self, url: str) -> Rendered | None:
        query = "SELECT packed FROM web_renderings WHERE url = ?"
        if not self._exists or not (row := self._db.execute(query, (url,)).fetchone()):
            return None
        loads, *rest = orjson.loads(zstandard.decompress(row[0]))
        loads = [Loaded(url, None if own is None else tuple(map(tuple, own)), *more) for url, own, *more in loads]
        return Rendered(loads, *rest)

    def put(self, url: str, rendered: Rendered) -> None:
        if not self._exists:
            self._db.execute("CREATE TABLE IF NOT EXISTS web_renderings (url TEXT NOT NULL UNIQUE, packed BLOB)")
            self._exists = True
        packed = zstandard.compress(orjson.dumps(rendered, default=list), 1)
        self._db.execute("REPLACE INTO web_renderings VALUES (?, ?)", (url, packed))

    def forget(self, url: str) -> None:
        self._db.execute("DELETE FROM web_renderings WHERE url = ?", (url,))

    def forget_all(self) -> None:
        if self._exists:
            self._db.execute("DELETE FROM web_renderings")

    def forget_unmet(self, visits_table: str) -> None:
        """Of the URLs that are no longer known, those that this pass did not meet."""
        if self._exists:
            others = f"SELECT url FROM {visits_table} UNION ALL SELECT url FROM web_urls"
            self._db.execute(f"DELETE FROM web_renderings WHERE url NOT IN ({others})")
