"""Which segments may hold a word: whole, as two words side by side, or as the start of a longer one?

Every plain query asks, so each answer takes one quick look-up in each segment. Menus and dead pages may be behind an
answer: the caller checks the content.
"""

from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np

from scova.columns.recent import Recent, RecentShare
from scova.index.postings.impacts import VARIANT_BITS, VARIANT_MASK
from scova.index.postings.neighbours import cut_finder, joined_key
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot
from scova.index.term_keys import word_key
from scova.index.views.view import View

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
    """Get it with `snapshot.cached(Spellings)`. A segment is named by its index in `snapshot.segments`.

    A view asks the public snapshot's, which remembers for all people, and looks only in its private segments itself.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._segments, self._common_words = snapshot.segments, snapshot.shared(_CommonWords)
        self._recent: Recent[Any] = snapshot.shared(_room_for_answers)
        self._public: Spellings | None = None
        self._is_view, first = isinstance(snapshot, View), 0
        if isinstance(snapshot, View):
            self._recent = RecentShare(self._recent)
            if snapshot.has_all_public:
                self._public, first = snapshot.public().cached(Spellings), len(snapshot.public().segments)
        finders = snapshot.shared(_Finders)
        self._finders = [(number, *finders[it.base]) for number, it in enumerate(self._segments[first:], first)]

    @_remembered
    def whole(self, word: str) -> list[int]:
        key = word_key(word)
        found = [number for number, find_word, _ in self._finders if find_word(key) >= 0]
        return self._public.whole(word) + found if self._public else found

    @_remembered
    def apart(self, word: str) -> list[tuple[int, tuple[str, str], bool]]:
        """Each segment and two words that spell this one, and whether a hyphen joins them there."""
        data = word.encode("utf-8", "replace")
        key, found = joined_key(data), self._public.apart(word)[:] if self._public else []
        for number, _, find_cuts in self._finders:
            for cut, hyphenated in find_cuts(key):
                if cut < len(data):
                    pair = data[:cut].decode(errors="replace"), data[cut:].decode(errors="replace")
                    found.append((number, pair, hyphenated))
        return found

    @_remembered
    def count_pages(self, word: str, enough: int) -> int:
        """About how many live pages have the word, or its stem, in their content. Counting stops at `enough`."""
        if (count := self._public.count_pages(word, enough) if self._public else 0) >= enough:
            return count
        key = word_key(word)
        for number, find_word, _ in self._finders:
            if (known := find_word(key)) < 0 or (self._is_view and not _is_live(self._segments[number], known)):
                continue
            if (count := count + _pages(self._segments[number], known)) >= enough:
                break
        return count

    @_remembered
    def begins_a_common_word(self, prefix: str) -> bool:
        if self._public and self._public.begins_a_common_word(prefix):
            return True
        if not self._common_words.begin_with(prefix):
            return False
        # The words of pages that it does not see must decide nothing for a view.
        return not self._is_view or any(_begins_a_common_word(self._segments[it[0]], prefix) for it in self._finders)


class _Finders(dict[int, tuple[Callable[[int], int], Callable[[int], Any]]]):
    """By a segment's base: how a word is looked up in it, and how two words side by side are."""

    def __init__(self, shared: Snapshot) -> None:
        self.update({it.base: (it.postings.find_word, cut_finder(it.weights.neighbours)) for it in shared.segments})


class _CommonWords:
    def __init__(self, shared: Snapshot) -> None:
        self._segments = shared.segments

    def begin_with(self, prefix: str) -> bool:
        start, words = prefix.encode("utf-8", "replace")[:_COMPARED_BYTES], self._words
        after = int(words.searchsorted(start, "right"))
        return after < len(words) and words.item(after).startswith(start)

    @cached_property
    def _words(self) -> np.ndarray:
        tables = [np.empty((0, _COMPARED_BYTES), np.uint8)]
        for segment in self._segments:
            words, columns = segment.positions.words, np.arange(_COMPARED_BYTES, dtype=np.int32)
            common = np.flatnonzero(segment.weights.postings.content_counts.whole() >= _COMMON_TOKENS)
            starts, terminators = words.offsets[common], words.offsets[common + 1] - 1
            tables.append(words.data.take(np.minimum(starts[:, None] + columns, terminators[:, None])))
        # Each segment's are sorted, and this kind of sort only has to merge them.
        return np.sort(np.concatenate(tables).view(f"S{_COMPARED_BYTES}").ravel(), kind="stable")


def _room_for_answers(shared: Snapshot) -> Recent[Any]:
    return Recent(_REMEMBERED_ANSWERS)


def _begins_a_common_word(segment: Segment, prefix: str) -> bool:
    words = segment.positions.words_starting(prefix)
    longer = words[segment.positions.word_number(prefix) is not None :]
    return len(longer) > 0 and bool(segment.positions.content_counts(longer, segment.live).max() >= _COMMON_TOKENS)


def _is_live(segment: Segment, known: int) -> bool:
    """Whether a live page has this very word, and not just its stem."""
    if segment.live is None:
        return True
    for spelling in (it for it in segment.postings.spellings_of(known) if it >= 0):
        pages, rows, _ = segment.postings.postings_of(spelling >> VARIANT_BITS)
        if (rows["variants"][segment.live.take(pages)] & 1 << (spelling & VARIANT_MASK)).any():
            return True
    return False


def _pages(segment: Segment, known: int) -> int:
    reader, count = segment.postings, 0
    for spelling in reader.spellings_of(known):
        if spelling >= 0:
            pages = reader.pages_of(spelling >> VARIANT_BITS)
            count += len(pages) if segment.live is None else int(np.count_nonzero(segment.live.take(pages)))
    return count
