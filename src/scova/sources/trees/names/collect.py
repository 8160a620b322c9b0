"""How are the names on a file server brought up to date?"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from scova.errors import SourceError
from scova.sources.job import Job
from scova.sources.policy import decisions
from scova.sources.trees.file_tree import TopError
from scova.sources.trees.names.intake import Intake
from scova.sources.trees.names.settle import Settling
from scova.sources.trees.servers.journal import Journal
from scova.sources.trees.servers.tree import ListedFolder, ServerTree
from scova.store.catalogs.entries import CHUNK_ENTRIES, entry_state, timestamp
from scova.store.catalogs.entry_columns import Entries, Entry, entry_url, readable


async def collect_names(job: Job, tree: ServerTree) -> None:
    """If it is cancelled, the old entries stay as they were, and the next walk goes on where this one was."""
    try:
        await run_in_own_thread(job, _NamesRefresh(job, tree).run, tree.stop)
    finally:
        tree.close()


async def run_in_own_thread(job: Job, run: Callable[[], None], stop: Callable[[], None]) -> None:
    """The work blocks, and a slow server must not hold a thread that others wait for."""
    with ThreadPoolExecutor(1) as thread:
        work = asyncio.wrap_future(thread.submit(run))
        try:
            await asyncio.shield(work)
        except asyncio.CancelledError:
            stop()
            with suppress(SourceError):
                await work
            raise
        except SourceError as error:
            if kept := entry_state(job.catalog).count:
                raise SourceError(f"{error} (its {kept:,} old entries are kept)") from None
            raise


class _NamesRefresh:
    def __init__(self, job: Job, tree: ServerTree) -> None:
        self._job, self._tree = job, tree
        self._waiting: list[tuple[bytes, list[Entry]]] = []
        self._waiting_entries = 0

    def run(self) -> None:
        job, tree = self._job, self._tree
        try:
            tree.connect(lambda count: setattr(job.progress, "entries", count))
        except TopError as error:
            self._intake = intake = Intake(job.catalog, job.source, tree.base_url)
            if not (intake.old.count or intake.old.withheld):
                raise
            tree.gaps, tree.method = {b"": error.gap}, intake.old.method
        else:
            self._intake = intake = Intake(job.catalog, job.source, tree.base_url)
            journal = Journal(job, tree, intake.enters, self._found)
            journal.run()
            if not tree.stopped.is_set():
                journal.clear()
        if tree.stopped.is_set():
            intake.discard()
            return
        self._flush()
        intake.narrow()
        Settling(job, intake, tree.gaps).run()
        since = {url: intake.old.unread_since.get(url, int(time.time())) for url in map(tree.url, tree.gaps)}
        job.progress.entries = intake.finish(tree.method, since)
        self._report(since)

    def _found(self, folder: ListedFolder) -> None:
        self._waiting.append((folder.place, sorted(folder.entries)))
        self._waiting_entries += len(folder.entries) + 1
        if self._waiting_entries >= CHUNK_ENTRIES:
            self._flush()

    def _flush(self) -> None:
        # Sorted, so that an unchanged small server gives the same chunk, and its name index is not built again.
        self._intake.add(Entries.of(sorted(self._waiting)))
        self._waiting, self._waiting_entries = [], 0

    def _report(self, since: dict[str, int]) -> None:
        job, base_url, codec = self._job, self._intake.base_url, self._intake.encoding()[1]
        gaps = self._tree.gaps
        known_closed = {it.url for it in job.catalog.log_entries() if decisions.is_closed(it.reason)}
        job.catalog.clear_log()
        job.progress.skipped = len(gaps)
        examples: dict[str, tuple[int, bytes]] = {}
        counts = Counter[str]()
        for path, gap in gaps.items():
            url = entry_url(base_url, path)
            job.catalog.log(url, gap.reason, f"{gap.detail} (since {timestamp(since[url])})")
            if url in known_closed and decisions.is_closed(gap.reason):
                continue  # Many servers have folders that are closed for good, and cron mails every warning.
            counts[gap.reason] += 1
            examples[gap.reason] = min(examples.get(gap.reason, (since[url], path)), (since[url], path))
        for reason, count in counts.items():
            first, path = examples[reason]
            folders = f"{count:,} folders were" if count > 1 else "1 folder was"
            shown = readable(path, codec)
            job.notes.append(
                f"{reason}: {folders} not read whole, /{shown if len(shown) < 80 else shown[:77] + '...'} "
                f"since {timestamp(first)} ({gaps[path].detail}); see scova log"
            )
