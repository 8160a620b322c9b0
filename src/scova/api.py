"""What can a program do with an index? Each method loads the code that it needs, so that a search starts quickly."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from scova.crawl import meaning
from scova.crawl.outdated import Result, upgrading
from scova.errors import UsageError
from scova.store.catalogs.catalog import Catalog, LogEntry, StoredPage, storage_errors
from scova.store.manifest import MANIFEST_NAME, source_folder
from scova.store.privacy.overlaps import with_closure_notes
from scova.store.privacy.pending import PENDING_NAME, read_current, remnants_in, stored_sources
from scova.store.replacing import file_stamp
from scova.store.status import SourceStatus, Status

if TYPE_CHECKING:
    from scova.access.keys import Keys
    from scova.crawl.refresh import OnProgress
    from scova.index.snapshot import Snapshot
    from scova.markdown.results import PageContent
    from scova.pages.extract import Extraction
    from scova.scheme.run import Outcome
    from scova.scheme.runtime import Limits
    from scova.search.results import Results
    from scova.search.retrievers.structure.select import Selection
    from scova.store.lists.words import UserWords


class Index:
    """An index in a folder, which the first crawl creates.

    It may be shared between threads, and each call sees the newest published snapshot, whoever published it. Where a
    method takes `sources`, it answers as if the index held only the sources with those ids.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or os.environ.get("SCOVA_INDEX") or "scova-index").expanduser().absolute()
        self._manifest_path, self._pending_path = str(self.folder / MANIFEST_NAME), str(self.folder / PENDING_NAME)
        self._opened: tuple[object, Snapshot] | None = None
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the index's files. A later call opens them again."""
        self._opened = None

    def crawl(
        self,
        *sources: str | Path,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
        publish_seconds: float | None = None,
        cluster: str | None = None,
        **settings: Any,
    ) -> Status:
        """Add or refresh sources, or with none, refresh all. Gives the status of those.

        `settings` are remembered for each. `progress` is called, from another thread, with a Progress for each source.
        Setting `stop` ends the crawl early, and the next one resumes it. A long crawl first publishes what it has after
        `publish_seconds`. If a source cannot be read or has an alarm, CrawlError is raised once the others are done.
        With `only_saved=True`, a location that is not a source already is passed over.
        """
        from scova.crawl.run import crawl

        return self._upgrading(
            lambda: crawl(
                self.folder,
                sources,
                settings,
                progress=progress,
                stop=stop,
                publish_seconds=publish_seconds,
                cluster=cluster,
            )
        )

    def remove(self, source_or_url: str | Path, *, reopen: bool = False) -> str:
        """Drop a source, or one page or file until a crawl finds it again. Gives what was dropped.

        What a source closed in other sources stays closed to visitors, until it is removed with `reopen`.
        """
        from scova.sources.settings.removing import remove_source

        if location := remove_source(self.folder, source_or_url, reopen=reopen):
            return location
        if reopen:
            raise UsageError(f"{source_or_url} is not a source, nor one that stays closed; `scova status` lists both")
        from scova.crawl.upkeep import remove_url

        self._upgrading(lambda: remove_url(self.folder, str(source_or_url)))
        meaning.follow(self.folder, briefly=True)
        return str(source_or_url)

    def save(self, source: str | Path, **settings: Any) -> None:
        """Add a source or change its settings, with no crawl. What they hide is hidden at once."""
        from scova.sources.settings.saving import save_source

        self._upgrading(lambda: save_source(self.folder, source, settings))

    def reindex(self, *, progress: OnProgress | None = None) -> None:
        """Rebuild everything that searches read from the stored pages, without the network."""
        from scova.crawl.upkeep import reindex

        self._upgrading(lambda: reindex(self.folder))
        meaning.follow(self.folder, progress)

    def backup(self, folder: str | os.PathLike[str]) -> int:
        """Copy the index to a new or empty folder, while crawls and searches go on. Gives the copy's size in bytes."""
        from scova.store.backup import back_up

        return back_up(self.folder, Path(folder).expanduser().absolute())

    def meaning_on(
        self,
        model: str | Path | None = None,
        *,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
        cluster: str | None = None,
    ) -> Status:
        """Turn on the larger model, and return when its vectors are built. The keywords are as for `crawl`.

        `model` is "english", "multilingual", a name at the model hub, or a folder.
        """
        name = os.path.abspath(model) if isinstance(model, Path) else model
        self._upgrading(lambda: meaning.turn_on(self.folder, name, progress, stop, cluster))
        return self.status()

    def meaning_off(self) -> None:
        """Delete the larger model and its vectors from the index."""
        self._upgrading(lambda: meaning.turn_off(self.folder))

    def search(
        self,
        query: str,
        limit: int = 10,
        page: int = 1,
        *,
        any_word: bool = False,
        exact: bool = False,
        typing: bool = False,
        facets: bool = False,
        refine: str = "",
        language: str = "",
        sources: Collection[str] | None = None,
    ) -> Results:
        """One page of hits, counted from 1. With `any_word`, a hit needs only one of the words.

        With `exact`, a hit needs every word as typed, and no typo is corrected. With `typing`, the last word may be
        unfinished. `refine` is filters or an order, such as `type:pdf sort:date`, for the hits of the whole query.
        Pages in the visitor's `language`, a tag such as `it` or `pt-BR`, come first.
        """
        import scova.search.engine as engine

        if language and not 2 <= len(language.replace("_", "-").partition("-")[0]) <= 3:
            raise UsageError(f"{language!r} is no language tag; write one such as it or pt-BR")
        return engine.search(
            self.snapshot(sources),
            query,
            limit=limit,
            page=page,
            any_word=any_word,
            exact=exact,
            typing=typing,
            facets=facets,
            refine=refine,
            language=language,
        )

    def complete(self, typed: str, limit: int = 8, *, sources: Collection[str] | None = None) -> list[str]:
        """Queries that begin as `typed` does."""
        from scova.search.assist.complete import completions

        return completions(self.snapshot(sources), typed, limit)

    def select(
        self,
        selector: str,
        limit: int | None = 100,
        *,
        offset: int = 0,
        max_text_characters: int | None = None,
        seconds: float = 30.0,
    ) -> Selection:
        """The elements of all pages that match a CSS selector. A `limit` of 0 only counts them; None gives all."""
        from scova.search.retrievers.structure.select import select

        return select(
            self.snapshot(), selector, limit, offset=offset, max_text_characters=max_text_characters, seconds=seconds
        )

    def scheme(
        self, program: str, *, limits: Limits | None = None, write: Callable[[str], object] | None = None
    ) -> Outcome:
        """Run a Scheme search program. What it prints goes to `write`, or else into the outcome."""
        from scova.scheme.run import run
        from scova.scheme.runtime import Limits

        return run(self.snapshot, program, limits=limits or Limits(), write=write)

    def extract(self, url: str) -> Extraction:
        """What counts as content in an indexed page, and why."""
        from scova.crawl.lookup import extract_stored

        with storage_errors(self.folder):
            return self._upgrading(lambda: extract_stored(self.folder, url))

    def read(self, url: str, *, sources: Collection[str] | None = None) -> PageContent | None:
        """A page's content as Markdown, by section, less what it marks nosnippet. None if it is not indexed.

        If `url` leads to a section, as a hit's `section_url` does, only that section and its subsections.
        """
        from scova.markdown.reading import read_page

        return read_page(self.snapshot(sources), url)

    def page(self, url: str, *, sources: Collection[str] | None = None) -> StoredPage | None:
        """The stored copy of a page, by any of its URLs."""
        from scova.crawl.lookup import stored_page

        with storage_errors(self.folder):
            found = self._upgrading(lambda: stored_page(self.folder, url, sources))
        return found[1] if found else None

    @property
    def words(self) -> UserWords:
        """The user dictionary that splits Chinese queries."""
        from scova.store.lists.words import UserWords

        return UserWords(self.folder)

    @property
    def keys(self) -> Keys:
        """The keys that let programs ask the server: `add`, `list` and `remove`."""
        from scova.access.keys import Keys

        return Keys(self.folder)

    def status(self) -> Status:
        manifest, pending = self._upgrading(lambda: read_current(self.folder))
        noted = with_closure_notes(manifest.sources, remnants_in(pending, manifest.sources))
        sources = tuple(map(SourceStatus.of, noted))
        return Status(sources, meaning.meaning_status(self.folder))

    def log(self, *, sources: Collection[str] | None = None) -> Iterator[LogEntry]:
        """Every URL that was skipped or failed, source by source and in order."""
        stored = self._upgrading(lambda: stored_sources(self.folder))
        folders = [source_folder(self.folder, entry.id) for entry in stored if sources is None or entry.id in sources]

        def entries() -> Iterator[LogEntry]:
            for folder in folders:
                with storage_errors(self.folder), Catalog(folder) as catalog:
                    yield from catalog.log_entries()

        return entries()

    def verify(self) -> list[str]:
        """Read every stored byte. Gives a message for each file that is damaged."""
        from scova.index.damage import find_damage

        return self._upgrading(lambda: find_damage(self.folder, thorough=True))

    def snapshot(self, sources: Collection[str] | None = None) -> Snapshot:
        opened, stamp = self._opened, self._stamp()
        if opened is None or opened[0] != stamp:
            from scova.index.snapshot import open_snapshot

            with self._opening, storage_errors(self.folder):
                opened = self._opened
                if opened is None or opened[0] != stamp:
                    previous = opened[1] if opened else None
                    opened = self._opened = (stamp, self._upgrading(lambda: open_snapshot(self.folder, previous)))
        return opened[1] if sources is None else opened[1].only(sources)

    def _stamp(self) -> object:
        return file_stamp(self._pending_path), file_stamp(self._manifest_path)

    def _upgrading(self, call: Callable[[], Result]) -> Result:
        return upgrading(self.folder, call)
