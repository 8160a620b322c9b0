"""How does a worker answer several queries in one trip, without letting a slow one hold up the rest?"""

import traceback
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from scova.errors import ScovaError

PATIENCE_SECONDS = 0.05

Call = tuple[Callable[[Any], object], object]
# A result and None, or None and what was raised.
Outcome = tuple[Any, Exception | None]

_helper = ThreadPoolExecutor(1)
_overdue: list[tuple[Future[None], list[Outcome]]] = []


def run_batch(calls: Sequence[Call]) -> tuple[list[Outcome], bool]:
    """The outcomes of the first calls, and whether the next is still running; if so, `finish_overdue` must follow.

    The calls after that were not begun, and can go to another worker.
    """
    if len(calls) == 1:
        return [_outcome(*calls[0])], False
    waiting, outcomes = deque(calls), list[Outcome]()

    def work() -> None:
        while call := _take(waiting):
            outcomes.append(_outcome(*call))

    running = _helper.submit(work)
    wait([running], PATIENCE_SECONDS)
    begun = len(calls) - sum(1 for _ in iter(lambda: _take(waiting), None))
    finished = outcomes.copy()
    if len(finished) < begun:
        _overdue.append((running, outcomes))
    return finished, len(finished) < begun


def finish_overdue() -> Outcome:
    running, outcomes = _overdue.pop()
    running.result()
    return outcomes[-1]


def _take(waiting: deque[Call]) -> Call | None:
    """Atomic, so each call goes to one thread."""
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _outcome(function: Callable[[Any], object], argument: object) -> Outcome:
    try:
        return function(argument), None
    except Exception as error:
        if not isinstance(error, ScovaError):
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error
