"""Which procedures work on strings, characters and symbols?"""

import operator
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise

from scova.scheme.builtins import Calls, Library, checked_count, checked_index, checked_range
from scova.scheme.compiling.reader import character_of
from scova.scheme.failures import Fault
from scova.scheme.runtime import PAIR_BYTES, Runtime
from scova.scheme.values import VOID, Char, MutableString, Procedure, Symbol, Value

library = Library()
library.add("string?", lambda value: type(value) in (str, MutableString))
library.add("char?", lambda value: type(value) is Char)
library.add("symbol?", lambda value: type(value) is Symbol)
_SPACE = Char(" ")
_ORDERS = {"=": operator.eq, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_Order = Callable[[str, str], bool]


def characters(text: str) -> Iterator[Char]:
    return map(Char, text)


def string_of(run: Runtime, items: list[Value]) -> str:
    for item in items:
        if type(item) is not Char:
            raise Fault("expected a character, got", item)
    run.spend(len(items))
    return run.join([item.text for item in items])


def _string_comparison(holds: _Order, fold: Callable[[str], str]) -> Callable[..., bool]:
    def compare(run: Runtime, first: str, second: str, *rest: str) -> bool:
        for left, right in pairwise((first, second, *rest)):
            run.scan(len(left) + len(right))
            if not holds(fold(left), fold(right)):
                return False
        return True

    return compare


def _character_comparison(holds: _Order, fold: Callable[[str], str]) -> Callable[..., bool]:
    def compare(first: Char, second: Char, *rest: Char) -> bool:
        return all(holds(fold(left.text), fold(right.text)) for left, right in pairwise((first, second, *rest)))

    return compare


for _sign, _holds in _ORDERS.items():
    for _suffix, _fold in (("", str), ("-ci", str.casefold)):
        library.add(f"string{_suffix}{_sign}?", _string_comparison(_holds, _fold))
        library.add(f"char{_suffix}{_sign}?", _character_comparison(_holds, _fold))


def _character_test(test: Callable[[str], bool]) -> Callable[..., bool]:
    def holds(character: Char) -> bool:
        return test(character.text)

    return holds


def _character_change(change: Callable[[str], str]) -> Callable[..., Char]:
    def changed(character: Char) -> Char:
        text = change(character.text)
        return Char(text) if len(text) == 1 else character

    return changed


def _string_change(change: Callable[[str], str]) -> Callable[..., str]:
    def changed(run: Runtime, text: str) -> str:
        run.scan(len(text))
        return run.text(change(text))

    return changed


_CASES = {"upcase": str.upper, "downcase": str.lower, "foldcase": str.casefold}
_TRIMS = {"trim": str.strip, "trim-left": str.lstrip, "trim-right": str.rstrip}
_CLASSES = {
    "alphabetic": str.isalpha,
    "numeric": str.isdecimal,
    "whitespace": str.isspace,
    "upper-case": str.isupper,
    "lower-case": str.islower,
}
library.add_each(_character_test, {f"char-{name}?": test for name, test in _CLASSES.items()})
library.add_each(_character_change, {f"char-{name}": change for name, change in _CASES.items()})
library.add_each(_string_change, {f"string-{name}": change for name, change in (_CASES | _TRIMS).items()})


@library.define("char->integer")
def char_to_integer(character: Char) -> int:
    return ord(character.text)


@library.define("integer->char")
def integer_to_char(code: int) -> Char:
    if (text := character_of(code)) is None:
        raise Fault("no character has the code", code)
    return Char(text)


@library.define("digit-value")
def digit_value(character: Char) -> Value:
    return unicodedata.decimal(character.text, False)


@library.define("symbol->string")
def symbol_to_string(symbol: Symbol) -> str:
    return symbol.name


@library.define("string->symbol")
def string_to_symbol(text: str) -> Symbol:
    return Symbol(text)


@library.define("symbol=?")
def same_symbols(first: Symbol, second: Symbol, *rest: Symbol) -> bool:
    return all(first == other for other in (second, *rest))


@library.define("make-string")
def make_string(run: Runtime, count: int, fill: Char = _SPACE) -> MutableString:
    run.allocate(checked_count(count) * (1 if fill.text.isascii() else 4))
    return MutableString(fill.text * count)


@library.define("string")
def string(run: Runtime, *items: Char) -> MutableString:
    return MutableString(string_of(run, list(items)))


@library.define("list->string")
def list_to_string(run: Runtime, items: Value) -> MutableString:
    return MutableString(string_of(run, run.items(items)))


@library.define("string->list")
def string_to_list(run: Runtime, text: str, start: int = 0, end: int | None = None) -> Value:
    return run.make_list(string_to_vector(run, text, start, end))


@library.define("string->vector")
def string_to_vector(run: Runtime, text: str, start: int = 0, end: int | None = None) -> list[Value]:
    text = substring(run, text, start, end)
    run.allocate(len(text) * PAIR_BYTES)
    run.spend(len(text))
    return list(characters(text))


@library.define("vector->string")
def vector_to_string(run: Runtime, vector: list[Value], start: int = 0, end: int | None = None) -> str:
    return string_of(run, vector[checked_range(start, end, len(vector))])


@library.define("string-length")
def string_length(text: str) -> int:
    return len(text)


@library.define("string-null?")
def is_empty(text: str) -> bool:
    return not text


@library.define("string-ref")
def string_ref(text: str, index: int) -> Char:
    return Char(text[checked_index(index, len(text))])


@library.define("substring")
def substring(run: Runtime, text: str, start: int = 0, end: int | None = None) -> str:
    return run.text(text[checked_range(start, end, len(text))])


@library.define("string-copy")
def string_copy(run: Runtime, text: str, start: int = 0, end: int | None = None) -> MutableString:
    return MutableString(substring(run, text, start, end))


@library.define("string-copy!")
def overwrite(run: Runtime, target: MutableString, at: int, text: str, start: int = 0, end: int | None = None) -> Value:
    text = substring(run, text, start, end)
    place = checked_range(at, at + len(text), len(target.text))
    target.text = run.join([target.text[: place.start], text, target.text[place.stop :]])
    return VOID


@library.define("string-set!")
def string_set(run: Runtime, target: MutableString, index: int, character: Char) -> Value:
    return overwrite(run, target, checked_index(index, len(target.text)), character.text)


@library.define("string-fill!")
def string_fill(run: Runtime, target: MutableString, fill: Char, start: int = 0, end: int | None = None) -> Value:
    place = checked_range(start, end, len(target.text))
    return overwrite(run, target, start, make_string(run, place.stop - start, fill).text)


@library.define("string-append")
def string_append(run: Runtime, *parts: str) -> str:
    return run.join(list(parts))


@library.define("string-join")
def string_join(run: Runtime, items: Value, separator: str = " ") -> str:
    return run.join(library["string-append"].checked(run.items(items)), separator)


@library.define("string-split")
def string_split(run: Runtime, text: str, separator: str | Char | None = None) -> Value:
    """With no separator, split at runs of white space."""
    mark = separator.text if isinstance(separator, Char) else separator
    if mark == "":
        raise Fault("the separator is empty")
    part_bytes = 2 * PAIR_BYTES
    # Stopping here is enough to pass the memory limit, so a truncated list is never returned.
    parts = run.text(text).split(mark, run.limits.memory_bytes // part_bytes + 1)
    run.allocate(len(parts) * part_bytes)
    return run.make_list(parts)


@library.define("string-replace")
def string_replace(run: Runtime, text: str, old: str, new: str) -> str:
    run.scan(len(text))
    run.allocate((len(text) + text.count(old) * len(new)) * (1 if text.isascii() and new.isascii() else 4))
    return text.replace(old, new)


@library.define("string-contains")
def string_contains(run: Runtime, text: str, part: str, start: int = 0) -> Value:
    index = text.find(part, checked_range(start, None, len(text)).start)
    run.scan((index if index >= 0 else len(text)) - start + len(part))
    return index if index >= 0 else False


@library.define("string-index")
def string_index(run: Runtime, text: str, wanted: Char | Procedure, start: int = 0) -> Calls:
    if isinstance(wanted, Char):
        return string_contains(run, text, wanted.text, start)
    for index in range(len(text))[checked_range(start, None, len(text))]:
        if (yield wanted, [Char(text[index])]) is not False:
            return index
    return False


@library.define("string-prefix?")
def is_prefix(run: Runtime, prefix: str, text: str) -> bool:
    run.scan(len(prefix))
    return text.startswith(prefix)


@library.define("string-suffix?")
def is_suffix(run: Runtime, suffix: str, text: str) -> bool:
    run.scan(len(suffix))
    return text.endswith(suffix)


@library.define("string-pad", "string-pad-left")
def pad_left(run: Runtime, text: str, width: int, fill: Char = _SPACE) -> str:
    missing = checked_count(width) - len(text)
    return run.join([make_string(run, max(missing, 0), fill).text, text[max(-missing, 0) :]])


@library.define("string-pad-right")
def pad_right(run: Runtime, text: str, width: int, fill: Char = _SPACE) -> str:
    return run.join([text[: checked_count(width)], make_string(run, max(width - len(text), 0), fill).text])
