"""Which elements does the search box's `h2:ueda` ask for?"""

import math

from scova.columns.types import Ints
from scova.index.segment import Segment
from scova.query.selectors import AnyOf, Contains, Has, NoneOf, Relation, Selector, Test
from scova.query.tree import And, Element, Node, Not, Or, Text, Title
from scova.search.retrievers.structure.matcher import Matcher


def elements_within(segment: Segment, node: Element, deadline: float = math.inf) -> Ints:
    """Ascending, and only those of live pages. `deadline` is a reading of `time.monotonic`."""
    return Matcher(segment, deadline).matches(selector_of(node), segment.live)


def selector_of(node: Element) -> Selector:
    around: tuple[Test, ...] = ()
    for tag in node.tags[:-1]:
        around = (Has(Relation.ANCESTOR, Selector(tag, around)),)
    return Selector(node.tags[-1], around + _tests(node.child))


def _tests(node: Node) -> tuple[Test, ...]:
    if isinstance(node, Text):
        return (Contains(node),)
    if isinstance(node, And):
        return tuple(test for child in node.children for test in _tests(child))
    if isinstance(node, Or):
        return (AnyOf(tuple(Selector(None, _tests(child)) for child in node.children)),)
    if isinstance(node, Not):
        return (NoneOf((Selector(None, _tests(node.child)),)),)
    inner = Element(("title",), node.child) if isinstance(node, Title) else node
    assert isinstance(inner, Element), "the parser keeps filters out of elements"
    # Every tag of the path must be inside the element being tested.
    tests = _tests(inner.child)
    for tag in reversed(inner.tags):
        tests = (Has(Relation.DESCENDANT, Selector(tag, tests)),)
    return tests
