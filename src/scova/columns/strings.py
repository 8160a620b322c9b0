"""How are many strings kept in two arrays?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from scova.columns.spans import gathered, hash_spans, intern_keys, offsets_of
from scova.columns.types import Bytes, Ints, Keys


@dataclass(frozen=True, eq=False, repr=False)
class Strings:
    """UTF-8 strings, each followed by a NUL and holding none. String `i` starts at `offsets[i]`."""

    data: Bytes
    offsets: Ints

    @staticmethod
    def of(strings: Sequence[str]) -> "Strings":
        joined = "\0".join([*strings, ""]).encode(errors="replace")
        if joined.count(0) != len(strings):
            return Strings.of([string.replace("\0", "\ufffd") for string in strings])
        return Strings.split(np.frombuffer(joined, np.uint8))

    @staticmethod
    def split(data: Bytes) -> "Strings":
        return Strings(data, np.append([0], np.flatnonzero(data == 0) + 1).astype(np.int32))

    @staticmethod
    def from_spans(data: Bytes, starts: Ints, ends: Ints) -> "Strings":
        lengths = ends.astype(np.int64) - starts + 1
        offsets = offsets_of(lengths)
        joined = gathered(data, starts, lengths) if len(data) else np.zeros(len(starts), np.uint8)
        joined[offsets[1:] - 1] = 0
        return Strings(joined, offsets.astype(np.int32))

    @staticmethod
    def join(tables: Sequence["Strings"]) -> "Strings":
        return Strings(np.concatenate([t.data for t in tables]), join_offsets(t.offsets for t in tables))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> str:
        return str(self.data.data[self.offsets.item(number) : self.offsets.item(number + 1) - 1], "utf-8")

    def tolist(self) -> list[str]:
        return str(self.data.data, "utf-8").split("\0")[:-1]

    def take(self, numbers: Ints) -> "Strings":
        return Strings.from_spans(self.data, self.offsets[numbers], self.offsets[1:][numbers] - 1)

    def hashes(self) -> Keys:
        return hash_spans(self.data, self.offsets[:-1], self.offsets[1:] - 1)

    def distinct(self) -> tuple["Strings", Ints]:
        """Each string once, and where every string of this table went."""
        numbers, firsts = intern_keys(self.hashes())
        return self.take(firsts), numbers


@dataclass(frozen=True, eq=False, repr=False)
class Labels:
    """A column with few distinct strings: row `i` is `names[codes[i]]`."""

    codes: Ints
    names: list[str]

    @staticmethod
    def of(labels: Iterable[str]) -> "Labels":
        numbers: dict[str, int] = {}
        codes = [numbers.setdefault(label, len(numbers)) for label in labels]
        return Labels(np.array(codes, np.int32), list(numbers))

    def __getitem__(self, row: int) -> str:
        return self.names[self.codes.item(row)]

    def tolist(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]


def join_offsets(tables: Iterable[Ints]) -> Ints:
    """The offsets that result when the arrays that these index are laid end to end."""
    return offsets_of(np.concatenate([np.diff(offsets) for offsets in tables])).astype(np.int32)


def merge_tables(tables: Sequence[Strings], columns: Sequence[Ints]) -> tuple[Strings, Ints]:
    """Join columns that each index their own table into one column over one table of distinct strings."""
    merged, numbers = Strings.join(tables).distinct()
    bases = offsets_of(np.array([len(table) for table in tables]))
    return merged, np.concatenate([numbers[base:].take(column) for base, column in zip(bases, columns, strict=False)])
