"""Which live pages of a snapshot are translations of each other, by their `hreflang` links?"""

from collections.abc import Sequence

import numpy as np

from scova.columns.spans import intern_keys
from scova.columns.types import Ints, Mask
from scova.index.segment import Segment


class TranslationLinks:
    """The `hreflang` links of some segments with no gaps. `pages` are those that name a URL, and may come twice."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.pages = np.concatenate([it.translations.page.astype(np.int64) + it.base for it in segments])
        self._counts, self._size = np.concatenate([it.translations.count for it in segments]), sum(map(len, segments))
        # A URL links up the pages that name it even if it is not in the index.
        keys = [*(it.facts.url_key for it in segments), *(it.translations.least_key for it in segments)]
        urls, distinct = intern_keys(np.concatenate(keys))
        self._own_url, self._named_url, self._url_count = urls[: self._size], urls[self._size :], len(distinct)

    def sets(self, live: Mask) -> Ints:
        """For every page, a number that it shares with those to which the links of the `live` pages join it."""
        kept = live.take(self.pages)
        return connected(self._url_count, self._own_url.take(self.pages[kept]), self._named_url[kept]).take(
            self._own_url
        )

    def first_translations(self, is_live: Mask) -> Ints | None:
        """For every page, the first of its set, which is itself if it has no translation. None if no page has one."""
        set_of_page, live, kept = self.sets(is_live), is_live.nonzero()[0], is_live.take(self.pages)
        sets = set_of_page.take(live)
        # A set with more pages than any of them names is a site that points all its pages at a few home pages.
        largest = np.zeros(self._url_count, np.int64)
        np.maximum.at(largest, set_of_page.take(self.pages[kept]), self._counts[kept] + 1)
        is_sound = np.bincount(sets, minlength=self._url_count).take(sets) <= largest.take(sets)
        live, sets = live[is_sound], sets[is_sound]
        first, firsts = np.full(self._url_count, self._size), np.arange(self._size)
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
