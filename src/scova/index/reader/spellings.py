"""Which segments may hold a word: whole, as two words side by side, or as the start of a longer one?

Every plain query asks, so each answer takes one quick look-up in each segment. Menus and dead pages may be behind an
answer: the caller checks the content.
"""

from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np

from scova.columns.recent import Recent
from scova.index.postings.impacts import VARIANT_BITS
from scova.index.postings.neighbours import cut_finder, joined_key
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot
from scova.index.term_keys import word_key

# A word is common if one segment's content has it so often. Such words are compared by their first bytes.
_COMMON_TOKENS, _COMPARED_BYTES = 3, 16
_REMEMBERED_ANSWERS = 20_000

Method = TypeVar("Method", bound=Callable[..., Any])


def _remembered(method: Method) -> Method:
    @wraps(method)
    def answer(spellings: "Spellings", *arguments: Hashable) -> Any:
        known = spellings._recent.get(key := (method, arguments))
        return spellings._recent.add(key, method(spellings, *arguments), 1) if known is None else known

    return cast(Method, answer)


class Spellings:
    """Get it with `snapshot.cached(Spellings)`. A segment is named by its index in `snapshot.segments`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._segments = snapshot.segments
        self._recent: Recent[Any] = Recent(_REMEMBERED_ANSWERS)
        self._cut_finders = list(enumerate(cut_finder(segment.weights.neighbours) for segment in self._segments))
        self._word_finders = list(enumerate(segment.postings.find_word for segment in self._segments))

    @_remembered
    def whole(self, word: str) -> list[int]:
        key = word_key(word)
        return [number for number, find_word in self._word_finders if find_word(key) >= 0]

    @_remembered
    def apart(self, word: str) -> list[tuple[int, tuple[str, str], bool]]:
        """Each segment and two words that spell this one, and whether a hyphen joins them there."""
        data = word.encode("utf-8", "replace")
        key, found = joined_key(data), []
        for number, find_cuts in self._cut_finders:
            for cut, hyphenated in find_cuts(key):
                if cut < len(data):
                    pair = data[:cut].decode(errors="replace"), data[cut:].decode(errors="replace")
                    found.append((number, pair, hyphenated))
        return found

    @_remembered
    def count_pages(self, word: str, enough: int) -> int:
        """About how many live pages have the word, or its stem, in their content. Counting stops at `enough`."""
        key, count = word_key(word), 0
        for number, find_word in self._word_finders:
            if (known := find_word(key)) >= 0 and (count := count + _pages(self._segments[number], known)) >= enough:
                break
        return count

    @_remembered
    def begins_a_common_word(self, prefix: str) -> bool:
        start, words = prefix.encode("utf-8", "replace")[:_COMPARED_BYTES], self._common_words
        after = int(words.searchsorted(start, "right"))
        return after < len(words) and words.item(after).startswith(start)

    @cached_property
    def _common_words(self) -> np.ndarray:
        tables = [np.empty((0, _COMPARED_BYTES), np.uint8)]
        for segment in self._segments:
            words, columns = segment.positions.words, np.arange(_COMPARED_BYTES, dtype=np.int32)
            common = np.flatnonzero(segment.weights.postings.content_counts.whole() >= _COMMON_TOKENS)
            starts, terminators = words.offsets[common], words.offsets[common + 1] - 1
            tables.append(words.data.take(np.minimum(starts[:, None] + columns, terminators[:, None])))
        # Each segment's are sorted, and this kind of sort only has to merge them.
        return np.sort(np.concatenate(tables).view(f"S{_COMPARED_BYTES}").ravel(), kind="stable")


def _pages(segment: Segment, known: int) -> int:
    reader, count = segment.postings, 0
    for spelling in reader.spellings_of(known):
        if spelling >= 0:
            pages = reader.pages_of(spelling >> VARIANT_BITS)
            count += len(pages) if segment.live is None else int(np.count_nonzero(segment.live.take(pages)))
    return count
