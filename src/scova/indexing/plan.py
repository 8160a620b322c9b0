"""Which segments does a commit rewrite, and how are pages dealt into new ones?

Sizes are in bulk: a page's tokens, plus its elements, plus an eighth of its bytes of text. Building a segment takes
memory in proportion to its bulk, so the cap on bulk is what bounds a crawl's memory.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from scova.index.parsed.body import MAX_SEGMENT_PAGES
from scova.indexing.reading import machine_of
from scova.store.manifest import SegmentEntry

MIN_CAP, MAX_CAP = 5_000_000, 14_000_000
MAX_DEAD_SHARE = 0.25
# Without a bound, each update during a fast crawl would find more waiting than the last, and take longer.
MAX_EARLY_BULK = 50_000_000

# Less than this is not worth a worker of its own.
_MIN_SHARED_BULK = 1_500_000
_SEGMENTS_BEFORE_GROWING = 8
_MAX_OVERFILL = 1.25


def bulk_cap(source_bulk: int) -> int:
    """Each segment adds a little to every query, so a larger source gets larger ones."""
    return min(max(source_bulk // _SEGMENTS_BEFORE_GROWING, MIN_CAP), MAX_CAP)


def live_bulk(segment: SegmentEntry) -> int:
    return segment.bulk * segment.live_pages // segment.pages


def to_rewrite(
    segments: Sequence[SegmentEntry], new_bulk: int, cap: int, *, final: bool, is_erasing: bool = False
) -> list[SegmentEntry]:
    """The segments to fold into the new ones. `is_erasing` takes every one that has a dead page.

    A small one joins when the new ones have reached half its size, so a page is rewritten a logarithmic number of
    times. At the end of a crawl, so do the small ones that it published along the way.
    """
    chosen = []
    for segment in sorted(segments, key=live_bulk):
        is_small = live_bulk(segment) < cap / 2 and segment.live_pages < MAX_SEGMENT_PAGES / 2
        is_due = live_bulk(segment) <= 2 * new_bulk or (final and not segment.settled)
        if (is_small and is_due) or segment.live_pages < segment.pages * (1 if is_erasing else 1 - MAX_DEAD_SHARE):
            chosen.append(segment)
            new_bulk += live_bulk(segment)
    return chosen


def segment_count(bulk: int, cap: int, workers: int) -> int:
    """Enough to stay under the cap, and to keep the workers evenly busy."""
    count = max(math.ceil(bulk / cap), min(workers, bulk // _MIN_SHARED_BULK), 1)
    return count if count <= workers else math.ceil(count / workers) * workers


def deal(rows: Iterable[tuple[int, int, str]], bulk_each: float) -> list["array[int]"]:
    """Cut rows of (id, bulk, part) into the ids of each segment, keeping parts whole.

    On a cluster, a segment is made of the parts that one machine has. Only what the machines have left over is mixed.
    """
    dealers = defaultdict[str, _Dealer](lambda: _Dealer(bulk_each))
    previous_part = None
    for page_id, bulk, part in rows:
        if part != previous_part:
            dealer, previous_part = dealers[machine_of(part)], part
            dealer.begin_part()
        dealer.add(page_id, bulk)
    # The machines take turns, so that the first few segments keep them all busy.
    hands = [hand for turn in zip_longest(*(it.hands[:-1] for it in dealers.values())) for hand in turn if hand]
    room = 0.0
    for dealer in sorted(dealers.values(), key=lambda it: it.last_bulk):
        if room < dealer.last_bulk or len(hands[-1]) + len(dealer.hands[-1]) > MAX_SEGMENT_PAGES // 2:
            hands.append(array("q"))
            room = bulk_each * _MAX_OVERFILL
        hands[-1] += dealer.hands[-1]
        room -= dealer.last_bulk
    return hands


class _Dealer:
    def __init__(self, bulk_each: float) -> None:
        self.hands: list[array[int]] = []
        self._bulk_each, self._dealt, self._dealt_before_last = bulk_each, 0, 0

    @property
    def last_bulk(self) -> int:
        return max(self._dealt - self._dealt_before_last, 1)

    def begin_part(self) -> None:
        if self._dealt >= self._bulk_each * len(self.hands) or len(self.hands[-1]) >= MAX_SEGMENT_PAGES // 2:
            self.hands.append(array("q"))
            self._dealt_before_last = self._dealt

    def add(self, page_id: int, bulk: int) -> None:
        self.hands[-1].append(page_id)
        self._dealt += bulk
