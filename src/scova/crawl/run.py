"""How does one crawl take the index, refresh its sources here or on a cluster, and say how that went?"""

from __future__ import annotations

import contextlib
import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scova.crawl.cluster import runner
from scova.crawl.meaning import follow
from scova.errors import IndexBusyError, SourceError, UsageError
from scova.processes.tasks import Stopped, run_to_end
from scova.processes.workers import Workers
from scova.sources.kinds import KINDS
from scova.sources.settings.config_file import Config, read_config
from scova.sources.settings.removing import delete_discarded
from scova.sources.settings.saving import current_entries, save_sources, saved_sources, worth_saving
from scova.sources.settings.source import Source, listed_sources, resolve_all
from scova.store.lists.files import read_entries
from scova.store.manifest import SourceEntry
from scova.store.privacy.pending import read_pending
from scova.store.status import SourceStatus, Status
from scova.store.writer import REPORTED_NAME, Writer, exclusive, start_manifest

if TYPE_CHECKING:
    from scova.crawl.publishing import Run
    from scova.crawl.refresh import OnProgress

PUBLISH_SECONDS = 12.0


class CrawlError(SourceError):
    """Some sources could not be read, or have an alarm. All else was published; `status` tells of them all."""

    def __init__(self, status: Status) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return "\n".join(source.error for source in self.status.sources if source.error)


def crawl(
    index: Path,
    typed: Sequence[str | Path],
    settings: Mapping[str, Any],
    *,
    progress: OnProgress | None = None,
    stop: threading.Event | None = None,
    publish_seconds: float | None = None,
    cluster: str | None = None,
) -> Status:
    """Gives the status of the sources of this run."""
    with _writing(index, typed, settings), Workers(yielding=True) as workers:
        manifest, is_new = start_manifest(index)
        writer = Writer(index, manifest)
        try:
            delete_discarded(writer)
            sources = _save(index, typed, settings, is_crawling=True)
            _drop_removed_urls(writer)
            if not sources and settings.get("only_saved"):
                return Status(())
            if not sources:
                raise UsageError(f"the index in {index} has no sources yet; name one, as in `scova crawl URL`")
            # A file server is listed first, and often has nothing new to read.
            if not cluster and any(KINDS[source.kind].has_pages for source in sources):
                workers.prepare(1)
            from scova.crawl.publishing import Run  # Only now, so that the worker loads its libraries meanwhile.

            run = Run(writer, sources, progress)
            on_workers = runner(workers, stop, cluster, index, sources)

            async def refresh(given: Workers) -> None:
                await run.refresh(given, publish_seconds or PUBLISH_SECONDS)
                if any(entry.is_site for entry in run.entries.values()):
                    await _refresh_closed_pages_elsewhere(run, given)

            on_workers(refresh)
            _drop_removed_urls(writer)
            _call_webhooks(run, stop)
            if any(source.ocr for source in sources):
                from scova.crawl.scans import read_scans

                on_workers(lambda given: read_scans(run, given))
        except Stopped:
            pass
        finally:
            delete_discarded(writer)
            if is_new:
                writer.forget_if_empty()
    meaning = follow(index, progress, stop, cluster=cluster)
    status = Status(tuple(SourceStatus.of(entry) for entry in _as_readers_see(index, run.entries)), meaning)
    if any(progress.phase == "failed" for progress in run.progress.values()):
        raise CrawlError(status)
    return status


async def _refresh_closed_pages_elsewhere(run: Run, workers: Workers) -> None:
    """The sources that this takes become part of the run."""
    from scova.crawl.overlapping import holders_of_closed_pages
    from scova.crawl.publishing import Run

    if holders := list(holders_of_closed_pages(run.writer, list(run.sources.values()))):
        second = Run(run.writer, holders, None)
        await second.refresh(workers, PUBLISH_SECONDS)
        run.entries |= second.entries
        run.progress |= second.progress
        run.sources = second.sources | run.sources


def _call_webhooks(run: Run, stop: threading.Event | None) -> None:
    if not (watched := [key for key, source in run.sources.items() if source.webhook]):
        return
    reported = set(read_entries(run.writer.index, REPORTED_NAME, str))
    if changed := [key for key in watched if bool(run.entries[key].status.get("error")) != (key in reported)]:
        from scova.crawl.webhook import report_changes

        run_to_end(lambda: report_changes(run, changed), stop)


def _as_readers_see(index: Path, entries: Mapping[str, SourceEntry]) -> list[SourceEntry]:
    current = {entry.id: entry for entry in current_entries(index)}
    return [current.get(key, entry) for key, entry in entries.items()]


def _drop_removed_urls(writer: Writer) -> None:
    if removed := {
        key: change.removed_urls for key, change in read_pending(writer.index).items() if change.removed_urls
    }:
        from scova.crawl.upkeep import drop_removed_urls

        drop_removed_urls(writer, removed)


@contextlib.contextmanager
def _writing(index: Path, typed: Sequence[str | Path], settings: Mapping[str, Any]) -> Iterator[None]:
    """Be the writer. If another process is, what these settings hide is hidden all the same."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(exclusive(index, "crawl", create=True))
        except IndexBusyError as busy:
            before = saved_sources(index)
            _save(index, typed, settings, is_crawling=False)
            if saved_sources(index) == before:
                raise
            raise IndexBusyError(f"{busy} (the settings are saved, and what they hide is hidden)") from None
        yield


def _save(index: Path, typed: Sequence[str | Path], settings: Mapping[str, Any], *, is_crawling: bool) -> list[Source]:
    """Save this run's settings, and what its settings file says of other sources. Gives the sources of this run."""
    sources: list[Source] = []
    old: dict[str, Source] = {}

    def choose(known: list[Source]) -> list[Source]:
        old.clear()
        old.update((it.location, it) for it in known)
        given = dict(settings)
        wanted = [it for it in typed if it in old] if given.pop("only_saved", False) else typed
        sources[:] = resolve_all(wanted, given, known) if wanted or not typed else []
        own = {it.location for it in sources}
        config = read_config(Path(settings["config"])) if settings.get("config") else Config()
        others = [it for it in listed_sources(config, known, wholly=False) if it.location not in own]
        # A new source is recorded when its crawl begins, and forgotten if that fails.
        return worth_saving([it for it in sources if it.location in old or not is_crawling] + others, known)

    save_sources(index, choose)
    for source in sources:
        if settings.get("exclude") and source.location in old:
            _warn_if_replaced(old[source.location], source)
    return sources


def _warn_if_replaced(old: Source, new: Source) -> None:
    """Whoever gives a new pattern may think that it is added to the others."""
    dropped = [it for it in old.exclude if it not in new.exclude]
    if dropped and not set(new.exclude) <= set(old.exclude):
        message = "%s no longer excludes %r, as new patterns replace the old; to keep both, give both"
        logging.getLogger("scova").warning(message, new.location, ", ".join(dropped))
