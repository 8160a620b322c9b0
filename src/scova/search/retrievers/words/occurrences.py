"""Where in a segment does a word, phrase, literal or wildcard stand?

Nothing is stemmed here, and every page counts in whole: chrome and dead pages too.
"""

import fnmatch
import re
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from scova.columns.types import Ints, Mask
from scova.index.reader.positions import Words
from scova.index.segment import Segment
from scova.query.tree import Literal, Phrase, Text, Wildcard
from scova.text.fold import fold_text
from scova.text.tokens import is_ideograph

_NONE = np.empty(0, np.int64)
_WILDCARD = re.compile("[*?]")
_VERSION = re.compile(r"[vV]?[0-9]+\.[0-9]")


class Occurrences:
    """In order: each match's first `token`, and from `start` to `end` its bytes in the text.

    A match is `width` tokens. If it takes in punctuation too, `spans` has its bytes, and bare punctuation gives the
    token after it. Otherwise they are worked out only if asked for, as most queries never need them.
    """

    def __init__(self, segment: Segment, token: Ints, width: int = 1, spans: tuple[Ints, Ints] | None = None) -> None:
        self._segment, self.token, self.width, self.spans = segment, token, width, spans

    def __len__(self) -> int:
        return len(self.token)

    @cached_property
    def start(self) -> Ints:
        return self.spans[0] if self.spans else self._segment.positions.starts(self.token)

    @cached_property
    def end(self) -> Ints:
        return self.spans[1] if self.spans else self._segment.positions.ends(self.token + (self.width - 1))

    def where(self, kept: Mask | Ints) -> "Occurrences":
        spans = (self.spans[0][kept], self.spans[1][kept]) if self.spans else None
        return Occurrences(self._segment, self.token[kept], self.width, spans)


def find(segment: Segment, node: Text) -> Occurrences:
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
    first = segment.positions.in_a_row(choices)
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
    words = segment.positions.words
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
    return numbers[np.array([fits(word) is not None for word in words.take(numbers).tolist()], bool)]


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
    text, positions = segment.text, segment.positions
    before, *between, after = marks
    for offset, mark in enumerate(between):
        if mark:
            at = text.past_mark(positions.ends(first + offset), mark, spaced=True)
            first = first[at == positions.starts(first + (offset + 1))]
    found = Occurrences(segment, first, len(marks) - 1)
    start, end = text.before_mark(found.start, before), text.past_mark(found.end, after)
    return Occurrences(segment, first, found.width, (start, end)).where((start >= 0) & (end >= 0))


def _symbols(segment: Segment, mark: str) -> Occurrences:
    if not segment.positions.token_count:
        return Occurrences(segment, _NONE)
    start, end = segment.text.find_mark(mark)
    following = segment.positions.following(start)
    return Occurrences(segment, following, 1, (start, end))
