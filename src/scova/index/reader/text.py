"""What does a segment's text say between two bytes, and where does some punctuation stand in it?

Punctuation lies in the gaps between tokens. An *edge* is a byte among the segment's distinct gaps, where a NUL stands
for the token on either side. A mark is found at its ordinary width, and at the full width of Chinese and Japanese.
"""

from array import array
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scova.columns.checked import Later
from scova.columns.compressed import CompressedBytes
from scova.columns.spans import ranges
from scova.columns.types import Bytes, Ints, Mask
from scova.index.postings.roles import BY_ZONE
from scova.index.stored.body import StoredBody

_SPACE = ord(" ")
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
# Far enough below 0 to stay there, however long the mark.
_NOWHERE = -(1 << 40)


@dataclass(frozen=True, eq=False, repr=False)
class Zones:
    # Per block: its Zone.
    of_blocks: CompressedBytes
    # Sorted ranges of text that are chrome whatever their block's zone.
    muted_start: Ints
    muted_end: Ints

    @cached_property
    def zones(self) -> Bytes:
        return self.of_blocks.decode()


class TextReader:
    def __init__(self, body: StoredBody, zones: Later[Zones]) -> None:
        self._body, self._text, self._zones, self._settings = body, body.text, zones, body.text.settings.value
        self._gaps = self._settings.gaps.data

    def between(self, start: int, end: int) -> str:
        return str(self._body.excerpts.between(start, end), "utf-8", "ignore")

    def are_white_space(self, offsets: Ints) -> Mask:
        """For each of these bytes of the text."""
        text = self._text
        if not len(offsets):
            return np.empty(0, np.bool_)
        pieces = (ends := text.all_ends()).searchsorted(offsets.astype(ends.dtype), "right")
        settings = text.settings_at(pieces)
        edges = (
            self._settings.gap_start.take(settings) + self._settings.size.take(settings) - ends.take(pieces) + offsets
        )
        return (edges < self._settings.gap_end.take(settings)) & (self._gaps.take(edges, mode="clip") <= _SPACE)

    def gap_starts(self, positions: Ints) -> Ints:
        """The edge at which the gap before each token starts. One more gap follows the last token."""
        return self._settings.gap_start.take(self._text.settings_at(positions))

    def gap_ends(self, positions: Ints) -> Ints:
        return self._settings.gap_end.take(self._text.settings_at(positions))

    def beside(self, starts: Ints, ends: Ints) -> tuple[Bytes, Bytes]:
        """The byte before each first edge, and that at each second. It is 0 for a token's."""
        return self._gaps.take(starts - 1), self._gaps.take(ends)

    def blocks_at(self, offsets: Ints) -> Ints:
        """The block that holds each byte, or else the next."""
        return self._body.blocks.value.end.searchsorted(offsets, "right")

    def block_roles(self, blocks: Ints) -> Bytes:
        return BY_ZONE.take(self._zones.value.zones.take(blocks, mode="clip"))

    def next_muted(self, offsets: Ints) -> Ints:
        """Where the first muted text that ends after each offset starts, or else where all text ends."""
        zones = self._zones.value
        return np.append(zones.muted_start, self._body.page_text[-1:])[zones.muted_end.searchsorted(offsets, "right")]

    def past_mark(self, starts: Ints, mark: str, *, spaced: bool = False) -> Ints:
        """The edge where the mark ends from each edge, or a negative number. `spaced` skips white space."""
        text = self._gaps
        for character in mark:
            if spaced:
                starts = starts + _is_space(text, starts)
            ends = np.full(len(starts), _NOWHERE)
            for form in _forms(character):
                np.add(starts, len(form), out=ends, where=_holds(text, starts, form))
            starts = ends
        return starts + _is_space(text, starts) if spaced else starts

    def before_mark(self, ends: Ints, mark: str) -> Ints:
        """The edge where the mark begins if it stops at each edge, or else a negative number."""
        text = self._gaps
        for character in reversed(mark):
            starts = np.full(len(ends), _NOWHERE)
            for form in _forms(character):
                np.copyto(starts, at := ends - len(form), where=_holds(text, at, form))
            ends = starts
        return ends

    def find_mark(self, mark: str) -> tuple[Ints, Ints, Ints]:
        """For each time that it stands in the text, in order: the token after its gap, and its two edges."""
        edges = np.sort(np.concatenate([find_bytes(self._gaps, form) for form in _forms(mark)]))
        first = edges.searchsorted(self._settings.gap_start)
        counts = edges.searchsorted(self._settings.gap_end) - first
        if not len(edges):
            return edges, edges, edges
        positions = self._text.positions_of((counts > 0).take(self._text.row_setting.whole()))
        settings = self._text.settings_at(positions)
        found = ranges(first.take(settings), counts := counts.take(settings))
        return positions.repeat(counts), edges.take(found), self.past_mark(edges, mark).take(found)


def find_bytes(data: Bytes, wanted: bytes) -> Ints:
    """Every start of these very bytes."""
    if len(wanted) == 1:
        return (data == wanted[0]).nonzero()[0]
    from stringzilla import Str  # type: ignore[import-not-found]

    find, starts = Str(data.data).find, array("q")
    at = find(wanted)
    while at >= 0:
        starts.append(at)
        at = find(wanted, at + 1)
    return np.frombuffer(starts, np.int64)


def _is_space(gaps: Bytes, edges: Ints) -> Mask:
    return gaps.take(edges, mode="clip") - np.uint8(1) < _SPACE


def _forms(mark: str) -> list[bytes]:
    return [form.encode(errors="replace") for form in dict.fromkeys((mark, mark.translate(_WIDE)))]


def _holds(data: Bytes, starts: Ints, wanted: bytes) -> Mask:
    fits = data.take(starts, mode="clip") == wanted[0]
    if np.count_nonzero(fits):
        fits &= (starts >= 0) & (starts <= len(data) - len(wanted))
        for offset in range(1, len(wanted)):
            fits &= data.take(starts + offset, mode="clip") == wanted[offset]
    return fits
