"""How are instructions run?

Calls in progress are kept on a list, not on Python's stack, so depth is ours to bound and a tail call takes none.
An entry is `(slot, next instruction, frame)` for compiled code, or `(None, generator, (built-in, position))`.
"""

from typing import Any

from scova.scheme.builtins import Builtin, TailCall, wrong_count
from scova.scheme.compiling.compiler import BRANCH, CALL, STORE, Code, Instruction
from scova.scheme.compiling.getters import locate
from scova.scheme.failures import Fault, SchemeError
from scova.scheme.runtime import Runtime
from scova.scheme.signals import RAISE, Escape
from scova.scheme.values import (
    CaseLambda,
    Closure,
    Continuation,
    ErrorObject,
    Parameter,
    Position,
    Value,
    make_list,
    make_values,
)

Stack = list[tuple[Any, Any, Any]]


def apply(run: Runtime, procedure: Value, position: Position) -> Value:
    """Call a procedure of no arguments, and run until it returns."""
    stack: Stack = []
    # The frame in use, where a census can find it.
    current: list[Value] = [None]
    try:
        with run.keeping((stack, current)):
            return _run(run, stack, current, [procedure], position)
    finally:
        for slot, generator, _ in reversed(stack):
            if slot is None:
                generator.close()


def _run(run: Runtime, stack: Stack, current: list[Value], call: Any, position: Position) -> Value:
    """Each turn makes `call`, a procedure and its arguments, or else hands `value` to the top of the stack."""
    max_depth = run.limits.depth
    value: Value = None
    escape: Escape | None = None
    instruction: Instruction
    while True:
        builtin = None
        try:
            if call is None:
                if not stack:
                    return value
                slot, instruction, frame = stack.pop()
                if slot is None:
                    builtin, position = frame
                    call, value = _resume(stack, instruction, frame, value, escape)
                    escape = None
                    continue
                if escape:
                    continue
                frame[slot] = value
                current[0] = frame
            elif type(procedure := call[0]) is Closure:
                code = procedure.code
                frame = current[0] = call
                if len(frame) - 1 != code.required or code.has_rest:
                    _collect_rest(run, code, frame)
                frame[0] = procedure.frame
                frame += code.blank
                instruction = code.start
                run.steps += code.steps
                if run.steps > run.next_check:
                    run.check()
            else:
                builtin = procedure if type(procedure) is Builtin else None
                call, value = _call_other(run, stack, call, position)
                continue

            while True:
                operation, getter, site, first, second = instruction
                if operation == BRANCH:
                    instruction = second if getter(frame) is False else first
                elif operation == CALL:
                    call, position = getter(frame), site
                    if second is not None:
                        stack.append((first, second, frame))
                        if len(stack) > max_depth:
                            raise run.too_deep()
                    break
                elif operation == STORE:
                    frame[first] = getter(frame)
                    instruction = second
                else:
                    call, value = None, getter(frame)
                    break
        except Escape as leaving:
            call, escape = None, leaving.with_traceback(None)
        except Fault as fault:
            position = locate(fault, builtin, position).position or position
            call, escape = [RAISE, ErrorObject(fault.message, fault.irritants)], None
        except SchemeError as error:
            raise locate(error, builtin, position) from None


def _collect_rest(run: Runtime, code: Code, frame: list[Value]) -> None:
    given = len(frame) - 1
    if not _accepts(code, given):
        raise Fault(f"{code.name}: {wrong_count(code.required, None if code.has_rest else code.required, given)}")
    run.spend(given)
    frame[code.required + 1 :] = [make_list(frame[code.required + 1 :])]


def _accepts(code: Code, count: int) -> bool:
    return count == code.required or (code.has_rest and count > code.required)


def _call_other(run: Runtime, stack: Stack, call: list[Value], position: Position) -> tuple[Any, Value]:
    """Call anything but a closure. Gives the next call to make, or None and a value."""
    procedure, *arguments = call
    run.spend(len(call))
    if type(procedure) is Builtin:
        procedure.checked(arguments)
        result = procedure.function(run, *arguments) if procedure.takes_runtime else procedure.function(*arguments)
        if not procedure.calls_back:
            return None, result
        if type(result) is TailCall:
            return [result.procedure, *result.arguments], None
        stack.append((None, result, (procedure, position)))
        if len(stack) > run.limits.depth:
            raise run.too_deep()
        return None, None
    if type(procedure) is CaseLambda:
        for clause in procedure.clauses:
            if _accepts(clause.code, len(arguments)):
                return [clause, *arguments], None
        raise Fault(f"no clause of this case-lambda takes {len(arguments)} arguments")
    if type(procedure) is Continuation:
        if not procedure.open:
            raise Fault("this continuation's call has returned; here a continuation can only leave, not enter again")
        raise Escape(procedure, make_values(arguments))
    if type(procedure) is Parameter:
        if arguments:
            raise Fault(f"a parameter {wrong_count(0, 0, len(arguments))}")
        return None, procedure.value
    raise Fault("expected a procedure to call, got", procedure)


def _resume(
    stack: Stack, calls: Any, origin: tuple[Builtin, Position], value: Value, escape: Escape | None
) -> tuple[Any, Value]:
    """Let a built-in procedure go on. An escape that it does not stop is raised again."""
    stack.append((None, calls, origin))
    try:
        procedure, arguments = calls.throw(escape) if escape else calls.send(value)
    except StopIteration as stop:
        stack.pop()
        if type(stop.value) is TailCall:
            return [stop.value.procedure, *stop.value.arguments], None
        return None, stop.value
    except BaseException:
        stack.pop()
        raise
    return [procedure, *arguments], None
