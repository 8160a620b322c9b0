"""What is worked out once about a segment's elements, and kept while the segment is in use?

Nothing here is stored, so indexing pays nothing for it; the first query that needs a column makes it.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property, lru_cache

import numpy as np

from scova.columns.types import Ints, Mask
from scova.index.stored.elements import Elements
from scova.search.retrievers.structure import joins
from scova.search.retrievers.structure.attribute_column import AttributeColumn, StartTags
from scova.search.retrievers.structure.family import Family
from scova.search.retrievers.structure.outline import PathOutline

_KEPT_ATTRIBUTES = 32
_KEPT_START_TAGS = 8
_KEPT_PLACES = 16
_KEPT_FAMILIES = 32
# A family or the outline costs as much as many joins, so a command that asks a question or two never makes one.
_JOINS_BEFORE_MAKING = 3
# Copying some start tags, or picking out some siblings, costs about this many times as much as reading them in place.
_PICKING_COST = 4


class ElementIndex:
    """Get it with `segment.derived(ElementIndex)`.

    Its caches do not refer back to it, so that it lets go of the segment's files as soon as it is dropped.
    """

    def __init__(self, tree: Elements) -> None:
        self._tree = tree
        tag_numbers: dict[str, list[int]] = {}
        for number, name in enumerate(tree.tag_names.tolist()):
            tag_numbers.setdefault(name.lower(), []).append(number)
        self._tag_numbers = tag_numbers
        self._tagged = tagged = cache(lambda tag: joins.union([tree.with_tag(number) for number in tag_numbers[tag]]))
        self._family: Callable[[str | None], Family] = lru_cache(_KEPT_FAMILIES)(
            lambda tag: Family(tree, None if tag is None else tagged(tag))
        )
        self._family_questions: Counter[str] = Counter()
        self.outline: PathOutline | None = None
        self.path_joins = 0  # The counts that the outline could have given.
        all_tags = lru_cache(1)(lambda: StartTags(np.arange(len(tree.openings), dtype=np.int32), tree.openings))
        start_tags = lru_cache(_KEPT_START_TAGS)(lambda tag: _own_start_tags(tree, tag_numbers.get(tag)) or all_tags())
        # For a tag, or None for any, and the attribute's name.
        self.attribute: Callable[[str | None, str], AttributeColumn] = lru_cache(_KEPT_ATTRIBUTES)(
            lambda tag, name: AttributeColumn(tree, None if tag is None else tagged(tag), start_tags(tag), name)
        )
        # For `from_end`: each element's place among its siblings, or 0 until it is asked for.
        self._places = lru_cache(2)(lambda from_end: np.zeros(tree.count, np.int32))
        # For a tag's number and `from_end`: the place of each of its elements among its siblings with that tag.
        self.places_of_type: Callable[[int, bool], Ints] = lru_cache(_KEPT_PLACES)(
            lambda tag, from_end: joins.places_among(tree, tree.with_tag(tag), from_end=from_end)
        )

    def make_outline_if_due(self) -> bool:
        if is_due := self.outline is None and self.path_joins > _JOINS_BEFORE_MAKING:
            self.outline = PathOutline(self._tree, self._tag_numbers)
        return is_due

    def family(self, tag: str | None) -> Family:
        """That of the tag once it has been wanted often enough, and until then that of all elements."""
        if tag is None:
            return self._family(None)
        self._family_questions[tag] += 1
        return self._family(tag if self._family_questions[tag] > _JOINS_BEFORE_MAKING else None)

    def tagged(self, tag: str | None) -> Ints:
        if tag is None:
            return self._everything
        return self._tagged(tag) if tag in self._tag_numbers else joins.NONE

    def count_tagged(self, tag: str | None) -> int:
        return self._tree.count if tag is None else len(self.tagged(tag))

    def has_tag(self, elements: Ints, tag: str) -> Mask:
        wanted = np.zeros(len(self._tree.tag_names), np.bool_)
        wanted[self._tag_numbers.get(tag, [])] = True
        return wanted.take(self._tree.tags_of(elements))

    def places(self, elements: Ints, *, from_end: bool) -> Ints:
        """Each one's place among its siblings, from 1."""
        tree, column = self._tree, self._places(from_end)
        if (places := column.take(elements)).all():
            return places
        unknown = elements[places == 0]
        few = len(unknown) * _PICKING_COST < len(column)
        siblings = joins.and_siblings(tree, unknown) if few else self._everything
        column[siblings] = joins.places_among(tree, siblings, from_end=from_end)
        return column.take(elements)

    @cached_property
    def _everything(self) -> Ints:
        return np.arange(self._tree.count, dtype=np.int32)


def _own_start_tags(tree: Elements, tags: list[int] | None) -> StartTags | None:
    """None if it is quicker to read the start tags of all elements."""
    if tags is None:
        return None
    numbers, size = tree.openings_with(tags)
    return StartTags(numbers, tree.openings.take(numbers)) if size * _PICKING_COST < len(tree.openings.data) else None
