"""Where on a page do the query's terms come together, and what is that worth?

Only the leading pages are looked at. Their places are merged into one sorted array, so the work takes the same few
array operations however the pages fall into segments.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from scova.columns.types import Floats, Ints
from scova.index.postings.roles import ROLE_BITS, ROLES, TextRole, by_role
from scova.index.reader.sightings import Sighting

# For each role: what a term there gives a passage, and how much of that lasts over the text that it heads.
WORTH = {
    TextRole.CHROME: (0.1, 0.0),
    TextRole.LINK_LIST: (0.4, 0.0),
    TextRole.PROSE: (1.0, 0.0),
    TextRole.LEAD: (1.0, 0.0),
    TextRole.ANCHORED_LEAD: (1.3, 0.3),
    TextRole.TERM: (1.2, 0.3),
    TextRole.ANCHORED_TERM: (1.5, 0.3),
    TextRole.MINOR_HEADING: (1.5, 0.5),
    TextRole.HEADING: (1.5, 0.5),
    TextRole.TITLE: (0.9, 0.5),
    TextRole.STRESSED: (1.0, 0.0),
    TextRole.ANCHORED_PROSE: (1.2, 0.0),
}
PART_WORTH = 0.7
# The distance in tokens at which a term gives half as much, and the same for what lasts.
HALF_DISTANCE = 5.0
LASTING_HALF_DISTANCE = 150.0
# What the best passage adds to the score, and what terms add that follow each other as they were typed.
PASSAGE_WEIGHT = 0.5
ORDER_WEIGHT = 0.3

MAX_TERMS = 16
MAX_PAGES = 30
# Of one term on one page.
_MAX_PLACES = 2048
_FAR = 1023
# A passage begins at the earliest term within this many tokens of its last.
_PASSAGE_TOKENS = 24
# A key is, from the top: the page's rank, room for a term's number, the place, and the term's number.
# Ranks and numbers count from 1.
_TERM_BITS = MAX_TERMS.bit_length()
_OWNERS = 1 << _TERM_BITS
_PLACE_BITS = 32
_RANK_SHIFT = _PLACE_BITS + 2 * _TERM_BITS

# The place at which it ends, and how many tokens before that it begins. A page with none ends at 0, which is chrome.
Passage: TypeAlias = tuple[int, int]
NO_PASSAGE: Passage = (0, 0)


def _closeness() -> tuple[Floats, Floats]:
    """What a term gives by its role, and to what follows it by `distance << ROLE_BITS | ~role`."""
    worth = by_role({role: worth[0] for role, worth in WORTH.items()}, PART_WORTH)
    lasting = by_role({role: worth[1] for role, worth in WORTH.items()}, 1.0)
    distance = np.arange(_FAR + 1)[:, None]
    near, far = 1 / (1 + distance / HALF_DISTANCE), 1 / (1 + distance / LASTING_HALF_DISTANCE)
    table = worth * (lasting * far + (1 - lasting) * near)
    table[_FAR] = 0
    return worth, table[:, ::-1].ravel()


_WORTH, _CLOSENESS = _closeness()
_NUMBERS = np.arange(MAX_TERMS + 1)[:, None]
_TAGS = _NUMBERS + (np.arange(1, MAX_PAGES + 1) << _RANK_SHIFT)
_NOWHERE = memoryview(b"")


def measure(
    seen: list[list[Sighting | None]], weights: list[float], widths: list[int]
) -> tuple[Floats, Iterator[Passage]]:
    """For each of up to MAX_PAGES pages, what to add to its score, and its best passage.

    The arguments have an entry for each of up to MAX_TERMS terms, in the order typed.
    """
    page_count = len(seen[0])
    chunks = [sighting[1] if sighting else _NOWHERE for of_term in seen for sighting in of_term]
    counts = list(map(len, chunks))
    if max(counts) > _MAX_PLACES:
        chunks = [chunk[:_MAX_PLACES] for chunk in chunks]
        counts = list(map(len, chunks))
    # Each page starts with a place that belongs to no term, so that none is empty.
    keys = np.frombuffer(b"".join([bytes(4 * page_count), *chunks]), np.uint32).astype(np.int64)
    keys <<= _TERM_BITS
    keys |= _TAGS[: len(seen) + 1, :page_count].repeat([1] * page_count + counts)
    # Each term's keys are sorted, and this kind of sort only merges them.
    keys.sort(kind="stable")
    starts = keys.searchsorted(_TAGS[0, :page_count])
    owners = keys & (_OWNERS - 1)
    keys >>= _TERM_BITS

    # For each term and each place: how far back the term last stood, and with what role.
    latest = (owners == _NUMBERS[1 : len(seen) + 1]) * keys
    np.maximum.accumulate(latest, axis=1, out=latest)
    tokens = keys | (ROLES - 1)
    behind = np.subtract(tokens, latest, out=latest)
    worth = np.array([weight * 2**16 for weight in weights]).dot(_CLOSENESS.take(behind, mode="clip"))

    # The index counts down in the low bits, so that the greatest number is the earliest of the best passages.
    ranked = worth.astype(np.int64)
    ranked <<= 32
    ranked -= np.arange(len(ranked))
    best = np.maximum.reduceat(ranked, starts)
    ends = -best & 0xFFFFFFFF
    bonus = (best + ends) * (PASSAGE_WEIGHT / 2**48)
    _add_for_order(bonus, keys, tokens, owners, weights, widths)

    distances = behind.take(ends, 1) >> ROLE_BITS
    distances *= distances < _PASSAGE_TOKENS
    lasts = keys.take(ends).astype(np.uint32).tolist()
    return bonus, zip(lasts, np.maximum.reduce(distances).tolist(), strict=True)


def _add_for_order(
    bonus: Floats, keys: Ints, tokens: Ints, owners: Ints, weights: list[float], widths: list[int]
) -> None:
    """`tokens` are the keys with their roles made alike."""
    reach = ROLES if max(widths) == 1 else ROLES * np.array([0, *widths]).take(owners[:-1])
    at = ((tokens[1:] - tokens[:-1] <= reach) & (owners[1:] - owners[:-1] == 1)).nonzero()[0]
    if len(at):
        keys = keys.take(at)
        cells = keys >> _PLACE_BITS | owners.take(at)
        mentions = np.bincount(cells, _WORTH.take(keys & (ROLES - 1)), (len(bonus) + 1) * _OWNERS)
        by_pair = mentions.reshape(-1, _OWNERS)[1:, 1 : len(weights)]
        bonus += (by_pair / (by_pair + 1)).dot([ORDER_WEIGHT * min(pair) for pair in pairwise(weights)])
