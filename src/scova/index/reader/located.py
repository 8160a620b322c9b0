"""What is told of one element?"""

from dataclasses import dataclass
from functools import lru_cache

from scova.index.segment import Segment
from scova.pages.attributes import attributes_of


class ElementViews:
    """A segment's columns as memory views, from which Python reads one item several times quicker than from arrays."""

    def __init__(self, segment: Segment) -> None:
        pages = segment.body.pages
        self.segment = segment
        self.url = lru_cache(1)(segment.facts.url.__getitem__)
        self.page_elements, self.opening = pages.page_elements.data, pages.opening.data
        self.opening_tag, self.tag_names = pages.opening_tag.data, pages.tag_names.tolist()
        self.openings, self.opening_start = pages.openings.data.data, pages.openings.offsets.data
        self.text, self.text_start, self.text_end = pages.text.data, pages.text_start.data, pages.text_end.data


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
        views = self.views
        return views.tag_names[views.opening_tag[views.opening[self.element]]]

    def attributes(self) -> dict[str, str]:
        views = self.views
        opening, starts = views.opening[self.element], views.opening_start
        return attributes_of(str(views.openings[starts[opening] : starts[opening + 1] - 1], "utf-8"))

    def text(self, max_characters: int | None = None) -> str:
        """Trimmed, with a line feed between blocks."""
        views = self.views
        start, end = views.text_start[self.element], views.text_end[self.element]
        if max_characters is not None:
            end = min(end, start + 4 * max_characters + 4)
        return str(views.text[start:end], "utf-8", "ignore").strip(" \n")[:max_characters]
