"""How does the text of a program become its value?"""

from collections.abc import Callable, Mapping
from typing import Any

from scova.scheme import machine, signals
from scova.scheme.builtins import Builtin
from scova.scheme.compiling.compiler import compile_lambda
from scova.scheme.compiling.expander import Expander, in_order
from scova.scheme.compiling.expressions import Lambda, Layout
from scova.scheme.compiling.reader import read_program
from scova.scheme.compiling.scopes import TopLevel
from scova.scheme.compiling.syntax import Name
from scova.scheme.failures import IncompleteError, LimitError, SchemeError
from scova.scheme.forms import binding, control, data, macros
from scova.scheme.forms.table import Forms
from scova.scheme.library import general, lists, numbers, strings, tables, traversal, vectors
from scova.scheme.printer import written
from scova.scheme.runtime import Limits, Runtime
from scova.scheme.values import VOID, Closure, Position, Value

FORMS = Forms(binding.forms, control.forms, data.forms, macros.forms)
STANDARD: dict[str, Builtin] = {
    name: builtin
    for module in (general, lists, numbers, signals, strings, tables, traversal, vectors)
    for name, builtin in module.library.items()
}
_START: Position = ("", 0)


class Interpreter:
    """One global environment. Definitions last from one `evaluate` to the next; each has the limits afresh."""

    def __init__(
        self, write: Callable[[str], object], limits: Limits, builtins: Mapping[str, Builtin], database: Any = None
    ) -> None:
        self._run = Runtime(limits, write, database)
        self._expander = Expander(self._run, FORMS.definers)
        self._top = TopLevel(FORMS.by_name, builtins)
        self._top.declare(Name("current-output-port", _START)).cell[0] = self._run.output_port
        self._run.roots.append(self._top.cells)

    def is_complete(self, text: str) -> bool:
        """False if the text ends inside an expression."""
        try:
            read_program(text, self._run.limits.number_bits)
        except SchemeError as error:
            return not isinstance(error, IncompleteError)
        return True

    def evaluate(self, text: str, *, with_value: bool = True) -> str | None:
        """The written value of the last expression, or None if it has none or none is wanted."""
        run = self._run
        run.restart()
        self._expander.restart()
        position = _START
        try:
            # All is expanded before any is compiled, so that the compiler knows which built-ins are redefined.
            steps = []
            self._top.layout = Layout(0)
            for syntax, position in read_program(text, run.limits.number_bits):  # noqa: B007
                steps.append(self._expander.definitions([syntax], self._top))
            code = compile_lambda(Lambda(0, False, self._top.layout, in_order(steps)), run)
            value = machine.apply(run, Closure(code, []), position)
            return self._shown(value) if with_value else None
        except RecursionError:
            raise LimitError("the program passed the nesting limit once its macros were expanded", position) from None
        except SchemeError as error:
            error.position = error.position or position
            raise

    def _shown(self, value: Value) -> str | None:
        if value is VOID:
            return None
        room = self._run.limits.output_characters
        text = written(self._run, value, room, readable=True)
        if len(text) > room:
            raise self._run.too_much_output()
        return text
