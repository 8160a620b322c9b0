"""Which spellings count as the same word?

Case, accents, width and the `variants` of each script are folded away, a character at a time, so that a piece of a text
folds to a piece of the folded text. Marks that make another letter stay: the voicing of kana, the breve of Cyrillic
`й`, and the vowel signs of Indian scripts and Thai.
"""

import re
import unicodedata
from collections.abc import Sequence

_KEPT = {"й": "й", "Й": "й", "゛": "\u3099", "゜": "\u309a"}
_INDIAN_OR_THAI = re.compile("[\u0900-\u0aff\u0e00-\u0eff]")
_UNSEEN = dict.fromkeys([0x200C, 0x200D, 0x640])
# The table is a cache, and typed text must not grow it without end.
_MAX_REMEMBERED = 100_000


class _Folds(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __missing__(self, code: int) -> str:
        from scova.text.variants import plain_letter

        character = chr(code)
        folded = _KEPT.get(character)
        if folded is None:
            decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
            folded = unicodedata.normalize("NFC", "".join(map(plain_letter, decomposed)))
        if len(self) < _MAX_REMEMBERED:
            self[code] = folded
        return folded


_FOLDS = _Folds()


def fold_text(text: str) -> str:
    """Fold any text, such as a file name or a URL. Spaces and punctuation stay, at their ordinary width."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFC", text).translate(_FOLDS)
    if not text.isascii() and _INDIAN_OR_THAI.search(text):
        from scova.text.variants import with_signs_in_order

        text = with_signs_in_order(text)
    # Composing joins a voicing mark to its kana, and the letters of a Korean syllable.
    return unicodedata.normalize("NFC", text)


def fold(token: str) -> str:
    """The word that one token is indexed and searched as. It is never empty and holds no space."""
    if token.isascii():
        return token.lower()
    return fold_text(token).replace(" ", "") or token


def as_spelt(token: str) -> str:
    """Only case and width are folded, and whatever cannot be seen."""
    if token.isascii():
        return token.lower()
    return unicodedata.normalize("NFKC", token.replace("İ", "i").lower()).translate(_UNSEEN)


def fold_all(tokens: Sequence[str]) -> list[str]:
    return [token.lower() if token.isascii() else fold(token) for token in tokens]
