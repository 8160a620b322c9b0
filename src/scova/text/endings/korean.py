"""What is left of a Korean word without its particles and verb endings?

Many nouns end in a syllable that is also a particle, as 결과 does. Whatever could be an ending goes, as often as
there is one, so such a noun loses the same with a real particle after it as without. Two syllables always stay, unless
the ending can be nothing else.
"""

import re
from collections.abc import Sequence

_FIRST, _FINALS = 0xAC00, 28
# The numbers of a syllable's last consonants. Words from Chinese end only in the first of these.
_OF_NOUNS = frozenset({0, 1, 4, 8, 16, 17, 21})
_BIEUP = 17

_SHORT = "[이가을를은는의에와과로도만들]"
_LONG = (
    "에서|에게|께서|한테|으로|로서|로써|부터|까지|처럼|보다|마다|조차|밖에"
    "|이나|이란|이라고|라고|이라는|라는|이며|이고|이면|이다|입니다|이므로|인지|이어야"
)
_OF_VERBS = "으?려면|으면|습니다|습니까|으?십시오|으?세요|거나|도록|는지|지만|[었았였겠]"
# Between a noun and these, "do" or "become" makes a verb of it.
_DOING = (
    "(?:[하한할함합해했되된될됨됩돼됐]|시[키킨킬킵켜켰])"
    "[고는다면며여지기게려도록서시십니습었였겠어야으나거세요오던므까데라]*"
)
_ENDING = f"{_LONG}|{_OF_VERBS}|{_DOING}|{_SHORT}|기|적인?"
# Longer words are not Korean ones, and would take long to try.
_MAX_SYLLABLES = 24
_LAST_ENDING = re.compile(f"(?<=..)(?:{_ENDING})$")
_PARTICLES = re.compile(f"(?:{_LONG}|{_SHORT}|인|일|나|란|용){{1,3}}|{_DOING}")
_AFTER_ONE = re.compile(f"(?:{_LONG}|{_OF_VERBS}|에|들[을은이의에과]){_SHORT}?")
_AFTER_NATIVE = re.compile(f"(?:{_ENDING}|[고다지게어아]서?){{1,3}}")


def stems(words: Sequence[str]) -> list[str]:
    return [_stem(word) if "가" <= word[0] <= "힣" and 1 < len(word) <= _MAX_SYLLABLES else word for word in words]


def is_ending(word: str) -> bool:
    """Is it only what may follow a noun, as after the Latin letters in `PDF로`?"""
    return _PARTICLES.fullmatch(word) is not None


def _stem(word: str) -> str:
    final, rest = _final(word[0]), word[1:]
    if (
        _AFTER_ONE.fullmatch(rest)
        or rest in (("을", "은") if final else ("를", "는"))
        or (final not in _OF_NOUNS and _AFTER_NATIVE.fullmatch(rest))
    ):
        return word[0]
    while ending := _LAST_ENDING.search(word):
        word = word[: ending.start()]
    if len(word) > 2 and word.endswith(("니다", "니까")) and _final(word[-3]) == _BIEUP:
        return word[:-3] + chr(ord(word[-3]) - _BIEUP)
    return word


def _final(syllable: str) -> int:
    return (ord(syllable) - _FIRST) % _FINALS
