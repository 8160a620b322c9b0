"""Which elements of a segment match a selector?

The plan is made as it runs: start from the smallest set that an index gives, then narrow it by each test, cheapest
first. Sets are as in `joins`.
"""

from __future__ import annotations

import math
import time
from typing import TYPE_CHECKING

import numpy as np

from scova.columns.types import Ints, Mask
from scova.errors import Message, QueryTimeoutError
from scova.index.segment import Segment
from scova.query.selectors import AnyOf, Attribute, Contains, Has, NoneOf, Nth, Relation, Selector, Test
from scova.search.retrievers.structure import joins
from scova.search.retrievers.structure.attribute_column import AttributeColumn
from scova.search.retrievers.structure.element_index import ElementIndex
from scova.search.retrievers.structure.family import Family
from scova.search.retrievers.structure.outline import is_about_paths

if TYPE_CHECKING:
    from scova.query.tree import Text
    from scova.search.retrievers.words.occurrences import Occurrences

# The most values of an attribute whose elements are merged rather than tested one by one.
_FEW_VALUES = 16
# A join is narrowed by a second one only where one side is this many times the smaller.
_LOPSIDED = 4
# Climbing from one element costs about as much as this many binary searches, in one tag's tree and in the whole.
_CLIMB_COST = 2
_WHOLE_CLIMB_COST = 12


class Matcher:
    """For one query on one segment. `deadline` is a reading of `time.monotonic`."""

    def __init__(self, segment: Segment, deadline: float = math.inf) -> None:
        self._segment = segment
        self._tree = segment.elements
        self._index = segment.derived(ElementIndex)
        self._deadline = deadline
        self._occurrences: dict[Text, Occurrences] = {}
        self._attributes: dict[tuple[str | None, Attribute], tuple[AttributeColumn, Ints | None]] = {}

    def matches(self, selector: Selector, wanted: Mask | None) -> Ints:
        """The matching elements of the wanted pages; None wants them all."""
        return joins.on_pages(self._tree, self._find(selector), wanted)

    def count(self, selector: Selector, wanted: Mask | None) -> int:
        only_paths = bool(selector.tests) and all(map(is_about_paths, selector.tests))
        if only_paths and self._index.outline:
            return self._index.outline.count(selector, wanted)
        self._index.path_joins += only_paths
        return len(self.matches(selector, wanted))

    def containing(self, candidates: Ints, tag: str | None, descendants: Ints) -> Ints:
        """The candidates, which all have the tag, that have one of the descendants."""
        if family := self._family_to_climb(tag, len(descendants), len(candidates)):
            return self._within(family, candidates, family.around_elements(descendants))
        return joins.with_descendant(self._tree, candidates, descendants)

    def _family_to_climb(self, tag: str | None, starts: int, candidates: int) -> Family | None:
        """None if testing each candidate is quicker than climbing from so many starts."""
        if starts * _CLIMB_COST >= candidates:
            return None
        family = self._index.family(tag)
        return None if tag and family.elements is None and starts * _WHOLE_CLIMB_COST >= candidates else family

    def _within(self, family: Family, candidates: Ints, members: Ints) -> Ints:
        """The intersection of two subsets of a family."""
        size = self._tree.count if family.elements is None else len(family.elements)
        return members if len(candidates) == size else joins.intersection(candidates, members)

    def _find(self, selector: Selector) -> Ints:
        size, start = self._best_start(selector)
        if size == 0:
            return joins.NONE
        tag, tests = selector.tag, tuple(test for test in selector.tests if test is not start)
        if isinstance(start, AnyOf):
            elements = joins.union([self._find(_assuming(tag, option)) for option in start.options])
            return self._among(elements, Selector(tag, tests))
        return self._narrow(self._with_attribute(tag, start) if start else self._index.tagged(tag), tag, tests)

    def _among(self, candidates: Ints, selector: Selector, tag: str | None = None) -> Ints:
        """The candidates that match. `tag` is one that they are all known to have."""
        selector = _assuming(tag, selector)
        if len(candidates) > _LOPSIDED * self._best_start(selector)[0]:
            return joins.intersection(candidates, self._find(selector))
        if selector.tag is not None and selector.tag != tag:
            candidates = candidates[self._index.has_tag(candidates, selector.tag)]
        return self._narrow(candidates, selector.tag, selector.tests)

    def _best_start(self, selector: Selector) -> tuple[int, Attribute | AnyOf | None]:
        """The size of the smallest set known to hold every match, and the test that gives it, or None for the tag."""
        size = self._index.count_tagged(selector.tag)
        start: Attribute | AnyOf | None = None
        for test in selector.tests:
            if size and isinstance(test, Attribute | AnyOf) and (own := self._start_size(test, selector.tag)) < size:
                size, start = own, test
        return size, start

    def _start_size(self, test: Attribute | AnyOf, tag: str | None) -> int:
        if isinstance(test, AnyOf):
            return sum(self._best_start(_assuming(tag, option))[0] for option in test.options)
        column, values = self._attribute(tag, test)
        return column.count(values) if values is not None and len(values) <= _FEW_VALUES else len(column.owners)

    def _with_attribute(self, tag: str | None, test: Attribute) -> Ints:
        column, values = self._attribute(tag, test)
        if values is None:
            return column.owners
        return (
            column.elements(values) if len(values) <= _FEW_VALUES else column.owners[column.has(column.owners, values)]
        )

    def _narrow(self, candidates: Ints, tag: str | None, tests: tuple[Test, ...]) -> Ints:
        if len(tests) > 1 and len(candidates):
            tests = tuple(sorted(tests, key=lambda test: self._cost(test, len(candidates))))
        for test in tests:
            if not len(candidates):
                break
            self._check_time()
            candidates = self._passing(candidates, tag, test)
        return candidates

    def _cost(self, test: Test, candidates: int) -> int:
        """Roughly how many elements the test would touch. A join touches its smaller side, but several times."""
        if isinstance(test, Contains):
            return _LOPSIDED * min(len(self._found(test.text)), candidates)
        if isinstance(test, Has):
            return _LOPSIDED * min(self._best_start(test.relative)[0], candidates)
        return candidates * (2 * _LOPSIDED if isinstance(test, AnyOf | NoneOf) else 1)

    def _passing(self, candidates: Ints, tag: str | None, test: Test) -> Ints:
        tree = self._tree
        match test:
            case Attribute():
                column, values = self._attribute(tag, test)
                return candidates[column.has(candidates, values)]
            case Contains(text):
                found = self._found(text)
                if family := self._family_to_climb(tag, len(found), len(candidates)):
                    return self._within(family, candidates, family.around_text(found.start, found.end))
                return joins.with_text(tree, candidates, found.start, found.end.take)
            case Has():
                return self._having(candidates, tag, test)
            case AnyOf(options):
                return joins.union([self._among(candidates, option, tag) for option in options])
            case NoneOf(options):
                for option in options:
                    candidates = joins.difference(candidates, self._among(candidates, option, tag))
                return candidates
            case Nth():
                return self._nth(candidates, test)
        childless = candidates[tree.end.take(candidates) == candidates + 1]
        starts = tree.text_start.take(childless)
        lengths = tree.text_end.take(childless) - starts
        short = np.flatnonzero(lengths == 1)
        lengths[short] = ~self._segment.text.are_white_space(starts[short])
        return childless[lengths == 0]

    def _having(self, candidates: Ints, tag: str | None, test: Has) -> Ints:
        tree, relation, relative = self._tree, test.relation, test.relative
        relatives = self._best_start(relative)[0]
        if self._index.outline and len(candidates) < _LOPSIDED**2 * relatives and is_about_paths(test):
            return self._index.outline.passing(candidates, test)
        if relation is Relation.ANCESTOR:
            return joins.with_ancestor(tree, candidates, self._find(relative))
        if relation is Relation.PARENT:
            if relatives * _LOPSIDED < len(candidates):
                parents = self._find(relative)
                candidates = joins.with_ancestor(tree, candidates, parents)
                return candidates[joins.is_member(tree.parent.take(candidates), parents)]
            return candidates[self._each_matches(tree.parent.take(candidates), relative)]
        if relation is Relation.PREVIOUS_SIBLING:
            if relatives < len(candidates):
                following = joins.next_siblings(tree, self._find(relative))
                return joins.intersection(candidates, joins.as_set(following[following >= 0]))
            return candidates[self._each_matches(joins.previous_siblings(tree, candidates), relative)]
        if relation is Relation.NEXT_SIBLING:
            return candidates[self._each_matches(joins.next_siblings(tree, candidates), relative)]
        if relation is Relation.EARLIER_SIBLING or relation is Relation.LATER_SIBLING:
            return joins.with_sibling(tree, candidates, self._find(relative), later=relation is Relation.LATER_SIBLING)
        if len(candidates) * _LOPSIDED < relatives and (relative.tests or relation is Relation.CHILD):
            below = self._narrow(
                joins.with_ancestor(tree, self._index.tagged(relative.tag), candidates), relative.tag, relative.tests
            )
        else:
            below = self._find(relative)
        if relation is Relation.CHILD:
            return joins.intersection(candidates, joins.as_set(tree.parent.take(below)))
        return self.containing(candidates, tag, below)

    def _each_matches(self, elements: Ints, selector: Selector) -> Mask:
        """`elements` may be in any order, and hold repeats and -1."""
        passing = elements >= 0
        if selector.tag is not None:
            passing &= self._index.has_tag(elements, selector.tag)
        if selector.tests:
            rest = elements[passing]
            passing[passing] = joins.is_member(rest, self._narrow(joins.as_set(rest), selector.tag, selector.tests))
        return passing

    def _nth(self, candidates: Ints, test: Nth) -> Ints:
        tree = self._tree
        if test.among:
            counted = self._find(test.among)
            places = joins.places_among(tree, counted, from_end=test.from_end)
            return joins.intersection(candidates, counted[_in_series(places, test)])
        if test.of_type:
            tags = np.flatnonzero(np.bincount(tree.tags_of(candidates))).tolist()
            fitting = [
                tree.with_tag(tag)[_in_series(self._index.places_of_type(tag, test.from_end), test)] for tag in tags
            ]
            return joins.intersection(candidates, joins.union(fitting))
        if (test.step, test.offset) == (0, 1):
            if test.from_end:
                return candidates[joins.next_siblings(tree, candidates) < 0]
            parents = tree.parent.take(candidates)
            return candidates[(parents == candidates - 1) | (parents < 0)]
        return candidates[_in_series(self._index.places(candidates, from_end=test.from_end), test)]

    def _found(self, text: Text) -> Occurrences:
        if text not in self._occurrences:
            import scova.search.retrievers.words.occurrences as occurrences

            self._check_time()
            self._occurrences[text] = occurrences.find(self._segment, text, with_chrome=True)
        return self._occurrences[text]

    def _attribute(self, tag: str | None, test: Attribute) -> tuple[AttributeColumn, Ints | None]:
        """The column to test, and the values in it that pass."""
        if (known := self._attributes.get((tag, test))) is None:
            self._check_time()
            column = self._index.attribute(tag, test.name)
            known = self._attributes[tag, test] = column, column.values_passing(test)
        return known

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise QueryTimeoutError(Message("the structure search passed its time limit; use fewer or narrower tests"))


def _assuming(tag: str | None, selector: Selector) -> Selector:
    """With the tag, if it has none: one tag's elements and attributes are quicker to read than all."""
    return Selector(tag, selector.tests) if tag and not selector.tag else selector


def _in_series(places: Ints, series: Nth) -> Mask:
    if series.step == 0:
        return places == series.offset
    reached = places >= series.offset if series.step > 0 else places <= series.offset
    step = abs(series.step)
    return reached & (places - places // step * step == series.offset % step)
