"""When are two values the same?"""

from fractions import Fraction

from scova.scheme.runtime import Runtime
from scova.scheme.values import Char, MutableString, Opaque, Pair, Symbol, Value

_BY_VALUE = {int, Fraction, str, Symbol, Char}


def eqv(left: Value, right: Value) -> bool:
    if left is right:
        return True
    kind = type(left)
    if kind is not type(right):
        return False
    return left == right if kind in _BY_VALUE else identity_key(left) == identity_key(right)


def equal(run: Runtime, left: Value, right: Value) -> bool:
    """Ends on circular values too: a couple met before is taken as equal, since a difference shows elsewhere."""
    pending = [(left, right)]
    met: set[tuple[int, int]] = set()
    while pending:
        left, right = pending.pop()
        kind = type(left)
        if left is right:
            continue
        if kind is Pair or kind is list:
            if type(right) is not kind or (kind is list and len(left) != len(right)):
                return False
            if (id(left), id(right)) not in met:
                met.add((id(left), id(right)))
                run.hold(len(met) * 32)
                run.spend(2 if kind is Pair else len(left))
                pending += (
                    ((left.cdr, right.cdr), (left.car, right.car)) if kind is Pair else zip(left, right, strict=True)
                )
        elif kind is str or kind is MutableString:
            run.scan(len(_plain(left)))
            if _plain(left) != _plain(right):
                return False
        elif not eqv(left, right):
            return False
    return True


def identity_key(value: Value) -> object:
    """A hashable stand-in, equal just where the values are `eqv?`. The value must outlive it."""
    kind = type(value)
    if kind in _BY_VALUE:
        return value
    if kind is float:
        return kind, repr(value)
    return kind, value.identity() if isinstance(value, Opaque) else id(value)


def content_key(run: Runtime, value: Value) -> object:
    """A hashable stand-in, equal just where the values are `equal?`."""
    if type(value) is not Pair and type(value) is not list:
        return identity_key(_plain(value))
    # Flat, in prefix order, because Python hashes nested tuples by unchecked recursion.
    key: list[object] = []
    pending = [value]
    while pending:
        value = pending.pop()
        run.spend(1)
        run.hold((len(key) + len(pending)) * 64)
        if type(value) is Pair:
            key.append(Pair)
            pending += (value.cdr, value.car)
        elif type(value) is list:
            key.append((list, len(value)))
            pending += value
        else:
            key.append(identity_key(_plain(value)))
    return tuple(key)


def _plain(value: Value) -> Value:
    return value.text if type(value) is MutableString else value
