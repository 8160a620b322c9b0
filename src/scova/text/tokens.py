"""Where are the words in a text?

A token is a run of letters and digits, or a single character of a script that is written without spaces: Han, kana,
Thai, Lao, Khmer or Burmese. Combining and voicing marks stay with the character before them.
`token_spans` reads a short string, and `tokenize` does the same to megabytes at once.
"""

import functools
import re
import unicodedata

import numpy as np

from scova.columns.types import Bytes, Ints

# A longer token counts by its beginning.
MAX_TOKEN_BYTES = 255

_UNKNOWN, _GAP, _LETTER, _IDEOGRAPH, _IDEOGRAPH_TAIL, _MARK, _LETTER_APART = 255, 0, 1, 2, 3, 4, 5
_IDEOGRAPHS = (
    "[\u3005-\u3007\u3021-\u3029\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u2f00-\u2fd5"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9d\U00020000-\U000323af]"
)
SOUTH_EAST_ASIAN = "\u0e01-\u0e4e\u0e81-\u0ecd\u0edc-\u0edf\u1000-\u103f\u1050-\u108f\u1780-\u17d3"
# Hebrew, Arabic and Hangul write a prefix or a particle against a Latin word, which must still be found.
_APART_LETTERS = (
    "[\u05d0-\u05f2\u0620-\u06ff\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3]"
)
# Not marks to Unicode, but no word begins with one: voicing signs, joiners, and some Thai and Lao vowels.
_LIKE_MARKS = "\uff9e\uff9f\u309b\u309c\u200c\u200d\u0e30\u0e32\u0e33\u0e45\u0eb0\u0eb2\u0eb3"
# A letter to Unicode, and what some keyboards give for an apostrophe.
_APOSTROPHE = "\u02bc"
_ASCII_TOKEN = re.compile("[0-9A-Za-z]+")
_TOKEN_OF_KINDS = re.compile(f"([{_LETTER}{_LETTER_APART}])(?:\\1|{_MARK})*|{_IDEOGRAPH}{_MARK}*")


def is_ideograph(token: str) -> bool:
    """Is this token a character of a script that is written without spaces?"""
    return not token.isascii() and _kind(token[0]) == _IDEOGRAPH


def token_spans(text: str) -> list[tuple[int, int]]:
    """The character range of each token."""
    if text.isascii():
        return [match.span() for match in _ASCII_TOKEN.finditer(text)]
    return [match.span() for match in _TOKEN_OF_KINDS.finditer("".join([str(_kind(c)) for c in text]))]


def split_tokens(text: str) -> list[str]:
    """The tokens as the index holds them before folding."""
    tokens = _ASCII_TOKEN.findall(text) if text.isascii() else [text[start:end] for start, end in token_spans(text)]
    if 4 * len(text) <= MAX_TOKEN_BYTES:
        return tokens
    return [token.encode()[:MAX_TOKEN_BYTES].decode(errors="ignore") for token in tokens]


def tokenize(text: Bytes) -> tuple[Ints, Ints]:
    """The start and end, in bytes, of each token of valid UTF-8."""
    kinds = np.zeros(len(text) + 2, np.uint8)
    own = kinds[1:-1]
    np.logical_or((text | 32) - np.uint8(ord("a")) < 26, text - np.uint8(ord("0")) < 10, out=own.view(np.bool_))
    leads = np.flatnonzero(text >= 0xC0)
    if len(leads):
        _classify_beyond_ascii(text, leads, kinds)
    if kinds.max() <= _LETTER:
        edges = np.flatnonzero(kinds[1:] != kinds[:-1])
        starts, ends = edges[::2].copy(), edges[1::2].copy()
    else:
        before, after = kinds[:-1], kinds[1:]
        parted = (before != after) & (after != _IDEOGRAPH_TAIL)
        starts, ends = np.flatnonzero(parted & (after != _GAP)), np.flatnonzero(parted & (before != _GAP))
    long = np.flatnonzero(ends - starts > MAX_TOKEN_BYTES)
    ends[long] = starts[long] + MAX_TOKEN_BYTES
    while len(long := long[text[ends[long]] & 0xC0 == 0x80]):
        ends[long] -= 1
    return starts, ends


@functools.lru_cache(maxsize=1 << 16)
def _kind(character: str) -> int:
    if re.match(_IDEOGRAPHS, character):
        return _IDEOGRAPH
    if unicodedata.category(character)[0] == "M" or character in _LIKE_MARKS:
        return _MARK
    if not character.isalpha() or character == _APOSTROPHE:
        return _LETTER if character.isdecimal() else _GAP
    if character < "\u05d0":
        return _LETTER
    if re.match(f"[{SOUTH_EAST_ASIAN}]", character):
        return _IDEOGRAPH
    return _LETTER_APART if re.match(_APART_LETTERS, character) else _LETTER


@functools.cache
def _kinds_by_code_point() -> Bytes:
    """Filled in as code points are met."""
    return np.full(0x110000, _UNKNOWN, np.uint8)


def _classify_beyond_ascii(text: Bytes, leads: Ints, kinds: Bytes) -> None:
    """Set the kind of every byte of the characters at `leads`. `kinds` is one place ahead of `text`."""
    lead = text[leads]
    sizes = 2 + (lead >= 0xE0).view(np.int8) + (lead >= 0xF0).view(np.int8)
    points = (lead & (0x7F >> sizes)).astype(np.int32)
    for step in (1, 2, 3):
        points = np.where(sizes > step, points << 6 | text.take(leads + step, mode="clip") & 0x3F, points)
    table = _kinds_by_code_point()
    new = list(set(points[table[points] == _UNKNOWN].tolist()))
    table[new] = [_kind(chr(point)) for point in new]
    found = table[points]

    def spread(chosen: Ints, values: Bytes) -> None:
        tails = np.where(values == _IDEOGRAPH, _IDEOGRAPH_TAIL, values)
        starts, last_steps = leads[chosen] + 1, sizes[chosen] - 1
        kinds[starts] = values
        for step in (1, 2, 3):
            kinds[starts + np.minimum(step, last_steps)] = tails

    others, marks = np.flatnonzero(found != _MARK), np.flatnonzero(found == _MARK)
    spread(others, found[others])
    if len(marks):
        begins_run = np.append([True], leads[marks[1:]] != (leads + sizes)[marks[:-1]])
        spread(marks, kinds[np.maximum.accumulate(np.where(begins_run, leads[marks], 0))])
