"""Where does the heart of a page lie?"""

from typing import NamedTuple

import numpy as np

from scova.columns.types import Floats, Ints, Mask
from scova.pages.content.blocks import blocks_within
from scova.pages.model import Pages

_CONTAINER_TAGS = ("body", "main", "article", "section", "div", "td", "form", "center")
_CONTAINER_SHARE = 0.88


class Core(NamedTuple):
    """Ranges of a page's blocks."""

    # The smallest container of the page's heading and nearly all that it says; or the article around that.
    box_first: int
    box_last: int
    # The same, counting only the page's own prose.
    prose_first: int
    prose_last: int
    # Within the box, from the heading to the end of the page's own prose.
    span_first: int
    span_last: int
    # The page's heading, or -1.
    heading: int


def find_core(page: Pages, weights: Floats, own: Mask, headings: Mask, is_heading: Mask) -> Core:
    """`weights` is how much each block says, `own` are the page's own prose, and `headings` could be its heading."""
    running = np.append(0, weights.cumsum())
    heading = np.flatnonzero(headings[: running.searchsorted(running[-1] / 2)])[-1:].tolist()

    first, last = blocks_within(page, page.elements_named(_CONTAINER_TAGS))
    plain = np.append(0, (~is_heading).cumsum())
    possible = plain[last] > plain[first]
    if heading:
        possible &= (first <= heading[0]) & (heading[0] < last)
    containers = first[possible], last[possible]

    box = _smallest(*containers, running) or (0, len(weights))
    prose_box = _smallest(*containers, np.append(0, (weights * own).cumsum())) if (own & ~is_heading).any() else None
    first, last = blocks_within(page, page.elements_named(["article"]))
    around = (first <= box[0]) & (last >= box[1])
    box = _smallest(first[around], last[around], running) or box

    span = [*(np.flatnonzero(own[box[0] : box[1]]) + box[0]).tolist(), *heading]
    return Core(
        *box,
        *(prose_box or box),
        min(span, default=box[0]),
        max(span, default=box[1] - 1) + 1,
        max(heading, default=-1),
    )


def _smallest(first: Ints, last: Ints, running: Floats) -> tuple[int, int] | None:
    fits = np.flatnonzero(running[last] - running[first] >= _CONTAINER_SHARE * running[-1])
    if not len(fits):
        return None
    best = fits[(last - first)[fits].argmin()]
    return int(first[best]), int(last[best])
