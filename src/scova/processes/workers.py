"""How is a function run in one of a pool of processes, which can be killed?"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from scova.cores import usable_cores
from scova.processes.messages import RETURNED, pack_call
from scova.processes.parent import BlockingWorker
from scova.processes.parent import WorkerDiedError as WorkerDiedError

Result = TypeVar("Result")

# Past this, the one process that feeds them is the limit.
MAX_WORKERS = 8

_NICENESS = 5


class WorkerTimeoutError(WorkerDiedError):
    """It was stopped, so another try would take as long."""


class Workers:
    """A pool for one event loop. Processes start when first needed, and a dead one is replaced.

    `yielding` ones give way to other processes, so that the one that feeds them answers the network promptly.
    """

    def __init__(self, count: int | None = None, *, yielding: bool = False) -> None:
        self._niceness = _NICENESS if yielding else 0
        self.count = count or min(usable_cores(), MAX_WORKERS)
        self._turns = asyncio.Semaphore(self.count)
        self._spare_turns = asyncio.Semaphore(max(1, self.count - 1))
        self._idle: list[BlockingWorker] = []
        self._all: set[BlockingWorker] = set()
        self._threads = ThreadPoolExecutor(self.count, "scova-worker")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def prepare(self, count: int, module: str = "scova.indexing.building") -> None:
        """Have this many processes import `module` now, while the caller gets their first tasks ready."""
        while len(self._all) < min(count, self.count):
            self._idle.insert(0, BlockingWorker(module, niceness=self._niceness))  # The older is ready sooner.
            self._all.add(self._idle[0])

    def close(self) -> None:
        for worker in list(self._all):
            self._discard(worker)
        self._idle.clear()
        self._threads.shutdown()

    async def run(self, function: Callable[..., Result], *arguments: object, seconds: float | None = None) -> Result:
        """Call a module-level function, and raise what it raises. Cancelling the call, or `seconds`, kills it."""
        async with self._turns:
            task = pack_call((function, arguments))  # Only now, as it is a second copy.
            worker = self._take()
            try:
                async with asyncio.timeout(seconds):
                    kind, value = await asyncio.wrap_future(self._threads.submit(worker.call, task))
            except TimeoutError:
                self._discard(worker)
                raise WorkerTimeoutError(f"it was stopped after {seconds:g} seconds") from None
            except BaseException:
                self._discard(worker)
                raise
            self._idle.append(worker)
        await asyncio.sleep(0)  # The worker gets its next call before our caller spends time on this result.
        if kind == RETURNED:
            return value
        try:
            raise value
        finally:
            del value  # Or its traceback, through this frame, would keep the arguments alive.

    async def run_aside(self, function: Callable[..., Result], *arguments: object) -> Result:
        """`run`, for long work that should leave a worker free for other calls."""
        async with self._spare_turns:
            return await self.run(function, *arguments)

    def _take(self) -> BlockingWorker:
        while self._idle:
            worker = self._idle.pop()
            if worker.process.poll() is None:
                return worker
            self._discard(worker)
        worker = BlockingWorker(niceness=self._niceness)
        self._all.add(worker)
        return worker

    def _discard(self, worker: BlockingWorker) -> None:
        self._all.discard(worker)
        worker.close()
