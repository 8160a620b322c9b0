"""How is an expression that calls no Scheme procedure evaluated?"""

from collections.abc import Callable
from operator import itemgetter
from types import MethodType

from scova.scheme.builtins import Builtin
from scova.scheme.compiling.expressions import Assignment, Global, Reference
from scova.scheme.failures import Fault, SchemeError
from scova.scheme.runtime import Runtime
from scova.scheme.values import VOID, Position, Value

Frame = list[Value]
Getter = Callable[[Frame], Value]


def reference(expression: Reference, level: int) -> Getter:
    variable, position = expression.variable, expression.position
    if isinstance(variable, Global):
        cell = variable.cell

        def get_global(frame: Frame) -> Value:
            value = cell[0]
            if value is None:
                raise Fault(f"{variable.name} is not defined", position=position)
            return value

        return get_global
    get = _slot(level - variable.level, variable.slot)

    def get_early(frame: Frame) -> Value:
        value = get(frame)
        if value is None:
            raise Fault(f"{variable.name} is used before it has a value", position=position)
        return value

    return get_early if variable.early else get


def assignment(expression: Assignment, level: int, value: Getter) -> Getter:
    variable, position = expression.variable, expression.position
    if isinstance(variable, Global):
        cell = variable.cell

        def set_global(frame: Frame) -> Value:
            if position and cell[0] is None:
                raise Fault(f"{variable.name} is not defined, so it cannot be set", position=position)
            cell[0] = value(frame)
            return VOID

        return set_global
    slot = variable.slot
    owner = _slot(level - variable.level - 1, 0) if level > variable.level else None

    def set_local(frame: Frame) -> Value:
        (owner(frame) if owner else frame)[slot] = value(frame)
        return VOID

    return set_local


def sequence(steps: list[Getter]) -> Getter:
    def get(frame: Frame) -> Value:
        for step in steps:
            value = step(frame)
        return value

    return get


def choice(branches: list[tuple[Getter, Getter | None]], otherwise: Getter) -> Getter:
    def get(frame: Frame) -> Value:
        for test, body in branches:
            value = test(frame)
            if value is not False:
                return body(frame) if body else value
        return otherwise(frame)

    return get


def gather(parts: list[Getter]) -> Getter:
    """A getter of a new list of the parts' values."""
    match parts:
        case []:
            return lambda frame: []
        case [a]:
            return lambda frame: [a(frame)]
        case [a, b]:
            return lambda frame: [a(frame), b(frame)]
        case [a, b, c]:
            return lambda frame: [a(frame), b(frame), c(frame)]
        case [a, b, c, d]:
            return lambda frame: [a(frame), b(frame), c(frame), d(frame)]
    return lambda frame: [part(frame) for part in parts]


def builtin_call(builtin: Builtin, run: Runtime, position: Position, operands: list[Getter]) -> Getter:
    """Most calls have one or two arguments, of just the types that are asked for, and those go the shortest way."""
    function = MethodType(builtin.function, run) if builtin.takes_runtime else builtin.function
    fits = builtin.takes(len(operands))
    if fits and len(operands) == 1:
        return _call_with_one(builtin, function, position, *operands)
    if fits and len(operands) == 2:
        return _call_with_two(builtin, function, position, *operands)
    gathered = gather(operands)

    def call(frame: Frame) -> Value:
        arguments = gathered(frame)
        try:
            return function(*builtin.checked(arguments)) if arguments or not fits else function()
        except SchemeError as error:
            raise locate(error, builtin, position) from None

    return call


def _call_with_one(builtin: Builtin, function: Callable[..., Value], position: Position, first: Getter) -> Getter:
    types = builtin.accepts[0]

    def call(frame: Frame) -> Value:
        a = first(frame)
        try:
            return function(*builtin.checked([a])) if types and type(a) not in types else function(a)
        except SchemeError as error:
            raise locate(error, builtin, position) from None

    return call


def _call_with_two(
    builtin: Builtin, function: Callable[..., Value], position: Position, first: Getter, second: Getter
) -> Getter:
    first_types, second_types = builtin.accepts[0], builtin.accepts[:2][-1]

    def call(frame: Frame) -> Value:
        a, b = first(frame), second(frame)
        try:
            if (first_types and type(a) not in first_types) or (second_types and type(b) not in second_types):
                return function(*builtin.checked([a, b]))
            return function(a, b)
        except SchemeError as error:
            raise locate(error, builtin, position) from None

    return call


def locate(error: SchemeError, builtin: Builtin | None, position: Position) -> SchemeError:
    """Say where an error happened, and in which procedure, unless it already says."""
    if error.position is None:
        error.position = position
        if builtin and isinstance(error, Fault):
            error.message = f"{builtin.name}: {error.message}"
    return error


def _slot(depth: int, slot: int) -> Getter:
    if depth == 0:
        return itemgetter(slot)
    if depth == 1:
        return lambda frame: frame[0][slot]
    if depth == 2:
        return lambda frame: frame[0][0][slot]

    def get(frame: Frame) -> Value:
        for _ in range(depth):
            frame = frame[0]
        return frame[slot]

    return get
