"""Where does a worker keep text between two steps? On its own disk, in files that have no name.

The system frees such a file when its process ends, however that happens, so no page stays behind.
"""

import os
import tempfile
from collections.abc import Iterable
from typing import IO

_FILE_BYTES = 256 << 20


class Shelf:
    """Many items share a file, since a process may open few. A file goes with its last item."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._items: dict[str, tuple[IO[bytes], int, int]] = {}
        self._counts: dict[IO[bytes], int] = {}
        self._last: IO[bytes] | None = None

    def put(self, name: str, content: bytes) -> None:
        self.forget([name])
        if self._last not in self._counts or self._last.seek(0, os.SEEK_END) >= _FILE_BYTES:
            self._last = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
            self._counts[self._last] = 0
        start = self._last.tell()
        self._last.write(content)
        self._items[name] = self._last, start, len(content)
        self._counts[self._last] += 1

    def get(self, names: Iterable[str]) -> dict[str, bytes]:
        """Those that it has."""
        found = {}
        for name in self._items.keys() & names:
            file, start, length = self._items[name]
            file.seek(start)
            found[name] = file.read(length)
        return found

    def forget(self, names: Iterable[str]) -> None:
        for name in self._items.keys() & names:
            file = self._items.pop(name)[0]
            self._counts[file] -= 1
            if not self._counts[file]:
                del self._counts[file]
                file.close()

    def close(self) -> None:
        self.forget(list(self._items))
