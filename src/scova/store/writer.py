"""Who may change the index, and how is a change published?"""

import contextlib
import os
import shutil
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from filelock import Timeout

from scova.errors import IndexBusyError, StorageError
from scova.store.access import adopt, close_to_others, file_lock, make_file, make_folder, make_index_folder
from scova.store.catalogs.catalog import CATALOG_NAME, DiskFullError, storage_errors
from scova.store.databases import check_sqlite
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
from scova.store.model_choice import CHOICE_NAME, MODEL_PREFIX, VECTORS_LOCK_NAME
from scova.store.replacing import flush_folder

REFUSALS_NAME = "refused-logins"
# The ids of the sources whose webhook was last told that they are failing.
REPORTED_NAME = "reported-failing.json"

_LOCK_NAME = "writer.lock"
_HOLDER_NAME = "writer.txt"

# With their locks, logs and drafts.
TOP_FILES = (
    MANIFEST_NAME,
    "console.sqlite",
    "console-secret",
    "keys.json",
    "pins.json",
    "synonyms.json",
    "words.json",
    "pending.json",
    REPORTED_NAME,
    CHOICE_NAME,
    MODEL_PREFIX,
    VECTORS_LOCK_NAME,
    _LOCK_NAME,
)


@contextlib.contextmanager
def exclusive(index: Path, purpose: str, *, create: bool = False) -> Iterator[None]:
    """Be the one writer, or raise IndexBusyError. The system lets go of the lock when a process dies."""
    check_sqlite()
    is_new = not index.is_dir()
    if is_new and not create:
        raise NoIndexError(index)
    with storage_errors(index):
        make_index_folder(index)
        lock = file_lock(index / _LOCK_NAME, index)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise IndexBusyError(
                f"the index in {index} is being written by {_holder(index)}; wait for it to end, or stop it"
            ) from None
        try:
            holder = f"`scova {purpose}` (process {os.getpid()} on {socket.gethostname()}, since {time.ctime()})"
            with contextlib.suppress(OSError):  # On a full disk, this writer may be the one to make room.
                make_file(index / _HOLDER_NAME, index)
                (index / _HOLDER_NAME).write_text(holder, encoding="utf-8")
            yield
        finally:
            (index / _HOLDER_NAME).unlink(missing_ok=True)
            lock.release()
            if is_new and not (index / MANIFEST_NAME).exists():
                with contextlib.suppress(OSError):
                    (index / _LOCK_NAME).unlink(missing_ok=True)
                    index.rmdir()


def _holder(index: Path) -> str:
    try:
        return (index / _HOLDER_NAME).read_text(encoding="utf-8") or "another process"
    except OSError:
        return "another process"


class Writer:
    """Changes the manifest. Use it only inside `exclusive`."""

    def __init__(self, index: Path, manifest: Manifest) -> None:
        self.index = index
        self.generation = manifest.generation
        self.entries = {entry.id: entry for entry in manifest.sources}
        close_to_others(self._own_paths(), index)

    def publish(self, entries: Sequence[SourceEntry]) -> None:
        """Add or replace sources in one step, and then delete the files that they no longer need."""
        for entry in entries:
            folder, old = source_folder(self.index, entry.id), self.entries.get(entry.id)
            adopt([folder / name for name in set(entry.files).difference(old.files if old else ())], self.index)
            if entry.files or folder.exists():
                flush_folder(folder)
        if any(entry.id not in self.entries for entry in entries):
            flush_folder(self.index / SOURCES_NAME)
        self._write(self.entries | {entry.id: entry for entry in entries})
        for entry in entries:
            self.discard_unpublished(entry.id)

    def discard_unpublished(self, source_id: str) -> None:
        """Delete a source's derived files that the manifest does not name."""
        needed = set(self.entries[source_id].files)
        for path in source_folder(self.index, source_id).glob(f"*{DERIVED_SUFFIX}"):
            if path.name not in needed:
                # Windows keeps a file that a search has open; it goes at a later commit.
                with contextlib.suppress(OSError):
                    path.unlink()

    def withdraw(self, source_id: str, first: Callable[[], None] = lambda: None) -> None:
        """Works on a full disk too: the source's own files make room, first those that no search reads.

        `first` writes what must be stored before the source goes, and may be called again.
        """
        folder = source_folder(self.index, source_id)
        others = {key: entry for key, entry in self.entries.items() if key != source_id}
        for expendable in (f"{CATALOG_NAME}*", f"*{DERIVED_SUFFIX}"):
            with contextlib.suppress(DiskFullError), storage_errors(self.index):
                first()
                self._write(others)
                break
            for path in folder.glob(expendable):
                path.unlink()
        else:
            first()
            self._write(others)
        shutil.rmtree(folder, ignore_errors=True)

    def forget_if_empty(self) -> None:
        """Leave no trace of an index that never came to hold anything."""
        if not self.entries:
            with contextlib.suppress(OSError):
                (self.index / SOURCES_NAME).rmdir()
                (self.index / MANIFEST_NAME).unlink()

    def _own_paths(self) -> Iterator[Path]:
        yield from (path for path in self.index.iterdir() if path.name.startswith(TOP_FILES))
        for key in self.entries:
            yield source_folder(self.index, key)
            yield from source_folder(self.index, key).glob("*")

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
    make_folder(index / SOURCES_NAME, index)
    write_manifest(index, Manifest())
    return Manifest(), True
