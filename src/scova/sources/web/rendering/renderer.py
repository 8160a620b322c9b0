"""What comes of a page that needs a browser, and when can rendering it again be spared?"""

import asyncio
import codecs
import re
import secrets
from dataclasses import dataclass, replace

from multidict import CIMultiDict, CIMultiDictProxy

from scova.errors import SourceError
from scova.indexing.reading import digest
from scova.pages.documents.kinds import HTML
from scova.pages.routes import page_address
from scova.processes.tasks import all_of
from scova.sources.outcomes import Reason, RenderedPage, Response, Skipped
from scova.sources.policy.error_pages import INDEX_NAME, asks_for_password
from scova.sources.urls import origin_of
from scova.sources.web.http.client import USER_AGENT
from scova.sources.web.http.fetcher import is_web
from scova.sources.web.rendering.browser.orders import NoBrowser, Order, RenderFailure, Rendering, Resource
from scova.sources.web.rendering.browser.pool import Browser
from scova.sources.web.rendering.loads import Answer, Loads, PageLoads, loaded
from scova.sources.web.rendering.pages import ShownPages
from scova.sources.web.rendering.unfolded import unfolded_part
from scova.sources.web.rendering.verdicts import Shown, is_empty, moved_to, why_locked_out, why_spoiled
from scova.store.web.renderings import Loaded, Rendered

_MISSING = Skipped(Reason.NOT_FOUND, "the app shows its page for missing addresses")
_NO_HEADERS = CIMultiDictProxy(CIMultiDict[str]())
_NOSCRIPT = re.compile(rb"<noscript\b.*?(?:</noscript>|\Z)", re.DOTALL | re.IGNORECASE)
# Under a Crawl-delay, so many requests of other pages may be ahead of a page's own.
_REQUESTS_AHEAD = 20
_PROLOGUE_BYTES = 4096


@dataclass(frozen=True)
class _Result:
    rendering: Rendering
    shown: Shown
    loads: PageLoads


class Renderer:
    """The costly half of `ShownPages`. The browser starts only when a page is new or has changed."""

    def __init__(self, pages: ShownPages) -> None:
        self._pages, self._source, self._memory = pages, pages.source, pages.memory
        self._loads = Loads(pages.fetcher, pages.wants_body)
        self._browser = pages.open_browser() if pages.open_browser else Browser.shared()
        self._samples: dict[str, asyncio.Future[Shown | None]] = {}
        self._owner, self._probe = secrets.token_hex(8), f"scova-probe-0{secrets.token_hex(6)}"

    async def close(self) -> None:
        try:
            for task in self._samples.values():
                task.cancel()
            await asyncio.gather(*self._samples.values(), return_exceptions=True)
            await self._loads.close()
        finally:
            await self._browser.release()

    async def get(self, url: str, old: Rendered | None, at_hand: Response | None) -> Answer:
        address = url.partition("#")[0]
        if at_hand and at_hand.is_success:
            self._loads.offer(at_hand)
        if old and (answer := await self._if_unchanged(url, old)):
            return answer
        document = await self._loads.get(address, None)
        if isinstance(document, Skipped) or not document.is_success:
            return document if isinstance(document, Skipped) else _for_route(document, url)
        if not self._pages.needs_browser(document):
            if old and self._memory:
                self._memory.renderings.forget(url)
            return document if url == address else _redirect(url, address)
        try:
            return await self._judged(url, document, old)
        except RenderFailure as failure:
            return Skipped(Reason.NOT_RENDERED, f"the page {failure}")
        except NoBrowser as advice:
            return self._without_browser(url, document, old, str(advice))

    async def _if_unchanged(self, url: str, old: Rendered) -> Answer | None:
        assert self._memory
        if self._source.force or (old.outcome == "page" and not self._memory.holds(url, bytes.fromhex(old.detail))):
            return None
        # The document comes first: if it is closed or gone, nothing that it once loaded is asked for.
        loads = [await self._loads.as_it_is_now(old.loads[0])]
        if loads[0]:
            loads += await all_of(map(self._loads.as_it_is_now, old.loads[1:]))
        if not all(loads):
            return None
        if loads != old.loads:
            self._memory.renderings.put(url, old._replace(loads=list(filter(None, loads))))
        if old.outcome == "page":
            return Response(url, 304, _NO_HEADERS, "")
        return _redirect(url, old.detail) if old.outcome == "redirect" else _MISSING

    async def _judged(self, url: str, document: Response, old: Rendered | None) -> Answer:
        result = await self._render(url, document)
        shown, target, usual = result.shown, moved_to(url, result.rendering.url), None
        if locked := why_locked_out(shown, target):
            return locked
        home, probe = self._places_in_the_app(url)
        if url == home and home not in self._samples:
            self._samples[home] = asyncio.get_running_loop().create_future()
            self._samples[home].set_result(None if target else shown)
        is_ordinary = not target and INDEX_NAME.sub("", url) != home and not asks_for_password(shown.html)
        if is_ordinary and (sample := await self._sample(probe)) and shown.says_the_same_as(sample):
            usual = sample
        if spoiled := why_spoiled(shown, old, usual) if not target else None:
            return spoiled
        if usual and (sample := await self._sample(home)) and shown.says_the_same_as(sample):
            target = home  # The app takes no notice of this address.
        html = shown.html
        if is_ordinary and not usual and "#" in url and (sample := await self._sample(home)):
            html = unfolded_part(shown, sample) or html
        # This mark outranks an encoding that the owner has set for what the server sends.
        html = codecs.BOM_UTF8 * bool(self._source.encoding) + html
        if not is_empty(shown):
            result.loads.give_up_the_slow()
        loads = [loaded(document.url, None, document), *map(self._storable, result.loads.loaded.values())]
        if target:
            record = Rendered(loads, "redirect", target)
        else:
            record = Rendered(loads, "missing" if usual else "page", digest(html).hex(), len(shown.words))
        if self._memory:
            self._memory.renderings.put(url, record)
        return _redirect(url, target) if target else _MISSING if usual else _page(url, document, html, result.rendering)

    async def _render(self, url: str, document: Response) -> _Result:
        source, loads = self._source, PageLoads(self._loads)
        order = Order(
            url=url,
            document=_as_resource(document, source.encoding),
            owner=self._owner,
            user_agent=source.user_agent or USER_AGENT,
            max_seconds=source.timeout_seconds,
            seconds_per_request=self._pages.fetcher.client.pace(origin_of(url)).gap_seconds * _REQUESTS_AHEAD,
            max_bytes=source.max_body_bytes,
        )
        rendering = await self._browser.render(order, loads)
        if loads.error:
            raise loads.error
        loads.add_cached(rendering.scripts)
        return _Result(rendering, Shown.of(url, rendering.html.encode(), loads.troubles), loads)

    def _places_in_the_app(self, url: str) -> tuple[str, str]:
        """Its home page, and an address at which it can have no page."""
        address, _, route = url.partition("#")
        if route:
            return address, f"{address}#{'!' * route.startswith('!')}/{self._probe}"
        folder = self._pages.folder if url.startswith(self._pages.folder) else origin_of(url) + "/"
        return folder, folder + self._probe

    async def _sample(self, url: str) -> Shown | None:
        """What the app shows at this address, unless it leads elsewhere."""

        async def take() -> Shown | None:
            document = await self._loads.get(url.partition("#")[0], None)
            if isinstance(document, Skipped) or not self._pages.needs_browser(document):
                return None
            try:
                result = await self._render(url, document)
            except RenderFailure:
                return None
            return None if moved_to(url, result.rendering.url) else result.shown

        if url not in self._samples:
            self._samples[url] = asyncio.create_task(take())
        return await asyncio.shield(self._samples[url])

    def _storable(self, load: Loaded) -> Loaded:
        """A header that a signed-in page sends may be a secret. Without it, the answer counts as changed."""
        if not self._source.has_login or not load.headers:
            return load
        return load._replace(headers=tuple(it for it in load.headers if it[0] in ("accept", "origin")))

    def _without_browser(self, url: str, document: Response, old: Rendered | None, advice: str) -> Answer:
        """What was rendered before stays. Any other shell may still have a title and links."""
        if self._source.render == "always":
            raise SourceError(f"{self._source.location} is to be rendered, which needs a browser; {advice}")
        self._pages.unrendered.urls.append(url)
        self._pages.unrendered.advice = advice
        if old or url != document.url:
            return Skipped(Reason.NOT_RENDERED, "it is made by JavaScript, which needs a browser")
        headers = _changed_headers(document, document.headers.get("Content-Type", HTML))
        return replace(document, headers=headers, body=_NOSCRIPT.sub(b"", document.body or b""))


def _page(url: str, document: Response, html: bytes, rendering: Rendering) -> RenderedPage:
    headers = _changed_headers(document, "text/html; charset=utf-8")
    routes = dict.fromkeys(map(page_address, rendering.routes))
    return RenderedPage(url, 200, headers, HTML, html, routes=tuple(filter(is_web, routes)))


def _changed_headers(document: Response, content_type: str) -> CIMultiDictProxy[str]:
    """A shell's validators say nothing of its page."""
    headers = CIMultiDict(it for it in document.headers.items() if it[0].lower() not in ("etag", "last-modified"))
    headers["Content-Type"] = content_type
    return CIMultiDictProxy(headers)


def _as_resource(document: Response, encoding: str | None) -> Resource:
    """Chromium does not guess at UTF-8, as the rest of Scova does."""
    body, charset = document.body or b"", encoding or document.charset
    if (
        not charset
        and b"charset" not in body[:_PROLOGUE_BYTES].lower()
        and body.decode(errors="ignore").encode() == body
    ):
        charset = "utf-8"
    return Resource(200, (("Content-Type", document.media_type + (f"; charset={charset}" if charset else "")),), body)


def _redirect(url: str, target: str) -> Response:
    return Response(url, 302, _NO_HEADERS, "", location=target)


def _for_route(answer: Response, url: str) -> Response:
    """A browser keeps the route across a redirect."""
    route = url[len(answer.url) :]
    location = answer.location + route if answer.location and "#" not in answer.location else answer.location
    return replace(answer, url=url, location=location)
