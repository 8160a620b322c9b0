"""Which segments does a commit rewrite, and how are pages dealt into new ones?

Sizes are in bulk: a page's tokens, plus its elements, plus an eighth of its bytes of text. Building a segment takes
memory in proportion to its bulk, so the cap on bulk is what bounds a crawl's memory.
"""

import math
from array import array
from collections.abc import Iterable, Sequence

from scova.index.parsed.body import MAX_SEGMENT_PAGES
from scova.store.manifest import SegmentEntry

MIN_CAP, MAX_CAP = 5_000_000, 14_000_000
MAX_DEAD_SHARE = 0.25
# Without a bound, each update during a fast crawl would find more waiting than the last, and take longer.
MAX_EARLY_BULK = 50_000_000

# Less than this is not worth a worker of its own.
_MIN_SHARED_BULK = 1_500_000
_SEGMENTS_BEFORE_GROWING = 8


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
    """Cut rows of (id, bulk, part) into the ids of each segment, keeping parts whole."""
    hands: list[array[int]] = []
    dealt, previous_part = 0, None
    for page_id, bulk, part in rows:
        is_full = dealt >= bulk_each * len(hands) or len(hands[-1]) >= MAX_SEGMENT_PAGES // 2
        if not hands or (is_full and part != previous_part):
            hands.append(array("q"))
        hands[-1].append(page_id)
        dealt, previous_part = dealt + bulk, part
    return hands
