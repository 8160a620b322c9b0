"""What does the caller's half of a step work with?"""

import asyncio
import contextlib
import copy
from collections import Counter
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any

from scova.cluster.line import Line, WorkerLostError
from scova.cluster.machines import Machines
from scova.processes.workers import Workers


@dataclass(frozen=True)
class Lacking:
    """What a step gives if its machine has not yet been sent the file that it needs."""

    machine: str


class Sender:
    """`local` are the caller's own processes."""

    def __init__(self, machines: Machines, local: Workers) -> None:
        self.machines, self.local = machines, local
        self._seconds: float | None = None
        self._under_way, self._freed = Counter[object](), asyncio.Condition()

    def within(self, seconds: float | None) -> "Sender":
        """The same, for steps that are stopped after so long on their worker."""
        other = copy.copy(self)
        other._seconds = seconds
        return other

    @contextlib.asynccontextmanager
    async def turn(self, kind: str, line: Line | None = None) -> AsyncIterator[None]:
        """Load a large step only with a turn, which bounds the caller's memory. Each machine has one in reserve."""
        key, machines = (kind, line), self.machines

        def has_room() -> bool:
            return self._under_way[key] < (line.threads + 1 if line else machines.threads + len(machines.lines))

        async with self._freed:
            await self._freed.wait_for(has_room)
        self._under_way[key] += 1
        try:
            yield
        finally:
            self._under_way[key] -= 1
            async with self._freed:
                self._freed.notify_all()

    async def perform(self, function: Callable[..., object], *arguments: object, **options: Any) -> Any:
        return await self.machines.perform(function, *arguments, seconds=self._seconds, **options)

    async def perform_with_file(
        self,
        name: str,
        read: Callable[[], bytes],
        function: Callable[..., object],
        *arguments: object,
        is_lasting: bool,
    ) -> Any:
        """For a file that many steps need. It goes once to each machine that gets one of them."""
        line = None
        while isinstance(outcome := await self.perform(function, *arguments, near=line, takes=[name]), Lacking):
            if line := self.machines.line_of(outcome.machine):
                with contextlib.suppress(WorkerLostError):
                    await line.send_file(name, read, is_lasting=is_lasting)
        return outcome
