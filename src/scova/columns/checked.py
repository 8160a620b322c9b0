"""How is no byte of a file used before its checksum has been, though most of a large file is never read?

A file has a checksum for each block. A plain column is verified when its file is opened, a `Later` value when it is
first wanted, and a `Checked` column a block at a time.
"""

import contextlib
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from xxhash import xxh3_64_intdigest

from scova.columns.mapping import Mapping
from scova.columns.types import Ints
from scova.errors import DamagedFileError

BLOCK_BITS = 14
_BLOCK_BYTES = 1 << BLOCK_BITS

Value = TypeVar("Value")


def checksums_of(data: memoryview) -> list[int]:
    return [xxh3_64_intdigest(data[at : at + _BLOCK_BYTES]) for at in range(0, len(data), _BLOCK_BYTES)]


class Blocks:
    """The columns of one file, and which blocks of them are known to be sound."""

    def __init__(self, path: Path, mapping: Mapping, columns: slice, checksums: memoryview) -> None:
        self.path, self.data, self._checksums = path, mapping.data[columns], checksums
        self._mapping, self._first_byte = mapping, columns.start
        self._is_sound = bytearray(len(checksums))

    def check(self, start: int, stop: int) -> None:
        """Raise DamagedFileError unless these bytes are as they were written."""
        end = (stop + _BLOCK_BYTES - 1) >> BLOCK_BITS
        block = self._is_sound.find(0, start >> BLOCK_BITS, end)
        if block >= 0:
            self._will_need(block, end)
        while block >= 0:
            self._verify(block)
            block = self._is_sound.find(0, block, end)

    def check_at(self, offsets: Ints) -> None:
        blocks = offsets >> BLOCK_BITS
        in_doubt = set(blocks[np.frombuffer(self._is_sound, np.uint8).take(blocks) == 0].tolist())
        for block in in_doubt:
            self._will_need(block, block + 1)
        for block in in_doubt:
            self._verify(block)

    def _will_need(self, first: int, end: int) -> None:
        self._mapping.will_need(self._first_byte + (first << BLOCK_BITS), self._first_byte + (end << BLOCK_BITS))

    def _verify(self, block: int) -> None:
        if xxh3_64_intdigest(self.data[block << BLOCK_BITS : (block + 1) << BLOCK_BITS]) != self._checksums[block]:
            # Touching the file breaks its seal, so that `status` names it and the next crawl makes it again.
            with contextlib.suppress(OSError):
                os.utime(self.path)
            raise DamagedFileError(self.path)
        self._is_sound[block] = 1


class Checked:
    """A large column, read in small parts. One that was made in memory has no `blocks`.

    Loops that cannot afford a call may read `unverified` or its `view`, after `if column.in_doubt: column.check(...)`.
    """

    __slots__ = ("_blocks", "_offset", "_row_bytes", "in_doubt", "unverified", "view")

    def __init__(self, array: np.ndarray[Any, Any], blocks: Blocks | None = None, offset: int = 0) -> None:
        self.unverified, self._blocks, self._offset = array, blocks, offset
        self.view = array.data
        self._row_bytes = array.nbytes // max(len(array), 1)
        # How many more parts to check alone. By then, checking them has cost as much as checking it all.
        self.in_doubt = (array.nbytes >> BLOCK_BITS) + 1 if blocks else 0

    def __len__(self) -> int:
        return len(self.unverified)

    def check(self, start: int, stop: int) -> None:
        """For these rows."""
        if self.in_doubt > 1 and self._blocks:
            self.in_doubt = max(self.in_doubt - 1, 1)
            self._blocks.check(self._offset + start * self._row_bytes, self._offset + stop * self._row_bytes)
        else:
            self.whole()

    def whole(self) -> np.ndarray[Any, Any]:
        if self.in_doubt and self._blocks:
            self._blocks.check(self._offset, self._offset + self.unverified.nbytes)
            self.in_doubt = 0
        return self.unverified

    def between(self, start: int, stop: int) -> np.ndarray[Any, Any]:
        if self.in_doubt:
            self.check(start, stop)
        return self.unverified[start:stop]

    def item(self, row: int) -> Any:
        if self.in_doubt:
            self.check(row, row + 1)
        return self.view[row]

    def pair(self, row: int) -> tuple[Any, Any]:
        """This row and the next."""
        if self.in_doubt:
            self.check(row, row + 2)
        return self.view[row], self.view[row + 1]

    def take(self, rows: Ints) -> np.ndarray[Any, Any]:
        """No row is negative, and a row's size is a power of two up to 64, so that none lies in two blocks."""
        if self.in_doubt > rows.size and self._blocks:
            self.in_doubt = max(self.in_doubt - 1, 1)
            self._blocks.check_at(rows.astype(np.int64) * self._row_bytes + self._offset)
        elif self.in_doubt:
            self.whole()
        return self.unverified.take(rows, 0)


class Later(Generic[Value]):
    """A value that few queries need, or that they need of few segments."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make

    @staticmethod
    def of(value: Value) -> "Later[Value]":
        return Later(lambda: value)

    @cached_property
    def value(self) -> Value:
        return self._make()
