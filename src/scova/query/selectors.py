"""What can be asked of an element?

CSS, the search box's `h2:ueda` and Scheme's `sdb:search` all build this tree. Its nodes are hashable.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from scova.query.tree import Text


@dataclass(frozen=True, slots=True)
class Selector:
    """An element with this tag (in lower case; None for any) that passes every test."""

    tag: str | None
    tests: tuple["Test", ...] = ()


@dataclass(frozen=True, slots=True)
class Attribute:
    """`operator` is one of CSS's (`=`, `~=`, `|=`, `^=`, `$=`, `*=`), or empty if the attribute need only be there."""

    name: str
    operator: str = ""
    value: str = ""
    ignore_case: bool = False


@dataclass(frozen=True, slots=True)
class Contains:
    """The element's range of text holds a whole occurrence of `text`, unstemmed."""

    text: "Text"


class Relation(Enum):
    ANCESTOR = auto()
    PARENT = auto()
    DESCENDANT = auto()
    CHILD = auto()
    PREVIOUS_SIBLING = auto()
    EARLIER_SIBLING = auto()
    NEXT_SIBLING = auto()
    LATER_SIBLING = auto()


@dataclass(frozen=True, slots=True)
class Has:
    """The element has such a relative: `ul > li` is an `li` that has a PARENT `ul`."""

    relation: Relation
    relative: Selector


@dataclass(frozen=True, slots=True)
class Nth:
    """The element's place among its siblings, from 1, is `step * n + offset` for some n >= 0.

    Only siblings with its own tag count if `of_type`, and only those that match `among` if that is given.
    """

    step: int
    offset: int
    from_end: bool = False
    of_type: bool = False
    among: Selector | None = None


@dataclass(frozen=True, slots=True)
class Empty:
    """No child element, and no text but white space."""


@dataclass(frozen=True, slots=True)
class AnyOf:
    options: tuple[Selector, ...]


@dataclass(frozen=True, slots=True)
class NoneOf:
    options: tuple[Selector, ...]


Test: TypeAlias = Attribute | Contains | Has | Nth | Empty | AnyOf | NoneOf


def any_of(options: list[Selector]) -> Selector:
    return options[0] if len(options) == 1 else Selector(None, (AnyOf(tuple(options)),))


def containing(*texts: str) -> tuple[Contains, ...]:
    """Each text as a phrase. A blank one asks for nothing."""
    if not texts:
        return ()
    from scova.query.terms import phrase

    return tuple(Contains(text) for text in map(phrase, texts) if text)


def with_tests(selector: Selector, *tests: Test) -> Selector:
    return Selector(selector.tag, selector.tests + tests)
