"""Which tab renders this page? All sources that are crawled on one event loop share one browser."""

import asyncio
from typing import ClassVar

from scova.cores import usable_cores
from scova.sources.web.rendering.browser.chromium import Chromium, find_chromium
from scova.sources.web.rendering.browser.devtools import DevToolsError
from scova.sources.web.rendering.browser.orders import Load, NoBrowser, Order, Rendering
from scova.sources.web.rendering.browser.tab import Crashed, Tab

MIN_TABS, MAX_TABS = 2, 6

# A tab's process grows with every page, and its clock runs ahead.
_PAGES_PER_TAB = 60
_OPEN_SECONDS = 60


class Browser:
    """Get it with `shared`, and give it back with `release`. Chromium starts with the first page."""

    _by_loop: ClassVar[dict[asyncio.AbstractEventLoop, "Browser"]] = {}

    def __init__(self) -> None:
        self._users = 0
        self._tab_count = min(max(usable_cores(), MIN_TABS), MAX_TABS)
        self._turns = asyncio.Semaphore(self._tab_count)
        self._starting, self._retrying = asyncio.Lock(), asyncio.Lock()
        self._chromium: Chromium | None = None
        self._advice: str | None = None  # once it is known that there is none
        self._idle: list[Tab] = []

    @classmethod
    def shared(cls) -> "Browser":
        browser = cls._by_loop.setdefault(asyncio.get_running_loop(), cls())
        browser._users += 1
        return browser

    async def release(self) -> None:
        self._users -= 1
        if not self._users:
            del self._by_loop[asyncio.get_running_loop()]
            if self._chromium:
                await self._chromium.stop()

    async def render(self, order: Order, load: Load) -> Rendering:
        """Raises RenderFailure or NoBrowser."""
        async with self._turns:
            try:
                return await self._try(order, load)
            except Crashed:
                # The fault may have been another page's, or an earlier one's. Second tries do not meet each other.
                async with self._retrying:
                    return await self._try(order, load, is_second=True)

    async def _try(self, order: Order, load: Load, *, is_second: bool = False) -> Rendering:
        tab = await self._tab_for(order, must_be_new=is_second)
        try:
            return await tab.render(order, load)
        finally:
            if tab.is_fit and tab.pages < _PAGES_PER_TAB:
                self._idle.append(tab)
            else:
                tab.close()

    async def _tab_for(self, order: Order, *, must_be_new: bool) -> Tab:
        own = (tab for tab in self._idle if tab.is_fit and tab.owner == order.owner and not must_be_new)
        if tab := next(own, None):
            self._idle.remove(tab)
            return tab
        if self._idle:
            self._idle.pop(0).close()
        chromium = await self._running()
        try:
            return await asyncio.wait_for(Tab.open(chromium.devtools, order), _OPEN_SECONDS)
        except (DevToolsError, TimeoutError) as error:
            chromium.kill()
            raise Crashed(f"could not be opened: {error or 'the browser does not answer'}") from None

    async def _running(self) -> Chromium:
        async with self._starting:
            if self._advice:
                raise NoBrowser(self._advice)
            if self._chromium and not self._chromium.is_running:
                ended, self._chromium = self._chromium, None
                await ended.stop()
            try:
                self._chromium = self._chromium or await Chromium.start(find_chromium())
            except NoBrowser as advice:
                self._advice = str(advice)
                raise
            return self._chromium
