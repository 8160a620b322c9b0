"""Which forms choose what is evaluated, and when?"""

from collections.abc import Callable

from scova.scheme import signals
from scova.scheme.builtins import Builtin
from scova.scheme.compiling.expander import Expander, Malformed, items_of, name_of, thunk
from scova.scheme.compiling.expressions import (
    Assignment,
    Call,
    Choice,
    Constant,
    Expression,
    Reference,
    Sequence,
    call_builtin,
)
from scova.scheme.compiling.scopes import NameScope
from scova.scheme.compiling.syntax import Form, Syntax
from scova.scheme.equality import eqv
from scova.scheme.forms.table import Forms
from scova.scheme.runtime import Runtime
from scova.scheme.values import VOID, Promise, Value

forms = Forms()


@forms.expression("(begin expression...)")
def begin(expander: Expander, form: Form, scope: NameScope) -> Expression:
    return expander.definitions(form.items[1:], scope.block())


@forms.expression("(if test then else)")
def if_(expander: Expander, form: Form, scope: NameScope) -> Expression:
    test, then, *otherwise = expander.expressions(items_of(form, 3, 4)[1:], scope)
    return Choice([(test, then)], otherwise[0] if otherwise else Constant(VOID))


@forms.expression("(when test body...)")
def when(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, test, *body = items_of(form, 3)
    return Choice([(expander.expression(test, scope), expander.body(body, scope))], Constant(VOID))


@forms.expression("(unless test body...)")
def unless(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, test, *body = items_of(form, 3)
    return Choice([(expander.expression(test, scope), Constant(VOID))], expander.body(body, scope))


@forms.expression("(and expression...)")
def and_(expander: Expander, form: Form, scope: NameScope) -> Expression:
    *tests, last = expander.expressions(form.items[1:], scope) or [Constant(True)]
    return Choice([(call_builtin(_NOT, [test], form.position), Constant(False)) for test in tests], last)


@forms.expression("(or expression...)")
def or_(expander: Expander, form: Form, scope: NameScope) -> Expression:
    *tests, last = expander.expressions(form.items[1:], scope) or [Constant(False)]
    return Choice([(test, None) for test in tests], last)


@forms.expression("(cond (test body...)... (else body...))")
def cond(expander: Expander, form: Form, scope: NameScope) -> Expression:
    return _clauses(expander, items_of(form, 2)[1:], scope, Constant(VOID))


@forms.expression("(case key ((datum...) body...)... (else body...))")
def case(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, subject, *clauses = items_of(form, 3)
    key = Reference(scope.temporary(), form.position)
    choice = Choice([], Constant(VOID))
    for clause in clauses:
        data, *body = items_of(clause, 2)
        if scope.is_keyword(body[0], "=>"):
            result: Expression = Call(expander.expression(items_of(clause, 3, 3)[2], scope), [key], clause.position)
        else:
            result = expander.body(body, scope)
        if clause is clauses[-1] and scope.is_keyword(data, "else"):
            choice.otherwise = result
        else:
            options = Constant([expander.quoted(option) for option in items_of(data)])
            choice.branches.append((call_builtin(_AMONG, [key, options], clause.position), result))
    return Sequence([Assignment(key.variable, expander.expression(subject, scope)), choice])


@forms.expression("(guard (name (test body...)...) body...)")
def guard(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, handling, *body = items_of(form, 3)
    name, *clauses = items_of(handling, 1)

    def handle(inner: NameScope) -> Expression:
        raised = expander.expression(name, inner)
        return _clauses(expander, clauses, inner, call_builtin(_RAISE_AGAIN, [raised], form.position))

    handler = expander.procedure(Form([name_of(name)], None, form.position), scope, handle)
    return call_builtin(_GUARD, [thunk(scope, lambda inner: expander.body(body, inner)), handler], form.position)


@forms.expression("(delay expression)")
def delay(expander: Expander, form: Form, scope: NameScope) -> Expression:
    return _promise(expander, form, scope, lambda value: call_builtin(_KEPT_PROMISE, [value], form.position))


@forms.expression("(delay-force expression)")
def delay_force(expander: Expander, form: Form, scope: NameScope) -> Expression:
    return _promise(expander, form, scope, lambda value: value)


def _promise(expander: Expander, form: Form, scope: NameScope, wrap: Callable[[Expression], Expression]) -> Expression:
    later = thunk(scope, lambda inner: wrap(expander.expression(items_of(form, 2, 2)[1], inner)))
    return call_builtin(_PROMISE, [later], form.position)


def _clauses(expander: Expander, clauses: list[Syntax], scope: NameScope, otherwise: Expression) -> Expression:
    choice = Choice([], otherwise)
    for clause in clauses:
        test, *body = items_of(clause, 1)
        if scope.is_keyword(test, "else"):
            if clause is not clauses[-1]:
                raise Malformed
            choice.otherwise = expander.body(body, scope)
        elif body and scope.is_keyword(body[0], "=>"):
            found = Reference(scope.temporary(), clause.position)
            receiver = expander.expression(items_of(clause, 3, 3)[2], scope)
            keep = Sequence([Assignment(found.variable, expander.expression(test, scope)), found])
            choice.branches.append((keep, Call(receiver, [found], clause.position)))
        else:
            choice.branches.append((expander.expression(test, scope), expander.body(body, scope) if body else None))
    return choice


def _among(run: Runtime, key: Value, options: Value) -> bool:
    run.spend(len(options))
    return any(eqv(key, option) for option in options)


_NOT = Builtin("and", lambda value: value is False)
_AMONG = Builtin("case", _among)
_GUARD = Builtin("guard", signals.guard)
_RAISE_AGAIN = signals.library["raise-continuable"]
_PROMISE = Builtin("delay", lambda later: Promise([False, later]))
_KEPT_PROMISE = Builtin("delay", lambda value: Promise([True, value]))
