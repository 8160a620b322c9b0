"""What does one crawl have on one worker? Processes for its steps, a shelf, and the objects that talk to servers.

All of it can be made again, so losing a worker loses only time.
"""

import asyncio
import os
import pickle
import socket
import tempfile
from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Protocol
from weakref import WeakSet

from scova.cluster.worker.shelf import Shelf
from scova.errors import SourceError
from scova.processes.workers import Workers

if TYPE_CHECKING:
    from scova.cluster.needs import Fitness, Needs
    from scova.sources.settings.source import Source


class Resident(Protocol):
    """An object that lives on a worker. It is made with the outpost as its first argument."""

    async def open(self) -> None: ...

    async def close(self) -> None: ...


@dataclass
class Bench:
    """What a step finds on its worker, and what it leaves there.

    `machine` is the outpost's tag, `folder` outlasts the crawl, and `taken` is what the step asked of the shelf.
    """

    machine: str
    folder: Path
    taken: dict[str, bytes]
    to_keep: dict[str, bytes] = field(default_factory=dict)
    to_forget: list[str] = field(default_factory=list)


class Outpost:
    """Use it only on the worker's event loop."""

    def __init__(self, tag: str, folder: str, threads: int) -> None:
        self.tag, self._folder, self._threads = tag, folder, threads
        self.steps: WeakSet[Any] = WeakSet()
        self.outcomes: dict[str, bytes] = {}  # by step, until the caller has taken them
        self._workers, self._shelf = Workers(threads, yielding=True), Shelf(folder)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._residents: dict[str, asyncio.Task[Resident]] = {}
        self._leaving: set[asyncio.Task[None]] = set()
        self._pieces: dict[str, list[bytes]] = {}
        self._received: deque[str] = deque()
        self._lent_files: dict[str, IO[bytes]] = {}

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for key in list(self._residents):
            self.drop(key)
        self._workers.close()
        self._shelf.close()
        self.outcomes.clear()
        await asyncio.gather(*self._leaving, return_exceptions=True)
        for file in self._lent_files.values():
            file.close()
        if "scratch" in vars(self):
            self.scratch.cleanup()

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """It is cancelled if the outpost closes."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    @cached_property
    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        """For what needs a name, and is no secret."""
        return tempfile.TemporaryDirectory(dir=self._folder)

    async def perform(self, call: bytes, takes: list[str], seconds: float | None) -> bytes:
        """Run a step in a process that can be killed, so that a bad page never takes the Dask worker with it."""
        bench = Bench(self.tag, Path(self._folder), self._shelf.get(takes))
        value, to_keep, to_forget = await self._workers.run(_perform, call, bench, seconds=seconds)
        self._shelf.forget(to_forget)
        for name, content in to_keep.items():
            self._shelf.put(name, content)
        return value

    async def hand_over(self, step: str, start: int, end: int) -> bytes:
        """A piece of an outcome, which goes with its last."""
        if end >= len(content := self.outcomes[step]):
            del self.outcomes[step]
        return content[start:end]

    def warm_up(self, module: str) -> None:
        self._workers.prepare(self._threads, module)

    async def inspect(self, needs: "Needs") -> "Fitness":
        return await asyncio.to_thread(needs.fitness_here)

    async def receive(self, name: str, piece: bytes, is_last: bool, is_lasting: bool) -> None:
        """A file, for the shelf or else for the folder. The shelf keeps only the latest few."""
        self._pieces.setdefault(name, []).append(piece)
        if not is_last:
            return
        content = b"".join(self._pieces.pop(name))
        if is_lasting:
            (draft := Path(self.scratch.name, name)).write_bytes(content)
            os.replace(draft, Path(self._folder, name))
            return
        self._shelf.put(name, content)
        self._received.append(name)
        if len(self._received) > 2 * self._threads and (oldest := self._received.popleft()) not in self._received:
            self._shelf.forget([oldest])

    async def borrow(self, path: str, content: bytes) -> None:
        """Take the caller's copy of a file that a setting names, such as a certificate."""
        self._lent_files[path] = file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        file.write(content)
        file.flush()

    def localised(self, source: "Source") -> "Source":
        """With the paths at which this worker finds what it has borrowed."""
        from scova.cluster.needs import files_of

        lent = {name: self._lent_files.get(path) for name, path in files_of(source).items()}
        paths: dict[str, Any] = {name: f"/dev/fd/{file.fileno()}" for name, file in lent.items() if file}
        return replace(source, **paths)

    def make(self, key: str, kind: Callable[..., Resident], arguments: tuple[object, ...]) -> None:
        async def opened() -> Resident:
            try:
                await (resident := kind(self, *arguments)).open()
            except SourceError as error:
                error.args = (f"{error} (on the worker {socket.gethostname()})",)
                raise
            return resident

        self._residents[key] = asyncio.create_task(opened())

    async def call(self, key: str, method: str, arguments: tuple[object, ...]) -> object:
        """A method of a resident, or with no key of the outpost itself."""
        if not key:
            return await getattr(self, method)(*arguments)
        making = self._residents[key]
        return await getattr(making.result() if making.done() else await asyncio.shield(making), method)(*arguments)

    def drop(self, key: str) -> None:
        async def close(making: asyncio.Task[Resident]) -> None:
            await asyncio.wait([making])
            if not making.exception():
                await making.result().close()

        self._leaving.add(task := asyncio.create_task(close(self._residents.pop(key))))
        task.add_done_callback(self._leaving.discard)


def _perform(call: bytes, bench: Bench) -> tuple[bytes, dict[str, bytes], list[str]]:
    function, arguments = pickle.loads(call)
    return pickle.dumps(function(bench, *arguments), pickle.HIGHEST_PROTOCOL), bench.to_keep, bench.to_forget
