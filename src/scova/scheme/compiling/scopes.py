"""What does a name mean at a place in a program?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from scova.scheme.builtins import Builtin
from scova.scheme.compiling.expressions import Expression, Global, Layout, Local
from scova.scheme.compiling.syntax import Alias, Form, Name, Syntax


@dataclass(frozen=True, eq=False)
class SpecialForm:
    """`expand` takes the expander, the form and its scope. `usage` is shown when the form has the wrong shape."""

    usage: str
    expand: Callable[[Any, Form, "NameScope"], Expression]


@dataclass(frozen=True, eq=False)
class Macro:
    rewrite: Callable[[Form, "NameScope"], Syntax]


Meaning = Local | Global | SpecialForm | Macro


class NameScope:
    def __init__(self, parent: "NameScope | None", layout: Layout) -> None:
        self.parent = parent
        self.layout = layout
        self.top: TopLevel = parent.top if parent else self  # type: ignore[assignment]
        self.meanings: dict[str | Alias, Meaning] = {}

    def block(self) -> "NameScope":
        """An inner scope in the same frame."""
        return NameScope(self, self.layout)

    def procedure(self) -> "NameScope":
        """An inner scope with a frame of its own."""
        return NameScope(self, Layout(self.layout.level + 1))

    def temporary(self, name: str = "", *, early: bool = False) -> Local:
        return Local(name, self.layout.level, self.layout.new_slot(), early)

    def declare(self, name: Name, *, early: bool = False) -> Local | Global:
        variable = self.meanings[name.key] = self.temporary(name.text, early=early)
        return variable

    def declare_macro(self, name: Name, macro: Macro) -> None:
        self.meanings[name.key] = macro

    def lookup(self, name: Name) -> Meaning:
        key = name.key
        scope: NameScope | None = self
        while True:
            while scope is not None:
                if key in scope.meanings:
                    return scope.meanings[key]
                scope = scope.parent
            if isinstance(key, str):
                return self.top.first_mention(key)
            scope, key = key.scope, key.key

    def is_keyword(self, syntax: Syntax, keyword: str) -> bool:
        """Whether this is `else`, `=>` or the like, and not a local variable of that name."""
        return type(syntax) is Name and syntax.text == keyword and type(self.lookup(syntax)) is not Local


class TopLevel(NameScope):
    """The global names of one interpreter. A built-in gets its cell when first mentioned, so starting costs nothing."""

    def __init__(self, special_forms: Mapping[str, SpecialForm], builtins: Mapping[str, Builtin]) -> None:
        super().__init__(None, Layout(0))
        self._special_forms = special_forms
        self._builtins = builtins
        self.cells: list[list[Any]] = []

    def first_mention(self, name: str) -> Meaning:
        meaning = self.meanings[name] = self._special_forms.get(name) or self._new_global(name)
        return meaning

    def declare(self, name: Name, *, early: bool = False) -> Global:
        variable = self.meanings.get(name.text)
        if type(variable) is not Global:
            variable = self.meanings[name.text] = self._new_global(name.text)
        variable.assigned = True
        return variable

    def declare_macro(self, name: Name, macro: Macro) -> None:
        self.meanings[name.text] = macro

    def _new_global(self, name: str) -> Global:
        self.cells.append([self._builtins.get(name)])
        return Global(name, self.cells[-1])
