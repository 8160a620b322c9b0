"""How does one tab turn a document into the page that a visitor would see?

The page runs on Chromium's virtual time, which stands still while a request is out and otherwise leaps to the next
timer. So "five seconds after all has loaded" takes no waiting, and is the same on a slow machine.
"""

import asyncio
from base64 import b64encode
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Self

from scova.sources.web.rendering.browser.devtools import DevTools, DevToolsError, Json
from scova.sources.web.rendering.browser.orders import Load, Order, RenderFailure, Rendering, Resource, Wish

MAX_REQUESTS = 1000
MAX_SCROLLS = 50
LAST_LOOK_SECONDS = 5  # for a page that has not come to rest in its time
PAGE_SCRIPT = files(__package__).joinpath("page.js").read_text("utf-8")

_SETTLE_MILLISECONDS, _SCROLL_MILLISECONDS = 5000, 1500
# Virtual time does not wait for work on other threads, such as compiling WebAssembly. A blank page gets real time.
_BLANK_SECONDS = (0.05, 0.25, 1.0)
_LOADED_TYPES = {"Script": False, "Stylesheet": False, "XHR": True, "Fetch": True}  # is it data?
_DROPPED_HEADERS = (
    "user-agent", "referer", "cookie", "range", "sec-", "if-", "accept-encoding", "cache-control", "pragma",
    "x-http-method", "x-method",
)  # fmt: skip
# No form is sent, and no window, dialog, frame or download opens.
_POLICY = ("Content-Security-Policy", "sandbox allow-scripts allow-same-origin; form-action 'none'; object-src 'none'")


class Crashed(RenderFailure):
    """It may have been another page that took the browser down."""


@dataclass
class _Showing:
    order: Order
    load: Load
    deadline: float  # by the loop's clock
    has_document: bool = False
    clock: asyncio.Timeout | None = None  # while it is coming to rest
    requests: int = 0
    went_to: str | None = None
    rested: asyncio.Event = field(default_factory=asyncio.Event)
    loading: set[asyncio.Task[None]] = field(default_factory=set)


class Tab:
    """It has a process and a storage of its own. After anything but a page that came to rest, it is not `is_fit`."""

    def __init__(self, devtools: DevTools, owner: str, context: str, frame: str, session: str) -> None:
        self.owner, self.pages, self.is_fit = owner, 0, True
        self._devtools, self._context, self._frame, self._session = devtools, context, frame, session
        self._showing: _Showing | None = None
        self._crashed = asyncio.Event()
        devtools.listeners[session] = self._hear

    @classmethod
    async def open(cls, devtools: DevTools, order: Order) -> Self:
        context = (await devtools.call(None, "Target.createBrowserContext"))["browserContextId"]
        window = {"url": "about:blank", "browserContextId": context, "width": 1280, "height": 1024, "newWindow": True}
        # A headless shell then draws nothing. A whole browser passes over this.
        target = (await devtools.call(None, "Target.createTarget", enableBeginFrameControl=True, **window))["targetId"]
        session = (await devtools.call(None, "Target.attachToTarget", targetId=target, flatten=True))["sessionId"]
        tab = cls(devtools, order.owner, context, target, session)
        tab._send("Page.enable")
        tab._send("Page.addScriptToEvaluateOnNewDocument", source=PAGE_SCRIPT)
        tab._send("Emulation.setUserAgentOverride", userAgent=f"Mozilla/5.0 (compatible; {order.user_agent})")
        await tab._call("Fetch.enable")
        return tab

    def close(self) -> None:
        del self._devtools.listeners[self._session]
        self._devtools.send(None, "Target.disposeBrowserContext", browserContextId=self._context)

    async def render(self, order: Order, load: Load) -> Rendering:
        """Raises RenderFailure."""
        self._showing = showing = _Showing(order, load, asyncio.get_running_loop().time() + order.max_seconds)
        self.pages, self.is_fit = self.pages + 1, False
        work, crash = asyncio.create_task(self._show(showing)), asyncio.create_task(self._crashed.wait())
        try:
            await asyncio.wait([work, crash], return_when=asyncio.FIRST_COMPLETED)
            if self._crashed.is_set():
                raise Crashed("crashed the browser, or took too much memory")
            return work.result()
        except DevToolsError as error:
            raise Crashed(f"could not be shown: {error}") from None
        finally:
            self._showing = None
            for task in (tasks := [work, crash, *showing.loading]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _show(self, showing: _Showing) -> Rendering:
        order = showing.order
        try:
            async with asyncio.timeout_at(showing.deadline) as showing.clock:
                await self._bring_to_rest(showing)
            is_at_rest = True
        except TimeoutError:
            is_at_rest = False
        showing.clock = None
        if showing.went_to:
            return Rendering(showing.went_to)
        try:
            async with asyncio.timeout(order.max_seconds if is_at_rest else LAST_LOOK_SECONDS):
                if not is_at_rest:
                    await self._evaluate("scova.look(true)")
                result = await self._evaluate(f"scova.result({order.max_bytes})")
                await self._evaluate("scova.leave()")
        except TimeoutError:
            raise RenderFailure(f"was still running a script after {order.max_seconds:g} seconds") from None
        if not result:
            raise RenderFailure(f"grew to over {order.max_bytes:,} bytes")
        self.is_fit = is_at_rest
        url, html, routes, scripts = result
        return Rendering(url, html, tuple(routes), tuple(scripts))

    async def _bring_to_rest(self, showing: _Showing) -> None:
        url = showing.order.url
        await self._call("Emulation.setVirtualTimePolicy", policy="pause")
        self._send(
            "Storage.clearDataForOrigin", origin=url[: url.find("/", 8)], storageTypes="cookies,indexeddb,cache_storage"
        )
        if error := (await self._call("Page.navigate", url=url)).get("errorText"):
            raise RenderFailure(f"could not be shown: {error}")
        await self._let_time_pass(showing, _SETTLE_MILLISECONDS)
        for seconds in _BLANK_SECONDS:
            if showing.went_to or not await self._evaluate("scova.isBlank()"):
                break
            await asyncio.sleep(seconds)
            await self._let_time_pass(showing, _SETTLE_MILLISECONDS)
        for scrolls in range(MAX_SCROLLS + 1):
            if showing.went_to or not await self._evaluate(f"scova.look({int(not scrolls)})"):
                break
            await self._let_time_pass(showing, _SCROLL_MILLISECONDS)

    async def _let_time_pass(self, showing: _Showing, milliseconds: int) -> None:
        showing.rested.clear()
        policy = {"policy": "pauseIfNetworkFetchesPending", "maxVirtualTimeTaskStarvationCount": 1000}
        self._send("Emulation.setVirtualTimePolicy", budget=milliseconds, **policy)
        await showing.rested.wait()

    def _hear(self, event: str, params: Json) -> None:
        if event == "Fetch.requestPaused":
            self._answer(params)
        elif event == "Emulation.virtualTimeBudgetExpired" and self._showing:
            self._showing.rested.set()
        elif event == "Page.javascriptDialogOpening":
            self._send("Page.handleJavaScriptDialog", accept=params["type"] == "beforeunload")
        elif event in ("Inspector.targetCrashed", "Inspector.detached"):
            self.is_fit = False
            self._crashed.set()

    def _answer(self, paused: Json) -> None:
        showing, request, kind = self._showing, paused["request"], paused["resourceType"]
        if showing and kind == "Document" and paused["frameId"] == self._frame:
            if not showing.has_document:
                showing.has_document, document = True, showing.order.document
                return self._fulfil(paused, Resource(200, (*document.headers, _POLICY), document.body))
            if request["url"] != showing.order.url.partition("#")[0]:
                showing.went_to = showing.went_to or request["url"] + request.get("urlFragment", "")
                showing.rested.set()
            return self._fulfil(paused, Resource(204, (), b""))
        if not showing or not showing.has_document or not showing.clock or kind not in _LOADED_TYPES:
            return self._fulfil(paused, None)
        showing.requests += 1
        showing.deadline += showing.order.seconds_per_request
        if not showing.clock.expired():
            showing.clock.reschedule(showing.deadline if showing.requests < MAX_REQUESTS else 0)
        task = asyncio.create_task(self._load(showing, paused))
        showing.loading.add(task)
        return task.add_done_callback(showing.loading.discard)

    async def _load(self, showing: _Showing, paused: Json) -> None:
        request = paused["request"]
        headers = {name.lower(): value for name, value in request["headers"].items()}
        if "purpose" in headers or "sec-purpose" in headers or headers.get("accept") == "text/event-stream":
            return self._fulfil(paused, None)  # A guess at the next page, or a live feed.
        own = tuple(sorted(it for it in headers.items() if not it[0].startswith(_DROPPED_HEADERS)))
        wish = Wish(request["url"], request["method"], own, _LOADED_TYPES[paused["resourceType"]])
        return self._fulfil(paused, await showing.load(wish))

    def _fulfil(self, paused: Json, resource: Resource | None) -> None:
        if resource is None:
            return self._send("Fetch.failRequest", requestId=paused["requestId"], errorReason="BlockedByClient")
        # Keeping scripts saves a fifth of a page's time. Data is asked for again, so that it is known who reads it.
        is_kept = resource.status == 200 and paused["resourceType"] in ("Script", "Stylesheet")
        caching = ("Cache-Control", "max-age=86400" if is_kept else "no-store")
        headers = [{"name": name, "value": value} for name, value in (*resource.headers, caching)]
        answer = {"responseCode": resource.status, "responsePhrase": "-", "body": b64encode(resource.body).decode()}
        return self._send("Fetch.fulfillRequest", requestId=paused["requestId"], responseHeaders=headers, **answer)

    async def _evaluate(self, expression: str) -> Any:
        answer = await self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RenderFailure("broke the script that reads it")
        return answer["result"].get("value")

    def _send(self, method: str, **params: object) -> None:
        self._devtools.send(self._session, method, **params)

    async def _call(self, method: str, **params: object) -> Json:
        return await self._devtools.call(self._session, method, **params)
