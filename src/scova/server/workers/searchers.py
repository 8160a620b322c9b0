"""Which worker process answers a query, and how is a slow one kept from holding up the rest?

When every core is busy, queries line up in the workers' pipes, so that no worker waits for the server. Once a query has
run for `PATIENCE_SECONDS`, its worker will skip those behind it, and the server gives them to another. Its client
is then kept off the last free worker, so that one address cannot hold them all.
"""

import asyncio
import math
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import Any, Self

from scova.cores import usable_cores
from scova.errors import Message
from scova.processes.messages import RAISED, Call, Reply
from scova.processes.parent import StreamingWorker
from scova.server.workers.calls import UnavailableError, call_before
from scova.server.workers.turns import QueuedQuery, Turns

PATIENCE_SECONDS = 0.05
_MAX_LINE = 8
_START_SECONDS = 60
_REPLACE_SECONDS = 0.5  # about what it costs to replace a process, so no younger query is worth a kill
_RESTRAINT_SECONDS = 1.0  # bridges the gap between one slow query of a client and its next
_UNWANTED = "nobody was waiting for it any more"
_HELD_UP = Message("other queries from your address are taking too long; try again in a moment")


class _Worker:
    """`on_change` is called when it answers, turns slow or ends, with the queries that it gives back."""

    def __init__(self, warm_up: QueuedQuery, seconds: float, on_change: Callable[[list[QueuedQuery]], None]) -> None:
        self._seconds, self._on_change = seconds, on_change
        self._loop = asyncio.get_running_loop()
        # One for each reply to come; the first is running. None stands for a query that was given back.
        self.line: deque[QueuedQuery | None] = deque()
        self.is_warm = self.has_ended = False
        self.started = asyncio.create_task(self._start(warm_up))
        self._process: StreamingWorker | None = None
        self.began_at = 0.0  # when the running query did
        self._timer: asyncio.TimerHandle | None = None

    def is_prompt(self, now: float) -> bool:
        return self.is_warm and (not self.line or now < self.began_at + PATIENCE_SECONDS)

    @property
    def running(self) -> QueuedQuery | None:
        return self.line[0] if self.line else None

    def is_worth_stopping(self, now: float) -> bool:
        return self.is_warm and now > self.began_at + _REPLACE_SECONDS

    def send(self, queries: list[QueuedQuery]) -> None:
        if not self.line:
            self.began_at = time.monotonic()
        calls: list[Call] = []
        for query in queries:
            deadline = self.began_at + PATIENCE_SECONDS if self.line else math.inf
            calls.append((call_before, (deadline, query.function, query.argument)))
            self.line.append(query)
        assert self._process
        self._process.send(calls)
        self._timer = self._timer or self._loop.call_later(PATIENCE_SECONDS, self._watch)

    def end(self, cause: str | None) -> None:
        """The running query fails for this cause, and the others are given back; with no cause, it is too."""
        if self.has_ended:
            return
        self.has_ended = True
        if self._process:
            self._process.kill()
        if cause and self.line and (running := self.line.popleft()):
            running.fail(UnavailableError(Message("the query did not finish: {cause}", cause=cause)))
        unbegun = [query for query in self.line if query]
        self.line.clear()
        self._on_change(unbegun)

    async def exited(self) -> None:
        if self._process:
            await self._process.ended

    def _take_replies(self, replies: list[Reply]) -> None:
        skipped = []
        for kind, value in replies if self.line else ():
            self.is_warm, self.began_at = True, time.monotonic()
            if (query := self.line.popleft()) is None or query.answer.done():
                continue
            if kind == RAISED:
                query.fail(value)
            elif value:
                query.answer.set_result(value[0])
            else:
                skipped.append(query)
        self._on_change(skipped)

    async def _start(self, warm_up: QueuedQuery) -> None:
        try:
            self._process = StreamingWorker(self._take_replies, warm_up.function.partition(":")[0])
        except OSError as error:
            self.line.append(warm_up)
            self.end(f"a worker process cannot be started: {error.strerror}")
            return
        self._process.ended.add_done_callback(lambda ended: None if ended.cancelled() else self.end(ended.result()))
        await self._process.connect()
        if self.has_ended:
            warm_up.fail(UnavailableError("a worker process died as it started"))
        else:
            self.send([warm_up])

    def _watch(self) -> None:
        """For as long as a query is running, look at it now and then."""
        self._timer = None
        if not self.line:
            return
        taken, limit = time.monotonic() - self.began_at, self._seconds if self.is_warm else _START_SECONDS
        if taken >= limit:
            self.end(Message("it was stopped after {seconds} seconds", seconds=f"{limit:g}"))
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
        self._waiting = Turns()
        self._restrained_until: dict[str | None, float] = {}  # the clients that may not have the last free worker

    async def __aenter__(self) -> Self:
        """The first process warms up while the caller gets ready."""
        self._first_warm_up = self._add_worker()
        await self._workers[0].started
        return self

    async def __aexit__(self, *error: object) -> None:
        self._count, workers = 0, self._workers.copy()
        await asyncio.gather(*(worker.started for worker in workers))
        while waiting := self._waiting.next():
            self._waiting.take(waiting).answer.cancel()
        for query in [it for worker in workers for it in worker.line if it]:
            query.answer.cancel()
        for worker in workers:
            worker.line.clear()
            worker.end(Message("the server is stopping"))
        await asyncio.gather(*(worker.exited() for worker in workers))

    async def ready(self) -> None:
        """Wait for the first process, and raise what its warm-up raised."""
        await self._first_warm_up
        self._grow()

    def ask(
        self, function: str, argument: object, is_wanted: Callable[[], bool] = lambda: True, client: str | None = None
    ) -> asyncio.Future[Any]:
        """`function` must change nothing, since it may run twice. If it is slow and no longer wanted, as when its
        visitor has typed on, it is stopped rather than make others wait. `client` stands for the address that asks.
        """
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._dispatch)  # once the requests that arrived with this one have been read
        self._waiting.add(QueuedQuery(function, argument, answer := loop.create_future(), is_wanted, client))
        return answer

    def _dispatch(self) -> None:
        now = time.monotonic()
        prompt = [worker for worker in self._workers if worker.is_prompt(now)]
        slow = [it for it in self._workers if it.is_warm and it not in prompt]
        if slow:
            self._restrain(slow, now)
        is_held_up = False
        if self._waiting:
            is_held_up = self._hand_out(prompt, now)
            if is_held_up or all(worker.line for worker in self._workers):
                self._grow()
        if slow and (is_held_up or not prompt):
            self._make_way(slow, now)

    def _restrain(self, slow: list[_Worker], now: float) -> None:
        """With only two workers, one slow query must not hold up everyone else at its address: that takes two."""
        restrained = {client: until for client, until in self._restrained_until.items() if until > now}
        for client, held in _held_by_client(slow).items():
            if client in restrained or held > 1 or self._count > 2:
                restrained[client] = now + _RESTRAINT_SECONDS
        self._restrained_until = restrained

    def _hand_out(self, prompt: list[_Worker], now: float) -> bool:
        """Send out waiting queries, and say whether one is left for which there is no worker at all."""
        # More processes than cores would only push each other out of the caches; the spare ones stand in for the slow.
        lengths = [len(worker.line) for worker in prompt[: self._cores]]
        shares = [list[QueuedQuery]() for _ in lengths]
        passed_over, is_held_up = set[str | None](), False
        while query := self._waiting.next(passed_over):
            is_restrained = self._restrained_until.get(query.client, 0) > now
            usable = lengths[: len(prompt) - 1] if is_restrained else lengths
            if not query.is_wanted():
                self._waiting.take(query).fail(UnavailableError(_UNWANTED))
            elif usable and (shortest := min(usable)) < (1 if query.was_put_back else _MAX_LINE):
                chosen = lengths.index(shortest)
                lengths[chosen] += 1
                shares[chosen].append(self._waiting.take(query))
            elif not is_restrained:
                is_held_up |= not usable
                break
            elif now > query.asked_at + self._seconds:
                self._waiting.take(query).fail(UnavailableError(_HELD_UP))
            else:
                passed_over.add(query.client)
                if not usable:
                    is_held_up, self._restrained_until[query.client] = True, now + _RESTRAINT_SECONDS
        for worker, share in zip(prompt, shares, strict=False):
            if share:
                worker.send(share)
        return is_held_up

    def _make_way(self, slow: list[_Worker], now: float) -> None:
        """Stop a query that nobody waits for. Or, if every worker is slow, put back the newest query of a client that
        holds several: at once if it holds them all, and else when another client waits.
        """
        running = [(worker, query) for worker in slow if (query := worker.running)]
        for worker, query in running:
            if self._waiting and worker.is_worth_stopping(now) and not query.is_wanted():
                worker.end(_UNWANTED)
                return
        if len(slow) < self._count:
            return
        for client, held in _held_by_client(slow).most_common(1):
            newest = max((worker for worker, query in running if query.client == client), key=lambda it: it.began_at)
            restrained = [other for other, until in self._restrained_until.items() if until > now]
            is_in_the_way = held == self._count or (held > 1 and self._waiting.next(restrained))
            if is_in_the_way and newest.is_worth_stopping(now):
                newest.end(None)

    def _after_change(self, given_back: list[QueuedQuery]) -> None:
        """A query that is given back waits for an idle worker, so that it is not held up twice."""
        for query in reversed(given_back):
            self._waiting.put_back(query)
        if ended := [worker for worker in self._workers if worker.has_ended]:
            self._workers = [worker for worker in self._workers if not worker.has_ended]
            if not ended[0].is_warm:  # another would fare no better
                while not self._workers and (waiting := self._waiting.next()):
                    self._waiting.take(waiting).fail(
                        UnavailableError(Message("the server cannot start a worker process just now"))
                    )
                return
            self._grow()
        self._dispatch()

    def _grow(self) -> None:
        if len(self._workers) < self._count and all(worker.is_warm for worker in self._workers):
            self._add_worker()

    def _add_worker(self) -> asyncio.Future[Any]:
        warm_up = QueuedQuery(*self._warm_up, asyncio.get_running_loop().create_future())
        # Whatever went wrong there will go wrong for a visitor too, and be reported then.
        warm_up.answer.add_done_callback(lambda answer: answer.cancelled() or answer.exception())
        self._workers.append(_Worker(warm_up, self._seconds, self._after_change))
        return warm_up.answer


def _held_by_client(workers: list[_Worker]) -> Counter[str | None]:
    return Counter(query.client for worker in workers if (query := worker.running) and query.client)
