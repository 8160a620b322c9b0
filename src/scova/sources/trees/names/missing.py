"""Which stored entries does a new listing lack, and which folder is to blame for each?

Only folders are compared, by their hashes and a chunk at a time, so a huge listing costs little time or memory.
"""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass

import numpy as np

from scova.columns.types import Ints, Keys, Mask
from scova.sources.trees.file_tree import Gap
from scova.store.catalogs.entry_columns import Entries, raw_list, raw_strings

UNREADABLE, INCOMPLETE = "unreadable folder", "incomplete folder"

_NAMES_SAMPLED = 200


@dataclass(frozen=True)
class Missing:
    """Each entry lies under `roots[root]`: a gap, or else the highest folder in which nothing is listed now."""

    entries: Entries
    roots: list[bytes]
    root: Ints

    def counts(self) -> dict[bytes, int]:
        counts = np.bincount(self.root, minlength=len(self.roots)).tolist()
        return {root: count for root, count in zip(self.roots, counts, strict=True) if count}

    def is_under(self, roots: Set[bytes]) -> Mask:
        return np.array([root in roots for root in self.roots], np.bool_)[self.root]

    def where(self, kept: Mask) -> "Missing":
        return Missing(self.entries.where(kept), self.roots, self.root[kept])


def missing_from(old: Entries, filled_folders: Keys, gaps: Mapping[bytes, Gap]) -> Missing:
    """`filled_folders` are the sorted hashes of those that hold something now.

    An entry that is gone from such a folder is left out, unless that folder is a gap.
    """
    hashes = old.folders.hashes()
    is_suspect = ~_is_among(hashes, filled_folders) | np.isin(hashes, _hashes(gaps))
    old = old.where(is_suspect[old.folder])
    folders = raw_list(old.folders)
    above = list({parent for folder in folders for parent in _parents(folder)})
    filled = {it for it, is_filled in zip(above, _is_among(_hashes(above), filled_folders), strict=True) if is_filled}
    numbers: dict[bytes, int] = {}
    root = np.array([numbers.setdefault(_root_of(it, filled, gaps), len(numbers)) for it in folders], np.int32)

    is_missing = np.ones(len(old), np.bool_)
    in_gap = np.flatnonzero(np.array([folder in gaps for folder in folders], np.bool_)[old.folder])
    for place, name in zip(in_gap.tolist(), raw_list(old.names.take(in_gap)), strict=True):
        is_missing[place] = name not in gaps[folders[old.folder[place]]].seen
    return Missing(old, list(numbers), root[old.folder]).where(is_missing)


def paths_in(chunks: Iterable[Entries], folders: Iterable[bytes]) -> Iterator[bytes]:
    """Of the entries that lie directly in these folders."""
    wanted = _hashes(folders)
    for entries in chunks:
        yield from entries.where(np.isin(entries.folders.hashes(), wanted)[entries.folder]).paths()


def moved_shares(
    roots: Set[bytes], missing: Iterable[Missing], old: Iterable[Entries], new: Iterable[Entries]
) -> dict[bytes, float]:
    """How much of what lay under each root has turned up elsewhere, to judge by how often some of its names occur."""
    samples: dict[bytes, list[int]] = {root: [] for root in roots}
    for part in missing:
        hashes = part.entries.names.hashes()
        for number, root in enumerate(part.roots):
            if root in roots:
                samples[root] = sorted(samples[root] + np.sort(hashes[part.root == number])[:_NAMES_SAMPLED].tolist())
                del samples[root][_NAMES_SAMPLED:]
    names = np.unique(np.array([name for sample in samples.values() for name in sample], np.uint64))
    is_as_common = _occurrences(names, new) >= _occurrences(names, old)
    return {
        root: float(is_as_common[names.searchsorted(np.array(sample, np.uint64))].mean())
        for root, sample in samples.items()
    }


def split_path(path: bytes) -> tuple[bytes, bytes]:
    """The folder in which a file or folder lies, and its name."""
    parent, slash, name = path.removesuffix(b"/").rpartition(b"/")
    return parent + slash, name


def _parents(folder: bytes) -> Iterator[bytes]:
    while folder:
        folder = split_path(folder)[0]
        yield folder


def _root_of(folder: bytes, filled: Set[bytes], gaps: Mapping[bytes, Gap]) -> bytes:
    while folder and folder not in gaps:
        parent, name = split_path(folder)
        is_parent_read = name in gaps[parent].seen if parent in gaps else parent in filled or not parent
        if is_parent_read:
            break
        folder = parent
    return folder


def _occurrences(names: Keys, chunks: Iterable[Entries]) -> Ints:
    counts = np.zeros(len(names), np.int64)
    for entries in chunks:
        hashes = entries.names.hashes()
        counts += np.bincount(names.searchsorted(hashes[_is_among(hashes, names)]), minlength=len(names))
    return counts


def _hashes(paths: Iterable[bytes]) -> Keys:
    return raw_strings(paths).hashes()


def _is_among(hashes: Keys, ordered: Keys) -> Mask:
    """Unlike np.isin, this does not sort the long list again for each chunk."""
    return ordered.searchsorted(hashes, "right") > ordered.searchsorted(hashes)
