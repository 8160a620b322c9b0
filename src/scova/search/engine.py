"""How does the text in a search box become a page of hits?"""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scova.columns.types import Ints
from scova.errors import UsageError
from scova.indexes.snapshot import Snapshot
from scova.query import formulas
from scova.query.parser import parse
from scova.query.tree import And, Node, Query
from scova.search import facets as page_facets
from scova.search import pins, synonyms, words
from scova.search.blend import blend
from scova.search.corpus import Corpus
from scova.search.files import FileMatches, find
from scova.search.lookup import Area, Lookup
from scova.search.planner import matching
from scova.search.relaxing import Attempt, attempts, loosen
from scova.search.results import Results
from scova.search.suggest import suggestion
from scova.search.top_pages import TopPages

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
) -> Results:
    """Hits `limit * (page - 1)` onwards. `refine` holds filters and an order that were chosen apart from the text.

    Raises QueryError for a malformed query or one that takes too long.
    """
    began = time.perf_counter()
    if limit < 0 or page < 1:
        raise UsageError(f"the limit must be 0 or more and the page 1 or more, not {limit} and {page}")
    query = parse(text, any_word, words.dictionary(snapshot))
    if refine:
        query = _refined(query, parse(refine))
    if query.root is None:
        results = Results(0, [], facets=page_facets.count(snapshot, np.empty(0, np.int64)) if facets else None)
    else:
        results = _run(snapshot, text, query, query.root, limit * (page - 1), limit * page, facets)
        if results.relaxed or results.total < _ENOUGH_HITS or query.any_word:
            results.suggestion = suggestion(snapshot, text)
    results.took_ms = 1000 * (time.perf_counter() - began)
    return results


def exact_pages(snapshot: Snapshot, text: str) -> tuple[Ints, Callable[[int], list[int]]]:
    """The sorted pages that match as typed, and a function that gives the first so many in the order of hits."""
    query = parse(text, False, words.dictionary(snapshot))
    if query.root is None:
        return np.empty(0, np.int64), lambda count: []
    corpus, pinned = snapshot.cached(Corpus), pins.pinned(snapshot, query.root)
    attempt = next(attempts(_expanded(snapshot, text, query.root), False))
    pages = _pages(snapshot, Lookup(corpus), query, attempt, pinned)
    if not len(pages):
        return pages, lambda count: []
    return pages, lambda count: TopPages(snapshot, Lookup(corpus), query, attempt, pages, count, pinned).pages


def _expanded(snapshot: Snapshot, text: str, root: Node) -> Node:
    return formulas.expand(text, synonyms.expand(snapshot, root))


def _pages(snapshot: Snapshot, lookup: Lookup, query: Query, attempt: Attempt, pinned: list[int]) -> Ints:
    pages = matching(snapshot, lookup, attempt.root, Area.WHOLE_PAGE if query.everywhere else Area.CONTENT)
    return np.union1d(pages, pinned) if pinned else pages


def _refined(query: Query, refinement: Query) -> Query:
    roots = tuple(root for root in (query.root, refinement.root) if root is not None)
    root = And(roots) if len(roots) > 1 else roots[0] if roots else None
    order = query if refinement.sort == "relevance" else refinement
    return Query(root, order.sort, order.reverse, query.everywhere or refinement.everywhere, query.any_word)


def _run(snapshot: Snapshot, text: str, query: Query, root: Node, start: int, stop: int, facets: bool) -> Results:
    lookup = Lookup(snapshot.cached(Corpus))
    pinned = pins.pinned(snapshot, root)
    for attempt in attempts(_expanded(snapshot, text, root), query.any_word):
        pages = _pages(snapshot, lookup, query, attempt, pinned)
        files = _files(snapshot, query, attempt, pages)
        if len(pages) or files is not None:
            break

    total = len(pages) + (files.total if files is not None else 0)
    results = Results(total, [], attempt.relaxed and total > 0)
    if start < (stop := min(stop, total)):
        if files is not None and not len(pages):
            results.hits = [files.hit(ranked) for ranked in files.top(stop)[start:]]
        else:
            top = TopPages(snapshot, lookup, query, attempt, pages, stop, pinned)
            results.hits = top.hits(range(start, stop)) if files is None else blend(top, files, query, start, stop)
    if facets:
        results.facets = page_facets.count(snapshot, pages)
        if files is not None:
            results.facets = page_facets.add(results.facets, files.facets())
    return results


def _files(snapshot: Snapshot, query: Query, attempt: Attempt, pages: Ints) -> FileMatches | None:
    if not any(source.names for source in snapshot.sources):
        return None
    root = loosen(attempt.typed, whole_terms=True) if attempt.loose else attempt.root
    return find(snapshot, query if root is query.root else replace(query, root=root), lambda: pages)
