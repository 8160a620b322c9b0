"""Which spellings count as the same word?

Case, accents, width and traditional Chinese forms are folded away, a character at a time, so that a piece of a text
always folds to a piece of the folded text. Marks that make another letter stay: the voicing of kana, the breve of
Cyrillic `й`, and the vowel signs of Indian scripts and Thai.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

# Latin, Greek and Cyrillic accents, Hebrew points, Arabic vowel signs and padding, invisible characters.
_DROPPED = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0640\u064b-\u065f\u0670\u00ad\u200b-\u200f\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
# Letters that Unicode does not decompose, as people type them without the key.
_PLAIN = {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ł": "l", "ħ": "h", "ı": "i", "ŧ": "t"}
_KEPT = {"й": "й", "Й": "й", "゛": "\u3099", "゜": "\u309a"}
# The table is a cache, and typed text must not grow it without end.
_MAX_REMEMBERED = 100_000


class _Folds(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        folded = _KEPT.get(character)
        if folded is None:
            decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
            folded = "".join(_PLAIN.get(letter) or _simplified(letter) for letter in _DROPPED.sub("", decomposed))
            folded = unicodedata.normalize("NFC", folded)
        if len(self) < _MAX_REMEMBERED:
            self[code] = folded
        return folded


_FOLDS = _Folds()


def fold_text(text: str) -> str:
    """Fold any text, such as a file name or a URL. Spaces and punctuation stay, at their ordinary width."""
    if text.isascii():
        return text.lower()
    # Composing joins a voicing mark to its kana, and the letters of a Korean syllable.
    return unicodedata.normalize("NFC", unicodedata.normalize("NFC", text).translate(_FOLDS))


def fold(token: str) -> str:
    """The word that one token is indexed and searched as. It is never empty and holds no space."""
    if token.isascii():
        return token.lower()
    return fold_text(token).replace(" ", "") or token


def fold_all(tokens: Sequence[str]) -> list[str]:
    return [token.lower() if token.isascii() else fold(token) for token in tokens]


def _simplified(character: str) -> str:
    if not ("\u3400" <= character <= "\u9fff" or "\U00020000" <= character <= "\U000323af"):
        return character
    # A few simplified forms are themselves listed as traditional, so it can take more than one step.
    for _ in range(3):
        character = _converter().convert(character)
    return character


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")
