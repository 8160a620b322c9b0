"""What does a search see of one immutable batch of pages?

A segment is up to three files: its body, made once; its weights, made again when templates or links change; and a
mask of the pages still live, made again when some are dropped.
"""

from dataclasses import dataclass
from pathlib import Path

from scova.columns.files import map_columns
from scova.columns.types import Bytes, Ints, Mask
from scova.indexes.body import Body
from scova.indexes.postings import Postings
from scova.store.manifest import SegmentEntry, SourceEntry


@dataclass(frozen=True)
class Weights:
    # Per block: its Zone.
    zones: Bytes
    # Sorted ranges of text that are chrome whatever their block's zone.
    muted_start: Ints
    muted_end: Ints
    postings: Postings


@dataclass(frozen=True)
class Liveness:
    live: Mask


class Segment:
    """`base` is the snapshot-wide number of its first page. `live` is None while every page is."""

    def __init__(self, body: Body, weights: Weights, live: Mask | None, source: SourceEntry, base: int = 0) -> None:
        self.body, self.weights, self.live, self.source, self.base = body, weights, live, source, base
        self.pages, self.facts, self.tokens = body.pages, body.facts, body.tokens
        self.vocabulary, self.elements_by_tag = body.vocabulary, body.elements_by_tag
        self.zones, self.muted_start, self.muted_end = weights.zones, weights.muted_start, weights.muted_end
        self.postings = weights.postings

    def __len__(self) -> int:
        return len(self.facts)


def open_live(folder: Path, entry: SegmentEntry) -> Mask | None:
    return map_columns(folder / entry.live, Liveness).live.copy() if entry.live else None
