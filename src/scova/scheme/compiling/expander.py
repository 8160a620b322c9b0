"""Which expression does a piece of syntax stand for?"""

from collections.abc import Callable

from scova.scheme.compiling.expressions import Call, Constant, Expression, Global, Lambda, Local, Reference, Sequence
from scova.scheme.compiling.scopes import Macro, NameScope, SpecialForm
from scova.scheme.compiling.syntax import Form, Name, Syntax, VectorForm, datum
from scova.scheme.failures import LimitError, SchemeError
from scova.scheme.runtime import Runtime
from scova.scheme.values import VOID, Value

# Items of syntax that expanding one program may visit or make.
MAX_EXPANSION = 1_000_000

# A definition declares its names at once and gives the rest of its work back, for when the whole body is declared.
Deferred = Callable[[], Expression]
Definer = Callable[["Expander", Form, NameScope], Deferred]


class Malformed(Exception):
    """The special form being expanded has the wrong shape."""


class Expander:
    def __init__(self, run: Runtime, definers: dict[SpecialForm, Definer]) -> None:
        self.run = run
        self._definers = definers
        self._work = 0

    def restart(self) -> None:
        self._work = 0

    def spend(self, items: int) -> None:
        self._work += items
        if self._work > MAX_EXPANSION:
            raise LimitError(f"the program's macros passed the expansion limit of {MAX_EXPANSION:,} items")
        self.run.spend(items)

    def quoted(self, syntax: Syntax) -> Value:
        return datum(syntax, self.spend)

    def expression(self, syntax: Syntax, scope: NameScope) -> Expression:
        syntax, special = self._rewrite(syntax, scope) if type(syntax) is Form else (syntax, None)
        if type(syntax) is Name:
            return Reference(self.variable(syntax, scope), syntax.position)
        if type(syntax) is not Form:
            return Constant(self.quoted(syntax) if type(syntax) is VectorForm else syntax)
        self.spend(len(syntax.items))
        if special:
            try:
                return special.expand(self, _proper(syntax), scope)
            except Malformed:
                raise _misshapen(special, syntax) from None
        if not syntax.items:
            raise SchemeError("() calls nothing; write the empty list as '()", syntax.position)
        if syntax.tail is not None:
            raise SchemeError("a call cannot hold a dot", syntax.position)
        operator, *operands = self.expressions(syntax.items, scope)
        return Call(operator, operands, syntax.position)

    def expressions(self, items: list[Syntax], scope: NameScope) -> list[Expression]:
        return list(map(self.expression, items, [scope] * len(items)))

    def variable(self, name: Name, scope: NameScope) -> Local | Global:
        meaning = scope.lookup(name)
        if type(meaning) is Local or type(meaning) is Global:
            return meaning
        raise SchemeError(f"{name.text} is syntax, not a value", name.position)

    def sequence(self, items: list[Syntax], scope: NameScope) -> Expression:
        return in_order(self.expressions(items, scope))

    def body(self, items: list[Syntax], scope: NameScope) -> Expression:
        """Definitions and expressions in a scope of their own, where each definition sees all the others."""
        if not items:
            raise Malformed
        return self.definitions(items, scope.block())

    def definitions(self, items: list[Syntax], scope: NameScope) -> Expression:
        steps: list[tuple[Deferred | None, SpecialForm | None, Syntax]] = []
        pending = items[::-1]
        while pending:
            syntax, special = self._rewrite(pending.pop(), scope)
            try:
                if special and special.usage.startswith("(begin "):
                    self.spend(len(syntax.items))
                    pending += _proper(syntax).items[:0:-1]
                elif special in self._definers:
                    steps.append((self._definers[special](self, _proper(syntax), scope), special, syntax))
                else:
                    steps.append((None, None, syntax))
            except Malformed:
                raise _misshapen(special, syntax) from None
        expressions = []
        for deferred, special, syntax in steps:
            try:
                expressions.append(deferred() if deferred else self.expression(syntax, scope))
            except Malformed:
                raise _misshapen(special, syntax) from None
        return in_order(expressions)

    def procedure(self, formals: Syntax, scope: NameScope, body: Callable[[NameScope], Expression]) -> Lambda:
        required, rest = parameters(formals)
        inner = scope.procedure()
        declare_all(inner, [*required, rest] if rest else required)
        return Lambda(len(required), rest is not None, inner.layout, body(inner))

    def _rewrite(self, syntax: Syntax, scope: NameScope) -> tuple[Syntax, SpecialForm | None]:
        """Apply macros until the head is none; also gives the special form that it then is."""
        while type(syntax) is Form and syntax.items and type(syntax.items[0]) is Name:
            meaning = scope.lookup(syntax.items[0])
            if type(meaning) is not Macro:
                return syntax, meaning if type(meaning) is SpecialForm else None
            self.spend(10)
            syntax = meaning.rewrite(syntax, scope)
        return syntax, None


def in_order(steps: list[Expression]) -> Expression:
    return Sequence(steps) if len(steps) > 1 else steps[0] if steps else Constant(VOID)


def thunk(scope: NameScope, body: Callable[[NameScope], Expression]) -> Lambda:
    inner = scope.procedure()
    return Lambda(0, False, inner.layout, body(inner))


def named(expression: Expression, name: Name) -> Expression:
    if type(expression) is Lambda:
        expression.name = name.text
    return expression


def items_of(syntax: Syntax, least: int = 0, most: int | None = None) -> list[Syntax]:
    """The items of a proper list, whose length must be in range."""
    if (
        type(syntax) is not Form
        or len(_proper(syntax).items) < least
        or (most is not None and len(syntax.items) > most)
    ):
        raise Malformed
    return syntax.items


def name_of(syntax: Syntax) -> Name:
    if type(syntax) is not Name:
        raise Malformed
    return syntax


def parameters(formals: Syntax) -> tuple[list[Name], Name | None]:
    if type(formals) is not Form:
        return [], name_of(formals)
    return [name_of(item) for item in formals.items], None if formals.tail is None else name_of(formals.tail)


def declare_all(scope: NameScope, names: list[Name], *, early: bool = False) -> list[Local | Global]:
    """Declare names in a new scope, where each may come only once."""
    variables = []
    for name in names:
        if name.key in scope.meanings:
            raise SchemeError(f"{name.text} is bound twice here", name.position)
        variables.append(scope.declare(name, early=early))
    return variables


def _proper(form: Form) -> Form:
    if form.tail is not None:
        raise Malformed
    return form


def _misshapen(special: SpecialForm | None, form: Form) -> SchemeError:
    assert special is not None
    return SchemeError(f"this form should look like {special.usage}", form.position)
