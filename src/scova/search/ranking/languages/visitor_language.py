"""How do the pages in the visitor's language come first?

If one of them answers the query nearly as well as any page, all that have every word lead the list. If none does, the
site has little on it in that language, and a far better page in another must not be buried.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scova.columns.types import Floats, Ints, Mask
from scova.index.reader.languages import PageLanguages, language_counts
from scova.index.snapshot import Snapshot
from scova.search.retrievers.words.page_sets import among
from scova.text.languages import language_code

# What a page in another language keeps of its score, at most.
OTHER_LANGUAGE = 0.6
# The share of the best score that shows the site to answer in the visitor's language.
_ANSWERS_TOO = 0.45
# With fewer pages in other languages, the site has one. Those are likelier to be misjudged than to crowd a list.
_LEAST_SHARE_OF_OTHERS = 0.02


@dataclass
class Preference:
    """Per page of the snapshot: is it in the language? A page with no known language is not in another."""

    is_own: Mask
    is_other: Mask

    @cached_property
    def pages(self) -> Ints:
        return self.is_own.nonzero()[0]

    @cached_property
    def of_all(self) -> Floats:
        return np.where(self.is_other, OTHER_LANGUAGE, 1.0)

    def factors(self, pages: Ints, scores: Floats, matched: Ints) -> Floats:
        """For a query's sorted hits and their scores so far. The `matched` have every word."""
        factors, is_other = self.of_all.take(pages), self.is_other.take(pages)
        leads = self.is_own.take(pages) & (scores > 0)
        if pages is not matched:
            leads &= among(pages, matched, len(self.is_own))
        best_other = scores.max(where=is_other, initial=0)
        if best_other > 0 and scores.max(where=leads, initial=0) >= _ANSWERS_TOO * best_other:
            # With room to spare for what nearness adds later.
            factors[is_other] *= min(scores[leads].min() / best_other, 1)
        return factors


class SiteLanguages:
    """Get it with `snapshot.cached(SiteLanguages)`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._names, self.codes = snapshot.shared(PageLanguages).names, snapshot.shared(PageLanguages).codes
        self._counts = {name: count for name, count in snapshot.cached(language_counts).items() if name}
        self._preferences = snapshot.shared(_preferences)

    def preference(self, tag: str) -> Preference | None:
        """For a tag such as `pt-BR`. None if no page is in that language, or nearly all are."""
        own = self._counts.get(language := language_code(tag), 0)
        return self._of(language) if 0 < own < (1 - _LEAST_SHARE_OF_OTHERS) * sum(self._counts.values()) else None

    @cached_property
    def main(self) -> Preference | None:
        """The commonest language, and English among near-equals, as on a site that is translated in full."""
        weights = {name: count * (1.1 if name == "en" else 1) for name, count in sorted(self._counts.items())}
        return self._of(max(weights, key=weights.__getitem__)) if weights else None

    def _of(self, language: str) -> Preference:
        if language not in self._preferences:
            names, codes = np.array(self._names), self.codes
            masks = (names == language).take(codes), ((names != language) & (names != "")).take(codes)
            self._preferences[language] = Preference(*masks)
        return self._preferences[language]


def _preferences(shared: Snapshot) -> dict[str, Preference]:
    return {}
