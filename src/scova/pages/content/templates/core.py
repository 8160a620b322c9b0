"""Where does the heart of each page lie?"""

from typing import NamedTuple

import numpy as np

from scova.columns.spans import owners_of
from scova.columns.types import Ints, Mask
from scova.pages.content.blocks import blocks_within
from scova.pages.content.templates.survey import BlockSums
from scova.pages.model import Pages

_CONTAINER_TAGS = ("body", "main", "article", "section", "div", "td", "form", "center")
_CONTAINER_SHARE = 0.88


class Cores(NamedTuple):
    """Ranges of blocks, one for each page."""

    # The smallest container of the page's heading and nearly all that it says; or the article around that.
    box_first: Ints
    box_last: Ints
    # The same, counting only the page's own prose.
    prose_first: Ints
    prose_last: Ints
    # Within the box, from the heading to the end of the page's own prose.
    span_first: Ints
    span_last: Ints
    # The page's heading, or -1.
    heading: Ints

    def of(self, pages: Ints) -> "Cores":
        return Cores(*(column.take(pages) for column in self))


def find_cores(pages: Pages, wanted: Mask, weights: Ints, own: Mask, headings: Mask, is_heading: Mask) -> Cores:
    """Only the `wanted` pages' cores mean anything.

    `weights` is how much each block says, `own` are a page's own prose, and `headings` could be its heading.
    """
    whole = pages.page_blocks[:-1].astype(np.int64), pages.page_blocks[1:].astype(np.int64)
    said, own_said, block_page = BlockSums(weights), BlockSums(weights * own), owners_of(pages.page_blocks)

    candidates = np.flatnonzero(headings)
    page = block_page.take(candidates)
    early = 2 * said.within(whole[0][page], candidates) < said.within(*whole)[page]
    heading = np.full(len(pages), -1)
    np.maximum.at(heading, page[early], candidates[early])

    elements = pages.elements_named(_CONTAINER_TAGS)
    elements = elements[wanted.take(pages.page_of_elements(elements))]
    page = pages.page_of_elements(elements)
    first, last = blocks_within(pages, elements)
    possible = BlockSums(~is_heading).within(first, last) > 0
    possible &= (heading[page] < 0) | ((first <= heading[page]) & (heading[page] < last))

    def holds_most(tally: BlockSums) -> Mask:
        return possible & (tally.within(first, last) >= _CONTAINER_SHARE * tally.within(*whole)[page])

    def smallest(fits: Mask, otherwise: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
        """Containers of most of a page nest, so the last one is the smallest."""
        chosen = np.full(len(pages), -1)
        np.maximum.at(chosen, page[fits], np.flatnonzero(fits))
        found = chosen >= 0
        starts, ends = otherwise[0].copy(), otherwise[1].copy()
        starts[found], ends[found] = first[chosen[found]], last[chosen[found]]
        return starts, ends

    fits = holds_most(said)
    box = smallest(fits & pages.openings_named(["article"])[pages.opening[elements]], smallest(fits, whole))
    prose_box = smallest(holds_most(own_said) & (BlockSums(own & ~is_heading).within(*whole) > 0)[page], box)

    inside = np.flatnonzero(own)
    inside = inside[(inside >= box[0][block_page[inside]]) & (inside < box[1][block_page[inside]])]
    inside = np.append(inside, heading[heading >= 0])
    span_first, span_last = whole[1].copy(), whole[0].copy()
    np.minimum.at(span_first, block_page[inside], inside)
    np.maximum.at(span_last, block_page[inside], inside + 1)
    has_span = span_last > span_first
    return Cores(
        *box, *prose_box, np.where(has_span, span_first, box[0]), np.where(has_span, span_last, box[1]), heading
    )
