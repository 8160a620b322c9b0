"""Which few kinds of expression are left once every macro and derived form is expanded?"""

from dataclasses import dataclass

from scova.scheme.builtins import Builtin
from scova.scheme.values import Position, Value


@dataclass(eq=False, slots=True)
class Layout:
    """The frame of one call: slot 0 is the enclosing frame, and the rest are its variables and temporaries.

    A `let` takes slots in its procedure's frame. That is sound because every repetition is a new call.
    """

    level: int
    size: int = 1

    def new_slot(self) -> int:
        self.size += 1
        return self.size - 1


@dataclass(eq=False, slots=True)
class Local:
    """`early` marks one that can be mentioned before it has a value, as in `letrec`."""

    name: str
    level: int
    slot: int
    early: bool = False


@dataclass(eq=False, slots=True)
class Global:
    """`cell` is a list of the one value. `assigned` is set once any code defines or sets it."""

    name: str
    cell: list[Value]
    assigned: bool = False


@dataclass(eq=False, slots=True)
class Constant:
    value: Value


@dataclass(eq=False, slots=True)
class Reference:
    variable: Local | Global
    position: Position


@dataclass(eq=False, slots=True)
class Assignment:
    """`position` is given for `set!`, which needs a variable that already has a value."""

    variable: Local | Global
    value: "Expression"
    position: Position | None = None


@dataclass(eq=False, slots=True)
class Choice:
    """The first branch whose test is true gives its body, or the test's own value if it has none."""

    branches: list[tuple["Expression", "Expression | None"]]
    otherwise: "Expression"


@dataclass(eq=False, slots=True)
class Sequence:
    steps: list["Expression"]


@dataclass(eq=False, slots=True)
class Lambda:
    """The parameters fill the frame from slot 1."""

    required: int
    has_rest: bool
    layout: Layout
    body: "Expression"
    name: str = "the procedure"


@dataclass(eq=False, slots=True)
class Call:
    operator: "Expression"
    operands: list["Expression"]
    position: Position


Expression = Constant | Reference | Assignment | Choice | Sequence | Lambda | Call


def call_builtin(builtin: Builtin, operands: list[Expression], position: Position) -> Call:
    """A call that no definition of the program's can redirect."""
    return Call(Constant(builtin), operands, position)
