"""Which pages do sorted sets of pages have in common, or between them? `size` is how many pages there are."""

import numpy as np

from scova.columns.spans import found_in
from scova.columns.types import Ints, Mask

# What a binary search costs, in marks set or read in a table of all pages; and how many of those are cleared for one.
_SEARCH_COST = 16
_CLEARED = 32


def among(pages: Ints, others: Ints, size: int) -> Mask:
    """Whether `others` has each of the pages."""
    if _SEARCH_COST * len(pages) < len(others) + size // _CLEARED:
        return found_in(others, pages)
    marked = np.zeros(size, bool)
    marked[others] = True
    return marked.take(pages)


def shared(pages: Ints, others: Ints, size: int) -> Ints:
    """Where in `pages` those are that `others` has too."""
    if _SEARCH_COST * len(others) < len(pages):
        at = pages.searchsorted(others)
        return at[pages.take(at, mode="clip") == others]
    return among(pages, others, size).nonzero()[0]


def union(sets: list[Ints], size: int) -> Ints:
    pages = np.concatenate(sets)
    if 4 * _SEARCH_COST * len(pages) < size:
        return np.unique(pages)
    marked = np.zeros(size, bool)
    marked[pages] = True
    return marked.nonzero()[0]
