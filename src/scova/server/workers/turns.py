"""Whose query gets the next free worker?"""

import asyncio
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import Any

from scova.errors import Message
from scova.server.workers.calls import UnavailableError

MAX_WAITING = 1000
_TOO_MANY = Message("the server has too many queries waiting; try again in a moment")


@dataclass(slots=True)
class QueuedQuery:
    """A call for a worker. `client` is the address that asked, or None for the server itself."""

    function: str
    argument: object
    answer: asyncio.Future[Any]
    is_wanted: Callable[[], bool] = lambda: True
    client: str | None = None
    asked_at: float = field(default_factory=time.monotonic)
    was_put_back: bool = False

    def fail(self, error: BaseException) -> None:
        if not self.answer.done():
            self.answer.set_exception(error)


class Turns:
    """The waiting queries. Clients take turns, so one with a long queue delays another by only one query."""

    def __init__(self) -> None:
        self._queues: OrderedDict[str | None, deque[QueuedQuery]] = OrderedDict()  # none is empty
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, query: QueuedQuery) -> None:
        """When there is no room, the client with the longest queue is turned away."""
        if self._count >= MAX_WAITING:
            longest = max(self._queues.values(), key=len)
            if len(longest) <= len(self._queues.get(query.client, ())) + 1:
                raise UnavailableError(_TOO_MANY)
            longest.pop().fail(UnavailableError(_TOO_MANY))
            self._count -= 1
        self._queue_of(query).append(query)
        self._count += 1

    def put_back(self, query: QueuedQuery) -> None:
        """It is the next to go."""
        query.was_put_back = True
        self._queue_of(query).appendleft(query)
        self._queues.move_to_end(query.client, last=False)
        self._count += 1

    def next(self, passed_over: Container[str | None] = ()) -> QueuedQuery | None:
        """The query whose turn it is. It stays until `take`."""
        for client, queue in self._queues.items():
            if client not in passed_over:
                return queue[0]
        return None

    def take(self, query: QueuedQuery) -> QueuedQuery:
        """Remove what `next` gave. Its client goes to the back."""
        queue = self._queues[query.client]
        queue.popleft()
        self._count -= 1
        if queue:
            self._queues.move_to_end(query.client)
        else:
            del self._queues[query.client]
        return query

    def _queue_of(self, query: QueuedQuery) -> deque[QueuedQuery]:
        return self._queues.get(query.client) or self._queues.setdefault(query.client, deque())
