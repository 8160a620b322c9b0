"""What does a program look like between reading and expansion?

Syntax is a Name, a Form, a VectorForm or a self-evaluating value. Unlike data, it knows where it was written.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scova.scheme.values import NIL, Position, Symbol, Value, make_list

Syntax = Any


@dataclass(eq=False, slots=True)
class Alias:
    """A name that a macro put in. Unless the expansion binds it, it means what `key` means in the macro's `scope`."""

    key: "str | Alias"
    scope: Any


@dataclass(eq=False, slots=True)
class Name:
    key: str | Alias
    position: Position

    @property
    def text(self) -> str:
        key = self.key
        while isinstance(key, Alias):
            key = key.key
        return key


@dataclass(eq=False, slots=True)
class Form:
    """A list, or a dotted list if it has a `tail`, which is never a Form."""

    items: list[Syntax]
    tail: Syntax | None
    position: Position


@dataclass(eq=False, slots=True)
class VectorForm:
    items: list[Syntax]
    position: Position


def join_form(items: list[Syntax], tail: Syntax | None, position: Position) -> Syntax:
    """`(items... . tail)` in its plainest shape."""
    if type(tail) is Form:
        return Form(items + tail.items, tail.tail, position)
    return Form(items, tail, position) if items or tail is None else tail


def datum(syntax: Syntax, spend: Callable[[int], None]) -> Value:
    """The value that quoting gives."""
    if type(syntax) is Name:
        return Symbol(syntax.text)
    if type(syntax) is not Form and type(syntax) is not VectorForm:
        return syntax
    spend(len(syntax.items))
    items = [datum(item, spend) for item in syntax.items]
    if type(syntax) is Form:
        return make_list(items, NIL if syntax.tail is None else datum(syntax.tail, spend))
    return items
