"""Which entries pass a filter?"""

import re
from collections.abc import Callable
from typing import Any, assert_never

import numpy as np

from scova.columns.types import Ints, Mask
from scova.indexes.names.table import MAX_TYPE_BYTES, NO_TIME, type_key
from scova.query import tree
from scova.query.addresses import containing, is_on_host
from scova.search.files.shelves import Shelf
from scova.store.entry_columns import UNKNOWN, EntryKind


def column_of(column: Any, entries: Ints | None) -> Any:
    """None stands for all entries."""
    return column if entries is None else column.take(entries)


def passing(shelf: Shelf, node: tree.Filter, entries: Ints | None) -> Mask | bool:
    """One answer for each of the entries, or one for all."""
    table = shelf.table
    match node:
        case tree.TypeFilter(types):
            is_file = column_of(table.kind, entries) != EntryKind.FOLDER.value
            return _of_types(shelf, types).take(column_of(table.name, entries)) & is_file
        case tree.KindFilter(kind):
            return column_of(table.kind, entries) == EntryKind[kind.upper()].value
        case tree.LanguageFilter():
            return False
        case tree.SourceFilter(name):
            return name == shelf.source_id or ("://" in name and name == shelf.location)
        case tree.SizeFilter(low, high):
            size = column_of(table.size, entries)
            return (size >= max(low, UNKNOWN + 1)) & (size < high)
        case tree.DateFilter(low, high):
            modified = column_of(table.modified, entries)
            return (modified >= low) & (modified < min(high, NO_TIME))
        case tree.UrlFilter(pattern):
            return _by_address(shelf, shelf.origin + shelf.path, pattern, containing(pattern), entries)
        case tree.PathFilter(pattern):
            return _by_address(shelf, shelf.path, pattern, containing(pattern), entries)
        case tree.SiteFilter(path=path):
            if not is_on_host(shelf.origin, node):
                return False
            return _by_address(shelf, shelf.path, path, lambda text: text.startswith(path), entries, is_anchored=True)
    assert_never(node)


def _of_types(shelf: Shelf, types: frozenset[str]) -> Mask:
    table = shelf.table
    short = {it for it in types if it.isascii() and it.isalnum() and len(it) <= MAX_TYPE_BYTES}
    wanted = np.isin(table.type_keys, np.array([type_key(it.encode()) for it in short], np.uint64)).take(table.type)
    for extension in types - short:
        wanted |= table.names.hold(f".{extension}\0".encode(errors="replace"), np.arange(len(wanted)))
    return wanted


def _by_address(
    shelf: Shelf, top: str, pattern: str, test: Callable[[str], object], entries: Ints | None, is_anchored: bool = False
) -> Mask | bool:
    """An address is `top`, a folder and a name. Each piece of the pattern between slashes lies in one of the three."""
    if test(top):
        return True
    table = shelf.table
    folder, name = column_of(table.folder, entries), column_of(table.name, entries)
    pieces = re.split(r"[/*?\0]" if "*" in pattern else r"[/\0]", pattern)
    possible = np.ones(len(name), np.bool_)
    for piece in {piece.encode(errors="replace") for piece in pieces if piece not in top}:
        possible &= table.folders.hold(piece, folder) | table.names.hold(piece, name)
    if len(pieces) == 1 and not is_anchored:
        return possible

    folder_passes = np.zeros(len(table.folders), np.bool_)
    folder_passes[folder[possible]] = True
    folders = np.flatnonzero(folder_passes)
    paths = dict(zip(folders.tolist(), (top + path for path in table.folders.take(folders)), strict=True))
    folder_passes[folders] = [bool(test(path)) for path in paths.values()]
    passes = folder_passes.take(folder)

    # What is left can only match by running on into the name.
    left = np.flatnonzero(possible & ~passes)
    last = next((piece for piece in reversed(pieces) if piece), "")
    if last:
        left = left[table.names.hold(last.encode(errors="replace"), name[left])]
    is_folder = column_of(table.kind, entries)[left] == EntryKind.FOLDER.value
    rows = zip(folder[left].tolist(), table.names.take(name[left]), is_folder.tolist(), strict=True)
    passes[left] = [bool(test(paths[number] + text + "/" * slash)) for number, text, slash in rows]
    return passes
