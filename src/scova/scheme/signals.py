"""How does control leave an expression early: by a continuation, or by raising?"""

from scova.scheme.builtins import Calls, Library, TailCall
from scova.scheme.failures import Fault, SchemeError
from scova.scheme.printer import brief
from scova.scheme.runtime import Runtime
from scova.scheme.values import (
    Continuation,
    ErrorObject,
    MutableString,
    Procedure,
    Symbol,
    Value,
)

_MAX_MESSAGE_CHARACTERS = 2_000
_MAX_IRRITANTS_SHOWN = 10

library = Library()


class Escape(Exception):
    """Passed down the machine's stack, through each built-in procedure, to the one that made `target`."""

    def __init__(self, target: Continuation, value: Value) -> None:
        self.target = target
        self.value = value


@library.define("call/cc", "call-with-current-continuation", "call-with-escape-continuation")
def call_with_continuation(receiver: Procedure) -> Calls:
    continuation = Continuation()
    try:
        return (yield receiver, [continuation])
    except Escape as escape:
        if escape.target is not continuation:
            raise
        return escape.value
    finally:
        continuation.open = False


@library.define("dynamic-wind")
def dynamic_wind(before: Procedure, thunk: Procedure, after: Procedure) -> Calls:
    yield before, []
    try:
        value = yield thunk, []
    except Escape:
        yield after, []
        raise
    yield after, []
    return value


@library.define("with-exception-handler")
def with_exception_handler(run: Runtime, handler: Procedure, thunk: Procedure) -> Calls:
    outer = run.handlers
    run.handlers = (handler, outer)
    try:
        return (yield thunk, [])
    finally:
        run.handlers = outer


def guard(run: Runtime, body: Procedure, clauses: Procedure) -> Calls:
    """Run `body`; if it raises, leave it and call `clauses` on what was raised."""
    leave = Continuation()
    try:
        return (yield from with_exception_handler(run, leave, body))
    except Escape as escape:
        if escape.target is not leave:
            raise
        return TailCall(clauses, [escape.value])


@library.define("raise-continuable")
def raise_continuable(run: Runtime, payload: Value) -> Calls:
    return (yield from _signal(run, payload, continuable=True))


@library.define("raise")
def raise_(run: Runtime, payload: Value) -> Calls:
    return (yield from _signal(run, payload, continuable=False))


RAISE = library["raise"]


def _signal(run: Runtime, payload: Value, *, continuable: bool) -> Calls:
    handlers = run.handlers
    try:
        while run.handlers:
            handler, run.handlers = run.handlers
            value = yield handler, [payload]
            if continuable:
                return value
            payload = ErrorObject("the handler returned from an error that cannot be continued:", [payload])
    finally:
        run.handlers = handlers
    raise SchemeError(describe(run, payload))


def describe(run: Runtime, payload: Value) -> str:
    if type(payload) is not ErrorObject:
        return f"nothing caught the raised value {brief(run, payload)}"
    irritants = [brief(run, irritant) for irritant in payload.irritants[:_MAX_IRRITANTS_SHOWN]]
    return " ".join([payload.message[:_MAX_MESSAGE_CHARACTERS], *irritants])


@library.define("error")
def error(run: Runtime, message: Value, *irritants: Value) -> TailCall:
    match message, irritants:
        case str(text) | MutableString(text), _:
            pass
        case Symbol(who), (str(what), *rest):
            text, irritants = run.join([who, what], ": "), tuple(rest)
        case _:
            text = brief(run, message)
    return TailCall(RAISE, [ErrorObject(text, list(irritants))])


@library.define("assert")
def assert_(value: Value) -> Value:
    if value is False:
        raise Fault("the condition is false")
    return value


@library.define("error-object?", "error?")
def is_error_object(value: Value) -> bool:
    return type(value) is ErrorObject


@library.define("error-object-message")
def error_object_message(error: ErrorObject) -> str:
    return error.message


@library.define("error-object-irritants")
def error_object_irritants(run: Runtime, error: ErrorObject) -> Value:
    return run.make_list(error.irritants)
