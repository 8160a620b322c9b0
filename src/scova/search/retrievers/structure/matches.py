"""In which order are matching elements given, and what is told of each?"""

import heapq
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from scova.columns.spans import offsets_of
from scova.columns.types import Ints, Mask
from scova.index.reader.located import ElementViews, Located
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot

# The first stretch has this many pages, and as many more as would hold so many elements if they were spread evenly.
_FIRST_PAGES = 256
_FIRST_ELEMENTS = 64
_GROWTH = 8
# The first so many URLs are picked out. For more than one page in so many, it is quicker to sort them all.
_FEW_RANKS, _SORT_ALL_FROM = 2048, 32


class PageOrder:
    """Get it with `snapshot.cached(PageOrder)`.

    `html` has a mask for each segment of its live HTML pages, or None if all are. A document's elements are made up
    by its reader, so selectors do not see them.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.html = [_html_pages(segment) for segment in snapshot.segments]
        self._segments, self._size = snapshot.segments, snapshot.page_count
        self._ranked: tuple[int, list[Ints]] = 0, []

    @cached_property
    def views(self) -> list[ElementViews]:
        return list(map(ElementViews, self._segments))

    def ranks(self, wanted: int) -> list[Ints]:
        """For each segment, its pages' places among all by URL, and by source where two sources have the one URL.

        At least the first `wanted` are right, and no other page has a place among those.
        """
        known, ranks = self._ranked
        if known < min(wanted, self._size):
            known = max(wanted, _FEW_RANKS)
            known = known if known * _SORT_ALL_FROM < self._size else self._size
            self._ranked = known, ranks = known, self._first_ranks(known)
        return ranks

    def _first_ranks(self, count: int) -> list[Ints]:
        by_source = sorted(self._segments, key=lambda segment: segment.source.location)
        urls = list(chain.from_iterable(segment.facts.url.tolist() for segment in by_source))
        ranks = np.full(len(urls), len(urls), np.int32)
        ranks[heapq.nsmallest(count, range(len(urls)), key=urls.__getitem__)] = np.arange(min(count, len(urls)))
        parts = dict(zip(by_source, np.split(ranks, np.cumsum(list(map(len, by_source)))), strict=False))
        return [parts[segment] for segment in self._segments]


def in_order(snapshot: Snapshot, found: Sequence[Ints], skip: int = 0) -> Iterator[tuple[int, Located]]:
    """Each segment's found elements, by URL and then in document order, with the number of their segment.

    Pages are put in order a stretch at a time, so that the first few elements cost little however many there are.
    """
    total = sum(map(len, found))
    if skip >= total:
        return
    order = snapshot.cached(PageOrder)
    low, high = 0, _FIRST_PAGES + snapshot.page_count * (skip + skip // 8 + _FIRST_ELEMENTS) // total
    while low < snapshot.page_count:
        owner, page, first, stop = _runs(snapshot.segments, order.ranks(high), found, low, high)
        ends = offsets_of(stop - first)
        passed = int(ends.searchsorted(skip, "right")) - 1
        skip -= ends.item(passed)
        for number, own_page, start, end in zip(*(it[passed:].data for it in (owner, page, first, stop)), strict=True):
            views = order.views[number]
            for element in found[number].data[start + skip : end]:
                yield number, Located(views, own_page, element)
            skip = 0
        low, high = high, high * _GROWTH


def count_on_first_pages(snapshot: Snapshot, found: Sequence[Ints], pages: int) -> int:
    if not any(map(len, found)):
        return 0
    *_, first, stop = _runs(snapshot.segments, snapshot.cached(PageOrder).ranks(pages), found, 0, pages)
    return int((stop - first).sum())


def _runs(segments: Sequence[Segment], ranks: list[Ints], found: Sequence[Ints], low: int, high: int) -> Ints:
    """For the pages with ranks in a range and with found elements, in order: segment, page, and range in `found`."""
    columns = []
    for number, elements in enumerate(found):
        if len(elements):
            own, bounds = ranks[number], segments[number].elements.page_elements
            pages = ((own < high) & (own >= low) if low else own < high).nonzero()[0]
            first, stop = elements.searchsorted(bounds.take(pages)), elements.searchsorted(bounds[1:].take(pages))
            columns.append((own.take(pages), pages, first, stop))
    numbers = np.flatnonzero(list(map(len, found))).repeat([len(pages) for _, pages, _, _ in columns])
    rank, *rest = map(np.concatenate, zip(*columns, strict=True))
    table = np.array([numbers, *rest])
    held = np.flatnonzero(table[2] < table[3])
    return table.take(held.take(rank.take(held).argsort()), axis=1)


def _html_pages(segment: Segment) -> Mask | None:
    kinds = segment.facts.labels["kind"]
    wanted = np.array([name == "page" for name in kinds.names], np.bool_).take(kinds.codes)
    if segment.live is not None:
        wanted &= segment.live
    return None if wanted.all() else wanted
