"""Which forms define, bind and set variables?"""

from scova.scheme.builtins import Builtin, Calls, wrong_count
from scova.scheme.compiling.expander import (
    Deferred,
    Expander,
    declare_all,
    in_order,
    items_of,
    name_of,
    named,
    parameters,
    thunk,
)
from scova.scheme.compiling.expressions import (
    Assignment,
    Call,
    Choice,
    Constant,
    Expression,
    Global,
    Local,
    Reference,
    Sequence,
    call_builtin,
)
from scova.scheme.compiling.scopes import NameScope
from scova.scheme.compiling.syntax import Form, Name, Syntax, join_form
from scova.scheme.failures import Fault, SchemeError
from scova.scheme.forms.table import Forms
from scova.scheme.runtime import Runtime
from scova.scheme.values import VOID, CaseLambda, Parameter, Position, Value, spread

forms = Forms()


@forms.definition("(define name value) or (define (name parameter...) body...)")
def define(expander: Expander, form: Form, scope: NameScope) -> Deferred:
    _, target, *rest = items_of(form, 2)
    if type(target) is Form and target.items:
        name = name_of(target.items[0])
        formals = join_form(target.items[1:], target.tail, target.position)
        variable = scope.declare(name, early=True)
        return lambda: Assignment(variable, named(_procedure(expander, formals, rest, scope), name))
    name, value = name_of(target), items_of(form, 3, 3)[2]
    variable = scope.declare(name, early=True)
    return lambda: Assignment(variable, named(expander.expression(value, scope), name))


@forms.definition("(define-values (name...) expression)")
def define_values(expander: Expander, form: Form, scope: NameScope) -> Deferred:
    _, formals, value = items_of(form, 3, 3)
    variables = [scope.declare(name, early=True) for name in _names_in(formals)]
    return lambda: _assign_values(formals, variables, expander.expression(value, scope), scope, form.position)


@forms.definition("(import (scheme base)...)")
def import_(expander: Expander, form: Form, scope: NameScope) -> Deferred:
    for library in form.items[1:]:
        if name_of(items_of(library, 1)[0]).text not in ("scheme", "srfi"):
            raise SchemeError("there are no libraries to import; every procedure is already defined", library.position)
    return lambda: Constant(VOID)


@forms.expression("(set! name value)")
def set_(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, name, value = items_of(form, 3, 3)
    variable = expander.variable(name_of(name), scope)
    if type(variable) is Global:
        variable.assigned = True
    return Assignment(variable, expander.expression(value, scope), name.position)


@forms.expression("(lambda (parameter...) body...)")
def lambda_(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, formals, *body = items_of(form, 3)
    return _procedure(expander, formals, body, scope)


@forms.expression("(case-lambda ((parameter...) body...)...)")
def case_lambda(expander: Expander, form: Form, scope: NameScope) -> Expression:
    clauses = [items_of(clause, 2) for clause in form.items[1:]]
    procedures = [_procedure(expander, formals, body, scope) for formals, *body in clauses]
    return call_builtin(_CASE_LAMBDA, procedures, form.position)


@forms.expression("(let ((name value)...) body...) or (let name ((name value)...) body...)")
def let(expander: Expander, form: Form, scope: NameScope) -> Expression:
    if type(items_of(form, 3)[1]) is Name:
        return _named_let(expander, form, scope)
    names, values = _bindings(form.items[1])
    inner = scope.block()
    steps = list(map(Assignment, declare_all(inner, names), map(named, expander.expressions(values, scope), names)))
    return in_order([*steps, expander.body(form.items[2:], inner)])


@forms.expression("(let* ((name value)...) body...)")
def let_star(expander: Expander, form: Form, scope: NameScope) -> Expression:
    steps: list[Expression] = []
    for name, syntax in zip(*_bindings(items_of(form, 3)[1]), strict=True):
        value = named(expander.expression(syntax, scope), name)
        scope = scope.block()
        steps.append(Assignment(scope.declare(name), value))
    return in_order([*steps, expander.body(form.items[2:], scope)])


@forms.expression("(letrec ((name value)...) body...)", "(letrec* ((name value)...) body...)")
def letrec(expander: Expander, form: Form, scope: NameScope) -> Expression:
    names, values = _bindings(items_of(form, 3)[1])
    inner = scope.block()
    variables = declare_all(inner, names, early=True)
    steps = list(map(Assignment, variables, map(named, expander.expressions(values, inner), names)))
    return in_order([*steps, expander.body(form.items[2:], inner)])


@forms.expression("(let-values (((name...) expression)...) body...)")
def let_values(expander: Expander, form: Form, scope: NameScope, *, nested: bool = False) -> Expression:
    steps = []
    inner = scope
    for binding in items_of(items_of(form, 3)[1]):
        formals, syntax = items_of(binding, 2, 2)
        value = expander.expression(syntax, inner if nested else scope)
        inner = inner.block()
        steps.append(_assign_values(formals, declare_all(inner, _names_in(formals)), value, inner, binding.position))
    return in_order([*steps, expander.body(form.items[2:], inner)])


@forms.expression("(let*-values (((name...) expression)...) body...)")
def let_star_values(expander: Expander, form: Form, scope: NameScope) -> Expression:
    return let_values(expander, form, scope, nested=True)


@forms.expression("(do ((name start step)...) (test result...) body...)")
def do(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, bindings, ending, *body = items_of(form, 3)
    specifications = [items_of(binding, 2, 3) for binding in items_of(bindings)]
    test, *results = items_of(ending, 1)
    loop = Reference(scope.temporary(), form.position)

    def turn(inner: NameScope) -> Expression:
        steps = expander.expressions([parts[2] if len(parts) == 3 else parts[0] for parts in specifications], inner)
        again = in_order([*expander.expressions(body, inner), Call(loop, steps, form.position)])
        return Choice([(expander.expression(test, inner), expander.sequence(results, inner))], again)

    procedure = expander.procedure(Form([parts[0] for parts in specifications], None, form.position), scope, turn)
    starts = expander.expressions([parts[1] for parts in specifications], scope)
    return Sequence([Assignment(loop.variable, procedure), Call(loop, starts, form.position)])


@forms.expression("(parameterize ((parameter value)...) body...)")
def parameterize(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, bindings, *body = items_of(form, 3)
    settings = [part for binding in items_of(bindings) for part in items_of(binding, 2, 2)]
    inside = thunk(scope, lambda inner: expander.body(body, inner))
    return call_builtin(_PARAMETERIZE, [inside, *expander.expressions(settings, scope)], form.position)


def _procedure(expander: Expander, formals: Syntax, body: list[Syntax], scope: NameScope) -> Expression:
    return expander.procedure(formals, scope, lambda inner: expander.body(body, inner))


def _named_let(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, name, bindings, *body = items_of(form, 4)
    names, values = _bindings(bindings)
    inner = scope.block()
    loop = inner.declare(name)
    procedure = named(_procedure(expander, Form(names, None, form.position), body, inner), name)
    start = Call(Reference(loop, name.position), expander.expressions(values, scope), form.position)
    return Sequence([Assignment(loop, procedure), start])


def _bindings(syntax: Syntax) -> tuple[list[Name], list[Syntax]]:
    bindings = [items_of(binding, 2, 2) for binding in items_of(syntax)]
    return [name_of(name) for name, _ in bindings], [value for _, value in bindings]


def _names_in(formals: Syntax) -> list[Name]:
    required, rest = parameters(formals)
    return [*required, rest] if rest else required


def _assign_values(
    formals: Syntax, variables: list[Local | Global], value: Expression, scope: NameScope, position: Position
) -> Expression:
    required, rest = parameters(formals)
    held = Reference(scope.temporary(), position)
    unpacked = call_builtin(_UNPACK, [value, Constant(len(required)), Constant(rest is not None)], position)
    parts = [call_builtin(_PART, [held, Constant(index)], position) for index in range(len(variables))]
    return in_order([Assignment(held.variable, unpacked), *map(Assignment, variables, parts)])


def _unpack(run: Runtime, value: Value, required: int, has_rest: bool) -> list[Value]:
    items = spread(value)
    if len(items) < required or (len(items) > required and not has_rest):
        raise Fault(wrong_count(required, None if has_rest else required, len(items)).replace("argument", "value"))
    return [*items[:required], run.make_list(items[required:])]


def with_parameters(body: Value, *settings: Value) -> Calls:
    """Call `body` while each parameter among the settings has the value that follows it."""
    changes = []
    for parameter, value in zip(settings[::2], settings[1::2], strict=True):
        if type(parameter) is not Parameter:
            raise Fault("expected a parameter, got", parameter)
        changes.append((parameter, (yield parameter.converter, [value]) if parameter.converter else value))
    before = [(parameter, parameter.value) for parameter, _ in changes]
    try:
        for parameter, value in changes:
            parameter.value = value
        return (yield body, [])
    finally:
        for parameter, value in before:
            parameter.value = value


_CASE_LAMBDA = Builtin("case-lambda", lambda *clauses: CaseLambda(list(clauses)))
_UNPACK = Builtin("values", _unpack)
_PART = Builtin("values", lambda items, index: items[index])
_PARAMETERIZE = Builtin("parameterize", with_parameters)
