"""Which files answer a query by their names, and in what order?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from scova.query.tree import And, Node, Query
from scova.search.presentation import facets
from scova.search.results import Facets, Hit
from scova.search.retrievers.interface import Retrieval
from scova.search.retrievers.names import FileMatches, find
from scova.search.retrievers.pin_targets import pinned_targets
from scova.search.rewriting.relaxing import loosen

# Where nothing has every word of a plain query, so many files that have some of them are hits.
MAX_PARTIAL_MATCHES = 20


def retrieve(request: Retrieval) -> "NameMatches | None":
    attempt = request.attempt
    if not any(source.names for source in request.snapshot.sources):
        return None
    root = loosen(attempt.typed, whole_terms=True) if attempt.loose else attempt.root
    files = _narrowed(request, root)
    if files is None:
        return _partial_matches(request) if attempt.plain and not request.has_every_word else None
    request.has_every_word = True
    if (files := _unpinned(request, files)) is None:
        return None
    exact = None if attempt.exact is None else files if attempt.exact is root else _narrowed(request, attempt.exact)
    return NameMatches(files, exact, request.query.sort, files.total, exact is not None)


def _partial_matches(request: Retrieval) -> "NameMatches | None":
    """They are chosen before any narrowing or other order, which then show a part of the same list."""
    root = request.attempt.root
    if (loose := loosen(root, whole_terms=True)) == root or (request.narrowing and _matching(request, Query(root))):
        return None
    every = _matching(request, Query(loose))
    files = every if request.narrowing is None and request.query.sort == "relevance" else _narrowed(request, loose)
    if every is None or files is None or (few := files.only(every.top(MAX_PARTIAL_MATCHES))) is None:
        return None
    if (few := _unpinned(request, few)) is None:
        return None
    return NameMatches(few, None, request.query.sort, few.total, False)


def _unpinned(request: Retrieval, files: FileMatches) -> FileMatches | None:
    """A pinned file is a hit of `retrievers.pins`."""
    targets = pinned_targets(request.snapshot, request.query.root) if request.query.root is not None else {}
    return files.without([(it.names, it.row) for it in targets.values()]) if targets else files


def _narrowed(request: Retrieval, root: Node) -> FileMatches | None:
    root = root if request.narrowing is None else And((root, request.narrowing), written=True)
    return _matching(request, request.query if root is request.query.root else replace(request.query, root=root))


def _matching(request: Retrieval, query: Query) -> FileMatches | None:
    return find(request.snapshot, query, lambda: request.found_pages)


@dataclass(slots=True)
class NameMatches:
    files: FileMatches
    exact: FileMatches | None
    sort: str
    total: int
    has_exact: bool

    def top(self, count: int) -> "TopFiles":
        return TopFiles(self, count)

    def facets(self) -> Facets:
        return reduce(facets.add, self.files.facets())


class TopFiles:
    def __init__(self, matches: NameMatches, count: int) -> None:
        self._matches, self._ranked = matches, matches.files.top(count)
        self.scores = [it.score for it in self._ranked]

    def hits(self, ranks: Sequence[int]) -> list[Hit]:
        files, exact = self._matches.files, self._matches.exact
        hits = [files.hit(self._ranked[rank]) for rank in ranks]
        for hit, rank in zip(hits, ranks if exact is not files else (), strict=False):
            hit.exact = exact is not None and exact.only([self._ranked[rank]]) is not None
        return hits

    def merge_keys(self) -> list[Any]:
        if self._matches.sort == "relevance":
            return [-score / rank for rank, score in enumerate(self.scores, 1)]
        return [it.key for it in self._ranked]
