"""Which numbers are drawn apart from the word after them, though no space stands between?"""

import re

import numpy as np

from scova.columns.types import Bytes, Ints, Mask
from scova.pages.tags import Tags

NAMED_AS_GUTTER = re.compile(
    r' class="[^"]*\b(?:line[-_]?(?:nos?|num(?:ber)?s?)|ln[rt]?|gutter)\b|user-select: ?none', re.IGNORECASE
)
LINE_NUMBER_BYTES = 6
_ZERO, _LESS = b"0<"


def is_digit(data: Bytes, places: Ints) -> Mask:
    return data.take(places, mode="clip") - np.uint8(_ZERO) < 10


def ends_of_numbers(markup: Bytes, tags: Tags, is_span: Mask, is_time: Mask) -> Ints:
    """The end tags of line numbers, and of dates that another tag follows, as in `2021</time></b><b>By`."""
    elements = np.flatnonzero(is_span | is_time)
    elements = elements[is_digit(markup, tags.first.take(tags.closed_by.take(elements)) - 1)]
    ends = tags.closed_by.take(elements)
    if not len(ends):
        return ends
    found = is_time.take(elements) & (markup.take(tags.last.take(ends) + 1) == _LESS)
    is_short = tags.first.take(ends) - tags.last.take(tags.opened_by.take(elements)) - 1 <= LINE_NUMBER_BYTES
    openings = tags.opening.take(elements[is_short]).tolist()
    numbering = {opening for opening in set(openings) if NAMED_AS_GUTTER.search(tags.openings[opening])}
    found[is_short] |= np.array([opening in numbering for opening in openings], np.bool_)
    return ends[found]
