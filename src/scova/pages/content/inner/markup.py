"""What do the start tags of some elements say, and which blocks do the elements touch?"""

import re

import numpy as np

from scova.columns.spans import ranges
from scova.columns.types import Ints, Mask
from scova.pages.content.templates.survey import Survey
from scova.pages.model import Pages

# Stretches of text: a row of starts and a row of ends.
NO_TEXT: Ints = np.empty((2, 0), np.int64)
_BLOCKS_UNDER_HEADING = 2


def as_stretches(pairs: list[tuple[int, int]]) -> Ints:
    return np.array(pairs, np.int64).reshape(-1, 2).T


def text_of_elements(pages: Pages, elements: Ints) -> Ints:
    return np.stack([pages.text_start.take(elements), pages.text_end.take(elements)])


def text_of_blocks(pages: Pages, blocks: Ints) -> Ints:
    return np.stack([pages.block_start.take(blocks), pages.block_end.take(blocks)])


def block_at(pages: Pages, elements: Ints) -> Ints:
    """The block in which each element starts, or else the next; after the last block, the last."""
    return np.minimum(pages.block_end.searchsorted(pages.text_start.take(elements), "right"), len(pages.block_end) - 1)


def page_of_blocks(pages: Pages, blocks: Ints) -> Ints:
    return pages.page_blocks.searchsorted(blocks, "right") - 1


def under_heading(survey: Survey) -> Ints:
    """The blocks just after each `h1`, on its page."""
    headings = np.flatnonzero(survey.is_h1)
    room = survey.pages.page_blocks.take(page_of_blocks(survey.pages, headings) + 1) - headings - 1
    return ranges(headings + 1, np.minimum(room, _BLOCKS_UNDER_HEADING))


def is_named(pages: Pages, elements: Ints, *names: str) -> Mask:
    return pages.openings_named(names).take(pages.opening.take(elements))


def says(pages: Pages, elements: Ints, pattern: re.Pattern[str]) -> Mask:
    """Per element: is the pattern in its start tag? Each distinct tag is read once, so choose the elements first."""
    openings = pages.opening.take(elements).tolist()
    matching = {opening for opening in set(openings) if pattern.search(pages.openings[opening])}
    return np.array([opening in matching for opening in openings], np.bool_)


def openings_at(pages: Pages, places: Ints) -> Mask:
    """Per distinct start tag: is any of these places among its bytes?"""
    found = np.zeros(len(pages.openings), np.bool_)
    found[pages.openings.offsets.searchsorted(places, "right") - 1] = True
    return found


def is_among(pages: Pages, places: Ints, marks: bytes) -> Mask:
    """Per place in the text: is its byte one of these?"""
    return (pages.text.take(places, mode="clip")[:, None] == np.frombuffer(marks, np.uint8)).any(1)
