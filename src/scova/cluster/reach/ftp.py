"""How is an FTP server read on a cluster? Each of its few connections is made from another worker.

The walk gives each connection its own folders, as on one machine. Commands that are sent ahead travel together, and so
do their replies.
"""

import asyncio
import contextlib
import itertools
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from scova.cluster.line import Line, Remote, WorkerLostError
from scova.cluster.machines import Machines
from scova.cluster.worker.outpost import Outpost
from scova.sources.settings.source import Source
from scova.sources.trees.ftp.live.connection import Connection, FtpError, Reply, Server
from scova.sources.trees.ftp.live.tree import server_of

# What these set lasts, so a connection that replaces a lost one is told the last of each.
_LASTING = (b"TYPE", b"CWD")


class Connector:
    """Makes the connections of one source. Make it on the crawl's loop."""

    def __init__(self, machines: Machines, source: Source) -> None:
        self.source, self.loop = source, asyncio.get_running_loop()
        self._machines, self._turns = machines, itertools.count()

    def __call__(self, server: Server) -> Connection:
        return _RemoteConnection(server, self)

    async def next_line(self) -> Line:
        lines = await self._machines.some_lines()
        return lines[next(self._turns) % len(lines)]


class _RemoteConnection(Connection):
    """`close` and `interrupt` may be called on the crawl's loop. The others wait for it."""

    def __init__(self, server: Server, connector: Connector) -> None:
        super().__init__(server)
        self._socket.close()
        self._connector = connector
        self._remote = Remote(_WorkersConnection, connector.source, server.port, server.tls_from_start)
        self._line: Line | None = None
        self._call: Future[Any] | None = None
        self._replies: deque[Reply | OSError] = deque()
        self._lasting: dict[bytes, bytes] = {}

    def open(self, connect_seconds: float | None = None) -> None:
        self._wait("log_in", connect_seconds)

    def close(self) -> None:
        self._connector.loop.call_soon_threadsafe(self._remote.close)

    def interrupt(self) -> None:
        self._is_interrupted = True
        if call := self._call:
            call.cancel()

    def send(self, commands: Sequence[bytes]) -> None:
        self._replies += self._wait("exchange", commands, self.timeout_seconds)
        self._lasting |= {verb: it for it in commands if (verb := it.partition(b" ")[0]) in _LASTING}

    def reply(self, *, is_listing: bool = False) -> Reply:
        if isinstance(reply := self._replies.popleft(), OSError):
            raise reply
        return reply

    def transfer(
        self, command: bytes, max_bytes: int | None = None, on_data: Callable[[bytes], None] | None = None
    ) -> tuple[bytes, Reply]:
        data, reply = self._wait("transfer", command, max_bytes, self.timeout_seconds)
        if on_data:
            on_data(data)
        return data, reply

    def _wait(self, method: str, *arguments: object) -> Any:
        self._call = call = asyncio.run_coroutine_threadsafe(self._ask(method, *arguments), self._connector.loop)
        if self._is_interrupted:
            call.cancel()
        try:
            return call.result()
        except CancelledError:
            raise FtpError("the crawl was stopped") from None

    async def _ask(self, method: str, *arguments: object) -> Any:
        while True:
            with contextlib.suppress(WorkerLostError):
                if not self._line or self._line.is_lost:
                    self._line = await self._connector.next_line()
                    if method != "log_in":
                        await self._remote.call(self._line, "log_in", None, *self._lasting.values())
                return await self._remote.call(self._line, method, *arguments)


class _WorkersConnection:
    """Only this end knows the login, so it takes that out of what the server says against it."""

    def __init__(self, outpost: Outpost, source: Source, port: int, tls_from_start: bool) -> None:
        self._server = replace(server_of(outpost.localised(source)), port=port, tls_from_start=tls_from_start)
        self._connection = Connection(self._server)
        self._thread, self._is_busy = ThreadPoolExecutor(1, "scova-ftp"), False

    async def open(self) -> None:
        """`log_in` does that, since it may fail."""

    async def close(self) -> None:
        if self._is_busy:
            self._connection.interrupt()
        self._thread.submit(self._connection.close)
        self._thread.shutdown(wait=False)

    async def log_in(self, connect_seconds: float | None, *commands: bytes) -> None:
        await self._in_thread(self._connection.open, connect_seconds)
        for command in commands:
            await self._in_thread(self._connection.ask, command)

    async def exchange(self, commands: Sequence[bytes], seconds: float) -> list[Reply | OSError]:
        """A reply to each command, up to the first that fails."""

        def talk() -> list[Reply | OSError]:
            self._connection.send(commands)
            replies: list[Reply | OSError] = []
            try:
                for command in commands:
                    replies.append(self._masked(self._connection.reply(is_listing=command.startswith(b"STAT"))))
            except OSError as error:
                replies.append(error)
            return replies

        self._connection.timeout_seconds = seconds
        return await self._in_thread(talk)

    async def transfer(self, command: bytes, max_bytes: int | None, seconds: float) -> tuple[bytes, Reply]:
        self._connection.timeout_seconds = seconds
        data, reply = await self._in_thread(self._connection.transfer, command, max_bytes)
        return data, self._masked(reply)

    async def _in_thread(self, function: Callable[..., Any], *arguments: object) -> Any:
        self._is_busy = True
        value = await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)
        self._is_busy = False
        return value

    def _masked(self, reply: Reply) -> Reply:
        if reply.is_good:
            return reply
        text = self._server.without_secrets(reply.text.decode(errors="surrogateescape"))
        return replace(reply, text=text.encode(errors="surrogateescape"))
