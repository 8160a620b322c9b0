"""What happens to each source, from the start of its crawl to the entry that publishes it?"""

import asyncio
import contextlib
import shutil
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from scova.errors import LoginError, SourceError
from scova.indexing.indexer import Publish, end_of_early_update, update, with_current_names
from scova.processes.tasks import all_of
from scova.processes.workers import Workers
from scova.sources.documents import plan_rereading
from scova.sources.job import Job, Progress
from scova.sources.kinds import KINDS
from scova.sources.settings.source import Source
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.entries import summary
from scova.store.catalogs.rereading import reread_damaged
from scova.store.manifest import SourceEntry, source_folder

OnProgress = Callable[[Sequence[Progress]], object]
Result = TypeVar("Result")

# Each has a catalog open, and connections.
MAX_SOURCES_AT_ONCE = 32

_MAX_PUBLISH_SECONDS = 60
_PUBLISHING_SHARE = 0.25
_PROGRESS_SECONDS = 0.2


@dataclass(frozen=True)
class EarlyPublishing:
    """`publish` is given what a source has every `seconds`, or less often if that takes much of the time."""

    publish: Publish
    seconds: float


async def refresh_sources(
    index: Path,
    work: Sequence[tuple[Source, SourceEntry]],
    progress: Mapping[str, Progress],
    workers: Workers,
    on_refreshed: Publish,
    early: EarlyPublishing | None = None,
) -> None:
    """Refresh sources side by side. `progress` is by source id."""
    turns = asyncio.Semaphore(MAX_SOURCES_AT_ONCE)

    async def one(source: Source, entry: SourceEntry) -> None:
        folder = source_folder(index, entry.id)
        async with turns:
            with Catalog(folder, write=True) as catalog:
                entry = await _refresh(Job(source, catalog, workers, progress[entry.id]), entry, early)
        on_refreshed(entry)

    await all_of(one(*pair) for pair in work)


async def reporting(
    work: Awaitable[Result], progress: Mapping[str, Progress], on_progress: OnProgress | None
) -> Result:
    """Await `work`, telling of its progress meanwhile and once more at its end."""
    task = asyncio.ensure_future(work)

    async def report() -> None:
        while on_progress:
            done, _ = await asyncio.wait([task], timeout=_PROGRESS_SECONDS)
            on_progress([replace(own) for own in progress.values()])
            if done:
                return

    await all_of([task, report()])
    return task.result()


async def _refresh(job: Job, entry: SourceEntry, early: EarlyPublishing | None) -> SourceEntry:
    """Collect and index. A source that cannot be read keeps what it had.

    The cause is its status's `error`, and so are the alarms that stand.
    """
    started, errors, alarms = time.time(), list[SourceError](), list[str]()
    collected = asyncio.Event()
    shutil.rmtree(job.spool, ignore_errors=True)

    async def collect() -> None:
        if not job.source.only:
            job.notes += reread_damaged(job.catalog.db)
        if job.source.permissions and not KINDS[job.source.kind].has_permissions:
            job.notes.append("only the admin finds its files, since `permissions` is for SMB shares; use `groups`")
        try:
            if job.source.has_pages and not job.source.only:
                plan_rereading(job.catalog, job.choice, force=job.source.force, reads_here=not job.cluster)
            with job.workers.reserved():
                await KINDS[job.source.kind].load_collector()(job)
        except SourceError as cause:
            errors.append(cause)
        alarms.extend(job.alarms.finish(is_whole=not (errors or job.source.only)))
        job.unread.write_log(has_ocr=bool(job.source.ocr))
        collected.set()

    def publish(partial: SourceEntry) -> None:
        if early:
            early.publish(_with_symlinks(job, partial))

    async def publish_names() -> None:
        nonlocal entry
        entry = await with_current_names(job, entry)
        publish(with_counts(job, entry))

    async def publish_along_the_way() -> None:
        nonlocal entry
        # A listing replaces its files all at once, so it has nothing to show along the way.
        if not early or not job.source.has_pages:
            return
        pause, published_pages = early.seconds, 0
        while not await _is_set_within(collected, pause):
            if job.progress.pages > published_pages or not pause:
                published_pages, began = job.progress.pages, time.monotonic()
                early_end = end_of_early_update(job, entry)
                entry = await update(job, entry, final=False, early_end=early_end, is_overtaken=collected.is_set)
                if entry.is_weighed:
                    publish(entry)
                rest = min((time.monotonic() - began) / _PUBLISHING_SHARE, _MAX_PUBLISH_SECONDS)
                pause = 0 if early_end else max(early.seconds, rest)

    try:
        job.progress.phase, job.publish_names = "collecting", publish_names if early else None
        await all_of([collect(), publish_along_the_way()])
        job.progress.phase = "indexing"
        entry = await update(
            job, entry, final=True, is_thorough=not job.source.only, publish=publish if early else None
        )
    except asyncio.CancelledError:
        job.catalog.commit()  # The next crawl goes on from here.
        raise
    finally:
        shutil.rmtree(job.spool, ignore_errors=True)
    outcome: dict[str, object] = {"crawled": started, "error": None, "failing_since": None}
    if error := "\n".join([*map(str, errors), *alarms]):
        outcome = {"error": error, "failing_since": entry.status.get("failing_since") or started}
    # Some of the pages read may since have proved to be copies.
    changed = min(job.progress.pages, sum(segment.live_pages for segment in entry.segments))
    run = {"seconds": time.time() - started, "changed": changed, "notes": job.notes, "has_alarm": bool(alarms)}
    run["has_refused_login"] = any(isinstance(it, LoginError) and it.is_refusal for it in errors)
    return with_counts(job, replace(entry, status=entry.status | outcome | run))


def with_counts(job: Job, entry: SourceEntry) -> SourceEntry:
    counts = {"skipped": job.catalog.log_counts(), "files": summary(job.catalog)}
    return replace(_with_symlinks(job, entry), status=entry.status | counts)


def _with_symlinks(job: Job, entry: SourceEntry) -> SourceEntry:
    return replace(entry, symlinks=job.catalog.get("symlinks", []))


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
