"""Which moment does a listing's date mean?

Listings name no time zone, so every date is taken as UTC.
"""

import re
import time
from calendar import timegm
from collections.abc import Set
from datetime import UTC, datetime

from scova.store.catalogs.entry_columns import UNKNOWN

# A server's clock may be this far east of UTC without its newest files seeming to lie in the future.
ZONE_SECONDS = 14 * 3600

# As glibc's locales write them. A word that means two months, as `lis` does in Czech and Croatian, is left out.
_MONTH_WORDS = (
    "jan gen janv ene jän ian oca янв яну јан січ Ιαν",
    "feb febr févr fév fev Şub фев феб лют Φεβ",
    "mar mär mrz mars märz mrt març márc мар бер Μαρ",
    "apr avr avril april abr ápr nis апр кві Απρ",
    "may mag mai mei maj máj maig мая май мај тра Μαΐ",
    "jun giu juin juni juny jún iun haz июн юни јун чер Ιουν",
    "jul lug juil juli júl iul tem июл юли јул лип Ιουλ",
    "aug ago août aoû ag agu avg ağu авг сер Αυγ",
    "sep set sept szept eyl сен сеп вер Σεπ",
    "oct ott okt out eki окт жов Οκτ",
    "nov kas ноя ное нов лис Νοε",
    "dec dic dez déc des ara дек дец гру Δεκ",
)
_MONTHS = {
    word.encode(codec, "ignore"): month
    for month, words in enumerate(_MONTH_WORDS, 1)
    for word in words.split()
    for codec in ("utf-8", "cp1252", "cp1251", "koi8-r")
    if word.encode(codec, "ignore").decode(codec) == word
}
# A word that is one month above, but another month in a rarer language; and that language's twelve months.
_RIVALS = (
    (b"out", "jan fev mas avr me jen jiy out sep okt nov des"),  # Haitian Creole
    (b"out", "zan fev mar avr me zin zil out sep okt nov des"),  # Mauritian Creole
    (b"Kas", "Stu Lut Sak Kra Maj Čer Lip Žni Vie Kas Lis Śni"),  # Belarusian, in Latin letters
    (b"Maj", "Jan Feb Maj Epr Mei Jun Jul Ogs Sep Okt Nov Dis"),  # Bislama
    (b"Jan", "Phe Hla TlH Mme Mot Jan Upu Pha Leo Mph Pud Tsh"),  # Sesotho
)

# Vietnamese numbers its months, so `5 Thg 9` would pass for a size and the ninth day of a month.
_WORD = rb"(?!Thg )[A-Za-z\x80-\xff][A-Za-z\x80-\xff.'-]{1,35}"
# 年, 月 or 日, in any encoding.
_UNIT = rb"[\x80-\xff][^ 0-9]{1,2}"
_CLOCK_OR_YEAR = rb"(?:\d\d?[:.]\d\d(?::\d\d \d{4})?|\d{4})"
_DAY_AND_NUMBERED_MONTH = rb"\d\d?(?: Thg |\. ?)\d\d?\.? "
# Czech has a no-break space after the day, Catalan an "of", and Serbian an "at" before the time.
_AFTER_DAY = rb"\.?(?:\xc2?\xa0| +(?:de |d'|d%b)?)" % "’".encode()
_AFTER_MONTH = rb" +(?:%b )?" % "у".encode()
# Hungarian puts the year first. With any word for the month, a size and the start of a date would fit that shape.
_HUNGARIAN_MONTH = rb"jan|febr|m[\x80-\xff]+rc|[\x80-\xff]+pr|m[\x80-\xff]+j|j[\x80-\xff]+[nl]|aug|szept|okt|nov|dec"
LS_DATE = b"|".join(
    [
        rb"%b +\d\d? +%b" % (_WORD, _CLOCK_OR_YEAR),
        rb"\d{4}[-/]\d\d[-/]\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?(?: ?[-+]\d{4})?)?)?",
        rb"\d\d-\d\d \d\d:\d\d",
        rb"\d{4}%b *\d\d?%b *\d\d?%b" % (_UNIT, _UNIT, _UNIT),
        rb"\d\d?%b *\d\d?(?:%b)? +%b" % (_UNIT, _UNIT, _CLOCK_OR_YEAR),
        rb"\d\d?%b%b%b%b\.?" % (_AFTER_DAY, _WORD, _AFTER_MONTH, _CLOCK_OR_YEAR),
        rb"%b *%b" % (_DAY_AND_NUMBERED_MONTH, _CLOCK_OR_YEAR),
        rb"\d\d:\d\d +\d\d? Thg (?:\d |\d\d)",
        rb"(?:19|20)\d\d (?:%b) +\d\d?" % _HUNGARIAN_MONTH,
    ]
)
_NUMBERS, _OFFSET = re.compile(rb"\d+"), re.compile(rb"([-+])(\d\d)(\d\d)$")
_MONTH_WORD = re.compile(rb"(?:\d+%b)?(%b) " % (_AFTER_DAY, _WORD))
_DAY_FIRST = re.compile(_DAY_AND_NUMBERED_MONTH)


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


def month_word(date: bytes) -> bytes | None:
    word = _MONTH_WORD.match(date)
    return word[1] if word else None


def ambiguous_months(words: Set[bytes]) -> frozenset[bytes]:
    """The month words that have two meanings in a listing which uses `words`, since it may be in either language."""
    known = {word for word in words if _month_of(word)}
    ambiguous = set()
    for word, months in _RIVALS:
        theirs = set(months.encode().split())
        # `Jan` on its own is English.
        if known <= theirs and (word != b"Jan" or words & theirs - {word}):
            ambiguous.add(word)
    return frozenset(ambiguous)


def _month_of(word: bytes) -> int:
    return _MONTHS.get(word.lower().rstrip(b"."), 0)


def ls_time(text: bytes, now: int, ambiguous: Set[bytes]) -> int:
    """The moment of a date that matches LS_DATE. It is UNKNOWN if its month is one of the `ambiguous` words."""
    numbers = [int(digits[:9]) for digits in _NUMBERS.findall(text)]
    if word := month_word(text):
        if len(numbers) == 2:
            numbers.sort()  # the day, then the year
        numbers.insert(0, 0 if word in ambiguous else _month_of(word))
    elif _DAY_FIRST.match(text):
        numbers[:2] = numbers[1::-1]
    elif b"Thg" in text:
        numbers = [numbers[3], numbers[2], *numbers[:2]]  # the time came first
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


# For a listing of which nothing else is known.
ANY_AMBIGUOUS_MONTH = ambiguous_months(set())
