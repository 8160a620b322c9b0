"""How are up to a few million entries laid out for search by name?

Each distinct name and folder is stored once. Entries are rows that point to them, in the order of their names, so that
a name's entries are one range. Only what every search reads all over is not compressed: the bitmaps, the strings'
starts and those ranges.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from scova.columns.blocked import Blocked
from scova.columns.checked import Checked
from scova.columns.files import map_columns
from scova.columns.spans import group, intern_keys, intern_pairs, mix, offsets_of, ranges
from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys
from scova.index.names.spellings import SpeltStrings
from scova.index.names.substrings import Substrings
from scova.store.catalogs.entry_columns import DAY_SECONDS, UNKNOWN, Entries, EntryKind, readable
from scova.text.fold import fold_text

NO_TIME = 2**32 - 1
# A longer ending is still found by `type:`, but is not counted as a type.
MAX_TYPE_BYTES = 8

_SLAB_STRINGS = 1 << 16
_FOLDED_TOGETHER = 128


@dataclass(frozen=True, eq=False, repr=False)
class NameTable:
    base_url: str
    codec: str
    holds_pages: bool  # a crawled folder's HTML files, which have a table of their own
    holds_documents: bool
    spelt_names: SpeltStrings
    spelt_folders: SpeltStrings
    # For each name:
    first_entry: Checked  # and one past the last
    type: Blocked  # a place in type_keys
    type_keys: Keys  # an extension's bytes as a little-endian number; 0 for none
    # For each entry:
    name: Blocked
    folder: Blocked
    size: Blocked
    modified: Blocked  # NO_TIME if unknown
    kind: Blocked

    @cached_property
    def names(self) -> Substrings:
        return self.spelt_names.folded

    @cached_property
    def folders(self) -> Substrings:
        return self.spelt_folders.folded

    def __len__(self) -> int:
        return len(self.kind)

    def entries_named(self, names: Ints) -> tuple[Ints, Ints]:
        """The entries with these ascending names, in order, and how many each name has."""
        firsts = self.first_entry.take(names)
        counts = self.first_entry.take(names + 1) - firsts
        return (firsts if counts.sum() == len(names) else ranges(firsts, counts)), counts


def open_names(path: Path) -> NameTable:
    return map_columns(path, NameTable)


def type_key(extension: bytes) -> int:
    return int.from_bytes(extension, "little")


def type_name(key: int) -> str:
    return key.to_bytes(MAX_TYPE_BYTES, "little").rstrip(b"\0").decode()


def build_table(entries: Entries, base_url: str, codec: str) -> NameTable:
    raw_names, name = _distinct(entries.names)
    raw_folders, folder_numbers = _distinct(entries.folders)
    order, _ = group(name, len(raw_names))
    name, folder = name.take(order), folder_numbers.take(entries.folder).take(order)
    # A listing that holds a folder twice still gives each file once.
    _, firsts = intern_pairs(name, folder)
    if len(firsts) < len(order):
        order, name, folder = order[firsts], name[firsts], folder[firsts]

    folded = _folded(raw_names, codec)
    type_keys = np.concatenate([_extensions(slab) for slab in _slabs(folded)])
    types, first_types = intern_keys(mix(type_keys.copy()))
    size, modified, kind = entries.size.take(order), entries.modified.take(order), entries.kind.take(order)
    modified = np.where((modified == UNKNOWN) | (modified > NO_TIME), NO_TIME, modified).astype(np.uint32)
    first_entry = offsets_of(np.bincount(name, minlength=len(raw_names))).astype(np.int32)
    return NameTable(
        base_url=base_url,
        codec=codec,
        holds_pages=bool((kind == EntryKind.PAGE).any()),
        holds_documents=bool((kind == EntryKind.DOCUMENT).any()),
        spelt_names=SpeltStrings.of(raw_names, folded),
        spelt_folders=SpeltStrings.of(raw_folders, _folded(raw_folders, codec)),
        first_entry=Checked(first_entry),
        type=Blocked.of(types.astype(np.min_scalar_type(len(first_types)))),
        type_keys=type_keys[first_types],
        name=Blocked.of(name, as_steps=True),
        folder=Blocked.of(folder, as_steps=True),
        size=Blocked.of(size.astype(np.int32) if size.max() < 2**31 else size),
        modified=Blocked.of(modified, unit=DAY_SECONDS),
        kind=Blocked.of(kind),
    )


def _slabs(strings: Strings) -> list[Strings]:
    """The table in pieces, whose working arrays fit the cache."""
    pieces = (strings.offsets[start : start + _SLAB_STRINGS + 1] for start in range(0, len(strings), _SLAB_STRINGS))
    return [Strings(strings.data[offsets[0] : offsets[-1]], offsets - offsets[0]) for offsets in pieces]


def _distinct(strings: Strings) -> tuple[Strings, Ints]:
    numbers, firsts = intern_keys(np.concatenate([slab.hashes() for slab in _slabs(strings)]))
    kept = np.zeros(len(strings), np.bool_)
    kept[firsts] = True
    lengths = np.diff(strings.offsets)
    return Strings(strings.data[np.repeat(kept, lengths)], offsets_of(lengths[firsts]).astype(np.int32)), numbers


def _folded(strings: Strings, codec: str) -> Strings:
    edges = [*strings.offsets[:-1:_FOLDED_TOGETHER].tolist(), len(strings.data)]
    pieces = (strings.data.data[start:end].tobytes() for start, end in pairwise(edges))
    folded = (piece.lower() if piece.isascii() else _fold(piece, codec) for piece in pieces)
    return Strings.split(np.frombuffer(b"".join(folded), np.uint8))


def _fold(piece: bytes, codec: str) -> bytes:
    """Name by name, since a broken letter at the end of one must not swallow the NUL after it."""
    names = piece.split(b"\0")
    return b"\0".join([it.lower() if it.isascii() else fold_text(readable(it, codec)).encode() for it in names])


def _extensions(names: Strings) -> Keys:
    """What follows the last dot, if that is a few ASCII letters or digits and something comes before the dot."""
    ends = names.offsets[1:] - 1
    dots = np.append([-1], np.flatnonzero(names.data == ord(".")))
    last = dots[dots.searchsorted(ends) - 1]
    lengths = ends - last - 1
    lengths *= (last > names.offsets[:-1]) & (lengths <= MAX_TYPE_BYTES)
    padded = np.append(names.data, np.zeros(MAX_TYPE_BYTES, np.uint8))
    letters = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))[last + 1].view(np.uint8).reshape(-1, 8)
    letters *= np.arange(8, dtype=np.uint8) < lengths.astype(np.uint8)[:, None]
    is_other = (letters - np.uint8(97) >= 26) & (letters - np.uint8(48) >= 10) & (letters != 0)
    return letters.view("<u8").reshape(-1) * (is_other.view("<u8").reshape(-1) == 0)
