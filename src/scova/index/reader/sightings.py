"""Where do a query's terms stand on the few pages that lead? Only their places are decoded, all in one go."""

from typing import TypeAlias

import numpy as np

from scova.columns.spans import offsets_of
from scova.columns.types import Ints
from scova.index.postings.impacts import best_places, places_in
from scova.index.postings.places import as_places
from scova.index.reader.all_segments import AllSegments
from scova.index.reader.terms import Term
from scova.index.segment import Segment

# A term on one page: the term, its places there, the index of the first in its `spans`, and which is the best.
Sighting: TypeAlias = tuple[Term, memoryview, int, int]


def sightings(
    index: AllSegments, terms: list[Term], pages: Ints, segments: list[Segment]
) -> dict[Term, list[Sighting | None]]:
    """Each term on each of the pages, which lie in these segments."""
    found: dict[Term, list[Sighting | None]] = {term: [None] * len(pages) for term in terms}
    # The term, the page's rank and the index of its first place; and its steps or its places.
    stored, steps, summed, places = [], [], [], []
    for term in terms:
        at, own = term.pages.searchsorted(pages), term.own_places
        held = (term.pages.take(at, mode="clip") == pages).nonzero()[0]
        for rank, (first, count) in zip(held.tolist(), places_in(term.rows.take(at.take(held))), strict=True):
            if own is None:
                stored.append((term, rank, first))
                steps.append(segments[rank].postings.steps_from(first, count))
            else:
                summed.append((term, rank, first))
                places.append(own[first : first + count])
    if stored:
        page_starts = index.page_tokens.take(pages).take([rank for _, rank, _ in stored])
        counts = np.array(list(map(len, steps)))
        _fill(found, stored, *as_places(np.frombuffer(b"".join(steps), np.uint16), counts, page_starts))
    if summed:
        _fill(found, summed, np.frombuffer(b"".join(places), np.uint32), offsets_of(np.array(list(map(len, places)))))
    return found


def _fill(
    found: dict[Term, list[Sighting | None]], owners: list[tuple[Term, int, int]], places: Ints, bounds: Ints
) -> None:
    view, bests, starts = places.data, best_places(places, bounds[:-1]).tolist(), bounds.tolist()
    for (term, rank, first), start, end, best in zip(owners, starts, starts[1:], bests, strict=False):
        found[term][rank] = term, view[start:end], first, best - start
