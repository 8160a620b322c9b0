"""How is a value written out?"""

import re
from collections.abc import Iterator
from fractions import Fraction

from scova.scheme import values
from scova.scheme.compiling.reader import CHARACTER_NAMES, ESCAPES
from scova.scheme.numerals import write_number
from scova.scheme.runtime import Runtime
from scova.scheme.values import NIL, Char, ErrorObject, MutableString, Pair, Record, Symbol, Value, Values

_BRIEF_CHARACTERS = 200
_COMPOUND = {Pair, list, Values, Record, ErrorObject}
_NAMED_CHARACTERS = {character: name for name, character in CHARACTER_NAMES.items()}
_CONTROLS = {code: f"\\x{code:x};" for code in (*range(0x20), *range(0x7F, 0xA0))}
_ESCAPED = _CONTROLS | {ord(character): f"\\{letter}" for letter, character in ESCAPES.items()}
_IN_STRING = {code: escape for code, escape in _ESCAPED.items() if code != ord("|")}
_IN_SYMBOL = {code: escape for code, escape in _ESCAPED.items() if code != ord('"')}
_NEEDS_BARS = re.compile(r"""[\s()\[\]";'`,|\x00-\x1f\x7f-\x9f]|\A(?:[#“”]|[+-]?\.?[0-9]|[+-](?i:inf|nan)\.0|\.?\Z)""")
_LABELS = {
    values.HashTable: "hash-table",
    values.RecordType: "record-type",
    values.Promise: "promise",
    values.Port: "port",
}


class _Mark(str):
    """Punctuation among the values still to be written."""


_SPACE, _DOT, _OPEN, _CLOSE, _CLOSE_RECORD = map(_Mark, (" ", " . ", "(", ")", ">"))


def written(run: Runtime, value: Value, room: int, *, readable: bool) -> str:
    """As `write` gives it if `readable`, else as `display` does. It stops once longer than `room`."""
    if type(value) not in _COMPOUND:
        text = _atom(value, readable, room)
        run.spend(len(text) >> 4)
        return text
    # What is cut short anyway need not be searched for cycles.
    cycles = _cycles(run, value) if room > _BRIEF_CHARACTERS else set()
    labels: dict[int, int] = {}
    chunks: list[str] = []
    parts: list[str] = []
    pending: list[Iterator[Value]] = [iter((value,))]
    while pending and room >= 0:
        item = next(pending[-1], None)
        if item is None:
            pending.pop()
        elif type(item) in _COMPOUND:
            if len(pending) > run.limits.depth:
                raise run.too_deep()
            if id(item) in labels:
                pending.append(iter((_Mark(f"#{labels[id(item)]}#"),)))
                continue
            pending.append(_contents(item, cycles))
            if id(item) in cycles:
                pending.append(iter((_Mark(f"#{labels.setdefault(id(item), len(labels))}="),)))
        else:
            parts.append(item if type(item) is _Mark else _atom(item, readable, room))
            room -= len(parts[-1])
            run.spend(1 + (len(parts[-1]) >> 4))
            if len(parts) == 4096:
                chunks.append(run.join(parts))
                parts.clear()
    return run.join(chunks + parts)


def brief(run: Runtime, value: Value) -> str:
    """Short enough for an error message."""
    text = written(run, value, _BRIEF_CHARACTERS, readable=True)
    return text if len(text) <= _BRIEF_CHARACTERS else text[:_BRIEF_CHARACTERS] + "..."


def _cycles(run: Runtime, value: Value) -> set[int]:
    """The ids of the parts that hold themselves, which are written with labels such as `#0=(a . #0#)`."""
    cycles: set[int] = set()
    finished: dict[int, bool] = {}
    # An id among the values marks the end of that value's parts.
    pending = [value]
    while pending:
        item = pending.pop()
        if type(item) is int:
            finished[item] = True
        elif id(item) not in finished:
            finished[id(item)] = False
            parts = (item.cdr, item.car) if type(item) is Pair else list(_contents(item, cycles))
            run.spend(len(parts))
            pending += (id(item), *(part for part in parts if type(part) in _COMPOUND))
        elif not finished[id(item)]:
            cycles.add(id(item))
    return cycles


def _contents(value: Value, cycles: set[int]) -> Iterator[Value]:
    if type(value) is Pair:
        yield _OPEN
        yield value.car
        while type(value := value.cdr) is Pair and id(value) not in cycles:
            yield _SPACE
            yield value.car
        if value is not NIL:
            yield _DOT
            yield value
        yield _CLOSE
    elif type(value) is list:
        yield from _spaced("#(", value, _CLOSE)
    elif type(value) is Values:
        yield from _spaced("", value.items, _Mark(""))
    elif type(value) is Record:
        yield from _spaced("#<", [_Mark(value.kind.name), *value.fields], _CLOSE_RECORD)
    else:
        yield from _spaced("#<error ", [value.message, *value.irritants], _CLOSE_RECORD)


def _spaced(opening: str, items: list[Value], closing: _Mark) -> Iterator[Value]:
    yield _Mark(opening)
    for index, item in enumerate(items):
        if index:
            yield _SPACE
        yield item
    yield closing


def _atom(value: Value, readable: bool, room: int) -> str:
    if type(value) in (int, float, Fraction):
        return write_number(value)
    match value:
        case bool():
            return "#t" if value else "#f"
        case str(text) | MutableString(text):
            return f'"{text[: room + 1].translate(_IN_STRING)}"' if readable else text
        case Symbol(name):
            return f"|{name[: room + 1].translate(_IN_SYMBOL)}|" if readable and _NEEDS_BARS.search(name) else name
        case Char(text) if readable:
            return "#\\" + _NAMED_CHARACTERS.get(text, text if text.isprintable() else f"x{ord(text):x}")
        case Char(text):
            return text
        case values.Special():
            return value.value
        case values.Opaque():
            return f"#<{value.label}>"
    return f"#<{_LABELS.get(type(value), 'procedure')}>"
