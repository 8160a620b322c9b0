"""How does Dask reach an outpost? Steps come as tasks, and all other calls through an actor.

Dask drops the actor when its caller is gone, and the outpost closes with it. Nothing here raises a crawl's errors or
shows its arguments, since Dask would write both to its logs. The scheduler imports this too, so it loads little.
"""

import asyncio
import contextlib
import pickle
import weakref
from collections import deque
from collections.abc import Awaitable
from typing import NamedTuple

from distributed import Scheduler, get_worker

from scova.cluster.worker.outpost import Outpost
from scova.processes.messages import RAISED, RETURNED

# A message is no larger than this and one more item.
PIECE_BYTES = 4 << 20

# Beside RETURNED and RAISED: the fault is the machine's, such as a full disk, and comes as text.
BROKEN = -1

_POLL_SECONDS = 2
# How long the answer to a patient call may wait for others to travel with.
_LINGER_SECONDS = 0.05

# By crawl and by worker, of which a process may have several.
_outposts: dict[tuple[str, str], Outpost] = {}


class Step:
    """`call` is a pickled function, which is given a `Bench`, and its further arguments."""

    def __init__(self, crawl: str, name: str, call: bytes, takes: list[str], seconds: float | None) -> None:
        self.crawl, self.name, self.call, self.takes, self.seconds = crawl, name, call, takes, seconds


class Receipt(NamedTuple):
    """The step's outcome waits at this outpost. Dask might move a task's own result to a file that outlasts a kill."""

    machine: str
    kind: int
    size_bytes: int


async def run_step(step: Step) -> Receipt | None:
    """None if this worker has not been checked yet, or its outpost has closed."""
    if not (outpost := _outposts.get((step.crawl, get_worker().address))):
        return None
    outpost.steps.add(step)
    await asyncio.wait([task := outpost.spawn(outpost.perform(step.call, step.takes, step.seconds))])
    if task.cancelled():
        return None
    if isinstance(error := task.exception(), OSError):
        kind, content = BROKEN, f"the worker {get_worker().address} cannot work: {error}".encode(errors="replace")
    else:
        kind, content = (RAISED, _pickled_error(error)) if error else (RETURNED, task.result())
    outpost.outcomes[step.name] = content
    return Receipt(outpost.tag, kind, len(content))


def keep_no_messages(dask_scheduler: Scheduler) -> None:
    """For debugging, it would keep its last thousand messages to each worker, and so the pages in them."""
    for stream in dask_scheduler.stream_comms.values():
        stream.recent_message_log = deque(maxlen=0)


class Inbox:
    """The actor. Calls come and answers go in batches, as one message for each page would cost more than the page."""

    def __init__(self, crawl: str, tag: str) -> None:
        worker = get_worker()
        self._key = key = crawl, worker.address
        self._outpost = _outposts[key] = Outpost(tag, worker.local_directory, worker.state.nthreads)
        self._calls = _Calls(self._outpost)
        self._finalizer = weakref.finalize(self, worker.loop.add_callback, _close, key, self._outpost)
        self._finalizer.atexit = False

    async def start(self, message: bytes) -> None:
        self._calls.start(*pickle.loads(message))

    async def answers(self) -> bytes:
        """Those that are ready, once there are any or a few seconds have passed."""
        return pickle.dumps(await self._calls.answers(), pickle.HIGHEST_PROTOCOL)

    async def leave(self) -> None:
        self._finalizer.detach()
        self._calls.is_due.set()  # So that no call for answers is left waiting.
        await _close(self._key, self._outpost)


async def _close(key: tuple[str, str], outpost: Outpost) -> None:
    if _outposts.get(key) is outpost:
        del _outposts[key]
    await outpost.close()
    for step in outpost.steps:  # Dask holds on to the last message that it got.
        step.call = b""


# Its number, its resident's key, the method, the arguments, and whether it is patient. With no number, it is a plain
# method of the outpost, and gets no answer.
Call = tuple[int | None, str, str, tuple[object, ...], bool]
Answer = tuple[int, int, bytes]


class _Calls:
    def __init__(self, outpost: Outpost) -> None:
        self._outpost = outpost
        self._running: dict[int, asyncio.Task[None]] = {}
        self._answers: deque[Answer] = deque()
        self._patient_calls = 0
        self._timer: asyncio.TimerHandle | None = None
        self.is_due = asyncio.Event()

    def start(self, calls: list[Call], cancelled: list[int]) -> None:
        for number in self._running.keys() & cancelled:
            self._running.pop(number).cancel()
        for call_number, key, method, arguments, is_patient in calls:
            if call_number is None:
                getattr(self._outpost, method)(*arguments)
            elif call_number not in cancelled:
                answering = self._answer(call_number, key, method, arguments, is_patient)
                self._running[call_number] = self._outpost.spawn(answering)

    async def answers(self) -> list[Answer]:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.is_due.wait(), _POLL_SECONDS)
        taken, size = [], 0
        while self._answers and size < PIECE_BYTES:
            taken.append(self._answers.popleft())
            size += len(taken[-1][2])
        if not self._answers:
            self.is_due.clear()
            if self._timer:
                self._timer.cancel()
            self._timer = None
        return taken

    async def _answer(
        self, number: int, key: str, method: str, arguments: tuple[object, ...], is_patient: bool
    ) -> None:
        self._patient_calls += is_patient
        try:
            self._answers.append((number, *await _outcome(self._outpost.call(key, method, arguments))))
        finally:
            self._patient_calls -= is_patient
            self._running.pop(number, None)
        if not (is_patient and self._patient_calls):
            self.is_due.set()
        elif not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_LINGER_SECONDS, self.is_due.set)


async def _outcome(work: Awaitable[object]) -> tuple[int, bytes]:
    try:
        return RETURNED, pickle.dumps(await work, pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        return RAISED, _pickled_error(error)


def _pickled_error(error: BaseException) -> bytes:
    try:
        pickle.loads(pickled := pickle.dumps(error))
    except Exception:  # Some libraries' errors hold a connection, or cannot be made again from their arguments.
        return pickle.dumps((OSError if isinstance(error, OSError) else RuntimeError)(f"{error!r}"))
    return pickled
