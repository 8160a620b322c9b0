"""How does a Scheme program fail?"""

from scova.errors import UsageError
from scova.scheme.values import Position, Value


class SchemeError(UsageError):
    """A program could not be read or did not finish. `output` is what it had printed by then."""

    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.position = position
        self.output = ""

    @property
    def line(self) -> int | None:
        """Counts from 1, as `column` does."""
        return self.position[0].count("\n", 0, self.position[1]) + 1 if self.position else None

    @property
    def column(self) -> int | None:
        return self.position[1] - self.position[0].rfind("\n", 0, self.position[1]) if self.position else None

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}" if self.position else self.message


class IncompleteError(SchemeError):
    """The text ends inside an expression, so more lines could still make it whole."""


class LimitError(SchemeError):
    """A bound was passed. A program cannot catch this."""


class Fault(SchemeError):
    """A procedure was misused. The machine turns it into an error object, which a program may catch."""

    def __init__(self, message: str, *irritants: Value, position: Position | None = None) -> None:
        super().__init__(message, position)
        self.irritants = list(irritants)
