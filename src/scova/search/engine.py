"""How does the text in a search box become a page of hits?"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from scova.columns.types import Ints
from scova.errors import Message, UsageError
from scova.index.reader.all_segments import AllSegments
from scova.index.snapshot import Snapshot
from scova.query import formulas
from scova.query.tree import Node, Query
from scova.search.assist.suggest import suggestion
from scova.search.presentation import facets as page_facets
from scova.search.ranking import pins
from scova.search.ranking.blend import blend
from scova.search.results import Results
from scova.search.retrievers import files, pages, pin_targets
from scova.search.retrievers import pins as other_pins
from scova.search.retrievers.interface import Matches, Retrieval, Retriever
from scova.search.retrievers.words.lookup import Area, Lookup
from scova.search.retrievers.words.planner import matching
from scova.search.rewriting import spellings, synonyms
from scova.search.rewriting.parsing import parse_in
from scova.search.rewriting.plain import PlainQuery, plain_query
from scova.search.rewriting.relaxing import Attempt, attempts, plain_attempt, side_by_side

if TYPE_CHECKING:
    from scova.search.ranking.languages.visitor_language import SiteLanguages

# They run in this order, and the first that finds anything gives the scores that are shown.
RETRIEVERS: tuple[Retriever, ...] = (pages.retrieve, other_pins.retrieve, files.retrieve)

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
    scope: str = "",
    exact: bool = False,
    typing: bool = False,
    language: str = "",
    sections: bool = False,
) -> Results:
    """Hits `limit * (page - 1)` onwards. `refine` holds filters and an order that were chosen apart from the text.

    `scope` holds filters too, but they apply before ranking, as if typed.
    With `exact`, a hit has every word as typed. `typing` says that the last word may be unfinished.
    Pages in the visitor's `language`, a tag such as `pt-BR`, come first.
    With `sections`, long pages that lead list their other sections that match.
    Raises QueryError for a malformed query or one that takes too long.
    """
    began = time.perf_counter()
    if limit < 0 or page < 1:
        raise UsageError(f"the limit must be 0 or more and the page 1 or more, not {limit} and {page}")
    if exact and any_word:
        raise UsageError(Message("a search cannot be both exact and for any word; choose one"))
    typing = typing and not text[-1:].isspace()
    typed = _Search(snapshot, text, any_word, refine, scope)
    typed_plain = None if exact or any_word else typed.as_plain()
    may_be_typo = typed_plain and not typed.knows_every_word(typed_plain) and not typed.has_pins()
    # A refinement narrows the list that was shown, so it decides the correction only if that leaves nothing.
    for filters in (scope, typed.filters) if may_be_typo and refine else (typed.filters,):
        corrected = _correction(snapshot, text, filters, typing) if may_be_typo else None
        asked = _Search(snapshot, corrected, any_word, refine, scope) if corrected else typed
        plain = asked.as_plain() if corrected else typed_plain
        requests = asked.requests(plain, relax=not exact, typing=typing, language=language, sections=sections)
        if found := _first_found(requests):
            break

    total = sum([matches.total for matches in found])
    is_relaxed = bool(found) and not any_word and not any(matches.has_exact for matches in found)
    results = Results(total, [], is_relaxed, corrected=corrected)
    if (start := limit * (page - 1)) < (stop := min(limit * page, total)):
        sides = [matches.top(stop) for matches in found]
        results.hits = blend(sides, asked.query, start, stop) if sides[1:] else sides[0].hits(range(start, stop))
    if facets:
        counts = [matches.facets() for matches in found]
        results.languageless = sum(map(page_facets.take_languageless, counts, [matches.total for matches in found]))
        results.facets = reduce(page_facets.add, counts) if found else {facet: {} for facet in page_facets.FACETS}
    if (is_relaxed or total < _ENOUGH_HITS or any_word) and not (plain and asked.knows_every_word(plain)):
        results.suggestion = suggestion(snapshot, corrected or text, typed.filters)
    results.took_ms = 1000 * (time.perf_counter() - began)
    return results


def exact_pages(snapshot: Snapshot, text: str) -> tuple[Ints, Callable[[int], list[int]]]:
    """The sorted pages that match as typed, copies too, and a function that gives the first so many, as ranked."""
    request = next(_Search(snapshot, text, False, "").requests(None, relax=False), None)
    if request is None or (found := pages.retrieve(request, every_copy=True)) is None:
        return _NO_PAGES, lambda count: []

    def first(count: int) -> list[int]:
        # The program may ask much later, so the time limit starts afresh.
        request = replace(found.request, lookup=Lookup(snapshot.cached(AllSegments)))
        return replace(found, request=request).top(count).pages

    return found.pages, first


def page_matches(snapshot: Snapshot, text: str) -> pages.PageMatches | None:
    """The pages among the hits of `search`, for a text that needs no correction."""
    asked = _Search(snapshot, text, False, "")
    found = _first_found(asked.requests(asked.as_plain(), relax=True))
    return next((matches for matches in found if isinstance(matches, pages.PageMatches)), None)


class _Search:
    """One text in one snapshot. `query` is the text's with the refinement, and all its requests share a time limit."""

    def __init__(self, snapshot: Snapshot, text: str, any_word: bool, refine: str, scope: str = "") -> None:
        self._snapshot, self._text, self.filters = snapshot, text, f"({scope}) {refine}" if scope else refine
        self._typed = self.query = parse_in(snapshot, text, any_word)
        self._narrowing = self._scope = None
        if refine:
            refinement = parse_in(snapshot, refine)
            self.query, self._narrowing = _refined(self._typed, refinement), refinement.root
        if scope and self.query.root is not None:
            within = parse_in(snapshot, scope)
            self.query, self._scope = _refined(self.query, within), within.root
        self._lookup = Lookup(snapshot.cached(AllSegments))

    def as_plain(self) -> PlainQuery | None:
        return (
            None if self.query.everywhere else plain_query(self._snapshot, self._lookup, self._text, self._typed.root)
        )

    def has_pins(self) -> bool:
        root, snapshot = self.query.root, self._snapshot
        return root is not None and bool(pins.pinned(snapshot, root) or pin_targets.pinned_targets(snapshot, root))

    def knows_every_word(self, plain: PlainQuery) -> bool:
        return all(len(matching(self._snapshot, self._lookup, term, Area.CONTENT)) for term in plain.telling)

    def requests(
        self, plain: PlainQuery | None, *, relax: bool, typing: bool = False, language: str = "", sections: bool = False
    ) -> Iterator[Retrieval]:
        """What to try, in turn, until something is found."""
        if (root := self.query.root) is None:
            return
        snapshot, area = self._snapshot, Area.WHOLE_PAGE if self.query.everywhere else Area.CONTENT
        pinned = pins.pinned(snapshot, root)
        preferred = snapshot.cached(_site_languages).preference(language) if language else None

        def request(attempt: Attempt, narrowing: Node | None = None) -> Retrieval:
            lookup, query = self._lookup, self.query
            return Retrieval(snapshot, lookup, query, attempt, area, pinned, narrowing, _NO_PAGES, preferred, sections)

        if plain is None or plain.may_be_boolean:
            tries = attempts(self._expanded(root), self.query.any_word)
            yield from map(request, tries if relax and plain is None else [next(tries)])
        if plain is not None and self._typed.root is not None:
            exact = self._expanded(self._typed.root)
            words = exact if plain.root is self._typed.root else self._expanded(plain.root)
            words = spellings.expand(snapshot, words, typing, self.filters)
            attempt = plain_attempt(plain, words, exact)
            if self._scope is not None:
                attempt = attempt.filtered(self._scope)
            # A refinement narrows the list whose facets were shown. If that leaves nothing, it filters before ranking.
            yield request(attempt, self._narrowing)
            if self._narrowing is not None:
                yield request(attempt.filtered(self._narrowing))

    def _expanded(self, root: Node) -> Node:
        return formulas.expand(self._text, synonyms.expand(self._snapshot, root))


def _correction(snapshot: Snapshot, text: str, refine: str, typing: bool) -> str | None:
    from scova.search.assist.correct import correction

    return correction(snapshot, text, refine, typing)


def _site_languages(snapshot: Snapshot) -> "SiteLanguages":
    from scova.search.ranking.languages.visitor_language import SiteLanguages

    return snapshot.cached(SiteLanguages)


def _first_found(requests: Iterable[Retrieval]) -> list[Matches]:
    for request in requests:
        if found := [matches for retrieve in RETRIEVERS if (matches := retrieve(request))]:
            return found
    return []


def _refined(query: Query, refinement: Query) -> Query:
    roots = [root for root in (query.root, refinement.root) if root is not None]
    order = query if refinement.sort == "relevance" else refinement
    everywhere = query.everywhere or refinement.everywhere
    return Query(side_by_side(roots) if roots else None, order.sort, order.reverse, everywhere, query.any_word)
