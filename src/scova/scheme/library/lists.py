"""Which procedures build and take apart pairs and lists?"""

from collections.abc import Callable
from itertools import product

from scova.scheme.builtins import Calls, Library, checked_count
from scova.scheme.equality import content_key, equal, eqv
from scova.scheme.failures import Fault
from scova.scheme.library.numbers import add, multiply
from scova.scheme.runtime import PAIR_BYTES, Runtime
from scova.scheme.values import NIL, VOID, Number, Pair, Procedure, Value, make_list

library = Library()
library.add("cons", lambda car, cdr: Pair(car, cdr))
library.add("pair?", lambda value: type(value) is Pair)
library.add("null?", lambda value: value is NIL)
library.add("list", lambda *items: make_list(items))
library.add("list?", lambda run, value: run.unroll(value)[1] is NIL)
library.add("length", lambda run, items: len(run.items(items)))
library.add("reverse", lambda run, items: run.make_list(run.items(items)[::-1]))


@library.define("car", "first")
def car(pair: Pair) -> Value:
    return pair.car


@library.define("cdr")
def cdr(pair: Pair) -> Value:
    return pair.cdr


@library.define("set-car!")
def set_car(pair: Pair, value: Value) -> Value:
    pair.car = value
    return VOID


@library.define("set-cdr!")
def set_cdr(pair: Pair, value: Value) -> Value:
    pair.cdr = value
    return VOID


def _path(letters: str) -> Callable[[Value], Value]:
    def follow(start: Value) -> Value:
        value = start
        for letter in reversed(letters):
            if type(value) is not Pair:
                raise Fault("there is no such part in", start)
            value = value.car if letter == "a" else value.cdr
        return value

    return follow


_PATHS = ["".join(letters) for length in (2, 3, 4) for letters in product("ad", repeat=length)]
library.add_each(_path, {f"c{letters}r": letters for letters in _PATHS} | {"second": "ad", "third": "add"})


@library.define("cons*")
def cons_star(first: Value, *rest: Value) -> Value:
    *items, tail = first, *rest
    return make_list(items, tail)


@library.define("make-list")
def make_filled_list(run: Runtime, count: int, fill: Value = VOID) -> Value:
    run.allocate(checked_count(count) * PAIR_BYTES)
    return make_list([fill] * count)


@library.define("iota")
def iota(run: Runtime, count: int, start: Number = 0, step: Number = 1) -> Value:
    run.hold(checked_count(count) * PAIR_BYTES)
    if type(start) is int and type(step) is int and step and abs(start) + abs(step) < 1 << 64:
        run.allocate(count * (PAIR_BYTES + 32))
        return make_list(range(start, start + count * step, step))
    numbers: list[Value] = []
    with run.keeping(numbers):
        for index in range(count):
            run.spend(2)
            numbers.append(add(run, start, multiply(run, index, step)))
    return run.make_list(numbers)


@library.define("append")
def append(run: Runtime, *lists: Value) -> Value:
    items: list[Value] = []
    for part in lists[:-1]:
        items += run.items(part)
        run.hold(len(items) * PAIR_BYTES)
    return run.make_list(items, lists[-1] if lists else NIL)


@library.define("list-copy")
def list_copy(run: Runtime, value: Value) -> Value:
    items, tail = run.unroll(value)
    if type(tail) is Pair:
        raise Fault("a circular list cannot be copied")
    return run.make_list(items, tail)


@library.define("list-tail", "drop")
def list_tail(run: Runtime, items: Value, count: int) -> Value:
    for skipped in range(checked_count(count)):
        run.spend(1)
        if type(items) is not Pair:
            raise Fault(f"the list has only {skipped} items, fewer than", count)
        items = items.cdr
    return items


@library.define("list-head", "take")
def list_head(run: Runtime, items: Value, count: int) -> Value:
    run.allocate(checked_count(count) * PAIR_BYTES)
    list_tail(run, items, count)
    head = []
    for _ in range(count):
        head.append(items.car)
        items = items.cdr
    return make_list(head)


def _pair_at(run: Runtime, items: Value, index: int) -> Pair:
    pair = list_tail(run, items, index)
    if type(pair) is not Pair:
        raise Fault(f"the length is {index}, so there is no index", index)
    return pair


@library.define("list-ref")
def list_ref(run: Runtime, items: Value, index: int) -> Value:
    return _pair_at(run, items, index).car


@library.define("list-set!")
def list_set(run: Runtime, items: Value, index: int, value: Value) -> Value:
    return set_car(_pair_at(run, items, index), value)


@library.define("last")
def last(run: Runtime, items: Pair) -> Value:
    return run.items(items)[-1]


def _pairs(run: Runtime, items: Value) -> Pair | None:
    """The next pair of a list being walked, or None at its end."""
    run.spend(1)
    if items is NIL:
        return None
    if type(items) is not Pair:
        raise Fault("expected a list, but it ends in", items)
    return items


def _key_of(entry: Value) -> Value:
    if type(entry) is not Pair:
        raise Fault("expected a list of pairs, but it holds", entry)
    return entry.car


@library.define("memv", "memq")
def memv(run: Runtime, wanted: Value, items: Value) -> Value:
    while (pair := _pairs(run, items)) and not eqv(wanted, pair.car):
        items = pair.cdr
    return pair or False


@library.define("assv", "assq")
def assv(run: Runtime, wanted: Value, entries: Value) -> Value:
    while (pair := _pairs(run, entries)) and not eqv(wanted, _key_of(pair.car)):
        entries = pair.cdr
    return pair.car if pair else False


def _find_pair(
    run: Runtime, wanted: Value, items: Value, same: Procedure | None, key: Callable[[Value], Value]
) -> Calls:
    while pair := _pairs(run, items):
        if ((yield same, [wanted, key(pair.car)]) if same else equal(run, wanted, key(pair.car))) is not False:
            return pair
        items = pair.cdr
    return False


@library.define("member")
def member(run: Runtime, wanted: Value, items: Value, same: Procedure | None = None) -> Calls:
    return (yield from _find_pair(run, wanted, items, same, lambda item: item))


@library.define("assoc")
def assoc(run: Runtime, wanted: Value, entries: Value, same: Procedure | None = None) -> Calls:
    pair = yield from _find_pair(run, wanted, entries, same, _key_of)
    return pair and pair.car


@library.define("delete")
def delete(run: Runtime, unwanted: Value, items: Value, same: Procedure | None = None) -> Calls:
    kept = []
    for item in run.items(items):
        if ((yield same, [unwanted, item]) if same else equal(run, unwanted, item)) is False:
            kept.append(item)
    return run.make_list(kept)


@library.define("delete-duplicates")
def delete_duplicates(run: Runtime, items: Value, same: Procedure | None = None) -> Calls:
    firsts: dict[object, Value] = {}
    # A census finds `firsts` through this generator, which is on the machine's stack.
    for item in run.items(items):
        for first in firsts.values() if same else ():
            if (yield same, [first, item]) is not False:
                break
        else:
            firsts.setdefault(len(firsts) if same else content_key(run, item), item)
    return run.make_list(list(firsts.values()))
