"""Which procedures compare values, call procedures, force promises and print?"""

from scova.scheme.builtins import Calls, Library, TailCall, checked_range
from scova.scheme.equality import equal, eqv
from scova.scheme.failures import Fault
from scova.scheme.forms.binding import with_parameters
from scova.scheme.printer import written
from scova.scheme.runtime import Runtime
from scova.scheme.values import VOID, Char, Parameter, Port, Procedure, Promise, Value, make_values, spread

library = Library()
library.define("eqv?", "eq?")(eqv)
library.add("equal?", equal)
library.add("not", lambda value: value is False)
library.add("boolean?", lambda value: type(value) is bool)
library.add("procedure?", lambda value: isinstance(value, Procedure))
library.add("promise?", lambda value: type(value) is Promise)
library.add("values", lambda *items: make_values(list(items)))
library.add("make-promise", lambda value: value if type(value) is Promise else Promise([True, value]))
library.add("open-output-string", lambda: Port([]))


@library.define("boolean=?")
def same_booleans(first: bool, second: bool, *rest: bool) -> bool:
    return all(first is other for other in (second, *rest))


@library.define("apply")
def apply(run: Runtime, procedure: Procedure, first: Value, *rest: Value) -> TailCall:
    *leading, last = first, *rest
    return TailCall(procedure, leading + run.items(last))


@library.define("call-with-values")
def call_with_values(producer: Procedure, consumer: Procedure) -> Calls:
    return TailCall(consumer, spread((yield producer, [])))


@library.define("force")
def force(promise: Value) -> Calls:
    if type(promise) is not Promise:
        return promise
    while not promise.state[0]:
        following = yield promise.state[1], []
        if type(following) is not Promise:
            raise Fault("delay-force must give a promise, not", following)
        if not promise.state[0]:
            promise.state[:] = following.state
            following.state = promise.state
    return promise.state[1]


@library.define("make-parameter")
def make_parameter(value: Value, converter: Procedure | None = None) -> Calls:
    return Parameter((yield converter, [value]) if converter else value, converter)


@library.define("display")
def display(run: Runtime, value: Value, port: Port | None = None) -> Value:
    run.write(value if type(value) is str else written(run, value, run.room_in(port), readable=False), port)
    return VOID


@library.define("write", "write-simple")
def write(run: Runtime, value: Value, port: Port | None = None) -> Value:
    run.write(written(run, value, run.room_in(port), readable=True), port)
    return VOID


@library.define("newline")
def newline(run: Runtime, port: Port | None = None) -> Value:
    run.write("\n", port)
    return VOID


@library.define("write-string")
def write_string(run: Runtime, text: str, port: Port | None = None, start: int = 0, end: int | None = None) -> Value:
    return display(run, text[checked_range(start, end, len(text))], port)


@library.define("write-char")
def write_char(run: Runtime, character: Char, port: Port | None = None) -> Value:
    return display(run, character.text, port)


@library.define("flush-output-port")
def flush(port: Port | None = None) -> Value:
    """Output is handed on as it is written, so none waits here."""
    return VOID


@library.define("get-output-string")
def get_output_string(run: Runtime, port: Port) -> str:
    if port.parts is None:
        raise Fault("expected a port made by open-output-string")
    run.spend(len(port.parts))
    return run.join(port.parts)


@library.define("call-with-output-string")
def call_with_output_string(run: Runtime, receiver: Procedure) -> Calls:
    port = Port([])
    yield receiver, [port]
    return get_output_string(run, port)


@library.define("with-output-to-string")
def with_output_to_string(run: Runtime, thunk: Procedure) -> Calls:
    port = Port([])
    yield from with_parameters(thunk, run.output_port, port)
    return get_output_string(run, port)
