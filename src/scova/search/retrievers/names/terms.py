"""Which names hold a term, and how well?"""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scova.columns.types import Floats, Ints
from scova.index.names.globs import ANY, fitting, glob_of, literals
from scova.index.names.substrings import NOWHERE, Substrings
from scova.query.tree import Compound, Phrase, Text, Wildcard, Word
from scova.text.dictionary import is_unspaced
from scova.text.fold import fold_text

WHOLE_NAME, NAME_BEFORE_TYPE, WHOLE_WORD, WORD_START, INSIDE_WORD, IN_FOLDER = 1.5, 0.95, 0.8, 0.5, 0.3, 0.15
# Among equals, the name with the least besides the term comes first.
_SHARE_OF_NAME = np.float32(0.04)

# `*.*` has no letters, so to a page it is only punctuation.
_ONLY_WILDCARDS = re.compile(r"[?.]*\*[*?.]*")

_END, _DOT, _MARK, _DIGIT, _LETTER, _OTHER_SCRIPT = range(6)
_CLASSES = np.full(256, _MARK, np.uint8)
_CLASSES[[0, ord(".")]], _CLASSES[48:58], _CLASSES[97:123], _CLASSES[128:] = (
    (_END, _DOT),
    _DIGIT,
    _LETTER,
    _OTHER_SCRIPT,
)


@dataclass(frozen=True, slots=True)
class Needle:
    """Any one of these spellings, anywhere in a name."""

    spellings: tuple[bytes, ...]
    is_chinese: bool = False


@dataclass(frozen=True, slots=True)
class Glob:
    """The whole name, with wildcards."""

    pattern: str


class Named(NamedTuple):
    """Ascending names, each with a quality above zero."""

    names: Ints
    quality: Floats


_NONE = Named(NOWHERE, np.empty(0, np.float32))


def terms_of(node: Text) -> list[Needle | Glob]:
    """All must match. Punctuation is sought as typed, but Chinese comes apart into words and a path into steps."""
    if isinstance(node, Word) and node.word.isascii():
        return [Needle((node.word.encode(),))]
    if isinstance(node, Wildcard):
        return [Glob(node.pattern)]
    if _ONLY_WILDCARDS.fullmatch(node.text) and "**" not in node.text:
        return [Glob(node.text)]
    if isinstance(node, Compound) and is_unspaced(node.text):
        return [term for part in node.parts for term in terms_of(part)]
    text = fold_text(node.text).replace("\0", "\ufffd")
    steps = [step for step in text.split("/") if step] or [text or node.text]
    spaces = " _-." if isinstance(node, Phrase) and " " in text else " "
    return [
        Needle(tuple({step.replace(" ", it).encode(errors="replace"): 0 for it in spaces}), is_unspaced(step))
        for step in steps
    ]


def named(names: Substrings, term: Needle | Glob) -> Named:
    if isinstance(term, Glob):
        return _by_glob(names, term.pattern)
    found = [it for spelling in term.spellings if len((it := _by_needle(names, spelling, term.is_chinese)).names)]
    if len(found) < 2:
        return found[0] if found else _NONE
    numbers, quality = np.concatenate([it.names for it in found]), np.concatenate([it.quality for it in found])
    order = numbers.argsort(kind="stable")
    return _best_of_each(numbers[order], quality[order])


def _qualities(is_chinese: bool) -> Floats:
    """By the classes of the needle's first and last bytes, and of the bytes before and after it."""
    first, last, before, after = np.indices((6, 6, 6, 6))
    starts_word, ends_word = (before != first) | (first < _DIGIT), (after != last) | (last < _DIGIT)
    conditions = [(before == _END) & (after == _END), (before == _END) & (after == _DOT), starts_word & ends_word]
    # Chinese does not show where its words start.
    grades = [WHOLE_NAME, NAME_BEFORE_TYPE, WHOLE_WORD, WORD_START]
    return np.select([*conditions, starts_word | is_chinese], grades, INSIDE_WORD).astype(np.float32)


_QUALITIES = (_qualities(False), _qualities(True))


def _by_needle(names: Substrings, needle: bytes, is_chinese: bool) -> Named:
    places = names.find(needle)
    if not len(places):
        return _NONE
    text = names.found_text
    before, after = _CLASSES.take(text.take(places - 1)), _CLASSES.take(text[len(needle) :].take(places))
    quality = _QUALITIES[is_chinese][_CLASSES[needle[0]], _CLASSES[needle[-1]]].take(before * np.uint8(6) + after)
    numbers, quality = _best_of_each(names.owners(places), quality)
    return Named(numbers, quality + _share(names, numbers, len(needle)))


def _share(names: Substrings, numbers: Ints, matched_bytes: int) -> Floats:
    lengths = names.starts[1:].take(numbers) - names.starts.take(numbers)
    return np.divide(_SHARE_OF_NAME * matched_bytes, lengths, dtype=np.float32)


def _best_of_each(numbers: Ints, quality: Floats) -> Named:
    repeats = numbers[1:] == numbers[:-1]
    if not repeats.any():
        return Named(numbers, quality)
    firsts = np.flatnonzero(np.append([True], ~repeats))
    return Named(numbers.take(firsts), np.maximum.reduceat(quality, firsts))


def _by_glob(names: Substrings, pattern: str) -> Named:
    glob = glob_of(pattern)
    pieces = literals(glob)
    if len(pieces) == 1 and glob == ANY + pieces[0] + ANY:
        return _by_needle(names, pieces[0], is_unspaced(pattern))
    numbers = fitting(names, glob)
    if not len(numbers):
        return _NONE
    return Named(numbers, np.float32(WHOLE_WORD) + _share(names, numbers, sum(map(len, pieces))))
