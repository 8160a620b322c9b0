"""Which folders has this walk listed, so that the next can go on from there if this one is stopped?

They lie in a table of the catalog until a walk has run to its end. A row is one zstd frame: the entry count (u64),
the kinds, sizes, times and versions (a column of i64 each), and then the names with a zero byte between them.
"""

import hashlib
import struct
import time
from collections.abc import Callable, Iterator
from itertools import chain, repeat
from typing import Any

import zstandard

from scova.sources.job import Job
from scova.sources.settings.table import LOGIN_SETTINGS
from scova.sources.trees.servers.tree import ListedFolder, ServerTree
from scova.store.catalogs.entry_columns import EntryKind

# What was listed earlier than this is too likely to have changed.
MAX_AGE_SECONDS = 3 * 24 * 3600

_WRITE_SECONDS = 1.0
_ROWS_AT_ONCE = 200
_SCHEMA = "CREATE TABLE IF NOT EXISTS walked (place BLOB PRIMARY KEY, walk INTEGER, is_whole INTEGER, entries BLOB)"


class Journal:
    """The `Walker` of every file server. It counts the job's progress, and passes each folder on."""

    def __init__(
        self, job: Job, tree: ServerTree, enters: Callable[[bytes], bool], on_folder: Callable[[ListedFolder], None]
    ) -> None:
        self._job, self._tree, self._enters, self._on_folder = job, tree, enters, on_folder
        self._db, self._waiting = job.catalog.db, list[ListedFolder]()
        self._written = time.monotonic()
        self._packer, self._unpacker = zstandard.ZstdCompressor(level=1), zstandard.ZstdDecompressor()
        self._db.execute(_SCHEMA)
        # Another login may see other folders, and another encoding may spell them otherwise.
        settings = [getattr(job.source, name) for name in (*LOGIN_SETTINGS, "private", "endpoint", "encoding")]
        view = hashlib.sha256(repr(settings).encode()).hexdigest()
        old = job.catalog.get("walk")
        self._resumes = bool(old) and old["view"] == view and 0 <= time.time() - old["began"] < MAX_AGE_SECONDS
        if old and not self._resumes:
            self.clear()
        self._walk: dict[str, Any] = old if self._resumes else {"view": view, "began": time.time(), "number": 0}
        self._walk["number"] += 1

    def run(self) -> None:
        """Walk the tree. What is listed is committed as it goes, and when the walk is stopped."""
        self._job.progress.entries = 0
        self._tree.walk(self)
        if self._tree.stopped.is_set():
            self._write()

    def enters(self, place: bytes) -> bool:
        return self._enters(place)

    def recall(self, place: bytes) -> ListedFolder | None:
        query = "SELECT place, entries FROM walked WHERE place = ? AND is_whole"
        row = self._db.execute(query, (place,)).fetchone() if self._resumes else None
        return row and self._unpack(*row)

    def found(self, folder: ListedFolder) -> None:
        progress = self._job.progress
        progress.done += 1
        progress.found = max(progress.found, 1) + sum(entry[1] == EntryKind.FOLDER for entry in folder.entries)
        progress.entries += len(folder.entries)
        self._on_folder(folder)
        self._waiting.append(folder)
        if time.monotonic() - self._written > _WRITE_SECONDS:
            self._write()

    def folders(self) -> Iterator[ListedFolder]:
        """Those of this walk, in order of their places."""
        self._write()
        query = "SELECT place, entries FROM walked WHERE place >= ? AND walk = ? ORDER BY place LIMIT ?"
        first = b""
        while rows := self._db.execute(query, (first, self._walk["number"], _ROWS_AT_ONCE)).fetchall():
            first = rows[-1][0] + b"\0"
            yield from (self._unpack(*row) for row in rows)

    def clear(self) -> None:
        """The next walk starts from the top."""
        self._db.execute("DELETE FROM walked")
        self._job.catalog.set("walk", None)

    def _write(self) -> None:
        waiting, self._waiting = self._waiting, []
        rows = [(it.place, self._walk["number"], it.place not in self._tree.gaps, self._pack(it)) for it in waiting]
        self._job.catalog.set("walk", self._walk)
        self._db.executemany("INSERT OR REPLACE INTO walked VALUES (?, ?, ?, ?)", rows)
        self._job.catalog.commit()
        self._written = time.monotonic()

    def _pack(self, folder: ListedFolder) -> bytes:
        count = len(folder.entries)
        names, *numbers = zip(*folder.entries, strict=True) if count else [()]
        columns = struct.pack(f"<Q{4 * count}q", count, *chain(*numbers, folder.versions or repeat(0, count)))
        return self._packer.compress(columns + b"\0".join(names))

    def _unpack(self, place: bytes, packed: bytes) -> ListedFolder:
        data = self._unpacker.decompress(packed)
        (count,) = struct.unpack_from("<Q", data)
        kinds, sizes, times, versions = (struct.unpack_from(f"<{count}q", data, 8 + 8 * count * at) for at in range(4))
        names = data[8 + 32 * count :].split(b"\0") if count else []
        return ListedFolder(place, list(zip(names, kinds, sizes, times, strict=True)), versions)
