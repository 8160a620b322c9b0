"""Which workers does this crawl have just now, and how is a step given to one of them?

Dask places the steps, moves their data and runs them again when a worker dies. This adds only the check of each worker
that joins, and a line to it.
"""

import asyncio
import contextlib
import importlib.metadata
import itertools
import pickle
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import dask
import distributed

from scova.cluster.line import Line, WorkerLostError
from scova.cluster.needs import Fitness, Needs
from scova.cluster.worker.entry import Inbox, Receipt, Step, keep_no_messages, run_step
from scova.errors import UsageError
from scova.processes.messages import RAISED, RETURNED
from scova.processes.tasks import all_of

# Long enough for a machine's worker to be started again.
WAIT_FOR_WORKERS_SECONDS = 120

_WATCH_SECONDS = 0.5
_LEAVE_SECONDS = 10
_MAX_TRIES = 5
_GO_ON = "what was published stays, and the same command goes on from there"
# A step's size is bounded, by a segment's.
_LARGE_STEPS: dict[str, Any] = {"distributed.admin.large-graph-warning-threshold": "4GB"}


class Machines:
    """Run `watch` for as long as any other method is in use, and await `start` first.

    The others never fail for the cluster's sake, or a page would get the blame. They wait, and `watch` raises.
    """

    def __init__(self, client: Any, address: str, needs: Needs) -> None:
        self._client, self._address, self._needs = client, address, needs
        self._crawl, self._tags, self._steps = secrets.token_hex(8), itertools.count(), itertools.count()
        self.lines: list[Line] = []
        self._has_lines = asyncio.Event()
        self._stays: dict[str, asyncio.Task[None]] = {}  # by address
        self._problems: list[str] = []
        self._has_started, self._last_trouble = False, ""
        self._owners: dict[str, Line] = {}
        self._owned = Counter[Line]()

    @property
    def threads(self) -> int:
        return sum(line.threads for line in self.lines) or 1

    async def start(self) -> None:
        """Check every worker. Raises UsageError, which names all that are unfit."""
        await self._check_scheduler()
        await self._look()
        if not (self._stays or self._problems):
            address = self._address
            raise UsageError(f"the scheduler at {address} has no workers; start some with `dask worker {address}`")
        while sum(not stay.done() for stay in self._stays.values()) > len(self.lines):
            await asyncio.sleep(0.01)
        self._raise_problems()
        self._has_started = True

    async def watch(self) -> None:
        last_seen = time.monotonic()
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if self._has_started:
                self._raise_problems()
            if self._client.status in ("closing", "closed"):
                raise UsageError(f"the connection to the scheduler at {self._address} was lost; {_GO_ON}")
            await self._look()
            if self.lines:
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > WAIT_FOR_WORKERS_SECONDS:
                raise UsageError(f"the scheduler at {self._address} has no workers left{self._last_trouble}; {_GO_ON}")

    async def close(self) -> None:
        """When this returns, the workers that can be reached hold nothing of the crawl."""
        with contextlib.suppress(TimeoutError):
            leaving = asyncio.gather(*(line.leave() for line in self.lines), return_exceptions=True)
            await asyncio.wait_for(leaving, _LEAVE_SECONDS)
        for stay in self._stays.values():
            stay.cancel()
        await asyncio.gather(*self._stays.values(), return_exceptions=True)

    async def some_lines(self) -> list[Line]:
        """At least one."""
        while not (lines := [line for line in self.lines if not line.is_lost]):
            self._has_lines.clear()
            await self._has_lines.wait()
        return lines

    def line_of(self, tag: str) -> Line | None:
        return next((line for line in self.lines if line.tag == tag), None)

    async def owner(self, host: str) -> Line:
        """All sources ask a host through this one worker until that is lost, so that its pace holds."""
        while not (line := self._owners.get(host)) or line.is_lost:
            lines = await self.some_lines()
            if self._owners.get(host) is line:
                self._owners[host] = heir = min(lines, key=lambda it: it.load + self._owned[it] / it.threads)
                self._owned[heir] += 1
        return line

    async def perform(
        self,
        function: Callable[..., object],
        *arguments: object,
        near: Line | None = None,
        takes: Iterable[str] = (),
        seconds: float | None = None,
    ) -> Any:
        """Run `function(bench, *arguments)` as a Dask task, and raise what it raises. `near` is only a wish."""
        call, failures = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL), 0
        while True:
            await self.some_lines()
            name = f"{function.__name__.strip('_')}-{self._crawl}{next(self._steps):016x}"
            try:
                outcome = await self._submit(Step(self._crawl, name, call, list(takes), seconds), near)
            except WorkerLostError:
                outcome = None
            except Exception as error:  # Dask has given up on it, or has lost the scheduler for a while.
                outcome, failures = None, failures + 1
                if failures == _MAX_TRIES:
                    self._problems.append(f"the cluster gave up ({error}); {_GO_ON}")
            if outcome:
                kind, pickled = outcome
                if kind == RETURNED:
                    return pickle.loads(pickled)
                if kind == RAISED:
                    raise pickle.loads(pickled)
                self._problems.append(f"{pickled.decode()}; {_GO_ON}")
            await asyncio.sleep(_WATCH_SECONDS * (1 + failures))

    async def _submit(self, step: Step, near: Line | None) -> tuple[int, bytearray] | None:
        """None if it went to a worker that is not in use, or no longer."""
        place = {"workers": [near.address], "allow_other_workers": True} if near and not near.is_lost else {}
        with dask.config.set(_LARGE_STEPS):
            future = self._client.submit(run_step, step, key=step.name, **place)
        try:
            receipt: Receipt | None = await future
        finally:
            future.release()
        if not receipt or not (line := self.line_of(receipt.machine)):
            return None
        return receipt.kind, await line.take_outcome(step.name, receipt.size_bytes)

    def _raise_problems(self) -> None:
        if self._problems:
            raise UsageError("\n".join(sorted(set(self._problems))))

    async def _look(self) -> None:
        """Follow the scheduler's list of workers."""
        threads: dict[str, int] = {}
        with contextlib.suppress(OSError):
            if self._client.status == "running":
                threads = await self._client.nthreads()
        for address, stay in list(self._stays.items()):
            if stay.done():
                del self._stays[address]
                if not stay.cancelled():
                    stay.result()
            elif address not in threads:
                stay.cancel()
        for address in () if self._problems else threads.keys() - self._stays.keys():
            self._stays[address] = asyncio.create_task(self._stay(address, threads[address]))

    async def _stay(self, address: str, threads: int) -> None:
        """From a worker's check until it is lost."""
        tag, inbox = f"{next(self._tags):x}", None
        try:
            if await self._has_our_version(address):
                await self._client.run_on_scheduler(keep_no_messages)
                key = f"scova-{self._crawl}{tag:0>16}"
                inbox = self._client.submit(Inbox, self._crawl, tag, key=key, actor=True, workers=[address], priority=1)
                line = Line(await inbox, address, tag, threads)
                await all_of([line.run(), self._admit(line)])
        except (OSError, KeyError, RuntimeError, WorkerLostError, distributed.client.FutureCancelledError) as error:
            # So does Dask say that a worker or its actor is gone. If it is still listed, it is tried again.
            self._last_trouble = f" (the last was {address}: {error})"
        except Exception as error:
            self._problems.append(f"the worker {address} cannot be used: {error!r}")
        finally:
            self.lines = [line for line in self.lines if line.tag != tag]
            if inbox:
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(self._client.cancel([inbox], force=True), _LEAVE_SECONDS)

    async def _check_scheduler(self) -> None:
        """It unpickles every step, and so needs Scova too."""
        try:
            await self._client.run_on_scheduler(keep_no_messages)
        except (ImportError, AttributeError) as error:
            raise UsageError(
                f"the scheduler at {self._address} has no Scova, or another version ({error}); install the same there"
            ) from error

    async def _has_our_version(self, address: str) -> bool:
        """It asks with a library function, which a worker without Scova has too."""
        ask, ours = importlib.metadata.version, importlib.metadata.version("scova")
        theirs = (await self._client.run(ask, "scova", workers=[address], on_error="return"))[address]
        if isinstance(theirs, OSError):
            raise theirs
        if theirs != ours:
            found = f"Scova {theirs}" if isinstance(theirs, str) else "no Scova"
            self._problems.append(
                f"the worker {address} has {found}, and this is Scova {ours}; install the same on every worker"
            )
        return theirs == ours

    async def _admit(self, line: Line) -> None:
        line.tell("warm_up", "scova.cluster.steps.segments")
        fitness: Fitness = await line.call("", "inspect", self._needs)
        if fitness.lacks:
            self._problems += [f"the worker {line.address} is not ready: {lack}" for lack in fitness.lacks]
            raise WorkerLostError(line.address)
        for path in fitness.missing_files:
            with contextlib.suppress(OSError):  # Then the source that names it fails, as on one machine.
                await line.call("", "borrow", path, Path(path).read_bytes())
        line.no_browser = fitness.no_browser
        self.lines.append(line)
        self._has_lines.set()
