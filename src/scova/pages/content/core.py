"""Where does the heart of a page lie?"""

from typing import NamedTuple

import numpy as np

from scova.columns.types import Floats, Mask
from scova.pages.content.blocks import blocks_within
from scova.pages.model import Pages

_CONTAINER_TAGS = ("body", "main", "article", "section", "div", "td", "form", "center")
_CONTAINER_SHARE = 0.88


class Core(NamedTuple):
    """Ranges of a page's blocks."""

    # The smallest container of the page's heading and nearly all that it says.
    box_first: int
    box_last: int
    # Within that, from the heading to the end of the page's own text.
    span_first: int
    span_last: int
    # The page's heading, or -1.
    heading: int


def find_core(page: Pages, weights: Floats, own: Mask, headings: Mask, is_heading: Mask) -> Core:
    """`weights` is how much each block says, `own` are the page's own text, and `headings` could be its heading."""
    running = np.append(0, weights.cumsum())
    middle = running.searchsorted(running[-1] / 2)
    candidates = np.flatnonzero(headings[:middle])
    heading = int(candidates[-1]) if len(candidates) else -1

    first, last = blocks_within(page, page.elements_named(_CONTAINER_TAGS))
    first, last = np.append(0, first), np.append(len(weights), np.maximum(first, last))
    plain = np.append(0, (~is_heading).cumsum())
    fits = (running[last] - running[first] >= _CONTAINER_SHARE * running[-1]) & (plain[last] > plain[first])
    if heading >= 0:
        fits &= (first <= heading) & (heading < last)
    fits[0] = True
    box = np.flatnonzero(fits)[(last - first)[fits].argmin()]
    box_first, box_last = int(first[box]), int(last[box])

    span = [*(np.flatnonzero(own[box_first:box_last]) + box_first).tolist(), *candidates[-1:].tolist()]
    return Core(box_first, box_last, min(span, default=box_first), max(span, default=box_last - 1) + 1, heading)
