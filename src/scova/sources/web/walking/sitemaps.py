"""Which pages do a site's sitemaps list, and when did they change?"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from xml.parsers import expat

from scova.sources.outcomes import Reason, Skipped, refusal
from scova.sources.urls import resolve_location
from scova.sources.web.http.body import GZIP_MAGIC, BadBody, ResponseBody
from scova.sources.web.http.fetcher import Fetcher, is_web
from scova.sources.web.http.lines import text_lines

MAX_SITEMAP_BYTES = 64 << 20  # the protocol allows 50 MB
MAX_SITEMAPS = 5000
MAX_NESTING = 3

_XML_STARTS = (b"<", b"\xff\xfe<\0", b"\xfe\xff\0<")


@dataclass
class Sitemap:
    pages: dict[str, str] = field(default_factory=dict)  # URL -> lastmod, as written or empty
    sitemaps: list[str] = field(default_factory=list)


def parse_sitemap(data: bytes, url: str) -> Sitemap:
    """An XML sitemap or index, or a list with a URL a line; gzipped or not. Raises ValueError with the cause."""
    if data.startswith(GZIP_MAGIC):
        try:
            with ResponseBody("gzip", MAX_SITEMAP_BYTES) as body:
                body.add(data)
                data = body.whole()
        except BadBody as problem:
            raise ValueError(problem.skipped.detail) from None
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith(_XML_STARTS):
        return _XmlSitemap(url).read(data)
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

    def read(self, data: bytes) -> Sitemap:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = self._refuse_entity
        try:
            parser.Parse(data, True)
        except (expat.ExpatError, LookupError) as error:
            raise ValueError(f"it is not valid XML: {error}") from None
        return self._found

    def _refuse_entity(self, *declaration: object) -> None:
        raise ValueError("it declares XML entities")

    def _start(self, name: str, attributes: object) -> None:
        self._open.append(name.rpartition(":")[2].lower())
        self._text.clear()
        if self._open[0] not in ("urlset", "sitemapindex") or len(self._open) > 50:
            raise ValueError("it is not a sitemap")

    def _end(self, name: str) -> None:
        name = self._open.pop()
        if len(self._open) == 2:  # deeper ones belong to images and videos
            self._entry.setdefault(name, "".join(self._text).strip())
        elif len(self._open) == 1:
            entry, self._entry = self._entry, {}
            if (url := resolve_location(self._url, entry.get("loc"))) and is_web(url):
                if name == "sitemap":
                    self._found.sitemaps.append(url)
                else:
                    self._found.pages[url] = entry.get("lastmod", "")[:40]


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
                continue
            if found.reason not in (Reason.NOT_FOUND, Reason.OUTSIDE, Reason.ROBOTS):
                self.failed.add(url)
            if referrer is not None:
                self._on_problem(url, Skipped(Reason.SITEMAP, f"sitemap not read: {found.detail}"), referrer)

    async def _one(self, url: str) -> Sitemap | Skipped:
        answer = await self._fetcher.follow(url, judge=self._judge)
        if isinstance(answer, Skipped):
            return answer
        if answer.body is None:
            return refusal(answer.status)
        try:
            return await asyncio.to_thread(parse_sitemap, answer.body, answer.url)
        except ValueError as problem:
            return Skipped(Reason.SITEMAP, str(problem))
