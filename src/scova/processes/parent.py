"""How is one worker process started, called and killed?

A worker is a plain subprocess, not a `multiprocessing` one: those import the caller's script again, and a daemonic
process may not start them. A thread can wait for its replies, or an event loop can be handed them as they come.
"""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable
from typing import Any

from scova.errors import ScovaError
from scova.processes.messages import RAISED, Call, Reply, pack_call, read_reply, take_replies

if sys.platform == "win32":
    from asyncio.windows_utils import Popen as _LoopPopen  # Its pipes are of the kind that a loop can watch.
else:
    _LoopPopen = subprocess.Popen

# With `-m`, a call that imports that module would get a second copy of it.
_PROGRAM = "from scova.processes.child import main; main()"
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc would hand each large temporary array back to the kernel, and fault it in again for the next batch.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


class WorkerDiedError(ScovaError):
    """The process ended, or was stopped for taking too long, before it answered."""


class _WorkerProcess:
    """Starts at once, or raises OSError, and imports `modules` before its first call. It ends with its parent."""

    def __init__(self, modules: Iterable[str], niceness: int, popen: Callable[..., subprocess.Popen[bytes]]) -> None:
        self.process = popen(
            [sys.executable, "-P", "-c", _PROGRAM, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # In a group of its own, Ctrl-C reaches only the parent, which then stops it.
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        if niceness and sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, self.process.pid, os.getpriority(os.PRIO_PROCESS, 0) + niceness)

    def kill(self) -> None:
        """Does not wait, and does nothing to a process that has ended."""
        self.process.kill()

    def _describe_end(self) -> str:
        """Once its replies have broken off, make sure that it is gone."""
        self.kill()
        return f"a worker process died (status {self.process.wait()})"


class BlockingWorker(_WorkerProcess):
    """Takes one call at a time. A thread waits for it, so large arguments and results do not pass through a loop."""

    def __init__(self, *modules: str, niceness: int = 0) -> None:
        super().__init__(modules, niceness, subprocess.Popen)
        if sys.platform == "linux" and self.process.stdin and self.process.stdout:
            import fcntl

            with contextlib.suppress(PermissionError):  # The user's quota of pipe memory may be spent.
                for pipe in (self.process.stdin, self.process.stdout):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def call(self, packed_call: bytes) -> Reply:
        assert self.process.stdin and self.process.stdout
        try:
            self.process.stdin.write(packed_call)
            self.process.stdin.flush()
            return read_reply(self.process.stdout)
        except (OSError, EOFError, ValueError, MemoryError, pickle.UnpicklingError):
            return RAISED, WorkerDiedError(f"{self._describe_end()}; if memory ran out, free some and try again")

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(OSError), self.process:
            pass


class StreamingWorker(_WorkerProcess, asyncio.Protocol):
    """Calls line up in its pipe, once `connect` has been awaited, and the loop gives `on_replies` what has come back.

    When the process has ended, for whatever reason, `ended` is given the words for that.
    """

    def __init__(self, on_replies: Callable[[list[Reply]], None], *modules: str, niceness: int = 0) -> None:
        super().__init__(modules, niceness, _LoopPopen)
        self.ended: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._on_replies = on_replies
        self._received = bytearray()

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        self._calls: Any = (await loop.connect_write_pipe(asyncio.Protocol, self.process.stdin))[0]
        await loop.connect_read_pipe(lambda: self, self.process.stdout)

    def send(self, calls: Iterable[Call]) -> None:
        self._calls.write(b"".join(map(pack_call, calls)))

    def ask_to_stop(self) -> None:
        """It ends after the calls that were sent. One that watches `child.stop_request` can cut itself short."""
        self._calls.close()

    def data_received(self, data: bytes) -> None:
        self._received += data
        self._on_replies(take_replies(self._received))

    def connection_lost(self, error: Exception | None) -> None:
        self._calls.close()
        how = self._describe_end()  # The pipe closes as the process ends, so this hardly waits.
        if not self.ended.cancelled():
            self.ended.set_result(how)
