"""What does a row of the table of fields say?"""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from scova.fields.filters import FilterReader

if TYPE_CHECKING:
    from scova.indexing.parsed_page import ParsedPage


class Holds(Enum):
    """The sort of value, which decides how it is stored, counted, ordered and written as JSON."""

    # One of few distinct strings; "" if unknown.
    LABEL = auto()
    # Any number of labels, as `values.as_label` joins them. They give no order.
    LABELS = auto()
    # A string of the page's own; "" if unknown. It can have no facet.
    TEXT = auto()
    # A whole number; None if unknown.
    NUMBER = auto()
    # Seconds since 1970 UTC; None if unknown. Its facet counts years.
    TIME = auto()

    @property
    def is_string(self) -> bool:
        return self in (Holds.LABEL, Holds.LABELS, Holds.TEXT)


class Facet(NamedTuple):
    """`prefix` is the filter that keeps one of its values.

    `heading` is in English. `as_typed` turns a counted value into what the filter must be given.
    """

    name: str
    prefix: str
    heading: str
    as_typed: Callable[[str], str] = str
    # Its name in a search URL, if that is not `prefix`.
    parameter: str = ""


class Field(NamedTuple):
    """One fact about a page. A file found by name lacks it, unless `names.columns.columns_of` lists it."""

    name: str
    holds: Holds
    # Its value when a page is indexed. The source and the section have none: a snapshot knows those.
    of_page: Callable[["ParsedPage"], str | int | None] | None
    # What reads the value after each of its prefixes in a query.
    filters: Mapping[str, FilterReader] = MappingProxyType({})
    facet: Facet | None = None
    # Its name after `sort:`. Strings sort from A, and numbers and times from the greatest down.
    order: str = ""
    # For the description of the API.
    meaning: str = ""
    choices: tuple[str, ...] = ()
