"""How is a function run in one of a pool of processes, which can be killed?"""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from queue import LifoQueue
from typing import Self, TypeVar

from scova.cores import usable_cores
from scova.processes.messages import RAISED, RETURNED, Call, Reply, pack_call
from scova.processes.parent import BlockingWorker
from scova.processes.parent import WorkerDiedError as WorkerDiedError

Result = TypeVar("Result")

# Past this, the one process that feeds them is the limit.
MAX_WORKERS = 8

_NICENESS = 5


class WorkerTimeoutError(WorkerDiedError):
    """It was stopped, so another try would take as long."""


class _Turn:
    """What the thread that makes a call shares with those that may stop it. `worker` is set while the call is in it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.worker: BlockingWorker | None = None
        self.is_stopped = False

    def stop(self) -> None:
        with self.lock:
            self.is_stopped = True
            if self.worker:
                self.worker.close()


class Workers:
    """A pool whose processes start when first needed. A dead one is replaced.

    Threads hand out the calls, in order, so a worker never waits for a busy event loop. `yielding` workers give way to
    other processes, so that the one that feeds them answers the network promptly.
    """

    is_cluster = False

    def __init__(self, count: int | None = None, *, yielding: bool = False) -> None:
        self._niceness = _NICENESS if yielding else 0
        self.count = count or min(usable_cores(), MAX_WORKERS)
        self._threads = ThreadPoolExecutor(self.count, "scova-worker")
        self._reservations = self._calls_aside = 0
        self._may_have_room = asyncio.Event()
        # A worker is idle only once it has done its imports, since a busy one is often free sooner than that.
        self._idle: LifoQueue[BlockingWorker] = LifoQueue()
        # One that has died keeps its place, among the idle too, until a call replaces it.
        self._all: set[BlockingWorker] = set()
        self._awaited_calls = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def prepare(self, count: int, module: str = "scova.indexing.building") -> None:
        """Have this many processes import `module` now, while the caller gets their first tasks ready."""
        while len(self._all) < min(count, self.count):
            threading.Thread(target=self._await_imports, args=[self._start(module)], daemon=True).start()

    def close(self) -> None:
        """Call this when no `run` is being awaited."""
        for worker in self._all:
            worker.close()
        self._threads.shutdown()

    async def run(self, function: Callable[..., Result], *arguments: object, seconds: float | None = None) -> Result:
        """Call a module-level function, and raise what it raises. Cancelling the call, or `seconds`, kills it."""
        turn = _Turn()
        self._awaited_calls += 1
        try:
            self.prepare(self._awaited_calls, function.__module__)
            reply = self._threads.submit(self._call, turn, (function, arguments), seconds)
            kind, value = await asyncio.wrap_future(reply)
        finally:
            self._awaited_calls -= 1
            turn.stop()
        if kind == RETURNED:
            return value
        try:
            raise value
        finally:
            del value  # Or its traceback, through this frame, would keep the arguments alive.

    async def run_aside(self, function: Callable[..., Result], *arguments: object) -> Result:
        """`run`, for long work, which leaves one worker to other calls for as long as one is `reserved`."""
        while self._reservations and self._calls_aside >= max(1, self.count - 1):
            self._may_have_room.clear()
            await self._may_have_room.wait()
        self._calls_aside += 1
        try:
            return await self.run(function, *arguments)
        finally:
            self._calls_aside -= 1
            self._may_have_room.set()

    @contextmanager
    def reserved(self) -> Iterator[None]:
        self._reservations += 1
        try:
            yield
        finally:
            self._reservations -= 1
            self._may_have_room.set()

    def _call(self, turn: _Turn, call: Call, seconds: float | None) -> Reply:
        packed = pack_call(call)  # Only now, as it is a second copy.
        worker, timer = self._idle.get(), threading.Timer(seconds or 0, turn.stop)
        try:
            with turn.lock:
                if turn.is_stopped:
                    raise CancelledError
                turn.worker = worker = worker if worker.process.poll() is None else self._replace(worker)
            began = time.monotonic()
            if seconds is not None:
                timer.start()
            reply = worker.call(packed)
        finally:
            timer.cancel()
            with turn.lock:
                turn.worker = None
            self._idle.put(worker)
        if seconds is not None and (turn.is_stopped or time.monotonic() - began > seconds):
            return RAISED, WorkerTimeoutError(f"it was stopped after {seconds:g} seconds")
        return reply

    def _start(self, *modules: str) -> BlockingWorker:
        worker = BlockingWorker(*modules, niceness=self._niceness)
        self._all.add(worker)
        return worker

    def _await_imports(self, worker: BlockingWorker) -> None:
        try:
            worker.call(pack_call((int, ())))  # Any call is answered only after them.
        finally:
            self._idle.put(worker)

    def _replace(self, dead: BlockingWorker) -> BlockingWorker:
        dead.close()
        worker = self._start()
        self._all.remove(dead)
        return worker
