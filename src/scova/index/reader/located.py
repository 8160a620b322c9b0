"""What is told of one element?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from scova.index.segment import Segment
from scova.pages.attributes import attributes_of


class ElementViews:
    """A segment's columns as memory views, from which Python reads one item several times quicker than from arrays.

    Each is decoded only when one of its elements is told of.
    """

    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.url = lru_cache(1)(segment.facts.url.__getitem__)
        self.page_elements = segment.elements.page_elements.data

    @cached_property
    def tags(self) -> tuple[list[str], Sequence[int]]:
        return self.segment.elements.tag_names.tolist(), self.segment.elements.tags.data

    @cached_property
    def openings(self) -> tuple[Sequence[int], Sequence[int], memoryview]:
        elements = self.segment.elements
        return elements.opening.data, elements.openings.offsets.data, elements.openings.data.data

    @cached_property
    def text_ranges(self) -> tuple[Sequence[int], Sequence[int]]:
        return self.segment.elements.text_start.data, self.segment.elements.text_end.data


@dataclass(slots=True)
class Located:
    """An element, by its number in the segment, and the page that it is on."""

    views: ElementViews
    page: int
    element: int

    def url(self) -> str:
        return self.views.url(self.page)

    def number(self) -> int:
        """In its page, counting from 1."""
        return self.element - self.views.page_elements[self.page] + 1

    def tag(self) -> str:
        names, tags = self.views.tags
        return names[tags[self.element]]

    def attributes(self) -> dict[str, str]:
        opening_of, starts, openings = self.views.openings
        opening = opening_of[self.element]
        return attributes_of(str(openings[starts[opening] : starts[opening + 1] - 1], "utf-8"))

    def text(self, max_characters: int | None = None) -> str:
        """Trimmed, with a line feed between blocks."""
        starts, ends = self.views.text_ranges
        start, end = starts[self.element], ends[self.element]
        if max_characters is not None:
            end = min(end, start + 4 * max_characters + 4)
        return self.views.segment.text.between(start, end).strip(" \n")[:max_characters]
