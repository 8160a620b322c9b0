"""What is a page worth apart from the query's words? Lists count less, as do old pages, and the owner has a say.

Each gives a factor. They apply to the hits' scores, however those were made.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from scova.columns.recent import Recent
from scova.columns.spans import found_in
from scova.columns.types import Floats, Ints
from scova.index.reader.all_segments import AllSegments
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot
from scova.search.boosts import boosts_of, segment_boosts
from scova.search.ranking.term_scores import Weighted

LIST, LIST_ASKED_FOR = 0.4, 1.5
# What the oldest pages lose, and the age at which a page has lost half of that.
MOST_LOST_TO_AGE, HALF_LOSS_YEARS = 0.05, 1.0
# Dated hits within this share of the best one's score are its near-equals.
_NEAR_EQUAL = 0.05

# A title has the query if it has so much of its terms' weight, and is about just that if they fill so much of it.
_HAS_QUERY, _IS_JUST_THAT = 0.8, 0.6
_KEPT_DATINGS = 4
_YEAR_SECONDS = 365.25 * 86400


class Factors(NamedTuple):
    """Each has a number for each of some pages, or is None where all would be 1."""

    list: Floats | None
    date: Floats | None
    boost: Floats | None

    def product(self) -> Floats:
        return reduce(np.multiply, [factors for factors in self if factors is not None])


class PageWorth:
    """Get it with `snapshot.cached(page_worth)`."""

    def __init__(self, snapshot: Snapshot) -> None:
        index = self._index = snapshot.cached(AllSegments)
        self._is_list = index.is_list if index.is_list.any() else None
        self._ages = _ages_in_years(index)
        self._by_date: Recent[Floats] = Recent(_KEPT_DATINGS)
        if self._ages is not None and snapshot.audiences is not None:
            self._least_ages = np.full(snapshot.audience_count, np.inf)
            np.fmin.at(self._least_ages, snapshot.audiences, self._ages)
        self._boosts = [(it.base, len(it), segment_boosts(it)) for it in index.segments if boosts_of(it.source)]
        self.varies = self._is_list is not None or self._ages is not None or bool(self._boosts)

    def by_date(self, snapshot: Snapshot) -> Floats | None:
        """For choosing among all pages, before a query's near-equals are known. Age counts from the newest one seen."""
        if self._ages is None:
            return None
        least = 0.0 if snapshot.seen is None else float(self._least_ages.min(where=snapshot.seen, initial=np.inf))
        if (factors := self._by_date.get(least)) is None:
            factors = self._by_date.add(least, _kept_at(np.fmax(self._ages - least, 0)), 1)
        return factors

    def factors(self, terms: Weighted, pages: Ints, scores: Floats) -> Factors | None:
        """For a query's sorted hits, and their scores so far. None if all would be 1."""
        factors = Factors(self._for_lists(terms, pages, scores), self._for_dates(pages, scores), self.boosts(pages))
        return None if factors.list is factors.date is factors.boost is None else factors

    def without_stray_lists(self, hits: Ints, matched: Ints) -> Ints:
        """A list that lacks a word of the query, and so is not `matched`, is a hit only where nothing else is."""
        if self._is_list is None or (is_list := self._is_list.take(hits)).all():
            return hits
        return hits[~is_list | found_in(matched, hits)]

    def _for_lists(self, terms: Weighted, pages: Ints, scores: Floats) -> Floats | None:
        """One list is asked for if its title has the query, and no other page's title is about just that."""
        if self._is_list is None or not len(lists := (is_list := self._is_list.take(pages)).nonzero()[0]):
            return None
        factors = np.ones(len(pages))
        factors[lists] = LIST
        needed = _HAS_QUERY * (total := sum([weight for _, weight in terms]))
        for term, weight in terms:
            if total - weight < needed and not np.count_nonzero(term.is_in_title(pages.take(lists))):
                return factors
        weight_in_title, filled = np.zeros((2, len(pages)))
        for term, weight in terms:
            in_title = found_in(term.in_titles().pages, pages)
            weight_in_title += weight * in_title
            filled += term.width * in_title
        filled *= self._index.title_share.take(pages)
        filled *= weight_in_title >= needed
        if len(named := np.flatnonzero(is_list & (filled > 0))):
            best = named[np.lexsort((scores[named], filled[named]))[-1]]
            if filled[~is_list].max(initial=0) < min(filled[best], _IS_JUST_THAT):
                factors[best] = LIST_ASKED_FOR
        return factors

    def _for_dates(self, pages: Ints, scores: Floats) -> Floats | None:
        """Age counts from the newest near-equal of the best dated hit. An old page with no rival loses nothing."""
        if self._ages is None or len(dated := ((ages := self._ages.take(pages)) >= 0).nonzero()[0]) < 2:
            return None
        ages, scores = ages.take(dated), scores.take(dated)
        best = scores.max()
        ages -= ages[scores >= best - _NEAR_EQUAL * abs(best)].min()
        factors = np.ones(len(pages))
        factors[dated] = _kept_at(np.maximum(ages, 0))
        return factors

    def boosts(self, pages: Ints) -> Floats | None:
        """The owner's factor for each of some sorted pages. None if there are no boosts."""
        if not self._boosts:
            return None
        factors = np.ones(len(pages))
        for base, count, boosts in self._boosts:
            start, end = pages.searchsorted((base, base + count))
            factors[start:end] = boosts.factors(pages[start:end] - base)
        return factors


def page_worth(snapshot: Snapshot) -> PageWorth | None:
    """None if all pages are worth the same. No page's worth depends on those that a view lacks."""
    worth = snapshot.shared(PageWorth)
    return worth if worth.varies else None


def weighed(scores: Floats, factors: Floats) -> Floats:
    """A factor above 1 raises a score, even one below 0."""
    return scores * factors if scores.min() >= 0 else np.where(scores > 0, scores * factors, scores / factors)


def _kept_at(years: Floats) -> Floats:
    return 1 - MOST_LOST_TO_AGE * years / (years + HALF_LOSS_YEARS)


def _ages_in_years(index: AllSegments) -> Floats | None:
    """From the newest page, not from today; NaN for lists and undated pages. None if no two dates differ."""
    dates = np.concatenate([np.empty(0), *map(_stated_dates, index.segments)])
    dates[index.is_list if index.live is None else index.is_list | ~index.live] = np.nan
    if np.isnan(dates).all():
        return None
    years: Floats = (np.nanmax(dates) - dates) / _YEAR_SECONDS
    return years if (years > 0).any() else None


def _stated_dates(segment: Segment) -> Floats:
    """A file's time, or a server's, says when a page was copied."""
    dated_by = segment.facts.labels["dated_by"]
    is_stated = np.array([name == "page" for name in dated_by.names], np.bool_).take(dated_by.codes)
    return np.where(is_stated, segment.facts.numbers["modified"], np.nan)
