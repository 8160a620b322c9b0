"""Does this URL belong to the source?"""

import re
from collections import Counter
from dataclasses import replace
from urllib.parse import unquote_to_bytes, urlsplit

from scova.sources.outcomes import Reason, Skipped
from scova.sources.settings.hosts import host_matcher
from scova.sources.settings.source import Source
from scova.sources.urls import origin_of, site_of
from scova.store.privacy.patterns import Patterns

MAX_URL_CHARS = 2048
MAX_DEPTH = 10_000
MAX_PATH_PARTS = 40
MAX_REPEATS_OF_A_PART = 4

_OUTSIDE = Skipped(Reason.OUTSIDE, "on another host")
_ABOVE = Skipped(Reason.OUTSIDE, "outside the start folder")
_PAGE_NAME = re.compile(r"(?<=/)[^/]*\.(?:s?html?|php|aspx?|jsp|cgi|pl|cfm|do)$", re.IGNORECASE)


class Scope:
    """The host and folder where the start URL landed, the further hosts, and the owner's patterns.

    `top` is that `folder`, or the start URL's own if it only redirected to somewhere below.
    """

    def __init__(self, source: Source, landing: str) -> None:
        self.landing = landing
        address = landing.partition("?")[0]
        self.folder = address[: address.rfind("/") + 1]
        self.top = _top(source.location, self.folder)
        scheme, _, place = self.top.partition("://")
        self._host = place.partition("/")[0]
        has_port = ":" in self._host.rpartition("]")[2]
        self._prefixes = tuple(f"{each}://{place}" for each in ([scheme] if has_port else ["http", "https"]))
        self._unescaped_prefixes = tuple(map(unquote_to_bytes, self._prefixes))
        self._is_further_host = host_matcher(source.hosts)
        self._further_hosts: dict[str, bool] = {}
        self._patterns = Patterns(source.include, source.exclude, start=source.location, landing=landing)
        self._unsafe_urls = None
        if source.has_login:
            from scova.sources.unsafe_urls import UnsafeUrls  # Its many patterns take time to compile.

            self._unsafe_urls = UnsafeUrls(source)

    def covers_host(self, url: str) -> bool:
        host = url.split("/", 3)[2]
        return host == self._host or self._is_further(host)

    def judge(self, url: str) -> Skipped | None:
        """Why this http(s) URL is not crawled, or None if it is."""
        if not url.startswith(self._prefixes) and not self._is_further(host := url.split("/", 3)[2]):
            if host != self._host:
                return _OUTSIDE
            # A browser writes %C3%A0 where Apache and WordPress write %c3%a0.
            if not unquote_to_bytes(url).startswith(self._unescaped_prefixes):
                return _ABOVE
        if url == self.landing:
            return None
        if len(url) > MAX_URL_CHARS:
            return Skipped(Reason.URL_TOO_LONG, f"over {MAX_URL_CHARS:,} characters")
        if self._patterns.excludes(url):
            return Skipped(Reason.EXCLUDED, "matches an exclude pattern")
        if not self._patterns.includes(url):
            return Skipped(Reason.EXCLUDED, "matches no include pattern")
        if self._unsafe_urls and (refusal := self._unsafe_urls.refusal(url)):
            return refusal
        if url.count("/") > MAX_REPEATS_OF_A_PART + 2 and _spirals(url):
            return Skipped(Reason.ENDLESS, "its path repeats itself, as a faulty relative link makes it")
        return None

    def is_excluded(self, url: str) -> bool:
        return url != self.landing and not self._patterns.allows(url)

    def _is_further(self, host: str) -> bool:
        if host not in self._further_hosts:
            if len(self._further_hosts) > 10_000:
                self._further_hosts.clear()
            self._further_hosts[host] = self._is_further_host(host)
        return self._further_hosts[host]


class HostScopes:
    """Outside the start folder too, what is excluded or unsafe with a login is never asked for."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._scopes: dict[str, Scope] = {}

    def judge(self, url: str, beside: str) -> Skipped | None:
        """Why `url` is not asked for, if the whole host of `beside` may be."""
        if (origin := origin_of(beside)) not in self._scopes:
            self._scopes[origin] = Scope(replace(self._source, include=()), origin + "/#")
        return self._scopes[origin].judge(url)


def _top(start: str, folder: str) -> str:
    """The folder of `/docs` is `/docs/`, and that of `/index.php` is `/`."""
    path = _PAGE_NAME.sub("", urlsplit(start).path).removesuffix("/") + "/"
    is_below = site_of(start) == site_of(folder) and urlsplit(folder).path.startswith(path)
    return origin_of(folder) + path if is_below else folder


def _spirals(url: str) -> bool:
    parts = url.partition("?")[0].split("/")[3:]
    if len(parts) - len(set(parts)) < MAX_REPEATS_OF_A_PART:
        return len(parts) > MAX_PATH_PARTS
    return len(parts) > MAX_PATH_PARTS or max(Counter(parts).values()) > MAX_REPEATS_OF_A_PART
