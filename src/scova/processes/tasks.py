"""How is asynchronous work run from ordinary code, and stopped cleanly?"""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

Result = TypeVar("Result")

_POLL_SECONDS = 0.05


class Stopped(Exception):
    """The caller's `stop` event was set."""


async def all_of(awaitables: Iterable[Awaitable[Result]]) -> list[Result]:
    """Like `gather`, but when one fails the others have ended before its error is raised."""
    tasks = [asyncio.ensure_future(awaitable) for awaitable in awaitables]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            if not task.cancelling():  # A second request would interrupt its cleaning up.
                task.cancel()
        if tasks:
            await asyncio.wait(tasks)


def run_to_end(work: Callable[[], Coroutine[Any, Any, Result]], stop: threading.Event | None = None) -> Result:
    """Run `work` on a loop in a new thread, so that the caller's may have its own. Ctrl-C or `stop` cancels it."""
    interrupted = threading.Event()

    async def watched() -> Result:
        task = asyncio.create_task(work())
        while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
            if interrupted.is_set() or (stop and stop.is_set()):
                task.cancel()
                with contextlib.suppress(asyncio.CancelledError):
                    await task
                raise Stopped
        return task.result()

    with ThreadPoolExecutor(1, "scova-loop") as thread:
        future = thread.submit(asyncio.run, watched())
        try:
            while not wait([future], _POLL_SECONDS).done:  # Windows delivers Ctrl-C only between waits.
                pass
        finally:
            interrupted.set()
    return future.result()
