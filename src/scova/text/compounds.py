"""Is a word a part of a longer one, as `Prüfung` is of `Rechtschreibprüfung`, and which parts has a long word?

No list has the words that people make up as they write, so the caller says which words its site has. All are folded.
"""

import re
from collections.abc import Callable, Iterator
from math import prod
from typing import TypeAlias

from scova.text.endings import korean
from scova.text.stems import stem

IsWord: TypeAlias = Callable[[str], bool]

_LEAST_PART = 3
# Letters that are this many seldom stand in another word by chance. Fewer need a known word beside them.
_SURE_PART, _SURE_REST = 5, 4
_MAX_ENDING = 8
_MAX_WORD = 60
# What may stand between two parts.
_LINKS = {
    "da": ("", "s", "e", "es"),
    "de": ("", "s", "e", "n", "en", "es", "er", "ens"),
    "et": ("", "e", "i", "a", "u"),
    "fi": ("", "a", "i", "e", "o", "u", "n", "an", "en", "in", "on", "un", "s", "us"),
    "hu": ("", "a", "e", "o"),
    "nl": ("", "s", "e", "en", "er", "ing", "ings", "ingen"),
    "no": ("", "s", "e", "es"),
    "sv": ("", "s", "e", "a", "o", "u"),
}
# These only derive another word: `Vorteil` is no kind of `Teil`, and `wissenschaftlich` has no `Schaft`.
_PREFIXES = frozenset(
    """
    aan auf aus bei bij ein emp ent epa fel for her hin kon meg mis miss mit nach ont pro til uit und ver voor vor zer
    """.split()  # noqa: SIM905
)
_SUFFIX = re.compile(
    "(?:ung|ning|ing|lich|lijk|lig|lik|isch|isk|ig|heit|heid|hede|het|hed|keit|schaft|schap|ska[bp]|ier|eer|er[ae]n|"
    "end|and|else|bar|baar|ion|ation|atie|iv|itat|sam|haft|los|inen|isen|mine|mise)\\w{0,5}"
)
_HEBREW_PREFIX = re.compile("ו?(?:כ?ש)?[בכלמ]?ה?")


def traces(word: str, language: str) -> set[str]:
    """Every compound of the word holds one of these."""
    root = stem(word, language)
    if word.isdigit() or word.isascii() == (language in ("ko", "he")):
        return set()
    least = {"ko": 1, "he": 2}.get(language, _LEAST_PART)
    return {it for it in (root, root if root in word else word) if len(it) >= least}


def part_test(word: str, language: str, is_word: IsWord) -> Callable[[str], bool]:
    """A function that says whether the word is a part of another, which holds one of its `traces`."""
    root, pieces = stem(word, language), traces(word, language)
    if language == "ko":
        return lambda host: len(root) > 1 or (host[0] == root and korean.is_ending(host[1:]))
    if language == "he":
        return lambda host: any(stem(rest, language) == root for rest in _without_prefixes(host))
    is_sure = len(word) >= _SURE_PART and len(root) > _LEAST_PART

    def may_precede(left: str) -> bool:
        if len(left) < _LEAST_PART + (len(root) == _LEAST_PART) or left in _PREFIXES:
            return False
        if len(left) >= _SURE_REST + (not is_sure) and len(root) > _LEAST_PART:
            return True
        return any(map(is_word, _without_links(left, language)))

    def may_follow(right: str) -> bool:
        if len(right) < _LEAST_PART or _SUFFIX.fullmatch(right):
            return False
        return (is_sure and len(right) > _SURE_PART) or is_word(right)

    def is_part(host: str) -> bool:
        for piece in pieces:
            left, found, right = host.partition(piece)
            if not found or (left and not may_precede(left)):
                continue
            if left and len(right) <= _MAX_ENDING and (not right or stem(piece + right, language) == root):
                return not _SUFFIX.fullmatch(piece + right)
            if not _SUFFIX.fullmatch(right) and any(
                right.startswith(link) and may_follow(right[len(link) :]) for link in links
            ):
                return True
        return False

    links = [*_LINKS[language], *(word[len(root) :] + link for link in ("", "s") if word.startswith(root))]
    return is_part


def split(word: str, language: str, pages_with: Callable[[str], int]) -> tuple[str, ...]:
    """The two or three parts that the site's pages make likeliest, or none."""
    if len(word) > _MAX_WORD or not word.isalpha() or word.isascii() == (language in ("ko", "he")):
        return ()
    splits: list[tuple[str, ...]]
    if language == "he":
        splits = [(rest,) for rest in _without_prefixes(word) if pages_with(rest) > pages_with(word)]
    elif language == "ko" and len(word) == 2:
        splits = [(word[0],)] if korean.is_ending(word[1]) and pages_with(word[0]) > pages_with(word) else []
    else:
        whole = stem(word, language) if language == "ko" else word
        splits = list(_splits(whole, language, pages_with, 2)) or list(_splits(whole, language, pages_with, 3))
    return max(splits, key=lambda parts: (prod(map(pages_with, parts)), parts), default=())


def _splits(word: str, language: str, pages_with: Callable[[str], int], count: int) -> Iterator[tuple[str, ...]]:
    least = 2 if language == "ko" else _LEAST_PART + 1
    if count == 1:
        yield from [(word,)] if not _SUFFIX.fullmatch(word) and pages_with(word) else []
        return
    for cut in range(least, len(word) - least * (count - 1) + 1):
        if word[:cut] not in _PREFIXES and (rests := list(_splits(word[cut:], language, pages_with, count - 1))):
            firsts = (it for it in _without_links(word[:cut], language) if len(it) >= least and pages_with(it))
            yield from ((first, *rest) for first in firsts for rest in rests)


def _without_links(left: str, language: str) -> list[str]:
    links = _LINKS.get(language, ("",))
    return [left.removesuffix(it) for it in links if left.endswith(it) and len(left) - len(it) >= 2]


def _without_prefixes(word: str) -> list[str]:
    return [word[cut:] for cut in range(1, min(len(word) - 1, 5)) if _HEBREW_PREFIX.fullmatch(word, 0, cut)]
