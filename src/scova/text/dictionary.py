"""Where do the words of a query begin and end, in a script that is written without spaces?

Only queries are split. Pages are indexed by character, so a new word works at once and no split can hide a match.
"""

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

from scova.text.fold import fold_all, fold_text
from scova.text.tokens import SOUTH_EAST_ASIAN, token_spans

Span: TypeAlias = tuple[int, int]
# For folded tokens: `counts[start][length]` is how often a site has so many in a row, from 2 to MAX_WORD_TOKENS.
CountRuns: TypeAlias = Callable[[Sequence[str]], list[list[int]]]
MAX_WORD_TOKENS = 8

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HIRAGANA = "\u3041-\u3096\u309d-\u309f"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9d"
_VOICING = "\u3099-\u309c\uff9e\uff9f"
_VARIANT = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
UNSPACED = f"{_HAN}{_HIRAGANA}{_KATAKANA}{SOUTH_EAST_ASIAN}"
_VOWEL_SIGNS = "\u0e30-\u0e3a\u0e45\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b4-\u17d3"

_ANY_UNSPACED = re.compile(f"[{UNSPACED}]")
_CHARACTER = re.compile(f".[{_VOICING}{_VARIANT}{_VOWEL_SIGNS}\u0300-\u036f]*", re.DOTALL)
_RUN = re.compile(
    f"(?P<han>(?:[{_HAN}][{_VARIANT}]?)+)|[{_HIRAGANA}][{_HIRAGANA}{_VOICING}ー]*|[{_KATAKANA}][{_KATAKANA}{_VOICING}]*"
    f"|(?P<unlisted>[{SOUTH_EAST_ASIAN}][{SOUTH_EAST_ASIAN}\u200c\u200d]*)"
)
_SPACED_WORD = re.compile(r"\w+(?:(?:[-.'’．]|(?<=\d)[,:](?=\d))\w+)*[+#%％]*|\S")
_NUMBER_AT_END = re.compile(r"(?<![^\W_])\d{1,20}(?:[.,．]\d{1,20}){0,6}\Z")
_UNIT = re.compile(
    "[十百千万亿]*[多余]?(?:[年月日号时分秒点天周岁级人个名位次元角米吨克斤升度倍届期章节条页册卷件项种家户台辆架艘所座层楼"
    "场份张本篇部集首支只头枚颗套批类段路班组轮局票亩伏瓦円歳回巻冊]|年代|年度|年级|世纪|月份|小时|分钟|秒钟|周年|公里|千米|厘米|毫米"
    "|公尺|公分|英里|英尺|英寸|海里|平方米|平方公里|立方米|公顷|公斤|千克|毫克|毫升|千瓦|美元|欧元|日元|港元|英镑|人次|个月|字节|像素|时间)?"
)
# A date's unit holds even where the next character would make a word with it, as in 2008年底 or 5月29日电.
_DATE_UNIT = re.compile(r"(?<=\d{4})年(?![代度级級])|(?<=\d)月(?!份)|(?:(?<=月\d)|(?<=月\d\d))[日号號]")


class Dictionary:
    """The user's words. One of a single character changes nothing: it never breaks a longer word."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._words = {word for word in fold_text("\n".join(words)).split("\n") if len(word) > 1}
        self._longest = max(map(len, self._words), default=0)
        self.count_runs: CountRuns | None = None

    def with_site(self, count_runs: CountRuns) -> "Dictionary":
        """The same words, and a site's text by which to split Thai, Lao, Khmer and Burmese."""
        dictionary = copy.copy(self)
        dictionary.count_runs = count_runs
        return dictionary

    def find(self, text: str) -> Iterator[Span]:
        """Forward maximum matching: at each place the longest word that starts there, then on from its end."""
        if not self._words:
            return
        folded, origin = _folded(text)
        start = 0
        while start < len(folded):
            end = self._longest_from(folded, start) if _is_boundary(folded, start, origin) else start
            if end > start and _is_boundary(folded, end, origin):
                yield origin[start], origin[end]
                start = end
            else:
                start += 1

    def _longest_from(self, folded: str, start: int) -> int:
        for end in range(min(len(folded), start + self._longest), start + 1, -1):
            if folded[start:end] in self._words and not _inside_latin_word(folded, end):
                return end
        return start


NO_WORDS = Dictionary()
# Called only for text without spaces, so that other queries never pay for reading the user's words.
LoadDictionary: TypeAlias = Callable[[], Dictionary]


def is_unspaced(text: str) -> bool:
    """Does the text hold a script that is written without spaces?"""
    return not text.isascii() and _ANY_UNSPACED.search(text) is not None


def split(text: str, dictionary: Dictionary = NO_WORDS) -> list[str]:
    """The words and punctuation of any text, as written and in order; only white space is lost."""
    words: list[str] = []
    for piece, is_word in pieces(text, dictionary):
        words += [piece] if is_word else _SPACED_WORD.findall(piece)
    return words


def pieces(text: str, dictionary: Dictionary) -> Iterator[tuple[str, bool]]:
    """Each word of a script without spaces with True, and each stretch of other text between them with False."""
    done = 0
    for start, end in _with_numbers(text, _word_spans(text, dictionary)):
        if start > done:
            yield text[done:start], False
        yield text[start:end], True
        done = end
    if done < len(text):
        yield text[done:], False


def _with_numbers(text: str, spans: Iterable[Span]) -> list[Span]:
    """Join each number to its unit, which may be two words, as in 3万人."""
    joined: list[Span] = []
    done, unit_start = 0, None
    for start, end in spans:
        if unit_start is not None and start == done and _UNIT.fullmatch(fold_text(text[unit_start:end])):
            start = joined.pop()[0]
        else:
            number = _NUMBER_AT_END.search(text[done:start]) if text[start - 1 : start].isdigit() else None
            unit_start = None
            if number and _UNIT.fullmatch(fold_text(text[start:end])):
                unit_start, start = start, done + number.start()
        joined.append((start, end))
        done = end
    return joined


def _word_spans(text: str, dictionary: Dictionary) -> Iterator[Span]:
    done = 0
    for start, end in dictionary.find(text):
        yield from _known_spans(text, done, start, dictionary)
        yield start, end
        done = end
    yield from _known_spans(text, done, len(text), dictionary)


def _known_spans(text: str, start: int, end: int, dictionary: Dictionary) -> Iterator[Span]:
    """Han characters are split by rjieba's own dictionary; a run of hiragana or of katakana is one word."""
    for run in _RUN.finditer(text, start, end):
        if run["unlisted"] and dictionary.count_runs:
            yield from _likeliest_spans(run[0], run.start(), dictionary.count_runs)
            continue
        if not run["han"]:
            yield run.span()
            continue
        first = run.start()
        if _DATE_UNIT.match(text, first):
            yield first, first + 1
            first += 1
        yield from _han_spans(text[first : run.end()], first)


def _likeliest_spans(run: str, offset: int, count_runs: CountRuns) -> Iterable[Span]:
    from scova.text.likeliest_words import likeliest_words

    spans = token_spans(run)
    words = likeliest_words(fold_all([run[start:end] for start, end in spans]), count_runs)
    return [(offset + spans[first][0], offset + spans[end - 1][1]) for first, end in words]


def _han_spans(run: str, offset: int) -> Iterator[Span]:
    if len(run) < 2:
        yield from [(offset, offset + 1)] if run else []
        return
    import rjieba

    # The dictionary is in simplified characters. Guessing at unknown words (the HMM) joins what should stay apart.
    folded, origin = _folded(run)
    start = 0
    for word in rjieba.cut(folded, False):
        end = start + len(word)
        yield offset + origin[start], offset + origin[end]
        start = end


def _folded(text: str) -> tuple[str, dict[int, int]]:
    """The folded text, and for each place in it where a character of `text` starts, that character's offset."""
    folded = fold_text(text)
    characters = _CHARACTER.findall(text)
    if len(folded) == len(text) == len(characters):
        return folded, {place: place for place in range(len(text) + 1)}
    folded, origin, offset = "", {0: 0}, 0
    for character in characters:
        folded += fold_text(character)
        offset += len(character)
        origin[len(folded)] = offset
    return folded, origin


def _is_boundary(folded: str, place: int, origin: dict[int, int]) -> bool:
    return place in origin and not _inside_latin_word(folded, place)


def _inside_latin_word(folded: str, place: int) -> bool:
    pair = folded[max(0, place - 1) : place + 1]
    return len(pair) == 2 and place > 0 and pair.isascii() and pair.isalnum()
