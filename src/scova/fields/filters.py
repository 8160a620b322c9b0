"""What can a filter ask of a page or file? These are leaves of the query tree."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

# The open end of a range; it fits an int64, and so does its negative.
UNBOUNDED = 2**62


@dataclass(frozen=True, slots=True)
class LabelFilter:
    """The field's value, folded by `fold_text`, is one of `labels`."""

    field: str
    labels: frozenset[str]


@dataclass(frozen=True, slots=True)
class RangeFilter:
    """`low <= value < high`, for a number or a time. An unknown value never matches."""

    field: str
    low: int
    high: int


@dataclass(frozen=True, slots=True)
class UnknownFilter:
    """The field has no value, so its facet does not count the row."""

    field: str


@dataclass(frozen=True, slots=True)
class AddressFilter:
    """`pattern` occurs in the percent-decoded URL, or in its path alone. Both are folded. It may hold wildcards."""

    pattern: str
    whole_url: bool


@dataclass(frozen=True, slots=True)
class SiteFilter:
    """The URL's host is `host` or under it, on `port` if one is given, and its decoded path starts with `path`."""

    host: str
    port: int | None = None
    path: str = ""


@dataclass(frozen=True, slots=True)
class SourceFilter:
    """The source has this id or location."""

    source: str


Filter: TypeAlias = LabelFilter | RangeFilter | UnknownFilter | AddressFilter | SiteFilter | SourceFilter
# From a field's name and the value typed to a filter, or to several of which any may pass.
FilterReader: TypeAlias = Callable[[str, str], Filter | list[Filter]]
