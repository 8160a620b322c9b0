"""How is a file server read on a cluster? Each subtree is listed and fetched by one worker.

The caller's `Link` still counts, paces and repeats the requests, so the server gets no more than from one machine.
"""

import asyncio
import contextlib
from typing import Any

from scova.cluster.line import Line, Remote, WorkerLostError
from scova.cluster.machines import Machines
from scova.cluster.worker.outpost import Outpost
from scova.sources.settings.source import Source
from scova.sources.trees.servers.tree import describe
from scova.sources.trees.shares.client import Listed, ShareClient
from scova.store.privacy.access_rules import Access

# A folder begins a subtree of its own when its worker has so many more requests under way than another.
_MAX_LEAD = 4


class RemoteShare(ShareClient):
    """Make it on the crawl's loop. It is then called on the tree's."""

    def __init__(self, machines: Machines, kind: type[ShareClient], source: Source) -> None:
        super().__init__(source)
        for name in vars(ShareClient):
            if isinstance(value := getattr(kind, name), int):  # Its traits, such as `names_are_utf8`.
                setattr(self, name, value)
        self._machines, self._remote = machines, Remote(_WorkersShare, kind, source)
        self._loop = asyncio.get_running_loop()
        self._subtrees: dict[bytes, Line] = {}
        self._failed: set[Line] = set()  # whose connections are to be made again

    async def connect(self) -> None:
        await self._on_crawls_loop(self._connect())

    async def list_folder(self, place: bytes) -> list[Listed]:
        return await self._on_crawls_loop(self._ask("list_folder", place, place))

    async def read(self, place: bytes, size_bytes: int) -> bytes:
        return await self._on_crawls_loop(self._ask("read", place, place, size_bytes))

    async def access(self, place: bytes) -> Access:
        return await self._on_crawls_loop(self._ask("access", place, place))

    async def access_of_top(self) -> list[Access]:
        return await self._on_crawls_loop(self._ask("access_of_top", b""))

    async def close(self) -> None:
        self._loop.call_soon_threadsafe(self._remote.close)  # That loop may be waiting for this.

    async def _on_crawls_loop(self, work: Any) -> Any:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    async def _connect(self) -> None:
        for line in list(self._failed):
            with contextlib.suppress(WorkerLostError):
                await self._remote.call(line, "connect")
            self._failed.discard(line)
        while not self._subtrees:
            with contextlib.suppress(WorkerLostError):
                await self._remote.call(line := (await self._machines.some_lines())[0], "connect")
                self._subtrees[b""] = line

    async def _ask(self, method: str, place: bytes, *arguments: object) -> Any:
        """Of the worker that has this place."""
        while True:
            line = await self._line_for(place[: place.rfind(b"/") + 1])
            try:
                return await self._remote.call(line, "ask", method, *arguments)
            except WorkerLostError:
                continue
            except (ConnectionError, TimeoutError, asyncio.CancelledError):  # The link's timeout cancels.
                self._failed.add(line)
                raise

    async def _line_for(self, folder: bytes) -> Line:
        idlest = min(await self._machines.some_lines(), key=lambda it: it.load)
        top = folder
        while top not in self._subtrees:
            top = top[: top.rfind(b"/", 0, -1) + 1]
        line = self._subtrees[top]
        if line.is_lost or (line.load - idlest.load) * line.threads >= _MAX_LEAD:
            self._subtrees[folder] = line = idlest
        return line


class _WorkersShare:
    def __init__(self, outpost: Outpost, kind: type[ShareClient], source: Source) -> None:
        self._client = kind(outpost.localised(source))
        self._is_connected, self._connecting = False, asyncio.Lock()

    async def open(self) -> None:
        """It connects when it is first needed."""

    async def close(self) -> None:
        await self._client.close()

    async def connect(self) -> None:
        await self._client.connect()
        self._is_connected = True

    async def ask(self, method: str, *arguments: object) -> object:
        async with self._connecting:
            if not self._is_connected:
                try:
                    await self.connect()
                except OSError as error:  # Whatever it is, it says nothing of the file that was asked for.
                    raise ConnectionError(describe(error)) from None
        return await getattr(self._client, method)(*arguments)
