"""In which order are matching elements given, and what is told of each?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scova.columns.types import Ints, Mask
from scova.indexes.segment import Segment
from scova.indexes.snapshot import Snapshot
from scova.pages.attributes import attributes_of


@dataclass(frozen=True, slots=True)
class Located:
    """An element, by its number in the segment, and the page that it is on."""

    segment: Segment
    page: int
    element: int

    @property
    def url(self) -> str:
        return self.segment.facts.url[self.page]

    @property
    def number(self) -> int:
        """In its page, counting from 1."""
        return self.element - self.segment.pages.page_elements.item(self.page) + 1

    @property
    def tag(self) -> str:
        pages = self.segment.pages
        return pages.tag_names[pages.opening_tag.item(pages.opening.item(self.element))]

    @property
    def attributes(self) -> dict[str, str]:
        pages = self.segment.pages
        return attributes_of(pages.openings[pages.opening.item(self.element)])

    def text(self, max_characters: int | None = None) -> str:
        """Trimmed, with a line feed between blocks."""
        pages = self.segment.pages
        start, end = pages.text_start.item(self.element), pages.text_end.item(self.element)
        if max_characters is not None:
            end = min(end, start + 4 * max_characters + 4)
        return str(pages.text.data[start:end], "utf-8", "ignore").strip(" \n")[:max_characters]


class PageOrder:
    """Get it with `snapshot.cached(PageOrder)`.

    `html` has a mask for each segment of its live HTML pages, or None if all are. A document's elements are made up
    by its reader, so selectors do not see them.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.html = [_html_pages(segment) for segment in snapshot.segments]
        self._urls = [(segment.facts.url, segment.source.location) for segment in snapshot.segments]
        self._ranks: Ints | None = None

    def ranks(self) -> Ints:
        """Per page of the snapshot: its place by URL, and by source where two sources have the one URL."""
        if self._ranks is None:
            keys = [f"{url}\0{location}" for urls, location in self._urls for url in urls.tolist()]
            ranks = np.empty(len(keys), np.int32)
            ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
            self._ranks = ranks
        return self._ranks


def in_order(snapshot: Snapshot, found: Sequence[Ints], skip: int = 0) -> Iterator[tuple[int, Located]]:
    """Each segment's found elements, by URL and then in document order, with the number of their segment."""
    segments = snapshot.segments
    numbers, pages, firsts, sizes = [], [], [], []
    for number, (segment, elements) in enumerate(zip(segments, found, strict=True)):
        if len(elements):
            bounds = elements.searchsorted(segment.pages.page_elements)
            held = np.flatnonzero(bounds[1:] != bounds[:-1])
            numbers.append(np.full(len(held), number))
            pages.append(held + segment.base)
            firsts.append(bounds.take(held))
            sizes.append(bounds.take(held + 1) - firsts[-1])
    if not pages:
        return
    owner, page, first, size = map(np.concatenate, (numbers, pages, firsts, sizes))
    ranks = snapshot.cached(PageOrder).ranks()
    # Ranks are distinct and dense, so placing rows by them sorts in linear time.
    by_rank = np.full(len(ranks), -1, np.int32)
    by_rank[ranks.take(page)] = np.arange(len(page), dtype=np.int32)
    rows = by_rank[by_rank >= 0]
    if skip:
        ends = size.take(rows).cumsum()
        passed = int(ends.searchsorted(min(skip, ends.item(-1)), "right"))
        rows, skip = rows[passed:], skip - (ends.item(passed - 1) if passed else 0)
    for row in rows.data:
        number, start = owner.item(row), first.item(row)
        segment = segments[number]
        for element in found[number][start + skip : start + size.item(row)].data:
            yield number, Located(segment, page.item(row) - segment.base, element)
        skip = 0


def _html_pages(segment: Segment) -> Mask | None:
    kinds = segment.facts.kind
    wanted = np.array([name == "page" for name in kinds.names], np.bool_).take(kinds.codes)
    if segment.live is not None:
        wanted &= segment.live
    return None if wanted.all() else wanted
