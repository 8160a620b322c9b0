"""How does one section of a number format write a count of days as a date, a time or a duration?"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

from scova.pages.documents.cells.numbers import Token

ISO_DAY = "yyyy-mm-dd"

# Not `calendar`'s, which follow this machine's language.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_SECONDS_A_DAY = 86400
# Excel takes 1900 for a leap year.
_FIRST_OF_MARCH_1900 = 61
_ENGLISH_OR_UNSAID = re.compile(r"|[0-9a-f]*09|en\b.*|f400", re.IGNORECASE)
_SYSTEM_DATE = ("f800", "x-sysdate")


def is_date(tokens: list[Token]) -> bool:
    return any(token.code[:1] in ("y", "m", "d", "h", "s", "[") for token in tokens)


def date_writer(tokens: list[Token], locale: str, from_1904: bool) -> Callable[[float], str]:
    """A date whose month or day is named in another language than English is written in the ISO way."""
    has_names = any(token.code.startswith(("mmm", "ddd")) for token in tokens)
    if locale.lower() in _SYSTEM_DATE or (has_names and not _ENGLISH_OR_UNSAID.fullmatch(locale)):
        tokens = [Token("yyyy"), Token("", "-"), Token("mm"), Token("", "-"), Token("dd")]
    codes = _with_minutes([token.code for token in tokens])
    decimals, is_12_hours = min(codes.count("0"), 6), "am/pm" in codes or "a/p" in codes
    has_day = any(code[:1] in ("y", "m", "d") for code in codes)

    def write(days: float) -> str:
        seconds, rest = divmod(round(abs(days) * _SECONDS_A_DAY * 10**decimals), 10**decimals)
        epoch = (
            datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if 0 <= days < _FIRST_OF_MARCH_1900 else 30)
        )
        moment = epoch + timedelta(seconds=-seconds if days < 0 and has_day else seconds)
        digits = iter(f"{rest:0{decimals}}")
        pieces = (
            token.literal or (next(digits, "0") if code == "0" else _piece(code, moment, seconds, is_12_hours))
            for token, code in zip(tokens, codes, strict=True)
        )
        return ("-" if days < 0 and not has_day else "") + "".join(pieces).strip()

    return write


def _with_minutes(codes: list[str]) -> list[str]:
    """An `m` after hours or before seconds means minutes, and becomes an `n`."""
    units = [(at, unit) for at, code in enumerate(codes) if (unit := code.lstrip("[")[:1]) and unit in "ymdhs"]
    for order, (at, _) in enumerate(units):
        before, after = units[order - 1][1] if order else "", units[order + 1][1] if order + 1 < len(units) else ""
        if codes[at] in ("m", "mm") and (before == "h" or after == "s"):
            codes[at] = "n" * len(codes[at])
    return codes


def _piece(code: str, moment: datetime, seconds: int, is_12_hours: bool) -> str:
    width = len(code)
    match code[0]:
        case "y":
            return str(moment.year)[-2 if width <= 2 else 0 :]
        case "m" if width > 2:
            return _MONTHS[moment.month - 1][: {3: 3, 5: 1}.get(width)]
        case "d" if width > 2:
            return _DAYS[moment.weekday()][: 3 if width == 3 else None]
        case "[":
            return f"{seconds // _UNIT_SECONDS[code[1]]:0{width - 2}}"
        case "a":
            return code.upper().split("/")[moment.hour >= 12]
        case "h":
            return f"{(moment.hour - 1) % 12 + 1 if is_12_hours else moment.hour:0{min(width, 2)}}"
        case "m" | "d" | "n" | "s":
            value = {"m": moment.month, "d": moment.day, "n": moment.minute, "s": moment.second}[code[0]]
            return f"{value:0{min(width, 2)}}"
    return code
