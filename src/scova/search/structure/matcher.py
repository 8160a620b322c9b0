"""Which elements of a segment match a selector?

The plan is made as it runs: start from the smallest set that an index gives, then narrow it by each test, cheapest
first. Sets are as in `joins`.
"""

import math
import time

import numpy as np

from scova.columns.types import Ints, Mask
from scova.errors import QueryError
from scova.indexes.segment import Segment
from scova.query.selectors import AnyOf, Attribute, Contains, Has, NoneOf, Nth, Relation, Selector, Test
from scova.query.tree import Text
from scova.search import occurrences
from scova.search.occurrences import Occurrences
from scova.search.structure import joins
from scova.search.structure.element_index import element_index
from scova.search.structure.outline import is_about_paths

# The most values of an attribute whose elements are merged rather than tested one by one.
_FEW_VALUES = 16
# A join is narrowed by a second one only where one side is this many times the smaller.
_LOPSIDED = 4
# Climbing from one element costs about as much as this many binary searches.
_CLIMB_COST = 2
_SPACE = ord(" ")


class OutOfTime(QueryError):
    """The deadline of a structure search passed."""


class Matcher:
    """For one query on one segment. `deadline` is a reading of `time.monotonic`."""

    def __init__(self, segment: Segment, deadline: float = math.inf) -> None:
        self._segment = segment
        self._pages = segment.pages
        self._index = element_index(segment.body)
        self._deadline = deadline
        self._occurrences: dict[Text, Occurrences] = {}
        self._values: dict[Attribute, Ints] = {}

    def matches(self, selector: Selector, wanted: Mask | None) -> Ints:
        """The matching elements of the wanted pages; None wants them all."""
        if _only_paths(selector):
            self._index.note_path_question()
        return joins.on_pages(self._pages, self._find(selector), wanted)

    def count(self, selector: Selector, wanted: Mask | None) -> int:
        if self._index.outline and _only_paths(selector):
            return self._index.outline.count(selector, wanted)
        return len(self.matches(selector, wanted))

    def containing(self, candidates: Ints, tag: str | None, descendants: Ints) -> Ints:
        """The candidates, which all have the tag, that have one of the descendants."""
        if len(descendants) * _CLIMB_COST < len(candidates):
            return self._also(candidates, tag, self._index.family(tag).around_elements(descendants))
        return joins.with_descendant(self._pages, candidates, descendants)

    def _also(self, candidates: Ints, tag: str | None, others: Ints) -> Ints:
        """The intersection of two sets of elements with the tag."""
        return others if len(candidates) == self._index.count_tagged(tag) else joins.intersection(candidates, others)

    def _find(self, selector: Selector) -> Ints:
        size, start = self._best_start(selector)
        if size == 0:
            return joins.NONE
        if start is None:
            return self._narrow(self._index.tagged(selector.tag), selector.tag, selector.tests)
        if isinstance(start, AnyOf):
            elements = joins.union([self._find(option) for option in start.options])
        else:
            elements = self._with_attribute(start)
        return self._among(
            elements, Selector(selector.tag, tuple(test for test in selector.tests if test is not start))
        )

    def _among(self, candidates: Ints, selector: Selector, tag: str | None = None) -> Ints:
        """The candidates that match. `tag` is one that they are all known to have."""
        if len(candidates) > _LOPSIDED * self._best_start(selector)[0]:
            return joins.intersection(candidates, self._find(selector))
        if selector.tag is not None:
            candidates = candidates[self._index.has_tag(candidates, selector.tag)]
        return self._narrow(candidates, selector.tag or tag, selector.tests)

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
            return sum(self._best_start(option)[0] for option in test.options)
        values, column = self._values_passing(test), self._index.attribute(test.name)
        if len(values) <= _FEW_VALUES:
            return column.count(values)
        return len(column.owners) if tag is None else len(self._pages.opening)

    def _with_attribute(self, test: Attribute) -> Ints:
        values, column = self._values_passing(test), self._index.attribute(test.name)
        if len(values) <= _FEW_VALUES:
            return column.elements(values)
        return column.owners[column.has(column.owners, values)] if test.operator else column.owners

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
        pages = self._pages
        match test:
            case Attribute(name):
                return candidates[self._index.attribute(name).has(candidates, self._values_passing(test))]
            case Contains(text):
                found = self._found(text)
                if len(found) * _CLIMB_COST < len(candidates):
                    return self._also(candidates, tag, self._index.family(tag).around_text(found.start, found.end))
                return joins.with_text(pages, candidates, found.start, found.end)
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
        childless = candidates[pages.end.take(candidates) == candidates + 1]
        starts = pages.text_start.take(childless)
        lengths = pages.text_end.take(childless) - starts
        short = np.flatnonzero(lengths == 1)
        lengths[short] = pages.text.take(starts[short]) > _SPACE
        return childless[lengths == 0]

    def _having(self, candidates: Ints, tag: str | None, test: Has) -> Ints:
        pages, relation, relative = self._pages, test.relation, test.relative
        relatives = self._best_start(relative)[0]
        if self._index.outline and len(candidates) < _LOPSIDED**2 * relatives and is_about_paths(test):
            return self._index.outline.passing(candidates, test)
        if relation is Relation.ANCESTOR:
            return joins.with_ancestor(pages, candidates, self._find(relative))
        if relation is Relation.PARENT:
            if relatives * _LOPSIDED < len(candidates):
                parents = self._find(relative)
                candidates = joins.with_ancestor(pages, candidates, parents)
                return candidates[joins.is_member(pages.parent.take(candidates), parents)]
            return candidates[self._each_matches(pages.parent.take(candidates), relative)]
        if relation is Relation.PREVIOUS_SIBLING:
            if relatives < len(candidates):
                following = joins.next_siblings(pages, self._find(relative))
                return joins.intersection(candidates, joins.as_set(following[following >= 0]))
            return candidates[self._each_matches(self._index.previous_siblings.take(candidates), relative)]
        if relation is Relation.NEXT_SIBLING:
            return candidates[self._each_matches(joins.next_siblings(pages, candidates), relative)]
        if relation is Relation.EARLIER_SIBLING or relation is Relation.LATER_SIBLING:
            return joins.with_sibling(pages, candidates, self._find(relative), later=relation is Relation.LATER_SIBLING)
        if len(candidates) * _LOPSIDED < relatives and (relative.tests or relation is Relation.CHILD):
            below = self._narrow(
                joins.with_ancestor(pages, self._index.tagged(relative.tag), candidates), relative.tag, relative.tests
            )
        else:
            below = self._find(relative)
        if relation is Relation.CHILD:
            return joins.intersection(candidates, joins.as_set(pages.parent.take(below)))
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
        pages = self._pages
        if test.among:
            counted = self._find(test.among)
            places = joins.places_among(pages, counted, from_end=test.from_end)
            return joins.intersection(candidates, counted[_in_series(places, test)])
        if test.of_type:
            by_tag = self._segment.elements_by_tag
            tags = np.flatnonzero(np.bincount(self._index.tags_of(candidates))).tolist()
            fitting = [by_tag[tag][_in_series(self._index.places_of_type(tag, test.from_end), test)] for tag in tags]
            return joins.intersection(candidates, joins.union(fitting))
        if (test.step, test.offset) == (0, 1):
            if test.from_end:
                return candidates[joins.next_siblings(pages, candidates) < 0]
            parents = pages.parent.take(candidates)
            return candidates[(parents == candidates - 1) | (parents < 0)]
        places = self._index.places_from_end if test.from_end else self._index.places
        return candidates[_in_series(places.take(candidates), test)]

    def _found(self, text: Text) -> Occurrences:
        if text not in self._occurrences:
            self._check_time()
            self._occurrences[text] = occurrences.find(self._segment, text)
        return self._occurrences[text]

    def _values_passing(self, test: Attribute) -> Ints:
        if test not in self._values:
            self._check_time()
            self._values[test] = self._index.attribute(test.name).values_passing(test)
        return self._values[test]

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime("the structure search passed its time limit; use fewer or narrower tests")


def _only_paths(selector: Selector) -> bool:
    return bool(selector.tests) and all(map(is_about_paths, selector.tests))


def _in_series(places: Ints, series: Nth) -> Mask:
    if series.step == 0:
        return places == series.offset
    reached = places >= series.offset if series.step > 0 else places <= series.offset
    step = abs(series.step)
    return reached & (places - places // step * step == series.offset % step)
