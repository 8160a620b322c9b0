"""Which pages answer a query, and in what order?

Every way of finding pages meets here, so that a page is one hit however it was found: by the words that it must have,
by a pin, or by ranking well for a plain query as a whole.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from scova.columns.spans import found_in
from scova.columns.types import Floats, Ints, Mask
from scova.index.larger_model import larger_model
from scova.query.tree import Node
from scova.search.copies.choice import choose_copies
from scova.search.presentation import facets
from scova.search.presentation.hits import page_hits
from scova.search.presentation.sections import add_sections
from scova.search.ranking import order, term_scores
from scova.search.ranking.page_worth import page_worth, weighed
from scova.search.ranking.pins import FIRST_PIN_KEY
from scova.search.ranking.query_terms import QueryTerms
from scova.search.results import Facets, Hit
from scova.search.retrievers.interface import Retrieval
from scova.search.retrievers.names.matches import pages_named
from scova.search.retrievers.words.page_sets import among
from scova.search.retrievers.words.planner import matching
from scova.search.rewriting.plain import PlainQuery
from scova.search.rewriting.relaxing import side_by_side

if TYPE_CHECKING:
    from scova.search.ranking.whole_query import WholeRanking

# What pages are worth in `ranking.blend` where only files have every word.
_BEHIND_FILES = 0.05


def retrieve(request: Retrieval, *, every_copy: bool = False) -> "PageMatches | None":
    attempt, whole = request.attempt, None
    matched = pages = _matching(request, attempt.root)
    request.has_every_word = len(matched) > 0
    if copies := None if every_copy else choose_copies(request, matched):
        request.copies, matched, pages = copies, copies.shown, copies.shown
    if attempt.plain and (
        attempt.plain.needs_whole_ranking(len(matched), request.lookup.index.live_count)
        or _model_may_help(request, attempt.plain)
    ):
        from scova.search.ranking.whole_query import rank_whole

        allowed = _allowed(request, attempt.plain.filters)
        whole = rank_whole(request, attempt.plain, matched, copies.contenders(allowed) if copies else allowed)
        worth = request.snapshot.cached(page_worth)
        pages = worth.without_stray_lists(whole.pages, matched) if worth else whole.pages
    if request.narrowing is not None:
        pages = pages.compress(among(pages, _matching(request, request.narrowing), request.lookup.index.size))
    request.found_pages = pages = np.union1d(pages, request.pinned) if request.pinned else pages
    if copies:
        pages, request.found_pages = copies.beside_pins(pages), copies.with_copies(pages)
    if not len(pages):
        return None
    is_exact = _exactness(request, pages, matched, whole is not None)
    has_exact = is_exact is None or bool(is_exact.any())
    return PageMatches(request, pages, matched, is_exact, whole, len(pages), has_exact, request.has_every_word)


def _model_may_help(request: Retrieval, plain: PlainQuery) -> bool:
    """Whoever turns the larger model on wants the better order more than the quicker one."""
    return len(plain.telling) > 1 and request.snapshot.cached(larger_model) is not None


def _matching(request: Retrieval, root: Node) -> Ints:
    return matching(request.snapshot, request.lookup, root, request.area)


def _allowed(request: Retrieval, filters: tuple[Node, ...]) -> Mask | None:
    index = request.lookup.index
    if not filters:
        return index.live
    allowed = np.zeros(index.size, bool)
    allowed[_matching(request, side_by_side(filters))] = True
    return allowed


def _exactness(request: Retrieval, pages: Ints, matched: Ints, has_others: bool) -> Mask | None:
    """Per page: would an exact search find it, by its text, its file's name or a pin? None if it would find all."""
    root, exact = request.attempt.root, request.attempt.exact
    if exact is root and (not has_others or pages is matched):
        return None
    if exact is None:
        return np.zeros(len(pages), bool)
    is_exact = among(pages, matched if exact is root else _matching(request, exact), request.lookup.index.size)
    if request.pinned:
        is_exact[pages.searchsorted(request.pinned)] = True
    if len(named := pages_named(request.snapshot, replace(request.query, root=exact))):
        is_exact |= found_in(named, pages)
    return is_exact


@dataclass(slots=True)
class PageMatches:
    request: Retrieval
    pages: Ints
    matched: Ints
    is_exact: Mask | None
    whole: "WholeRanking | None"
    total: int
    has_exact: bool
    has_every_word: bool

    def top(self, count: int) -> "TopPages":
        request, pages = self.request, self.pages
        terms, scores = self.scored()
        factors = None
        if request.query.sort != "relevance":
            first = order.by_field(request.snapshot, request.query, pages, scores, count)
        else:
            if own_worth := request.snapshot.cached(page_worth):
                factors = own_worth.factors(terms.weighted, pages, scores)
            if (product := factors.product() if factors else None) is not None:
                scores = weighed(scores, product)
            if request.language:
                by_language = request.language.factors(pages, scores, self.matched)
                scores, product = weighed(scores, by_language), by_language * (1 if product is None else product)
            if self.whole:
                first = order.best_first(scores, count)
            else:
                first = order.by_relevance(terms, pages, scores, count, product)
            if request.pinned:
                first = order.pinned_first(request.pinned, pages, scores, count)
        inexact = [] if self.is_exact is None else np.flatnonzero(~self.is_exact.take(first)).tolist()
        best_chunk = self.whole.best_chunk if self.whole else {}
        worth = _BEHIND_FILES if request.has_every_word and not self.has_every_word else 1.0
        leaders = pages.take(first).tolist()
        boosts = None if factors is None or factors.boost is None else factors.boost.take(first)
        return TopPages(request, terms, leaders, scores.take(first).tolist(), inexact, best_chunk, worth, boosts)

    def facets(self) -> Facets:
        snapshot, copies = self.request.snapshot, self.request.copies
        counts = facets.count(snapshot, self.pages)
        return (
            counts | facets.across_versions(snapshot, self.pages, *copies.other_versions(self.pages))
            if copies
            else counts
        )

    def scored(self) -> tuple[QueryTerms, Floats]:
        """Before what pages are worth, pins, and any nearness that `order.by_relevance` adds."""
        if self.whole:
            return self.whole.terms, self.whole.scores.take(self.pages)
        request = self.request
        terms = QueryTerms(request, loose=request.attempt.loose)
        dilution = request.snapshot.cached(term_scores.length_dilution)
        return terms, term_scores.score(request.lookup.index, dilution, terms.weighted, self.pages)


@dataclass(slots=True)
class TopPages:
    request: Retrieval
    terms: QueryTerms
    pages: list[int]
    scores: list[float]
    inexact_ranks: list[int]
    best_chunk: dict[int, range]
    worth: float
    boosts: Floats | None

    def hits(self, ranks: Sequence[int]) -> list[Hit]:
        pages = [self.pages[rank] for rank in ranks]
        hits = page_hits(self.request.snapshot, self.terms, pages, self.best_chunk)
        inexact, pinned = set(self.inexact_ranks), self.request.pinned
        for hit, rank, page in zip(hits, ranks, pages, strict=True):
            hit.score, hit.pinned, hit.exact = self.scores[rank], page in pinned, rank not in inexact
        if self.request.wants_sections and ranks and ranks[0] == 0:
            add_sections(self.terms, hits, pages)
        if self.request.copies:
            self.request.copies.list_under(hits, pages)
        return hits

    def merge_keys(self) -> list[Any]:
        request = self.request
        if request.query.sort != "relevance":
            return order.field_merge_keys(request.snapshot, request.query, self.pages)
        pins = len(request.pinned)
        worths = self.worth / np.arange(pins + 1, len(self.pages) + 1)
        if self.boosts is not None:  # Keys must ascend.
            worths = np.minimum.accumulate(worths * self.boosts[pins:])
        return [FIRST_PIN_KEY + rank for rank in range(min(pins, len(self.pages)))] + list((-worths).tolist())
