"""How are the values of one field tested, counted and ordered? A row is a page or an entry of a name table."""

from collections import defaultdict
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from scova.columns.blocked import Blocked
from scova.columns.spans import offsets_of, ranges
from scova.columns.strings import Labels
from scova.columns.types import Ints, Mask
from scova.fields.filters import UNBOUNDED
from scova.fields.table import ALPHABETICAL_ORDERS, FIELD_NAMED
from scova.fields.values import value_key
from scova.query.tree import Query
from scova.text.fold import fold_text

# One answer for each row, or one for all.
Passes: TypeAlias = Mask | bool

# The key of an unknown number, in either direction.
LAST_KEY = UNBOUNDED
_LAST_STRING = "\U0010ffff"


class Column:
    """A column does what suits its sort of value. Where `rows` may be None, that stands for all of them."""

    def among(self, labels: frozenset[str], rows: Ints | None) -> Passes:
        """`labels` are folded."""
        raise NotImplementedError

    def between(self, low: int, high: int, rows: Ints | None) -> Passes:
        raise NotImplementedError

    def lacks_value(self, rows: Ints | None) -> Passes:
        raise NotImplementedError

    def counts(self, rows: Ints) -> dict[str, int]:
        """How many of the rows have each known value, leaving out those that none has."""
        raise NotImplementedError

    def sort_keys(self, rows: Ints, reverse: bool) -> Ints:
        """They ascend in the order asked for, and unknown values come last either way."""
        raise NotImplementedError

    def merge_keys(self, rows: Ints, reverse: bool) -> list[Any]:
        """Keys that compare with those of another table. They ascend too, unless `keys_descend`."""
        keys: list[int] = self.sort_keys(rows, reverse).tolist()
        return keys

    def first(self, rows: Ints, count: int, reverse: bool) -> Ints:
        """The places among `rows` of the first `count`, as `least` gives them."""
        return least(self.sort_keys(rows, reverse), count)


class LabelColumn(Column):
    """Row `i` is `names[codes[i]]`, and unknown if that is empty."""

    def __init__(self, codes: Ints | Blocked, names: list[str]) -> None:
        self._codes, self._names = codes, names

    def among(self, labels: frozenset[str], rows: Ints | None) -> Passes:
        wanted = [code for label in labels if label in self._codes_of for code in self._codes_of[label]]
        codes = at_rows(self._codes, rows)
        if len(wanted) == 1:
            is_equal: Mask = codes == wanted[0]
            return is_equal
        is_wanted = np.zeros(len(self._names), np.bool_)
        is_wanted[wanted] = True
        return is_wanted.take(codes)

    def lacks_value(self, rows: Ints | None) -> Passes:
        return np.array([not name for name in self._names], np.bool_).take(at_rows(self._codes, rows))

    def counts(self, rows: Ints) -> dict[str, int]:
        names = self._names
        if len(names) == 1:
            return {names[0]: len(rows)} if names[0] and len(rows) else {}
        by_code = np.bincount(self._codes.take(rows))
        counts = by_code.data
        return {names[code]: counts[code] for code in by_code.nonzero()[0].tolist() if names[code]}

    def sort_keys(self, rows: Ints, reverse: bool) -> Ints:
        ranks = self._ranks.take(self._codes.take(rows))
        return np.where(ranks == LAST_KEY, LAST_KEY, -ranks) if reverse else ranks

    def merge_keys(self, rows: Ints, reverse: bool) -> list[Any]:
        return [_string_key(self._names[code], reverse) for code in self._codes.take(rows).tolist()]

    @cached_property
    def _codes_of(self) -> dict[str, list[int]]:
        """The known names that fold to each label."""
        codes = defaultdict(list)
        for code, name in enumerate(self._names):
            if name:
                codes[fold_text(name)].append(code)
        return dict(codes)

    @cached_property
    def _ranks(self) -> Ints:
        """Of each name, in alphabetical order. Names that fold alike have one rank."""
        folded = [fold_text(name) for name in self._names]
        rank_of = {label: rank for rank, label in enumerate(sorted(set(folded)))}
        pairs = zip(self._names, folded, strict=True)
        return np.array([rank_of[label] if name else LAST_KEY for name, label in pairs], np.int64)


class LabelsColumn(Column):
    """Each label lists a row's values, a line each. Those with one key are one value, as most counted rows spell it."""

    def __init__(self, labels: Labels) -> None:
        self.lists = labels.codes
        spellings: dict[str, int] = {}
        lists = [[spellings.setdefault(it, len(spellings)) for it in _values_in(label)] for label in labels.names]
        self._spellings, self._keys = list(spellings), list(map(value_key, spellings))
        self._codes_of = defaultdict[str, list[int]](list)
        for code, key in enumerate(self._keys):
            self._codes_of[key].append(code)
        self._lengths = np.array([len(codes) for codes in lists], np.intp)
        self._starts = offsets_of(self._lengths)
        self._members = np.array([code for codes in lists for code in codes], np.intp)
        # Where no row has two values, they are counted as quickly as any label. A row with none has the last code.
        self._single = None
        if self._lengths.max(initial=0) <= 1:
            self._single = np.array([codes[0] if codes else len(spellings) for codes in lists], np.intp).take(
                labels.codes
            )

    def among(self, labels: frozenset[str], rows: Ints | None) -> Passes:
        wanted = [code for label in labels for code in self._codes_of.get(label, ())]
        has_wanted = np.zeros(len(self._lengths), np.bool_)
        has_wanted[self._starts.searchsorted(np.flatnonzero(np.isin(self._members, wanted)), "right") - 1] = True
        return has_wanted.take(at_rows(self.lists, rows))

    def counts(self, rows: Ints) -> dict[str, int]:
        if not self._spellings:
            return {}
        if self._single is not None:
            by_code = np.bincount(self._single.take(rows))[: len(self._spellings)]
        else:
            lists = self.lists.take(rows)
            by_code = np.bincount(self._members.take(ranges(self._starts.take(lists), self._lengths.take(lists))))
        present = by_code.nonzero()[0]
        found = zip(present.tolist(), by_code.take(present).tolist(), strict=True)
        if len(self._codes_of) == len(self._keys):
            return {self._spellings[code]: count for code, count in found}
        counts, shown = defaultdict[str, int](int), dict[str, str]()
        for code, count in sorted(found, key=lambda it: (-it[1], self._spellings[it[0]])):
            counts[shown.setdefault(self._keys[code], self._spellings[code])] += count
        return dict(counts)


def _values_in(label: str) -> list[str]:
    by_key: dict[str, str] = {}
    for value in label.split("\n"):
        if key := value_key(value):
            by_key.setdefault(key, value)
    return list(by_key.values())


class NumberColumn(Column):
    def __init__(self, values: Ints | Blocked, unknown: int) -> None:
        self.values, self._unknown = values, unknown
        # `unknown` lies above or below every known value, so leaving it out of a range costs no pass over the rows.
        self._known = (unknown + 1, UNBOUNDED + 1) if unknown < 0 else (-UNBOUNDED, unknown)

    def between(self, low: int, high: int, rows: Ints | None) -> Passes:
        values = at_rows(self.values, rows)
        return (values >= max(low, self._known[0])) & (values < min(high, self._known[1]))

    def lacks_value(self, rows: Ints | None) -> Passes:
        return at_rows(self.values, rows) == self._unknown

    def counts(self, rows: Ints) -> dict[str, int]:
        values, counts = np.unique(self.values.take(rows), return_counts=True)
        pairs = zip(values.tolist(), counts.tolist(), strict=True)
        return {str(value): count for value, count in pairs if value != self._unknown}

    def sort_keys(self, rows: Ints, reverse: bool) -> Ints:
        values = self.values.take(rows).astype(np.int64, copy=False)
        return np.where(values == self._unknown, LAST_KEY, values if reverse else -values)


class SameLabel(Column):
    """Every row has this label, which is folded already. An empty one is unknown."""

    def __init__(self, label: str) -> None:
        self._label = label

    def among(self, labels: frozenset[str], rows: Ints | None) -> Passes:
        return bool(self._label) and self._label in labels

    def lacks_value(self, rows: Ints | None) -> Passes:
        return not self._label

    def counts(self, rows: Ints) -> dict[str, int]:
        return {self._label: len(rows)} if self._label and len(rows) else {}

    def sort_keys(self, rows: Ints, reverse: bool) -> Ints:
        return np.full(len(rows), LAST_KEY)

    def merge_keys(self, rows: Ints, reverse: bool) -> list[Any]:
        return [_string_key(self._label, reverse)] * len(rows)


class UnknownNumber(SameLabel):
    def __init__(self) -> None:
        super().__init__("")

    def between(self, low: int, high: int, rows: Ints | None) -> Passes:
        return False

    def merge_keys(self, rows: Ints, reverse: bool) -> list[Any]:
        return [LAST_KEY] * len(rows)


def unknown_columns() -> dict[str, Column]:
    """For each field, the column of a table that lacks it. The owner's fields hold labels."""
    numbers = {name: UnknownNumber() for name, field in FIELD_NAMED.items() if not field.holds.is_string}
    return defaultdict[str, Column](lambda: SameLabel(""), numbers)


def at_rows(column: Ints | Blocked, rows: Ints | None) -> Ints:
    if rows is None:
        return column.whole() if isinstance(column, Blocked) else column
    return column.take(rows)


def keys_descend(query: Query) -> bool:
    """A string cannot be negated, so its merge keys run backwards in a reversed order."""
    return query.reverse and query.sort in ALPHABETICAL_ORDERS


def least(keys: Any, count: int) -> Ints:
    """The places of the `count` least keys, the earliest among equals. Equal keys stay in order, others need not."""
    if len(keys) <= count:
        return np.arange(len(keys))
    bound = np.partition(keys, count - 1)[count - 1]
    below = np.flatnonzero(keys < bound)
    return np.concatenate([below, np.flatnonzero(keys == bound)[: count - len(below)]])


def _string_key(name: str, reverse: bool) -> str:
    return fold_text(name) if name or reverse else _LAST_STRING
