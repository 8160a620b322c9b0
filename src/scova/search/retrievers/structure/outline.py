"""Which paths of tags, from the root down, does a segment have, and how many elements lie on each?

Millions of elements share some thousands of paths. A selector of tags and ancestors alone, such as `ul > li li`,
holds for all the elements of a path or for none, so it is answered on the paths and counted without a join.
"""

from itertools import pairwise

import numpy as np

from scova.columns.spans import group, intern_pairs, ranges
from scova.columns.types import Ints, Mask
from scova.index.stored.elements import Elements
from scova.query.selectors import AnyOf, Has, NoneOf, Relation, Selector, Test


def is_about_paths(test: Test) -> bool:
    if isinstance(test, Has):
        upwards = test.relation is Relation.ANCESTOR or test.relation is Relation.PARENT
        return upwards and all(map(is_about_paths, test.relative.tests))
    return isinstance(test, AnyOf | NoneOf) and all(is_about_paths(it) for one in test.options for it in one.tests)


class PathOutline:
    """Paths are numbered as elements are, in the order of a walk down their tree."""

    def __init__(self, tree: Elements, tag_numbers: dict[str, list[int]]) -> None:
        self._page_elements, self._tag_numbers = tree.page_elements, tag_numbers
        path, parent, tag, levels = _paths_by_depth(tree)
        number, size = _walk_order(parent, levels)
        order = np.empty_like(number)
        order[number] = self._numbers = np.arange(len(number), dtype=np.int32)
        self._path = number.astype(np.min_scalar_type(len(number))).take(path)
        self._parent = np.where(parent < 0, -1, number.take(parent)).take(order)
        self._end = (number + size).take(order)
        self._tag = tag.take(order)
        self._counts = np.bincount(self._path, minlength=len(number))
        self._last_wanted: tuple[Mask | None, Ints] = (None, self._counts)

    def count(self, selector: Selector, wanted: Mask | None) -> int:
        """The matches on the wanted pages; None wants them all."""
        last, counts = self._last_wanted
        if wanted is not last:
            counts = self._counts
            if wanted is not None:
                starts, ends = self._page_elements[:-1][~wanted], self._page_elements[1:][~wanted]
                counts = counts - np.bincount(self._path.take(ranges(starts, ends - starts)), minlength=len(counts))
            self._last_wanted = wanted, counts
        return int(counts[self._matching(selector)].sum())

    def passing(self, candidates: Ints, test: Test) -> Ints:
        return candidates[self._passing(test).take(self._path.take(candidates))]

    def _matching(self, selector: Selector) -> Mask:
        matching = np.full(len(self._tag), selector.tag is None)
        for tag in self._tag_numbers.get(selector.tag or "", ()):
            matching |= self._tag == tag
        for test in selector.tests:
            matching &= self._passing(test)
        return matching

    def _passing(self, test: Test) -> Mask:
        if isinstance(test, AnyOf | NoneOf):
            passing = np.logical_or.reduce([self._matching(option) for option in test.options])
            return passing if isinstance(test, AnyOf) else ~passing
        assert isinstance(test, Has)
        relatives = self._matching(test.relative)
        if test.relation is Relation.PARENT:
            return relatives.take(self._parent) & (self._parent >= 0)
        passing = np.zeros(len(relatives), np.bool_)
        np.greater(np.maximum.accumulate(self._end * relatives)[:-1], self._numbers[1:], out=passing[1:])
        return passing


def _paths_by_depth(tree: Elements) -> tuple[Ints, Ints, Ints, list[int]]:
    """Each element's path, each path's parent and tag, and where each depth's paths start."""
    size = tree.count
    depths = np.arange(size) - np.bincount(tree.end, minlength=size + 1).cumsum()[:size]
    by_depth, offsets = group(depths, int(depths.max()) + 1)
    # The spare last place is the path of a root's parent.
    path = np.full(size + 1, -1, np.int32)
    parents, tags, levels = [], [], [0]
    for start, stop in pairwise(offsets.tolist()):
        elements = by_depth[start:stop]
        above, tag = path.take(tree.parent.take(elements)), tree.tags_of(elements)
        numbers, firsts = intern_pairs(above + 1, tag)
        path[elements] = numbers + levels[-1]
        parents.append(above.take(firsts))
        tags.append(tag.take(firsts))
        levels.append(levels[-1] + len(firsts))
    return path[:-1], np.concatenate(parents), np.concatenate(tags), levels


def _walk_order(parent: Ints, levels: list[int]) -> tuple[Ints, Ints]:
    """For a tree listed level by level: each node's place in a walk down it, and the size of its subtree."""
    spans = list(pairwise(levels))
    size = np.ones(len(parent) + 1, np.int32)
    for start, stop in reversed(spans):
        np.add.at(size, parent[start:stop], size[start:stop].copy())
    number = np.full(len(parent) + 1, -1, np.int32)
    for start, stop in spans:
        nodes = start + np.argsort(parent[start:stop], kind="stable")
        above = parent.take(nodes)
        before = size.take(nodes).cumsum() - size.take(nodes)
        number[nodes] = number.take(above) + 1 + before - before.take(above.searchsorted(above))
    return number[:-1], size[:-1]
