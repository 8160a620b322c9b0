"""How might a visitor spoil a good query? Each change is seeded by the query, so it is the same in every run."""

import random
import re
from collections import Counter
from string import ascii_lowercase

_WORD = re.compile(r"\w+")
_MIN_LETTERS = 4
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEXT_KEYS = {key: row[max(at - 1, 0) : at + 2].replace(key, "") for row in _KEY_ROWS for at, key in enumerate(row)}
_QUESTIONS = (
    "how do I {}",
    "how do I use {}",
    "how can I use {}?",
    "where can I find {}",
    "what is {}",
    "What is {}?",
    "tell me about {}",
    "I am looking for {}",
)


def questions(texts: list[str], _documents: list[dict[str, str]]) -> dict[str, str]:
    """Each query behind the opening words of a question."""
    return {text: random.Random(text).choice(_QUESTIONS).format(text) for text in texts}


def typos(texts: list[str], documents: list[dict[str, str]]) -> dict[str, str]:
    """Each query with one typo in its rarest word of four letters or more. A query with no such word is left out.

    A typo never makes another word of the documents, since a search engine should not correct that.
    """
    holders = Counter(word for it in documents for word in set(_WORD.findall(f"{it['title']} {it['text']}".lower())))
    changed = {}
    for text in texts:
        if words := [word for word in _WORD.finditer(text) if len(_letter_places(word[0])) >= _MIN_LETTERS]:
            rarest = min(words, key=lambda word: holders[word[0].lower()])
            chance = random.Random(text)
            typed = rarest[0]
            while typed.lower() == rarest[0].lower() or typed.lower() in holders:
                typed = _mistype(rarest[0], chance)
            changed[text] = text[: rarest.start()] + typed + text[rarest.end() :]
    return changed


def _mistype(word: str, chance: random.Random) -> str:
    """Any letter is dropped, doubled, swapped with the next character, or replaced by a key beside it."""
    at = chance.choice(_letter_places(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    beside = chance.choice(_NEXT_KEYS[letter.lower()])
    beside = beside.upper() if letter.isupper() else beside
    return before + chance.choice([after, letter * 2 + after, after[:1] + letter + after[1:], beside + after])


def _letter_places(word: str) -> list[int]:
    return [at for at, character in enumerate(word) if character.lower() in ascii_lowercase]
