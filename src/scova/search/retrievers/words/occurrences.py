"""Where in a segment does a word, phrase, literal or wildcard stand?

Nothing is stemmed here, and dead pages count too. Chrome may be left out, unless it is asked for.
"""

import fnmatch
import re
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from scova.columns.types import Bytes, Ints, Mask
from scova.index.reader.positions import Words
from scova.index.segment import Segment
from scova.query.tree import Literal, Phrase, Text, Wildcard
from scova.text.fold import fold_text
from scova.text.tokens import is_ideograph

_Pair: TypeAlias = tuple[Ints, Ints]

_NONE = np.empty(0, np.int64)
_WILDCARD = re.compile("[*?]")
_VERSION = re.compile(r"[vV]?[0-9]+\.[0-9]")


class Occurrences:
    """In order: each match's first `token`, and from `start` to `end` its bytes in the text.

    A match is `width` tokens. If it takes in punctuation too, `spans` has its bytes and `edges` its ends among the
    gaps, and bare punctuation gives the token after it. Otherwise they are worked out only if asked for, as most
    queries never need them.
    """

    def __init__(
        self, segment: Segment, token: Ints, width: int = 1, spans: _Pair | None = None, edges: _Pair | None = None
    ) -> None:
        self._segment, self.token, self.width, self.spans, self._edges = segment, token, width, spans, edges

    def __len__(self) -> int:
        return len(self.token)

    @cached_property
    def start(self) -> Ints:
        return self.spans[0] if self.spans else self.end - self.sizes

    @cached_property
    def end(self) -> Ints:
        return self.spans[1] if self.spans else self._segment.positions.ends(self.token + (self.width - 1))

    @cached_property
    def sizes(self) -> Ints:
        return self.spans[1] - self.spans[0] if self.spans else self._segment.positions.sizes(self.token, self.width)

    def beside(self) -> tuple[Bytes, Bytes]:
        """The byte before each match and that after it, or 0 where that is a token's."""
        text = self._segment.text
        return text.beside(*self._edges or (text.gap_ends(self.token), text.gap_starts(self.token + self.width)))

    def where(self, kept: Mask | Ints) -> "Occurrences":
        spans, edges = (pair and (pair[0][kept], pair[1][kept]) for pair in (self.spans, self._edges))
        return Occurrences(self._segment, self.token[kept], self.width, spans, edges)


def find(segment: Segment, node: Text, *, with_chrome: bool) -> Occurrences:
    """Every match of the node; a Compound counts as the phrase of its words."""
    if isinstance(node, Literal) and not node.words:
        return _symbols(segment, node.marks[0])
    choices: list[Words] = []
    for word in node.words:
        if type(node) is Wildcard:
            words = _words_like(segment, word)
        else:
            words = _word(segment, word) if choices or not _is_version(node) else _version_starts(segment, word)
        choices.append(words)
        if not len(words):
            return Occurrences(segment, _NONE)
    first = segment.positions.in_a_row(choices, with_chrome=with_chrome)
    for offset in _unbroken(node.words, node.text):
        first = first[segment.positions.adjoin_next(first + offset)]
    if isinstance(node, (Literal, Wildcard)) and any(node.marks):
        return _with_marks(segment, first, node.marks)
    return Occurrences(segment, first, len(choices))


def _word(segment: Segment, word: str) -> range:
    number = segment.positions.word_number(word)
    return range(0) if number is None else range(number, number + 1)


def _is_version(node: Text) -> bool:
    return isinstance(node, Phrase) and not node.quoted and _VERSION.match(node.text) is not None


def _version_starts(segment: Segment, word: str) -> Words:
    """The first number of a version, with a `v` before it and without."""
    number = word.removeprefix("v")
    bare, marked = _word(segment, number), _word(segment, f"v{number}")
    return np.array([*bare, *marked]) if bare and marked else bare or marked


def _words_like(segment: Segment, pattern: str) -> Words:
    pieces = _WILDCARD.split(pattern)
    if len(pieces) == 1:
        return _word(segment, pattern)
    if pieces[0]:
        starting = segment.positions.words_starting(pieces[0])
        if pattern == f"{pieces[0]}*":
            return starting
        numbers: Ints = np.arange(starting.start, starting.stop)
    else:
        longest = max(pieces, key=len)
        numbers = segment.positions.words_holding(longest)
        if pattern == f"*{longest}*":
            return numbers
    fits = _glob(pattern).match
    return numbers[np.array([fits(word) is not None for word in segment.positions.words.take(numbers).tolist()], bool)]


@lru_cache(maxsize=64)
def _glob(pattern: str) -> re.Pattern[str]:
    # The library's translation takes linear time however many stars there are.
    return re.compile(fnmatch.translate(pattern))


@lru_cache(maxsize=64)
def _unbroken(words: tuple[str, ...], typed: str) -> tuple[int, ...]:
    """Which words are characters typed right before the next one: no punctuation may part them on the page."""
    if typed.isascii():
        return ()
    folded, unbroken, at = fold_text(typed), [], 0
    for offset, (word, following) in enumerate(pairwise(words)):
        at = folded.find(word, at) + len(word)
        if is_ideograph(word) and is_ideograph(following) and folded.startswith(following, at):
            unbroken.append(offset)
    return tuple(unbroken)


def _with_marks(segment: Segment, first: Ints, marks: tuple[str, ...]) -> Occurrences:
    text, width = segment.text, len(marks) - 1
    before, *between, after = marks
    for offset, mark in enumerate(between, 1):
        if mark:
            at = text.past_mark(text.gap_starts(first + offset), mark, spaced=True)
            first = first[at == text.gap_ends(first + offset)]
    left, right = text.gap_ends(first), text.gap_starts(first + width)
    start, end = text.before_mark(left, before), text.past_mark(right, after)
    kept = np.flatnonzero((start >= 0) & (end >= 0))
    words = Occurrences(segment, first.take(kept), width)
    spans = words.start + (start - left).take(kept), words.end + (end - right).take(kept)
    return Occurrences(segment, words.token, width, spans, (start.take(kept), end.take(kept)))


def _symbols(segment: Segment, mark: str) -> Occurrences:
    if not (token_count := segment.positions.token_count):
        return Occurrences(segment, _NONE)
    following, start, end = segment.text.find_mark(mark)
    shift = Occurrences(segment, following).start - segment.text.gap_ends(following)
    return Occurrences(segment, np.minimum(following, token_count - 1), 1, (start + shift, end + shift), (start, end))
