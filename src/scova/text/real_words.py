"""Is this a word of the language, whether or not a site has it?

The lists are those of `pyspellchecker`. Each is read when it is first needed, and kept as sorted hashes.
"""

import re
from functools import cache

import numpy as np

from scova.columns.types import Ints
from scova.text.fold import fold_all
from scova.text.stems import stem, stem_all

LISTED_LANGUAGES = frozenset({"ar", "de", "en", "es", "eu", "fa", "fr", "it", "lv", "nl", "pt", "ru"})
# These lists lack many inflected forms, so their stems are compared.
_BY_STEM = frozenset({"ar", "es", "eu", "fr", "it", "ru"})
_MIN_COMPOUND_PART = 4
# The English list is American.
_BRITISH = (
    (r"(?<=\w{2})our", "or"),
    (r"(?<=\w[bt])re(?=s?$)|(?<=\w{2}[bt])re(?=[a-z]{3})", "er"),
    (r"(?<=\w{3}[iy])s(?=e[drs]?$|ers$|ing$|ations?$|ational$|able$)", "z"),
    (r"(?<=gram)me(?=s?$)", ""),
    (r"(?<=\w{2}[eo]l)l(?=ed$|ing$|[eo]rs?$)", ""),
    (r"(?<=\w[lg]og)ue(?=s?$)", ""),
    (r"(?<=fen)c(?=es?$)", "s"),
    (r"(?<=\w)[ao]e(?=[dmnst]\w{2})", "e"),
)
MAY_BE_BRITISH = re.compile(r"our|[bt]re|[iy]s[aei]|mme|[eo]ll|ogue|fence|[ao]e")
_ENGLISH_PREFIXES = ("anti", "auto", "multi", "non", "pre", "re", "sub", "un")
# Everyday words of the web and the office, and names that everyone knows, which the English list lacks.
_NEWER_ENGLISH = frozenset(
    """
    admin admins airbnb api app apps bitcoin chatbot chatgpt covid cpu css csv dns docx dropbox ebook ebooks ecommerce
    eduroam elearning emoji emojis faq faqs ftp gdpr gif github gmail gps hashtag html http https icloud instagram ios
    ipad jpeg jpg json linkedin livestream logoff logout macos netflix onboarding onedrive pdf pdfs php png pptx repo
    selfie signin signup sms spotify sql ssh ssl svg tiktok uber url urls usb venmo vlog voip vpn webinar webinars
    webmail whatsapp wifi xlsx xml youtube
    """.split()  # noqa: SIM905
)


def is_listed(word: str, language: str) -> bool:
    """Whether a folded word is one of the language. It never is in a language that has no list."""
    if language not in LISTED_LANGUAGES:
        return False
    return _holds(language, word) or (language == "en" and (word in _NEWER_ENGLISH or bool(american_spelling(word))))


def american_spelling(word: str) -> str | None:
    """`color` for `colour`; None unless the word is a British spelling."""
    if not MAY_BE_BRITISH.search(word) or _holds("en", word):
        return None
    respelt = word
    for british, american in _BRITISH:
        respelt = re.sub(british, american, respelt)
        if respelt != word and _holds("en", respelt):
            return respelt
    return None


def is_compound(word: str, language: str) -> bool:
    """Whether it is two listed words, as `smartphone` and `Druckertreiber` are, or one with a prefix."""
    for prefix in _ENGLISH_PREFIXES if language == "en" else ():
        if (
            word.startswith(prefix)
            and len(word) >= len(prefix) + _MIN_COMPOUND_PART
            and _holds("en", word[len(prefix) :])
        ):
            return True
    cuts = range(_MIN_COMPOUND_PART, len(word) - _MIN_COMPOUND_PART + 1) if language in LISTED_LANGUAGES else ()
    return any(
        _holds(language, word[cut:]) and (_holds(language, word[:cut]) or _holds(language, word[:cut].rstrip("s")))
        for cut in cuts
    )


def _holds(language: str, word: str) -> bool:
    hashes, sought = _hashes(language), hash(stem(word, language) if language in _BY_STEM else word)
    return hashes.item(hashes[:-1].searchsorted(sought)) == sought


@cache
def _hashes(language: str) -> Ints:
    import gzip
    from importlib.resources import files

    import orjson

    # The library's own class takes several times as long to load a list, and keeps it as a dictionary.
    packed = (files("spellchecker") / "resources" / f"{language}.json.gz").read_bytes()
    words = fold_all(list(orjson.loads(gzip.decompress(packed))))
    if language in _BY_STEM:
        words = stem_all(words, language)
    return np.sort(np.fromiter(map(hash, words), np.int64, len(words)))
