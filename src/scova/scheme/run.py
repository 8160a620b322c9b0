"""How is a search program run against an index?"""

import io
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from scova.index.snapshot import Snapshot
from scova.scheme.failures import SchemeError
from scova.scheme.interpreter import STANDARD, Interpreter
from scova.scheme.library import searching
from scova.scheme.runtime import Limits

PROCEDURES = STANDARD | searching.library
DEFAULT_LIMITS = Limits()

# A function is called when the program first searches, so a program that never does needs no index.
SnapshotSource = Snapshot | Callable[[], Snapshot]


@dataclass(frozen=True, slots=True)
class Outcome:
    """`output` is what the program printed, and `value` its last expression's value as `write` gives it, if any."""

    output: str
    value: str | None
    took_ms: float

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def run(
    snapshot: SnapshotSource,
    program: str,
    *,
    limits: Limits = DEFAULT_LIMITS,
    write: Callable[[str], object] | None = None,
) -> Outcome:
    """Raises SchemeError. If `write` is given, output goes there as it is made and is not kept."""
    started = time.perf_counter()
    output = io.StringIO(newline="")
    try:
        value = new_interpreter(snapshot, write or output.write, limits).evaluate(program)
    except SchemeError as error:
        error.output = output.getvalue()
        raise
    return Outcome(output.getvalue(), value, round((time.perf_counter() - started) * 1000, 3))


def new_interpreter(snapshot: SnapshotSource, write: Callable[[str], object], limits: Limits) -> Interpreter:
    """All its searches see one snapshot."""

    def database() -> Snapshot:
        nonlocal snapshot
        if callable(snapshot):
            snapshot = snapshot()
        return snapshot

    return Interpreter(write, limits, PROCEDURES, database)
