"""How are all the segments of a snapshot read as one?

A page has one number across the snapshot: its segment's `base` plus its number there.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from scova.columns.recent import Recent
from scova.columns.strings import Labels
from scova.columns.types import Floats, Ints, Mask
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot

if TYPE_CHECKING:
    from scova.index.reader.terms import Term

# A segment's base, shifted by this and added to a token's or a byte's number, sorts those across segments.
# Casting to 32 bits takes it off.
OFFSET_BITS = 32
# A process keeps the decoded postings of the terms asked for lately: up to twice so many, at 24 to 88 bytes each.
_RECENT_POSTINGS_PER_PAGE, _MIN_RECENT_POSTINGS = 3, 600_000
_SCRATCH_BYTES = 31 << 20  # glibc takes no notice of 32 MB or more


class AllSegments:
    """Get it with `snapshot.cached(AllSegments)`."""

    def __init__(self, snapshot: Snapshot) -> None:
        # Once glibc has freed a block this large it keeps smaller ones, and a query's arrays cause no page faults.
        np.empty(_SCRATCH_BYTES, np.uint8)
        segments = self.segments = list(snapshot.segments)
        self._later_bases = np.array([segment.base for segment in segments[1:]], np.int64)
        self.size = sum(map(len, segments))
        self.live: Mask | None = None
        if any(segment.live is not None for segment in segments):
            self.live = _join(np.ones(len(s), bool) if s.live is None else s.live for s in segments)
        # Per page: its tokens of content, and what decides between equal scores.
        self.lengths: Ints = _join(segment.weights.postings.page_length for segment in segments)
        self.tie_break: Floats = _join(segment.weights.postings.tie_break for segment in segments)
        self.recent_terms: Recent[Term] = Recent(max(_RECENT_POSTINGS_PER_PAGE * self.size, _MIN_RECENT_POSTINGS))
        self.live_count = self.size if self.live is None else int(np.count_nonzero(self.live))

    def segments_of(self, pages: Ints) -> list[Segment]:
        return [self.segments[number] for number in self._later_bases.searchsorted(pages, "right").tolist()]

    @cached_property
    def may_hide_forms(self) -> bool:
        return any(segment.postings.may_hide_forms for segment in self.segments)

    @cached_property
    def all_pages(self) -> Ints:
        return np.arange(self.size) if self.live is None else self.live.nonzero()[0]

    @cached_property
    def page_tokens(self) -> Ints:
        """Each page's first token plus its segment's offset, and then a number above them all."""
        return self._bounds([segment.body.page_tokens for segment in self.segments])

    @cached_property
    def page_text(self) -> Ints:
        """The same for its first byte."""
        return self._bounds([segment.body.page_text for segment in self.segments])

    @cached_property
    def is_list(self) -> Mask:
        """Whether each page is mostly a list of other pages."""
        return _join(segment.weights.is_list for segment in self.segments).astype(np.bool_, copy=False)

    @cached_property
    def title_share(self) -> Floats:
        """How much of each page's title one token is."""
        return 1 / np.maximum(_join(segment.weights.postings.title_length for segment in self.segments), 1)

    def _bounds(self, columns: list[Ints]) -> Ints:
        offsets = (np.int64(segment.base << OFFSET_BITS) for segment in self.segments)
        starts = (column[:-1] + offset for offset, column in zip(offsets, columns, strict=True))
        return _join([*starts, np.array([self.size << OFFSET_BITS])])


def join_labels(columns: Sequence[Labels]) -> Labels:
    numbers: dict[str, int] = {}
    codes = [np.empty(0, np.intp)]
    for column in columns:
        renumbered = np.array([numbers.setdefault(name, len(numbers)) for name in column.names], np.intp)
        codes.append(renumbered[column.codes])
    return Labels(np.concatenate(codes), list(numbers))


def _join(columns: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate(list(columns) or [np.empty(0, np.int64)])
