"""Which words is a run of Thai, Lao, Khmer or Burmese made of? The site's own text decides, with no dictionary.

The split is the one whose pieces are commonest there. A piece that takes a letter from the next word is rarer than the
word itself, so cuts fall between words.
"""

from collections.abc import Sequence
from math import log

from scova.text.dictionary import CountRuns, Span

# Two pieces are likelier than one if their counts, multiplied, are this many times its count.
_PIECE_COST = log(2_000)
# A single letter stands everywhere, and is as good as a piece that the site has once in so many times.
_LETTER_COST = _PIECE_COST + log(2)
_WORD_TOKENS, _LEAST_SHARE_IN_WORDS = 3, 0.5
_MAX_TOKENS = 200


def likeliest_words(tokens: Sequence[str], count_runs: CountRuns) -> list[Span]:
    """Ranges of the tokens. A word that the site lacks stays whole, or its letters would be found anywhere."""
    if not _WORD_TOKENS < len(tokens) <= _MAX_TOKENS:
        return [(0, len(tokens))] if tokens else []
    counts = count_runs(tokens)
    best: list[tuple[float, list[Span]]] = [(0.0, [])] * (len(tokens) + 1)
    for start in reversed(range(len(tokens))):
        costs = [(length, max(_PIECE_COST - log(count), 1)) for length, count in enumerate(counts[start]) if count]
        cost, end = min(
            (cost + best[start + length][0], start + length) for length, cost in [(1, _LETTER_COST), *costs]
        )
        best[start] = cost, [(start, end), *best[end][1]]
    words = best[0][1]
    in_words = sum(end - start for start, end in words if end - start >= _WORD_TOKENS)
    return words if in_words >= _LEAST_SHARE_IN_WORDS * len(tokens) else [(0, len(tokens))]
