"""Which elements with one tag have an attribute, or one of some values of it?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scova.columns.spans import group
from scova.columns.strings import Strings
from scova.columns.types import Ints, Mask
from scova.index.stored.elements import Elements
from scova.pages.attributes import AttributeTable
from scova.query.selectors import Attribute
from scova.search.retrievers.structure.attribute_values import SpanValues
from scova.search.retrievers.structure.joins import union


@dataclass(frozen=True, eq=False, repr=False)
class StartTags:
    """Some of a segment's distinct start tags, and where each is in `Elements.openings`."""

    numbers: Ints
    openings: Strings

    @cached_property
    def attributes(self) -> AttributeTable:
        return AttributeTable(self.openings)


class AttributeColumn:
    """One attribute of some `elements`, or of all if that is None. `start_tags` has at least theirs.

    `values` are what `values_passing` gave. Each part is made when first needed, so `[alt]` reads no value.
    """

    def __init__(self, tree: Elements, elements: Ints | None, start_tags: StartTags, name: str) -> None:
        self._tree, self._elements, self._data = tree, elements, start_tags.openings.data
        # HTML's names are stored in lower case, and SVG's as its standard spells them.
        found = [start_tags.attributes.named(spelling) for spelling in dict.fromkeys((name.lower(), name))]
        owner, start, end = map(np.concatenate, zip(*[(it.owner, it.start, it.end) for it in found], strict=True))
        order = np.argsort(start, kind="stable")
        self._starts, self._ends = start.take(order).astype(np.int32), end.take(order).astype(np.int32)
        self._openings = start_tags.numbers.take(owner.take(order))
        self._present = np.zeros(len(tree.openings), np.bool_)
        self._present[self._openings] = True

    def values_passing(self, test: Attribute) -> Ints | None:
        """None stands for any value. `test` names this attribute."""
        return self._values.passing(test) if test.operator else None

    def has(self, elements: Ints, values: Ints | None) -> Mask:
        openings = self._tree.opening.take(elements)
        if values is None:
            return self._present.take(openings)
        passing = np.zeros(len(self._values) + 1, np.bool_)
        passing[values] = True
        return passing.take(self._value.take(openings))

    def count(self, values: Ints) -> int:
        offsets = self._by_value[1]
        return int((offsets[1:].take(values) - offsets.take(values)).sum())

    def elements(self, values: Ints) -> Ints:
        """For a few values. With many, testing elements by `has` is quicker."""
        elements, offsets = self._by_value
        return union([elements[offsets.item(value) : offsets.item(value + 1)] for value in values.tolist()])

    @cached_property
    def owners(self) -> Ints:
        """The elements that have the attribute."""
        if self._elements is None:
            return np.flatnonzero(self._present.take(self._tree.opening)).astype(np.int32)
        return self._elements.compress(self.has(self._elements, None))

    @cached_property
    def _values(self) -> SpanValues:
        return SpanValues(self._data, self._starts, self._ends)

    @cached_property
    def _value(self) -> Ints:
        """Per start tag: the number of its value, or one past the last if it has none."""
        value = np.full(len(self._present), len(self._values), np.min_scalar_type(len(self._values)))
        value[self._openings] = self._values.numbers
        return value

    @cached_property
    def _by_value(self) -> tuple[Ints, Ints]:
        places, offsets = group(self._value.take(self._tree.opening.take(self.owners)), len(self._values))
        return self.owners.take(places), offsets
