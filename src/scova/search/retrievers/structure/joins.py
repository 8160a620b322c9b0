"""Which of some elements have a relative among others?

A set of elements is an ascending int32 array of their numbers in one segment. Every join gives a subset of its
`candidates`.
"""

from collections.abc import Callable

import numpy as np

from scova.columns.spans import found_in, ranges
from scova.columns.types import Ints, Mask
from scova.index.stored.elements import Elements

NONE: Ints = np.empty(0, np.int32)


def union(sets: list[Ints]) -> Ints:
    sets = [elements for elements in sets if len(elements)]
    if len(sets) < 2:
        return sets[0] if sets else NONE
    return as_set(np.concatenate(sets))


def as_set(elements: Ints) -> Ints:
    """Quickest when they are nearly in order, which the stable sort makes use of."""
    return _without_repeats(np.sort(elements, kind="stable"))


def is_member(elements: Ints, members: Ints) -> Mask:
    """`elements` may be in any order and hold repeats."""
    if not len(members) or len(elements) * 40 < len(members) + int(members[-1]) // 16:
        return found_in(members, elements)
    # One place to spare at each end, for -1 and for whatever lies beyond the members.
    marked = np.zeros(int(members[-1]) + 3, np.bool_)
    marked[1:][members] = True
    return marked.take(elements + 1, mode="clip")


def intersection(left: Ints, right: Ints) -> Ints:
    small, large = (left, right) if len(left) < len(right) else (right, left)
    return small[is_member(small, large)]


def difference(candidates: Ints, unwanted: Ints) -> Ints:
    if not len(unwanted) or len(unwanted) * 8 > len(candidates):
        return candidates[~is_member(candidates, unwanted)] if len(unwanted) else candidates
    return np.delete(candidates, candidates.searchsorted(intersection(candidates, unwanted)))


def on_pages(tree: Elements, candidates: Ints, wanted: Mask | None) -> Ints:
    """None wants every page."""
    if wanted is None or not len(candidates):
        return candidates
    bounds = candidates.searchsorted(tree.page_elements)
    return candidates[wanted.repeat(bounds[1:] - bounds[:-1])]


def with_ancestor(tree: Elements, candidates: Ints, ancestors: Ints) -> Ints:
    if not len(ancestors):
        return NONE
    if len(candidates) < len(ancestors):
        reach = np.maximum.accumulate(tree.end.take(ancestors))
        before = ancestors.searchsorted(candidates) - 1
        return candidates[(reach.take(before) > candidates) & (before >= 0)]
    starts, ends = _outermost(tree, ancestors)
    first = candidates.searchsorted(starts, "right")
    return candidates.take(ranges(first, candidates.searchsorted(ends) - first))


def with_descendant(tree: Elements, candidates: Ints, descendants: Ints) -> Ints:
    if not len(descendants):
        return NONE
    following = descendants.take(descendants.searchsorted(candidates, "right"), mode="clip")
    return candidates[(following > candidates) & (following < tree.end.take(candidates))]


def with_text(tree: Elements, candidates: Ints, starts: Ints, ends_of: Callable[[Ints], Ints]) -> Ints:
    """The candidates that hold a whole range of text. The ranges' starts ascend, and so do their ends.

    `ends_of` gives the ends of some ranges by their index; most are never needed.
    """
    if not len(starts):
        return NONE
    starts, reach = starts.astype(np.int32, copy=False), tree.text_end.take(candidates)
    first = starts.searchsorted(tree.text_start.take(candidates))
    rows = np.flatnonzero((starts.take(first, mode="clip") < reach) & (first < len(starts)))
    return candidates.take(rows[ends_of(first.take(rows)) <= reach.take(rows)])


def with_sibling(tree: Elements, candidates: Ints, siblings: Ints, *, later: bool) -> Ints:
    """The candidates with one of `siblings` somewhere after them, or somewhere before."""
    size = tree.count
    # Roots, whose parent is -1, share the spare last place and are no siblings of each other.
    furthest = np.zeros(size + 1, np.int32)
    np.maximum.at(furthest, tree.parent.take(siblings), siblings if later else size - siblings)
    furthest[-1] = 0
    return candidates[furthest.take(tree.parent.take(candidates)) > (candidates if later else size - candidates)]


def next_siblings(tree: Elements, elements: Ints) -> Ints:
    """Each element's next sibling, or -1."""
    after, parents = tree.end.take(elements), tree.parent.take(elements)
    return np.where((after < tree.end.take(parents)) & (parents >= 0), after, np.int32(-1))


def previous_siblings(tree: Elements, elements: Ints) -> Ints:
    """Each element's previous sibling, or -1. It is the element just before, or lies above that one."""
    previous, parents = elements - 1, tree.parent.take(elements)
    previous[(previous == parents) | (parents < 0)] = -1
    rows = np.flatnonzero(previous >= 0)
    while len(rows):
        above = tree.parent.take(previous.take(rows))
        deeper = np.flatnonzero(above != parents.take(rows))
        rows = rows.take(deeper)
        previous[rows] = above.take(deeper)
    return previous


def and_siblings(tree: Elements, elements: Ints) -> Ints:
    """The elements and all their siblings."""
    parents = tree.parent.take(elements)
    roots, parents = elements[parents < 0], as_set(parents[parents >= 0])
    starts, ends = _outermost(tree, parents)
    below = ranges(starts + 1, ends - starts - 1).astype(np.int32)
    return union([roots, below[is_member(tree.parent.take(below), parents)]])


def places_among(tree: Elements, elements: Ints, *, from_end: bool) -> Ints:
    """Each element's place, from 1, among those of `elements` that share its parent."""
    parents = tree.parent.take(elements)
    order = np.argsort(parents, kind="stable")
    if from_end:
        order = order[::-1]
    grouped = parents.take(order)
    rows = np.arange(len(order), dtype=np.int32)
    begins = grouped < 0
    begins[1:] |= grouped[1:] != grouped[:-1]
    places = np.empty(len(order), np.int32)
    places[order] = rows + 1 - np.maximum.accumulate(rows * begins)
    return places


def _outermost(tree: Elements, elements: Ints) -> tuple[Ints, Ints]:
    """Those that are inside none of the others, and their ends."""
    reach = np.maximum.accumulate(tree.end.take(elements))
    outermost = np.ones(len(elements), np.bool_)
    np.greater_equal(elements[1:], reach[:-1], out=outermost[1:])
    return elements[outermost], reach[outermost]


def _without_repeats(ascending: Ints) -> Ints:
    first = np.ones(len(ascending), np.bool_)
    np.not_equal(ascending[1:], ascending[:-1], out=first[1:])
    return ascending[first]
