"""Which values of an attribute pass a test such as `^=`?"""

import re
from functools import cached_property

import numpy as np

from scova.columns.spans import covered, intern_spans, offsets_of
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints
from scova.pages.attributes import unescape
from scova.query.selectors import Attribute
from scova.search.retrievers.structure.joins import NONE

_WHITE_SPACE = re.compile(rb"[ \t\n\r\f]")
_EDGE = rb"[^ \t\n\r\f\0]"
_SAMPLE_VALUES = 1_000


class SpanValues:
    """The values in ascending spans of stored start tags. `numbers` has the number of each span's value.

    Where most values repeat, as classes do, equal ones share a number and are tested once.
    """

    def __init__(self, data: Bytes, starts: Ints, ends: Ints) -> None:
        self.numbers, values = _numbered(data, starts, ends)
        self._text = b"\0" + values.data.tobytes()
        # Value `v` lies between the NULs at `_edges[v]` and `_edges[v + 1]`.
        self._edges = values.offsets.astype(np.int64)
        if b"&" in self._text:
            self._text = unescape(self._text.decode()).encode()
            self._edges = np.flatnonzero(np.frombuffer(self._text, np.uint8) == 0)

    def __len__(self) -> int:
        return len(self._edges) - 1

    def passing(self, test: Attribute) -> Ints:
        """Their numbers, ascending. `test` has an operator."""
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
        values = np.arange(len(self))
        for byte in wanted[::step]:
            places = places + step
            same = np.flatnonzero(data.take(places) == byte)
            if len(same) < len(values):
                values, places = values.take(same), places.take(same)
            if not len(values):
                break
        return values


def _numbered(data: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, Strings]:
    step = len(starts) // _SAMPLE_VALUES + 1
    sample, distinct = intern_spans(data, starts[::step], ends[::step])
    if 2 * len(distinct) <= len(sample):
        numbers, firsts = intern_spans(data, starts, ends)
        return numbers, Strings.from_spans(data, starts[firsts], ends[firsts])
    # Each value is taken with its closing quote, which makes room for its NUL.
    joined, offsets = data[covered(starts, ends + 1, len(data))], offsets_of(ends + 1 - starts)
    joined[offsets[1:] - 1] = 0
    return np.arange(len(starts)), Strings(joined, offsets)
