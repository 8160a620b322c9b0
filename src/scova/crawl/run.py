"""How does one crawl take the index, refresh its sources side by side, and publish them?"""

import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scova.crawl import building
from scova.crawl.indexer import note_published
from scova.crawl.job import Progress
from scova.crawl.refresh import PAGE_KINDS, EarlyPublishing, OnProgress, refresh_sources, reporting
from scova.crawl.sources import Source, remembered_sources, resolve_all
from scova.crawl.tasks import Stopped, run_to_end
from scova.crawl.workers import Workers
from scova.errors import SourceError, UsageError
from scova.store.catalog import Catalog
from scova.store.manifest import SourceEntry, source_folder, source_id
from scova.store.status import SourceStatus, Status
from scova.store.writer import Writer, exclusive, start_manifest

PUBLISH_SECONDS = 12.0


class CrawlError(SourceError):
    """Some sources could not be read at all. The others were refreshed; `status` tells of them all."""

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
    with exclusive(index, "crawl", create=True):
        manifest, is_new = start_manifest(index)
        writer = Writer(index, manifest)
        try:
            sources = resolve_all(typed, settings, remembered_sources(index, manifest.sources))
            if not sources:
                raise UsageError(f"the index in {index} has no sources yet; name one, as in `scova crawl URL`")
            run = Run(writer, sources, progress)
            if cluster:
                from scova.crawl.cluster import crawl_on_cluster

                run_to_end(lambda: crawl_on_cluster(run, cluster), stop)
            else:
                run_to_end(lambda: run.locally(publish_seconds or PUBLISH_SECONDS), stop)
        except Stopped:
            pass
        finally:
            if is_new:
                writer.forget_if_empty()
    status = Status(tuple(SourceStatus.of(entry) for entry in run.entries.values()))
    if any(progress.phase == "failed" for progress in run.progress.values()):
        raise CrawlError(status)
    return status


class Run:
    """The sources of one crawl, their entries and their progress, each by source id."""

    def __init__(self, writer: Writer, sources: Sequence[Source], on_progress: OnProgress | None) -> None:
        self.writer, self.on_progress = writer, on_progress
        self.sources = {source_id(source.location): source for source in sources}
        self.progress = {key: Progress(source.location) for key, source in self.sources.items()}
        self.entries: dict[str, SourceEntry] = {}
        self._new = self.sources.keys() - writer.entries.keys()

    def begin(self) -> None:
        """Record the sources first, so that a crawl that is killed can be resumed, and privacy applies at once."""
        for key, source in self.sources.items():
            folder = source_folder(self.writer.index, key)
            if key in self._new:
                shutil.rmtree(folder, ignore_errors=True)  # Left by a removal that was cut short.
            old = self.writer.entries.get(key) or SourceEntry(key, source.location, source.kind)
            status = old.status | {"settings": source.shown_settings()}
            self.entries[key] = replace(old, private=old.private or source.private, status=status)
            with Catalog(folder, write=True) as catalog:
                catalog.set("source", source.to_json())
                catalog.set("private", self.entries[key].private)
                catalog.commit()
        if changed := [entry for key, entry in self.entries.items() if entry != self.writer.entries.get(key)]:
            self.writer.publish(changed)

    def finish(self, entries: Sequence[SourceEntry]) -> None:
        """Publish refreshed sources in one step. A new one that could not be read is not kept."""
        kept = []
        for entry in entries:
            source, failed = self.sources[entry.id], bool(entry.status["error"])
            self.entries[entry.id] = (
                entry if failed else replace(entry, private=source.private, base_url=source.base_url)
            )
            self.progress[entry.id].phase = "failed" if failed else "done"
            if failed and entry.id in self._new and not entry.files:
                self.writer.withdraw(entry.id)
            else:
                kept.append(self.entries[entry.id])
        if kept:
            self.writer.publish(kept)
        for entry in kept:
            note_published(self.writer.index, entry)

    async def locally(self, publish_seconds: float) -> None:
        self.begin()
        work = [(source, self.entries[key]) for key, source in self.sources.items()]
        early = EarlyPublishing(lambda entry: self.writer.publish([entry]), publish_seconds)
        with Workers(yielding=True) as workers:
            if any(source.kind in PAGE_KINDS and not entry.segments for source, entry in work):
                workers.start_one(building.__name__)
            refreshing = refresh_sources(
                self.writer.index, work, self.progress, workers, lambda entry: self.finish([entry]), early
            )
            await reporting(refreshing, self.progress, self.on_progress)
