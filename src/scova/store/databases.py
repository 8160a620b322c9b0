"""How is one of the index's SQLite files opened, even on a disk that is full or read-only?"""

import hashlib
import os
import sqlite3
from pathlib import Path

from scova.errors import StorageError

OLDEST_SQLITE = (3, 34)

NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_WITHOUT_LOCKS = "unix-none" if os.name == "posix" else "win32-none"


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StorageError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and Scova needs {'.'.join(map(str, OLDEST_SQLITE))} or "
            "later; upgrade SQLite, or use a Python that brings a newer one"
        )


def error_code(error: BaseException) -> int:
    """SQLite's primary result code; 0 for an error that has none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def stored_format(db: sqlite3.Connection) -> int:
    """0 for a file that holds nothing yet."""
    return db.execute("PRAGMA user_version").fetchone()[0]


def table_names(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def text_key(text: str) -> int:
    """A signed 64-bit hash, which statements can call too. Stored files hold these, so it must never change."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def connect(path: Path, *, seconds: float, write: bool = False) -> sqlite3.Connection:
    """Unless `write` is set, a file that cannot be written now is opened for reading alone.

    SQLite makes two files beside a database even to read it, unless it is told that nobody can be writing.
    """
    check_sqlite()
    if not (write or os.access(path.parent, os.W_OK) or os.path.exists(f"{path}-wal")):
        return _frozen(path)
    db = sqlite3.connect(path, timeout=seconds, check_same_thread=False)
    db.create_function("text_key", 1, text_key, deterministic=True)
    try:
        stored_format(db)
    except sqlite3.DatabaseError as error:
        db.close()
        if write or error_code(error) not in NO_ROOM:
            raise
        return _frozen(path)
    return db


def _frozen(path: Path) -> sqlite3.Connection:
    log = Path(f"{path}-wal")
    has_log = log.exists() and log.stat().st_size > 0
    options = f"mode=ro&vfs={_WITHOUT_LOCKS}" if has_log else "immutable=1"
    db = sqlite3.connect(f"{path.absolute().as_uri()}?{options}", check_same_thread=False, uri=True)
    db.execute("PRAGMA locking_mode = EXCLUSIVE")  # So the log's index is kept in memory, and needs no file.
    return db
