"""Which words has the owner added to the Chinese dictionary?"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scova.errors import UsageError
from scova.store.lists.files import Watched, clean_text, editing, read_entries
from scova.store.lists.list_text import entry_lines
from scova.text.dictionary import Dictionary, is_unspaced, split
from scova.text.fold import fold_all

FILE = "words.json"
MAX_WORD_CHARACTERS = 100

# What may follow a word on its line: jieba's count and part of speech, or a spreadsheet's further cells.
_LINE = re.compile(r"""["']?([^\s,;，；、"']+)["']?(.*)""")
_WORD_COLUMNS = frozenset({"词", "词语", "词条", "单词", "关键词", "詞", "詞語", "詞條", "關鍵詞", "単語"})
_LIST_NAME = re.compile(r".*(?:[词詞][表库庫]|.[词詞辞]典|[词詞语語汇彙][列一]?[表覧]|.列表|清[单單]|リスト)")
# A word with its count, which a year is not.
_COUNTED = re.compile(r"[^\s,;]+[\s,;]+(?!(?:19|20)\d\d\W*$)\d+[\s,;a-z]*$")
_SEPARATORS = " \t\u3000,;，；、"


def list_words(folder: Path) -> list[str]:
    """The words as they were typed, oldest first."""
    return read_entries(folder, FILE, _is_sound)


def add_words(folder: Path, words: Iterable[str]) -> int:
    """Add all or none, and say how many were new. Spellings that fold alike are one word."""
    cleaned = [_clean(word) for word in words]
    with editing(folder, FILE, _is_sound) as entries:
        known, before = set(fold_all(entries)), len(entries)
        for word, folded in zip(cleaned, fold_all(cleaned), strict=True):
            if folded not in known:
                known.add(folded)
                entries.append(word)
        return len(entries) - before


def remove_words(folder: Path, words: Iterable[str]) -> int:
    """Say how many of the words were there to remove."""
    unwanted = set(fold_all([word.strip() for word in words]))
    with editing(folder, FILE, _is_sound) as entries:
        before = len(entries)
        entries[:] = [word for word, folded in zip(entries, fold_all(entries), strict=True) if folded not in unwanted]
        return before - len(entries)


def words_in(text: str) -> list[str]:
    """The words of a saved list: the first column of each line that is not blank or a `#` comment.

    A line with no Chinese or Japanese is a heading, or a word that needs no dictionary, and is passed over.
    """
    words: list[str] = []
    lines = entry_lines(text, is_remark=_is_remark, is_header=_is_header, is_title=_is_title, is_entry=_COUNTED.match)
    for number, line in lines:
        match = _LINE.match(line.lstrip(_SEPARATORS))
        if not match:
            continue
        if match[2] and is_unspaced(match[2].partition("#")[0]) and not match[2].lstrip(_SEPARATORS)[:1].isdigit():
            raise UsageError(f"line {number} has more than one word ({line.strip()[:40]!r}); put each on its own line")
        if is_unspaced(match[1]):
            words.append(match[1])
    return words


def _is_remark(line: str) -> bool:
    return line.lstrip(_SEPARATORS + "\"'").startswith(("#", "//")) or not is_unspaced(line)


def _is_header(line: str) -> bool:
    """As in `词语,词频,词性`, but not jieba's `词语 3 n`."""
    first, *others = re.findall(r"\w+", line) or [""]
    return first in _WORD_COLUMNS and any(is_unspaced(it) or (it.isalpha() and len(it) > 3) for it in others)


def _is_title(line: str) -> bool:
    name = line.strip(_SEPARATORS + "\"'")
    return name in _WORD_COLUMNS or _LIST_NAME.match(name) is not None


def _is_sound(entry: Any) -> bool:
    return isinstance(entry, str)


def _clean(typed: str) -> str:
    word = clean_text(typed, "word", MAX_WORD_CHARACTERS)
    if " " in word:
        raise UsageError(f"{word!r} holds a space; give each word on its own")
    if not is_unspaced(word):
        raise UsageError(
            f"{word!r} holds no Chinese or Japanese; other text is split at spaces and needs no dictionary"
        )
    return word


user_dictionary = Watched(FILE, lambda folder: Dictionary(list_words(folder)))


class UserWords:
    """An index's Chinese user dictionary. A change counts from the next query on, in every process."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, *words: str) -> int:
        return add_words(self._folder, words)

    def remove(self, *words: str) -> int:
        return remove_words(self._folder, words)

    def split(self, text: str) -> list[str]:
        return split(text, user_dictionary(self._folder))

    def list(self) -> list[str]:
        return list_words(self._folder)
