"""How does a query that proves heavy get more than one core?

Segments are searched apart from each other, and NumPy lets go of the interpreter's lock inside each large operation.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from scova.cores import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

# With less work in an item, threads spend more on handing the lock to each other than they save.
HEAVY_SECONDS = 0.0008
# Starting the threads must be a small part of what is left to do.
WORTH_THREADS_SECONDS = 0.004
MAX_THREADS = 4


def spread(work: Callable[[Iterable[Item]], list[Result]], items: Sequence[Item]) -> list[Result]:
    """What `work` makes of all the items, in order. It may be given them in several runs, and in other threads."""
    left = deque(items)
    results = work(_while_light(left))
    return results + _in_threads(work, left) if left else results


def _while_light(left: deque[Item]) -> Iterator[Item]:
    """By this thread's own time, or on a busy machine every query that had to wait would seem heavy."""
    began, count = time.thread_time(), len(left)
    while left:
        yield left.popleft()
        each = (time.thread_time() - began) / (count - len(left))
        if each > HEAVY_SECONDS and each * len(left) > WORTH_THREADS_SECONDS and len(left) > 1 and usable_cores() > 1:
            return


def _in_threads(work: Callable[[Iterable[Item]], list[Result]], items: Iterable[Item]) -> list[Result]:
    from concurrent.futures import ThreadPoolExecutor

    waiting = deque(enumerate(items))
    results: list[list[Result]] = [[] for _ in waiting]

    def take_turns() -> None:
        try:
            while True:
                try:
                    number, item = waiting.popleft()
                except IndexError:
                    return
                results[number] = work([item])
        finally:
            waiting.clear()  # After an error, the others stop too.

    helpers = min(usable_cores(), MAX_THREADS, len(waiting)) - 1
    with ThreadPoolExecutor(helpers) as pool:
        helping = [pool.submit(take_turns) for _ in range(helpers)]
        take_turns()
    for helper in helping:
        helper.result()
    return [result for own in results for result in own]
