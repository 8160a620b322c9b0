"""How many requests does a server get at once, which are made again, and when has it gone away?"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from scova.errors import SourceError
from scova.sources.trees.servers.tree import RECONNECT_SECONDS, describe
from scova.sources.trees.shares.client import BusyError, ShareClient

Result = TypeVar("Result")

# A listing or a download may take this many times the timeout, as long as something keeps arriving.
_PATIENCE = 20
_BUSY_SECONDS = (0.1, 0.5, 1, 2, 4, 8)
_MAX_BUSY_SECONDS = 60
# So many new connections in a row, with no answer to anything but connecting, mean that the server is stuck.
_MAX_FRUITLESS_CONNECTIONS = 3
_MAX_REFUSED_IN_A_ROW = 5


class LostError(OSError):
    """The server has gone away, and is not asked again in this crawl."""


class Link:
    def __init__(self, client: ShareClient) -> None:
        self._client, source = client, client.source
        self.width = source.connections or client.requests_at_once
        self.lost = ""
        self._turns, self._turns_left = asyncio.Semaphore(self.width), self.width
        self._connecting, self._second_try = asyncio.Lock(), asyncio.Lock()
        self._connections = self._fruitless = self._refused = 0
        self._next_start = 0.0

    async def call(self, request: Callable[[], Awaitable[Result]]) -> Result:
        """Raises OSError. Second tries go one at a time, so that a file that hangs the server spoils no other's."""
        try:
            return await self._patiently(request)
        except (ConnectionError, TimeoutError):
            async with self._second_try:
                return await self._patiently(request)

    async def _patiently(self, request: Callable[[], Awaitable[Result]]) -> Result:
        for seconds in _BUSY_SECONDS:
            try:
                return await self._once(request)
            except BusyError as busy:
                problem = str(busy)
                await asyncio.sleep(min(max(seconds, busy.seconds), _MAX_BUSY_SECONDS))
        self._refused += 1
        if self._refused >= _MAX_REFUSED_IN_A_ROW:
            self.lost = f"the server stays busy: {problem}"
        raise OSError(problem)

    async def _once(self, request: Callable[[], Awaitable[Result]]) -> Result:
        source, gives_turn_back = self._client.source, True
        await self._turns.acquire()
        try:
            if source.rate and not self.lost:
                self._next_start = max(self._next_start + 1 / source.rate, time.monotonic())
                await asyncio.sleep(self._next_start - time.monotonic())
            async with self._connecting:
                connection = self._connections
            if self.lost:
                raise LostError(self.lost)
            try:
                async with asyncio.timeout(source.timeout_seconds * _PATIENCE):
                    result = await request()
            except (ConnectionError, TimeoutError) as error:
                await self._connect_again(connection, error)
                raise
            self._fruitless = self._refused = 0
            return result
        except BusyError:
            gives_turn_back = self._turns_left == 1
            self._turns_left -= not gives_turn_back
            raise
        except SourceError as error:
            self.lost = str(error).removeprefix(f"cannot read {source.location}: ")
            raise LostError(self.lost) from None
        finally:
            if gives_turn_back:
                self._turns.release()

    async def _connect_again(self, failed: int, error: OSError) -> None:
        """Once for all the requests that failed with one connection."""
        async with self._connecting:
            if failed != self._connections or self.lost:
                return
            self._connections += 1
            self._fruitless += 1
            for seconds in RECONNECT_SECONDS if self._fruitless <= _MAX_FRUITLESS_CONNECTIONS else ():
                await asyncio.sleep(seconds)
                try:
                    await self._client.connect()
                    return
                except OSError as again:
                    error = again
                    if isinstance(again, TimeoutError):
                        break
            self.lost = f"the server went away: {describe(error)}"
