"""Which live pages of a snapshot are translations of each other, by their `hreflang` links?"""

import numpy as np

from scova.columns.spans import intern_keys
from scova.columns.types import Ints
from scova.index.reader.all_segments import AllSegments


def first_translations(index: AllSegments) -> Ints | None:
    """For every page, the first of its set, which is itself if it has no translation. None if no page has one."""
    segments = index.segments
    pages = np.concatenate([it.translations.page.astype(np.int64) + it.base for it in segments])
    named = np.concatenate([it.translations.least_key for it in segments])
    counts = np.concatenate([it.translations.count for it in segments])
    if index.live is not None:
        pages, named, counts = (column[index.live.take(pages)] for column in (pages, named, counts))
    # A URL links up the pages that name it even if it is not in the index.
    urls, distinct = intern_keys(np.concatenate([*(it.facts.url_key for it in segments), named]))
    set_of_url = connected(len(distinct), urls.take(pages), urls[index.size :])
    live = index.all_pages
    sets = set_of_url.take(urls.take(live))
    # A set with more pages than any of them names is a site that points all its pages at a few home pages.
    largest = np.zeros(len(distinct), np.int64)
    np.maximum.at(largest, set_of_url.take(urls.take(pages)), counts + 1)
    is_sound = np.bincount(sets, minlength=len(distinct)).take(sets) <= largest.take(sets)
    live, sets = live[is_sound], sets[is_sound]
    first, firsts = np.full(len(distinct), index.size), np.arange(index.size)
    np.minimum.at(first, sets, live)
    firsts[live] = first.take(sets)
    return firsts if (firsts.take(live) != live).any() else None


def connected(count: int, ones: Ints, others: Ints) -> Ints:
    """For each of so many things, the least that a chain of these pairs leads to."""
    least = np.arange(count)
    while ((one := least.take(ones)) != (other := least.take(others))).any():
        np.minimum.at(least, np.maximum(one, other), np.minimum(one, other))
        while ((further := least.take(least)) != least).any():
            least = further
    return least
