"""Where does some punctuation stand in a text, at its ordinary width or at the full width of Chinese and Japanese?"""

from array import array
from weakref import WeakKeyDictionary

import numpy as np
from stringzilla import Str  # type: ignore[import-not-found]

from scova.columns.types import Bytes, Ints, Mask
from scova.indexes.segment import Segment

_SPACE = ord(" ")
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
# How the full-width forms begin in UTF-8.
_WIDE_LEADS = (b"\xef\xbc", b"\xef\xbd")
# Far enough below 0 to stay there, however long the mark.
_NOWHERE = -(1 << 40)

_has_wide_forms: WeakKeyDictionary[Segment, bool] = WeakKeyDictionary()


def past_mark(text: Bytes, starts: Ints, mark: str, *, spaced: bool = False) -> Ints:
    """Where the mark ends if it begins at each start, or else a negative number. `spaced` steps over white space."""
    for character in mark:
        if spaced:
            starts = starts + (text.take(starts, mode="clip") <= _SPACE)
        ends = np.full(len(starts), _NOWHERE)
        for form in _forms(character):
            np.add(starts, len(form), out=ends, where=_holds(text, starts, form))
        starts = ends
    return starts + (text.take(starts, mode="clip") <= _SPACE) if spaced else starts


def before_mark(text: Bytes, ends: Ints, mark: str) -> Ints:
    """Where the mark begins if it stops at each end, or else a negative number."""
    for character in reversed(mark):
        starts = np.full(len(ends), _NOWHERE)
        for form in _forms(character):
            np.copyto(starts, at := ends - len(form), where=_holds(text, at, form))
        ends = starts
    return ends


def find_mark(segment: Segment, mark: str) -> tuple[Ints, Ints]:
    """The starts, in order, and the ends of the mark in the segment's text."""
    text, (plain, *wide) = segment.pages.text, _forms(mark)
    if wide and segment not in _has_wide_forms:
        _has_wide_forms[segment] = any(lead in Str(text.data) for lead in _WIDE_LEADS)
    starts = find_bytes(text, plain)
    if not wide or not _has_wide_forms[segment]:
        return starts, starts + len(plain)
    starts = np.sort(np.concatenate([starts, find_bytes(text, wide[0])]), kind="stable")
    return starts, past_mark(text, starts, mark)


def find_bytes(data: Bytes, wanted: bytes) -> Ints:
    """Every start of these very bytes."""
    if len(wanted) == 1:
        return (data == wanted[0]).nonzero()[0]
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
