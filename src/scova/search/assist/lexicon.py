"""Which words does a segment's content hold, and how are they written there?

The vocabulary also has the words of menus and of dead pages. Nothing offered to a visitor may come from those, so
every count here goes through `in_content`.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys, Mask
from scova.index.postings.roles import TextRole
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot

# Enough occurrences to tell how a word is usually written.
_SAMPLED_FORMS = 64


def lexicons(snapshot: Snapshot) -> list["Lexicon"]:
    """Get them with `snapshot.cached(lexicons)`."""
    by_base = snapshot.shared(_by_base)
    return [own if (own := by_base[it.base]).segment is it else own.of_narrowed(it) for it in snapshot.segments]


def _by_base(shared: Snapshot) -> dict[int, "Lexicon"]:
    return {segment.base: Lexicon(segment, segment.live, _Outlines(segment)) for segment in shared.segments}


class Lexicon:
    """Only the pages marked in `counted` lend words, or with None all."""

    def __init__(self, segment: Segment, counted: Mask | None, outlines: "_Outlines") -> None:
        self.segment, self.positions = segment, segment.positions
        self.number, self.starting_with = self.positions.word_number, self.positions.words_starting
        self._counted, self._outlines = counted, outlines
        self.maybe_within = outlines.maybe_within

    @property
    def words(self) -> Strings:
        return self.positions.words

    def only(self, pages: Mask) -> "Lexicon":
        """The words of some of the live pages, which are marked among those of the whole snapshot."""
        return Lexicon(self.segment, pages[self.segment.base :][: len(self.segment)], self._outlines)

    def of_narrowed(self, segment: Segment) -> "Lexicon":
        """For the same segment with fewer live pages."""
        return Lexicon(segment, segment.live, self._outlines)

    def in_content(self, positions: Ints) -> Mask:
        content = self.positions.roles_at(positions) != TextRole.CHROME.value
        return content if self._counted is None else content & self._counted[self.positions.pages_of(positions)]

    def places(self, word: str) -> Ints:
        """The positions of a folded word in the content of the pages that count."""
        return self.row_places((word,))

    def counts(self, words: range, pages: Mask | None) -> Ints:
        """How often each word stands in the content of the pages that count, among those marked if any are."""
        if self._counted is not None:
            pages = self._counted if pages is None else pages & self._counted
        return self.positions.content_counts(words, pages)

    def row_places(self, words: Sequence[str]) -> Ints:
        """The same for words that stand in a row: the positions of the first."""
        choices = []
        for word in words:
            if (number := self.number(word)) is None:
                return np.empty(0, np.int64)
            choices.append(range(number, number + 1))
        firsts = self.positions.in_a_row(list(choices))
        for offset in range(len(words) if len(firsts) else 0):
            firsts = firsts[self.in_content(firsts + offset)]
        return firsts

    def between(self, before: Sequence[str], after: Sequence[str]) -> Counter[str]:
        """The words that stand right after one row of words and right before another. One row may be empty."""
        if before and after:
            rest = self.row_places(after)
            positions = np.intersect1d(self.row_places(before) + len(before), rest - 1, True) if len(rest) else rest
        else:
            positions = self.row_places(before) + len(before) if before else self.row_places(after) - 1
        if not len(positions):
            return Counter()
        positions = positions[(positions >= 0) & (positions < self.positions.token_count)]
        positions = positions[self.positions.continue_block(positions + (not before)) & self.in_content(positions)]
        numbers, counts = np.unique(self.positions.words_at(positions), return_counts=True)
        return Counter(dict(zip(self.words.take(numbers).tolist(), counts.tolist(), strict=True)))

    def finds(self, word: str) -> bool:
        """Would a search for the word find a page, by its stem or as a part of an identifier?"""
        return self.segment.postings.has_stem_of(word, self._counted)

    def forms(self, word: str) -> list[str]:
        """How some of the word's places in content are written."""
        places = self.places(word)
        return self.positions.written_at(places[:: len(places) // _SAMPLED_FORMS + 1]) if len(places) else []


class _Outlines:
    """The length and the set of letters of each word, which rule out most words as too far from another."""

    def __init__(self, segment: Segment) -> None:
        self._positions = segment.positions

    def maybe_within(self, word: str, edits: int) -> list[str]:
        """Every word within so many edits, among others. An edit changes the length by one, and one letter each way."""
        numbers, letters, lengths = self._by_length
        start, end = lengths.searchsorted(np.array([len(word) - edits, len(word) + edits + 1], np.int16)).tolist()
        own = np.uint64(sum({1 << ord(letter) % 64 for letter in word}))
        near = np.flatnonzero(np.bitwise_count(letters[start:end] ^ own) <= 2 * edits) + start
        theirs = letters.take(near)
        near = near[np.maximum(np.bitwise_count(theirs & ~own), np.bitwise_count(own & ~theirs)) <= edits]
        return self._positions.words.take(numbers.take(near)).tolist() if len(near) else []

    @cached_property
    def _by_length(self) -> tuple[Ints, Keys, Ints]:
        """From the shortest word on: its number, a bit for each letter that it holds, and its length."""
        points = np.frombuffer(str(self._positions.words.data.data, "utf-8").encode("utf-32-le"), np.uint32)
        ends = np.flatnonzero(points == 0)
        lengths = (np.diff(ends, prepend=-1) - 1).astype(np.int16)
        bits = np.uint64(1) << (points % 64).astype(np.uint8)
        bits[ends] = 0
        order = lengths.argsort(kind="stable").astype(np.int32)
        return order, np.bitwise_or.reduceat(bits, ends - lengths).take(order), lengths.take(order)


def stand_in_a_row(found: list[Lexicon], words: Sequence[str]) -> bool:
    return any(len(lexicon.row_places(words)) for lexicon in found)


def as_written(found: list[Lexicon], word: str, typed: str) -> str:
    """The word as the pages write it, accents and inner capitals included, but otherwise in the case that was typed."""
    forms = [form for lexicon in found for form in lexicon.forms(word)]
    if typed[1:] not in (typed[1:].lower(), typed[1:].upper()):
        forms = [form for form in forms if form.startswith(typed)] or forms
    form = max(sorted(set(forms), reverse=True), key=forms.count, default=word)
    if form[1:] not in (form[1:].lower(), form[1:].upper()):
        return form
    if len(typed) > 1 and typed.isupper():
        return form.upper()
    return form.capitalize() if typed[:1].isupper() else form.lower()
