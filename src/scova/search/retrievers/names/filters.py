"""Which entries pass a filter?"""

from collections.abc import Callable, Iterator
from typing import Any, assert_never

import numpy as np

from scova.columns.types import Ints, Mask
from scova.index.names.globs import ANY, ONE, fitting, glob_of
from scova.index.names.substrings import Substrings
from scova.index.names.table import MAX_TYPE_BYTES, NO_TIME, type_key
from scova.query import tree
from scova.query.addresses import is_on_host
from scova.search.retrievers.names.tables import SourceTable
from scova.store.catalogs.entry_columns import UNKNOWN, EntryKind


def column_of(column: Any, entries: Ints | None) -> Any:
    """None stands for all entries."""
    return column if entries is None else column.take(entries)


def passing(
    source_table: SourceTable, node: tree.Filter, entries: Ints | None, check_time: Callable[[], None]
) -> Mask | bool:
    """One answer for each of the entries, or one for all."""
    table = source_table.table
    match node:
        case tree.TypeFilter(types):
            is_file = column_of(table.kind, entries) != EntryKind.FOLDER.value
            return _of_types(source_table, types).take(column_of(table.name, entries)) & is_file
        case tree.KindFilter(kind):
            return column_of(table.kind, entries) == EntryKind[kind.upper()].value
        case tree.LanguageFilter():
            return False
        case tree.SourceFilter(name):
            return name == source_table.source_id or ("://" in name and name == source_table.location)
        case tree.SizeFilter(low, high):
            size = column_of(table.size, entries)
            return (size >= max(low, UNKNOWN + 1)) & (size < high)
        case tree.DateFilter(low, high):
            modified = column_of(table.modified, entries)
            return (modified >= low) & (modified < min(high, NO_TIME))
        case tree.UrlFilter(pattern) | tree.PathFilter(pattern):
            glob = ANY + glob_of(pattern) + ANY
            return _by_address(source_table, isinstance(node, tree.UrlFilter), glob, entries, check_time)
        case tree.SiteFilter(path=path):
            glob = path.replace("\0", "\ufffd").encode(errors="replace") + ANY
            return is_on_host(source_table.origin, node) and _by_address(source_table, False, glob, entries, check_time)
    assert_never(node)


def _of_types(source_table: SourceTable, types: frozenset[str]) -> Mask:
    table = source_table.table
    short = {it for it in types if it.isascii() and it.isalnum() and len(it) <= MAX_TYPE_BYTES}
    wanted = np.isin(table.type_keys, np.array([type_key(it.encode()) for it in short], np.uint64)).take(table.type)
    for extension in types - short:
        wanted |= table.names.hold(f".{extension}\0".encode(errors="replace"), np.arange(len(wanted)))
    return wanted


def _by_address(
    source_table: SourceTable, with_origin: bool, glob: bytes, entries: Ints | None, check_time: Callable[[], None]
) -> Mask | bool:
    """An address is the table's top, a folder and a name. It fits if some way of cutting the glob fits all three."""
    table, top = source_table.table, np.array([int(with_origin)])
    rests = [rest for head, rest in _cuts(glob) if len(fitting(source_table.tops, head, top))]
    if any(not rest.strip(ANY) for rest in rests):
        return True
    folder, name = column_of(table.folder, entries), column_of(table.name, entries)
    passes = np.zeros(len(name), np.bool_)
    for head, tail in dict.fromkeys(cut for rest in rests for cut in _cuts(rest)):
        check_time()
        # A folder's own address ends in a slash, which its name lacks.
        bare = tail.rstrip(ANY)
        if b"/" in bare[:-1]:
            continue
        inside = _fit(table.folders, head, folder, ~passes)
        if not bare.endswith(b"/"):
            passes |= _fit(table.names, tail, name, inside)
        if bare.endswith((b"/", ONE)):
            inside &= column_of(table.kind, entries) == EntryKind.FOLDER.value
            passes |= _fit(table.names, bare[:-1], name, inside)
    return passes


def _cuts(glob: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each way to share a glob between a text that is empty or ends in a slash, and what comes after it."""
    if not glob.startswith(ANY):
        yield b"", glob
    for place in range(len(glob)):
        sign, head, tail = glob[place : place + 1], glob[: place + 1], glob[place + 1 :]
        if sign == ANY:
            yield head, ANY + tail
        elif sign in (b"/", ONE) and not tail.startswith(ANY):
            yield head, tail


def _fit(strings: Substrings, glob: bytes, column: Ints, rows: Mask) -> Mask:
    """Which of these rows point to a string that fits."""
    count = np.count_nonzero(rows)
    if not count or glob == ANY:
        return rows.copy()
    marked, among = np.zeros(len(strings), np.bool_), None
    if 4 * count < len(strings):
        marked[column[rows]] = True
        among = marked.nonzero()[0]
        marked[among] = False
    marked[fitting(strings, glob, among)] = True
    return marked.take(column) & rows
