"""How do the larger model's vectors follow what a writer has published?

That can take hours, so it is done without the writer's lock, which is taken only to publish a finished segment. One
process at a time does it, and goes on until it has caught up with whatever other writers published meanwhile.
"""

import asyncio
import contextlib
import os
import sqlite3
import threading
import zlib
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import Timeout

from scova.columns.files import map_columns, verify_columns, write_columns
from scova.columns.types import Ints
from scova.crawl.cluster import runner
from scova.crawl.refresh import OnProgress, reporting
from scova.errors import DamagedFileError, IndexBusyError, ScovaError
from scova.index.meaning.vectors import Vectors
from scova.index.segment import Segment, Weights, open_live
from scova.index.stored.body import StoredBody
from scova.indexing.model_vectors import build_vectors, live_chunk_count, page_keys
from scova.meaning.model import open_model
from scova.processes.workers import Workers
from scova.sources.job import Progress
from scova.store.access import file_lock, make_file
from scova.store.catalogs.catalog import storage_errors
from scova.store.catalogs.vector_cache import VectorCache, cache_path, is_damage
from scova.store.manifest import SegmentEntry, SourceEntry, new_file_name, read_manifest, source_folder
from scova.store.model_choice import VECTORS_LOCK_NAME, ModelChoice, model_path, read_choice
from scova.store.privacy.pending import stored_sources
from scova.store.writer import Writer, exclusive

# Not a derived file yet, so no writer clears it away.
_DRAFT_NAME = "vectors.new"
_WAIT_SECONDS = 0.2
# Some seconds of work.
_BRIEF_TEXTS = 500


class _OvertakenError(Exception):
    """Another writer has changed what was being worked on."""


class _EnoughError(Exception):
    """The rest is left to the next crawl."""


def build_missing_vectors(
    index: Path,
    on_progress: OnProgress | None = None,
    stop: threading.Event | None = None,
    *,
    wait: bool = False,
    briefly: bool = False,
    cluster: str | None = None,
) -> None:
    """Leaves the work to a process that is at it already, unless told to `wait` for that one.

    `briefly` is for a command that should not take long: it reads little new text, and waits for no writer.
    """

    async def catch_up(workers: Workers) -> None:
        follower = _Follower(index, workers, briefly)
        await reporting(follower.catch_up(wait), follower.progress, on_progress)

    with storage_errors(index), Workers(1, yielding=True) as local, contextlib.suppress(_EnoughError):
        runner(local, stop, cluster, index)(catch_up)


class _Follower:
    def __init__(self, index: Path, workers: Workers, briefly: bool) -> None:
        self._index, self._workers, self._briefly = index, workers, briefly
        self._texts_read = 0
        self.progress: dict[str, Progress] = {}

    async def catch_up(self, wait: bool) -> None:
        lock, done = file_lock(self._index / VECTORS_LOCK_NAME, self._index), None
        # The last look is taken with the lock let go, or a writer that found it held just then would be missed.
        while self._state() != done:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                if not wait:
                    return
                await asyncio.sleep(_WAIT_SECONDS)
                continue
            try:
                done = self._state()
                await self._all_sources()
            except _OvertakenError:
                done = None
            except (ScovaError, OSError, sqlite3.Error):
                if self._state() == done:
                    raise
            finally:
                lock.release()

    def _state(self) -> object:
        sources = stored_sources(self._index)
        return read_choice(self._index), [(entry.id, _content(entry)) for entry in sources]

    async def _all_sources(self) -> None:
        if not (choice := read_choice(self._index)):
            return
        dimensions = open_model(model_path(self._index, choice.digest)).dimensions
        for entry in stored_sources(self._index):
            path = cache_path(source_folder(self._index, entry.id), choice.digest)
            if not (entry.segments or path.exists()):
                continue
            try:
                await self._source(entry, choice, dimensions, path)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                for part in path.parent.glob(f"{path.name}*"):
                    part.unlink()
                await self._source(entry, choice, dimensions, path)

    async def _source(self, entry: SourceEntry, choice: ModelChoice, dimensions: int, path: Path) -> None:
        folder, model = path.parent, model_path(self._index, choice.digest)
        due = [stored for stored in entry.segments if not _has_sound_vectors(folder, stored)]
        progress = Progress(entry.location, "vectors")
        progress.found = sum(live_chunk_count(_open(folder, entry, stored)) for stored in due)
        if due:
            self.progress[entry.id] = progress

        def advance(done: int, read: int) -> None:
            progress.done, self._texts_read = progress.done + done, self._texts_read + read
            if not (model.exists() and (folder / stored.weights).exists()):
                raise _OvertakenError
            if self._briefly and self._texts_read > _BRIEF_TEXTS:
                raise _EnoughError

        with contextlib.closing(VectorCache(path, self._index)) as cache:
            try:
                for stored in due:
                    segment = _open(folder, entry, stored)
                    vectors = await build_vectors(segment, model, dimensions, cache, self._workers, advance)
                    await self._publish(entry.id, stored, vectors, choice)
            finally:  # Last, so that a page that has moved finds its vectors.
                _forget_removed_pages(folder, entry, cache)
        progress.phase = "done"

    async def _publish(self, source_id: str, built: SegmentEntry, vectors: Vectors, choice: ModelChoice) -> None:
        draft = source_folder(self._index, source_id) / _DRAFT_NAME
        draft.unlink(missing_ok=True)
        try:
            make_file(draft, self._index)
            write_columns(draft, vectors)
            async with self._writing() as writer:
                entry = writer.entries.get(source_id)
                segments = list(entry.segments) if entry else []
                at = next((at for at, it in enumerate(segments) if _has_same_chunks(it, built)), None)
                if not entry or at is None or read_choice(self._index) != choice:
                    raise _OvertakenError
                os.replace(draft, draft.with_name(name := new_file_name("vectors")))
                segments[at] = segments[at].with_vectors(name, choice.digest)
                writer.publish([replace(entry, segments=tuple(segments))])
        finally:
            draft.unlink(missing_ok=True)

    @contextlib.asynccontextmanager
    async def _writing(self) -> AsyncIterator[Writer]:
        with contextlib.ExitStack() as stack:
            while True:
                try:
                    stack.enter_context(exclusive(self._index, "meaning"))
                    break
                except IndexBusyError:
                    if self._briefly:
                        raise _EnoughError from None
                    await asyncio.sleep(_WAIT_SECONDS)
            yield Writer(self._index, read_manifest(self._index))


def _content(entry: SourceEntry) -> list[tuple[str, str | None]]:
    return [(stored.weights, stored.live) for stored in entry.segments]


def _has_same_chunks(one: SegmentEntry, other: SegmentEntry) -> bool:
    return (one.body, one.templates_digest) == (other.body, other.templates_digest)


def _has_sound_vectors(folder: Path, stored: SegmentEntry) -> bool:
    if not (stored.vectors and stored.has_vectors):
        return False
    try:
        verify_columns(folder / stored.vectors, thorough=False)
    except DamagedFileError:
        return False
    return True


def _open(folder: Path, entry: SourceEntry, stored: SegmentEntry) -> Segment:
    body, weights = map_columns(folder / stored.body, StoredBody), map_columns(folder / stored.weights, Weights)
    return Segment(body, weights, open_live(folder, stored), entry)


def _forget_removed_pages(folder: Path, entry: SourceEntry, cache: VectorCache) -> None:
    checksum = zlib.crc32(repr(_content(entry)).encode()) >> 1
    if cache.tidied_for == checksum:
        return
    live = np.concatenate([np.zeros(0, np.int64), *_live_keys(folder, entry)])
    cached = np.fromiter(cache.pages(), np.int64)
    cache.forget(cached[~np.isin(cached, live)].tolist())
    cache.tidied_for = checksum


def _live_keys(folder: Path, entry: SourceEntry) -> Iterator[Ints]:
    for stored in entry.segments:
        segment = _open(folder, entry, stored)
        yield (page_keys(segment) if segment.live is None else page_keys(segment)[segment.live]).copy()
