"""Which words of the content go on from a prefix, and which are the likeliest after the words before it?"""

from collections import Counter

import numpy as np

from scova.columns.types import Ints, Mask
from scova.search.assist.lexicon import Lexicon

CONTEXT_WORDS = 4
# Each segment offers this many times the limit, since the best overall need not be the best in any.
_SPARE = 4


def likeliest_endings(found: list[Lexicon], words: list[str], in_a_row: int, limit: int) -> list[str]:
    """First the words that follow the one before, then, unless they must, those that share a page with it."""
    prefix, before = words[-1], words[:-1][-CONTEXT_WORDS:]
    following: Counter[str] = Counter()
    for lexicon in found if before else []:
        following.update(_commonest_after(lexicon, prefix, before, max(in_a_row, 1), _SPARE * limit))
    anywhere: Counter[str] = Counter()
    for lexicon in found if len(following) < limit and not (in_a_row and before) else []:
        anywhere.update(_commonest(lexicon, prefix, before, _SPARE * limit))
    ranked = dict.fromkeys(commonest_first(following, limit + 1) + commonest_first(anywhere, limit + 1))
    return [word for word in ranked if len(word) > 1][:limit]


def _commonest(lexicon: Lexicon, prefix: str, before: list[str], limit: int) -> dict[str, int]:
    words = lexicon.starting_with(prefix)
    if not words:
        return {}
    return _top(lexicon, words, lexicon.counts(words, _pages_with(lexicon, before) if before else None), limit)


def _commonest_after(lexicon: Lexicon, prefix: str, before: list[str], in_a_row: int, limit: int) -> dict[str, int]:
    tokens, words = lexicon.positions, lexicon.starting_with(prefix)
    positions = row_ends(lexicon, before[-in_a_row:], before) + 1
    positions = positions[positions < tokens.token_count]
    positions = positions[tokens.continue_block(positions) & lexicon.in_content(positions)]
    following = tokens.words_at(positions)
    following = following[(following >= words.start) & (following < words.stop)]
    return _top(lexicon, words, np.bincount(following.astype(np.intp) - words.start), limit)


def _top(lexicon: Lexicon, words: range, counts: Ints, limit: int) -> dict[str, int]:
    held = counts.nonzero()[0]
    best = held[np.argsort(-counts[held], kind="stable")[:limit]]
    return dict(zip(lexicon.words.take(best + words.start).tolist(), counts[best].tolist(), strict=True))


def row_ends(lexicon: Lexicon, row: list[str], required: list[str]) -> Ints:
    """Where these words end, wherever they stand in a row in the content of a page that has the required words."""
    positions = lexicon.places(row[-1])
    for back, word in enumerate(reversed(row[:-1])):
        positions = positions[_follows(lexicon, positions - back, word)]
    return (
        positions
        if row == required
        else positions[_pages_with(lexicon, required)[lexicon.positions.pages_of(positions)]]
    )


def _pages_with(lexicon: Lexicon, words: list[str]) -> Mask:
    page_tokens = lexicon.positions.page_tokens
    return np.logical_and.reduce([np.diff(lexicon.places(word).searchsorted(page_tokens)) > 0 for word in words])


def _follows(lexicon: Lexicon, positions: Ints, word: str) -> Mask:
    """Whether the token before each position, in the same block, is this word."""
    number, previous = lexicon.number(word), lexicon.positions.words_at(np.maximum(positions - 1, 0))
    return (previous == (-1 if number is None else number)) & lexicon.positions.continue_block(positions)


def commonest_first(counts: Counter[str], limit: int) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], word))[:limit]
