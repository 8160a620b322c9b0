"""Which pages answer a query, and in what order?

Every way of finding pages meets here, so that a page is one hit however it was found: `retrieve` gathers the pages,
and `PageMatches.top` sums their scores. `words` is the only way so far.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scova.columns.types import Ints
from scova.search.page_table import PageTable
from scova.search.presentation import facets
from scova.search.presentation.hits import page_hits
from scova.search.ranking import order, term_scores
from scova.search.ranking.query_terms import QueryTerms
from scova.search.results import Facets, Hit
from scova.search.retrievers.interface import Request
from scova.search.retrievers.names.matches import LAST
from scova.search.retrievers.words.planner import matching
from scova.text.fold import fold_text


def retrieve(request: Request) -> "PageMatches | None":
    pages = matching(request.snapshot, request.lookup, request.attempt.root, request.area)
    request.found_pages = pages = np.union1d(pages, request.pinned) if request.pinned else pages
    total = len(pages)
    return PageMatches(request, pages, total) if total else None


@dataclass(slots=True)
class PageMatches:
    request: Request
    pages: Ints
    total: int

    def top(self, count: int) -> "TopPages":
        request, pages, snapshot = self.request, self.pages, self.request.snapshot
        terms, dilution = QueryTerms(request), snapshot.cached(term_scores.length_dilution)
        scores = term_scores.score(request.lookup.index, dilution, terms.weighted, pages)
        if request.query.sort != "relevance":
            first = order.by_field(snapshot, request.query, pages, scores, count)
        else:
            first = order.by_relevance(terms, pages, scores, count)
            if request.pinned:
                first = order.pinned_first(request.pinned, pages, scores, count)
        return TopPages(request, terms, pages.take(first).tolist(), scores.take(first).tolist())

    def facets(self) -> Facets:
        return facets.count(self.request.snapshot, self.pages)


@dataclass(slots=True)
class TopPages:
    request: Request
    terms: QueryTerms
    pages: list[int]
    scores: list[float]

    def hits(self, ranks: Sequence[int]) -> list[Hit]:
        pages, scores = [self.pages[rank] for rank in ranks], [self.scores[rank] for rank in ranks]
        return page_hits(self.terms, pages, scores, self.request.pinned)

    def merge_keys(self) -> list[Any]:
        request, query, pages = self.request, self.request.query, self.pages
        if query.sort == "relevance":
            pins = len(request.pinned)
            return [-float(LAST) if rank <= pins else -1 / rank for rank in range(1, len(pages) + 1)]
        if query.sort == "name":
            segments = request.lookup.index.segments_of(np.array(pages))
            return [fold_text(it.passages.title(page - it.base)) for page, it in zip(pages, segments, strict=True)]
        table, sign = request.snapshot.cached(PageTable), 1 if query.reverse else -1
        if query.sort == "date":
            return [sign * time if time else LAST for time in table.modified[pages].tolist()]
        return [sign * size for size in table.size[pages].tolist()]
