"""Which worker process answers a query, and how is a slow one kept from holding up the rest?

When every core is busy, queries line up in the workers' pipes, so that no worker waits for the server. Once a query has
run for `PATIENCE_SECONDS`, its worker will skip those behind it, and the server gives them to another.
"""

import asyncio
import math
import pickle
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from scova.cores import usable_cores
from scova.crawl.workers import launch
from scova.web.calls import UnavailableError, call_before

MAX_WAITING = 1000
PATIENCE_SECONDS = 0.05
_MAX_LINE = 8
_START_SECONDS = 60
_UNWANTED_SECONDS = 0.5  # about what it costs to replace a process
_UNWANTED = "nobody was waiting for it any more"


@dataclass(slots=True)
class _Query:
    function: str
    argument: object
    answer: asyncio.Future[Any]
    is_wanted: Callable[[], bool] = lambda: True
    was_put_back: bool = False

    def fail(self, error: BaseException) -> None:
        if not self.answer.done():
            self.answer.set_exception(error)


class _Worker(asyncio.SubprocessProtocol):
    """`on_change` is called when it answers, turns slow or ends, with the queries that it gives back."""

    def __init__(self, warm_up: _Query, seconds: float, on_change: Callable[[list[_Query]], None]) -> None:
        self._seconds, self._on_change = seconds, on_change
        self._loop = asyncio.get_running_loop()
        # One for each reply to come; the first is running. None stands for a query that was given back.
        self.line: deque[_Query | None] = deque()
        self.is_warm = self.has_ended = False
        self.started = asyncio.create_task(self._start(warm_up))
        self.exited = asyncio.Event()
        self._began_at = 0.0  # when the running query did
        self._timer: asyncio.TimerHandle | None = None
        self._received = bytearray()

    def is_prompt(self, now: float) -> bool:
        return self.is_warm and (not self.line or now < self._began_at + PATIENCE_SECONDS)

    def is_wasted(self, now: float) -> bool:
        """Whether it has long been running a query that nobody waits for."""
        running = self.line[0] if self.line else None
        return running is not None and now > self._began_at + _UNWANTED_SECONDS and not running.is_wanted()

    def send(self, queries: list[_Query]) -> None:
        if not self.line:
            self._began_at = time.monotonic()
        calls = []
        for query in queries:
            deadline = self._began_at + PATIENCE_SECONDS if self.line else math.inf
            calls.append(pickle.dumps((call_before, (deadline, query.function, query.argument))))
            self.line.append(query)
        pipe: Any = self._process.get_pipe_transport(0)
        pipe.write(b"".join(calls))
        self._timer = self._timer or self._loop.call_later(PATIENCE_SECONDS, self._watch)

    def end(self, cause: str) -> None:
        """The running query fails, and the others are given back."""
        if self.has_ended:
            return
        self.has_ended = True
        if not self.exited.is_set():
            with suppress(ProcessLookupError):
                self._process.kill()
        if self.line and (running := self.line.popleft()):
            running.fail(UnavailableError(f"the query did not finish: {cause}"))
        unbegun = [query for query in self.line if query]
        self.line.clear()
        self._on_change(unbegun)

    def connection_made(self, transport: Any) -> None:
        self._process: asyncio.SubprocessTransport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        received, skipped = self._received, []
        received += data
        while self.line and len(received) >= (end := 8 + int.from_bytes(received[:8])):
            succeeded, value = pickle.loads(received[8:end])
            del received[:end]
            self.is_warm, self._began_at = True, time.monotonic()
            if (query := self.line.popleft()) is None or query.answer.done():
                continue
            if not succeeded:
                query.fail(value)
            elif value:
                query.answer.set_result(value[0])
            else:
                skipped.append(query)
        self._on_change(skipped)

    def connection_lost(self, error: Exception | None) -> None:
        self.exited.set()
        self.end(f"a worker process died (status {self._process.get_returncode()})")
        self._process.close()

    async def _start(self, warm_up: _Query) -> None:
        command, options = launch(warm_up.function.partition(":")[0])
        try:
            await self._loop.subprocess_exec(lambda: self, *command, stderr=None, **options)
        except OSError as error:
            self.exited.set()
            self.line.append(warm_up)
            self.end(f"a worker process cannot be started: {error.strerror}")
        else:
            if self.has_ended:
                warm_up.fail(UnavailableError("a worker process died as it started"))
            else:
                self.send([warm_up])

    def _watch(self) -> None:
        """For as long as a query is running, look at it now and then."""
        self._timer = None
        if not self.line:
            return
        taken, limit = time.monotonic() - self._began_at, self._seconds if self.is_warm else _START_SECONDS
        if taken >= limit:
            self.end(f"it was stopped after {limit:g} seconds")
        elif taken < PATIENCE_SECONDS:
            self._timer = self._loop.call_later(PATIENCE_SECONDS - taken, self._watch)
        else:
            self._timer = self._loop.call_later(PATIENCE_SECONDS, self._watch)
            running, *behind = self.line
            self.line = deque([running, *[None] * len(behind)])
            self._on_change([query for query in behind if query])


class Searchers:
    """At most `count` processes, started as they are needed. A query that takes over `seconds` has its own killed.

    `warm_up` is a function and its argument, which each process calls first.
    """

    def __init__(self, count: int, seconds: float, warm_up: tuple[str, object]) -> None:
        self._count, self._seconds, self._warm_up = count, seconds, warm_up
        self._cores = usable_cores()
        self._workers: list[_Worker] = []
        self._waiting: deque[_Query] = deque()

    async def __aenter__(self) -> Self:
        """The first process warms up while the caller gets ready."""
        self._first_warm_up = self._add_worker()
        await self._workers[0].started
        return self

    async def __aexit__(self, *error: object) -> None:
        self._count, workers = 0, self._workers.copy()
        await asyncio.gather(*(worker.started for worker in workers))
        for query in [*self._waiting, *(it for worker in workers for it in worker.line if it)]:
            query.answer.cancel()
        self._waiting.clear()
        for worker in workers:
            worker.line.clear()
            worker.end("the server is stopping")
        await asyncio.gather(*(worker.exited.wait() for worker in workers))

    async def ready(self) -> None:
        """Wait for the first process, and raise what its warm-up raised."""
        await self._first_warm_up
        self._grow()

    def ask(self, function: str, argument: object, is_wanted: Callable[[], bool] = lambda: True) -> asyncio.Future[Any]:
        """`function` must change nothing: in a rare race, two workers run it. If it is slow and no longer wanted, as
        when its visitor has typed on, it is stopped rather than make others wait.
        """
        if len(self._waiting) >= MAX_WAITING:
            raise UnavailableError("the server has too many queries waiting; try again in a moment")
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._dispatch)  # once the requests that arrived with this one have been read
        self._waiting.append(_Query(function, argument, answer := loop.create_future(), is_wanted))
        return answer

    def _dispatch(self) -> None:
        if not (waiting := self._waiting):
            return
        # More processes than cores would only push each other out of the caches; the spare ones stand in for the slow.
        now = time.monotonic()
        prompt = [worker for worker in self._workers if worker.is_prompt(now)][: self._cores]
        lengths, shares = [len(worker.line) for worker in prompt], [list[_Query]() for _ in prompt]
        while waiting and prompt and (shortest := min(lengths)) < (1 if waiting[0].was_put_back else _MAX_LINE):
            if (query := waiting.popleft()).is_wanted():
                chosen = lengths.index(shortest)
                lengths[chosen] += 1
                shares[chosen].append(query)
            else:
                query.fail(UnavailableError(_UNWANTED))
        for worker, share in zip(prompt, shares, strict=True):
            if share:
                worker.send(share)
        if all(worker.line for worker in self._workers):
            self._grow()
        if not prompt and (wasted := [worker for worker in self._workers if worker.is_wasted(now)]):
            wasted[0].end(_UNWANTED)

    def _after_change(self, given_back: list[_Query]) -> None:
        """A query that is given back waits for an idle worker, so that it is not held up twice."""
        for query in reversed(given_back):
            query.was_put_back = True
            self._waiting.appendleft(query)
        if ended := [worker for worker in self._workers if worker.has_ended]:
            self._workers = [worker for worker in self._workers if not worker.has_ended]
            if not ended[0].is_warm:  # another would fare no better
                while self._waiting and not self._workers:
                    self._waiting.pop().fail(UnavailableError("the server cannot start a worker process just now"))
                return
            self._grow()
        self._dispatch()

    def _grow(self) -> None:
        if len(self._workers) < self._count and all(worker.is_warm for worker in self._workers):
            self._add_worker()

    def _add_worker(self) -> asyncio.Future[Any]:
        warm_up = _Query(*self._warm_up, asyncio.get_running_loop().create_future())
        # Whatever went wrong there will go wrong for a visitor too, and be reported then.
        warm_up.answer.add_done_callback(lambda answer: answer.cancelled() or answer.exception())
        self._workers.append(_Worker(warm_up, self._seconds, self._after_change))
        return warm_up.answer
