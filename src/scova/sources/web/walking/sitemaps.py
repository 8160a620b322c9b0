"""Which pages do a site's sitemaps list, and when did they change?"""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from xml.parsers import expat

from scova.pages.documents.kinds import HTML
from scova.sources.outcomes import FAILURES, Reason, Skipped, refusal
from scova.sources.urls import resolve_location
from scova.sources.web.http.body import GZIP_MAGIC, BadBody, ResponseBody
from scova.sources.web.http.fetcher import Fetcher, is_web
from scova.sources.web.http.lines import text_lines

MAX_SITEMAP_BYTES = 64 << 20  # the protocol allows 50 MB
MAX_SITEMAPS = 5000
MAX_NESTING = 3

_XML_STARTS = (b"<", b"\xff\xfe<\0", b"\xfe\xff\0<")
# By the root element: how deep its entries lie, and which of their children give the URL and the time of the last
# change. RSS tells only when an item was published.
_FORMATS = {
    "urlset": (1, "loc", "lastmod"),
    "sitemapindex": (1, "loc", "lastmod"),
    "feed": (1, "link", "updated"),
    "rss": (2, "link", ""),
    "rdf": (1, "link", ""),
}
_CDATA_OR_RAW_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S
)


@dataclass
class Sitemap:
    pages: dict[str, str] = field(default_factory=dict)  # URL -> lastmod, as written or empty
    sitemaps: list[str] = field(default_factory=list)
    damage: str = ""  # why it could be read only in part


def parse_sitemap(data: bytes, url: str) -> Sitemap:
    """An XML sitemap or index, a feed, or a list with a URL a line; gzipped or not. Raises ValueError."""
    if data.startswith(GZIP_MAGIC):
        try:
            with ResponseBody("gzip", MAX_SITEMAP_BYTES) as body:
                body.add(data)
                data = body.whole()
        except BadBody as problem:
            raise ValueError(problem.skipped.detail) from None
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith(_XML_STARTS):
        found = _XmlSitemap(url).read(data)
        if found.damage and b"&" in data and b"\0" not in data[:4]:
            found = _XmlSitemap(url).read(_CDATA_OR_RAW_AMPERSAND.sub(lambda match: match[1] or b"&amp;", data))
        if found.damage and not (found.pages or found.sitemaps):
            raise ValueError(found.damage)
        return found
    lines = [line for line in text_lines(data) if is_web(line.lower())]
    if data and not lines:
        raise ValueError("it is neither XML nor a list of URLs")
    return Sitemap({page: "" for line in lines if (page := resolve_location(url, line))})


class _XmlSitemap:
    def __init__(self, url: str) -> None:
        self._url, self._found = url, Sitemap()
        self._open: list[str] = []
        self._text: list[str] = []
        self._entry: dict[str, str] = {}
        self._depth, self._url_name, self._time_name = 0, "", ""

    def read(self, data: bytes) -> Sitemap:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = self._refuse_entity
        try:
            parser.Parse(data, True)
        except (expat.ExpatError, LookupError) as error:
            self._found.damage = f"it is not valid XML: {error}"
        return self._found

    def _refuse_entity(self, *declaration: object) -> None:
        raise ValueError("it declares XML entities")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(name := name.rpartition(":")[2].lower())
        self._text.clear()
        if self._open[0] not in _FORMATS or len(self._open) > 50:
            raise ValueError("it is not a sitemap")
        if len(self._open) == 1:
            self._depth, self._url_name, self._time_name = _FORMATS[name]
        elif name == "link" and attributes.get("rel", "alternate") == "alternate":  # Atom
            self._text.append(attributes.get("href", "") if self._open[0] == "feed" else "")

    def _end(self, name: str) -> None:
        name = self._open.pop()
        if len(self._open) == self._depth + 1:  # deeper ones belong to images and videos
            if text := "".join(self._text).strip():
                self._entry.setdefault(name, text)
        elif len(self._open) == self._depth:
            entry, self._entry = self._entry, {}
            if (url := resolve_location(self._url, entry.get(self._url_name))) and is_web(url):
                if name == "sitemap":
                    self._found.sitemaps.append(url)
                elif name not in ("channel", "image", "textinput"):
                    self._found.pages[url] = entry.get(self._time_name, "")[:40]


class Sitemaps:
    """Reads each sitemap once. `read` and `failed` tell a later crawl whether it saw as much as this one."""

    def __init__(
        self,
        fetcher: Fetcher,
        judge: Callable[[str], Skipped | None],
        on_pages: Callable[[str, dict[str, str]], None],
        on_problem: Callable[[str, Skipped, str], None],
    ) -> None:
        self._fetcher, self._judge, self._on_pages, self._on_problem = fetcher, judge, on_pages, on_problem
        self._tried: set[str] = set()
        self.read: set[str] = set()
        self.failed: set[str] = set()

    async def explore(self, urls: Iterable[str], referrer: str | None) -> None:
        """With no referrer the URLs are guesses, whose absence is not worth a line in the log."""
        waiting = deque((url, referrer, 1) for url in urls)
        while waiting:
            url, referrer, level = waiting.popleft()
            if (url := url.partition("#")[0]) in self._tried:
                continue
            self._tried.add(url)
            is_allowed = level <= MAX_NESTING and len(self._tried) <= MAX_SITEMAPS
            found = await self._one(url) if is_allowed else Skipped(Reason.SITEMAP, "too many sitemaps, or too nested")
            if isinstance(found, Sitemap):
                self.read.add(url)
                self._on_pages(url, found.pages)
                waiting.extend((child, url, level + 1) for child in found.sitemaps[:MAX_SITEMAPS])
                if found.damage:
                    self.failed.add(url)
                    detail = (
                        f"sitemap read only in part ({len(found.pages) + len(found.sitemaps):,} URLs): {found.damage}"
                    )
                    self._on_problem(url, Skipped(Reason.SITEMAP, detail), referrer or "")
                continue
            if found.reason not in (Reason.NOT_FOUND, Reason.OUTSIDE, Reason.ROBOTS):
                self.failed.add(url)
            if referrer is not None or found.reason in (*FAILURES, Reason.TOO_LARGE, Reason.UNREADABLE):
                self._on_problem(url, Skipped(Reason.SITEMAP, f"sitemap not read: {found.detail}"), referrer or "")

    async def _one(self, url: str) -> Sitemap | Skipped:
        answer = await self._fetcher.follow(url, judge=self._judge)
        if isinstance(answer, Skipped):
            return answer
        if answer.body is None:
            return refusal(answer.status)
        try:
            return await asyncio.to_thread(parse_sitemap, answer.body, answer.url)
        except ValueError as problem:
            # Some sites send a page for whatever is missing.
            return Skipped(Reason.SITEMAP if answer.media_type == HTML else Reason.UNREADABLE, str(problem))
