"""What happens to one source, from the start of its crawl to the entry that publishes it?"""

import asyncio
import importlib
import shutil
import time
from collections.abc import Callable
from dataclasses import replace

from scova.crawl.indexer import update
from scova.crawl.job import Job
from scova.crawl.tasks import all_of
from scova.errors import SourceError
from scova.store.entries import summary
from scova.store.manifest import SourceEntry

Publish = Callable[[SourceEntry], None]

# Imported when needed, since each brings its own libraries.
_COLLECTORS = {
    "web": "scova.crawl.web.collect",
    "folder": "scova.crawl.folder",
    "warc": "scova.crawl.warc",
    "ftp": "scova.crawl.ftp.collect",
    "listing": "scova.crawl.ftp.collect",
}
# A listing replaces its files all at once, so there is nothing to show along the way.
_GROWING_KINDS = ("web", "folder", "warc")
_MAX_PUBLISH_SECONDS = 60


async def refresh(job: Job, entry: SourceEntry, publish: Publish | None, publish_seconds: float) -> SourceEntry:
    """Collect and index. A source that cannot be read keeps what it had, with the cause as its status's `error`.

    `publish` is given what there is after `publish_seconds`, and then at doubling intervals.
    """
    started, error = time.time(), None
    collected = asyncio.Event()
    shutil.rmtree(job.spool, ignore_errors=True)

    async def collect() -> None:
        nonlocal error
        try:
            await importlib.import_module(_COLLECTORS[job.source.kind]).collect(job)
        except SourceError as cause:
            error = str(cause)
        collected.set()

    async def publish_along_the_way() -> None:
        nonlocal entry
        pause, published_pages = publish_seconds, 0
        while publish and job.source.kind in _GROWING_KINDS and not await _is_set_within(collected, pause):
            if job.progress.pages > published_pages:
                published_pages = job.progress.pages
                entry = await update(job, entry, final=False)
                publish(entry)
                pause = max(publish_seconds, min(2 * pause, _MAX_PUBLISH_SECONDS))

    try:
        job.progress.phase = "collecting"
        await all_of([collect(), publish_along_the_way()])
        job.progress.phase = "indexing"
        entry = await update(job, entry, final=True)
    except asyncio.CancelledError:
        job.catalog.commit()  # The next crawl goes on from here.
        raise
    finally:
        shutil.rmtree(job.spool, ignore_errors=True)
    outcome = {"crawled": started, "error": None, "failing_since": None}
    if error:
        outcome = {"error": error, "failing_since": entry.status.get("failing_since") or started}
    run = {"seconds": time.time() - started, "changed": job.progress.pages, "notes": job.notes}
    return with_counts(job, replace(entry, status=entry.status | outcome | run))


def with_counts(job: Job, entry: SourceEntry) -> SourceEntry:
    counts = {"skipped": job.catalog.log_counts(), "files": summary(job.catalog)}
    return replace(entry, status=entry.status | counts)


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    try:
        return await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False
