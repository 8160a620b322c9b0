"""Is a word a part of a longer one, as `Prüfung` is of `Rechtschreibprüfung`?

There is no list of words to go by. The caller says which words its site has. All words here are folded.
"""

from collections.abc import Callable
from typing import TypeAlias

from scova.text.stems import stem

IsWord: TypeAlias = Callable[[str], bool]


def traces(word: str, language: str) -> set[str]:
    """Every compound of the word holds one of these."""
    return {root} if len(root := stem(word, language)) > 3 else set()


def is_part(word: str, host: str, language: str, is_word: IsWord) -> bool:
    root = stem(word, language)
    return any(stem(host[cut:], language) == root for cut in range(3, len(host) - 3))
