"""How are all the ways in which elements nest counted and listed, without making them all?"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from scova.columns.spans import offsets_of
from scova.columns.types import Ints
from scova.index.segment import Segment
from scova.search.retrievers.structure import joins
from scova.search.retrievers.structure.matcher import Matcher

_INT64_ROOM = 2**62


@dataclass(eq=False, slots=True)
class Combinations:
    """The hits of a search in one segment. A hit is a tuple of elements that starts with one of `heads`.

    After its head come, for each of `parts` in turn, the elements of a hit of that part that lies inside the head.
    With `options` instead, the hits of a head are those that it has in the first option that has it.
    """

    heads: Ints
    parts: tuple["Combinations", ...] = ()
    options: tuple["Combinations", ...] = ()
    _weights: Ints | None = field(default=None, repr=False)

    @property
    def is_plain(self) -> bool:
        return not self.parts and not self.options

    def arrays(self) -> Iterator[Ints]:
        """All that it keeps in memory."""
        seen, pending = {self}, [self]
        while pending:
            own = pending.pop()
            yield own.heads
            if own._weights is not None:
                yield own._weights
            fresh = {*own.parts, *own.options} - seen
            seen |= fresh
            pending += fresh

    def count(self, segment: Segment, check: Callable[[], None]) -> int:
        """`check` is called now and then, and may raise to stop the work."""
        return len(self.heads) if self.is_plain else int(self._weigh(segment, check).sum())

    def _weigh(self, segment: Segment, check: Callable[[], None]) -> Ints:
        """How many hits each head has. They are Python integers if their sum might not fit 64 bits."""
        if self._weights is None:
            weights: Ints = np.ones(len(self.heads), np.int64)
            for part in self.parts:
                inside = part._count_inside(segment, self.heads, check)
                weights = _roomy(weights, _largest(weights) * _largest(inside)) * inside
            for option in reversed(self.options):
                shared = joins.is_member(self.heads, option.heads)
                own = option._weigh(segment, check).take(option.heads.searchsorted(self.heads[shared]))
                weights = _roomy(weights, _largest(own))
                weights[shared] = own
            self._weights = weights
        return self._weights

    def hits_of(self, segment: Segment, head: int) -> Iterator[tuple[int, ...]]:
        """In document order of the first part, then of the second, and so on."""
        if self.is_plain:
            yield (head,)
            return
        for option in self.options:
            if option._heads_between(head, head + 1):
                yield from option.hits_of(segment, head)
                return
        # An odometer. Every part has a hit inside the head, or it would not be one.
        wheels = [part._hits_inside(segment, head) for part in self.parts]
        shown = [next(wheel) for wheel in wheels]
        while True:
            yield sum(shown, (head,))
            place = len(wheels) - 1
            while (following := next(wheels[place], None)) is None:
                if place == 0:
                    return
                wheels[place] = self.parts[place]._hits_inside(segment, head)
                shown[place] = next(wheels[place])
                place -= 1
            shown[place] = following

    def _hits_inside(self, segment: Segment, element: int) -> Iterator[tuple[int, ...]]:
        for head in self._heads_between(element + 1, segment.elements.end.item(element)):
            yield from self.hits_of(segment, head)

    def _heads_between(self, start: int, stop: int) -> Sequence[int]:
        heads = self.heads.data
        first = bisect_left(heads, start)
        return heads[first : bisect_left(heads, stop, first, min(first + stop - start, len(heads)))]

    def _count_inside(self, segment: Segment, elements: Ints, check: Callable[[], None]) -> Ints:
        check()
        first = self.heads.searchsorted(elements, "right")
        stop = self.heads.searchsorted(segment.elements.end.take(elements))
        if self.is_plain:
            return stop - first
        weights = self._weigh(segment, check)
        sums = np.append([0], weights.cumsum()) if weights.dtype == object else offsets_of(weights)
        return sums.take(stop) - sums.take(first)


def nested(segment: Segment, outer: Ints, tag: str | None, parts: Sequence[Combinations]) -> Combinations:
    """Those of `outer`, which all have the tag, that have a hit of every part inside them."""
    for part in sorted(parts, key=lambda part: len(part.heads)):
        outer = Matcher(segment).containing(outer, tag, part.heads)
    return Combinations(outer, tuple(parts))


def either(options: Sequence[Combinations]) -> Combinations:
    heads = joins.union([option.heads for option in options])
    return Combinations(heads, options=() if all(option.is_plain for option in options) else tuple(options))


def restricted(segment: Segment, hits: Combinations, others: Ints, *, keep: bool, by_page: bool) -> Combinations:
    """The hits whose head is among `others`, or on a page with one of them if `by_page`; or else all the rest."""
    if by_page:
        marked = np.full(len(segment), not keep)
        marked[segment.elements.page_elements.searchsorted(others, "right") - 1] = keep
        heads = joins.on_pages(segment.elements, hits.heads, marked)
    else:
        heads = joins.intersection(hits.heads, others) if keep else joins.difference(hits.heads, others)
    return Combinations(heads, hits.parts, hits.options)


def _largest(weights: Ints) -> int:
    return int(weights.max(initial=0))


def _roomy(weights: Ints, largest: int) -> Ints:
    return weights.astype(object) if largest * len(weights) >= _INT64_ROOM else weights
