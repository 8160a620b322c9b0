"""Where in a segment does a word, phrase, literal or wildcard stand?

Nothing is stemmed here, and every page counts in whole: chrome and dead pages too.
"""

import fnmatch
import re
from array import array
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from stringzilla import Str  # type: ignore[import-not-found]

from scova.columns.spans import ranges
from scova.columns.types import Bytes, Ints, Mask
from scova.indexes.impacts import run_starts
from scova.indexes.segment import Segment
from scova.indexes.term_entries import CHUNK, adjoining
from scova.indexes.term_keys import word_key
from scova.indexes.tokens import STARTS_BLOCK
from scova.query.tree import Literal, Text, Wildcard
from scova.text.fold import fold_text
from scova.text.tokens import is_ideograph

_SPACE = ord(" ")
_NONE = np.empty(0, np.int64)
_FEW_WORDS = 64
# Beyond this share of all tokens, it is quicker to look at each token than to sort the positions of those wanted.
_DENSE = 1 / 16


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

    def where(self, kept: Mask) -> "Occurrences":
        spans = (self.spans[0][kept], self.spans[1][kept]) if self.spans else None
        return Occurrences(self._segment, self.token[kept], self.width, spans)


def find(segment: Segment, node: Text) -> Occurrences:
    """Every match of the node; a Compound counts as the phrase of its words."""
    if isinstance(node, Literal) and not node.words:
        return _symbols(segment, node.marks[0].encode(errors="replace"))
    choices = []
    for word in node.words:
        choices.append(_words_like(segment, word) if isinstance(node, Wildcard) else _word(segment, word))
        if not len(choices[-1]):
            return Occurrences(segment, _NONE)
    first = _in_a_row(segment, choices)
    for offset in _unbroken(node.words, node.text):
        first = first[adjoining(segment.body, first + offset)]
    if isinstance(node, (Literal, Wildcard)) and any(node.marks):
        return _with_marks(segment, first, [mark.encode(errors="replace") for mark in node.marks])
    return Occurrences(segment, first, len(choices))


def word_number(segment: Segment, word: str) -> int | None:
    """Where a folded word is in the segment's vocabulary."""
    postings = segment.postings
    at = postings.find_word(word_key(word))
    return postings.key_word.item(at) if at >= 0 else None


def words_starting(segment: Segment, prefix: str) -> Ints:
    words = segment.vocabulary.words
    numbers = range(len(words))
    first = bisect_left(numbers, prefix, key=words.__getitem__)
    return np.arange(first, bisect_left(numbers, prefix + "\U0010ffff", first, key=words.__getitem__))


def positions_of(segment: Segment, words: Ints) -> Ints:
    """The sorted positions of all the tokens of these words."""
    offsets, positions = segment.vocabulary.word_positions, segment.vocabulary.positions
    if len(words) == 1:
        word = words.item(0)
        return positions[offsets.item(word) : offsets.item(word + 1)].astype(np.int64)
    firsts = offsets.take(words)
    counts = offsets[1:].take(words) - firsts
    if counts.sum() > _DENSE * len(positions):
        wanted = np.zeros(len(offsets), bool)
        wanted[words] = True
        wanted, forms = wanted.take(segment.vocabulary.form_word), segment.tokens.form
        return np.concatenate([wanted.take(forms[at : at + CHUNK]) for at in range(0, len(forms), CHUNK)]).nonzero()[0]
    found = positions.take(ranges(firsts, counts))
    # They are sorted word by word, and merging a few long runs beats sorting afresh.
    found.sort(kind="stable" if len(words) < _FEW_WORDS else None)
    return found.astype(np.int64)


def _word(segment: Segment, word: str) -> Ints:
    number = word_number(segment, word)
    return _NONE if number is None else np.array([number])


def _words_like(segment: Segment, pattern: str) -> Ints:
    pieces = re.split(r"[*?]", pattern)
    if len(pieces) == 1:
        return _word(segment, pattern)
    words = segment.vocabulary.words
    if pieces[0]:
        numbers = words_starting(segment, pieces[0])
        if pattern == f"{pieces[0]}*":
            return numbers
    else:
        longest = max(pieces, key=len)
        starts = _find_bytes(words.data, longest.encode()) if longest else words.offsets[:-1]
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


def _in_a_row(segment: Segment, choices: list[Ints]) -> Ints:
    """The positions from which one block holds a word of each choice in turn. Starts from the rarest."""
    if len(choices) == 1:
        return positions_of(segment, choices[0])
    tokens, vocabulary = segment.tokens, segment.vocabulary
    offsets = vocabulary.word_positions
    counts = [
        offsets.item(words.item(0) + 1) - offsets.item(words.item(0))
        if len(words) == 1
        else int((offsets[words + 1] - offsets[words]).sum())
        for words in choices
    ]
    rarest, *others = sorted(range(len(choices)), key=counts.__getitem__)
    first = positions_of(segment, choices[rarest])
    if rarest:
        first -= rarest
    if first.item(0) < 0 or first.item(-1) > len(tokens.form) - len(choices):
        first = first[(first >= 0) & (first <= len(tokens.form) - len(choices))]
    for offset in others:
        found, words = vocabulary.form_word.take(tokens.form[offset:].take(first)), choices[offset]
        first = first.compress(found == words.item(0) if len(words) == 1 else np.isin(found, words, kind="table"))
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


def _with_marks(segment: Segment, first: Ints, marks: list[bytes]) -> Occurrences:
    text, starts = segment.pages.text, segment.tokens.start
    before, *between, after = marks
    for offset, mark in enumerate(between):
        if mark:
            cursor = _ends(segment, first + offset)
            fits = np.ones(len(first), bool)
            for byte in mark:
                cursor += text.take(cursor, mode="clip") <= _SPACE
                fits &= text.take(cursor, mode="clip") == byte
                cursor += 1
            cursor += text.take(cursor, mode="clip") <= _SPACE
            first = first[fits & (cursor == starts.take(first + offset + 1))]
    found = Occurrences(segment, first, len(marks) - 1)
    start = found.start - len(before)
    fits = _holds(text, start, before) & _holds(text, found.end, after)
    return Occurrences(segment, first, found.width, (start, found.end + len(after))).where(fits)


def _symbols(segment: Segment, mark: bytes) -> Occurrences:
    start, tokens = _find_bytes(segment.pages.text, mark), segment.tokens
    if not len(tokens.start):
        return Occurrences(segment, _NONE)
    following = tokens.start.searchsorted(start.astype(tokens.start.dtype))
    return Occurrences(segment, np.minimum(following, len(tokens.start) - 1), 1, (start, start + len(mark)))


def _find_bytes(data: Bytes, wanted: bytes) -> Ints:
    if len(wanted) == 1:
        return (data == wanted[0]).nonzero()[0]
    find_from, starts = Str(data.data).find, array("q")
    at = find_from(wanted)
    while at >= 0:
        starts.append(at)
        at = find_from(wanted, at + 1)
    return np.frombuffer(starts, np.int64)


def _holds(data: Bytes, starts: Ints, wanted: bytes) -> Mask:
    fits = (starts >= 0) & (starts <= len(data) - len(wanted))
    for offset, byte in enumerate(wanted):
        fits &= data.take(starts + offset, mode="clip") == byte
    return fits


def _ends(segment: Segment, positions: Ints) -> Ints:
    return segment.tokens.start.take(positions).astype(np.int64) + segment.tokens.length.take(positions)
