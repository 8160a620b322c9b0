"""How does a catalog of an earlier format become one of today's?

To change a catalog, change the schema that new ones get, and add a step to `STEPS` that does the same to old ones.
"""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import zstandard

from scova.store.catalogs.checksums import CHECKED_ROWS, checksum_of
from scova.store.catalogs.rereading import mark_to_reread
from scova.store.databases import connect, stored_format, table_names

_ROWS_AT_ONCE = 2000
_LOCK_SECONDS = 3600  # Another process may be migrating the same catalog.


def _name_the_upsert_target(db: sqlite3.Connection) -> None:
    """SQLite 3.34 cannot parse the old trigger. It passes over it only while the schema is writable."""
    db.execute("PRAGMA writable_schema = ON")
    db.execute("DROP TRIGGER IF EXISTS page_added")
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'page_added'").fetchone():
        db.execute("DELETE FROM sqlite_master WHERE name = 'page_added'")
    db.execute("PRAGMA writable_schema = OFF")
    db.execute(
        """CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN
    INSERT INTO templates (family) VALUES (new.family) ON CONFLICT (family) DO UPDATE SET changed = 1 WHERE NOT changed;
END"""
    )


def _add_checksums(db: sqlite3.Connection) -> None:
    """A page that is damaged already gets none, so it counts as damaged."""
    db.execute("ALTER TABLE pages ADD COLUMN checksum INTEGER")
    # A folder or archive has the digest of each stored body; a site has those of its HTML pages.
    digest_queries = {
        "ledger": "SELECT substr(body, 1, 16) FROM ledger JOIN pages USING (url) WHERE id = ? AND state = 'kept'",
        "web_urls": "SELECT digest FROM web_urls JOIN pages USING (url) WHERE id = ? AND role = 1 AND kind = 'page'",
    }
    queries = [digest_queries[table] for table in table_names(db) & digest_queries.keys()]

    def is_sound(page_id: int, facts: bytes, zstd: bytes) -> bool:
        digest = hashlib.sha256()
        try:
            facts.decode()
            with zstandard.ZstdDecompressor().stream_reader(zstd) as reader:
                digest.update(body := reader.readall())
            is_whole = len(body) == zstandard.frame_content_size(zstd)
        except (zstandard.ZstdError, UnicodeDecodeError):
            return False
        known = (row[0] for query in queries for row in db.execute(query, (page_id,)))
        return is_whole and all(it in (None, digest.digest()[:16]) for it in known)

    last_id = 0
    while checksums := [
        (checksum_of(facts, zstd) if is_sound(page_id, facts, zstd) else None, page_id)
        for page_id, _, facts, zstd in db.execute(
            f"{CHECKED_ROWS} WHERE id > ? ORDER BY id LIMIT ?", (last_id, _ROWS_AT_ONCE)
        )
    ]:
        db.executemany("UPDATE pages SET checksum = ? WHERE id = ?", checksums)
        last_id = checksums[-1][1]


def _reread_documents(db: sqlite3.Connection) -> None:
    """Their stored text may include what they hide, such as speaker's notes, hidden rows and Markdown drafts."""
    documents = "SELECT url FROM pages WHERE kind = 'document' AND checksum NOT NULL"
    mark_to_reread(db, [url for (url,) in db.execute(documents)])


def _drop_doubts(db: sqlite3.Connection) -> None:
    """An unfinished pass fetches again the pages that it had yet to judge."""
    if "web_doubts" in table_names(db):
        db.execute("UPDATE web_visits SET state = 0 WHERE url IN (SELECT url FROM web_doubts)")
        db.execute("DROP TABLE web_doubts")


# In order, each with the format that it leads to.
STEPS: list[tuple[int, Callable[[sqlite3.Connection], None]]] = [
    (2, _name_the_upsert_target),
    (2, _add_checksums),
    (2, _reread_documents),
    (2, _drop_doubts),
]


def migrate(path: Path) -> None:
    """All steps are one transaction, so a kill or a full disk leaves the catalog as it was."""
    with closing(connect(path, seconds=_LOCK_SECONDS, write=True)) as db:
        db.execute("BEGIN IMMEDIATE")
        found = stored_format(db)
        for leads_to, step in STEPS:
            if leads_to > found:
                step(db)
                db.execute(f"PRAGMA user_version = {leads_to}")
        db.commit()
