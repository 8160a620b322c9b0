"""What is left of a word without its ending?"""

import threading
from collections.abc import Sequence

import Stemmer  # type: ignore[import-not-found]

# Snowball's name for each language, by its primary subtag.
ALGORITHMS = dict(
    pair.split(":")
    for pair in """
    ar:arabic ca:catalan cs:czech da:danish de:german el:greek en:english eo:esperanto es:spanish et:estonian eu:basque
    fa:persian fi:finnish fr:french ga:irish hi:hindi hu:hungarian hy:armenian id:indonesian it:italian lt:lithuanian
    ne:nepali nl:dutch no:norwegian pl:polish pt:portuguese ro:romanian ru:russian sr:serbian st:sesotho sv:swedish
    ta:tamil tr:turkish yi:yiddish
    """.split()  # noqa: SIM905
)
# Those of `endings.listed`, and Korean.
_WITH_OWN_RULES = frozenset({"be", "bg", "bn", "he", "ko", "lv", "mk", "sk", "sl", "uk"})
_CLOSE_KIN = {"af": "nl", "bs": "sr", "gl": "pt", "hr": "sr", "ms": "id"}
# These join words into one, with no space or hyphen. Hebrew joins only its articles and prepositions.
COMPOUNDING = frozenset({"da", "de", "et", "fi", "he", "hu", "ko", "nl", "no", "sv"})
# In these, a word's forms often differ in more than the stemmer takes off.
RICHLY_INFLECTED = frozenset("be bg cs el et fi hu lt lv mk pl ru sk sl sr tr uk".split())  # noqa: SIM905
# The Latin words on a page in one of these are nearly always English, and so are those of a page too short to tell.
_BORROWS_ENGLISH = frozenset(
    ["", *"am ar be bg bn el fa he hi hy ja ka km ko lo mk my ne ru ta th uk ur yi zh".split()]  # noqa: SIM905
)


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.by_language: dict[str, Stemmer.Stemmer] = {}


_STEMMERS = _Stemmers()


def stem_language(language: str) -> str:
    """The language whose stemmer serves pages in `language`, or "" if none does. Equal answers stem alike."""
    if language in ALGORITHMS or language in _WITH_OWN_RULES:
        return language
    return "en" if language in _BORROWS_ENGLISH else _CLOSE_KIN.get(language, "")


def borrows_english(language: str) -> bool:
    return language in _BORROWS_ENGLISH


def stem_all(words: Sequence[str], language: str) -> list[str]:
    """The stem of each folded word, for pages in `language`; the words themselves if it has no stemmer."""
    if language != "en" and not (words and (language := stem_language(language))):
        return list(words)
    stems = _snowball("en").stemWords(words) if language == "en" else _foreign_stems(words, language)
    return [stem or word for stem, word in zip(stems, words, strict=True)]


def stem(word: str, language: str) -> str:
    return stem_all((word,), language)[0]


def _foreign_stems(words: Sequence[str], language: str) -> list[str]:
    if language == "ko":
        from scova.text.endings import korean

        stems = korean.stems(words)
    elif language in _WITH_OWN_RULES:
        from scova.text.endings import listed

        stems = listed.stems(words, language)
    else:
        from scova.text.endings import snowball

        stems = snowball.stems(words, language, _snowball(language).stemWords)
    if language in _BORROWS_ENGLISH:
        english = _snowball("en").stemWord
        return [english(word) if word.isascii() else stem for word, stem in zip(words, stems, strict=True)]
    return stems


def _snowball(language: str) -> Stemmer.Stemmer:
    if (stemmer := _STEMMERS.by_language.get(language)) is None:
        # The library's cache only slows a list of distinct words.
        stemmer = _STEMMERS.by_language[language] = Stemmer.Stemmer(ALGORITHMS[language], 0)
    return stemmer
