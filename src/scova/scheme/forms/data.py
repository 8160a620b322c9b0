"""Which forms build data: quotations and records?"""

from scova.scheme.builtins import Builtin
from scova.scheme.compiling.expander import Deferred, Expander, Malformed, in_order, items_of, name_of
from scova.scheme.compiling.expressions import Assignment, Constant, Expression, call_builtin
from scova.scheme.compiling.scopes import NameScope
from scova.scheme.compiling.syntax import Form, Name, Syntax, VectorForm
from scova.scheme.failures import Fault, SchemeError
from scova.scheme.forms.table import Forms
from scova.scheme.runtime import Runtime
from scova.scheme.values import NIL, VOID, Position, Record, RecordType, Symbol, Value

forms = Forms()
_LEVEL_CHANGES = {"quasiquote": 1, "unquote": -1, "unquote-splicing": -1}


@forms.expression("(quote datum)")
def quote(expander: Expander, form: Form, scope: NameScope) -> Expression:
    return Constant(expander.quoted(items_of(form, 2, 2)[1]))


@forms.expression("(quasiquote template)")
def quasiquote(expander: Expander, form: Form, scope: NameScope) -> Expression:
    return _template(expander, items_of(form, 2, 2)[1], scope, 1)


@forms.expression("(unquote expression)", "(unquote-splicing expression)")
def unquote(expander: Expander, form: Form, scope: NameScope) -> Expression:
    raise SchemeError("a comma belongs inside a quasiquote; spaces alone separate items", form.position)


def _template(expander: Expander, syntax: Syntax, scope: NameScope, level: int) -> Expression:
    if type(syntax) is VectorForm:
        listed = _template_list(expander, syntax.items, Constant(NIL), scope, level, syntax.position)
        return call_builtin(_VECTOR, [listed], syntax.position)
    if type(syntax) is not Form:
        return Constant(expander.quoted(syntax))
    expander.spend(len(syntax.items))
    if mark := _mark(syntax):
        inner_level = level + _LEVEL_CHANGES[mark]
        if inner_level > 0:
            rest = _template_list(expander, syntax.items[1:], Constant(NIL), scope, inner_level, syntax.position)
            return call_builtin(_BUILD, [Constant([False]), Constant(Symbol(mark)), rest], syntax.position)
        if mark == "unquote":
            return expander.expression(syntax.items[1], scope)
        raise SchemeError(",@ needs a list or vector around it", syntax.position)
    items, tail = syntax.items, syntax.tail
    # `(a . ,b)` is read as `(a unquote b)`.
    if _mark(ending := Form(items[-2:], tail, syntax.position)):
        items, tail = items[:-2], ending
    end = Constant(NIL) if tail is None else _template(expander, tail, scope, level)
    return _template_list(expander, items, end, scope, level, syntax.position)


def _template_list(
    expander: Expander, items: list[Syntax], end: Expression, scope: NameScope, level: int, position: Position
) -> Expression:
    spliced = [level == 1 and _mark(item) == "unquote-splicing" for item in items]
    parts = [
        expander.expression(item.items[1], scope) if splice else _template(expander, item, scope, level)
        for item, splice in zip(items, spliced, strict=True)
    ]
    return call_builtin(_BUILD, [Constant(spliced), *parts, end], position)


def _mark(syntax: Syntax) -> str | None:
    match syntax:
        case Form([Name() as head, _], None) if head.text in _LEVEL_CHANGES:
            return head.text
    return None


def _build(run: Runtime, spliced: Value, *parts: Value) -> Value:
    built = parts[-1]
    for part, splice in zip(parts[-2::-1], reversed(spliced), strict=True):
        built = run.make_list(run.items(part) if splice else [part], built)
    return built


@forms.definition("(define-record-type name (constructor field...) predicate (field accessor modifier)...)")
def define_record_type(expander: Expander, form: Form, scope: NameScope) -> Deferred:
    _, type_name, constructor, predicate, *specifications = items_of(form, 4)
    kind = RecordType(name_of(type_name).text.strip("<>"))
    fields = [[name_of(part) for part in items_of(field, 1, 3)] for field in specifications]
    slots = {field[0].key: slot for slot, field in enumerate(fields)}
    if type(constructor) is Name:
        constructor = Form([constructor, *(field[0] for field in fields)], None, form.position)
    maker, *filled = map(name_of, items_of(constructor, 1))
    if len(slots) < len(fields) or any(name.key not in slots for name in filled):
        raise Malformed
    definitions: list[tuple[Name, Value]] = [
        (type_name, kind),
        (maker, _constructor(maker.text, kind, len(fields), [slots[name.key] for name in filled])),
        (predicate, Builtin(name_of(predicate).text, lambda value: type(value) is Record and value.kind is kind)),
    ]
    for slot, (_, *names) in enumerate(fields):
        definitions += [
            (name, make(name.text, kind, slot)) for name, make in zip(names, (_accessor, _modifier), strict=False)
        ]
    steps: list[Expression] = [
        Assignment(scope.declare(name, early=True), Constant(value)) for name, value in definitions
    ]
    return lambda: in_order(steps)


def _constructor(name: str, kind: RecordType, size: int, slots: list[int]) -> Builtin:
    def construct(run: Runtime, *arguments: Value) -> Record:
        run.spend(size)
        fields: list[Value] = [False] * size
        for slot, argument in zip(slots, arguments, strict=True):
            fields[slot] = argument
        return Record(kind, fields)

    builtin = Builtin(name, construct)
    builtin.least = builtin.most = len(slots)
    return builtin


def _accessor(name: str, kind: RecordType, slot: int) -> Builtin:
    return Builtin(name, lambda record: _fields(record, kind)[slot])


def _modifier(name: str, kind: RecordType, slot: int) -> Builtin:
    def modify(record: Value, value: Value) -> Value:
        _fields(record, kind)[slot] = value
        return VOID

    return Builtin(name, modify)


def _fields(record: Value, kind: RecordType) -> list[Value]:
    if type(record) is not Record or record.kind is not kind:
        raise Fault(f"expected a record of type {kind.name}, got", record)
    return record.fields


_BUILD = Builtin("quasiquote", _build)
_VECTOR = Builtin("quasiquote", lambda run, items: run.items(items))
