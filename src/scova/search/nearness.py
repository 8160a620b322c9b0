"""Where on a page do the query's terms come together, and what is that worth?

Only the leading pages are looked at. Their places are merged into one sorted array, so the work takes the same few
array operations however the pages fall into segments.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from scova.columns.types import Floats, Ints
from scova.indexes.impacts import by_standing
from scova.indexes.standing import STANDING_BITS, STANDINGS, Standing
from scova.search.corpus import Corpus
from scova.search.terms import Term

# For each standing: what a term there gives a passage, and how much of that lasts over the text that it heads.
WORTH = {
    Standing.CHROME: (0.1, 0.0),
    Standing.LINK_LIST: (0.4, 0.0),
    Standing.PROSE: (1.0, 0.0),
    Standing.LEAD: (1.0, 0.0),
    Standing.ANCHORED_LEAD: (1.3, 0.3),
    Standing.TERM: (1.2, 0.3),
    Standing.ANCHORED_TERM: (1.5, 0.3),
    Standing.MINOR_HEADING: (1.5, 0.5),
    Standing.HEADING: (1.5, 0.5),
    Standing.TITLE: (0.9, 0.5),
}
PART_WORTH = 0.7
# The distance in tokens at which a term gives half as much, and the same for what lasts.
HALF_DISTANCE = 8.0
LASTING_HALF_DISTANCE = 150.0
# What the best passage adds to the score, and what terms add that follow each other as they were typed.
PASSAGE_WEIGHT = 0.5
ORDER_WEIGHT = 0.3

MAX_TERMS = 16
_FAR = 1023
# A passage begins at the earliest term within this many tokens of its last.
_PASSAGE_TOKENS = 24
# A key is, from the top: the page's rank, the place, and the term's number.
_TERM_BITS = 4
_RANK_SHIFT = 40

# A term's places on one page: the term, the array that they are in, their range there, and the best of them.
Sighting: TypeAlias = tuple[Term, memoryview, int, int, int]


@dataclass(slots=True)
class Nearness:
    """Per page: what to add to its score, and the first and last token of its best passage, or None."""

    bonus: Floats
    passages: list[tuple[int, int] | None]


def _closeness() -> tuple[Floats, Floats]:
    """What a term gives by its standing, and by `distance << STANDING_BITS | standing` to what follows it."""
    worth = by_standing({standing: worth[0] for standing, worth in WORTH.items()}, PART_WORTH)
    lasting = by_standing({standing: worth[1] for standing, worth in WORTH.items()}, 1.0)
    distance = np.arange(_FAR + 1)[:, None]
    near, far = 1 / (1 + distance / HALF_DISTANCE), 1 / (1 + distance / LASTING_HALF_DISTANCE)
    table = worth * (lasting * far + (1 - lasting) * near)
    table[_FAR] = 0
    return worth, table.ravel()


_WORTH, _CLOSENESS = _closeness()
_NUMBERS = np.arange(MAX_TERMS)[:, None]


def sightings(corpus: Corpus, terms: list[Term], pages: Ints) -> list[list[Sighting | None]]:
    """For each page, each term's places on it."""
    numbers = pages.tolist()
    segments = [corpus.reader_of(page).number for page in numbers]
    seen: list[list[Sighting | None]] = [[] for _ in numbers]
    for term in terms:
        at = term.pages.searchsorted(pages)
        found, rows, places = term.pages.take(at, mode="clip").tolist(), term.rows.take(at, mode="clip"), term.places
        for on_page, page, segment, holder, row in zip(seen, numbers, segments, found, rows.tolist(), strict=True):
            first = row[0]
            on_page.append((term, places[segment], first, first + row[3], first + row[4]) if holder == page else None)
    return seen


def measure(seen: list[list[Sighting | None]], chosen: list[int], weights: list[float]) -> Nearness:
    """`chosen` picks up to MAX_TERMS of the terms, in the order typed, and `weights` has one number for each."""
    chunks, tags, counts, starts, ranks, total = [], [], [], [], [], 0
    widths = [1] * len(chosen)
    for rank, on_page in enumerate(seen):
        start = total
        for number, term in enumerate(chosen):
            if sighting := on_page[term]:
                _, places, first, end, _ = sighting
                chunks.append(places[first:end])
                tags.append(rank + 1 << _RANK_SHIFT | number)
                counts.append(end - first)
                total += end - first
                widths[number] = sighting[0].width
        if total > start:
            starts.append(start)
            ranks.append(rank)
    bonus = np.zeros(len(seen))
    passages: list[tuple[int, int] | None] = [None] * len(seen)
    if not total:
        return Nearness(bonus, passages)

    keys = np.frombuffer(b"".join(chunks), np.uint32).astype(np.int64)
    keys <<= _TERM_BITS
    keys |= np.array(tags).repeat(counts)
    # The keys come in sorted runs, which this kind of sort merges.
    keys.sort(kind="stable")
    terms = keys & (MAX_TERMS - 1)
    keys >>= _TERM_BITS

    # For each term and each place: how far back the term last stood, and how.
    latest = keys * (terms == _NUMBERS[: len(chosen)])
    np.maximum.accumulate(latest, axis=1, out=latest)
    latest ^= STANDINGS - 1
    behind = np.subtract(keys | (STANDINGS - 1), latest, out=latest)
    worth = _CLOSENESS.take(behind, mode="clip")
    worth *= np.array(weights)[:, None]

    # The index counts down in the low bits, so that the greatest number is the earliest of the best passages.
    ranked = (worth.sum(axis=0) * 2**16).astype(np.int64) << 32
    ranked -= np.arange(total)
    best = np.maximum.reduceat(ranked, starts)
    ends = -best & 0xFFFFFFFF
    bonus[ranks] = (best + ends) * (PASSAGE_WEIGHT / 2**48)
    bonus += _order_bonus(keys, terms, widths, weights, len(seen))

    distances = behind.take(ends, axis=1) >> STANDING_BITS
    lengths = (distances * (distances <= _PASSAGE_TOKENS)).max(axis=0).tolist()
    last_tokens = ((keys.take(ends) & 0xFFFFFFFF) >> STANDING_BITS).tolist()
    for rank, last, length in zip(ranks, last_tokens, lengths, strict=True):
        passages[rank] = (last - length, last)
    return Nearness(bonus, passages)


def _order_bonus(keys: Ints, terms: Ints, widths: list[int], weights: list[float], page_count: int) -> Floats:
    tokens = keys >> STANDING_BITS
    close = (tokens[1:] - tokens[:-1] <= np.array(widths).take(terms[:-1])) & (terms[1:] - terms[:-1] == 1)
    at = close.nonzero()[0]
    keys, pair_count = keys.take(at), len(weights) - 1
    cells = ((keys >> (_RANK_SHIFT - _TERM_BITS)) - 1) * pair_count + terms.take(at)
    mentions = np.bincount(cells, _WORTH.take(keys & (STANDINGS - 1)), page_count * pair_count)
    pair_weights = [ORDER_WEIGHT * min(pair) for pair in pairwise(weights)]
    return ((mentions / (mentions + 1)).reshape(page_count, pair_count) * pair_weights).sum(axis=1)
