"""What is left of a word without its ending?"""

import re
import threading
from collections.abc import Sequence

import Stemmer  # type: ignore[import-not-found]

from scova.text.fold import fold_all

# Snowball's name for each language, by its primary subtag.
ALGORITHMS = {
    "ar": "arabic",
    "ca": "catalan",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "et": "estonian",
    "eu": "basque",
    "fi": "finnish",
    "fr": "french",
    "ga": "irish",
    "hi": "hindi",
    "hu": "hungarian",
    "hy": "armenian",
    "id": "indonesian",
    "it": "italian",
    "lt": "lithuanian",
    "ne": "nepali",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
    "yi": "yiddish",
}
# These join words into one without a space or a hyphen.
COMPOUNDING = frozenset({"da", "de", "nl", "no", "sv"})
# The Latin words on a page in one of these are nearly always English, and so are those of a page too short to tell.
_BORROWS_ENGLISH = frozenset({"", "zh", "ja", "ko", "th"})
# Words arrive without their accents, and these endings are not known without them. Each pattern sees a word a line.
_ACCENTED_ENDINGS = {
    "fr": [(r"e(?=es?$)", "é"), (r"(?<=i)e(?=res?$|rements?$)", "è"), (r"(?<=\w{4}it)e(?=s?$)", "é")],
    "pt": [(r"c(?=ao$|oes$)", "ç"), (r"a(?=os?$)", "ã"), (r"o(?=es$)", "õ"), (r"a(?=vel$)", "á"), (r"i(?=vel$)", "í")],
    # A suffix's vowel follows the one before it.
    "tr": [(r"(?<=[aı][^aeiou\n])i|(?<=[aı][^aeiou\n]{2})i", "ı")] * 2,
}


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.by_language: dict[str, Stemmer.Stemmer] = {}


_STEMMERS = _Stemmers()


def stem_language(language: str) -> str:
    """The language whose stemmer serves pages in `language`, or "" if none does. Equal answers stem alike."""
    if language in ALGORITHMS:
        return language
    return "en" if language in _BORROWS_ENGLISH else ""


def stem_all(words: Sequence[str], language: str) -> list[str]:
    """The stem of each folded word, for pages in `language`; the words themselves if it has no stemmer."""
    stemmer = _STEMMERS.by_language.get(language)
    if stemmer is None:
        served_by = stem_language(language)
        if not served_by:
            return list(words)
        # The library's cache only slows a list of distinct words.
        stemmer = _STEMMERS.by_language[language] = Stemmer.Stemmer(ALGORITHMS[served_by], 0)
    if words and language in _ACCENTED_ENDINGS:
        lines = "\n".join(words)
        for pattern, accented in _ACCENTED_ENDINGS[language]:
            lines = re.sub(pattern, accented, lines, flags=re.MULTILINE)
        stems = fold_all(stemmer.stemWords(lines.split("\n")))
    else:
        stems = stemmer.stemWords(words)
    return [stem or word for stem, word in zip(stems, words, strict=True)]


def stem(word: str, language: str) -> str:
    return stem_all((word,), language)[0]
