"""How many requests may this host be sent now, and how soon?"""

import asyncio
import math
from collections import deque
from statistics import median
from time import monotonic
from typing import ClassVar
from weakref import WeakValueDictionary

DEFAULT_CONNECTIONS = 16
MAX_SOCKETS = 192  # over all hosts; macOS allows a process 256 open files

_FIRST_WINDOW = 2
_MIN_ROUND = 4
# Answers may slow down by this factor, plus the slack that noise needs, before the host counts as loaded.
_TOLERATED_SLOWDOWN = 1.5
_SLACK_SECONDS = 0.025


class Window:
    """The number of requests to keep in flight, fitted to how a host answers.

    While it copes, the window doubles each round of answers, or grows by one once it has ever been cut. It is cut in
    proportion when answers slow down, since then requests are queueing, and halved by errors.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = min(_FIRST_WINDOW, limit)
        self._latencies: list[float] = []
        self._unloaded_seconds = math.inf
        self._was_cut = False
        self._stale_answers = 0

    def answered(self, latency_seconds: float) -> None:
        if self._stale_answers:
            self._stale_answers -= 1
            return
        self._latencies.append(latency_seconds)
        if len(self._latencies) < max(self.size, _MIN_ROUND):
            return
        usual = median(self._latencies)
        self._latencies.clear()
        # Slow with nothing to queue behind: that is just how long these pages take.
        self._unloaded_seconds = usual if self.size == 1 else min(self._unloaded_seconds, usual)
        tolerated = self._unloaded_seconds * _TOLERATED_SLOWDOWN + _SLACK_SECONDS
        if usual > tolerated:
            self._cut(int(self.size * max(0.5, tolerated / usual)))
        else:
            self.size = min(self.limit, self.size + 1 if self._was_cut else self.size * 2)

    def failed(self) -> None:
        if self._stale_answers:
            self._stale_answers -= 1
        else:
            self._cut(self.size // 2)

    def _cut(self, size: int) -> None:
        # What is already in flight says nothing about the new size.
        self._stale_answers = self.size - 1
        self.size, self._was_cut = max(1, size), True
        self._latencies.clear()


class Pace:
    """One host's turnstile. Each `enter` is paired with a `leave`."""

    def __init__(self, politeness: "Politeness", limit: int) -> None:
        self.window = Window(limit)
        self.gap_seconds = 0.0
        self.failures_in_a_row = 0
        self.silences_in_a_row = 0
        self._politeness = politeness
        self._in_flight = 0
        self._sockets = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_start = self._paused_until = -math.inf

    @property
    def allowed(self) -> int:
        return min(self.window.size, self._politeness.share)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    async def enter(self) -> None:
        if self._waiting or self._in_flight >= self.allowed:
            await self._queue_up()
        else:
            self._politeness.busy_hosts += not self._in_flight
            self._in_flight += 1
        try:
            while (seconds := max(self._last_start + self.gap_seconds, self._paused_until) - monotonic()) > 0:
                await asyncio.sleep(seconds)
            self._last_start = monotonic()
            await self._politeness.sockets.acquire()
        except asyncio.CancelledError:
            self._make_room()
            raise
        self._last_start = monotonic()

    def leave(self) -> None:
        self._politeness.sockets.release()
        self._make_room()

    def should_hang_up(self) -> bool:
        """Whether this request should close its connection, since idle ones also count against the open files."""
        self._sockets = max(self._sockets, self._in_flight)
        if self._sockets <= self._politeness.share and self._politeness.busy_hosts <= MAX_SOCKETS:
            return False
        self._sockets -= 1
        return True

    async def _queue_up(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self._make_room()
            raise

    def _make_room(self) -> None:
        self._in_flight -= 1
        while self._waiting and self._in_flight < self.allowed:
            if not (turn := self._waiting.popleft()).cancelled():
                self._in_flight += 1
                turn.set_result(None)
        self._politeness.busy_hosts -= not self._in_flight


class Politeness:
    """The paces of all hosts, shared by every source that is crawled on one event loop."""

    _by_loop: ClassVar["WeakValueDictionary[int, Politeness]"] = WeakValueDictionary()

    def __init__(self) -> None:
        self.sockets = asyncio.Semaphore(MAX_SOCKETS)
        self.busy_hosts = 0
        self._loop = asyncio.get_running_loop()  # held so that its id is not used again
        self._paces: dict[str, Pace] = {}

    @classmethod
    def shared(cls) -> "Politeness":
        return cls._by_loop.setdefault(id(asyncio.get_running_loop()), cls())

    @property
    def share(self) -> int:
        """Hosts get equal parts of the sockets, so that slow ones cannot take them all."""
        return MAX_SOCKETS // (self.busy_hosts or 1) or 1

    def pace(self, host: str, connections: int | None, rate: float | None) -> Pace:
        """Where sources disagree about a host, the gentlest wins."""
        limit = connections or DEFAULT_CONNECTIONS
        pace = self._paces.setdefault(host, Pace(self, limit))
        pace.window.limit = min(pace.window.limit, limit)
        pace.window.size = min(pace.window.size, limit)
        pace.gap_seconds = max(pace.gap_seconds, 1 / rate if rate else 0)
        return pace
