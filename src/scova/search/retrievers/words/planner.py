"""Which pages match a query tree?"""

from collections.abc import Iterator

import numpy as np

from scova.columns.types import Ints
from scova.index.snapshot import Snapshot
from scova.query.tree import And, Compound, Element, Filter, Node, Not, Or, Text, Title, Word
from scova.search.retrievers.words import filters
from scova.search.retrievers.words.lookup import Area, Lookup, Scope
from scova.search.retrievers.words.page_sets import among, union

_NO_PAGES = np.empty(0, np.int64)


def matching(snapshot: Snapshot, lookup: Lookup, node: Node, area: Area) -> Ints:
    """The sorted numbers of the live pages that match."""
    index = lookup.index
    if isinstance(node, Compound):
        node = And(node.parts)
    if isinstance(node, Text):
        return lookup.term(node, area).pages
    lookup.check_time()
    if isinstance(node, And):
        return _all_of(snapshot, lookup, node.children, area)
    if isinstance(node, Or):
        return union([matching(snapshot, lookup, child, area) for child in node.children], index.size)
    if isinstance(node, Title):
        return matching(snapshot, lookup, node.child, Area.TITLE)
    if isinstance(node, Element):
        owners = [
            np.unique(segment.elements.page_elements.searchsorted(elements, "right")) + (segment.base - 1)
            for segment, elements in lookup.elements(node).items()
        ]
        return np.concatenate([_NO_PAGES, *owners])
    return _all_of(snapshot, lookup, (node,), area)


def sought(node: Node, scope: Scope) -> Iterator[tuple[Text, Scope]]:
    """The text that a match is wanted for and where, in the order typed. Compounds stay whole."""
    if isinstance(node, Text):
        yield node, scope
    elif isinstance(node, And | Or):
        for child in node.children:
            yield from sought(child, scope)
    elif isinstance(node, Title):
        yield from sought(node.child, scope if isinstance(scope, Element) else Area.TITLE)
    elif isinstance(node, Element):
        yield from sought(node.child, scope if isinstance(scope, Element) else node)


def _all_of(snapshot: Snapshot, lookup: Lookup, children: tuple[Node, ...], area: Area) -> Ints:
    size = lookup.index.size
    wanted, limits = [], []
    for child in children:
        if not isinstance(child, Word) and isinstance(child, Not | Filter):
            limits.append(child)
            continue
        wanted.append(matching(snapshot, lookup, child, area))
        if not len(wanted[-1]):
            return _NO_PAGES
    wanted.sort(key=len)
    pages = wanted[0] if wanted else lookup.index.all_pages
    for others in wanted[1:]:
        pages = pages.compress(among(pages, others, size))
    for limit in limits:
        if isinstance(limit, Not):
            pages = pages.compress(~among(pages, matching(snapshot, lookup, limit.child, area), size))
        else:
            pages = pages.compress(filters.passing(snapshot, limit, pages))
    return pages
