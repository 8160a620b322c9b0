"""Which files answer a query by their names, and in what order?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from scova.search.presentation import facets
from scova.search.results import Facets, Hit
from scova.search.retrievers.interface import Request
from scova.search.retrievers.names import FileMatches, find
from scova.search.rewriting.relaxing import loosen


def retrieve(request: Request) -> "NameMatches | None":
    snapshot, query, attempt = request.snapshot, request.query, request.attempt
    if not any(source.names for source in snapshot.sources):
        return None
    root = loosen(attempt.typed, whole_terms=True) if attempt.loose else attempt.root
    files = find(snapshot, query if root is query.root else replace(query, root=root), lambda: request.found_pages)
    return None if files is None else NameMatches(files, query.sort, files.total)


@dataclass(slots=True)
class NameMatches:
    files: FileMatches
    sort: str
    total: int

    def top(self, count: int) -> "TopFiles":
        return TopFiles(self.files, self.sort, count)

    def facets(self) -> Facets:
        return reduce(facets.add, self.files.facets())


class TopFiles:
    def __init__(self, files: FileMatches, sort: str, count: int) -> None:
        self._files, self._sort, self._ranked = files, sort, files.top(count)
        self.scores = [it.score for it in self._ranked]

    def hits(self, ranks: Sequence[int]) -> list[Hit]:
        return [self._files.hit(self._ranked[rank]) for rank in ranks]

    def merge_keys(self) -> list[Any]:
        if self._sort == "relevance":
            return [-score / rank for rank, score in enumerate(self.scores, 1)]
        return [it.key for it in self._ranked]
