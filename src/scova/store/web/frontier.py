"""Which URLs has this pass over a site met, and which of them are still to be fetched?

The table is the truth, so a pass survives a kill and its memory does not grow with the site. `met` stands in front of
it, and may have forgotten a URL; adding that again does nothing.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from scova.store.web.met_urls import MetUrls


class State(IntEnum):
    WAITING = 0
    MISSED = 1
    FOUND = 2  # it counts against the page limit


class Visit(NamedTuple):
    """A URL, and how the crawl came to it."""

    url: str
    referrer: str = ""
    depth: int = 0
    redirects: int = 0
    streak: int = 0  # see sources.web.walking.series
    lastmod: str = ""  # from a sitemap
    id: int = 0


_VISIT = "url, referrer, depth, redirects, streak, lastmod, id"


class Frontier:
    """A `temporary` frontier lasts as long as the connection, and leaves an interrupted pass as it is."""

    def __init__(self, db: sqlite3.Connection, *, temporary: bool = False) -> None:
        self._db = db
        self.table = table = "web_side_visits" if temporary else "web_visits"
        schema = "temp" if temporary else "main"
        db.execute(
            f"""CREATE TABLE IF NOT EXISTS {schema}.{table} (
                id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, origin TEXT NOT NULL, referrer TEXT, depth INTEGER,
                redirects INTEGER, streak INTEGER, lastmod TEXT, family TEXT, state INTEGER NOT NULL DEFAULT 0)"""
        )
        db.execute(f"CREATE INDEX IF NOT EXISTS {schema}.{table}_by_origin ON {table} (origin)")
        self.met = MetUrls()
        self.variants: Counter[str] = Counter()
        self.total = self.waiting = self.found = 0

    def clear(self) -> None:
        self._db.execute(f"DELETE FROM {self.table}")
        self.met = MetUrls()
        self.variants.clear()
        self.total = self.waiting = self.found = 0

    def resume(self) -> set[str]:
        """Take up the stored pass, and return the origins that it has met."""
        origins = set()
        for url, origin, family, state in self._db.execute(f"SELECT url, origin, family, state FROM {self.table}"):
            self.met.add(url)
            origins.add(origin)
            self.total += 1
            self.waiting += state == State.WAITING
            self.found += state == State.FOUND
            if family:
                self.variants[family] += 1
        return origins

    def add(self, rows: Iterable[tuple[str, str, str, int, int, int, str, str | None]]) -> None:
        """Rows are (url, origin, referrer, depth, redirects, streak, lastmod, the family that it counts against)."""
        added = self._db.executemany(
            f"""INSERT OR IGNORE INTO {self.table} (url, origin, referrer, depth, redirects, streak, lastmod, family)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            rows,
        ).rowcount
        self.total += added
        self.waiting += added

    def set_lastmods(self, lastmods: Iterable[tuple[str, str]]) -> None:
        self._db.executemany(f"UPDATE {self.table} SET lastmod = ?2 WHERE url = ?1 AND lastmod != ?2", lastmods)

    def withdraw_if_deeper(self, url: str, depth: int) -> None:
        query = f"DELETE FROM {self.table} WHERE url = ? AND depth > ? AND state = 0"
        withdrawn = self._db.execute(query, (url, depth)).rowcount
        self.total -= withdrawn
        self.waiting -= withdrawn

    def take(self, origin: str, after_id: int, max_depth: int, count: int) -> list[Visit]:
        """The next waiting visits of one origin, oldest first. They stay waiting until `finish`."""
        rows = self._db.execute(
            f"SELECT {_VISIT} FROM {self.table} WHERE origin = ? AND id > ? AND state = 0 AND depth <= ? "
            "ORDER BY id LIMIT ?",
            (origin, after_id, max_depth, count),
        )
        return list(map(Visit._make, rows))

    def finish(self, visit: Visit, state: State) -> None:
        query = f"UPDATE {self.table} SET state = ? WHERE id = ? AND state = 0"
        if self._db.execute(query, (int(state), visit.id)).rowcount:
            self.waiting -= 1
            self.found += state is State.FOUND

    def visit(self, url: str) -> Visit | None:
        row = self._db.execute(f"SELECT {_VISIT} FROM {self.table} WHERE url = ?", (url,)).fetchone()
        return Visit._make(row) if row else None

    def still_waiting(self) -> Iterator[Visit]:
        return map(Visit._make, self._db.execute(f"SELECT {_VISIT} FROM {self.table} WHERE state = 0"))
