"""Which language is a page written in?"""

import re
from functools import cache
from typing import Any

# This much text settles the question; more only costs time.
SAMPLE_CHARACTERS = 600

# ISO 639-3, as the detector and some pages name languages, and the older codes that are still met.
_ALIASES = dict(
    pair.split(":")
    for pair in """
    ara:ar ben:bn bul:bg cat:ca ces:cs cmn:zh dan:da deu:de ell:el eng:en est:et fin:fi fra:fr heb:he hin:hi hrv:hr
    hun:hu hye:hy ind:id ita:it jpn:ja kat:ka kor:ko lav:lv lit:lt nld:nl nob:no pes:fa pol:pl por:pt ron:ro rus:ru
    slk:sk slv:sl spa:es srp:sr swe:sv tam:ta tha:th tur:tr ukr:uk urd:ur vie:vi
    """.split()  # noqa: SIM905
)
_DETECTED = frozenset(_ALIASES)
_ALIASES |= {"nb": "no", "nn": "no", "nor": "no", "iw": "he", "in": "id", "jp": "ja", "cn": "zh", "zho": "zh"}
_ALIASES |= {"chi": "zh", "fre": "fr", "ger": "de", "dut": "nl", "und": "", "mul": "", "zxx": ""}
_SUBTAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")


def language_code(tag: str | None) -> str:
    """The primary subtag of `pt-BR`, `zh_CN` or `ita`, in lower case; "" if it is no language tag."""
    match = _SUBTAG.match((tag or "").lower())
    return _ALIASES.get(match[1], match[1]) if match else ""


def page_language(declared: str | None, sample_text: str) -> str:
    """The page's primary subtag, or "" if there is no telling. Give it content rather than menus where possible."""
    return language_code(declared) or _detected(sample_text[:SAMPLE_CHARACTERS])


def _detected(sample: str) -> str:
    from turbohtml.detect import detect_language

    return _ALIASES.get(detect_language(sample, _options()).language or "", "")


@cache
def _options() -> Any:
    from turbohtml.detect import LanguageDetection

    return LanguageDetection(allowed=_DETECTED)
