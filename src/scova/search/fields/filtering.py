"""Which pages or files pass a filter?"""

from collections.abc import Mapping, Sequence
from typing import Protocol, assert_never

import numpy as np

from scova.columns.types import Ints
from scova.fields.filters import (
    AddressFilter,
    Filter,
    LabelFilter,
    RangeFilter,
    SiteFilter,
    SourceFilter,
    UnknownFilter,
)
from scova.fields.values import value_key
from scova.search.fields.columns import Column, Passes
from scova.store.manifest import SourceEntry


class Filtered(Protocol):
    """The pages of a snapshot, or the entries of a name table. Addresses are percent-decoded and folded."""

    columns: Mapping[str, Column]
    sources: Sequence[SourceEntry]

    def on_host(self, site: SiteFilter, rows: Ints | None) -> Passes: ...

    def address_holds(self, pattern: str, whole_url: bool, rows: Ints | None) -> Passes: ...

    def path_starts(self, path: str, rows: Ints | None) -> Passes: ...


def passing(table: Filtered, node: Filter, rows: Ints | None) -> Passes:
    """None stands for all rows."""
    match node:
        case LabelFilter(field, labels):
            return table.columns[field].among(labels, rows)
        case RangeFilter(field, low, high):
            return table.columns[field].between(low, high, rows)
        case UnknownFilter(field):
            return table.columns[field].lacks_value(rows)
        case SourceFilter(name):
            ids = [it.id for it in table.sources if _answers_to(it, name)]
            return table.columns["source"].among(frozenset(ids), rows)
        case AddressFilter(pattern, whole_url):
            return table.address_holds(pattern, whole_url, rows)
        case SiteFilter():
            return _on_site(table, node, rows)
    assert_never(node)


def _answers_to(source: SourceEntry, name: str) -> bool:
    """A local source does not answer to its path, so that the path cannot be guessed at."""
    if name == source.id or ("://" in name and name == source.location):
        return True
    return bool(source.name) and value_key(name) == value_key(source.name)


def _on_site(table: Filtered, site: SiteFilter, rows: Ints | None) -> Passes:
    passes = table.on_host(site, rows)
    if not site.path.strip("/"):
        return passes
    if isinstance(passes, bool):
        return passes and table.path_starts(site.path, rows)
    passes[passes] = table.path_starts(site.path, np.flatnonzero(passes) if rows is None else rows[passes])
    return passes
