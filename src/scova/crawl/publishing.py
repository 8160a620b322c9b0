"""What does one crawl put in the manifest, as its sources begin and as each ends?"""

import shutil
from collections.abc import Sequence
from dataclasses import replace

from scova.crawl.lookup import landing_of
from scova.crawl.refresh import EarlyPublishing, OnProgress, refresh_sources, reporting
from scova.index.snapshot import hides_anything
from scova.indexing.indexer import note_published
from scova.processes.workers import Workers
from scova.sources.job import Progress
from scova.sources.kinds import with_traits
from scova.sources.settings.source import Source
from scova.store.catalogs.catalog import Catalog
from scova.store.manifest import SourceEntry, source_folder, source_id
from scova.store.privacy.overlaps import closures
from scova.store.privacy.pending import editing_pending, read_pending
from scova.store.writer import Writer

_OF_WHOLE_CRAWLS = ("crawled", "error", "failing_since")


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
            self.entries[key] = replace(with_traits(old), private=old.private or source.private, status=status)
            with Catalog(folder, write=True) as catalog:
                catalog.set("source", source.to_json())
                catalog.set("private", self.entries[key].private)
                catalog.commit()
        if changed := [entry for key, entry in self.entries.items() if entry != self.writer.entries.get(key)]:
            self.writer.publish(changed)

    def finish(self, entries: Sequence[SourceEntry]) -> None:
        """Publish refreshed sources in one step."""
        kept = []
        for entry in entries:
            source, failed = self.sources[entry.id], bool(entry.status["error"])
            with Catalog(source_folder(self.writer.index, entry.id)) as catalog:
                entry = replace(entry, landing=landing_of(catalog))
            if source.only and not failed:  # Only a whole crawl tells that a source is current, or works again.
                before = self.entries[entry.id].status
                entry = replace(entry, status=entry.status | {name: before.get(name) for name in _OF_WHOLE_CRAWLS})
            self.entries[entry.id] = (
                entry if failed else replace(entry, private=source.private, base_url=source.base_url)
            )
            self.progress[entry.id].phase = "failed" if failed else "done"
            if failed and not self._outlasts_failure(entry):
                self.writer.withdraw(entry.id)
            else:
                kept.append(self.entries[entry.id])
        if kept:
            self.writer.publish(kept)
        for entry in kept:
            note_published(self.writer.index, entry)
            self._settle(entry)

    def _outlasts_failure(self, entry: SourceEntry) -> bool:
        """A new source that cannot be read is taken for a slip, unless it was saved or is there to close its place."""
        if entry.id not in self._new or entry.files or entry.id in read_pending(self.writer.index):
            return True
        if not self.sources[entry.id].has_login:
            return entry.private
        others = [it for it in self.writer.entries.values() if it.id != entry.id]
        return closures([*others, entry]) != closures(others)

    def _settle(self, entry: SourceEntry) -> None:
        """Forget a pending change that this published entry has made needless."""
        index = self.writer.index
        change = read_pending(index).get(entry.id)
        if not change or change.is_discarded or change.removed_urls:
            return
        if change.settings != self.sources[entry.id].to_json():
            return
        if not (change.has_new_patterns and hides_anything(index, entry, change)):
            with editing_pending(index) as pending:
                if pending.get(entry.id) == change:
                    del pending[entry.id]

    async def refresh(self, workers: Workers, publish_seconds: float) -> None:
        self.begin()
        work = [(source, self.entries[key]) for key, source in self.sources.items()]
        if any(source.has_pages and not entry.segments for source, entry in work):
            workers.prepare(2)
        early = EarlyPublishing(lambda entry: self.writer.publish([entry]), publish_seconds)
        refreshing = refresh_sources(
            self.writer.index, work, self.progress, workers, lambda entry: self.finish([entry]), early
        )
        await reporting(refreshing, self.progress, self.on_progress)
