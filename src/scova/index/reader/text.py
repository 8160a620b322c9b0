"""What does a segment's text hold at some bytes, and where does some punctuation stand in it?

A mark is found at its ordinary width, and at the full width of Chinese and Japanese.
"""

from array import array
from functools import cached_property

import numpy as np

from scova.columns.types import Bytes, Ints, Mask
from scova.index.postings.roles import BY_ZONE, inside_identifier
from scova.pages.model import Pages

_SPACE = ord(" ")
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
# How the full-width forms begin in UTF-8.
_WIDE_LEADS = (b"\xef\xbc", b"\xef\xbd")
# Far enough below 0 to stay there, however long the mark.
_NOWHERE = -(1 << 40)


class TextReader:
    def __init__(self, pages: Pages, zones: Bytes, muted_start: Ints, muted_end: Ints) -> None:
        self._text, self._block_end, self._zones = pages.text, pages.block_end, zones
        self._muted_start, self._muted_end = muted_start, muted_end
        self.between = pages.text_between

    def bytes_at(self, offsets: Ints) -> Bytes:
        """An offset outside the text gives the nearest byte."""
        return self._text.take(offsets, mode="clip")

    def inside_identifier(self, starts: Ints, ends: Ints) -> Mask:
        return inside_identifier(self._text, starts, ends)

    def blocks_at(self, offsets: Ints) -> Ints:
        """The block that holds each byte, or else the next."""
        return self._block_end.searchsorted(offsets, "right")

    def block_roles(self, blocks: Ints) -> Bytes:
        return BY_ZONE.take(self._zones.take(blocks, mode="clip"))

    def next_muted(self, offsets: Ints) -> Ints:
        """Where the first muted text that ends after each offset starts, or else where all text ends."""
        return np.append(self._muted_start, [len(self._text)])[self._muted_end.searchsorted(offsets, "right")]

    def past_mark(self, starts: Ints, mark: str, *, spaced: bool = False) -> Ints:
        """Where the mark ends from each start, or a negative number if it is not there. `spaced` skips white space."""
        text = self._text
        for character in mark:
            if spaced:
                starts = starts + (text.take(starts, mode="clip") <= _SPACE)
            ends = np.full(len(starts), _NOWHERE)
            for form in _forms(character):
                np.add(starts, len(form), out=ends, where=_holds(text, starts, form))
            starts = ends
        return starts + (text.take(starts, mode="clip") <= _SPACE) if spaced else starts

    def before_mark(self, ends: Ints, mark: str) -> Ints:
        """Where the mark begins if it stops at each end, or else a negative number."""
        text = self._text
        for character in reversed(mark):
            starts = np.full(len(ends), _NOWHERE)
            for form in _forms(character):
                np.copyto(starts, at := ends - len(form), where=_holds(text, at, form))
            ends = starts
        return ends

    def find_mark(self, mark: str) -> tuple[Ints, Ints]:
        """The starts, in order, and the ends of the mark."""
        plain, *wide = _forms(mark)
        starts = find_bytes(self._text, plain)
        if not wide or not self._has_wide_forms:
            return starts, starts + len(plain)
        starts = np.sort(np.concatenate([starts, find_bytes(self._text, wide[0])]), kind="stable")
        return starts, self.past_mark(starts, mark)

    @cached_property
    def _has_wide_forms(self) -> bool:
        from stringzilla import Str  # type: ignore[import-not-found]

        return any(lead in Str(self._text.data) for lead in _WIDE_LEADS)


def find_bytes(data: Bytes, wanted: bytes) -> Ints:
    """Every start of these very bytes."""
    if len(wanted) == 1:
        return (data == wanted[0]).nonzero()[0]
    from stringzilla import Str

    find, starts = Str(data.data).find, array("q")
    at = find(wanted)
    while at >= 0:
        starts.append(at)
        at = find(wanted, at + 1)
    return np.frombuffer(starts, np.int64)


def _forms(mark: str) -> list[bytes]:
    return [form.encode(errors="replace") for form in dict.fromkeys((mark, mark.translate(_WIDE)))]


def _holds(data: Bytes, starts: Ints, wanted: bytes) -> Mask:
    fits = data.take(starts, mode="clip") == wanted[0]
    if np.count_nonzero(fits):
        fits &= (starts >= 0) & (starts <= len(data) - len(wanted))
        for offset in range(1, len(wanted)):
            fits &= data.take(starts + offset, mode="clip") == wanted[offset]
    return fits
