"""Where does the server keep what is not the index: settings, statistics, schedules and link reports?"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from scova.errors import StorageError
from scova.store.access import make_file
from scova.store.databases import NO_ROOM, connect, error_code, stored_format

FILE_NAME = "console.sqlite"
FORMAT_VERSION = 2
_LOCK_SECONDS = 10
_UNWRITABLE = (*NO_ROOM, sqlite3.SQLITE_READONLY)

# The tables of format 1. A new file is upgraded as an old one is.
_SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS queries (
    day TEXT, query TEXT, searches INTEGER, hits INTEGER, PRIMARY KEY (day, query)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS days (
    day TEXT PRIMARY KEY, searches INTEGER DEFAULT 0, unanswered INTEGER DEFAULT 0, pages INTEGER, errors INTEGER);
CREATE TABLE IF NOT EXISTS schedules (location TEXT PRIMARY KEY, every_hours INTEGER, next_at REAL);
CREATE TABLE IF NOT EXISTS link_reports (location TEXT PRIMARY KEY, checked_at REAL, broken BLOB);
COMMIT;
"""
_CLICKS = """clicks (
    day TEXT, query TEXT, private INTEGER, link_key INTEGER, clicks INTEGER, low_clicks INTEGER,
    PRIMARY KEY (day, query, private, link_key)) WITHOUT ROWID"""
# As seconds, 02:30 would become 03:30 for good on the day that summer time skips it.
_WALL_CLOCK = "datetime(next_at, 'unixepoch', 'localtime')"
_TO_FORMAT_2 = (
    f"UPDATE schedules SET next_at = {_WALL_CLOCK}",
    "ALTER TABLE queries RENAME TO old_queries",
    """CREATE TABLE queries (
        day TEXT, query TEXT, searches INTEGER, hits INTEGER, relaxed INTEGER, corrected TEXT, private INTEGER,
        PRIMARY KEY (day, query, private)) WITHOUT ROWID""",
    "INSERT INTO queries SELECT *, 0, NULL, 0 FROM old_queries",
    "DROP TABLE old_queries",
    f"CREATE TABLE {_CLICKS}",
    "PRAGMA user_version = 2",
)
_AS_FORMAT_2 = f"""
PRAGMA temp_store = MEMORY;
CREATE TEMP VIEW queries AS SELECT *, 0 AS relaxed, NULL AS corrected, 0 AS private FROM main.queries;
CREATE TEMP VIEW schedules AS SELECT location, every_hours, {_WALL_CLOCK} AS next_at FROM main.schedules;
CREATE TEMP TABLE {_CLICKS};
"""


@contextmanager
def records(folder: Path) -> Iterator[sqlite3.Connection]:
    """One transaction on a connection of its own, so any thread or process may call this."""
    path = folder / FILE_NAME
    try:
        with closing(_open(path)) as db, db:
            yield db
    except sqlite3.DatabaseError as error:
        raise StorageError(
            f"cannot use {path}: {error}; check that its folder is writable and not full, or delete a damaged file"
        ) from None


def _open(path: Path) -> sqlite3.Connection:
    """Where the file cannot be made, as on a full disk, the records read as empty and refuse every change."""
    try:
        make_file(path, path.parent)
    except OSError:
        return _empty()
    db = connect(path, seconds=_LOCK_SECONDS)
    try:
        db.execute("PRAGMA secure_delete = ON")  # an expired query must not linger in a free page
        if (version := stored_format(db)) > FORMAT_VERSION:
            raise StorageError(f"{path} has format {version}, from a newer Scova; upgrade Scova to use it")
        if not version:
            db.executescript(_SCHEMA)
        if version < FORMAT_VERSION:
            _upgrade(db)
    except BaseException as error:
        db.close()
        if error_code(error) not in _UNWRITABLE:
            raise
        return _empty()
    return db


def _upgrade(db: sqlite3.Connection) -> None:
    """A file that cannot be written now is read as it is, and upgraded another time."""
    try:
        with db:
            db.execute("BEGIN IMMEDIATE")
            if stored_format(db) < FORMAT_VERSION:  # another process may have come first
                for statement in _TO_FORMAT_2:
                    db.execute(statement)
    except sqlite3.DatabaseError as error:
        if error_code(error) not in _UNWRITABLE:
            raise
        db.executescript(_AS_FORMAT_2)


def _empty() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.executescript(_SCHEMA)
    _upgrade(db)
    db.execute("PRAGMA query_only = ON")
    return db


def read_settings(folder: Path) -> dict[str, Any]:
    with records(folder) as db:
        return dict(db.execute("SELECT name, value FROM settings"))


def write_settings(folder: Path, **values: str | int | bytes | None) -> None:
    with records(folder) as db:
        db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", values.items())
