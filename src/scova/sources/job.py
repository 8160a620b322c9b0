"""What does a collector work with while it refreshes one source?"""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, cast

from scova.indexing.attempts import read_each
from scova.indexing.converting import Conversion, convert_all
from scova.indexing.fetched import Fetched, ReadPage, Unreadable
from scova.indexing.reading import Selectors, read_batch
from scova.indexing.workspace import Workspace
from scova.pages.directives import robot_name_of
from scova.pages.documents.choice import ReadingChoice
from scova.pages.documents.findings import copy_scan
from scova.pages.documents.kinds import Kind, kind_of
from scova.processes.workers import Workers
from scova.sources.documents import scan_folder, with_scan_texts
from scova.sources.kinds import KINDS
from scova.sources.policy.alarms import Alarms
from scova.sources.settings.source import Source
from scova.store.access import make_folder
from scova.store.catalogs.catalog import Catalog, StoredPage
from scova.store.catalogs.deadlines import Deadlines
from scova.store.catalogs.unread import UnreadParts
from scova.store.catalogs.withheld import Withheld

if TYPE_CHECKING:
    from scova.cluster.workers import Cluster

__all__ = ["Fetched", "Job", "Progress", "ReadPage", "Unreadable"]

_COMMIT_SECONDS = 0.5


@dataclass
class Progress:
    """Collectors set `done` and `found`: the URLs, files or folders dealt with, and those known so far."""

    location: str
    phase: Literal["waiting", "collecting", "indexing", "scans", "vectors", "done", "failed"] = "waiting"
    done: int = 0
    found: int = 0
    pages: int = 0  # New or changed in this run.
    entries: int = 0  # Files and folders listed in this run.
    skipped: int = 0


class Job(Workspace):
    """`notes` are warnings for the summary and for status. A collector takes its clients from any `cluster`."""

    def __init__(self, source: Source, catalog: Catalog, workers: Workers, progress: Progress | None = None) -> None:
        super().__init__(catalog, workers, Selectors(source.keep, source.drop, source.field))
        self.source, self.robot_name = source, robot_name_of(source.user_agent)
        self.cluster = cast("Cluster", workers) if workers.is_cluster else None
        self.progress = progress or Progress(source.location)
        self.choice = ReadingChoice(source.also_read, source.ocr)
        self.notes: list[str] = []
        self.alarms = Alarms(source, catalog, self.notes)
        # A collector may call it before it keeps any page, to have the stored names of its files searchable at once.
        self.publish_names: Callable[[], Awaitable[None]] | None = None
        self._committed = time.monotonic()

    @cached_property
    def withheld(self) -> Withheld:
        return Withheld(self.catalog)

    @cached_property
    def deadlines(self) -> Deadlines:
        return Deadlines(self.catalog.db)

    @cached_property
    def unread(self) -> UnreadParts:
        return UnreadParts(self.catalog.db)

    async def read(self, batch: Sequence[Fetched]) -> list[ReadPage | Unreadable]:
        """Parse in a worker, in order. What hangs or crashes its reader costs only itself."""
        converted: list[Fetched | Unreadable] = list(batch)
        documents = [at for at, it in enumerate(batch) if not it.kind and kind_of(it.media_type) is not Kind.PAGE]
        htmls = await self._convert([batch[at] for at in documents]) if documents else []
        for at, document in zip(documents, htmls, strict=True):
            converted[at] = document
        pages = iter(await self._parse([it for it in converted if isinstance(it, Fetched)]))
        read = [next(pages) if isinstance(it, Fetched) else it for it in converted]
        return [
            fetched.header_links.added_to(page) if fetched.header_links and isinstance(page, ReadPage) else page
            for fetched, page in zip(batch, read, strict=True)
        ]

    def stored_page(self, url: str) -> StoredPage | None:
        """Whether it is searchable or withheld."""
        return self.catalog.page(url) or self.withheld.page(url)

    def keep(self, page: ReadPage) -> None:
        """Store a page in place of any other at its URL, and have it indexed."""
        self.catalog.put(page.stored)
        self.withheld.discard(page.url)
        if page.unavailable_after is not None:
            self.deadlines.put(page.url, page.unavailable_after)
        if page.stored.kind != Kind.PAGE:
            self.unread.put(page.url, page.unread, page.scans)
        self.progress.pages += 1

    def commit_if_due(self) -> None:
        """Call this often, at points from which a crawl that is killed can go on."""
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self.catalog.commit()
            self._committed = time.monotonic()

    async def _convert(self, documents: Sequence[Fetched]) -> list[Fetched | Unreadable]:
        if not (languages := self.source.ocr):
            return await convert_all(self.workers, documents, Conversion(self.choice))
        make_folder(folder := scan_folder(self.catalog), self.index_folder)
        return [
            with_scan_texts(it, it.scans, self.unread, languages) if isinstance(it, Fetched) and it.scans else it
            for it in await convert_all(self.workers, documents, Conversion(self.choice, partial(copy_scan, folder)))
        ]

    async def _parse(self, batch: Sequence[Fetched]) -> Sequence[ReadPage | Unreadable]:
        if not batch:
            return []
        make_folder(self.spool, self.index_folder)
        arguments = (self.selectors, self.spool, KINDS[self.source.kind].follows_links, self.robot_name)
        return await read_each(self.workers, read_batch, batch, *arguments)
