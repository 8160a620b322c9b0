"""Which dates does a text hold?"""

import html
import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from stringzilla import Str  # type: ignore[import-not-found]

DAY_SECONDS = 24 * 3600

# For each month, its names and their short forms in the languages that most sites are written in.
_MONTH_NAMES = (
    "jan january januar jänner januari janv janvier gen gennaio ene enero janeiro января stycznia ledna ocak",
    "feb february februar februari févr février febbraio febrero fev fevereiro февраля lutego února şubat",
    "mar march mär märz mrt maart mars marzo março марта marca března mart",
    "apr april avr avril aprile abr abril апреля kwietnia dubna nisan",
    "may mai mei maj mag maggio mayo maio мая maja května mayıs",
    "jun june juni juin giu giugno junio junho июня czerwca června haziran",
    "jul july juli juil juillet lug luglio julio julho июля lipca července temmuz",
    "aug august augustus augusti août ago agosto августа sierpnia srpna ağustos",
    "sep sept september septembre set settembre septiembre setembro сентября września září eylül",
    "oct october okt oktober octobre ott ottobre octubre outubro октября października října ekim",
    "nov november novembre noviembre novembro ноября listopada listopadu kasım",
    "dec december dez dezember déc décembre dic dicembre diciembre dezembro декабря grudnia prosince aralık",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

# A search for the year is quick. The rest of a date is looked for only beside one.
_YEAR = re.compile(r"[12](?<!\d\d)(?:(?<=1)9[7-9]|(?<=2)0\d)\d(?!\d)")
_AFTER_YEAR = re.compile(r"(?:([-/.])|\s?[年년]\s?)(\d\d?)(?(1)\1|\s?[月월]\s?)(\d\d?)(?!\d)[日일]?")
_BEFORE_YEAR = re.compile(
    r"(?<![\d.])(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?[\s-]*(?:de |of )?(?P<month>[^\W\d]{3,12})[.,\s-]+(?:del? )?$"
    r"|(?P<name>[^\W\d]{3,12})\.?\s*(?P<number>\d\d?)\s?(?:st|nd|rd|th)?[,\s]+$"
    r"|(?<![\d.])(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?$",
    re.IGNORECASE,
)
_MAX_CHARS_BEFORE_YEAR = 26
_BYTES_OF_A_DATE, _MAX_YEARS_TRIED = 60, 60


class WrittenDate(NamedTuple):
    """`seconds` since 1970 are the start of its day in UTC. `start` and `end` are its range in the text."""

    seconds: int
    start: int
    end: int


def has_year(text: str) -> bool:
    return ("20" in text or "19" in text) and _YEAR.search(text) is not None


def may_hold_date(markup: bytes | str) -> bool:
    """False if no whole date is written anywhere in a page, as in most of a manual. Far quicker than any parse."""
    if isinstance(markup, str) or b"\0" in markup[:_BYTES_OF_A_DATE]:  # The second is UTF-16.
        return True
    find, tries = Str(markup).find, _MAX_YEARS_TRIED
    for century in (b"20", b"19"):
        at = find(century)
        while at >= 0:
            if markup[at + 2 : at + 4].isdigit() and _may_be_date(markup[max(at - _BYTES_OF_A_DATE, 0) : at + 16]):
                return True
            if not (tries := tries - 1):
                return True
            at = find(century, at + 1)
    return False


# The pages of a site share their notices of copyright.
@lru_cache(maxsize=256)
def _may_be_date(piece: bytes) -> bool:
    text = " ".join(html.unescape(piece.decode(errors="replace")).split())
    is_other_encoding = "\ufffd" in text[3:-1] or "\x1b" in text
    return is_other_encoding or any(dates_in(text))


def dates_in(text: str, month_first: bool = False) -> Iterator[WrittenDate]:
    """Whole dates that are not in the future. `month_first` decides how `03/04/2021` is read."""
    for year in _YEAR.finditer(text):
        start, end = year.span()
        if found := _AFTER_YEAR.match(text, end):
            month, day, end = int(found[2]), int(found[3]), found.end()
        elif found := _BEFORE_YEAR.search(text, max(start - _MAX_CHARS_BEFORE_YEAR, 0), start):
            (month, day), start = _month_and_day(found, month_first), found.start()
        else:
            continue
        try:
            seconds = int(datetime(int(year[0]), month, day, tzinfo=UTC).timestamp())
        except ValueError:
            continue
        if is_real(seconds):
            yield WrittenDate(seconds, start, end)


def stated_time(value: str, month_first: bool = False) -> int | None:
    """The seconds since 1970 of a value that is meant to be a date; None if it is malformed or in the future.

    A time of day is kept as the page's own clock showed it, so that the day and year are the ones that it shows.
    """
    value = value.strip()[:100]
    try:
        seconds = int(datetime.fromisoformat(value).replace(tzinfo=UTC).timestamp())
    except ValueError:
        return next((date.seconds for date in dates_in(value, month_first)), None)
    return seconds if is_real(seconds) else None


def iso_day(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).date().isoformat()


def is_real(seconds: int) -> bool:
    """The first day of 1970 is what programs write for no date. Some clocks are 14 hours ahead of UTC."""
    return DAY_SECONDS <= seconds <= time.time() + 14 * 3600


def _month_and_day(found: re.Match[str], month_first: bool) -> tuple[int, int]:
    """The month is 0 if its name is unknown."""
    if not found["mark"]:
        return _MONTHS.get((found["month"] or found["name"]).lower(), 0), int(found["day"] or found["number"])
    first, second = int(found["first"]), int(found["second"])
    is_month_first = second > 12 or (first <= 12 and month_first and found["mark"] != ".")
    return (first, second) if is_month_first else (second, first)
