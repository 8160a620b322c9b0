"""Which pages pass a filter?"""

from collections.abc import Callable, Sequence
from typing import assert_never

import numpy as np

from scova.columns.strings import Labels
from scova.columns.types import Mask
from scova.indexes.snapshot import Snapshot
from scova.query import tree
from scova.query.addresses import containing, is_on_host
from scova.search.page_table import PageTable


def matching(snapshot: Snapshot, node: tree.Filter) -> Mask:
    """A new mask over the snapshot's page numbers. Dead pages never pass."""
    table = snapshot.cached(PageTable)
    return _passing(snapshot, table, node) & table.live


def _passing(snapshot: Snapshot, table: PageTable, node: tree.Filter) -> Mask:
    match node:
        case tree.TypeFilter(types):
            return _labelled(table.type, types.__contains__)
        case tree.KindFilter(kind):
            return _labelled(table.kind, kind.__eq__)
        case tree.LanguageFilter(language):
            return _labelled(table.language, language.__eq__)
        case tree.SourceFilter(name):
            # A local source answers to its id alone, so that its path cannot be guessed at.
            ids = {s.id for s in snapshot.sources if name == s.id or ("://" in name and name == s.location)}
            return _labelled(table.source, ids.__contains__)
        case tree.SizeFilter(low, high):
            return (table.size >= low) & (table.size < high)
        case tree.DateFilter(low, high):
            return (table.modified >= low) & (table.modified < high) & (table.modified != 0)
        case tree.UrlFilter(pattern):
            return _each(table.address, containing(pattern))
        case tree.PathFilter(pattern):
            return _each(table.path, containing(pattern))
        case tree.SiteFilter(path=path):
            on_host = _labelled(table.origin, lambda origin: is_on_host(origin, node))
            return on_host & _each(table.path, lambda text: text.startswith(path)) if path.strip("/") else on_host
    assert_never(node)


def _each(texts: Sequence[str], test: Callable[[str], object]) -> Mask:
    return np.fromiter(map(test, texts), bool, len(texts))


def _labelled(column: Labels, test: Callable[[str], object]) -> Mask:
    return _each(column.names, test).take(column.codes)
