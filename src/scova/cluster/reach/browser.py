"""How are pages rendered on a cluster? By any worker that has a browser, whichever owns their host.

A browser has no network. What a page asks for comes back to the caller, who gets it from the host's owner.
"""

import asyncio
import contextlib
import itertools
from collections import Counter

from scova.cluster.line import Line, Remote, WorkerLostError
from scova.cluster.machines import Machines
from scova.cluster.worker.outpost import Outpost
from scova.sources.web.rendering.browser.orders import Load, NoBrowser, Order, Rendering, Resource, Wish
from scova.sources.web.rendering.browser.pool import Browser


class RemoteBrowser:
    """Stands in for a `Browser`."""

    def __init__(self, machines: Machines) -> None:
        self._machines, self._remote, self._numbers = machines, Remote(_WorkersBrowser), itertools.count()
        self._pages = Counter[Line]()
        self._turns: dict[Line, asyncio.Semaphore] = {}

    async def release(self) -> None:
        self._remote.close()

    async def render(self, order: Order, load: Load) -> Rendering:
        while True:
            lines = await self._machines.some_lines()
            if not (able := [line for line in lines if not line.no_browser]):
                raise NoBrowser(f"on the workers, such as {lines[0].address}, {lines[0].no_browser}")
            line = min(able, key=lambda it: self._pages[it] / it.threads)
            self._pages[line] += 1
            try:
                # One more than it has threads, since a page spends some of its time waiting.
                async with self._turns.setdefault(line, asyncio.Semaphore(line.threads + 1)):
                    return await self._render_on(line, order, load)
            except WorkerLostError:
                continue
            finally:
                self._pages[line] -= 1

    async def _render_on(self, line: Line, order: Order, load: Load) -> Rendering:
        page, tasks = next(self._numbers), set[asyncio.Task[None]]()

        async def grant(number: int, wish: Wish) -> None:
            await self._remote.call(line, "grant", page, number, await load(wish))

        async def listen() -> None:
            with contextlib.suppress(WorkerLostError):
                while wishes := await self._remote.call(line, "wishes", page):
                    tasks.update(asyncio.create_task(grant(*wish)) for wish in wishes)

        tasks.add(asyncio.create_task(listen()))  # It starts only once the page is on its way.
        try:
            return await self._remote.call(line, "render", page, order)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


class _Wishes:
    def __init__(self) -> None:
        self.untold: asyncio.Queue[tuple[int, Wish]] = asyncio.Queue()
        self.answers: list[asyncio.Future[Resource | None]] = []

    async def __call__(self, wish: Wish) -> Resource | None:
        self.untold.put_nowait((len(self.answers), wish))
        self.answers.append(answer := asyncio.get_running_loop().create_future())
        return await answer


class _WorkersBrowser:
    def __init__(self, outpost: Outpost) -> None:
        self._pages: dict[int, _Wishes] = {}

    async def open(self) -> None:
        self._browser = Browser.shared()

    async def close(self) -> None:
        await self._browser.release()

    async def render(self, page: int, order: Order) -> Rendering:
        self._pages[page] = wishes = _Wishes()
        try:
            return await self._browser.render(order, wishes)
        finally:
            del self._pages[page]

    async def wishes(self, page: int) -> list[tuple[int, Wish]]:
        """The next ones, each with its number. There are none once the page is done."""
        if not (wishes := self._pages.get(page)):
            return []
        return [await wishes.untold.get(), *(wishes.untold.get_nowait() for _ in range(wishes.untold.qsize()))]

    async def grant(self, page: int, number: int, resource: Resource | None) -> None:
        if (wishes := self._pages.get(page)) and not wishes.answers[number].done():
            wishes.answers[number].set_result(resource)
