"""Which pages of one source are searchable, and what became of the rest?

The catalog is the truth: every derived file can be made again from it. A changed page gets a new row, so an id
stands for one version of one page, and ids only grow.
"""

import contextlib
import errno
import json
import shutil
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

from scova.errors import StorageError
from scova.store.access import make_file, make_folder, make_index_folder
from scova.store.catalogs.checksums import checksum_of, facts_sql
from scova.store.catalogs.packs import PACK_SCHEMA, Bodies, Packed, pack_bodies
from scova.store.databases import check_sqlite, connect, error_code, stored_format
from scova.store.manifest import FORMAT

CATALOG_NAME = "catalog.sqlite"
# Names in `meta`: the last page id of the last finished update, and a time in seconds since 1970.
PUBLISHED_ID, ERASE_AFTER = "published id", "erase after"

_LOCK_SECONDS = 30
# With less, SQLite cannot even open a catalog for writing.
_MIN_FREE_BYTES = 64 << 10

_SCHEMA = f"""
BEGIN;
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    url_key INTEGER NOT NULL,
    family INTEGER NOT NULL,
    bulk INTEGER NOT NULL,
    part TEXT NOT NULL,  -- with slot: where its parse lies, for as long as the crawl that made it runs
    slot INTEGER NOT NULL,
    title TEXT NOT NULL,
    media_type TEXT NOT NULL,
    charset TEXT,
    kind TEXT NOT NULL,
    type TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    nosnippet INTEGER NOT NULL,
    checksum INTEGER
);
CREATE INDEX pages_by_family ON pages (family, url_key);
{"; ".join(PACK_SCHEMA)};
CREATE TABLE dropped (id INTEGER PRIMARY KEY);  -- may still be live in a published segment
CREATE TABLE templates (
    family INTEGER PRIMARY KEY,
    changed INTEGER NOT NULL DEFAULT 1,  -- it has gained or lost a page since its sample was last chosen
    sample TEXT,
    template TEXT
);
CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN
    INSERT INTO templates (family) VALUES (new.family) ON CONFLICT (family) DO UPDATE SET changed = 1 WHERE NOT changed;
END;
CREATE TRIGGER page_dropped AFTER DELETE ON pages BEGIN
    DELETE FROM bodies WHERE id = old.id;
    INSERT INTO dropped VALUES (old.id);
    UPDATE templates SET changed = 1 WHERE family = old.family;
END;
CREATE TABLE log (
    url TEXT PRIMARY KEY, reason TEXT NOT NULL, detail TEXT NOT NULL, referrer TEXT, time REAL NOT NULL
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class StoredPage:
    """`body` is its HTML: for a document, the HTML that it was converted to. `size` is the original's."""

    url: str
    url_key: int
    family: int
    bulk: int
    part: str
    slot: int
    title: str
    media_type: str
    charset: str | None
    kind: str
    type: str
    size: int
    modified: int
    nosnippet: bool
    html: bytes | Packed

    @property
    def body(self) -> bytes:
        return self.html if isinstance(self.html, bytes) else self.html.read()

    def unpacked(self) -> "StoredPage":
        """The same page without the others of its pack, to be kept or sent alone."""
        return replace(self, html=self.body)


@dataclass(frozen=True)
class LogEntry:
    url: str
    reason: str
    detail: str
    referrer: str | None
    time: float


_COLUMNS = [column.name for column in fields(StoredPage)][:-1]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM pages WHERE id = ?"
_INSERT = f"INSERT INTO pages ({', '.join(_COLUMNS)}, checksum) VALUES (:{', :'.join(_COLUMNS)}, :checksum)"
_SELECT_FACTS = f"SELECT {facts_sql(':')}"
_CANNOT_USE = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY)


class DiskFullError(StorageError):
    """The disk, or the account's quota on it, has no room."""


@contextlib.contextmanager
def storage_errors(index: Path) -> Iterator[None]:
    """Turn a failure of the disk or of a catalog into a StorageError."""
    full = f"the disk that holds {index} is full; free some space and run again (what was published is still there)"
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError(full) from error
        if error.errno == errno.EMFILE:
            raise StorageError(f"the index in {index} needs more open files; raise `ulimit -n`") from error
        raise StorageError(f"cannot use the index in {index}: {error}; check its path and permissions") from error
    except sqlite3.DatabaseError as error:
        code = error_code(error)
        if code == sqlite3.SQLITE_FULL or (code in _CANNOT_USE and shutil.disk_usage(index).free < _MIN_FREE_BYTES):
            raise DiskFullError(full) from error
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith("Could not decode"):
            raise StorageError(
                f"a catalog in {index} is damaged ({error}); `scova status --verify` names its source, to remove and "
                "crawl again"
            ) from error
        if code in _CANNOT_USE:
            raise StorageError(f"cannot use the index in {index}: {error}; check its disk and permissions") from error
        raise


class Catalog:
    """Changes are one open transaction until `commit`. Readers in other processes never wait for it.

    `write` makes the catalog if there is none. One of an earlier format is migrated.
    """

    def __init__(self, folder: Path, *, write: bool = False) -> None:
        self.path = folder / CATALOG_NAME
        if write:
            check_sqlite()
            index = folder.parent.parent
            make_index_folder(index)
            make_folder(folder.parent, index)
            make_folder(folder, index)
            make_file(self.path, index)
        elif not self.path.exists():
            raise StorageError(f"the catalog {self.path} is missing; remove its source and crawl it again")
        self.db = connect(self.path, seconds=_LOCK_SECONDS, write=write)
        self.bodies = Bodies(self.db)
        try:
            self._prepare(write)
        except BaseException:
            self.db.close()
            raise

    def _prepare(self, write: bool) -> None:
        version = stored_format(self.db)
        if version > FORMAT:
            raise StorageError(f"{self.path} has format {version}, and this Scova reads up to {FORMAT}; upgrade Scova")
        if not (version or write):
            raise StorageError(f"the catalog {self.path} is empty; remove its source and crawl it again")
        if not version:
            self.db.executescript(
                "PRAGMA page_size = 4096; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"
            )
        elif version < FORMAT:
            from scova.store.catalogs.migrations import migrate

            migrate(self.path)
        self.db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST")
        if not version:
            self.db.executescript(_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Discards what was not committed."""
        self.db.close()

    def commit(self) -> None:
        """Safe from a crash of this process; a power cut may still undo it until `flush`."""
        self.db.commit()

    def flush(self) -> None:
        """Commit durably, and give the space of dropped pages back."""
        self.db.executescript("PRAGMA incremental_vacuum; PRAGMA synchronous = FULL")
        self.set("flushed", time.time())
        self.db.executescript("PRAGMA synchronous = NORMAL")

    def get(self, name: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, name: str, value: Any) -> None:
        self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, json.dumps(value)))

    def put(self, page: StoredPage) -> None:
        """Store a page in place of any other at its URL."""
        self.db.execute("DELETE FROM pages WHERE url = ?", (page.url,))
        (facts,) = self.db.execute(_SELECT_FACTS, vars(page)).fetchone()
        row = self.db.execute(_INSERT, vars(page) | {"checksum": checksum_of(facts)}).lastrowid
        self.bodies.put(row or 0, pack_bodies([page.html])[0] if isinstance(page.html, bytes) else page.html)

    def drop(self, url: str) -> bool:
        """Was there such a page?"""
        if not (row := self.db.execute("SELECT id FROM pages WHERE url = ?", (url,)).fetchone()):
            return False
        self.db.execute("DELETE FROM pages WHERE id = ?", row)
        # One that this crawl stored only to find it a copy must not have its segment built twice.
        if row[0] <= self.get(PUBLISHED_ID, 0):
            self.erase_soon()
        return True

    def erase_soon(self) -> None:
        """Have the next whole crawl leave nothing on the disk of the pages that are gone; see `indexing.erasing`."""
        self.set(ERASE_AFTER, 0)

    def has_lost_pages(self) -> bool:
        """Since the last whole crawl."""
        return bool(self.get(ERASE_AFTER) == 0)

    def page(self, url: str) -> StoredPage | None:
        """None for a page that is damaged, too."""
        return self._sound_page("url", url)

    def page_by_id(self, page_id: int) -> StoredPage | None:
        return self._sound_page("id", page_id)

    def _sound_page(self, key: str, value: str | int) -> StoredPage | None:
        query = f"SELECT id, checksum, {facts_sql()} FROM pages WHERE {key} = ?"
        for page_id, checksum, facts in self.db.execute(query, (value,)).fetchall():
            is_sound = checksum == checksum_of(facts)
            if (
                is_sound
                and (body := self.bodies.get(page_id))
                and (row := self.db.execute(_SELECT, (page_id,)).fetchone())
            ):
                row += (body.read(),)
                return StoredPage(*row)
        return None

    def log(self, url: str, reason: str, detail: str = "", referrer: str | None = None) -> None:
        """Say why a URL was skipped or failed, in place of what was said of it before."""
        row = (url, str(reason), detail, referrer, time.time())
        self.db.execute("INSERT OR REPLACE INTO log VALUES (?, ?, ?, ?, ?)", row)

    def logged(self, url: str) -> LogEntry | None:
        row = self.db.execute("SELECT * FROM log WHERE url = ?", (url,)).fetchone()
        return LogEntry(*row) if row else None

    def unlog(self, url: str) -> None:
        self.db.execute("DELETE FROM log WHERE url = ?", (url,))

    def clear_log(self) -> None:
        self.db.execute("DELETE FROM log")

    def log_entries(self) -> Iterator[LogEntry]:
        return (LogEntry(*row) for row in self.db.execute("SELECT * FROM log ORDER BY url"))

    def log_counts(self) -> dict[str, int]:
        """By reason, the commonest first."""
        return dict(self.db.execute("SELECT reason, count(*) FROM log GROUP BY reason ORDER BY 2 DESC, 1"))
