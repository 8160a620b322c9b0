"""Which language is a page written in?"""

import re
from functools import cache
from typing import Any

from scova.text.function_words import votes

# This much text settles the question; more only costs time.
SAMPLE_CHARACTERS = 600

# ISO 639-3, as the detector and some pages name languages, and the older codes that are still met.
_ALIASES = dict(
    pair.split(":")
    for pair in """
    ara:ar ben:bn bul:bg cat:ca ces:cs cmn:zh dan:da deu:de ell:el eng:en est:et fin:fi fra:fr heb:he hin:hi hrv:hr
    hun:hu hye:hy ind:id ita:it jpn:ja kat:ka kor:ko lav:lv lit:lt nld:nl nob:no pes:fa pol:pl por:pt ron:ro rus:ru
    slk:sk slv:sl spa:es srp:sr swe:sv tam:ta tha:th tur:tr ukr:uk urd:ur vie:vi
    amh:am bel:be khm:km mkd:mk mya:my nep:ne yid:yi
    """.split()  # noqa: SIM905
)
_DETECTED = frozenset(_ALIASES)
_ALIASES |= {"nb": "no", "nn": "no", "nor": "no", "iw": "he", "in": "id", "jp": "ja", "cn": "zh", "zho": "zh"}
_ALIASES |= {"lao": "lo", "fas": "fa", "per": "fa", "cze": "cs", "cz": "cs", "gre": "el", "ua": "uk", "kr": "ko"}
_ALIASES |= {"chi": "zh", "fre": "fr", "ger": "de", "dut": "nl", "und": "", "mul": "", "zxx": ""}
_SUBTAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")

# Such wide classes are slow to compile, and a search never needs them.
_KANA = "[\u3041-\u30fa\uff66-\uff9d]+"
_HAN = "[\u4e00-\u9fff]+"
_HANGUL = "[\uac00-\ud7a3]+"
_LAO = "[\u0e81-\u0edf]"
_OTHER_SCRIPTS = "[\u0370-\u1dff]+"
_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
_PROGRAM_TEXT = re.compile(r"[_=<>{}\[\]/\\]|[a-z][A-Z(]|[a-z]\.[a-z]")
# A few words of Russian pass for any of its neighbours, but a text in those soon has one of these.
_TELLING_LETTERS = {"uk": frozenset("іїєґ"), "bg": frozenset("ъ"), "sr": frozenset("ђјљњћџ")}
_TELLING_LETTERS |= {"be": frozenset("ўі"), "mk": frozenset("ѓѕјљњќџ")}
# How many small words must point to a language, and to overrule what a page declares.
_ENOUGH_VOTES, _OVERRULING_VOTES = 3, 5


def language_code(tag: str | None) -> str:
    """The primary subtag of `pt-BR`, `zh_CN` or `ita`, in lower case; "" if it is no language tag."""
    match = _SUBTAG.match((tag or "").lower())
    return _ALIASES.get(match[1], match[1]) if match else ""


def page_language(declared: str | None, sample_text: str) -> str:
    """The page's primary subtag, or "" if there is no telling. Give it content rather than menus where possible.

    A page is believed, unless it declares English, as templates do by default, and is plainly in something else.
    """
    language = language_code(declared)
    if language not in ("", "en"):
        return language
    sample = sample_text[:SAMPLE_CHARACTERS]
    if not sample.isascii() and (by_script := _by_script(sample, share=0.3 if language else 0.04)):
        return by_script
    ranked = [*votes(sample), ("", 0), ("", 0)]
    (best, most), (_, next_most) = ranked[:2]
    if language and (most < _OVERRULING_VOTES or 4 * dict(ranked).get("en", 0) > most):
        return language
    if (most >= _ENOUGH_VOTES or best == "en") and most > 1.5 * next_most:
        return best
    return _by_letters(sample, dict(ranked), most) or language


def _by_script(sample: str, share: float) -> str:
    """The language, if more than this share of the sample is in a script other than Latin."""
    if len(sample) - len(sample.encode("latin-1", "ignore")) <= share * len(sample) / 2:
        return ""  # A few dashes and quotation marks, as on most pages.
    kana, han, hangul = (len("".join(re.findall(script, sample))) for script in (_KANA, _HAN, _HANGUL))
    if kana + han + hangul > share * len(sample):
        return "ko" if hangul > kana + han else "ja" if 10 * kana > han else "zh"
    # Technical pages are full of Latin names, which the detector would go by.
    words = " ".join(re.findall(_OTHER_SCRIPTS, sample))
    if len(words) <= max(share, 0.2) * len(sample):
        return ""
    language = _detected(words)[0] or ("lo" if re.search(_LAO, words) else "")
    return "ru" if language in _TELLING_LETTERS and _TELLING_LETTERS[language].isdisjoint(words) else language


def _by_letters(sample: str, voted: dict[str, int], most: int) -> str:
    """Let letter statistics choose among the languages with the most votes, or decide alone on accented text."""
    language, is_sure = _detected(sample)
    if most and voted.get(language, 0) >= max(1, most - 1):
        return language if most > 1 or not _PROGRAM_TEXT.search(sample) else ""
    if language == "en" or (
        is_sure and len(_ACCENTED.findall(sample)) > 1 + len(sample) // 200 and not voted.get("en")
    ):
        return language
    return next(iter(voted)) if most >= _ENOUGH_VOTES - 1 else ""


def _detected(sample: str) -> tuple[str, bool]:
    from turbohtml.detect import detect_language

    match = detect_language(sample, _options())
    return _ALIASES.get(match.language or "", ""), match.confidence > 0.9


@cache
def _options() -> Any:
    from turbohtml.detect import LanguageDetection

    return LanguageDetection(allowed=_DETECTED)
