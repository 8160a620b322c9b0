"""Which worker process answers a query?

Each query goes to an idle worker at once. When all are busy, those that pile up travel together, since a trip to
another process costs about half as much as a search.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from scova.crawl.workers import WorkerDiedError, Workers
from scova.errors import ScovaError
from scova.web.batches import Call, Outcome, finish_overdue, run_batch

Argument = TypeVar("Argument")
Result = TypeVar("Result")

MAX_WAITING = 1000
_MAX_BATCH = 16


class UnavailableError(ScovaError):
    """The server cannot answer this now."""


@dataclass(slots=True)
class _Query:
    call: Call
    answer: asyncio.Future[Any]
    goes_alone: bool = False

    def settle(self, outcome: Outcome) -> None:
        if not self.answer.cancelled():
            self.answer.set_exception(outcome[1]) if outcome[1] else self.answer.set_result(outcome[0])


class Searchers:
    """A query that takes over `seconds` has its worker killed and replaced."""

    def __init__(self, count: int, seconds: float) -> None:
        self._seconds = seconds
        # Pools of one, since an overdue query must be fetched from the process that has it.
        self._workers = [Workers(1) for _ in range(count)]
        self._idle = self._workers.copy()  # the last is the warmest
        self._waiting: deque[_Query] = deque()
        self._trips: dict[Workers, asyncio.Task[None]] = {}

    async def warm_up(self, function: Callable[[Argument], object], argument: Argument, count: int) -> None:
        await asyncio.gather(*(worker.run(function, argument) for worker in self._idle[-count:]))

    def ask(self, function: Callable[[Argument], Result], argument: Argument) -> asyncio.Future[Result]:
        if len(self._waiting) >= MAX_WAITING:
            raise UnavailableError("the server has too many queries waiting; try again in a moment")
        loop = asyncio.get_running_loop()
        query = _Query((function, argument), loop.create_future())
        if not self._waiting:
            loop.call_soon(self._dispatch)  # once the requests that arrived with this one have been read
        self._waiting.append(query)
        return query.answer

    async def close(self) -> None:
        self._waiting.clear()
        for trip in self._trips.values():
            trip.cancel()
        await asyncio.gather(*self._trips.values(), return_exceptions=True)
        for worker in self._workers:
            worker.close()

    def _dispatch(self) -> None:
        waiting = self._waiting
        while waiting and self._idle:
            share = 1 if waiting[0].goes_alone else min(-(-len(waiting) // len(self._idle)), _MAX_BATCH)
            worker = self._idle.pop()
            trip = self._trip(worker, [waiting.popleft() for _ in range(share)])
            self._trips[worker] = asyncio.create_task(trip)

    async def _trip(self, worker: Workers, batch: list[_Query]) -> None:
        """`batch` shrinks to the queries that are still this worker's to answer."""
        try:
            outcomes, is_overdue = await worker.run(run_batch, [it.call for it in batch], seconds=self._seconds)
            for query, outcome in zip(batch, outcomes, strict=False):
                query.settle(outcome)
            begun = len(outcomes) + is_overdue
            self._put_back(batch[begun:])
            if batch := batch[len(outcomes) : begun]:
                batch[0].settle(await worker.run(finish_overdue, seconds=self._seconds))
        except Exception as error:
            self._after_failure(batch, error)
        self._idle.append(worker)
        self._dispatch()

    def _after_failure(self, batch: list[_Query], error: Exception) -> None:
        if len(batch) == 1:
            is_death = isinstance(error, WorkerDiedError)
            batch[0].settle((None, UnavailableError(f"the query did not finish: {error}") if is_death else error))
            return
        for query in batch:  # there is no telling which was at fault
            query.goes_alone = True
        self._put_back(batch)

    def _put_back(self, queries: list[_Query]) -> None:
        self._waiting.extendleft(reversed(queries))
        self._dispatch()
