"""How does the text in a search box become a page of hits?"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from scova.columns.types import Ints
from scova.errors import UsageError
from scova.index.reader.all_segments import AllSegments
from scova.index.snapshot import Snapshot
from scova.query import formulas
from scova.query.parser import parse
from scova.query.tree import And, Node, Query
from scova.search.assist.suggest import suggestion
from scova.search.presentation import facets as page_facets
from scova.search.ranking import pins
from scova.search.ranking.blend import blend
from scova.search.results import Results
from scova.search.retrievers import files, pages
from scova.search.retrievers.interface import Request, Retriever
from scova.search.retrievers.words.lookup import Area, Lookup
from scova.search.rewriting import synonyms
from scova.search.rewriting.dictionary import dictionary
from scova.search.rewriting.relaxing import attempts

# They run in this order, and the first that finds anything gives the scores that are shown.
RETRIEVERS: tuple[Retriever, ...] = (pages.retrieve, files.retrieve)

_NO_PAGES = np.empty(0, np.int64)
# A query with this many hits was not mistyped.
_ENOUGH_HITS = 5


def search(
    snapshot: Snapshot,
    text: str,
    *,
    limit: int = 10,
    page: int = 1,
    any_word: bool = False,
    facets: bool = False,
    refine: str = "",
    exact: bool = False,
    typing: bool = False,
) -> Results:
    """Hits `limit * (page - 1)` onwards. `refine` holds filters and an order that were chosen apart from the text.

    Raises QueryError for a malformed query or one that takes too long.
    """
    began = time.perf_counter()
    if limit < 0 or page < 1:
        raise UsageError(f"the limit must be 0 or more and the page 1 or more, not {limit} and {page}")
    query = parse(text, any_word, dictionary(snapshot))
    if refine:
        query = _refined(query, parse(refine))
    if query.root is None:
        results = _nothing(facets)
    else:
        results = _run(snapshot, text, query, query.root, limit * (page - 1), limit * page, facets)
        if results.relaxed or results.total < _ENOUGH_HITS or query.any_word:
            results.suggestion = suggestion(snapshot, text)
    results.took_ms = 1000 * (time.perf_counter() - began)
    return results


def exact_pages(snapshot: Snapshot, text: str) -> tuple[Ints, Callable[[int], list[int]]]:
    """The sorted pages that match as typed, and a function that gives the first so many in the order of hits."""
    query = parse(text, False, dictionary(snapshot))
    found = pages.retrieve(next(_requests(snapshot, text, query, query.root))) if query.root is not None else None
    if found is None:
        return _NO_PAGES, lambda count: []

    def first(count: int) -> list[int]:
        # The program may ask much later, so the time limit starts afresh.
        request = replace(found.request, lookup=Lookup(snapshot.cached(AllSegments)))
        return replace(found, request=request).top(count).pages

    return found.pages, first


def _requests(snapshot: Snapshot, text: str, query: Query, root: Node) -> Iterator[Request]:
    """The query as typed, and then ever looser. All share one limit of time."""
    lookup, pinned = Lookup(snapshot.cached(AllSegments)), pins.pinned(snapshot, root)
    area = Area.WHOLE_PAGE if query.everywhere else Area.CONTENT
    for attempt in attempts(formulas.expand(text, synonyms.expand(snapshot, root)), query.any_word):
        yield Request(snapshot, lookup, query, attempt, area, pinned, _NO_PAGES)


def _refined(query: Query, refinement: Query) -> Query:
    roots = tuple(root for root in (query.root, refinement.root) if root is not None)
    root = And(roots) if len(roots) > 1 else roots[0] if roots else None
    order = query if refinement.sort == "relevance" else refinement
    return Query(root, order.sort, order.reverse, query.everywhere or refinement.everywhere, query.any_word)


def _run(snapshot: Snapshot, text: str, query: Query, root: Node, start: int, stop: int, facets: bool) -> Results:
    for request in _requests(snapshot, text, query, root):
        if found := [matches for retrieve in RETRIEVERS if (matches := retrieve(request))]:
            break
    else:
        return _nothing(facets)

    results = Results(sum([matches.total for matches in found]), [], request.attempt.relaxed)
    if start < (stop := min(stop, results.total)):
        sides = [matches.top(stop) for matches in found]
        results.hits = blend(sides, query, start, stop) if sides[1:] else sides[0].hits(range(start, stop))
    if facets:
        results.facets = reduce(page_facets.add, [matches.facets() for matches in found])
    return results


def _nothing(facets: bool) -> Results:
    return Results(0, [], facets={facet: {} for facet in page_facets.FACETS} if facets else None)
