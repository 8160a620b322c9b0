"""How are Scheme's values held in Python?

Numbers are int, Fraction and float; booleans are bool; a string is a str and a vector is a list. The rest are here.
`None` is never a value: it marks a variable that has none yet.
"""

from collections.abc import Reversible
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import Any

Value = Any
Number = int | Fraction | float
# A program's text, which at the REPL may be an earlier entry, and an offset in it.
Position = tuple[str, int]


class Special(Enum):
    NIL = "()"
    VOID = "#<unspecified>"


NIL = Special.NIL
VOID = Special.VOID


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str


@dataclass(frozen=True, slots=True, order=True)
class Char:
    text: str


class Pair:
    __slots__ = ("car", "cdr")

    def __init__(self, car: Value, cdr: Value) -> None:
        self.car = car
        self.cdr = cdr


@dataclass(eq=False, slots=True)
class MutableString:
    """A string that `string-set!` may change. Procedures that only read it are given its text."""

    text: str


@dataclass(eq=False, slots=True)
class HashTable:
    """`entries` maps a hashable stand-in for each key to the key and its value, in order of insertion."""

    entries: dict[object, tuple[Value, Value]]
    by_identity: bool


@dataclass(eq=False, slots=True)
class RecordType:
    name: str


@dataclass(eq=False, slots=True)
class Record:
    kind: RecordType
    fields: list[Value]


@dataclass(eq=False, slots=True)
class Values:
    """Any number of results but one."""

    items: list[Value]


@dataclass(eq=False, slots=True)
class ErrorObject:
    message: str
    irritants: list[Value]


@dataclass(eq=False, slots=True)
class Promise:
    """`state` is `[done, value or thunk]`, shared along a chain of `delay-force`."""

    state: list[Value]


@dataclass(eq=False, slots=True)
class Port:
    """A string being written, or the program's output if `parts` is None."""

    parts: list[str] | None


class Opaque:
    """A value that another layer lends to programs. It prints as `#<label>`."""

    __slots__ = ()
    label = "object"

    def identity(self) -> object:
        """Hashable, and equal for values that `eqv?` takes as the same."""
        return id(self)

    def holdings(self) -> list[object]:
        """What it keeps in memory that counts against the program."""
        return []


class Procedure:
    __slots__ = ()


class Closure(Procedure):
    """`code` is a compiled lambda; `frame` holds the variables it was made among."""

    __slots__ = ("code", "frame")

    def __init__(self, code: Any, frame: list[Value]) -> None:
        self.code = code
        self.frame = frame


@dataclass(eq=False, slots=True)
class CaseLambda(Procedure):
    clauses: list[Closure]


@dataclass(eq=False, slots=True)
class Continuation(Procedure):
    """It can leave the call that captured it, but not enter it again."""

    open: bool = True


@dataclass(eq=False, slots=True)
class Parameter(Procedure):
    value: Value
    converter: Procedure | None = None


def make_list(items: Reversible[Value], tail: Value = NIL) -> Value:
    for item in reversed(items):
        tail = Pair(item, tail)
    return tail


def make_values(items: list[Value]) -> Value:
    return items[0] if len(items) == 1 else Values(items)


def spread(value: Value) -> list[Value]:
    """The inverse of `make_values`, in a new list."""
    return list(value.items) if type(value) is Values else [value]
