"""Who may change the index, and how is a change published?"""

import contextlib
import os
import shutil
import socket
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path

from filelock import AsyncFileLock, FileLock, Timeout

from scova.errors import IndexBusyError, StorageError
from scova.store.catalog import storage_errors
from scova.store.manifest import (
    DERIVED_SUFFIX,
    MANIFEST_NAME,
    SOURCES_NAME,
    Manifest,
    NoIndexError,
    SourceEntry,
    read_manifest,
    source_folder,
    write_manifest,
)
from scova.store.replacing import flush_folder

_LOCK_NAME = "writer.lock"
_HOLDER_NAME = "writer.txt"
_SOURCE_WAIT_SECONDS = 30


@contextlib.contextmanager
def exclusive(index: Path, purpose: str, *, create: bool = False) -> Iterator[None]:
    """Be the one writer, or raise IndexBusyError. The system lets go of the lock when a process dies."""
    is_new = not index.is_dir()
    if is_new and not create:
        raise NoIndexError(index)
    with storage_errors(index):
        index.mkdir(parents=True, exist_ok=True)
        lock = FileLock(index / _LOCK_NAME)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise IndexBusyError(
                f"the index in {index} is being written by {_holder(index)}; wait for it to end, or stop it"
            ) from None
        try:
            holder = f"`scova {purpose}` (process {os.getpid()} on {socket.gethostname()}, since {time.ctime()})"
            (index / _HOLDER_NAME).write_text(holder, encoding="utf-8")
            yield
        finally:
            (index / _HOLDER_NAME).unlink(missing_ok=True)
            lock.release()
            if is_new and not (index / MANIFEST_NAME).exists():
                with contextlib.suppress(OSError):
                    (index / _LOCK_NAME).unlink(missing_ok=True)
                    index.rmdir()


@contextlib.asynccontextmanager
async def source_turn(folder: Path) -> AsyncIterator[None]:
    """Wait for a cluster's task that is still stopping, though the writer that started it has gone."""
    lock = AsyncFileLock(folder / _LOCK_NAME, timeout=_SOURCE_WAIT_SECONDS, run_in_executor=False)
    try:
        await lock.acquire()
    except Timeout:
        raise IndexBusyError(f"a cluster's worker is still writing in {folder}; wait for it, or stop it") from None
    try:
        yield
    finally:
        await lock.release()


def _holder(index: Path) -> str:
    try:
        return (index / _HOLDER_NAME).read_text(encoding="utf-8")
    except OSError:
        return "another process"


class Writer:
    """Changes the manifest. Use it only inside `exclusive`."""

    def __init__(self, index: Path, manifest: Manifest) -> None:
        self.index = index
        self.generation = manifest.generation
        self.entries = {entry.id: entry for entry in manifest.sources}

    def publish(self, entries: Sequence[SourceEntry]) -> None:
        """Add or replace sources in one step, and then delete the files that they no longer need."""
        for entry in entries:
            flush_folder(source_folder(self.index, entry.id))
        flush_folder(self.index / SOURCES_NAME)
        self._write(self.entries | {entry.id: entry for entry in entries})
        for entry in entries:
            needed = set(entry.files)
            for path in source_folder(self.index, entry.id).glob(f"*{DERIVED_SUFFIX}"):
                if path.name not in needed:
                    # Windows keeps a file that a search has open; it goes at a later commit.
                    with contextlib.suppress(OSError):
                        path.unlink()

    def withdraw(self, source_id: str) -> None:
        self._write({key: entry for key, entry in self.entries.items() if key != source_id})
        shutil.rmtree(source_folder(self.index, source_id), ignore_errors=True)

    def forget_if_empty(self) -> None:
        """Leave no trace of an index that never came to hold anything."""
        if not self.entries:
            with contextlib.suppress(OSError):
                (self.index / SOURCES_NAME).rmdir()
                (self.index / MANIFEST_NAME).unlink()

    def _write(self, entries: dict[str, SourceEntry]) -> None:
        write_manifest(self.index, Manifest(self.generation + 1, tuple(entries.values())))
        self.generation, self.entries = self.generation + 1, entries


def start_manifest(index: Path) -> tuple[Manifest, bool]:
    """The manifest, and whether this call had to make an empty one."""
    try:
        return read_manifest(index), False
    except NoIndexError:
        if (index / SOURCES_NAME).exists() and not (index / SOURCES_NAME).is_dir():
            raise StorageError(f"{index} holds other things; choose a new folder with --index") from None
    (index / SOURCES_NAME).mkdir(exist_ok=True)
    write_manifest(index, Manifest())
    return Manifest(), True
