"""What does a collector work with while it refreshes one source?"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from scova.crawl.fetched import Fetched, ReadPage, Unreadable
from scova.crawl.reading import SPOOL_NAME, Selectors, convert_document, read_batch
from scova.crawl.sources import Source
from scova.crawl.workers import Workers
from scova.pages.documents.kinds import Kind, kind_of
from scova.store.catalog import Catalog

__all__ = ["Fetched", "Job", "Progress", "ReadPage", "Unreadable"]

Result = TypeVar("Result")

MAX_READ_SECONDS = 120


@dataclass
class Progress:
    """Collectors set `done` and `found`: the URLs, files or folders dealt with, and those known so far."""

    location: str
    phase: Literal["waiting", "collecting", "indexing", "done", "failed"] = "waiting"
    done: int = 0
    found: int = 0
    pages: int = 0  # New or changed in this run.
    entries: int = 0  # Files and folders listed in this run.
    skipped: int = 0


class Job:
    """`folder` is the source's own, inside `index_folder`. `notes` are warnings for the summary and for status."""

    def __init__(self, source: Source, catalog: Catalog, workers: Workers, progress: Progress | None = None) -> None:
        self.source, self.catalog, self.workers = source, catalog, workers
        self.folder = catalog.path.parent
        self.index_folder = self.folder.parent.parent
        self.spool = self.folder / SPOOL_NAME
        self.selectors = Selectors(source.keep, source.drop)
        self.progress = progress or Progress(source.location)
        self.notes: list[str] = []

    async def read(self, batch: Sequence[Fetched]) -> list[ReadPage | Unreadable]:
        """Parse in a worker, in order. What hangs or crashes its reader costs only itself."""
        converted: list[Fetched | Unreadable] = list(batch)
        documents = [at for at, it in enumerate(batch) if not it.kind and kind_of(it.media_type) is Kind.DOCUMENT]
        for at, document in zip(
            documents, await asyncio.gather(*(self._convert(batch[at]) for at in documents)), strict=True
        ):
            converted[at] = document
        pages = iter(await self._parse([it for it in converted if isinstance(it, Fetched)]))
        return [next(pages) if isinstance(it, Fetched) else it for it in converted]

    def keep(self, page: ReadPage) -> None:
        """Store a page in place of any other at its URL, and have it indexed."""
        self.catalog.put(page.stored)
        self.progress.pages += 1

    async def _convert(self, document: Fetched) -> Fetched | Unreadable:
        try:
            return await self.workers.run(convert_document, document, seconds=MAX_READ_SECONDS)
        except Exception as error:
            return _unreadable(document, error)

    async def _parse(self, batch: Sequence[Fetched]) -> Sequence[ReadPage | Unreadable]:
        if not batch:
            return []
        self.spool.mkdir(exist_ok=True)
        arguments = (self.selectors, self.spool, self.source.kind == "web")
        outcomes = await read_around_failures(self.workers, read_batch, batch, *arguments)
        return [page for _, read in outcomes for page in ([read] if isinstance(read, Unreadable) else read)]


async def read_around_failures(
    workers: Workers, reader: Callable[..., Result], batch: Sequence[Fetched], *arguments: object
) -> list[tuple[Sequence[Fetched], Result | Unreadable]]:
    """Pieces of the batch in order, each with what `reader` made of it. A batch that fails is tried again in halves."""
    try:
        return [(batch, await workers.run(reader, batch, *arguments, seconds=MAX_READ_SECONDS))]
    except Exception as error:
        paths = [str(it.body) for it in batch if isinstance(it.body, Path)]
        if isinstance(error, OSError) and str(error.filename) not in paths:
            raise  # The fault is with the index's disk, not with a page.
        if len(batch) == 1:
            return [(batch, _unreadable(batch[0], error))]
    halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
    return [piece for half in halves for piece in await read_around_failures(workers, reader, half, *arguments)]


def _unreadable(fetched: Fetched, error: Exception) -> Unreadable:
    return Unreadable(fetched.url, getattr(error, "strerror", None) or str(error) or type(error).__name__)
