"""What can come of asking for a URL?"""

import time
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING

from scova.sources.given_dates import served_time

if TYPE_CHECKING:
    from multidict import CIMultiDictProxy


class Reason(StrEnum):
    """Why a URL is not a hit of its own. The values are what `scova log` shows."""

    OUTSIDE = "outside"
    EXCLUDED = "excluded"
    TOO_DEEP = "too-deep"
    PAGE_LIMIT = "page-limit"
    ENDLESS = "endless"
    URL_TOO_LONG = "url-too-long"
    ROBOTS = "robots"
    ROBOTS_UNAVAILABLE = "robots-unavailable"
    NOINDEX = "noindex"
    PRIVATE_ADDRESS = "private-address"
    REDIRECT = "redirect"
    BAD_REDIRECT = "bad-redirect"
    DUPLICATE = "duplicate"
    NOT_FOUND = "not-found"
    ERROR_PAGE = "error-page"
    FORBIDDEN = "forbidden"
    LOGIN_PAGE = "login-page"
    PASSWORD = "password"
    OUTAGE = "outage"
    UNLINKED = "unlinked"
    HTTP_ERROR = "http-error"
    TIMEOUT = "timeout"
    NO_CONNECTION = "no-connection"
    CERTIFICATE = "certificate"
    CUT_SHORT = "cut-short"
    TOO_LARGE = "too-large"
    UNREADABLE = "unreadable"
    SITEMAP = "sitemap"
    NAME_ONLY = "name-only"
    SCAN = "scan"
    NOT_RENDERED = "not-rendered"


# These say nothing of whether a page is still there.
FAILURES = (Reason.TIMEOUT, Reason.NO_CONNECTION, Reason.HTTP_ERROR, Reason.CUT_SHORT, Reason.CERTIFICATE)


@dataclass(frozen=True, slots=True)
class Skipped:
    reason: Reason
    detail: str = ""


TEMPORARY_REDIRECTS = (302, 303, 307)
REDIRECTS = (301, 308, *TEMPORARY_REDIRECTS)
MAX_REDIRECTS = 10
TOO_MANY_REDIRECTS = Skipped(Reason.BAD_REDIRECT, f"a redirect loop, or more than {MAX_REDIRECTS} redirects")


@dataclass(frozen=True, slots=True)
class Response:
    """Any answer that arrived whole. `body` is inflated, and None unless the status is 2xx and it was wanted."""

    url: str
    status: int
    headers: "CIMultiDictProxy[str]"
    media_type: str
    body: bytes | None = None
    location: str | None = None  # of a redirect: absolute, and with its fragment
    download_name: str = ""

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_temporary(self) -> bool:
        """Of a redirect."""
        return self.status in TEMPORARY_REDIRECTS

    @property
    def charset(self) -> str | None:
        label = self.headers.get("Content-Type", "").lower().partition("charset=")[2]
        return label.partition(";")[0].strip("\"' ") or None if label.isascii() else None

    @property
    def modified(self) -> int | None:
        return changed_at(self.headers.get("Last-Modified"), self.headers.get("Date"))


@dataclass(frozen=True, slots=True)
class RenderedPage(Response):
    """Its body is what a browser made of it. `routes` are the pages with a hash route that it links to."""

    routes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SameResponse(Response):
    """Its body proved to be the stored one, so it was left with the cluster's worker that fetched it."""


@dataclass(frozen=True, slots=True)
class OversizeFile(Skipped):
    """It can still be found by name, for which `response` has no body."""

    response: Response | None = None


def changed_at(last_modified: str | None, date: str | None) -> int | None:
    """From the two headers of these names."""
    return served_time(http_date(last_modified), http_date(date) or time.time())


@lru_cache(maxsize=32)  # The answers of one second have one date.
def http_date(text: str | None) -> int | None:
    """Seconds since 1970, or None for anything that is not a date."""
    try:
        moment = parsedate_to_datetime(text or "")
        # In UTC it may lie past the year 9999, where no hit could show it.
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp())
    except (ValueError, OverflowError):
        return None


def refusal(status: int) -> Skipped:
    """What an error status means."""
    if status in (404, 410):
        return Skipped(Reason.NOT_FOUND, f"HTTP {status}")
    return Skipped(Reason.FORBIDDEN if status in (401, 403, 451) else Reason.HTTP_ERROR, f"HTTP {status}")
