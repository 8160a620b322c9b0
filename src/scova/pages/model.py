"""What does the one parse leave behind?"""

from dataclasses import dataclass
from enum import IntEnum

from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints


class Zone(IntEnum):
    """What a block is to its page. Everything above CHROME is content."""

    CHROME = 0
    LINK_LIST = 1
    PROSE = 2
    HEADING = 3
    TITLE = 4


@dataclass(frozen=True)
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

    def __len__(self) -> int:
        return len(self.page_text) - 1

    def text_between(self, start: int, end: int) -> str:
        return str(self.text.data[start:end], "utf-8")
