"""Which elements with one tag lie around some text, or around some other elements?

The elements of a tag make a small tree of their own. Searching and climbing that is far quicker than the whole one.
"""

from functools import cached_property

import numpy as np

from scova.columns.types import Ints
from scova.index.stored.elements import Elements
from scova.search.retrievers.structure.joins import NONE, as_set


class Family:
    """A row is an index into `elements`, which ascend. None stands for all elements, whose rows are their numbers."""

    def __init__(self, tree: Elements, elements: Ints | None) -> None:
        self._tree = tree
        self.elements = elements

    def around_text(self, starts: Ints, ends: Ints) -> Ints:
        """The members that hold one of these ranges whole. Their starts ascend."""
        rows = self._text_start.searchsorted(starts.astype(np.int32, copy=False), "right") - 1
        return self._around(rows, self._text_end, ends)

    def around_elements(self, descendants: Ints) -> Ints:
        following = descendants if self.elements is None else self.elements.searchsorted(descendants)
        return self._around(following - 1, self._end, descendants + 1)

    def _around(self, rows: Ints, reach: Ints, ends: Ints) -> Ints:
        """Each row is the last member to start before something that ends at `ends`, so any around it is above."""
        found = [NONE]
        while len(rows):
            if rows.min() < 0:
                rows, ends = rows[rows >= 0], ends[rows >= 0]
            holds = reach.take(rows) >= ends
            found.append(rows[holds])
            if self._outer is None:
                break
            rows, ends = self._outer.take(rows[~holds]), ends[~holds]
        level = as_set(np.concatenate(found))
        rows = level if self._outer is None else _and_above(level, self._outer)
        return rows.astype(np.int32) if self.elements is None else self.elements.take(rows)

    @cached_property
    def _outer(self) -> Ints | None:
        """Per row: the row of the nearest member around it, or -1. None if no member is inside another."""
        if self.elements is None:
            return self._tree.parent
        if (self._end[:-1] <= self.elements[1:]).all():
            return None
        rows = np.arange(len(self.elements))
        depths = rows - np.sort(self._end, kind="stable").searchsorted(self.elements, "right")
        # The nearest member around a row is the last one before it that is one level further out.
        order = np.argsort(depths.astype(np.uint16), kind="stable")
        keys = (depths * len(rows) + rows).take(order)
        nested = keys.searchsorted(len(rows))
        outer = np.full(len(rows), -1, np.int32)
        outer[order[nested:]] = order.take(keys.searchsorted(keys[nested:] - len(rows)) - 1)
        return outer

    @cached_property
    def _end(self) -> Ints:
        return self._own(self._tree.end)

    @cached_property
    def _text_start(self) -> Ints:
        return self._own(self._tree.text_start)

    @cached_property
    def _text_end(self) -> Ints:
        return self._own(self._tree.text_end)

    def _own(self, column: Ints) -> Ints:
        return column if self.elements is None else column.take(self.elements)


def _and_above(level: Ints, outer: Ints) -> Ints:
    # Those above a row that come before the preceding row are above that one too, so each is visited just once.
    floor = np.concatenate([[-1], level])[:-1]
    levels = [level]
    while len(fresh := ((level := outer.take(level)) > floor).nonzero()[0]):
        level, floor = level.take(fresh), floor.take(fresh)
        levels.append(level)
    return np.sort(np.concatenate(levels), kind="stable") if len(levels) > 1 else levels[0]
