"""How is a Snowball stemmer made to work on folded words?

A word must have the same stem whether or not its accents were typed, so the stemmers never see the real ones. They know
many endings only with accents, though, and get those put back by rule. Each pattern sees one word to a line.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache

from scova.text.fold import fold_text

# A word that folds to one of these at its end is taken to end so. The longest counts.
_ACCENTED_ENDINGS = {
    "cs": "ách ám ých ým ými ého ému ích ím ími ího ímu ům ův ové ětem atům",
    "es": "ían íamos ará arán áis éis ábamos ándolo ándola ándose iéndose",
    "hu": "ról ről ból ből tól től ért ként nál nél képpen ját jét",
    "pl": "ów ać ić ąć ieć ają ając ało ały iło ałem ałeś iłeś iało iały",
    "ro": "ație ația ației ații ațiile ațiilor ități itățile ităților ește ești ează ând",
}
_BEFORE = {
    "ar": [(r"ه$", "ة"), (r"^[وف](?=[بك]?ال...|لل...)", "")],
    "fr": [(r"e(?=es?$)", "é"), (r"(?<=i)e(?=res?$|rements?$)", "è"), (r"(?<=\w{4}it)e(?=s?$)", "é")],
    # A nasal before a consonant is written in full or as a dot.
    "hi": [(r"[ङञणन]्(?=[क-घच-झट-ढत-धशस])|म्(?=[प-भ])", "ं")],
    "hy": [("եւ", "եվ")],
    "pl": [(r"a(?=c(?:[aey]|e[jg]o?|emu|ych|ymi?)$)(?<=[jzs]a)", "ą")],
    "pt": [(r"c(?=ao$|oes$)", "ç"), (r"a(?=os?$)", "ã"), (r"o(?=es$)", "õ"), (r"a(?=vel$)", "á"), (r"i(?=vel$)", "í")],
}
_BEFORE["ne"] = _BEFORE["hi"]
# Without the keys, people type `aa` for å, `ae` for ä and `oe` for ö or ø. In Danish and Norwegian, that `e` may also
# begin an ending, as in `logoet`.
_BEFORE |= {"da": [("aa", "a")], "no": [("aa", "a")], "sv": [(r"(?<=a)[ae]|(?<=o)e", "")]}
_AFTER = {
    "da": [(r"(?<=[ao])e", "")],
    "hi": [("ी", "ि"), ("ू", "ु")],
    "hu": [("(?<=...)[aeo]$", "")],
    "no": [(r"(?<=[ao])e", "")],
}

_SERBIAN = dict(zip("абвгдђежзијклмнопрстћуфхцчш", "abvgddezzijklmnoprstcufhccs", strict=True))
_SERBIAN_LATIN = str.maketrans(_SERBIAN | {"љ": "lj", "њ": "nj", "џ": "dz"})
_TURKISH_BACK_VOWELS = str.maketrans("ei", "aı")
_TURKISH_HARD = str.maketrans("bdg", "ptk")


def stems(words: Sequence[str], language: str, stem_words: Callable[[Sequence[str]], list[str]]) -> list[str]:
    """The folded stems of one or more folded words."""
    if language == "tr":
        return _turkish(words, stem_words)
    lines = "\n".join(words)
    if language == "sr":
        lines = lines.translate(_SERBIAN_LATIN).replace("dj", "d")
    if language in _ACCENTED_ENDINGS:
        pattern, accented = _endings(language)
        lines = pattern.sub(lambda ending: accented[ending[0]], lines)
    lines = "\n".join(stem_words(_rewritten(lines, _BEFORE.get(language, ())).split("\n")))
    return _rewritten(fold_text(lines), _AFTER.get(language, ())).split("\n")


def _rewritten(lines: str, rules: Sequence[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        lines = re.sub(pattern, replacement, lines, flags=re.MULTILINE)
    return lines


@cache
def _endings(language: str) -> tuple[re.Pattern[str], dict[str, str]]:
    accented = {fold_text(ending): ending for ending in _ACCENTED_ENDINGS[language].split()}
    return re.compile(f"(?<=..)(?:{'|'.join(accented)})$", re.MULTILINE), accented


def _turkish(words: Sequence[str], stem_words: Callable[[Sequence[str]], list[str]]) -> list[str]:
    """A suffix's vowel must agree with the one before, and folding hides whether it does. Back vowels always agree."""
    lines = re.sub(r"(?<=m[ıu])s(?=$|t|lar)", "ş", "\n".join(words).translate(_TURKISH_BACK_VOWELS), flags=re.MULTILINE)
    lines = re.sub(r"(?<=[dt]a)kı$", "ki", lines, flags=re.MULTILINE)
    cut = (word[: len(stem)] for word, stem in zip(words, stem_words(lines.split("\n")), strict=True))
    # A last consonant softens before a vowel: `kitap`, `kitabı`.
    return [stem[:-1] + stem[-1:].translate(_TURKISH_HARD) for stem in cut]
