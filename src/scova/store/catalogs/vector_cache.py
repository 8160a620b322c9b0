"""Which texts of a source has the larger model read already?

Each vector is kept under a hash of its text, so it outlasts its segment, and under its page, so it goes with the page.
Nothing here is needed to search, and a damaged file is begun afresh.
"""

import sqlite3
from collections.abc import Collection, Iterable
from pathlib import Path

from scova.store.access import make_file
from scova.store.databases import connect, error_code
from scova.store.model_choice import CACHE_PREFIX

_SCHEMA = """
    PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS vectors (page INTEGER, text INTEGER, vector BLOB, UNIQUE (page, text));
    CREATE INDEX IF NOT EXISTS by_text ON vectors (text);
"""
_LOCK_SECONDS = 30


def is_damage(error: BaseException) -> bool:
    return error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def cache_path(folder: Path, digest: str) -> Path:
    return folder / f"{CACHE_PREFIX}{digest}.sqlite"


class VectorCache:
    """A `page` is the key of its URL, and a `text` is a `text_key`; both are signed."""

    def __init__(self, path: Path, index: Path) -> None:
        make_file(path, index)
        self._db = connect(path, seconds=_LOCK_SECONDS, write=True)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def commit(self) -> None:
        self._db.commit()

    def take(self, page: int, text: int) -> bytes | None:
        """The text's vector, which from now on is kept for this page too."""
        row = self._db.execute("SELECT vector FROM vectors WHERE text = ? LIMIT 1", (text,)).fetchone()
        if row:
            self.add(page, text, row[0])
        return row[0] if row else None

    def add(self, page: int, text: int, vector: bytes) -> None:
        self._db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", (page, text, vector))

    def keep_texts(self, page: int, texts: Collection[int]) -> None:
        """Forget what the page no longer says."""
        known = self._db.execute("SELECT text FROM vectors WHERE page = ?", (page,)).fetchall()
        gone = [(page, text) for (text,) in known if text not in texts]
        self._db.executemany("DELETE FROM vectors WHERE page = ? AND text = ?", gone)

    def pages(self) -> Iterable[int]:
        return (page for (page,) in self._db.execute("SELECT DISTINCT page FROM vectors"))

    def forget(self, pages: Iterable[int]) -> None:
        self._db.executemany("DELETE FROM vectors WHERE page = ?", ((page,) for page in pages))
        self._db.executescript("PRAGMA incremental_vacuum")

    @property
    def tidied_for(self) -> int:
        """The caller's checksum of the pages that were live when it last forgot the others."""
        return self._db.execute("PRAGMA application_id").fetchone()[0]

    @tidied_for.setter
    def tidied_for(self, checksum: int) -> None:
        self._db.execute(f"PRAGMA application_id = {checksum:d}")
