"""Which pinned files and outside URLs answer a query? Pinned pages are hits of `retrievers.pages`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from scova.fields.table import SORTED_BY
from scova.search.fields.columns import keys_descend
from scova.search.fields.facets import count_facets
from scova.search.presentation import facets
from scova.search.ranking.pins import FIRST_PIN_KEY, pinned_page, pins_for
from scova.search.results import Facets, Hit
from scova.search.retrievers.interface import Retrieval
from scova.search.retrievers.pin_targets import PinTarget, pinned_targets


def retrieve(request: Retrieval) -> "PinMatches | None":
    root = request.query.root
    targets = pinned_targets(request.snapshot, root) if root is not None else {}
    return PinMatches(request, targets, len(targets)) if targets else None


@dataclass(slots=True)
class PinMatches:
    request: Retrieval
    # By the pin's place among those of the query.
    targets: dict[int, PinTarget]
    total: int
    has_exact: bool = True

    def top(self, count: int) -> "TopPins":
        query = self.request.query
        if query.sort == "relevance":
            keyed = [(self._key_among_pages(place), target) for place, target in self.targets.items()]
        else:
            field = SORTED_BY[query.sort].name
            keyed = [
                (it.table.columns[field].merge_keys(it.own_row, query.reverse)[0], it) for it in self.targets.values()
            ]
            keyed.sort(key=lambda pair: pair[0], reverse=keys_descend(query))
        return TopPins(keyed[:count], [1.0] * len(keyed[:count]))

    def facets(self) -> Facets:
        return reduce(facets.add, (count_facets(it.table.columns, it.own_row) for it in self.targets.values()))

    def _key_among_pages(self, place: int) -> float:
        """Just behind the pages that were pinned before it."""
        request = self.request
        assert request.query.root is not None
        earlier = pins_for(request.snapshot, request.query.root)[0][:place]
        pages = {pinned_page(request.snapshot, pin.url) for pin in earlier}.intersection(request.pinned)
        return FIRST_PIN_KEY + len(pages) - 0.5


@dataclass(slots=True)
class TopPins:
    keyed: list[tuple[Any, PinTarget]]
    scores: list[float]

    def merge_keys(self) -> list[Any]:
        return [key for key, _ in self.keyed]

    def hits(self, ranks: Sequence[int]) -> list[Hit]:
        hits = [self.keyed[rank][1].hit() for rank in ranks]
        for hit, rank in zip(hits, ranks, strict=True):
            hit.score, hit.pinned = self.scores[rank], True
        return hits
