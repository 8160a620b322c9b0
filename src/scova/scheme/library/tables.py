"""Which procedures work on hash tables? They are those of SRFI 69."""

from scova.scheme.builtins import Builtin, Calls, Library
from scova.scheme.equality import content_key, identity_key
from scova.scheme.failures import Fault
from scova.scheme.runtime import Runtime
from scova.scheme.values import VOID, HashTable, Pair, Procedure, Value

_ENTRY_BYTES = 160
_BY_IDENTITY = {"equal?": False, "string=?": False, "eq?": True, "eqv?": True, "=": True, "char=?": True}

library = Library()
library.add("hash-table?", lambda value: type(value) is HashTable)


def _key(run: Runtime, table: HashTable, key: Value) -> object:
    return identity_key(key) if table.by_identity else content_key(run, key)


@library.define("make-hash-table")
def make_hash_table(same: Procedure | None = None) -> HashTable:
    name = "equal?" if same is None else same.name if type(same) is Builtin else ""
    if name not in _BY_IDENTITY:
        raise Fault(f"keys can be compared only by {', '.join(_BY_IDENTITY)}")
    return HashTable({}, _BY_IDENTITY[name])


@library.define("hash-table-set!")
def table_set(run: Runtime, table: HashTable, key: Value, value: Value) -> Value:
    run.allocate(_ENTRY_BYTES)
    table.entries[_key(run, table, key)] = (key, value)
    return VOID


@library.define("hash-table-ref")
def table_ref(run: Runtime, table: HashTable, key: Value, if_missing: Procedure | None = None) -> Calls:
    if entry := table.entries.get(_key(run, table, key)):
        return entry[1]
    if if_missing is None:
        raise Fault("the table has no key", key)
    return (yield if_missing, [])


@library.define("hash-table-ref/default")
def table_ref_default(run: Runtime, table: HashTable, key: Value, default: Value) -> Value:
    return table.entries.get(_key(run, table, key), (key, default))[1]


@library.define("hash-table-update!")
def table_update(
    run: Runtime, table: HashTable, key: Value, change: Procedure, if_missing: Procedure | None = None
) -> Calls:
    old = yield from table_ref(run, table, key, if_missing)
    return table_set(run, table, key, (yield change, [old]))


@library.define("hash-table-update!/default")
def table_update_default(run: Runtime, table: HashTable, key: Value, change: Procedure, default: Value) -> Calls:
    return table_set(run, table, key, (yield change, [table_ref_default(run, table, key, default)]))


@library.define("hash-table-delete!")
def table_delete(run: Runtime, table: HashTable, key: Value) -> Value:
    table.entries.pop(_key(run, table, key), None)
    return VOID


@library.define("hash-table-exists?", "hash-table-contains?")
def table_has(run: Runtime, table: HashTable, key: Value) -> bool:
    return _key(run, table, key) in table.entries


@library.define("hash-table-size", "hash-table-count")
def table_size(table: HashTable) -> int:
    return len(table.entries)


@library.define("hash-table-keys")
def table_keys(run: Runtime, table: HashTable) -> Value:
    return run.make_list([key for key, _ in table.entries.values()])


@library.define("hash-table-values")
def table_values(run: Runtime, table: HashTable) -> Value:
    return run.make_list([value for _, value in table.entries.values()])


@library.define("hash-table->alist")
def table_to_list(run: Runtime, table: HashTable) -> Value:
    run.spend(len(table.entries))
    return run.make_list([Pair(key, value) for key, value in table.entries.values()])


@library.define("alist->hash-table")
def list_to_table(run: Runtime, entries: Value, same: Procedure | None = None) -> HashTable:
    table = make_hash_table(same)
    with run.keeping(table):
        for entry in run.items(entries):
            if type(entry) is not Pair:
                raise Fault("expected a list of pairs, but it holds", entry)
            if not table_has(run, table, entry.car):
                table_set(run, table, entry.car, entry.cdr)
    return table


@library.define("hash-table-copy")
def table_copy(run: Runtime, table: HashTable) -> HashTable:
    run.allocate(len(table.entries) * _ENTRY_BYTES)
    return HashTable(dict(table.entries), table.by_identity)


@library.define("hash-table-walk", "hash-table-for-each")
def table_walk(run: Runtime, table: HashTable, visit: Procedure) -> Calls:
    for entry in table_copy(run, table).entries.values():
        yield visit, list(entry)
    return VOID


@library.define("hash-table-fold")
def table_fold(run: Runtime, table: HashTable, combine: Procedure, total: Value) -> Calls:
    for entry in table_copy(run, table).entries.values():
        total = yield combine, [*entry, total]
    return total
