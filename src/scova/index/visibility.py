"""Which stored pages and file names does one view of the index show?

Three things hide a row: a pending change, a private source if the view is for visitors, and another source's copy of
the same URL. A mask is None where every row is shown, and an index with none of the three has no URL read.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from scova.columns.spans import found_in
from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys, Mask
from scova.index.url_rows import UrlRows
from scova.store.manifest import SourceEntry, source_folder
from scova.store.privacy.addresses import place_named
from scova.store.privacy.hiding import is_hidden, left_out_by, new_patterns, removed_places
from scova.store.privacy.overlaps import ClosedPlace, base_urls, places_of, precedence, rivals
from scova.store.privacy.patterns import last_literal
from scova.store.privacy.pending import Pending

_OPEN = ClosedPlace()
_MAX_MASKS_OF_A_FILE = 8


@dataclass(frozen=True)
class SourcePart:
    """The rows of one file: a segment's pages, of which `live_name` names the live ones, or a table's entries."""

    source: SourceEntry
    name: str
    is_names: bool = False
    live_name: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Published:
    """What all views of one snapshot share. `masks` holds each file's masks so far, by what they were made from."""

    folder: Path
    files: Mapping[Path, Any]
    pending: Mapping[str, Pending] = field(default_factory=dict)
    masks: dict[str, dict[Hashable, Mask | None]] = field(default_factory=dict)


def parts_of(source: SourceEntry, *, names: bool) -> list[SourcePart]:
    if names:
        return [SourcePart(source, name, is_names=True) for name in source.names]
    return [SourcePart(source, segment.body, live_name=segment.live) for segment in source.segments]


class Visibility:
    """Unless `private_wins`, `hits` keeps the rows that a private source has too: not everybody sees that one's."""

    def __init__(
        self,
        published: Published,
        sources: Sequence[SourceEntry],
        closed: Mapping[str, ClosedPlace],
        *,
        private_wins: bool = True,
    ) -> None:
        self.published, self.closed, self._sources, self._private_wins = published, closed, sources, private_wins
        # The keys of a source's rows, kept until `forget_keys`, since every file of a rival asks for them.
        self._sorted_keys: dict[tuple[str, str, bool, bool], Keys] = {}

    @cached_property
    def _rivals(self) -> dict[str, list[SourceEntry]]:
        return rivals(self._sources, self.closed)

    def hides_page(self, source: SourceEntry, url: str) -> bool:
        """For one stored page of a folder, whatever copies of it other sources have."""
        is_closed = place_named(url).startswith(self.closed.get(source.id, _OPEN).places)
        return is_closed or is_hidden(source, self.published.pending.get(source.id), url)

    def shown(self, part: SourcePart) -> Mask | None:
        """The live rows that this view may see."""
        if part.source.id not in self.published.pending and part.source.id not in self.closed:
            return self._live(part)
        return self._remembered(part, self._ingredients(part), partial(self._shown, part))

    def hits(self, part: SourcePart) -> Mask | None:
        """Of those, the ones whose URL no source before this one shows."""
        winners = [it for it in self.winners(part.source) if self._private_wins or not it.private]
        if not winners:
            return self.shown(part)

        def without_copies() -> Mask | None:
            return _without(self.shown(part), [self.copies(part, winner) for winner in winners])

        theirs = tuple(self._ingredients(it) for winner in winners for it in parts_of(winner, names=part.is_names))
        return self._remembered(part, (self._ingredients(part), theirs), without_copies)

    def winners(self, source: SourceEntry) -> list[SourceEntry]:
        """The sources whose copy of a URL would be the hit, rather than this one's."""
        return [it for it in self._rivals.get(source.id, ()) if precedence(it) < precedence(source)]

    def copies(self, part: SourcePart, winner: SourceEntry) -> Mask:
        """The rows whose URL that source shows."""
        taken = self._held(winner, part.source, names=part.is_names, shown_only=True)
        return found_in(taken, self._keys(self.rows(part), part.source, winner))

    def forget_keys(self) -> None:
        """Free what was needed only to make masks."""
        self._sorted_keys = {}

    def has_rivals(self, source: SourceEntry) -> bool:
        return source.id in self._rivals

    def pages_of_rivals(self, part: SourcePart, first_pages: Mapping[str, int]) -> list[Ints]:
        """For each file name, the page of another source that has its URL, or -1. `first_pages` is by body file.

        Where several sources have that page, each of theirs is in another column.
        """
        rows, columns = cache(partial(self.rows, part)), list[Ints]()
        for rival in (it for it in self._rivals[part.source.id] if it.segments):
            keys, pages = [], []
            for theirs in parts_of(rival, names=False):
                own, hits = self._keys(self.rows(theirs), rival, part.source), self.hits(theirs)
                kept = np.arange(len(own)) if hits is None else np.flatnonzero(hits)
                keys.append(own[kept])
                pages.append(kept + first_pages[theirs.name])
            joined, wanted = np.concatenate(keys), self._keys(rows(), part.source, rival)
            order = joined.argsort()
            is_found = found_in(joined[order], wanted)
            if not columns or (columns[-1][is_found] >= 0).any():
                columns.append(np.full(len(wanted), -1, np.int32))
            columns[-1][is_found] = np.concatenate(pages)[order[joined[order].searchsorted(wanted[is_found])]]
        return columns

    def _shown(self, part: SourcePart) -> Mask | None:
        source, change = part.source, self.published.pending.get(part.source.id)
        closure, (include, exclude) = self.closed.get(source.id, _OPEN), new_patterns(source, change)
        rows, hidden = cache(partial(self.rows, part)), []
        if include or exclude:
            start_page = unquote(source.landing or source.location).rpartition("/")[2]
            literals = [*map(last_literal, include + exclude), start_page * source.is_site]
            hidden.append(rows().passing(left_out_by(source, include, exclude), literals))
        if change and change.removed_urls and not part.is_names:
            removed = np.sort(Strings.of(change.removed_urls).hashes())
            hidden.append(found_in(removed, self._file(source, part.name).facts.url.hashes()))
        is_file_server = source.names_its_pages and source.is_remote
        if places := closure.places + (removed_places(change) if part.is_names or is_file_server else ()):
            hidden.append(rows().under(places, ignores_case=closure.ignores_case))
        if closure.places and source.is_local_folder:
            hidden.append(~rows().under(places_of(source)))  # Under an earlier base URL, so it might be any file.
        for holder in closure.holders:
            hidden.append(found_in(self._held(holder, source, names=False, shown_only=False), rows().keys()))
        return _without(self._live(part), hidden)

    def _ingredients(self, part: SourcePart) -> Hashable:
        """All that `shown` depends on."""
        source, change = part.source, self.published.pending.get(part.source.id)
        closure = self.closed.get(source.id, _OPEN)
        held = tuple((it.body, it.live) for holder in closure.holders for it in holder.segments)
        held += tuple((it.id, str(hash(tuple(it.status.get("held_urls", ()))))) for it in closure.holders)
        changes = new_patterns(source, change), tuple(change.removed_urls) if change else ()
        return part.name, part.live_name, tuple(base_urls(source)), source.landing, changes, closure.places, held

    def _remembered(self, part: SourcePart, ingredients: Hashable, make: Callable[[], Mask | None]) -> Mask | None:
        known = self.published.masks.get(part.name, {})
        if ingredients not in known:
            newest = list(known.items())[1 - _MAX_MASKS_OF_A_FILE :]
            known = self.published.masks[part.name] = dict(newest) | {ingredients: make()}
        return known[ingredients]

    def _held(self, source: SourceEntry, other: SourceEntry, *, names: bool, shown_only: bool) -> Keys:
        """The sorted keys of a source's pages or names, to compare with those of the other source."""

        def keys() -> Iterator[Keys]:
            if urls := source.status.get("held_urls"):  # It is the remnant of a removed source.
                yield UrlRows.of_pages(Strings.of(urls)).keys()
            for part in parts_of(source, names=names):
                own, kept = (
                    self._keys(self.rows(part), source, other),
                    self.shown(part) if shown_only else self._live(part),
                )
                yield own if kept is None else own[kept]

        asked = source.id, other.id, names, shown_only
        if (known := self._sorted_keys.get(asked)) is None:
            known = self._sorted_keys[asked] = np.sort(np.concatenate([np.empty(0, np.uint64), *keys()]))
        return known

    def _keys(self, rows: UrlRows, source: SourceEntry, other: SourceEntry) -> Keys:
        """Two folders are compared by their paths on disk, unless both have a base URL."""
        own, theirs = places_of(source), places_of(other)
        if source.is_local_folder and other.is_local_folder and min(len(own), len(theirs)) == 1:
            return rows.keys([(place, own[-1]) for place in own[:-1]])
        return rows.keys()

    def rows(self, part: SourcePart) -> UrlRows:
        file = self._file(part.source, part.name)
        return UrlRows.of_names(file) if part.is_names else UrlRows.of_pages(file.facts.url)

    def _live(self, part: SourcePart) -> Mask | None:
        return self._file(part.source, part.live_name) if part.live_name else None

    def _file(self, source: SourceEntry, name: str) -> Any:
        return self.published.files[source_folder(self.published.folder, source.id) / name]


def _without(live: Mask | None, hidden: Sequence[Mask]) -> Mask | None:
    """`live` itself if none of its rows is hidden."""
    if not hidden:
        return live
    gone: Mask = np.logical_or.reduce(hidden if live is None else [mask & live for mask in hidden])
    if not gone.any():
        return live
    return ~gone if live is None else live & ~gone
