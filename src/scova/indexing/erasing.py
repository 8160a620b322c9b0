"""When and how does the text of a page that is gone leave the disk?

A commit only marks such a page as dead, which costs little. To erase it, a whole crawl or a rebuild makes its pack and
its segment again. A segment takes seconds, and a few changed pages may lie in every one. So that is done at once only
for a page that was removed, or where it is cheap; the old version of an edited page waits for a later crawl.
"""

import asyncio
import contextlib
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence

from scova.indexing.plan import live_bulk
from scova.store.catalogs.catalog import ERASE_AFTER, PUBLISHED_ID, Catalog
from scova.store.catalogs.packs import PACK_BYTES, pack_bodies
from scova.store.databases import NO_ROOM, error_code
from scova.store.manifest import SegmentEntry, SourceEntry

# Less than any schedule's period, so that only crawls in quick succession share one rewriting.
OLD_VERSION_SECONDS = 1800
# About 3 MB of HTML, or a fifth of a second.
CHEAP_BULK = 250_000

_CHEAP_CATALOG_BYTES = 16 << 20
_REWRITTEN = "rewritten"
_SMALL_PACK_BYTES = PACK_BYTES // 8
_MIN_USED_SHARE = 0.75
_REPACKED_AT_ONCE = 2 * PACK_BYTES
# The catalog's copy, that copy's log, and as much to spare.
_ROOM_TO_REWRITE = 3
_READER_WAIT_MS = 200


def is_due(catalog: Catalog, segments: Sequence[SegmentEntry], last_id: int) -> bool:
    """Should this update leave no dead page in any segment? Those after `last_id` are still to be indexed."""
    if (moment := catalog.get(ERASE_AFTER)) is not None and not 0 < moment - time.time() <= OLD_VERSION_SECONDS:
        return True
    bulk = sum(live_bulk(segment) for segment in segments if segment.live_pages < segment.pages)
    new = "SELECT total(bulk) FROM pages WHERE id > ?"
    is_cheap = bulk + catalog.db.execute(new, (last_id,)).fetchone()[0] <= CHEAP_BULK
    return is_cheap and catalog.path.stat().st_size <= _CHEAP_CATALOG_BYTES


def has_remains(catalog: Catalog) -> bool:
    """Has any page gone since the catalog was last rewritten?"""
    return catalog.get(ERASE_AFTER) is not None or bool(catalog.db.execute("SELECT 1 FROM dropped").fetchone())


async def repack(catalog: Catalog, *, is_erasing: bool) -> None:
    """Join small packs, and make again those that hold much that is gone; or anything, if `is_erasing`."""
    groups = list(_loose_packs(catalog, 1 if is_erasing else _MIN_USED_SHARE))
    for pack_ids in groups:
        members = f"SELECT id FROM bodies WHERE pack IN ({', '.join(map(str, pack_ids))}) ORDER BY id"
        ids = [page_id for (page_id,) in catalog.db.execute(members).fetchall()]
        sound = {page_id: body.read() for page_id in ids if (body := catalog.bodies.get(page_id))}
        for page_id, packed in zip(sound, await asyncio.to_thread(pack_bodies, [*sound.values()]), strict=True):
            catalog.bodies.put(page_id, packed)
        catalog.bodies.delete_packs(pack_ids)
        catalog.commit()
    if groups:
        catalog.flush()


def _loose_packs(catalog: Catalog, min_used_share: float) -> Iterator[list[int]]:
    """In groups, each to be packed together."""
    query = """SELECT id, size, (SELECT total(length) FROM bodies WHERE pack = packs.id) AS used FROM packs
               WHERE size < ? OR used < size * ? ORDER BY id"""
    loose = catalog.db.execute(query, (_SMALL_PACK_BYTES, min_used_share)).fetchall()
    if len(loose) == 1 and loose[0][1] == loose[0][2]:
        return
    group, total = list[int](), 0
    for count, (pack_id, _, used) in enumerate(loose, 1):
        group.append(pack_id)
        total += used
        if total >= _REPACKED_AT_ONCE or count == len(loose):
            yield group
            group, total = [], 0


async def rewrite_catalog(catalog: Catalog) -> None:
    """SQLite zeroes a row that is deleted, but not the copies that it left behind when it moved the row earlier."""

    def vacuum() -> None:
        with Catalog(catalog.path.parent) as own:
            own.db.execute("VACUUM")

    catalog.commit()
    if shutil.disk_usage(catalog.path.parent).free > _ROOM_TO_REWRITE * catalog.path.stat().st_size:
        try:
            await asyncio.to_thread(vacuum)
        except sqlite3.OperationalError as error:
            if error_code(error) not in NO_ROOM:  # The copy is made in the folder for temporary files.
                raise
    catalog.set(_REWRITTEN, True)
    catalog.commit()


def note_published(catalog: Catalog, entry: SourceEntry) -> None:
    """Commits. Call it once a final update is published, and its old files are deleted."""
    has_dead = any(segment.live_pages < segment.pages for segment in entry.segments)
    if catalog.get(_REWRITTEN) and not has_dead:
        catalog.set(ERASE_AFTER, None)
    elif catalog.get(ERASE_AFTER) is None and (has_dead or has_remains(catalog)):
        catalog.set(ERASE_AFTER, time.time() + OLD_VERSION_SECONDS)
    catalog.set(_REWRITTEN, False)
    catalog.set(PUBLISHED_ID, entry.last_id)
    catalog.db.execute("DELETE FROM dropped")
    catalog.commit()
    # The log goes with the last connection, but another process may have one open.
    with contextlib.suppress(sqlite3.OperationalError):
        catalog.db.executescript(f"PRAGMA busy_timeout = {_READER_WAIT_MS}; PRAGMA wal_checkpoint(TRUNCATE)")
