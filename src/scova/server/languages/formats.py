"""How does a language write counts, sizes and days, and in which direction?

Babel knows. Plain English, which is read in too many regions to follow one, has ISO days and does without it.
"""

from datetime import date, timedelta
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

# A hit's direction is needed on English pages too, so it is not asked of Babel. A test compares the two.
RIGHT_TO_LEFT = frozenset("ar bal bgn ckb dv fa he ks lrc mzn nqo ps sd sdh syr trw ug ur yi".split())  # noqa: SIM905
_UNITS = {"B": "byte", "KB": "kilobyte", "MB": "megabyte", "GB": "gigabyte", "TB": "terabyte", "PB": "petabyte"}
_SYMBOLS = tuple(_UNITS)
# The first byte in UTF-8 of Hebrew, Arabic, Syriac, Thaana and N'Ko letters.
_RIGHT_TO_LEFT_BYTES = bytes(range(0xD7, 0xE0))
# Of a text's letters. A sentence in Arabic may be mostly the names of commands.
_LEAST_SHARE_ON_OWN_PAGE = 1 / 6


def is_right_to_left(language: str) -> bool:
    return language in RIGHT_TO_LEFT or language.partition("-")[0] in RIGHT_TO_LEFT


def direction_of(text: str, language: str) -> str:
    """For a crawled text on a page in `language`. Its first letter would mislead: Arabic may start with `apt-get`."""
    if text.isascii():
        return "ltr"
    encoded = text.encode(errors="replace")
    leftward = len(encoded) - len(encoded.translate(None, _RIGHT_TO_LEFT_BYTES))
    least_share = _LEAST_SHARE_ON_OWN_PAGE if language in RIGHT_TO_LEFT else 0.5
    return "rtl" if leftward and leftward > least_share * sum(map(str.isalpha, text)) else "ltr"


@lru_cache(maxsize=4096)
def format_count(language: str, count: int) -> str:
    if language == "en":
        return f"{count:,}"
    from babel.numbers import format_decimal

    return format_decimal(count, locale=locale_of(language))


def format_size(language: str, size_bytes: int) -> str:
    power = min(max(size_bytes.bit_length() - 1, 0) // 10, len(_SYMBOLS) - 1)
    amount = size_bytes / 1024**power
    digits = f"{amount:.{1 if power and amount < 100 else 0}f}"
    return f"{digits} {_SYMBOLS[power]}" if language == "en" else _amount(language, digits, _SYMBOLS[power])


@lru_cache(maxsize=8192)
def format_day(language: str, days_since_1970: int) -> str:
    day = date(1970, 1, 1) + timedelta(days=days_since_1970)
    if language == "en":
        return day.isoformat()
    from babel.dates import format_date

    return format_date(day, locale=locale_of(language))


@lru_cache(maxsize=256)
def own_name(language: str) -> str:
    """A reader looks for a language under its own name. The code in capitals, if Babel does not know it."""
    from babel import UnknownLocaleError

    try:
        name = locale_of(language).display_name or language
    except (ValueError, UnknownLocaleError):
        return language.upper()
    return name if language == "ka" else name[0].upper() + name[1:]  # Georgian starts no word with a capital.


@cache
def locale_of(language: str) -> "Locale":
    from babel import Locale

    return Locale.parse(language, sep="-")


@lru_cache(maxsize=8192)
def _amount(language: str, digits: str, symbol: str) -> str:
    from babel.units import format_unit

    pattern = "0.0" if "." in digits else "0"
    unit = f"digital-{_UNITS[symbol]}"
    return format_unit(float(digits), unit, "long" if symbol == "B" else "short", pattern, locale_of(language))
