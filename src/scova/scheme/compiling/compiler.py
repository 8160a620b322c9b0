"""How does an expression become instructions for the machine?

Whatever calls no Scheme procedure becomes a *getter*: a Python closure from a frame to a value, which is much the
quickest way to run it. Only calls, and the control flow around them, become instructions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

from scova.scheme.builtins import Builtin
from scova.scheme.compiling import getters
from scova.scheme.compiling.expressions import (
    Assignment,
    Call,
    Choice,
    Constant,
    Expression,
    Global,
    Lambda,
    Layout,
    Reference,
    Sequence,
)
from scova.scheme.compiling.getters import Getter
from scova.scheme.runtime import Runtime
from scova.scheme.values import Closure

# An instruction is a tuple, and links to those that follow it:
#   (CALL, getter of [procedure, arguments...], position, slot, next)   a tail call if next is None
#   (BRANCH, getter, None, if true, if false)
#   (STORE, getter, None, slot, next)
#   (RETURN, getter, None, None, None)
CALL, BRANCH, STORE, RETURN = range(4)
Instruction = tuple[int, Getter, Any, Any, Any]


@dataclass(eq=False, slots=True)
class Code:
    """A compiled lambda. `blank` pads its arguments to a whole frame, and a call costs `steps`."""

    name: str
    required: int
    has_rest: bool
    start: Instruction
    blank: list[None]
    steps: int


def compile_lambda(expression: Lambda, run: Runtime) -> Code:
    compiler = _Compiler(expression.layout, run)
    start = compiler.instructions(expression.body, 0, None)
    blank = [None] * (expression.layout.size - 1 - expression.required - expression.has_rest)
    steps = 1 + len(blank) // 4 + compiler.steps
    run.spend(steps)
    return Code(expression.name, expression.required, expression.has_rest, start, blank, steps)


class _Compiler:
    def __init__(self, layout: Layout, run: Runtime) -> None:
        self._layout = layout
        self._run = run
        self._getters: dict[Expression, Getter | None] = {}
        self.steps = 0

    def instructions(self, expression: Expression, slot: int, then: Instruction | None) -> Instruction:
        """Put the value in `slot` and go on to `then`, or return it if there is no `then`."""
        if getter := self._getter(expression):
            return _deliver(getter, slot, then)
        if type(expression) is Sequence:
            following = self.instructions(expression.steps[-1], slot, then)
            ignored = self._layout.new_slot()
            for step in reversed(expression.steps[:-1]):
                following = self.instructions(step, ignored, following)
            return following
        if type(expression) is Choice:
            following = self.instructions(expression.otherwise, slot, then)
            for test, body in reversed(expression.branches):
                following = self._branch(test, body, following, slot, then)
            return following
        if type(expression) is Assignment:
            assign = partial(getters.assignment, expression, self._layout.level)
            return self._with_values([expression.value], lambda parts: _deliver(assign(*parts), slot, then))
        assert type(expression) is Call
        position = expression.position
        if builtin := _plain_builtin(expression):
            apply = partial(getters.builtin_call, builtin, self._run, position)
            return self._with_values(expression.operands, lambda parts: _deliver(apply(parts), slot, then))
        operands = [expression.operator, *expression.operands]
        return self._with_values(operands, lambda parts: (CALL, getters.gather(parts), position, slot, then))

    def _branch(
        self, test: Expression, body: Expression | None, otherwise: Instruction, slot: int, then: Instruction | None
    ) -> Instruction:
        if body is not None:
            chosen = self.instructions(body, slot, then)
            return self._with_values([test], lambda parts: (BRANCH, parts[0], None, chosen, otherwise))
        kept = self._layout.new_slot()
        chosen = _deliver(itemgetter(kept), slot, then)
        return self.instructions(test, kept, (BRANCH, itemgetter(kept), None, chosen, otherwise))

    def _with_values(self, operands: list[Expression], use: Callable[[list[Getter]], Instruction]) -> Instruction:
        """Evaluate from left to right, keeping in slots whatever comes before the last call."""
        if (ready := self._all_getters(operands)) is not None:
            return use(ready)
        direct = list(map(self._getter, operands))
        last_call = max(index for index, getter in enumerate(direct) if getter is None)
        parts: list[Getter] = []
        kept = []
        for index, (operand, getter) in enumerate(zip(operands, direct, strict=True)):
            if getter is None or (index < last_call and not isinstance(operand, Constant | Lambda)):
                kept.append((operand, self._layout.new_slot()))
                getter = itemgetter(kept[-1][1])
            parts.append(getter)
        following = use(parts)
        for operand, slot in reversed(kept):
            following = self.instructions(operand, slot, following)
        return following

    def _getter(self, expression: Expression) -> Getter | None:
        if type(expression) is Reference:
            return getters.reference(expression, self._layout.level)
        if type(expression) is Constant:
            value = expression.value
            return lambda frame: value
        if expression not in self._getters:
            self._getters[expression] = self._new_getter(expression)
        return self._getters[expression]

    def _all_getters(self, expressions: list[Expression]) -> list[Getter] | None:
        found: list[Any] = list(map(self._getter, expressions))
        return None if None in found else found

    def _new_getter(self, expression: Expression) -> Getter | None:
        if type(expression) is Call:
            self.steps += 1 + len(expression.operands) // 4
            builtin = _plain_builtin(expression)
            if builtin is None or (parts := self._all_getters(expression.operands)) is None:
                return None
            return getters.builtin_call(builtin, self._run, expression.position, parts)
        if type(expression) is Lambda:
            self.steps += 1
            code = compile_lambda(expression, self._run)
            return lambda frame: Closure(code, frame)
        if type(expression) is Assignment:
            getter = self._getter(expression.value)
            return getter and getters.assignment(expression, self._layout.level, getter)
        if type(expression) is Sequence:
            parts = self._all_getters(expression.steps)
            return None if parts is None else getters.sequence(parts)
        assert type(expression) is Choice
        branches = []
        for test, body in expression.branches:
            test_getter, body_getter = self._getter(test), self._getter(body) if body else None
            if test_getter is None or (body and body_getter is None):
                return None
            branches.append((test_getter, body_getter))
        otherwise = self._getter(expression.otherwise)
        return otherwise and getters.choice(branches, otherwise)


def _deliver(getter: Getter, slot: int, then: Instruction | None) -> Instruction:
    return (RETURN, getter, None, None, None) if then is None else (STORE, getter, None, slot, then)


def _plain_builtin(call: Call) -> Builtin | None:
    """The procedure called, if it is known to be a built-in one that calls nothing back."""
    operator, value = call.operator, None
    if type(operator) is Constant:
        value = operator.value
    elif type(operator) is Reference and type(operator.variable) is Global and not operator.variable.assigned:
        value = operator.variable.cell[0]
    return value if type(value) is Builtin and not value.calls_back else None
