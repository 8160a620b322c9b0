"""Where on a page do the query's terms come together, and what is that worth?

Only the leading pages are looked at. Their places are merged into one sorted array, so the work takes the same few
array operations however the pages fall into segments.
"""

from itertools import pairwise
from typing import TypeAlias

import numpy as np

from scova.columns.types import Floats, Ints
from scova.indexes.impacts import by_standing
from scova.indexes.standing import STANDING_BITS, STANDINGS, Standing
from scova.search.corpus import Reader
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
    Standing.STRESSED: (1.0, 0.0),
    Standing.ANCHORED_PROSE: (1.2, 0.0),
}
PART_WORTH = 0.7
# The distance in tokens at which a term gives half as much, and the same for what lasts.
HALF_DISTANCE = 5.0
LASTING_HALF_DISTANCE = 150.0
# What the best passage adds to the score, and what terms add that follow each other as they were typed.
PASSAGE_WEIGHT = 0.5
ORDER_WEIGHT = 0.3

MAX_TERMS = 16
# Of one term on one page.
_MAX_PLACES = 2048
_FAR = 1023
# A passage begins at the earliest term within this many tokens of its last.
_PASSAGE_TOKENS = 24
# A key is, from the top: the page's rank, the place, and the term's number.
_TERM_BITS = 4
_RANK_SHIFT = 40

# A term's places on one page: the term, the array that they are in, their range there, and the best of them.
Sighting: TypeAlias = tuple[Term, memoryview, int, int, int]
# Its first and last token.
Passage: TypeAlias = tuple[int, int]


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


def sightings(terms: list[Term], pages: Ints, readers: list[Reader]) -> list[list[Sighting]]:
    """For each page, the places of the terms that it holds."""
    numbers = pages.tolist()
    seen: list[list[Sighting]] = [[] for _ in numbers]
    for term in terms:
        at, places = term.pages.searchsorted(pages), term.places
        holders, rows = term.pages.take(at, mode="clip").tolist(), term.rows.take(at, mode="clip").tolist()
        for on_page, page, reader, holder, row in zip(seen, numbers, readers, holders, rows, strict=True):
            if holder == page:
                first, _, _, count, best, _, _ = row
                on_page.append((term, places[reader.number], first, first + count, first + best))
    return seen


def measure(seen: list[list[Sighting]], terms: list[Term], weights: list[float]) -> tuple[Floats, list[Passage | None]]:
    """For each page, what to add to its score, and its best passage. Up to MAX_TERMS `terms`, as typed, count."""
    numbers = {term: number for number, term in enumerate(terms)}
    chunks, tags, starts, ranks, total = [], [], [], [], 0
    for rank, on_page in enumerate(seen):
        start, tag = total, (rank + 1) << _RANK_SHIFT
        for term, places, first, end, _ in on_page:
            if term in numbers:
                if end - first > _MAX_PLACES:
                    end = first + _MAX_PLACES
                chunks.append(places[first:end])
                tags.append(tag + numbers[term])
                total += end - first
        if total > start:
            starts.append(start)
            ranks.append(rank)
    bonus = np.zeros(len(seen))
    passages: list[Passage | None] = [None] * len(seen)
    if not total:
        return bonus, passages

    keys = np.frombuffer(b"".join(chunks), np.uint32).astype(np.int64)
    keys <<= _TERM_BITS
    keys |= np.array(tags).repeat(list(map(len, chunks)))
    # The keys come in sorted runs, which this kind of sort merges.
    keys.sort(kind="stable")
    owners = keys & (MAX_TERMS - 1)
    keys >>= _TERM_BITS

    # For each term and each place: how far back the term last stood, and with what standing.
    latest = np.where(owners == _NUMBERS[: len(terms)], keys ^ (STANDINGS - 1), 0)
    np.maximum.accumulate(latest, axis=1, out=latest)
    behind = np.subtract(keys | (STANDINGS - 1), latest, out=latest)
    worth = np.dot([weight * 2**16 for weight in weights], _CLOSENESS.take(behind, mode="clip"))

    # The index counts down in the low bits, so that the greatest number is the earliest of the best passages.
    ranked = worth.astype(np.int64)
    ranked <<= 32
    ranked -= np.arange(total)
    best = np.maximum.reduceat(ranked, starts)
    ends = -best & 0xFFFFFFFF
    bonus[ranks] = (best + ends) * (PASSAGE_WEIGHT / 2**48)
    _add_for_order(bonus, keys, owners, terms, weights)

    for rank, key, distances in zip(ranks, keys.take(ends).tolist(), behind.take(ends, 1).T.tolist(), strict=True):
        last, length = (key & 0xFFFFFFFF) >> STANDING_BITS, 0
        for distance in distances:
            if length < distance < _PASSAGE_TOKENS << STANDING_BITS:
                length = distance
        passages[rank] = (last - (length >> STANDING_BITS), last)
    return bonus, passages


def _add_for_order(bonus: Floats, keys: Ints, owners: Ints, terms: list[Term], weights: list[float]) -> None:
    tokens, widths = keys >> STANDING_BITS, [term.width for term in terms]
    reach = 1 if max(widths) == 1 else np.array(widths).take(owners[:-1])
    at = ((tokens[1:] - tokens[:-1] <= reach) & (owners[1:] - owners[:-1] == 1)).nonzero()[0]
    if len(at):
        keys, pair_count = keys.take(at), len(terms) - 1
        cells = ((keys >> (_RANK_SHIFT - _TERM_BITS)) - 1) * pair_count + owners.take(at)
        mentions = np.bincount(cells, _WORTH.take(keys & (STANDINGS - 1)), len(bonus) * pair_count)
        bonus += (
            (mentions / (mentions + 1))
            .reshape(-1, pair_count)
            .dot([ORDER_WEIGHT * min(pair) for pair in pairwise(weights)])
        )
