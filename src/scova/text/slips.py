"""How readily does someone who means one word type another?

A cost is the negative logarithm of that chance, roughly. The costs of two slips add up.
"""

from functools import cache

_DOUBLED, _SWAPPED, _LEFT_OUT, _NEAR_KEY, _LIKE_SOUND, _EXTRA_NEAR_KEY = 2.0, 2.5, 3.0, 4.0, 4.0, 4.0
_EXTRA_LETTER, _OTHER_LETTER = 6.0, 6.5
# People seldom miss the first letter.
_AT_THE_START = 1.0
# No single slip of a common kind costs more, and every other costs more.
COMMON_SLIP = 5.0

_KEYBOARDS = (
    ("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    ("qwertzuiop", "asdfghjkl", "yxcvbnm"),
    ("azertyuiop", "qsdfghjklm", "wxcvbn"),
    ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"),
)
_VOWELS = "aeiouy"
_LIKE_SOUNDS = (_VOWELS, "ckq", "csz", "gj", "bv", "fv", "vw", "dt", "bp", "mn", "ао", "еиэя", "зс", "дт", "бп")
_SPELLINGS_OF_A_SOUND = (("f", "ph"), ("x", "ks"), ("x", "cs"), ("sh", "ti"), ("k", "ch"), ("ur", "ear"))


def slip_cost(typed: str, meant: str) -> float:
    """The cost of the cheapest one or two slips that turn `meant` into `typed`; infinite if it takes more."""
    return _cost(typed, meant, 0, 0, 2)


def _cost(typed: str, meant: str, at: int, meant_at: int, slips: int) -> float:
    """The same for what follows these places in the two words."""
    while at < len(typed) and meant_at < len(meant) and typed[at] == meant[meant_at]:
        at, meant_at = at + 1, meant_at + 1
    if at == len(typed) and meant_at == len(meant):
        return 0.0
    best = float("inf")
    for cost, typed_letters, meant_letters in _slips_at(typed, meant, at, meant_at) if slips else ():
        if cost < best:
            best = min(best, cost + _cost(typed, meant, at + typed_letters, meant_at + meant_letters, slips - 1))
    return best + _AT_THE_START * (at == meant_at == 0)


def _slips_at(typed: str, meant: str, at: int, meant_at: int) -> list[tuple[float, int, int]]:
    """Each slip that may explain a difference here: its cost, and how many letters of each word it takes up."""
    letter, wanted, before = typed[at : at + 1], meant[meant_at : meant_at + 1], typed[max(at - 1, 0) : at]
    slips = []
    if wanted:
        slips.append((_DOUBLED if wanted == before else _LEFT_OUT, 0, 1))
    if letter:
        near = letter + before in _near_keys() or letter + wanted in _near_keys()
        extra = _EXTRA_NEAR_KEY if near or letter in _VOWELS else _EXTRA_LETTER
        slips.append((_DOUBLED if letter == before else extra, 1, 0))
    if letter and wanted:
        if typed[at : at + 2] == meant[meant_at : meant_at + 2][::-1]:
            slips.append((_SWAPPED, 2, 2))
        slips.append((_replacements().get(letter + wanted, _OTHER_LETTER), 1, 1))
        for pair in _SPELLINGS_OF_A_SOUND:
            for one, other in (pair, pair[::-1]):
                if typed.startswith(one, at) and meant.startswith(other, meant_at):
                    slips.append((_LIKE_SOUND, len(one), len(other)))
    return slips


@cache
def _replacements() -> dict[str, float]:
    sounds = {one + other: _LIKE_SOUND for group in _LIKE_SOUNDS for one in group for other in group}
    return sounds | dict.fromkeys(_near_keys(), _NEAR_KEY)


@cache
def _near_keys() -> frozenset[str]:
    """Each two keys that touch on some keyboard, in both orders. A row lies half a key right of the one above."""
    pairs = set()
    for rows in _KEYBOARDS:
        for row, below in zip(rows, (*rows[1:], ""), strict=True):
            for at, key in enumerate(row):
                pairs |= {key + other for other in row[at + 1 : at + 2] + below[max(at - 1, 0) : at + 1]}
    return frozenset(pairs | {pair[::-1] for pair in pairs})
