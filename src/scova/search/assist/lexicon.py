"""Which words does a segment's content hold, and how are they written there?

The vocabulary also has the words of menus and of dead pages. Nothing offered to a visitor may come from those, so
every count here goes through `in_content`.
"""

from functools import cached_property

import numpy as np

from scova.columns.types import Ints, Keys, Mask
from scova.index.postings.roles import Role
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot

# Enough occurrences to tell how a word is usually written.
_SAMPLED_FORMS = 64


def lexicons(snapshot: Snapshot) -> list["Lexicon"]:
    """Get them with `snapshot.cached(lexicons)`."""
    return [Lexicon(segment) for segment in snapshot.segments]


class Lexicon:
    def __init__(self, segment: Segment) -> None:
        self.segment, self.positions, self.words = segment, segment.positions, segment.positions.words
        self.number, self.starting_with = self.positions.word_number, self.positions.words_starting

    def in_content(self, positions: Ints) -> Mask:
        content, live = self.positions.roles_at(positions) != Role.CHROME, self.segment.live
        return content if live is None else content & live[self.positions.pages_of(positions)]

    def places(self, word: str) -> Ints:
        """The positions of a folded word in the content of live pages."""
        positions = self.positions.of_word(self.number(word))
        return positions[self.in_content(positions)] if len(positions) else positions

    def finds(self, word: str) -> bool:
        """Would a search for the word find a page, by its stem or as a part of an identifier?"""
        return self.segment.postings.has_stem_of(word, self.segment.live)

    def forms(self, word: str) -> list[str]:
        """How some of the word's places in content are written."""
        places = self.places(word)
        return self.positions.written_at(places[:: len(places) // _SAMPLED_FORMS + 1])

    def maybe_within(self, word: str, edits: int) -> list[str]:
        """Every word within so many edits, among others. An edit changes the length by one, and one letter each way."""
        letters, lengths = self._outlines
        near = np.flatnonzero(abs(lengths - len(word)) <= edits)
        own = np.uint64(sum({1 << ord(letter) % 64 for letter in word}))
        theirs = letters.take(near)
        near = near[np.maximum(np.bitwise_count(theirs & ~own), np.bitwise_count(own & ~theirs)) <= edits]
        return self.words.take(near).tolist()

    @cached_property
    def _outlines(self) -> tuple[Keys, Ints]:
        """For each word, a bit for each letter that it holds, and its length."""
        points = np.frombuffer(str(self.words.data.data, "utf-8").encode("utf-32-le"), np.uint32)
        ends = np.flatnonzero(points == 0)
        lengths = np.diff(ends, prepend=-1) - 1
        bits = np.uint64(1) << (points % 64).astype(np.uint8)
        bits[ends] = 0
        return np.bitwise_or.reduceat(bits, ends - lengths), lengths.astype(np.int16)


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
