"""Which elements of a segment have an attribute with a given kind of value?"""

import re
from functools import cached_property

import numpy as np

from scova.columns.spans import group, intern_spans
from scova.columns.strings import Strings
from scova.columns.types import Ints, Mask
from scova.pages.attributes import AttributeTable, unescape
from scova.pages.model import Pages
from scova.query.selectors import Attribute
from scova.search.structure.joins import NONE, union

_WHITE_SPACE = re.compile(rb"[ \t\n\r\f]")
_EDGE = rb"[^ \t\n\r\f\0]"


class AttributeColumn:
    """One attribute. Tests run on its distinct values, far fewer than the elements, and give their numbers."""

    def __init__(self, pages: Pages, table: AttributeTable, name: str) -> None:
        self._pages = pages
        # HTML's names are stored in lower case, and SVG's as its standard spells them.
        found = [table.named(spelling) for spelling in dict.fromkeys((name.lower(), name))]
        owner, start, end = map(np.concatenate, zip(*[(it.owner, it.start, it.end) for it in found], strict=True))
        numbers, firsts = intern_spans(pages.openings.data, start, end)
        values = Strings.from_spans(pages.openings.data, start[firsts], end[firsts])
        self._text = b"\0" + values.data.tobytes()
        if b"&" in self._text:
            self._text = unescape(self._text.decode()).encode()
        # Value `v` lies between the NULs at `_edges[v]` and `_edges[v + 1]`.
        self._edges = np.flatnonzero(np.frombuffer(self._text, np.uint8) == 0)
        self.size = len(values)
        # Per start tag: the number of its value, or `size` if it has none.
        self._value = np.full(len(pages.openings), self.size, np.min_scalar_type(self.size))
        self._value[owner] = numbers

    def values_passing(self, test: Attribute) -> Ints:
        """Ascending. `test` names this attribute."""
        if not test.operator:
            return np.arange(self.size)
        text, wanted = self._text, test.value.encode(errors="replace")
        if test.ignore_case:
            text, wanted = self._lower_text, wanted.lower()
        if test.operator == "=":
            return self._values_at(text, re.escape(b"\0" + wanted) + rb"(?=\0)")
        if test.operator == "|=":
            return self._values_at(text, re.escape(b"\0" + wanted) + rb"(?=[-\0])")
        if not wanted or (test.operator == "~=" and _WHITE_SPACE.search(wanted)):
            return NONE
        if test.operator == "*=":
            return self._values_at(text, re.escape(wanted) + rb"[^\0]*")
        if test.operator == "~=":
            # The literal comes first because only then does the engine scan for it quickly.
            return self._values_at(
                text, rb"%s(?<!%s.{%d})(?!%s)[^\0]*" % (re.escape(wanted), _EDGE, len(wanted), _EDGE)
            )
        return self._with_affix(text, wanted, at_end=test.operator == "$=")

    def has(self, elements: Ints, values: Ints) -> Mask:
        passing = np.zeros(self.size + 1, np.bool_)
        passing[values] = True
        return passing.take(self._value.take(self._pages.opening.take(elements)))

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
        return np.flatnonzero((self._value < self.size).take(self._pages.opening)).astype(np.int32)

    @cached_property
    def _by_value(self) -> tuple[Ints, Ints]:
        places, offsets = group(self._value.take(self._pages.opening.take(self.owners)), self.size)
        return self.owners.take(places), offsets

    @cached_property
    def _lower_text(self) -> bytes:
        return self._text.lower()

    def _values_at(self, text: bytes, pattern: bytes) -> Ints:
        starts = [match.start() for match in re.finditer(pattern, text)]
        return self._edges.searchsorted(starts, "right") - 1 if starts else NONE

    def _with_affix(self, text: bytes, wanted: bytes, *, at_end: bool) -> Ints:
        """The NUL beside a value that is too short ends its comparison."""
        data = np.frombuffer(text, np.uint8)
        places, step = (self._edges[1:], -1) if at_end else (self._edges[:-1], 1)
        values = np.arange(self.size)
        for byte in wanted[::step]:
            places = places + step
            same = np.flatnonzero(data.take(places) == byte)
            if len(same) < len(values):
                values, places = values.take(same), places.take(same)
            if not len(values):
                break
        return values
