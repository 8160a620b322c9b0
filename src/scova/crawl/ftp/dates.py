"""Which moment does a listing's date mean?

Listings name no time zone, so every date is taken as UTC.
"""

import re
import time
from calendar import timegm
from datetime import UTC, datetime

from scova.store.entry_columns import UNKNOWN

# A server's clock may be this far east of UTC without its newest files seeming to lie in the future.
ZONE_SECONDS = 14 * 3600

# English, Italian, German, French, Spanish, Portuguese, Dutch, the Scandinavian languages and Russian.
_MONTH_WORDS = (
    "jan gen janv ene jän янв",
    "feb févr fév fev фев",
    "mar mär mrz mars märz mrt мар",
    "apr avr avril april abr апр",
    "may mag mai mei maj мая май",
    "jun giu juin juni июн",
    "jul lug juil juli июл",
    "aug ago août aoû авг",
    "sep set sept сен",
    "oct ott okt out окт",
    "nov ноя",
    "dec dic dez déc des дек",
)
_MONTHS = {
    word.encode(codec, "ignore"): month
    for month, words in enumerate(_MONTH_WORDS, 1)
    for word in words.split()
    for codec in ("utf-8", "cp1252", "cp1251", "koi8-r")
    if word.encode(codec, "ignore").decode(codec) == word
}

_WORD = rb"[A-Za-z\x80-\xff]{3,12}\.?"
# 年, 月 or 日, in any encoding.
_UNIT = rb"[\x80-\xff][^ 0-9]{1,2}"
_CLOCK_OR_YEAR = rb"(?:\d\d?[:.]\d\d(?::\d\d \d{4})?|\d{4})"
LS_DATE = b"|".join(
    [
        rb"%b +\d\d? +%b" % (_WORD, _CLOCK_OR_YEAR),
        rb"\d{4}[-/]\d\d[-/]\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?(?: ?[-+]\d{4})?)?)?",
        rb"\d\d-\d\d \d\d:\d\d",
        rb"\d{4}%b *\d\d?%b *\d\d?%b" % (_UNIT, _UNIT, _UNIT),
        rb"\d\d?%b *\d\d?(?:%b)? +%b" % (_UNIT, _UNIT, _CLOCK_OR_YEAR),
        rb"\d\d?\.? +%b +%b" % (_WORD, _CLOCK_OR_YEAR),
    ]
)
_NUMBERS, _OFFSET = re.compile(rb"\d+"), re.compile(rb"([-+])(\d\d)(\d\d)$")
_MONTH_WORD = re.compile(rb"(?:^| )(%b) " % _WORD)


def moment(year: int, month: int, day: int, hour: int = 0, minute: int = 0, second: int = 0) -> int:
    """UNKNOWN for a date that does not exist or is before 1970."""
    try:
        return max(int(datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()), UNKNOWN)
    except ValueError:
        return UNKNOWN


def latest(month: int, day: int, hour: int, minute: int, now: int) -> int:
    """The last such moment that is not in the future. 29 February may be eight years back."""
    horizon = now + ZONE_SECONDS
    this_year = time.gmtime(horizon).tm_year
    moments = (moment(year, month, day, hour, minute) for year in range(this_year, this_year - 9, -1))
    return next((it for it in moments if UNKNOWN < it <= horizon), UNKNOWN)


def ls_time(text: bytes, now: int) -> int:
    """The moment of a date that matches LS_DATE."""
    numbers = [int(digits[:9]) for digits in _NUMBERS.findall(text)]
    if word := _MONTH_WORD.search(text):
        numbers.insert(0, _MONTHS.get(word[1].lower().rstrip(b"."), 0))
    elif text[:4].isdigit():
        written, offset = moment(*numbers[:6]), _OFFSET.search(text)
        if offset is None or written == UNKNOWN:
            return written
        return max(written - int(offset[1] + b"1") * (int(offset[2]) * 3600 + int(offset[3]) * 60), UNKNOWN)
    match numbers:
        case [month, day, hour, minute]:
            return latest(month, day, hour, minute, now)
        case [month, day, *clock, year]:
            return moment(year, month, day, *clock)
    return UNKNOWN


def dos_time(date: bytes, hour: int, minute: int, is_pm: bool | None, day_first: bool) -> int:
    """`date` is year-month-day, day.month.year, or else as `day_first` says. `is_pm` is None for a 24-hour clock."""
    first, second, third = map(int, _NUMBERS.findall(date))
    if date[:4].isdigit():
        year, month, day = first, second, third
    else:
        year = third if third >= 100 else third + (1900 if third >= 70 else 2000)
        month, day = (second, first) if day_first or b"." in date else (first, second)
    if is_pm is not None:
        hour = hour % 12 + 12 * is_pm
    return moment(year, month, day, hour, minute)


def mlsd_time(digits: bytes) -> int:
    if len(digits) < 14 or not digits[:14].isdigit():
        return UNKNOWN
    return moment(int(digits[:4]), *(int(digits[start : start + 2]) for start in range(4, 14, 2)))


def month_starts(first_year: int, years: int) -> list[int]:
    """When each month of these years begins, and when the last one ends."""
    return [timegm((first_year + month // 12, month % 12 + 1, 1, 0, 0, 0)) for month in range(12 * years + 1)]
