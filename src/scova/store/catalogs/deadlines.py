"""Which pages have asked, with `unavailable_after`, to leave the index by now?"""

import sqlite3


class Deadlines:
    """A row only makes its page be read again, so one that the page has since withdrawn does no harm."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TABLE IF NOT EXISTS deadlines (url TEXT PRIMARY KEY, seconds INTEGER NOT NULL)")

    def put(self, url: str, seconds: int) -> None:
        self._db.execute("REPLACE INTO deadlines VALUES (?, ?)", (url, seconds))

    def take_passed(self, now: float) -> list[str]:
        """Each is given once. Mark it to be read again before the next commit."""
        urls = [url for (url,) in self._db.execute("SELECT url FROM deadlines WHERE seconds <= ?", (now,))]
        self._db.executemany("DELETE FROM deadlines WHERE url = ?", [(url,) for url in urls])
        return urls
