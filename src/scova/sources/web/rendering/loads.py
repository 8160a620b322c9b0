"""What does a rendered page get when it asks for something, and has that changed since?

Everything goes through the source's fetcher, as a GET. What many pages load is asked for once.
"""

import asyncio
import math
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from time import monotonic

from scova.indexing.reading import digest
from scova.sources.outcomes import FAILURES, Reason, Response, Skipped, refusal
from scova.sources.urls import without_login
from scova.sources.web.http.client import WantsBody
from scova.sources.web.http.fetcher import Fetcher, is_web
from scova.sources.web.rendering.browser.orders import Headers, Resource, Wish
from scova.sources.web.validators import conditions_of, validators_of
from scova.store.web.renderings import Loaded

Answer = Response | Skipped

MAX_KEPT_BYTES = 64 << 20

_BYTES_OF_AN_ENTRY = 4096
_FAILURE_LIFE_SECONDS = 60
_NEVER_CONTENT = ("image/", "audio/", "video/", "font/", "text/event-stream")
# Cookies stay with the client, and nothing tells the browser to keep, report or fetch anything.
_PASSED_HEADERS = ("content-type", "content-range", "location", "last-modified", "access-control-", "x-")
_MEANINGFUL_HEADERS = ("X-Robots-Tag", "Link", "Refresh")
_STILL_OUT = Skipped(Reason.TIMEOUT, "the server took too long to answer")


@dataclass
class _Kept:
    task: asyncio.Future[Answer]
    size: int = 0
    expires: float = math.inf


class Loads:
    """Those of one crawl of a source. Headers of None mean the request for a page's own document."""

    def __init__(self, fetcher: Fetcher, wants_body: WantsBody) -> None:
        self._fetcher, self._wants_body = fetcher, wants_body
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._kept_bytes = 0
        # The browser does not ask again for a script that it has, so each one's last answer is remembered.
        self.scripts: dict[str, Loaded] = {}
        self.endless: set[str] = set()  # addresses, without queries, that held up a page which did not need them

    async def close(self) -> None:
        tasks = [kept.task for kept in self._kept.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def offer(self, document: Response) -> None:
        """Take a document that was fetched elsewhere."""
        self._keep((document.url, None), future := asyncio.get_running_loop().create_future())
        future.set_result(document)

    async def get(self, url: str, headers: Headers | None) -> Answer:
        return await self._once((url, headers), lambda: self._fetch(url, headers, {}))

    async def as_it_is_now(self, old: Loaded) -> Loaded | None:
        """The same with today's validators, or None if it has changed."""
        url, headers, conditions = old.url, old.headers, conditions_of(old.etag, old.last_modified)
        if conditions and (url, headers) not in self._kept:
            answer = await self._once(old, lambda: self._fetch(url, headers, conditions))
            if isinstance(answer, Response) and answer.status == 304:
                return None if "X-Robots-Tag" in answer.headers else old
            if old in self._kept and (url, headers) not in self._kept:
                self._kept[url, headers] = _Kept(self._kept[old].task, expires=self._kept[old].expires)
        else:
            answer = await self.get(url, headers)
        new = loaded(url, headers, answer)
        return new if new.digest == old.digest else None

    async def _once(self, key: Hashable, fetch: Callable[[], Awaitable[Answer]]) -> Answer:
        if key not in self._kept or self._kept[key].expires < monotonic():
            self._keep(key, asyncio.ensure_future(fetch()))
        self._kept.move_to_end(key)
        task = self._kept[key].task
        return task.result() if task.done() else await asyncio.shield(task)

    def _keep(self, key: Hashable, task: asyncio.Future[Answer]) -> None:
        def weigh(_: object) -> None:
            if task.cancelled() or task.exception() or self._kept.get(key) is not kept:
                return
            answer = task.result()
            kept.size = _BYTES_OF_AN_ENTRY + (len(answer.body or b"") if isinstance(answer, Response) else 0)
            if (trouble := trouble_with(answer)) and trouble.reason in FAILURES:
                kept.expires = monotonic() + _FAILURE_LIFE_SECONDS
            self._kept_bytes += kept.size
            while self._kept_bytes > MAX_KEPT_BYTES:
                self._forget(next(old for old, it in self._kept.items() if it.task.done()))

        self._forget(key)
        self._kept[key] = kept = _Kept(task)
        task.add_done_callback(weigh)

    def _forget(self, key: Hashable) -> None:
        if kept := self._kept.pop(key, None):
            self._kept_bytes -= kept.size

    async def _fetch(self, url: str, headers: Headers | None, conditions: dict[str, str]) -> Answer:
        if headers is None:
            return await self._fetcher.get(url, self._wants_body, conditions)
        if refused := self._fetcher.host_scopes.judge(url, beside=url):
            return refused
        own = {name.title(): value for name, value in headers}
        return await self._fetcher.get_hop(url, _may_be_content, own | conditions)


class PageLoads:
    """Answers one page's wishes. It notes what was `loaded`, and the `troubles`, by URL."""

    def __init__(self, loads: Loads) -> None:
        self._loads = loads
        self.loaded: dict[tuple[str, Headers | None], Loaded] = {}
        self.troubles: dict[str, Skipped] = {}
        self.error: Exception | None = None  # what the fetcher raised, such as a login that no longer works

    async def __call__(self, wish: Wish) -> Resource | None:
        if wish.method == "OPTIONS":
            return _preflight(dict(wish.headers))
        if not is_web(wish.url):
            return None
        url = without_login(wish.url)
        if wish.method not in ("GET", "HEAD"):
            self.troubles[url] = Skipped(Reason.NOT_RENDERED, f"a {wish.method} request, which Scova never sends")
            return None
        # Noted first, since the page may run out of time meanwhile.
        self.troubles[url], self.loaded[url, wish.headers] = _STILL_OUT, loaded(url, wish.headers, _STILL_OUT)
        if url.partition("?")[0] in self._loads.endless:
            del self.loaded[url, wish.headers]
            return None
        try:
            answer = await self._loads.get(url, wish.headers)
        except Exception as error:
            self.error = error
            return None
        self.loaded[url, wish.headers] = entry = loaded(url, wish.headers, answer)
        del self.troubles[url]
        if trouble := trouble_with(answer):
            self.troubles[url] = trouble
        if not wish.is_data:
            self._loads.scripts[url] = entry
        return None if isinstance(answer, Skipped) else _resource(answer, wish)

    def add_cached(self, urls: tuple[str, ...]) -> None:
        for entry in filter(None, map(self._loads.scripts.get, urls)):
            self.loaded.setdefault((entry.url, entry.headers), entry)

    def give_up_the_slow(self) -> None:
        """The page is whole without what is still out. That is a live feed, and no other page need wait for it."""
        for key, _ in list(self.loaded.items()):
            if self.troubles.get(key[0]) is _STILL_OUT:
                self._loads.endless.add(key[0].partition("?")[0])
                del self.loaded[key]


def _may_be_content(url: str, media_type: str) -> bool:
    return not media_type.startswith(_NEVER_CONTENT)


def loaded(url: str, headers: Headers | None, answer: Answer) -> Loaded:
    if isinstance(answer, Skipped):
        return Loaded(url, headers, str(answer.reason))
    said = [answer.headers.getall(name, []) for name in _MEANINGFUL_HEADERS if headers is None]
    mark = digest(repr((answer.status, answer.location, said)).encode() + digest(answer.body or b"")).hex()
    # A 304 need not repeat X-Robots-Tag, so it could not tell that the header has gone.
    has_validators = answer.is_success and "X-Robots-Tag" not in answer.headers
    return Loaded(url, headers, mark, answer.is_success, *(validators_of(answer) if has_validators else ()))


def trouble_with(answer: Answer) -> Skipped | None:
    if isinstance(answer, Skipped):
        return answer
    return refusal(answer.status) if answer.status >= 400 else None


def _resource(answer: Response, wish: Wish) -> Resource:
    passed = (*_PASSED_HEADERS, "link") if wish.is_data else _PASSED_HEADERS
    headers = [it for it in answer.headers.items() if it[0].lower().startswith(passed) and it[1].isascii()]
    body = b"" if wish.method == "HEAD" else answer.body or b""
    # docsify's own search would have every page load all the others.
    if not wish.is_data and b"docsify.search.expires" in body and b"DocsifyCompiler" not in body:
        body = b""
    return Resource(answer.status, tuple((str(name), value) for name, value in headers), body)


def _preflight(asked: dict[str, str]) -> Resource:
    """The request itself is still refused unless it is a GET, and its answer unless the server shares it."""
    allowed = {
        "Access-Control-Allow-Origin": asked.get("origin", "*"),
        "Access-Control-Allow-Headers": asked.get("access-control-request-headers", "*"),
        "Access-Control-Allow-Credentials": "true",
    }
    return Resource(204, tuple(allowed.items()), b"")
