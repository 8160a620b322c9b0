"""How are a source's derived files brought up to date with its catalog?"""

import contextlib
import hashlib
import json
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from scova.columns.files import map_columns
from scova.columns.types import Ints, Mask
from scova.index.names.build import update_names
from scova.index.segment import open_live
from scova.index.stored.body import StoredBody
from scova.indexing import crossings, erasing, plan
from scova.indexing.building import learn_templates, with_live, write_body, write_weights
from scova.indexing.workspace import Workspace
from scova.processes.tasks import all_of
from scova.store.access import make_folder
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.entries import entry_state
from scova.store.catalogs.families import forget_templates, samples_to_learn, save_template, stored_templates
from scova.store.catalogs.permissions import forget_permissions
from scova.store.manifest import SegmentEntry, SourceEntry, source_folder

Publish = Callable[[SourceEntry], None]

_SEGMENTS_PER_STEP = 16
# So few take less time than a worker does to start.
_MAX_NAMES_WITHOUT_WORKER = 100_000
# Old pages take in the link text of new ones when at least this share of the source is new.
_RELINK_SHARE = 0.1
_LEARNING_TASKS_PER_WORKER = 4
_MANY_SAMPLES_PER_WORKER = 12


async def update(
    work: Workspace,
    entry: SourceEntry,
    *,
    final: bool,
    rebuild: bool = False,
    is_thorough: bool = False,
    early_end: int | None = None,
    publish: Publish | None = None,
    is_overtaken: Callable[[], bool] = lambda: False,
) -> SourceEntry:
    """Write the files for what the catalog holds now, and give the entry that would publish them.

    A collector may go on changing the catalog meanwhile, unless this is `final`. `rebuild` uses no old file.
    `is_thorough` is for a final update that may take the time to clear away what is gone; see `erasing`.
    `early_end` is the last page id to take, if the rest can wait for a later update.
    `publish` is given steps of a long update, so that the disk need not hold all weights twice.
    `is_overtaken` says that a final update waits, which weighs everything anyway. Then segments may lack weights, and
    the entry serves only as that update's start.
    """
    db = work.catalog.db
    selectors = [list(work.selectors.keep), list(work.selectors.drop)]
    own_fields = list(work.selectors.fields)
    reparse = rebuild or selectors != entry.selectors or own_fields != entry.own_fields
    shown_pages = sum(segment.live_pages for segment in entry.segments)
    if reparse:
        entry = replace(entry, segments=(), last_id=0, selectors=selectors, own_fields=own_fields)
    work.catalog.flush()
    # First, so that no page is published under permissions that are older than it is.
    entry, is_isolated = _with_permissions(work, entry, rebuild), bool(entry.permissions)
    last_id = max(db.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()[0], entry.last_id)
    dropped = np.fromiter((row[0] for row in db.execute("SELECT id FROM dropped")), np.int64)

    segments = [it for it in (_without(work, segment, dropped) for segment in entry.segments) if it.live_pages]
    # What goes may be an old version, so then its successor cannot wait for a later update.
    if early_end and sum(segment.live_pages for segment in segments) == shown_pages:
        last_id = early_end
    is_erasing = rebuild or (is_thorough and erasing.is_due(work.catalog, segments, entry.last_id))
    has_remains = is_erasing and erasing.has_remains(work.catalog)
    adding = _add_segments(work, segments, range(entry.last_id + 1, last_id + 1), final, is_erasing)
    steps: list[Awaitable[Any]] = [adding]
    if is_thorough:
        steps.append(erasing.repack(work.catalog, is_erasing=is_erasing))
    if reparse:
        segments, *_ = await all_of(steps)
        _refile(work, segments)
        await _learn(work, final, is_isolated)
    else:
        _, segments, *_ = await all_of([_learn(work, final, is_isolated), *steps])
    origins = sorted({origin for segment in segments for origin in segment.origins})
    entry = replace(entry, last_id=last_id, origins=origins)
    if is_overtaken():
        return replace(entry, segments=tuple(segments))
    async for weighed in _weigh(work, segments, final, is_isolated):
        entry = replace(entry, segments=tuple(weighed))
        if publish and len(weighed) > _SEGMENTS_PER_STEP and entry.is_weighed:
            publish(entry)
    if final:
        entry = replace(entry, names=await _names(work, entry.names, rebuild))
    if has_remains:
        await erasing.rewrite_catalog(work.catalog)
    return entry


async def with_current_names(work: Workspace, entry: SourceEntry) -> SourceEntry:
    """Leaves its pages as they are."""
    work.catalog.flush()
    entry = _with_permissions(work, entry, rebuild=False)
    return replace(entry, names=await _names(work, entry.names, rebuild=False))


def end_of_early_update(work: Workspace, entry: SourceEntry) -> int | None:
    """The last page id that one update should take while the crawl goes on; None if it can take all that wait."""
    query = """SELECT id FROM (SELECT id, sum(bulk) OVER (ORDER BY id) AS total FROM pages WHERE id > ?)
               WHERE total >= ? LIMIT 1"""
    row = work.catalog.db.execute(query, (entry.last_id, plan.MAX_EARLY_BULK)).fetchone()
    return row[0] if row else None


def note_published(index: Path, entry: SourceEntry) -> None:
    """Call this once a source's final update is published."""
    with Catalog(source_folder(index, entry.id)) as catalog:
        # A source set to be public stays private until a crawl has succeeded, even if the manifest is lost.
        catalog.set("private", entry.private)
        erasing.note_published(catalog, entry)


def _with_permissions(work: Workspace, entry: SourceEntry, rebuild: bool) -> SourceEntry:
    if not entry.permissions:
        forget_permissions(work.catalog)
        return replace(entry, permissions_file=None)
    from scova.index.views.permissions import update_permissions

    current = None if rebuild else entry.permissions_file
    return replace(entry, permissions_file=update_permissions(work.catalog, work.folder, current))


async def _names(work: Workspace, current: list[str], rebuild: bool) -> list[str]:
    if entry_state(work.catalog).count < _MAX_NAMES_WITHOUT_WORKER:
        return _update_names(work.folder, current, rebuild)
    return await work.workers.run(_update_names, work.folder, current, rebuild)


def _update_names(folder: Path, current: list[str], rebuild: bool) -> list[str]:
    with Catalog(folder) as catalog:
        names = update_names(catalog, folder, current, rebuild)
        catalog.commit()
    return names


def _runner(work: Workspace, final: bool) -> Callable[..., Awaitable[Any]]:
    """While a collector runs, its pages must not wait behind a build."""
    return work.workers.run if final else work.workers.run_aside


def _live(work: Workspace, segment: SegmentEntry) -> tuple[StoredBody, Mask]:
    live = open_live(work.folder, segment)
    body = map_columns(work.folder / segment.body, StoredBody)
    return body, np.ones(segment.pages, np.bool_) if live is None else live


def _live_ids(work: Workspace, segment: SegmentEntry) -> Ints:
    body, live = _live(work, segment)
    return body.facts.id[live]


def _without(work: Workspace, segment: SegmentEntry, dropped: Ints) -> SegmentEntry:
    dropped = dropped[dropped.searchsorted(segment.first_id) : dropped.searchsorted(segment.last_id, "right")]
    if not len(dropped):
        return segment
    body, live = _live(work, segment)
    dying = live & np.isin(body.facts.id, dropped)
    return with_live(work.folder, segment, body, live & ~dying) if dying.any() else segment


async def _add_segments(
    work: Workspace, segments: list[SegmentEntry], new_ids: range, final: bool, is_erasing: bool
) -> list[SegmentEntry]:
    db = work.catalog.db
    is_new, bounds = "id >= ? AND id < ?", (new_ids.start, new_ids.stop)
    new_bulk = db.execute(f"SELECT coalesce(sum(bulk), 0) FROM pages WHERE {is_new}", bounds).fetchone()[0]
    cap = plan.bulk_cap(new_bulk + sum(map(plan.live_bulk, segments)))
    rewritten = plan.to_rewrite(segments, new_bulk, cap, final=final, is_erasing=is_erasing)
    bulk = new_bulk + sum(map(plan.live_bulk, rewritten))
    bulk_each = bulk / plan.segment_count(bulk, cap, work.workers.count if final else 1)

    def rows() -> Iterable[tuple[int, int, str]]:
        for segment in rewritten:
            ids = json.dumps(_live_ids(work, segment).tolist())
            yield from db.execute(
                "SELECT id, bulk, part FROM pages WHERE id IN (SELECT value FROM json_each(?))", (ids,)
            )
        yield from db.execute(f"SELECT id, bulk, part FROM pages WHERE {is_new} ORDER BY id", bounds)

    # A small segment will be folded into another before the crawl ends; its parts save parsing it again.
    keep_parts = not final and bulk_each < plan.MAX_CAP / 2
    hands = plan.deal(rows(), bulk_each)
    built = await all_of(
        _runner(work, final)(write_body, work.folder, ids, work.selectors, keep_parts, is_erasing) for ids in hands
    )
    return [segment for segment in segments if segment not in rewritten] + [segment for segment in built if segment]


def _refile(work: Workspace, segments: Sequence[SegmentEntry]) -> None:
    """A new parse may put a page in another family."""
    for segment in segments:
        facts = map_columns(work.folder / segment.body, StoredBody).facts
        rows = zip(facts.family.tolist(), facts.id.tolist(), strict=True)
        work.catalog.db.executemany("UPDATE pages SET family = ?1 WHERE id = ?2 AND family != ?1", rows)
    forget_templates(work.catalog)


async def _learn(work: Workspace, final: bool, is_isolated: bool) -> None:
    if is_isolated:
        forget_templates(work.catalog)
    samples = {} if is_isolated else samples_to_learn(work.catalog, only_new=not final)
    work.catalog.commit()
    families, count = list(samples), work.workers.count
    # Many samples even out by themselves, and each further task would decode the same packs again.
    tasks = count if len(families) >= _MANY_SAMPLES_PER_WORKER * count else count * _LEARNING_TASKS_PER_WORKER
    shares = [families[start::tasks] for start in range(min(tasks, len(families)))]
    learned = await all_of(
        _runner(work, final)(learn_templates, work.folder, [samples[family] for family in share], work.selectors)
        for share in shares
    )
    for share, templates in zip(shares, learned, strict=True):
        for family, template in zip(share, templates, strict=True):
            save_template(work.catalog, family, samples[family], template, settled=final)
    work.catalog.commit()


async def _weigh(
    work: Workspace, segments: list[SegmentEntry], final: bool, is_isolated: bool
) -> AsyncIterator[list[SegmentEntry]]:
    """All the segments after each step, and at least once. Those that have no weights yet go first."""
    # Until the end, link text from other segments is incomplete anyway.
    has_crossings = final and len(segments) > 1 and not is_isolated
    fresh_pages = sum(segment.live_pages for segment in segments if not segment.settled)
    relink = fresh_pages >= _RELINK_SHARE * sum(segment.live_pages for segment in segments)
    templates = stored_templates(work.catalog, {family for segment in segments for family in segment.families})
    digests = {family: hashlib.sha256(text.encode()).digest() for family, text in templates.items()}

    def digest_of(segment: SegmentEntry) -> str:
        return hashlib.sha256(b" ".join(digests.get(family, b"") for family in segment.families)).hexdigest()[:16]

    def is_due(segment: SegmentEntry) -> bool:
        is_stale = relink or not segment.settled or digest_of(segment) != segment.templates_digest
        return not segment.weights or segment.is_isolated != is_isolated or (final and is_stale)

    async def weigh(at: int) -> None:
        segment, digest = replace(segments[at], is_isolated=is_isolated), digest_of(segments[at])
        arguments = (segment, has_crossings, digest == segment.templates_digest)
        name = await _runner(work, final)(write_weights, work.folder, *arguments)
        segments[at] = replace(segment, weights=name, templates_digest=digest, settled=final)

    due = [at for at, segment in enumerate(segments) if is_due(segment)]
    due.sort(key=lambda at: bool(segments[at].weights))
    step_size = max(_SEGMENTS_PER_STEP, 2 * work.workers.count)
    try:
        if due and has_crossings:
            await _gather_crossings(work, [segments[at] for at in due], segments)
        for start in range(0, len(due) or 1, step_size):
            step = due[start : start + step_size]
            await all_of(map(weigh, sorted(step, key=lambda at: -segments[at].bulk)))  # So the workers end together.
            yield segments
    finally:
        shutil.rmtree(crossings.crossings_folder(work.folder), ignore_errors=True)
        with contextlib.suppress(OSError):  # It may still have parts.
            if final:
                work.spool.rmdir()


async def _gather_crossings(work: Workspace, due: list[SegmentEntry], segments: list[SegmentEntry]) -> None:
    shutil.rmtree(folder := crossings.crossings_folder(work.folder), ignore_errors=True)
    make_folder(work.spool, work.index_folder)
    make_folder(folder, work.index_folder)
    await work.workers.run(crossings.gather, work.folder, due, segments)
