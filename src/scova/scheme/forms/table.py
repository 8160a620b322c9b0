"""How is a special form registered?"""

from collections.abc import Callable
from typing import TypeVar

from scova.scheme.compiling.expander import Definer, Expander
from scova.scheme.compiling.expressions import Expression
from scova.scheme.compiling.scopes import NameScope, SpecialForm
from scova.scheme.compiling.syntax import Form
from scova.scheme.failures import SchemeError

_Expand = TypeVar("_Expand", bound=Callable[[Expander, Form, NameScope], Expression])


class Forms:
    """A form's name is the first word of its usage."""

    def __init__(self, *parts: "Forms") -> None:
        self.by_name: dict[str, SpecialForm] = {}
        self.definers: dict[SpecialForm, Definer] = {}
        for part in parts:
            self.by_name |= part.by_name
            self.definers |= part.definers

    def expression(self, *usages: str) -> Callable[[_Expand], _Expand]:
        def register(expand: _Expand) -> _Expand:
            for usage in usages:
                self.by_name[usage[1:].split()[0]] = SpecialForm(usage, expand)
            return expand

        return register

    def definition(self, usage: str) -> Callable[[Definer], Definer]:
        def register(definer: Definer) -> Definer:
            special = self.by_name[usage[1:].split()[0]] = SpecialForm(usage, _misplaced)
            self.definers[special] = definer
            return definer

        return register


def _misplaced(expander: Expander, form: Form, scope: NameScope) -> Expression:
    raise SchemeError("a definition belongs at the top level or in a body, not inside an expression", form.position)
