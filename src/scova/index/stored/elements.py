"""Which elements does a segment have, and how do they nest?

Only structure search reads them, and it reads whole columns. So they are stored compressed, and each is decoded when
it is first wanted and kept while the segment is open.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scova.columns.checked import Later
from scova.columns.compressed import CompressedInts, CompressedStrings, narrowed
from scova.columns.strings import Strings
from scova.columns.types import Ints
from scova.pages.model import Pages


@dataclass(frozen=True, eq=False, repr=False)
class _Columns:
    opening: CompressedInts
    # How many elements before each its parent is, or 0 for a root; and how many descendants it has.
    parent_distance: CompressedInts
    descendants: CompressedInts
    text_start: CompressedInts
    text_size: CompressedInts
    openings: CompressedStrings
    opening_tag: CompressedInts
    tag_names: Strings
    page_elements: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Elements:
    """They are numbered in document order, and each attribute means what it does in `Pages`."""

    count: int
    columns: Later[_Columns]

    @property
    def page_elements(self) -> Ints:
        return self.columns.value.page_elements

    @property
    def tag_names(self) -> Strings:
        return self.columns.value.tag_names

    @cached_property
    def opening(self) -> Ints:
        return self.columns.value.opening.decode()

    @cached_property
    def parent(self) -> Ints:
        parent = np.arange(self.count, dtype=np.int32)
        parent -= self.columns.value.parent_distance.decode()
        parent[self.page_elements[:-1]] = -1
        return parent

    @cached_property
    def end(self) -> Ints:
        end = np.arange(1, self.count + 1, dtype=np.int32)
        end += self.columns.value.descendants.decode()
        return end

    @cached_property
    def text_start(self) -> Ints:
        return self.columns.value.text_start.decode()

    @cached_property
    def text_end(self) -> Ints:
        end = self.columns.value.text_size.decode()
        end += self.text_start
        return end

    @cached_property
    def openings(self) -> Strings:
        return self.columns.value.openings.decode()

    @cached_property
    def opening_tag(self) -> Ints:
        return self.columns.value.opening_tag.decode()

    def with_tag(self, tag: int) -> Ints:
        """Ascending. A tag is an index into `tag_names`."""
        if (elements := self._by_tag.get(tag)) is None:
            elements = self._by_tag[tag] = (self.tags == tag).nonzero()[0].astype(np.int32)
        return elements

    def tags_of(self, elements: Ints) -> Ints:
        return self.tags.take(elements)

    def openings_with(self, tags: list[int]) -> tuple[Ints, int]:
        """The distinct start tags with these tags, and their size in bytes."""
        numbers, offsets = np.flatnonzero(np.isin(self.opening_tag, tags)), self.openings.offsets
        return numbers, int((offsets[1:].take(numbers) - offsets.take(numbers)).sum())

    @cached_property
    def tags(self) -> Ints:
        # Most queries name no attribute, and then the start tags' numbers are not worth their memory.
        opening = self.__dict__.get("opening")
        return narrowed(self.opening_tag).take(self.columns.value.opening.decode() if opening is None else opening)

    @cached_property
    def _by_tag(self) -> dict[int, Ints]:
        return {}


def pack_elements(pages: Pages) -> Elements:
    numbers = np.arange(len(pages.opening), dtype=np.int32)
    distance = numbers - pages.parent
    distance[pages.page_elements[:-1]] = 0
    columns = _Columns(
        opening=CompressedInts.of(pages.opening),
        parent_distance=CompressedInts.of(distance),
        descendants=CompressedInts.of(pages.end - numbers - 1),
        text_start=CompressedInts.of(pages.text_start, as_steps=True),
        text_size=CompressedInts.of(pages.text_end - pages.text_start),
        openings=CompressedStrings.of(pages.openings),
        opening_tag=CompressedInts.of(pages.opening_tag),
        tag_names=pages.tag_names,
        page_elements=pages.page_elements,
    )
    return Elements(len(numbers), Later.of(columns))
