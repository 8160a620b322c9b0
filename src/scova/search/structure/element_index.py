"""What is worked out once about a segment's elements, and kept while the segment is in use?

Nothing here is stored, so indexing pays nothing for it; the first query that needs a column makes it.
"""

import weakref
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from scova.columns.types import Ints, Mask
from scova.indexes.body import Body
from scova.pages.attributes import AttributeTable
from scova.pages.model import Pages
from scova.search.structure import joins
from scova.search.structure.attribute_column import AttributeColumn
from scova.search.structure.family import Family
from scova.search.structure.outline import Outline

_KEPT_ATTRIBUTES = 16
_KEPT_PLACES = 16
_KEPT_FAMILIES = 32
# An outline costs as much as many joins, so a command that asks one question never makes it.
_JOINS_BEFORE_OUTLINE = 4
_by_body: dict[int, "ElementIndex"] = {}


def element_index(body: Body) -> "ElementIndex":
    """Snapshots share the bodies that a commit left alone, and so they share this."""
    if (index := _by_body.get(id(body))) is None:
        index = _by_body[id(body)] = ElementIndex(body)
        weakref.finalize(body, _by_body.pop, id(body), None)
    return index


class ElementIndex:
    """Its caches do not refer back to it, so that it lets go of the segment's files as soon as it is dropped."""

    def __init__(self, body: Body) -> None:
        self._pages = pages = body.pages
        by_tag = body.elements_by_tag
        tag_numbers: dict[str, list[int]] = {}
        for number, name in enumerate(pages.tag_names.tolist()):
            tag_numbers.setdefault(name.lower(), []).append(number)
        self._tag_numbers = tag_numbers
        self._tagged = tagged = {tag: joins.union([by_tag[n] for n in numbers]) for tag, numbers in tag_numbers.items()}
        self.family: Callable[[str | None], Family] = lru_cache(_KEPT_FAMILIES)(
            lambda tag: Family(pages, _everything(pages) if tag is None else tagged.get(tag, joins.NONE))
        )
        self.outline: Outline | None = None
        self._path_questions = 0
        table = lru_cache(1)(lambda: AttributeTable(pages.openings))
        self.attribute: Callable[[str], AttributeColumn] = lru_cache(_KEPT_ATTRIBUTES)(
            lambda name: AttributeColumn(pages, table(), name)
        )
        # For a tag's number and `from_end`: the place of each of its elements among its siblings with that tag.
        self.places_of_type: Callable[[int, bool], Ints] = lru_cache(_KEPT_PLACES)(
            lambda tag, from_end: joins.places_among(pages, by_tag[tag], from_end=from_end)
        )

    def note_path_question(self) -> None:
        """Make the outline once enough has been asked that it could have answered."""
        self._path_questions += 1
        if self._path_questions > _JOINS_BEFORE_OUTLINE and self.outline is None:
            self.outline = Outline(self._pages, self._tag_numbers)

    def tagged(self, tag: str | None) -> Ints:
        return self.family(None).elements if tag is None else self._tagged.get(tag, joins.NONE)

    def count_tagged(self, tag: str | None) -> int:
        return len(self._pages.opening) if tag is None else len(self.tagged(tag))

    def tags_of(self, elements: Ints) -> Ints:
        return self._pages.opening_tag.take(self._pages.opening.take(elements))

    def has_tag(self, elements: Ints, tag: str) -> Mask:
        wanted = np.zeros(len(self._pages.tag_names), np.bool_)
        wanted[self._tag_numbers.get(tag, [])] = True
        return wanted.take(self.tags_of(elements))

    @cached_property
    def places(self) -> Ints:
        """Per element: its place among its siblings, from 1."""
        return joins.places_among(self._pages, _everything(self._pages), from_end=False)

    @cached_property
    def places_from_end(self) -> Ints:
        return joins.places_among(self._pages, _everything(self._pages), from_end=True)

    @cached_property
    def previous_siblings(self) -> Ints:
        """Per element: the sibling before it, or -1."""
        elements = _everything(self._pages)
        previous = np.full(len(elements) + 1, -1, np.int32)
        previous[joins.next_siblings(self._pages, elements)] = elements
        return previous[:-1]


def _everything(pages: Pages) -> Ints:
    return np.arange(len(pages.opening), dtype=np.int32)
