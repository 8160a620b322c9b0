"""Which procedures work on vectors?"""

from scova.scheme.builtins import Library, checked_count, checked_index, checked_range
from scova.scheme.runtime import Runtime
from scova.scheme.values import VOID, Value

_SLOT_BYTES = 8

library = Library()
library.add("vector?", lambda value: type(value) is list)
library.add("vector", lambda *items: list(items))
library.add("list->vector", lambda run, items: run.items(items))


@library.define("make-vector")
def make_vector(run: Runtime, count: int, fill: Value = 0) -> list[Value]:
    run.allocate(checked_count(count) * _SLOT_BYTES)
    return [fill] * count


@library.define("vector-length")
def vector_length(vector: list[Value]) -> int:
    return len(vector)


@library.define("vector-ref")
def vector_ref(vector: list[Value], index: int) -> Value:
    return vector[checked_index(index, len(vector))]


@library.define("vector-set!")
def vector_set(vector: list[Value], index: int, value: Value) -> Value:
    vector[checked_index(index, len(vector))] = value
    return VOID


@library.define("vector-copy")
def vector_copy(run: Runtime, vector: list[Value], start: int = 0, end: int | None = None) -> list[Value]:
    part = checked_range(start, end, len(vector))
    run.allocate((part.stop - start) * _SLOT_BYTES)
    return vector[part]


@library.define("vector->list")
def vector_to_list(run: Runtime, vector: list[Value], start: int = 0, end: int | None = None) -> Value:
    return run.make_list(vector_copy(run, vector, start, end))


@library.define("vector-copy!")
def overwrite(
    run: Runtime, target: list[Value], at: int, vector: list[Value], start: int = 0, end: int | None = None
) -> Value:
    items = vector_copy(run, vector, start, end)
    target[checked_range(at, at + len(items), len(target))] = items
    return VOID


@library.define("vector-fill!")
def vector_fill(run: Runtime, vector: list[Value], fill: Value, start: int = 0, end: int | None = None) -> Value:
    part = checked_range(start, end, len(vector))
    vector[part] = make_vector(run, part.stop - start, fill)
    return VOID


@library.define("vector-append")
def vector_append(run: Runtime, *vectors: list[Value]) -> list[Value]:
    run.allocate(sum(map(len, vectors)) * _SLOT_BYTES)
    return [item for vector in vectors for item in vector]
