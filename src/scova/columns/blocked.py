"""How is a large column compressed, if a query may want any of its rows?

In blocks that decode alone. A block is decoded when it is first wanted, into its place in an array that the system
backs with memory only as it is filled. So a command pays for the blocks that it reads, and a server only once.
"""

import mmap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scova.columns.checked import Checked
from scova.columns.spans import offsets_of
from scova.columns.types import Ints

_BLOCK_BYTES = 1 << 14
_LEVEL = 1
_HUGE_PAGES_BYTES = 4 << 20


def to_planes(values: Ints, unit: int = 1) -> bytes:
    """The first byte of every number, then the second, and so on, which compresses far better.

    With a `unit` the quotients come first and then the remainders, as suits times that often are whole days.
    """
    parts = [values] if unit == 1 else np.divmod(values, unit)
    return b"".join(
        np.ascontiguousarray(part).view(np.uint8).reshape(-1, values.itemsize).T.tobytes() for part in parts
    )


def from_planes(data: bytes | memoryview, dtype: np.dtype[Any], unit: int = 1) -> Ints:
    planes = np.frombuffer(data, np.uint8).reshape(1 + (unit != 1), dtype.itemsize, -1)
    parts = np.empty((len(planes), planes.shape[2], dtype.itemsize), np.uint8)
    for place in range(dtype.itemsize):  # Several times quicker than one transposing copy.
        parts[:, :, place] = planes[:, place]
    values = parts.view(dtype)[:, :, 0]
    return values[0] if unit == 1 else values[0] * unit + values[1]


@dataclass(eq=False)
class Blocked:
    """Whole numbers, or the bytes of a text. Block `b` holds the rows from `b << row_bits`, in one zstd frame."""

    frames: Checked
    offsets: Checked
    length: int
    dtype: str
    as_steps: bool
    unit: int
    # Holds zeros where no block has been decoded. Read it only where `fill` has been.
    filled: np.ndarray[Any, Any] = field(init=False)
    row_bits: int = field(init=False)
    is_whole: bool = field(init=False)

    def __post_init__(self) -> None:
        self.filled, self.is_whole = _zeros(self.length, np.dtype(self.dtype)), False
        self.row_bits = _row_bits(self.filled)
        self._is_filled = bytearray(len(self.offsets) - 1)
        # After asking about so many rows, it would have been as quick to decode them all.
        self._rows_to_ask = self.length // 4

    @staticmethod
    def of(values: Ints, *, as_steps: bool = False, unit: int = 1) -> "Blocked":
        """`as_steps` stores the differences, for numbers that mostly ascend. `unit` is as for `to_planes`."""
        import zstandard

        compressor, rows, frames = zstandard.ZstdCompressor(level=_LEVEL), 1 << _row_bits(values), []
        for start in range(0, len(values), rows):
            block = values[start : start + rows]
            if as_steps:
                block = block.copy()
                block[1:] -= values[start : start + len(block) - 1]
            frames.append(compressor.compress(to_planes(block, unit)))
        data, offsets = np.frombuffer(b"".join(frames), np.uint8), offsets_of(np.array([*map(len, frames)]))
        return Blocked(Checked(data), Checked(offsets), len(values), values.dtype.str, as_steps, unit)

    def __len__(self) -> int:
        return self.length

    def whole(self) -> np.ndarray[Any, Any]:
        if not self.is_whole:
            self._decode([block for block, is_filled in enumerate(self._is_filled) if not is_filled])
        return self.filled

    def take(self, rows: Ints) -> Ints:
        """No row is negative."""
        if not self.is_whole:
            self._rows_to_ask -= len(rows)
            self.fill(rows) if self._rows_to_ask > 0 else self.whole()
        return self.filled.take(rows)

    def item(self, row: int) -> int:
        if not self._is_filled[row >> self.row_bits]:
            self._decode([row >> self.row_bits])
        return self.filled.item(row)

    def between(self, start: int, stop: int) -> Ints:
        first, end = start >> self.row_bits, (stop - 1 >> self.row_bits) + 1
        if self._is_filled.find(0, first, end) >= 0:
            self._decode(range(first, end))
        return self.filled[start:stop]

    def fill(self, rows: Ints) -> None:
        """Decode the blocks of these rows."""
        blocks = rows >> self.row_bits
        are_filled = np.frombuffer(self._is_filled, np.bool_).take(blocks)
        if np.count_nonzero(are_filled) < len(blocks):
            self._decode(np.bincount(blocks[~are_filled]).nonzero()[0].tolist())

    def _decode(self, blocks: Iterable[int]) -> None:
        """Threads may do so at once: a block is marked only when it is there, and never holds other values."""
        import zstandard

        decompress, filled, offsets = zstandard.ZstdDecompressor().decompress, self.filled, self.offsets.whole()
        for block in blocks:
            data = decompress(self.frames.between(offsets.item(block), offsets.item(block + 1)).data)
            is_plain = filled.itemsize == self.unit == 1
            values = np.frombuffer(data, filled.dtype) if is_plain else from_planes(data, filled.dtype, self.unit)
            start = block << self.row_bits
            filled[start : start + len(values)] = values.cumsum(dtype=filled.dtype) if self.as_steps else values
            self._is_filled[block] = True
        self.is_whole = 0 not in self._is_filled


def _zeros(length: int, dtype: np.dtype[Any]) -> Ints:
    """NumPy would ask for huge pages, and then one block would cost the clearing of 2 MB."""
    if length * dtype.itemsize < _HUGE_PAGES_BYTES:
        return np.zeros(length, dtype)
    return np.frombuffer(mmap.mmap(-1, length * dtype.itemsize, access=mmap.ACCESS_COPY), dtype)


def _row_bits(values: Ints) -> int:
    return (_BLOCK_BYTES // values.itemsize).bit_length() - 1
