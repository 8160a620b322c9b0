"""What does a pin that names no page stand for: a file found by name, a URL outside the index, or nothing?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

import numpy as np

from scova.columns.types import Ints
from scova.fields.filters import SiteFilter
from scova.index.snapshot import Snapshot
from scova.pages.documents.kinds import HTML, Kind, file_name_of, kind_of, media_type_of_name, type_of
from scova.query.addresses import containing, is_on_host
from scova.query.tree import Node
from scova.search.fields.columns import Column, SameLabel, unknown_columns
from scova.search.fields.filtering import Filtered
from scova.search.ranking.pins import passes, pinned_page, pins_for
from scova.search.results import Hit
from scova.search.retrievers.names.browsing import entry_at
from scova.search.retrievers.names.filters import FilteredNames
from scova.search.retrievers.names.tables import SourceTable
from scova.store.lists.pins import Pin, checked_pin
from scova.store.manifest import SourceEntry
from scova.store.privacy.outside import is_outside
from scova.text.fold import fold_text


@dataclass(frozen=True)
class PinTarget:
    """One row of a table, for filters, facets and orders. `names` is that table, if the row is a file's."""

    table: Filtered
    row: int
    hit: Callable[[], Hit]
    names: SourceTable | None = None

    @property
    def own_row(self) -> Ints:
        return np.array([self.row])


def pinned_targets(snapshot: Snapshot, root: Node) -> dict[int, PinTarget]:
    """Those that pass the query's filters, each once, by their place among its pins."""
    pins, filters = pins_for(snapshot, root)
    targets: dict[str, tuple[int, PinTarget]] = {}
    for place, pin in enumerate(pins):
        if (it := target_of(snapshot, pin)) and all(passes(it.table, it.row, node) for node in filters):
            targets.setdefault(it.hit().url, (place, it))
    return dict(targets.values())


def pin_for(snapshot: Snapshot, query: str, url: str, title: str, description: str) -> Pin:
    """The pin to store. One for what the index holds has no title, which would outlast a page that is withdrawn."""
    pin = checked_pin(query, url, title, description)
    plain = Pin(pin.query, pin.address)
    return plain if can_show(snapshot, plain) else pin


def can_show(snapshot: Snapshot, pin: Pin) -> bool:
    return pinned_page(snapshot, pin.url) is not None or target_of(snapshot, pin) is not None


def target_of(snapshot: Snapshot, pin: Pin) -> PinTarget | None:
    """None for a page, and for whatever this snapshot must not show."""
    known = snapshot.cached(_known_targets)
    if pin not in known:
        known[pin] = _look_up(snapshot, pin)
    return known[pin]


def _known_targets(snapshot: Snapshot) -> dict[Pin, PinTarget | None]:
    return {}


def _look_up(snapshot: Snapshot, pin: Pin) -> PinTarget | None:
    if pinned_page(snapshot, pin.url) is not None:
        return None
    if found := entry_at(snapshot, pin.address):
        names, entry = found
        if pinned_page(snapshot, names.hit(entry).url) is not None:
            return None
        return PinTarget(FilteredNames(names, lambda: None, names.columns), entry, partial(names.hit, entry), names)
    if pin.may_be_outside and snapshot.sources and is_outside(snapshot.folder, pin.address):
        outside = _OutsideUrl(pin)
        return PinTarget(outside, 0, outside.hit)
    return None


class _OutsideUrl:
    """A `Filtered` of one row. It has no source, language, date or size; its kind and type follow from its name."""

    sources: Sequence[SourceEntry] = ()

    def __init__(self, pin: Pin) -> None:
        self._pin, self._address = pin, fold_text(unquote(pin.address))
        path_start = (self._address + "/").index("/", self._address.index("//") + 2)
        self._origin, self._path = self._address[:path_start], self._address[path_start:].partition("?")[0]
        media_type = media_type_of_name(file_name_of(pin.url))
        is_page = kind_of(media_type) is not Kind.DOCUMENT and pin.url.startswith("http")
        self._kind = (Kind.PAGE if is_page else Kind.DOCUMENT).value
        self._type = type_of(HTML if is_page else media_type, pin.address)
        labels = {"kind": self._kind, "type": self._type, "title": fold_text(pin.title)}
        self.columns: Mapping[str, Column] = unknown_columns() | {
            field: SameLabel(label) for field, label in labels.items()
        }

    def on_host(self, site: SiteFilter, rows: Ints | None) -> bool:
        return is_on_host(self._origin, site)

    def address_holds(self, pattern: str, whole_url: bool, rows: Ints | None) -> bool:
        return bool(containing(pattern)(self._address if whole_url else self._path))

    def path_starts(self, path: str, rows: Ints | None) -> bool:
        return self._path.startswith(path)

    def hit(self) -> Hit:
        pin = self._pin
        return Hit(pin.url, pin.url, pin.title, pin.description, [], self._kind, None, None, 0.0, type=self._type)
