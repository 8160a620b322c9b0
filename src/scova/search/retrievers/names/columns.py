"""Which fields does a file found by name have, and how is each read from its table?"""

from typing import Any

import numpy as np

from scova.columns.types import Ints, Mask
from scova.index.names.substrings import Substrings
from scova.index.names.table import MAX_TYPE_BYTES, NO_TIME, NameTable, type_key, type_name
from scova.search.fields.columns import Column, LabelColumn, NumberColumn, SameLabel, at_rows, unknown_columns
from scova.store.catalogs.entry_columns import DAY_SECONDS, UNKNOWN, EntryKind

KIND_NAMES = [kind.name.lower() for kind in EntryKind]

_FIRST_YEAR = 1970
# In days since 1970, for every year that 32 bits of seconds reach.
_YEAR_STARTS = np.arange("1970", "2108", dtype="datetime64[Y]").astype("datetime64[D]").astype(np.int64)


def columns_of(table: NameTable, source_id: str) -> dict[str, Column]:
    """By field. Any other field is unknown."""
    known: dict[str, Column] = {
        "source": SameLabel(source_id),
        "kind": LabelColumn(table.kind, KIND_NAMES),
        "type": _Extensions(table),
        "modified": _Times(table.modified, NO_TIME),
        "size": NumberColumn(table.size, UNKNOWN),
        "title": _Names(table),
    }
    return unknown_columns() | known


class _Extensions(Column):
    """An extension belongs to a name, which many entries may share. A folder has none."""

    def __init__(self, table: NameTable) -> None:
        self._table = table

    def among(self, labels: frozenset[str], rows: Ints | None) -> Mask:
        table = self._table
        # Only short and plain extensions have a key; `tar.gz` is sought in the names themselves.
        keyed = {it for it in labels if it.isascii() and it.isalnum() and len(it) <= MAX_TYPE_BYTES}
        wanted_types = np.isin(table.type_keys, np.array([type_key(it.encode()) for it in keyed], np.uint64))
        wanted_names = wanted_types.take(table.type.whole())
        for extension in labels - keyed:
            wanted_names |= table.names.hold(f".{extension}\0".encode(errors="replace"), np.arange(len(wanted_names)))
        is_file = at_rows(table.kind, rows) != EntryKind.FOLDER.value
        return wanted_names.take(at_rows(table.name, rows)) & is_file

    def lacks_value(self, rows: Ints | None) -> Mask:
        table = self._table
        keys = table.type_keys.take(table.type.take(at_rows(table.name, rows)))
        return (keys == 0) | (at_rows(table.kind, rows) == EntryKind.FOLDER.value)

    def counts(self, rows: Ints) -> dict[str, int]:
        table = self._table
        files = rows[table.kind.take(rows) != EntryKind.FOLDER.value]
        by_type = np.bincount(table.type.take(table.name.take(files)))
        present = np.flatnonzero(by_type)
        keys, counts = table.type_keys[present].tolist(), by_type[present].tolist()
        return {type_name(key): count for key, count in zip(keys, counts, strict=True) if key}


class _Times(NumberColumn):
    def counts(self, rows: Ints) -> dict[str, int]:
        """By year. Summing days is much quicker than working out the year of each of a million files."""
        times = self.values.take(rows)
        by_day = np.bincount(times[times != NO_TIME] // DAY_SECONDS, minlength=_YEAR_STARTS[-1] + 1)
        by_year = np.add.reduceat(by_day, _YEAR_STARTS).tolist()
        return {str(year): count for year, count in enumerate(by_year, _FIRST_YEAR) if count}


class _Names(Column):
    """A file's title is its name. Millions of names are too many to rank ahead of time."""

    def __init__(self, table: NameTable) -> None:
        self._table = table

    def first(self, rows: Ints, count: int, reverse: bool) -> Ints:
        return first_by_name(self._table.names, self._table.name.take(rows), count, reverse)

    def merge_keys(self, rows: Ints, reverse: bool) -> list[Any]:
        return self._table.names.take(self._table.name.take(rows))


def first_by_name(strings: Substrings, numbers: Ints, count: int, reverse: bool = False) -> Ints:
    """As `least`, for these strings. They are compared eight bytes at a time, and only while they tie."""
    strings.read(numbers)
    words = np.ndarray(len(strings.found_text) - 7, ">u8", strings.found_text, strides=(1,))
    places, chosen = np.arange(len(numbers)), []
    starts, ends = strings.starts.take(numbers).astype(np.int64), strings.starts.take(numbers + 1)
    while len(places) > count and (starts < ends).any():
        unused_bits = (8 * np.clip(starts + 8 - ends, 0, 8)).astype(np.uint64)
        keys = words[np.minimum(starts, ends)].astype(np.uint64) >> unused_bits << unused_bits
        keys = ~keys if reverse else keys
        bound = np.partition(keys, count - 1)[count - 1]
        chosen.append(places[keys < bound])
        count -= len(chosen[-1])
        tied = keys == bound
        places, starts, ends = places[tied], starts[tied] + 8, ends[tied]
    return np.concatenate([*chosen, places[:count]])
