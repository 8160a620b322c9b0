"""Which words in these names might a mistyped word stand for?

Names have no vocabulary. But one slip leaves a half of the word as it was, unless it swaps the two middle letters, and
a half can be looked up.
"""

from collections import Counter

import numpy as np

from scova.columns.types import Bytes, Ints, Mask
from scova.index.names.substrings import Substrings

# Of more places than this, only some are read.
_SAMPLED_PLACES = 5000
_BYTES = np.arange(256)
_IS_LATIN, _IS_OTHER_LETTER = (ord("a") <= _BYTES) & (ord("z") >= _BYTES), (_BYTES >= 0x80) & (_BYTES < 0xFF)


def near_words(names: Substrings, word: str, edits: int, among: Mask | None = None) -> Counter[str]:
    """Runs of letters that share a half with the folded word and may be within so many edits, and their counts."""
    half, own = len(word) // 2, word.encode()
    swapped = word[: half - 1] + word[half] + word[half - 1] + word[half + 1 :]
    is_letter = _IS_LATIN if word.isascii() else _IS_OTHER_LETTER
    is_foreign = is_letter & ~np.isin(_BYTES, list(own))
    slack = edits * len(max(word).encode())
    counts: Counter[str] = Counter()
    for piece, step in ((word[:half], 1), (swapped, 1), (word[half:], -1)):
        runs = _runs(
            names.found_text,
            places_in(names, piece.encode(), among),
            len(piece.encode()),
            step,
            is_letter,
            is_foreign,
            len(own),
            slack,
        )
        counts |= Counter({run[::step].decode(errors="replace"): count for run, count in runs.items()})
    return counts


def places_in(names: Substrings, needle: bytes, among: Mask | None) -> Ints:
    """Where the needle starts, in the marked names or with None in all."""
    places = names.find(needle)
    return places if among is None else places[among.take(names.owners(places))]


def _runs(
    text: Bytes, places: Ints, known: int, step: int, is_letter: Mask, is_foreign: Mask, length: int, slack: int
) -> Counter[bytes]:
    """The runs that start with the `known` bytes at these places, or if `step` is -1 end so, written backwards.

    Their length is within `slack` of `length`, and at most `slack` of their bytes are foreign.
    """
    places = places + (known - 1) * (step < 0)
    places = places[~is_letter.take(text.take(places - step))]
    foreign, ended = np.zeros(len(places), np.uint8), []
    for size in range(known, length + slack + 1):
        if not len(places):
            break
        following = text.take(places + step * size)
        goes_on = is_letter.take(following)
        if size >= length - slack:
            ended.append((size, places[~goes_on]))
        foreign += is_foreign.take(following)
        goes_on &= foreign <= slack
        places, foreign = places[goes_on], foreign[goes_on]
    runs: Counter[bytes] = Counter()
    for size, starts in ended:
        stride = len(starts) // _SAMPLED_PLACES + 1
        for run in text.take(starts[::stride, None] + step * np.arange(size)).view(f"S{size}").ravel().tolist():
            runs[run] += stride
    return runs
