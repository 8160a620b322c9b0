"""How does a catalog of an earlier format become one of today's?

To change a catalog, change the schema that new ones get, and add a step to `STEPS` that does the same to old ones.
"""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import zstandard

from scova.columns.strings import Strings
from scova.store.catalogs.catalog import ERASE_AFTER
from scova.store.catalogs.checksums import checksum_of, facts_sql
from scova.store.catalogs.entry_columns import Entries, chunk_columns
from scova.store.catalogs.ledger import LEDGER_TABLE
from scova.store.catalogs.packs import PACK_SCHEMA, Bodies, pack_bodies
from scova.store.catalogs.rereading import mark_to_reread
from scova.store.databases import connect, stored_format, table_names

_BYTES_AT_ONCE = 16 << 20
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


def _pack_bodies(db: sqlite3.Connection) -> None:
    """Each page had a frame of its own, and no checksum. One that is damaged already gets none, and so stays so."""
    db.execute("ALTER TABLE pages ADD COLUMN checksum INTEGER")
    db.execute("PRAGMA legacy_alter_table = ON")  # So that the trigger goes on naming `bodies`.
    db.execute("ALTER TABLE bodies RENAME TO frames")
    for statement in PACK_SCHEMA:
        db.execute(statement)
    bodies, last_id = Bodies(db), 0
    while batch := list(_next_pages(db, last_id)):
        sound = [(page_id, facts, html) for page_id, facts, html in batch if html is not None]
        for (page_id, facts, _), packed in zip(sound, pack_bodies([html for _, _, html in sound]), strict=True):
            db.execute("UPDATE pages SET checksum = ? WHERE id = ?", (checksum_of(facts), page_id))
            bodies.put(page_id, packed)
        last_id = batch[-1][0]
        db.execute("DELETE FROM frames WHERE id <= ?", (last_id,))  # The next packs take their room.
    db.execute("DROP TABLE frames")
    db.execute("REPLACE INTO meta VALUES (?, 0)", (ERASE_AFTER,))  # The upgrade then closes the gaps.


def _next_pages(db: sqlite3.Connection, after_id: int) -> Iterator[tuple[int, bytes, bytes | None]]:
    """The id, facts and HTML of the next few packs' worth. The HTML of a damaged page is None."""
    # A folder or archive has the digest of each stored body; a site has those of its HTML pages.
    digest_queries = {
        "ledger": "SELECT substr(body, 1, 16) FROM ledger JOIN pages USING (url) WHERE id = ? AND state = 'kept'",
        "web_urls": "SELECT digest FROM web_urls JOIN pages USING (url) WHERE id = ? AND role = 1 AND kind = 'page'",
    }
    queries = [digest_queries[table] for table in table_names(db) & digest_queries.keys()]

    def sound_html(page_id: int, facts: bytes, zstd: bytes) -> bytes | None:
        try:
            facts.decode()
            with zstandard.ZstdDecompressor().stream_reader(zstd) as reader:
                html = reader.readall()
            is_whole = len(html) == zstandard.frame_content_size(zstd)
        except (zstandard.ZstdError, UnicodeDecodeError):
            return None
        known = (row[0] for query in queries for row in db.execute(query, (page_id,)))
        return html if is_whole and all(it in (None, hashlib.sha256(html).digest()[:16]) for it in known) else None

    rows = f"""SELECT id, {facts_sql()}, CAST(coalesce(zstd, '') AS BLOB) FROM pages LEFT JOIN frames USING (id)
               WHERE id > ? ORDER BY id"""
    total = 0
    with closing(db.execute(rows, (after_id,))) as cursor:
        for page_id, facts, zstd in cursor:
            yield page_id, facts, (html := sound_html(page_id, facts, zstd))
            if (total := total + len(html or b"")) >= _BYTES_AT_ONCE:
                break


def _pack_entries(db: sqlite3.Connection) -> None:
    """A chunk's numbers lay one after another. One that is damaged stays as it is, to be named."""
    if "entry_chunks" not in table_names(db):
        return
    for (chunk_id,) in db.execute("SELECT id FROM entry_chunks").fetchall():
        (old,) = db.execute("SELECT CAST(data AS BLOB) FROM entry_chunks WHERE id = ?", (chunk_id,)).fetchone()
        with suppress(zstandard.ZstdError):
            size, modified, folder, kind, *texts = chunk_columns(old, (8, 8, 4, 1))
            folders, names = map(Strings.split, texts)
            data = Entries(folders, names, folder.view("<i4"), size.view("<i8"), modified.view("<i8"), kind).pack()
            row = data, hashlib.sha256(data).hexdigest(), chunk_id
            db.execute("UPDATE entry_chunks SET data = ?, digest = ? WHERE id = ?", row)


def _key_the_ledger(db: sqlite3.Connection) -> None:
    """Its other indexes are made again when it is next used."""
    if "ledger" in table_names(db):
        db.execute("ALTER TABLE ledger RENAME TO old_ledger")
        db.execute(LEDGER_TABLE)
        db.execute("INSERT INTO ledger SELECT *, text_key(url) FROM old_ledger ORDER BY rowid")
        db.execute("DROP TABLE old_ledger")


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
    (2, _pack_bodies),
    (2, _pack_entries),
    (2, _key_the_ledger),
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
