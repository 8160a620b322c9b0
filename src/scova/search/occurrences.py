"""Where in a segment does a word, phrase, literal or wildcard stand?

Nothing is stemmed here, and every page counts in whole: chrome and dead pages too.
"""

import fnmatch
import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from scova.columns.spans import ranges
from scova.columns.types import Ints, Mask
from scova.indexes.impacts import run_starts
from scova.indexes.segment import Segment
from scova.indexes.term_entries import CHUNK, adjoining
from scova.indexes.term_keys import word_key
from scova.indexes.tokens import STARTS_BLOCK
from scova.query.tree import Literal, Phrase, Text, Wildcard
from scova.search.marks import before_mark, find_bytes, find_mark, past_mark
from scova.text.fold import fold_text
from scova.text.tokens import is_ideograph

_NONE = np.empty(0, np.int64)
_WILDCARD = re.compile("[*?]")
_VERSION = re.compile(r"[vV]?[0-9]+\.[0-9]")
_FEW_WORDS = 64
# Beyond this share of all tokens, it is quicker to look at each token than to sort the positions of those wanted.
_DENSE = 1 / 8

# Sorted numbers of words in a vocabulary. Those of one word, or of one prefix, are a range.
Words: TypeAlias = range | Ints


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
        return self.spans[0] if self.spans else self._segment.tokens.start.take(self.token).astype(np.int64)

    @cached_property
    def end(self) -> Ints:
        return self.spans[1] if self.spans else _ends(self._segment, self.token + (self.width - 1))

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
    first = _in_a_row(segment, choices)
    for offset in _unbroken(node.words, node.text):
        first = first[adjoining(segment.body, first + offset)]
    if isinstance(node, (Literal, Wildcard)) and any(node.marks):
        return _with_marks(segment, first, node.marks)
    return Occurrences(segment, first, len(choices))


def word_number(segment: Segment, word: str) -> int | None:
    """Where a folded word is in the segment's vocabulary."""
    postings = segment.postings
    at = postings.find_word(word_key(word))
    return postings.key_word.item(at) if at >= 0 else None


def words_starting(segment: Segment, prefix: str) -> range:
    words = segment.vocabulary.words
    first = bisect_left(words, prefix)
    return range(first, bisect_left(words, prefix + "\U0010ffff", first))


def positions_of(segment: Segment, words: Words) -> Ints:
    """The sorted positions of all the tokens of these words."""
    offsets, positions = segment.vocabulary.word_positions, segment.vocabulary.positions
    if len(words) > 1 and _count(segment, words) > _DENSE * len(positions):
        wanted, forms = _marked(segment, words), segment.tokens.form
        return np.concatenate([wanted.take(forms[at : at + CHUNK]) for at in range(0, len(forms), CHUNK)]).nonzero()[0]
    if isinstance(words, range):
        found = positions[offsets.item(words.start) : offsets.item(words.stop)]
    else:
        firsts = offsets.take(words)
        found = positions.take(ranges(firsts, offsets[1:].take(words) - firsts))
    if len(words) > 1:
        # They are sorted word by word, and merging a few long runs beats sorting afresh.
        found = np.sort(found, kind="stable" if len(words) < _FEW_WORDS else None)
    return found.astype(np.int64)


def _count(segment: Segment, words: Words) -> int:
    """How many tokens they have."""
    offsets = segment.vocabulary.word_positions
    if isinstance(words, range):
        return int(offsets.item(words.stop) - offsets.item(words.start))
    return int((offsets[1:].take(words) - offsets.take(words)).sum())


def _marked(segment: Segment, words: Words) -> Mask:
    """For each form, whether it is of one of the words."""
    marked = np.zeros(len(segment.vocabulary.words), bool)
    marked[slice(words.start, words.stop) if isinstance(words, range) else words] = True
    return marked.take(segment.vocabulary.form_word)


def _word(segment: Segment, word: str) -> range:
    number = word_number(segment, word)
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
    words = segment.vocabulary.words
    if pieces[0]:
        starting = words_starting(segment, pieces[0])
        if pattern == f"{pieces[0]}*":
            return starting
        numbers = np.arange(starting.start, starting.stop)
    else:
        longest = max(pieces, key=len)
        starts = find_bytes(words.data, longest.encode()) if longest else words.offsets[:-1]
        numbers = words.offsets[1:].searchsorted(starts.astype(words.offsets.dtype), "right")
        numbers = numbers.take(run_starts(numbers))
        if pattern == f"*{longest}*":
            return numbers
    fits = _glob(pattern).match
    return numbers[np.array([fits(word) is not None for word in words.take(numbers).tolist()], bool)]


@lru_cache(maxsize=64)
def _glob(pattern: str) -> re.Pattern[str]:
    # The library's translation takes linear time however many stars there are.
    return re.compile(fnmatch.translate(pattern))


def _in_a_row(segment: Segment, choices: list[Words]) -> Ints:
    """The positions from which one block holds a word of each choice in turn. Starts from the rarest."""
    if len(choices) == 1:
        return positions_of(segment, choices[0])
    tokens, vocabulary = segment.tokens, segment.vocabulary
    counts = [_count(segment, words) for words in choices]
    rarest, *others = sorted(range(len(choices)), key=counts.__getitem__)
    first = positions_of(segment, choices[rarest])
    if rarest:
        first -= rarest
    if first.item(0) < 0 or first.item(-1) > len(tokens.form) - len(choices):
        first = first[(first >= 0) & (first <= len(tokens.form) - len(choices))]
    for offset in others:
        forms, words = tokens.form[offset:].take(first), choices[offset]
        fits = vocabulary.form_word.take(forms) == words[0] if len(words) == 1 else _marked(segment, words).take(forms)
        first = first.take(fits.nonzero()[0])
        if not len(first):
            return first
    for offset in range(1, len(choices)):
        first = first[tokens.flags[offset:].take(first) != STARTS_BLOCK]
    return first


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
    text, starts = segment.pages.text, segment.tokens.start
    before, *between, after = marks
    for offset, mark in enumerate(between):
        if mark:
            at = past_mark(text, _ends(segment, first + offset), mark, spaced=True)
            first = first[at == starts.take(first + (offset + 1))]
    found = Occurrences(segment, first, len(marks) - 1)
    start, end = before_mark(text, found.start, before), past_mark(text, found.end, after)
    return Occurrences(segment, first, found.width, (start, end)).where((start >= 0) & (end >= 0))


def _symbols(segment: Segment, mark: str) -> Occurrences:
    token_starts = segment.tokens.start
    if not len(token_starts):
        return Occurrences(segment, _NONE)
    start, end = find_mark(segment, mark)
    following = token_starts[:-1].searchsorted(start.astype(token_starts.dtype))
    return Occurrences(segment, following, 1, (start, end))


def _ends(segment: Segment, positions: Ints) -> Ints:
    return segment.tokens.start.take(positions).astype(np.int64) + segment.tokens.length.take(positions)
