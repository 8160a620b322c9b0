"""What does the one parse leave behind?"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from scova.columns.spans import join_shifted
from scova.columns.strings import Strings, join_offsets, merge_tables
from scova.columns.types import Bytes, Ints, Mask
from scova.pages.attributes import AttributeTable


class Zone(IntEnum):
    """What a block is to its page. Everything above CHROME is content."""

    CHROME = 0
    LINK_LIST = 1
    PROSE = 2
    HEADING = 3
    TITLE = 4


@dataclass(frozen=True, eq=False, repr=False)
class Pages:
    """Any number of parsed pages, end to end in flat arrays. Every range is half-open.

    `text` is UTF-8 without scripts, styles or comments. Each run of white space is one byte: a line feed where a
    block, a `br` or a line of a `pre` ends, else a space. Elements are in document order, so the descendants of
    element `e` are `range(e + 1, end[e])`. A block is a run of text that no block-level tag interrupts.
    """

    text: Bytes

    # One more entry than there are pages: page `p` owns `range(page_x[p], page_x[p + 1])`.
    page_text: Ints
    page_elements: Ints
    page_blocks: Ints

    # Per element. A text range may have white space at either end; `parent` is -1 for `html`.
    opening: Ints
    parent: Ints
    end: Ints
    text_start: Ints
    text_end: Ints

    # Per distinct start tag, as `scova.pages.attributes` reads it: `a href="x.html" class="next"`.
    openings: Strings
    opening_tag: Ints
    tag_names: Strings

    # Per block, never empty. `block_element` is the nearest block-level element around it.
    block_start: Ints
    block_end: Ints
    block_element: Ints

    # The text between `htdig_noindex` comments.
    hidden_start: Ints
    hidden_end: Ints

    # Per note, as `scova.pages.facts.notes` adds them: its text, and the element that it tells of. That is the page's
    # `html` for a note on the whole page.
    note_start: Ints
    note_end: Ints
    note_element: Ints
    note_quotable: Mask

    # Per page: the encoding that its bytes were read in.
    encodings: Strings

    def __len__(self) -> int:
        return len(self.page_text) - 1

    def text_between(self, start: int, end: int) -> str:
        return str(self.text.data[start:end], "utf-8")

    def openings_named(self, names: Collection[str]) -> Mask:
        """Per distinct start tag: is its name one of these?"""
        numbers, wanted = self._tag_numbers, np.zeros(len(self.tag_names), np.bool_)
        for name in numbers.keys() & names:
            wanted[numbers[name]] = True
        return wanted.take(self.opening_tag)

    @cached_property
    def attributes(self) -> AttributeTable:
        return AttributeTable(self.openings)

    @cached_property
    def _tag_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.tag_names.tolist())}

    def elements_named(self, names: Collection[str]) -> Ints:
        return np.flatnonzero(self.openings_named(names).take(self.opening))

    def titles(self) -> Ints:
        """The `title` elements that name a page, and not a part of an SVG drawing."""
        titles, drawings = self.elements_named(["title"]), self.elements_named(["svg"])
        reach = np.maximum.accumulate(np.concatenate([[0], self.end.take(drawings)]))
        return titles[reach.take(drawings.searchsorted(titles)) <= titles]

    def page_of_elements(self, elements: Ints) -> Ints:
        return self.page_elements.searchsorted(elements, "right") - 1


def join_pages(batches: Sequence[Pages]) -> Pages:
    """Lay batches end to end, as if their pages had been parsed together."""

    def shifted(column: str, offsets: str) -> Ints:
        return join_shifted([getattr(b, column) for b in batches], [getattr(b, offsets)[-1] for b in batches])

    openings, opening = merge_tables([b.openings for b in batches], [b.opening for b in batches])
    tag_names, tags = merge_tables([b.tag_names for b in batches], [b.opening_tag for b in batches])
    opening_tag = np.empty(len(openings), np.int32)
    element_base = tag_base = 0
    for batch in batches:
        elements = slice(element_base, element_base + len(batch.opening))
        opening_tag[opening[elements]] = tags[tag_base:].take(batch.opening)
        element_base, tag_base = elements.stop, tag_base + len(batch.openings)
    page_elements = join_offsets(b.page_elements for b in batches)
    parent = shifted("parent", "page_elements")
    parent[page_elements[:-1]] = -1
    return Pages(
        text=np.concatenate([b.text for b in batches]),
        page_text=join_offsets(b.page_text for b in batches),
        page_elements=page_elements,
        page_blocks=join_offsets(b.page_blocks for b in batches),
        opening=opening,
        parent=parent,
        end=shifted("end", "page_elements"),
        text_start=shifted("text_start", "page_text"),
        text_end=shifted("text_end", "page_text"),
        openings=openings,
        opening_tag=opening_tag,
        tag_names=tag_names,
        block_start=shifted("block_start", "page_text"),
        block_end=shifted("block_end", "page_text"),
        block_element=shifted("block_element", "page_elements"),
        hidden_start=shifted("hidden_start", "page_text"),
        hidden_end=shifted("hidden_end", "page_text"),
        note_start=shifted("note_start", "page_text"),
        note_end=shifted("note_end", "page_text"),
        note_element=shifted("note_element", "page_elements"),
        note_quotable=np.concatenate([b.note_quotable for b in batches]),
        encodings=Strings.join([b.encodings for b in batches]),
    )
