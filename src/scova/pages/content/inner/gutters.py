"""Which numbers only count the lines of a code block?"""

import numpy as np

from scova.columns.types import Ints, Mask
from scova.pages.content.inner.markup import NO_TEXT, block_at, is_named, says, text_of_elements
from scova.pages.model import Pages
from scova.pages.numbering import LINE_NUMBER_BYTES, NAMED_AS_GUTTER, is_digit

_LINE_FEED, _SPACE = b"\n "
_LEVELS_TO_CELL = 3


def find_gutters(pages: Pages) -> Ints:
    """A number that the markup calls a line's, or a column of rising numbers beside code."""
    elements = np.flatnonzero(is_digit(pages.text, pages.text_start))
    starts, ends = text_of_elements(pages, elements)
    ends = ends - (pages.text.take(ends - 1) <= _SPACE)
    is_numeric = (pages.text.take(starts - 1) == _LINE_FEED) & (ends > starts) & is_digit(pages.text, ends - 1)
    if not is_numeric.any():
        return NO_TEXT
    elements, is_short = elements[is_numeric], (ends - starts <= LINE_NUMBER_BYTES)[is_numeric]

    named = is_named(pages, elements, "span", "a", "td", "pre")
    named[named] = says(pages, elements[named], NAMED_AS_GUTTER)
    is_pre = is_named(pages, elements, "pre")
    if not (named | is_pre).any():
        return NO_TEXT
    found = named & ~is_pre
    # Code may itself be a run of numbers, in a `pre` whose class asks for line numbers.
    found[is_pre] = _precedes_code(pages, elements[is_pre]) & (named[is_pre] | _fills_cell(pages, elements[is_pre]))
    unsure = found & ~is_short
    found[unsure] = [_counts_up(pages.text_between(*edges)) for edges in text_of_elements(pages, elements[unsure]).T]
    return text_of_elements(pages, elements[found])


def _precedes_code(pages: Pages, elements: Ints) -> Mask:
    following = block_at(pages, elements) + 1
    on_page = following < pages.page_blocks.take(pages.page_of_elements(elements) + 1)
    return on_page & is_named(pages, pages.block_element.take(following, mode="clip"), "pre")


def _fills_cell(pages: Pages, elements: Ints) -> Mask:
    """Is it all that the first cell of a table with one row holds, and that cell not the last?"""
    found, around = np.zeros(len(elements), np.bool_), elements
    for _ in range(_LEVELS_TO_CELL):
        around = pages.parent.take(around, mode="clip")
        row = pages.parent.take(around, mode="clip")
        rows = pages.parent.take(row, mode="clip")
        fills = (text_of_elements(pages, around) == text_of_elements(pages, elements)).all(0)
        is_only_row = (rows + 1 == row) & (pages.end.take(rows) == pages.end.take(row))
        is_first = (row + 1 == around) & (pages.end.take(around) < pages.end.take(row))
        found |= is_named(pages, around, "td") & fills & is_only_row & is_first
    return found


def _counts_up(text: str) -> bool:
    numbers = text.split()
    if not numbers[0].isdecimal() or len(numbers[0]) > LINE_NUMBER_BYTES:
        return False
    return numbers == list(map(str, range(int(numbers[0]), int(numbers[0]) + len(numbers))))
