"""How is a column stored that is read whole or not at all, and by few queries?"""

from dataclasses import dataclass

import numpy as np

from scova.columns.checked import Checked
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints

_LEVEL = 1
# Stands for the next of the large numbers.
_LARGE = 255


@dataclass(frozen=True, eq=False, repr=False)
class CompressedBytes:
    frame: Checked

    @staticmethod
    def of(data: Bytes) -> "CompressedBytes":
        import zstandard

        return CompressedBytes(Checked(np.frombuffer(zstandard.compress(data.data, _LEVEL), np.uint8)))

    def decode(self) -> Bytes:
        import zstandard

        return np.frombuffer(zstandard.decompress(self.frame.whole().data), np.uint8)


@dataclass(frozen=True, eq=False, repr=False)
class CompressedInts:
    """32-bit numbers, most of them small. A byte each, and the others apart, a byte of all of them at a time."""

    small: CompressedBytes
    large: CompressedBytes
    as_steps: bool

    @staticmethod
    def of(values: Ints, *, as_steps: bool = False) -> "CompressedInts":
        """`as_steps` stores the differences, for numbers that mostly ascend."""
        values = values.astype(np.int32, copy=False)
        unsigned = (np.diff(values, prepend=np.int32(0)) if as_steps else values).view(np.uint32)
        small = np.minimum(unsigned, _LARGE).astype(np.uint8)
        planes = unsigned.take((small == _LARGE).nonzero()[0]).view(np.uint8).reshape(-1, 4).T
        return CompressedInts(CompressedBytes.of(small), CompressedBytes.of(planes.ravel()), as_steps)

    def decode(self) -> Ints:
        small = self.small.decode()
        values = small.astype(np.int32)
        values[(small == _LARGE).nonzero()[0]] = self.large.decode().reshape(4, -1).T.ravel().view(np.int32)
        return values.cumsum(out=values) if self.as_steps else values


@dataclass(frozen=True, eq=False, repr=False)
class CompressedStrings:
    data: CompressedBytes
    offsets: CompressedInts

    @staticmethod
    def of(strings: Strings) -> "CompressedStrings":
        return CompressedStrings(CompressedBytes.of(strings.data), CompressedInts.of(strings.offsets, as_steps=True))

    def decode(self) -> Strings:
        return Strings(self.data.decode(), self.offsets.decode())


def narrowed(values: Ints) -> Ints:
    """Numbers that are not negative, in the fewest whole bytes. Widen them again before any arithmetic."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))), copy=False)
