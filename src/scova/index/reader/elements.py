"""Which elements does a segment have, and how do they nest?"""

import numpy as np

from scova.columns.types import Ints
from scova.index.parsed.body import Body


class ElementReader:
    """Elements are numbered in document order, and each attribute means what it does in `Pages`.

    It does not keep the body alive, so what `Segment.derived` makes from it goes when the body does.
    """

    def __init__(self, body: Body) -> None:
        pages = body.pages
        self.parent, self.end, self.page_elements = pages.parent, pages.end, pages.page_elements
        self.text_start, self.text_end = pages.text_start, pages.text_end
        self.opening, self.openings, self.tag_names = pages.opening, pages.openings, pages.tag_names
        self._opening_tag, self._by_tag = pages.opening_tag, body.elements_by_tag

    def with_tag(self, tag: int) -> Ints:
        """Ascending. A tag is an index into `tag_names`."""
        return self._by_tag[tag]

    def tags_of(self, elements: Ints) -> Ints:
        return self._opening_tag.take(self.opening.take(elements))

    def openings_with(self, tags: list[int]) -> tuple[Ints, int]:
        """The distinct start tags with these tags, and their size in bytes."""
        numbers, offsets = np.flatnonzero(np.isin(self._opening_tag, tags)), self.openings.offsets
        return numbers, int((offsets[1:].take(numbers) - offsets.take(numbers)).sum())
