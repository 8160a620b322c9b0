"""What do filters see of a name table? Its addresses are never spelt out, so patterns are fitted piece by piece."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from scova.columns.types import Ints, Mask
from scova.fields.filters import SiteFilter
from scova.index.names.globs import ANY, ONE, fitting, glob_of
from scova.index.names.substrings import Substrings
from scova.query.addresses import is_on_host
from scova.search.fields.columns import Column, Passes, at_rows
from scova.search.retrievers.names.tables import SourceTable
from scova.store.catalogs.entry_columns import EntryKind
from scova.store.manifest import SourceEntry


class FilteredNames:
    """A `Filtered` whose rows are the table's entries. `check_time` ends a search that takes too long."""

    def __init__(
        self, source_table: SourceTable, check_time: Callable[[], None], columns: Mapping[str, Column]
    ) -> None:
        self._source_table, self._check_time, self.columns = source_table, check_time, columns
        self.sources: Sequence[SourceEntry] = [source_table.part.source]

    def on_host(self, site: SiteFilter, rows: Ints | None) -> Passes:
        return is_on_host(self._source_table.origin, site)

    def address_holds(self, pattern: str, whole_url: bool, rows: Ints | None) -> Passes:
        return _by_address(self._source_table, whole_url, ANY + glob_of(pattern) + ANY, rows, self._check_time)

    def path_starts(self, path: str, rows: Ints | None) -> Passes:
        glob = path.replace("\0", "\ufffd").encode(errors="replace") + ANY
        return _by_address(self._source_table, False, glob, rows, self._check_time)


def _by_address(
    source_table: SourceTable, with_origin: bool, glob: bytes, entries: Ints | None, check_time: Callable[[], None]
) -> Passes:
    """An address is the table's top, a folder and a name. It fits if some way of cutting the glob fits all three."""
    table, top = source_table.table, np.array([int(with_origin)])
    rests = [rest for head, rest in _cuts(glob) if len(fitting(source_table.tops, head, top))]
    if any(not rest.strip(ANY) for rest in rests):
        return True
    folder, name = at_rows(table.folder, entries), at_rows(table.name, entries)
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
            inside &= at_rows(table.kind, entries) == EntryKind.FOLDER.value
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
