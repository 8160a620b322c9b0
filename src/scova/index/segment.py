"""What does a search see of one immutable batch of pages?

A segment is up to three files: its body, made once; its weights, made again when templates or links change; and a
mask of the pages still live, made again when some are dropped.
"""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from scova.columns.checked import Later
from scova.columns.files import map_columns
from scova.columns.types import Mask
from scova.index.copy_keys import CopyKeys
from scova.index.meaning.vectors import Meaning
from scova.index.parsed.facts import Facts
from scova.index.postings.build import Postings
from scova.index.postings.neighbours import Neighbours
from scova.index.reader.meaning import MeaningReader
from scova.index.reader.passages import PassageReader
from scova.index.reader.positions import PositionReader
from scova.index.reader.postings import PostingsReader
from scova.index.reader.text import TextReader, Zones
from scova.index.stored.body import StoredBody
from scova.index.stored.elements import Elements
from scova.index.translations import Translations
from scova.store.manifest import SegmentEntry, SourceEntry

Derived = TypeVar("Derived")

_derived: dict[tuple[int, object], Any] = {}


@dataclass(frozen=True, eq=False, repr=False)
class Weights:
    zones: Later[Zones]
    postings: Postings
    neighbours: Neighbours
    meaning: Meaning
    # Per page: is it mostly a list of other pages?
    is_list: Mask
    copy_keys: Later[CopyKeys]
    translations: Translations


@dataclass(frozen=True, eq=False, repr=False)
class Liveness:
    live: Mask


class Segment:
    """The one reader of a batch's files. Searches use its parts, and never the stored `body` and `weights`.

    `base` is the snapshot-wide number of its first page. `live` is None while every page is.
    """

    def __init__(
        self, body: StoredBody, weights: Weights, live: Mask | None, source: SourceEntry, base: int = 0
    ) -> None:
        self.body, self.weights, self.live, self.source, self.base = body, weights, live, source, base
        self.page_count, self.elements = len(body), body.elements

    def __len__(self) -> int:
        return self.page_count

    @cached_property
    def facts(self) -> Facts:
        return self.body.facts

    @cached_property
    def postings(self) -> PostingsReader:
        return PostingsReader(self.weights.postings, self.body.page_tokens)

    @cached_property
    def positions(self) -> PositionReader:
        return PositionReader(self.body, self.weights.postings, self.postings)

    @cached_property
    def text(self) -> TextReader:
        return TextReader(self.body, self.weights.zones)

    @cached_property
    def passages(self) -> PassageReader:
        return PassageReader(self.body, self.weights.postings)

    @cached_property
    def meaning(self) -> MeaningReader:
        return MeaningReader(self.weights.meaning)

    @property
    def copy_keys(self) -> CopyKeys:
        return self.weights.copy_keys.value

    @property
    def translations(self) -> Translations:
        return self.weights.translations

    def narrowed(self, live: Mask) -> "Segment":
        """The same with fewer live pages, and with the same readers."""
        other = object.__new__(Segment)
        vars(other).update(self._with_readers)
        other.live = live
        return other

    @cached_property
    def _with_readers(self) -> dict[str, Any]:
        readers = ("facts", "postings", "positions", "text", "passages", "meaning")
        return {name: getattr(self, name) for name in readers} | vars(self)

    def derived(self, factory: Callable[[Elements], Derived]) -> Derived:
        """`factory(self.elements)`, made once for all the snapshots that share these pages."""
        key = id(self.body), factory
        if (made := _derived.get(key)) is None:
            made = _derived[key] = factory(self.elements)
            weakref.finalize(self.body, _derived.pop, key, None)
        return made


def open_live(folder: Path, entry: SegmentEntry) -> Mask | None:
    return map_columns(folder / entry.live, Liveness).live.copy() if entry.live else None
