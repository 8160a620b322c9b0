"""What does a robots or refresh meta tag, or the header of the same meaning, ask for?"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

OWN_ROBOT_NAME = "scova"
UNAVAILABLE_AFTER, MAX_SNIPPET = "unavailable_after:", "max-snippet:"

_IMPLIED = {"none": ("noindex", "nofollow"), "max-snippet:0": ("nosnippet",)}
# A date may hold one comma, after its weekday or in `June 25, 2030`.
_DEADLINE = re.compile(r"unavailable_after\s*:\s*([^,;]*(?:,\s*\d[^,;]*)?)", re.IGNORECASE)
_NEXT_DIRECTIVE = re.compile(r"\s(?:no(?!v)|max-|index|follow)", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.DOTALL)
_DAY_SECONDS = 24 * 3600


def robot_name_of(user_agent: str | None) -> str:
    """The name that robots rules know a User-Agent by."""
    text = user_agent or ""
    match = re.search(r"(?:compatible; *)([A-Za-z_-]+)", text) or re.search(r"([A-Za-z_-]+)", text)
    return match[1].lower() if match else OWN_ROBOT_NAME


def robot_directives(text: str) -> set[str]:
    """The directives of a list such as `NONE, max-snippet: 0` in lower case, with those that they imply.

    `unavailable_after:` comes with seconds since 1970, and is left out if its date cannot be read.
    """
    moments = (_moment(_NEXT_DIRECTIVE.split(date)[0].strip()) for date in _DEADLINE.findall(text))
    deadlines = (f"{UNAVAILABLE_AFTER}{moment}" for moment in moments if moment is not None)
    written = re.findall(r"[^\s,;]+", ":".join(piece.strip() for piece in text.lower().split(":")))
    written = [directive for directive in written if not directive.startswith(UNAVAILABLE_AFTER)]
    return {*written, *deadlines, *(implied for directive in written for implied in _IMPLIED.get(directive, ()))}


def unavailable_after(directives: Iterable[str]) -> int | None:
    """The earliest time that `robot_directives` found, in seconds since 1970."""
    return min((int(it.partition(":")[2]) for it in directives if it.startswith(UNAVAILABLE_AFTER)), default=None)


def max_snippet(directives: Iterable[str]) -> int | None:
    """The fewest characters that they allow to be quoted. None if they set no limit, as `max-snippet:-1` does not."""
    limits = (it.removeprefix(MAX_SNIPPET) for it in directives if it.startswith(MAX_SNIPPET))
    return min((int(limit) for limit in limits if limit.isdecimal() and len(limit) < 10), default=None)


def parse_refresh(text: str) -> tuple[int, str] | None:
    """The delay in seconds and the reference of `5; url=next.html`. None if it only reloads its own page."""
    match = _REFRESH.match(text)
    return (int(match[1]), match[2] or match[3] or match[4] or "") if match else None


def _moment(date: str) -> int | None:
    """Of a date as ISO 8601, RFC 822 or RFC 850 writes it. A day with no time lasts to its end, in UTC."""
    from email.utils import parsedate_to_datetime  # slow to import, and few pages need it

    is_day = ":" not in date and not re.search(r"\dT\d", date, re.IGNORECASE)
    for parse, text in ((datetime.fromisoformat, date.upper()), (parsedate_to_datetime, date + " 00:00" * is_day)):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) + _DAY_SECONDS * is_day
    return None
