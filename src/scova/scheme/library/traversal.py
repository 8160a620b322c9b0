"""Which procedures call a procedure on each item of a list, vector or string, or sort by one?"""

from collections.abc import Callable, Iterator

from scova.scheme.builtins import Calls, Library
from scova.scheme.failures import Fault
from scova.scheme.library.lists import append
from scova.scheme.library.strings import characters, string_of
from scova.scheme.runtime import Runtime
from scova.scheme.values import NIL, VOID, Pair, Procedure, Value, Values

library = Library()
Rows = Iterator[tuple[Value, ...]]


def _rows(run: Runtime, *lists: Value) -> Rows:
    """An item from each list at a time, until the shortest ends."""
    if len(lists) == 1:
        yield from zip(run.items(lists[0]))
        return
    while all(type(items) is Pair for items in lists):
        run.spend(len(lists))
        yield tuple(items.car for items in lists)
        lists = tuple(items.cdr for items in lists)
    for items in lists:
        if items is not NIL and type(items) is not Pair:
            raise Fault("expected a list, got", items)


def _results(procedure: Procedure, rows: Rows) -> Calls:
    results = []
    for row in rows:
        results.append((yield procedure, list(row)))
    return results


def _visit(procedure: Procedure, rows: Rows) -> Calls:
    for row in rows:
        yield procedure, list(row)
    return VOID


@library.define("map")
def map_(run: Runtime, procedure: Procedure, first: Value, *rest: Value) -> Calls:
    return run.make_list((yield from _results(procedure, _rows(run, first, *rest))))


@library.define("for-each")
def for_each(run: Runtime, procedure: Procedure, first: Value, *rest: Value) -> Calls:
    return (yield from _visit(procedure, _rows(run, first, *rest)))


@library.define("append-map")
def append_map(run: Runtime, procedure: Procedure, first: Value, *rest: Value) -> Calls:
    return append(run, *(yield from _results(procedure, _rows(run, first, *rest))))


@library.define("filter-map")
def filter_map(run: Runtime, procedure: Procedure, first: Value, *rest: Value) -> Calls:
    results = yield from _results(procedure, _rows(run, first, *rest))
    return run.make_list([result for result in results if result is not False])


@library.define("vector-map")
def vector_map(procedure: Procedure, first: list[Value], *rest: list[Value]) -> Calls:
    return (yield from _results(procedure, zip(first, *rest, strict=False)))


@library.define("vector-for-each")
def vector_for_each(procedure: Procedure, first: list[Value], *rest: list[Value]) -> Calls:
    return (yield from _visit(procedure, zip(first, *rest, strict=False)))


@library.define("string-map")
def string_map(run: Runtime, procedure: Procedure, first: str, *rest: str) -> Calls:
    return string_of(run, (yield from _results(procedure, zip(*map(characters, (first, *rest)), strict=False))))


@library.define("string-for-each")
def string_for_each(procedure: Procedure, first: str, *rest: str) -> Calls:
    return (yield from _visit(procedure, zip(*map(characters, (first, *rest)), strict=False)))


def _split(run: Runtime, test: Procedure, items: Value) -> Calls:
    passed: list[Value] = []
    failed: list[Value] = []
    for item in run.items(items):
        (failed if (yield test, [item]) is False else passed).append(item)
    return passed, failed


@library.define("filter")
def filter_(run: Runtime, test: Procedure, items: Value) -> Calls:
    return run.make_list((yield from _split(run, test, items))[0])


@library.define("remove")
def remove(run: Runtime, test: Procedure, items: Value) -> Calls:
    return run.make_list((yield from _split(run, test, items))[1])


@library.define("partition")
def partition(run: Runtime, test: Procedure, items: Value) -> Calls:
    return Values(list(map(run.make_list, (yield from _split(run, test, items)))))


@library.define("count")
def count(run: Runtime, test: Procedure, first: Value, *rest: Value) -> Calls:
    return sum(result is not False for result in (yield from _results(test, _rows(run, first, *rest))))


def _search(answer: Callable[[int, tuple[Value, ...], Value], Value]) -> Callable[..., Calls]:
    def search(run: Runtime, test: Procedure, first: Value, *rest: Value) -> Calls:
        for index, row in enumerate(_rows(run, first, *rest)):
            if (verdict := (yield test, list(row))) is not False:
                return answer(index, row, verdict)
        return False

    return search


library.add_each(
    _search,
    {
        "find": lambda index, row, verdict: row[0],
        "any": lambda index, row, verdict: verdict,
        "list-index": lambda index, row, verdict: index,
    },
)


@library.define("every")
def every(run: Runtime, test: Procedure, first: Value, *rest: Value) -> Calls:
    verdict = True
    for row in _rows(run, first, *rest):
        if (verdict := (yield test, list(row))) is False:
            break
    return verdict


@library.define("fold")
def fold(run: Runtime, combine: Procedure, total: Value, first: Value, *rest: Value) -> Calls:
    for row in _rows(run, first, *rest):
        total = yield combine, [*row, total]
    return total


@library.define("fold-left")
def fold_left(run: Runtime, combine: Procedure, total: Value, first: Value, *rest: Value) -> Calls:
    for row in _rows(run, first, *rest):
        total = yield combine, [total, *row]
    return total


@library.define("fold-right")
def fold_right(run: Runtime, combine: Procedure, total: Value, first: Value, *rest: Value) -> Calls:
    rows = []
    for row in _rows(run, first, *rest):
        rows.append(row)
    for row in reversed(rows):
        total = yield combine, [*row, total]
    return total


@library.define("reduce")
def reduce(run: Runtime, combine: Procedure, if_empty: Value, items: Value) -> Calls:
    if not run.items(items):
        return if_empty
    return (yield from fold(run, combine, items.car, items.cdr))


@library.define("sort", "list-sort", "vector-sort")
def sort(run: Runtime, sequence: Value, less: Value) -> Calls:
    """Schemes disagree on which argument comes first, and a procedure is never a sequence, so either may."""
    if isinstance(sequence, Procedure):
        sequence, less = less, sequence
    if not isinstance(less, Procedure):
        raise Fault("expected a procedure, got", less)
    if type(sequence) is list:
        return (yield from _merge_sort(run, sequence, less))
    return run.make_list((yield from _merge_sort(run, run.items(sequence), less)))


@library.define("sort!", "vector-sort!")
def sort_in_place(run: Runtime, sequence: Value, less: Value) -> Calls:
    ordered = yield from sort(run, sequence, less)
    target = less if isinstance(sequence, Procedure) else sequence
    if type(target) is list:
        target[:] = ordered
        return target
    pair = target
    for item in run.items(ordered):
        if type(pair) is Pair:
            pair.car, pair = item, pair.cdr
    return target


def _merge_sort(run: Runtime, items: list[Value], less: Procedure) -> Calls:
    """Stable. Python's own sort cannot pause to have a comparison made."""
    run.allocate(len(items) * 16)
    items = list(items)
    width = 1
    while width < len(items):
        merged = []
        for start in range(0, len(items), 2 * width):
            left, right = start, start + width
            left_end, right_end = min(right, len(items)), min(right + width, len(items))
            while left < left_end and right < right_end:
                if (yield less, [items[right], items[left]]) is False:
                    merged.append(items[left])
                    left += 1
                else:
                    merged.append(items[right])
                    right += 1
            merged += items[left:left_end] + items[right:right_end]
        items, width = merged, width * 2
    return items
