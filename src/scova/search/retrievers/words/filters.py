"""Which pages pass a filter?"""

from collections.abc import Callable, Sequence
from operator import methodcaller
from typing import assert_never

import numpy as np

from scova.columns.strings import Labels
from scova.columns.types import Ints, Mask
from scova.index.snapshot import Snapshot
from scova.query import tree
from scova.query.addresses import containing, is_on_host
from scova.search.page_table import PageTable


def passing(snapshot: Snapshot, node: tree.Filter, pages: Ints) -> Mask:
    """Whether each of these pages passes."""
    table = snapshot.cached(PageTable)
    match node:
        case tree.TypeFilter(types):
            return _labelled(table.type, types.__contains__, pages)
        case tree.KindFilter(kind):
            return _labelled(table.kind, kind.__eq__, pages)
        case tree.LanguageFilter(language):
            return _labelled(table.language, language.__eq__, pages)
        case tree.SourceFilter(name):
            # A local source answers to its id alone, so that its path cannot be guessed at.
            ids = {s.id for s in snapshot.sources if name == s.id or ("://" in name and name == s.location)}
            return _labelled(table.source, ids.__contains__, pages)
        case tree.SizeFilter(low, high):
            sizes = table.size.take(pages)
            return (sizes >= low) & (sizes < high)
        case tree.DateFilter(low, high):
            times = table.modified.take(pages)
            return (times >= low) & (times < high) & (times != 0)
        case tree.UrlFilter(pattern):
            return _each(table.address, containing(pattern), pages)
        case tree.PathFilter(pattern):
            return _each(table.path, containing(pattern), pages)
        case tree.SiteFilter(path=path):
            passes = _labelled(table.origin, lambda origin: is_on_host(origin, node), pages)
            if path.strip("/"):
                passes[passes] = _each(table.path, methodcaller("startswith", path), pages[passes])
            return passes
    assert_never(node)


def _each(texts: Sequence[str], test: Callable[[str], object], pages: Ints) -> Mask:
    return np.fromiter(map(test, map(texts.__getitem__, pages.tolist())), bool, len(pages))


def _labelled(column: Labels, test: Callable[[str], object], pages: Ints) -> Mask:
    return np.fromiter(map(test, column.names), bool, len(column.names)).take(column.codes.take(pages))
