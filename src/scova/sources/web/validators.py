"""How little need be asked to learn whether a known URL has changed?"""

from datetime import UTC, datetime

from scova.pages.directives import UNAVAILABLE_AFTER
from scova.sources.outcomes import Response
from scova.store.web.known_urls import Known, Todo, UrlRole

# Sitemaps go stale, so their word is checked now and then.
MAX_TRUST_IN_LASTMOD_SECONDS = 7 * 24 * 3600

_VAGUENESS_OF_A_DATE_SECONDS = 36 * 3600  # the day itself, in any time zone


def validators_of(response: Response) -> tuple[str | None, str | None]:
    """The ETag and Last-Modified, where they can be sent back as they came."""
    return _sendable(response.headers.get("ETag")), _sendable(response.headers.get("Last-Modified"))


class ConditionalHeaders(dict[str, str]):
    """Headers, with the digest of the stored body, so that a cluster's worker need not send the same one again."""

    def __init__(self, headers: dict[str, str], digest: bytes) -> None:
        super().__init__(headers)
        self.digest = digest


def request_conditions(known: Known | None) -> dict[str, str]:
    # A 304 need not repeat X-Robots-Tag, so it could not tell that the header has gone.
    if not known or known.todo == Todo.REFETCH or known.directives:
        return {}
    return conditions_of(known.etag, known.last_modified)


def conditions_with_digest(known: Known | None) -> dict[str, str]:
    is_comparable = known and known.todo != Todo.REFETCH and not known.directives
    headers = request_conditions(known)
    return ConditionalHeaders(headers, known.digest) if known and known.digest and is_comparable else headers


def conditions_of(etag: str | None, last_modified: str | None) -> dict[str, str]:
    conditions = {}
    if etag:
        # Apache adds this ending when it compresses, and then does not know the tag as its own.
        conditions["If-None-Match"] = f'{etag[:-6]}", {etag}' if etag.endswith('-gzip"') else etag
    if last_modified:
        conditions["If-Modified-Since"] = last_modified
    return conditions


def is_vouched_for(known: Known, lastmod: str, now: float) -> bool:
    """Does the sitemap give the same time as before, and one that had passed when the page was last checked?"""
    # A check that lies in the future was made by a wrong clock.
    is_recent = 0 <= now - known.checked <= MAX_TRUST_IN_LASTMOD_SECONDS
    if not lastmod or lastmod != known.lastmod or known.todo or known.role == UrlRole.WITHHELD or not is_recent:
        return False
    if UNAVAILABLE_AFTER in known.directives:
        return False
    try:
        moment = datetime.fromisoformat(lastmod)
    except ValueError:
        return False
    vagueness = 60 if moment.tzinfo else _VAGUENESS_OF_A_DATE_SECONDS
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() + vagueness < known.checked


class SpotChecks:
    """A sitemap does not tell that a section has been closed, so one page of each folder is asked for all the same.

    It is the one that was asked for longest ago. `/news/1` and `/news/2/` both count as pages of `/news/`.
    """

    def __init__(self) -> None:
        self._by_folder: dict[str, tuple[int, str]] = {}

    def offer(self, spared: Known) -> None:
        if spared.is_searchable:
            folder = spared.url.partition("?")[0].removesuffix("/").rpartition("/")[0]
            page = spared.checked, spared.url
            self._by_folder[folder] = min(self._by_folder.get(folder, page), page)

    def urls(self) -> list[str]:
        return [url for _, url in self._by_folder.values()]


def _sendable(value: str | None) -> str | None:
    return value if value and len(value) < 256 and value.isascii() and value.isprintable() else None
