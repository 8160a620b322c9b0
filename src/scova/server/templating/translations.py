"""In which language does a page speak, and what are its words?

The English text is the key; locales/LANGUAGE.json gives the others.
"""

import re
from functools import cache, lru_cache
from importlib.resources import files

import orjson

LANGUAGES = {"en": "English", "it": "Italiano", "zh": "中文", "ja": "日本語"}
# For the language facet: a reader looks for a language under its own name.
LANGUAGE_NAMES = LANGUAGES | dict(
    pair.split("=")
    for pair in re.findall(
        r"\S+",
        """ar=العربية ca=Català cs=Čeština da=Dansk de=Deutsch el=Ελληνικά es=Español fi=Suomi fr=Français he=עברית
        hi=हिन्दी hu=Magyar ko=한국어 nl=Nederlands no=Norsk pl=Polski pt=Português ro=Română ru=Русский sv=Svenska
        ta=தமிழ் th=ไทย tr=Türkçe uk=Українська""",
    )
)


def translate(language: str, english: str, /, **values: object) -> str:
    text = _catalogue(language).get(english, english)
    return text.format(**values) if values else text


def format_count(language: str, count: int) -> str:
    return f"{count:,}".replace(",", ".") if language == "it" else f"{count:,}"


@lru_cache(maxsize=512)
def preferred_language(accept_language: str) -> str:
    """The best of our languages for an Accept-Language header."""
    best, best_weight = "en", 0.0
    for wish in accept_language.lower().replace(" ", "").split(","):
        tag, _, written_weight = wish.partition(";q=")
        language = tag.partition("-")[0]
        try:
            weight = float(written_weight or 1)
        except ValueError:
            continue
        if language in LANGUAGES and weight > best_weight:
            best, best_weight = language, weight
    return best


@cache
def _catalogue(language: str) -> dict[str, str]:
    return (
        {} if language == "en" else orjson.loads((files("scova.server") / "locales" / f"{language}.json").read_bytes())
    )
