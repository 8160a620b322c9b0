"""What may a running program spend, and how much has it spent?"""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass
from fractions import Fraction
from types import CellType, GeneratorType
from typing import Any

from scova.scheme import values
from scova.scheme.builtins import Builtin
from scova.scheme.failures import Fault, LimitError
from scova.scheme.values import NIL, Number, Opaque, Pair, Parameter, Port, Value

PAIR_BYTES = 48
# What a step is taken to allocate without saying so: a pair, a number or a frame every other step.
_STEP_BYTES = 24
_STEPS_BETWEEN_CHECKS = 2_000
_SHORT_CHARACTERS = 16
_SMALL = 1 << 256
_CONTAINERS = {list, tuple, dict, zip, GeneratorType, CellType, type(iter([]))} | {
    kind for kind in vars(values).values() if isinstance(kind, type) and kind.__module__ == values.__name__
} - {values.Special}


@dataclass(frozen=True)
class Limits:
    """The bounds on one program, or on one entry at the REPL."""

    seconds: float = 30.0
    steps: int = 40_000_000
    depth: int = 200_000
    memory_bytes: int = 128_000_000
    output_characters: int = 50_000_000
    number_bits: int = 131_072


def _port(port: Port) -> Port:
    return port


_CHECK_PORT = Builtin("current-output-port", _port)


def _is_query(item: object) -> bool:
    return type(item).__module__.startswith("scova.query.") and is_dataclass(item)


class Runtime:
    """The state that built-in procedures share: the meters, the output, the error handlers and the searched index."""

    def __init__(self, limits: Limits, write: Callable[[str], object], database: Any) -> None:
        self.limits = limits
        self.database = database
        self.output_port = Parameter(Port(None), _CHECK_PORT)
        # A linked list of (handler, outer handlers).
        self.handlers: Any = None
        # Everything a program can still reach is reachable from here.
        self.roots: list[object] = [self.output_port]
        self._write = write
        self._room_bytes = limits.memory_bytes
        self.restart()

    def restart(self) -> None:
        self.deadline = time.monotonic() + self.limits.seconds
        self.steps = 0
        self.next_check = 0
        self._checked_steps = 0
        self._unwritten = self.limits.output_characters

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.next_check:
            self.check()

    def scan(self, characters: int) -> None:
        """Pay for reading a string."""
        self.spend(characters >> 6)

    def check(self) -> None:
        if self.steps > self.limits.steps:
            raise LimitError(f"the program passed the step limit of {self.limits.steps:,}")
        self.check_clock()
        unmetered = (self.steps - self._checked_steps) * _STEP_BYTES
        self._checked_steps = self.steps
        self.next_check = min(self.steps + _STEPS_BETWEEN_CHECKS, self.limits.steps)
        self._room_bytes -= unmetered
        if self._room_bytes < 0:
            self._take_census(0)

    def check_clock(self) -> None:
        if time.monotonic() > self.deadline:
            raise self.out_of_time()

    def out_of_time(self) -> LimitError:
        return LimitError(f"the program passed the time limit of {self.limits.seconds:g} seconds")

    def too_much_output(self) -> LimitError:
        return LimitError(f"the program passed the output limit of {self.limits.output_characters:,} characters")

    def too_deep(self) -> LimitError:
        return LimitError(f"the program passed the depth limit of {self.limits.depth:,}")

    def allocate(self, size_bytes: int) -> None:
        """Call before making anything whose size the program chooses."""
        self._room_bytes -= size_bytes
        if self._room_bytes < 0:
            self._take_census(size_bytes)
        if size_bytes >> 9:
            self.spend(size_bytes >> 9)

    @contextmanager
    def keeping(self, value: object) -> Iterator[None]:
        """Let a census see something that a procedure is still building."""
        self.roots.append(value)
        try:
            yield
        finally:
            self.roots.pop()

    def hold(self, size_bytes: int) -> None:
        """Bound the working memory of one procedure, which a census cannot see."""
        if size_bytes > self.limits.memory_bytes:
            raise LimitError(f"the program passed the memory limit of {self.limits.memory_bytes / 1e6:g} MB")

    def _take_census(self, wanted_bytes: int) -> None:
        """Weigh what is still reachable, as a collector would, so that garbage does not count against a program."""
        limit = self.limits.memory_bytes
        used = wanted_bytes
        seen: set[int] = set()
        level = [*self.roots, self.handlers]
        while level and used <= limit:
            parents: list[object] = []
            for item in level:
                if id(item) not in seen:
                    seen.add(id(item))
                    if type(item) is Pair:
                        used = self._weigh_list(item, seen, used, parents)
                        continue
                    used += sys.getsizeof(item)
                    if type(item) in _CONTAINERS or type(item) is Fraction or _is_query(item):
                        parents.append(item)
                    elif isinstance(item, Opaque):
                        parents.append(item.holdings())
            level = gc.get_referents(*parents)
            self.check_clock()
        # Never less than half the limit, so that a program near it is not weighed again and again.
        self._room_bytes = max(limit - used, limit // 2)
        self.hold(used)

    @staticmethod
    def _weigh_list(pair: Pair, seen: set[int], used: int, parents: list[object]) -> int:
        """Follow the cdrs in one tight loop, since long lists are the usual bulk."""
        held = [pair.car]
        rest = pair.cdr
        while type(rest) is Pair and id(rest) not in seen:
            seen.add(id(rest))
            held.append(rest.car)
            rest = rest.cdr
        used += len(held) * sys.getsizeof(pair)
        held.append(rest)
        parents.append(held)
        return used

    def number(self, number: Number) -> Number:
        """Meter the result of arithmetic, and give a whole fraction as an integer."""
        if type(number) is int:
            if -_SMALL < number < _SMALL:
                return number
            self.need_bits(number.bit_length())
        elif type(number) is Fraction:
            self.need_bits(max(number.numerator.bit_length(), number.denominator.bit_length()))
            return number.numerator if number.denominator == 1 else number
        return number

    def need_bits(self, bits: float) -> None:
        if bits > self.limits.number_bits:
            raise LimitError(f"a number passed the number size limit of {self.limits.number_bits:,} bits")
        self.spend(int(bits) >> 6)

    def items(self, value: Value) -> list[Value]:
        """The elements of a proper list. Anything else, a circular list included, is a fault."""
        items, tail = self.unroll(value)
        if tail is not NIL:
            raise Fault("expected a list, got", value)
        return items

    def unroll(self, value: Value) -> tuple[list[Value], Value]:
        """The cars along a chain of pairs, and what ends it: a pair if the chain is circular."""
        items = []
        landmark, next_landmark = None, 8
        while type(value) is Pair and value is not landmark:
            items.append(value.car)
            if len(items) == next_landmark:
                landmark, next_landmark = value, next_landmark * 2
            value = value.cdr
        self.spend(len(items))
        return items, value

    def make_list(self, items: list[Value], tail: Value = NIL) -> Value:
        self.allocate(len(items) * PAIR_BYTES)
        return values.make_list(items, tail)

    def text(self, text: str) -> str:
        """Meter a new string that is at most a few times as long as one the program already holds."""
        # The step that makes a short one has paid for it already.
        if len(text) > _SHORT_CHARACTERS:
            self.allocate(text.__sizeof__())
        return text

    def join(self, parts: list[str], separator: str = "") -> str:
        width = 1 if separator.isascii() and all(map(str.isascii, parts)) else 4
        self.allocate((sum(map(len, parts)) + len(separator) * len(parts)) * width)
        return separator.join(parts)

    def room_in(self, port: Port | None) -> int:
        """How many more characters could be written to a port; None is the current one."""
        return self._unwritten if (port or self.output_port.value).parts is None else self.limits.memory_bytes

    def write(self, text: str, port: Port | None) -> None:
        if (parts := (port or self.output_port.value).parts) is not None:
            parts.append(self.text(text))
            return
        self._unwritten -= len(text)
        if self._unwritten < 0:
            self._write(text[: self._unwritten])
            raise self.too_much_output()
        self._write(text)
        self.steps += len(text) >> 6
