"""How does a Python function become a Scheme procedure?

Its signature is its contract: the annotations are checked on every call, and a first parameter named `run` is given
the Runtime. One that calls Scheme procedures is a generator: it yields `(procedure, arguments)` and is sent the
result, so Scheme's depth never becomes Python's. It may return a TailCall.
"""

from collections.abc import Callable, Generator
from fractions import Fraction
from inspect import CO_GENERATOR, CO_VARARGS
from types import UnionType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

from scova.scheme import values
from scova.scheme.failures import Fault
from scova.scheme.values import MutableString, Procedure, Value

Calls = Generator[tuple[Value, list[Value]], Value, Value]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_DESCRIPTIONS = {
    float: "a number",
    Fraction: "a number",
    int: "an integer",
    str: "a string",
    bool: "a boolean",
    list: "a vector",
    values.Pair: "a pair",
    values.Symbol: "a symbol",
    values.Char: "a character",
    values.HashTable: "a hash table",
    values.ErrorObject: "an error object",
    values.Port: "a port",
    values.Parameter: "a parameter",
    Procedure: "a procedure",
    MutableString: "a string made by make-string or string-copy",
}


class TailCall(NamedTuple):
    procedure: Value
    arguments: list[Value]


class Builtin(Procedure):
    """`accepts` has the types that each parameter takes, or None for any; the last entry serves the rest."""

    __slots__ = ("accepts", "calls_back", "function", "least", "most", "name", "takes_runtime")

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        code = function.__code__
        has_rest = bool(code.co_flags & CO_VARARGS)
        self.name = name
        self.function = function
        self.takes_runtime = code.co_argcount > 0 and code.co_varnames[0] == "run"
        self.calls_back = bool(code.co_flags & CO_GENERATOR) or function.__annotations__.get("return") is TailCall
        parameters = code.co_varnames[self.takes_runtime : code.co_argcount + has_rest]
        self.accepts = [_types(function.__annotations__.get(parameter, Any)) for parameter in parameters]
        self.least = len(parameters) - has_rest - len(function.__defaults__ or ())
        self.most = None if has_rest else len(parameters)

    def takes(self, count: int) -> bool:
        return self.least <= count and (self.most is None or count <= self.most)

    def checked(self, arguments: list[Value]) -> list[Value]:
        """Refuse a wrong call. A mutable string is replaced, in place, by its text where a string is wanted."""
        if not self.takes(len(arguments)):
            raise Fault(wrong_count(self.least, self.most, len(arguments)))
        accepts = self.accepts
        for index, argument in enumerate(arguments):
            types = accepts[index] if index < len(accepts) else accepts[-1]
            if types is None or type(argument) in types:
                continue
            if type(argument) is MutableString and str in types:
                arguments[index] = argument.text
            elif type(argument) is bool or not isinstance(argument, types):
                raise Fault(f"expected {_describe(types)}, got", argument)
        return arguments


class Library(dict[str, Builtin]):
    def define(self, *names: str) -> Callable[[_Function], _Function]:
        def register(function: _Function) -> _Function:
            self.update((name, Builtin(name, function)) for name in names)
            return function

        return register

    def add(self, name: str, function: Callable[..., Any]) -> None:
        self[name] = Builtin(name, function)

    def add_each(self, make: Callable[[Any], Callable[..., Any]], variants: dict[str, Any]) -> None:
        """Define a family of procedures that differ in one part."""
        for name, part in variants.items():
            self.add(name, make(part))


def checked_index(index: int, length: int) -> int:
    if not 0 <= index < length:
        raise Fault(f"the length is {length}, so there is no index", index)
    return index


def checked_range(start: int, end: int | None, length: int) -> slice:
    end = length if end is None else end
    if not 0 <= start <= end <= length:
        raise Fault(f"the length is {length}, so there is no range", start, end)
    return slice(start, end)


def checked_count(count: int) -> int:
    if count < 0:
        raise Fault("expected a count that is not negative, got", count)
    return count


def wrong_count(least: int, most: int | None, given: int) -> str:
    expected = f"at least {least}" if most is None else f"{least}" if least == most else f"{least} to {most}"
    return f"expected {expected} argument{'' if (most or least) == 1 else 's'}, got {given}"


def _types(annotation: Any) -> tuple[type, ...] | None:
    if annotation is Any:
        return None
    options = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    return tuple(get_origin(option) or option for option in options if option is not type(None))


def _describe(types: tuple[type, ...]) -> str:
    kinds = [kind for kind in types if kind is not int or float not in types]
    return " or ".join(dict.fromkeys(_DESCRIPTIONS.get(kind) or f"a {vars(kind)['label']}" for kind in kinds))
