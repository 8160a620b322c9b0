"""How is a function run in another process, which can be killed?

The workers are plain subprocesses, not `multiprocessing` ones: those import the caller's script again, and a daemonic
process may not start them.
"""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar

from scova.cores import usable_cores
from scova.errors import ScovaError

Result = TypeVar("Result")

# Past this, the one process that feeds them is the limit.
MAX_WORKERS = 8

_NICENESS = 5
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc would hand each large temporary array back to the kernel, and fault it in again for the next batch.
    "MALLOC_MMAP_THRESHOLD_": str(8 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
}


class WorkerDiedError(ScovaError):
    """The process ended, or was stopped for taking too long, before it answered."""


class WorkerTimeoutError(WorkerDiedError):
    """It was stopped, so another try would take as long."""


def launch(*preloaded_modules: str) -> tuple[list[str], dict[str, Any]]:
    """The command that starts a worker, and its options for Popen."""
    return [sys.executable, "-P", "-m", "scova.processes.worker_main", *preloaded_modules], {
        "env": os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        # In a group of its own, Ctrl-C reaches only the parent, which then stops it.
        "process_group": 0 if os.name == "posix" else None,
        "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    }


class _Worker:
    def __init__(self, yielding: bool, *preloaded_modules: str) -> None:
        command, options = launch(*preloaded_modules)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        if yielding and sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, self.process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
        if sys.platform == "linux" and self.process.stdin and self.process.stdout:
            import fcntl

            with contextlib.suppress(PermissionError):  # The user's quota of pipe memory may be spent.
                for pipe in (self.process.stdin, self.process.stdout):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def call(self, task: bytes) -> tuple[bool, Any]:
        assert self.process.stdin and self.process.stdout
        try:
            self.process.stdin.write(task)
            self.process.stdin.flush()
            return pickle.loads(self.process.stdout.read(int.from_bytes(self.process.stdout.read(8))))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.process.kill()
            return False, WorkerDiedError(
                f"a worker process died (status {self.process.wait()}); if memory ran out, free some and try again"
            )

    def kill(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError), self.process:
            pass


class Workers:
    """A pool for one event loop. Processes start when first needed, and a dead one is replaced.

    `yielding` ones give way to other processes, so that the one that feeds them answers the network promptly.
    """

    def __init__(self, count: int | None = None, *, yielding: bool = False) -> None:
        self._yielding = yielding
        self.count = count or min(usable_cores(), MAX_WORKERS)
        self._turns = asyncio.Semaphore(self.count)
        self._spare_turns = asyncio.Semaphore(max(1, self.count - 1))
        self._idle: list[_Worker] = []
        self._all: set[_Worker] = set()
        self._threads = ThreadPoolExecutor(self.count, "scova-worker")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def prepare(self, count: int, module: str = "scova.indexing.building") -> None:
        """Have this many processes import `module` now, while the caller gets their first tasks ready."""
        while len(self._all) < min(count, self.count):
            self._idle.insert(0, _Worker(self._yielding, module))  # The older is ready sooner.
            self._all.add(self._idle[0])

    def close(self) -> None:
        for worker in list(self._all):
            self._discard(worker)
        self._idle.clear()
        self._threads.shutdown()

    async def run(self, function: Callable[..., Result], *arguments: object, seconds: float | None = None) -> Result:
        """Call a module-level function, and raise what it raises. Cancelling the call, or `seconds`, kills it."""
        async with self._turns:
            task = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)  # Only now, as it is a second copy.
            worker = self._take()
            try:
                async with asyncio.timeout(seconds):
                    succeeded, value = await asyncio.wrap_future(self._threads.submit(worker.call, task))
            except TimeoutError:
                self._discard(worker)
                raise WorkerTimeoutError(f"it was stopped after {seconds:g} seconds") from None
            except BaseException:
                self._discard(worker)
                raise
            self._idle.append(worker)
        if succeeded:
            return value
        try:
            raise value
        finally:
            del value  # Or its traceback, through this frame, would keep the arguments alive.

    async def run_aside(self, function: Callable[..., Result], *arguments: object) -> Result:
        """`run`, for long work that should leave a worker free for other calls."""
        async with self._spare_turns:
            return await self.run(function, *arguments)

    def _take(self) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.process.poll() is None:
                return worker
            self._discard(worker)
        worker = _Worker(self._yielding)
        self._all.add(worker)
        return worker

    def _discard(self, worker: _Worker) -> None:
        self._all.discard(worker)
        worker.kill()
