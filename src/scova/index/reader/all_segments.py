"""How are all the segments of a snapshot read as one?

A page has one number across the snapshot: its segment's `base` plus its number there.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from scova.columns.recent import Recent, RecentShare
from scova.columns.strings import Labels
from scova.columns.types import Floats, Ints, Mask
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot, live_pages
from scova.index.views.view import View

if TYPE_CHECKING:
    from scova.index.reader.terms import Term

# A segment's base, shifted by this and added to a token's or a byte's number, sorts those across segments.
# Casting to 32 bits takes it off.
OFFSET_BITS = 32
# A process keeps the decoded postings of the terms asked for lately: up to twice so many, at 24 to 88 bytes each.
_RECENT_POSTINGS_PER_PAGE, _MIN_RECENT_POSTINGS = 3, 1_500_000
_FEW = 3  # up to one page in so many, picking them out is quicker than going through all
_SCRATCH_BYTES = 31 << 20  # glibc takes no notice of 32 MB or more


class AllSegments:
    """Get it with `snapshot.cached(AllSegments)`. Its columns have rows for a view's gaps too."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.segments, self.size = list(snapshot.segments), snapshot.page_count
        columns = self._columns = snapshot.shared(_PageColumns)
        self.lengths, self.tie_break = columns.lengths, columns.tie_break
        self.live: Mask | None
        self.recent_terms: Recent[Term]
        self.parts: ViewParts | None = None
        if isinstance(snapshot, View):
            self.live, self.recent_terms = snapshot.live, RecentShare(columns.recent_terms)
            self.live_count, self.live_length = columns.of_audiences.dot(snapshot.seen).tolist()
            self.parts = ViewParts(snapshot)
        else:
            self.live, self.recent_terms = snapshot.cached(live_pages), columns.recent_terms
            counted = self.lengths if self.live is None else self.lengths[self.live]
            self.live_count, self.live_length = len(counted), int(counted.sum())

    def segments_of(self, pages: Ints) -> list[Segment]:
        return [self.segments[number] for number in self._later_bases.searchsorted(pages, "right").tolist()]

    @cached_property
    def stretches(self) -> list[slice | Ints]:
        """Between them they hold every live page. A view that has few of the private pages skips the others."""
        if self.parts is None or self.live is None:
            return [slice(None)]
        live = self.live[(first := self.parts.public.size) :]
        return [slice(first), live.nonzero()[0] + first] if _FEW * np.count_nonzero(live) < len(live) else [slice(None)]

    def for_each_page(self, work_out: Callable[[slice | Ints], Floats], in_gaps: float) -> Floats:
        """`work_out` gives a new array for a stretch. The pages of no stretch get `in_gaps`."""
        if len(self.stretches) == 1:
            return work_out(self.stretches[0])
        (public, private), values = self.stretches, np.empty(self.size)
        values[public] = of_public = work_out(public)
        values[len(of_public) :] = in_gaps
        values[private] = work_out(private)
        return values

    @cached_property
    def _later_bases(self) -> Ints:
        return np.array([segment.base for segment in self.segments[1:]], np.int64)

    @cached_property
    def may_hide_forms(self) -> bool:
        return any(segment.postings.may_hide_forms for segment in self.segments)

    @cached_property
    def all_pages(self) -> Ints:
        return np.arange(self.size) if self.live is None else self.live.nonzero()[0]

    @cached_property
    def page_tokens(self) -> Ints:
        """Each page's first token plus its segment's offset, and then a number above them all."""
        return self._columns.page_tokens

    @cached_property
    def page_text(self) -> Ints:
        """The same for its first byte."""
        return self._columns.page_text

    @cached_property
    def is_list(self) -> Mask:
        """Whether each page is mostly a list of other pages."""
        return self._columns.is_list

    @cached_property
    def title_share(self) -> Floats:
        """How much of each page's title one token is."""
        return self._columns.title_share


class ViewParts:
    """A view's segments, by who shares the terms found in them: visitors, the views of all people, or nobody."""

    def __init__(self, view: View) -> None:
        self.public, self.has_all_public = view.public().cached(AllSegments), view.has_all_public
        # In order: whether a run of segments is a divided source's, and the run.
        self.private: list[tuple[bool, list[Segment]]] = []
        for source in view.private_sources:
            is_divided = source.id in view.all_audiences.divided
            if source.segments and (is_divided or not self.private or self.private[-1][0]):
                self.private.append((is_divided, []))
            if source.segments:
                self.private[-1][1].extend(source.segments)
        self.private_terms = view.shared(_room_for_terms)


class _PageColumns:
    def __init__(self, shared: Snapshot) -> None:
        # Once glibc has freed a block this large it keeps smaller ones, and a query's arrays cause no page faults.
        np.empty(_SCRATCH_BYTES, np.uint8)
        segments = self._segments = shared.segments
        # Per page: its tokens of content, and what decides between equal scores.
        self.lengths: Ints = _join(segment.weights.postings.page_length for segment in segments)
        self.tie_break: Floats = _join(segment.weights.postings.tie_break for segment in segments)
        self.recent_terms = _room_for_terms(shared)
        if shared.audiences is not None:
            sums = [np.bincount(shared.audiences, it, shared.audience_count) for it in (None, self.lengths)]
            # The pages of each audience, and their tokens.
            self.of_audiences = np.array(sums, np.int64)

    @cached_property
    def page_tokens(self) -> Ints:
        return self._bounds([segment.body.page_tokens for segment in self._segments])

    @cached_property
    def page_text(self) -> Ints:
        return self._bounds([segment.body.page_text for segment in self._segments])

    @cached_property
    def is_list(self) -> Mask:
        return _join(segment.weights.is_list for segment in self._segments).astype(np.bool_, copy=False)

    @cached_property
    def title_share(self) -> Floats:
        return 1 / np.maximum(_join(segment.weights.postings.title_length for segment in self._segments), 1)

    def _bounds(self, columns: list[Ints]) -> Ints:
        offsets = (np.int64(segment.base << OFFSET_BITS) for segment in self._segments)
        starts = (column[:-1] + offset for offset, column in zip(offsets, columns, strict=True))
        return _join([*starts, np.array([len(self.lengths) << OFFSET_BITS])])


def _room_for_terms(shared: Snapshot) -> "Recent[Term]":
    return Recent(max(_RECENT_POSTINGS_PER_PAGE * shared.page_count, _MIN_RECENT_POSTINGS))


def join_labels(columns: Sequence[Labels]) -> Labels:
    numbers: dict[str, int] = {}
    codes = [np.empty(0, np.intp)]
    for column in columns:
        renumbered = np.array([numbers.setdefault(name, len(numbers)) for name in column.names], np.intp)
        codes.append(renumbered[column.codes])
    return Labels(np.concatenate(codes), list(numbers))


def _join(columns: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate(list(columns) or [np.empty(0, np.int64)])
