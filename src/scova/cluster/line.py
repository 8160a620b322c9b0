"""How does the caller use an object that lives on one worker, such as a client with its open connections?"""

import asyncio
import itertools
import pickle
import secrets
from collections.abc import Callable
from typing import Any

from scova.cluster.worker.entry import PIECE_BYTES, Call
from scova.cluster.worker.outpost import Resident
from scova.processes.messages import RETURNED
from scova.processes.tasks import all_of


class WorkerLostError(Exception):
    """Ask another. It is no OSError, which would be taken for a fault of the server."""


class Line:
    """To one worker's `Inbox`, for as long as `run` runs. `tag` stands for it in the names of parts."""

    def __init__(self, inbox: Any, address: str, tag: str, threads: int) -> None:
        self.address, self.tag, self.threads = address, tag, threads
        self.is_lost = self._is_leaving = False
        self.no_browser: str | None = None  # what to do about that, if it has none
        self._gate, self._numbers = inbox, itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._unsent: list[Call] = []
        self._cancelled: list[int] = []
        self._has_news = asyncio.Event()
        self._sending: dict[str, asyncio.Future[None]] = {}

    @property
    def load(self) -> float:
        """The calls under way, for each thread."""
        return len(self._waiting) / self.threads

    async def run(self) -> None:
        try:
            await all_of([self._send(), self._receive()])
        finally:
            self.is_lost = True
            for waiting in self._waiting.values():
                if not waiting.done():
                    waiting.set_exception(WorkerLostError(self.address))

    async def call(self, key: str, method: str, *arguments: object, is_patient: bool = False) -> Any:
        """Raises what the method raises, or WorkerLostError. A patient call's answer may wait a moment for others."""
        if self.is_lost:
            raise WorkerLostError(self.address)
        number = next(self._numbers)
        self._waiting[number] = answer = asyncio.get_running_loop().create_future()
        self._unsent.append((number, key, method, arguments, is_patient))
        self._has_news.set()
        try:
            return await answer
        except asyncio.CancelledError:
            self._cancelled.append(number)
            self._has_news.set()
            raise
        finally:
            del self._waiting[number]

    def tell(self, method: str, *arguments: object) -> None:
        """Call a plain method of the outpost, ahead of all later calls."""
        self._unsent.append((None, "", method, arguments, False))
        self._has_news.set()

    async def send_file(self, name: str, read: Callable[[], bytes], *, is_lasting: bool = False) -> None:
        """In pieces, and once for all who ask meanwhile. See `Outpost.receive`."""

        async def send() -> None:
            try:
                content = await asyncio.to_thread(read)
                for start in range(0, len(content) or 1, PIECE_BYTES):
                    end = start + PIECE_BYTES
                    await self.call("", "receive", name, content[start:end], end >= len(content), is_lasting)
            finally:
                del self._sending[name]

        if name not in self._sending:
            self._sending[name] = asyncio.ensure_future(send())
        await asyncio.shield(self._sending[name])

    async def take_outcome(self, step: str, size_bytes: int) -> bytearray:
        content = bytearray()
        while len(content) < size_bytes:
            content += await self.call("", "hand_over", step, len(content), len(content) + PIECE_BYTES)
        return content

    async def leave(self) -> None:
        self._is_leaving = True
        await self._gate.leave()

    async def _send(self) -> None:
        while await self._has_news.wait():
            self._has_news.clear()
            message = pickle.dumps((self._unsent, self._cancelled), pickle.HIGHEST_PROTOCOL)
            self._unsent, self._cancelled = [], []
            await self._gate.start(message)

    async def _receive(self) -> None:
        while not self._is_leaving:
            for number, kind, pickled in pickle.loads(await self._gate.answers()):
                if (answer := self._waiting.get(number)) and not answer.done():
                    (answer.set_result if kind == RETURNED else answer.set_exception)(pickle.loads(pickled))


class Remote:
    """A `Resident`, which is made on each worker that it is first asked on."""

    def __init__(self, kind: Callable[..., Resident], *arguments: object) -> None:
        self._key, self._kind, self._arguments = secrets.token_hex(4), kind, arguments
        self._lines: set[Line] = set()

    async def call(self, line: Line, method: str, *arguments: object, is_patient: bool = False) -> Any:
        if line not in self._lines:
            self._lines.add(line)
            line.tell("make", self._key, self._kind, self._arguments)
        return await line.call(self._key, method, *arguments, is_patient=is_patient)

    def close(self) -> None:
        while self._lines:
            self._lines.pop().tell("drop", self._key)
