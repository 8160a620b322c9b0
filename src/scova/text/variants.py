"""Which characters are one letter to a reader, though Unicode does not say so?

They differ by the keyboard, the input method or the writer's habit. `fold` loads this for its first character that is
not ASCII, and asks about characters that it has already decomposed and put in lower case.
"""

import re
import unicodedata
from functools import cache, reduce
from typing import Any

_DROPPED = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f\u0483-\u0487\u02bb"  # accents, the okina
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0730-\u074a"  # Arabic and Syriac
    "\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc\u0951-\u0954"  # the nukta of Indian scripts, and Vedic accents
    "\u00ad\u061c\u180b-\u180e\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"  # invisible characters
    "\ufe00-\ufe0f\U000e0100-\U000e01ef]"  # variation selectors
)
# In each group, the letters before the colon are read as what follows it.
_GROUPS = (
    "æ:ae œ:oe ðɖ:d þ:th ı:i ŋ:n əǝɛ:e ɔ:o ĸ:k ʼ:'",
    "ґ:г",
    # Hebrew's final forms, and the ligatures of Yiddish.
    "ך:כ ם:מ ן:נ ף:פ ץ:צ װ:וו ױ:וי ײ:יי",
    # Arabic, Persian, Urdu and Kurdish keyboards each have their own yeh, kaf and heh.
    "ٱٲٳ:ا ىیےۍ:ي کڪ:ك ةہۃھە:ه ڕ:ر ڵ:ل",
    # Two signs for a nasal, vowels for English words, and letters that are also typed as a consonant with no vowel.
    "ँ:ं ॉ:ा ऑ:आ ॅ:े ऍ:ए ੰ:ਂ ৎ:ত্ ൺ:ണ് ൻ:ന് ർ:ര് ൽ:ല് ൾ:ള് ൿ:ക്",
    "ぁ:あ ぃ:い ぅ:う ぇ:え ぉ:お ゎ:わ ゕ:か ゖ:け ゐ:い ゑ:え",
)
_LETTERS = {letter: group.split(":")[1] for group in " ".join(_GROUPS).split() for letter in group.split(":")[0]}
# Amharic has several rows of seven syllables for one sound.
_LETTERS |= {
    chr(ord(row) + vowel): chr(ord(usual) + vowel)
    for row, usual in ("ሐሀ", "ኀሀ", "ሠሰ", "ዐአ", "ፀጸ")
    for vowel in range(7)
}
_KATAKANA_TO_HIRAGANA = ord("ァ") - ord("ぁ")
_LATIN_WITH_A_MARK = re.compile("LATIN SMALL LETTER ([A-Z]) (?:WITH|BAR)")

# What looks like one Indian vowel may be typed as two signs, and a Thai or Lao tone before the vowel under it.
_PAIRS = {"अा": "आ", "अो": "ओ", "आे": "ओ", "अौ": "औ", "आै": "औ", "ाे": "ो", "ाै": "ौ", "एे": "ऐ", "অা": "আ", "અા": "આ"}
_MISTYPED = re.compile(
    f"{'|'.join(_PAIRS)}|[\u0e48-\u0e4b\u0ec8-\u0ecb][\u0e31\u0e34-\u0e37\u0e4d\u0eb1\u0eb4-\u0eb7\u0ecd]"
)


# Spellings that differ in their number of tokens, so that folding cannot join them. A query tries both.
_TWINS = {"เเ": "แ", "ຫນ": "ໜ", "ຫມ": "ໝ", "្ដ": "្ត", "ヴァ": "バ", "ヴィ": "ビ", "ヴェ": "ベ", "ヴォ": "ボ"}


def twin_spellings(text: str) -> list[str]:
    """The text with each such spelling changed for its twin, one way and the other."""
    ways = (_TWINS, {short: long for long, short in _TWINS.items()})
    twins = (reduce(lambda text, pair: text.replace(*pair), way.items(), text) for way in ways)
    return [twin for twin in twins if twin != text]


def plain_letter(character: str) -> str:
    """What the character is read as, which may be nothing or several letters."""
    if "ァ" <= character <= "ヶ" or character in "ヽヾ":
        character = chr(ord(character) - _KATAKANA_TO_HIRAGANA)
    if character in _LETTERS:
        return _LETTERS[character]
    if _DROPPED.match(character):
        return ""
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if "\u3400" <= character <= "\u9fff" or "\U00020000" <= character <= "\U000323af":
        return _simplified(character)
    latin = _LATIN_WITH_A_MARK.match(unicodedata.name(character, ""))
    return latin[1].lower() if latin else character


def with_signs_in_order(text: str) -> str:
    for _ in range(2):  # A vowel may be typed as three signs.
        text = _MISTYPED.sub(lambda pair: _PAIRS.get(pair[0]) or pair[0][::-1], text)
    return text


def _simplified(character: str) -> str:
    # A few simplified forms are themselves listed as traditional, so it can take more than one step.
    for _ in range(3):
        character = _converter().convert(character)
    return character


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")
