"""What was published at one moment?"""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from scova.columns.files import map_columns
from scova.columns.types import Ints, Mask
from scova.errors import DamagedFileError
from scova.index.names.table import open_names
from scova.index.segment import Segment, Weights, open_live
from scova.index.stored.body import StoredBody
from scova.index.visibility import Published, Visibility, parts_of
from scova.store.manifest import Manifest, SourceEntry, source_folder
from scova.store.privacy.overlaps import ClosedPlace, closures, is_wholly_closed
from scova.store.privacy.pending import Pending, read_current, remnants_in

if TYPE_CHECKING:
    from scova.index.views.view import Views

Derived = TypeVar("Derived")

_MAX_CACHED_VIEWS = 64


class SourceView:
    """One source of a snapshot. `names` are the files of its name index, already open in `Snapshot.files`."""

    def __init__(self, entry: SourceEntry, folder: Path, segments: Sequence[Segment]) -> None:
        self.entry, self.folder, self.segments = entry, folder, tuple(segments)
        self.id, self.location, self.kind, self.private = entry.id, entry.location, entry.kind, entry.private
        self.base_url, self.origins, self.status = entry.base_url, entry.origins, entry.status
        self.names = tuple(folder / name for name in entry.names)

    def with_segments(self, segments: Sequence[Segment]) -> "SourceView":
        other = object.__new__(SourceView)
        vars(other).update(vars(self), segments=tuple(segments))
        return other


class Snapshot:
    """Immutable, and whole for as long as it is held: later commits do not disturb it.

    A page that it must not show is dead in its segment. `visibility` says the same of file names.
    """

    # Only for `index/views`: what all views share has each page's audience, and a view has those that it sees.
    audiences: Ints | None = None
    audience_count = 0
    seen: Mask | None = None

    def __init__(
        self,
        published: Published,
        manifest: Manifest,
        closed: Mapping[str, ClosedPlace] | None = None,
        after: "Snapshot | None" = None,
    ) -> None:
        """`after` is the snapshot of the first sources, if this one is for views to share."""
        self.folder, self.manifest, self.files = published.folder, manifest, published.files
        self.generation = manifest.generation
        self.visibility = Visibility(published, manifest.sources, closed or {}, private_wins=after is None)
        first = after.sources if after else ()
        self.page_count: int = after.page_count if after else 0  # Dead pages included.
        self.sources: tuple[SourceView, ...] = (*first, *map(self._view, manifest.sources[len(first) :]))
        self.segments = tuple(segment for source in self.sources for segment in source.segments)
        self.visibility.forget_keys()
        self._derived: dict[object, Any] = {}
        self._views: dict[frozenset[str], Snapshot] = {}

    def _view(self, entry: SourceEntry) -> SourceView:
        folder, segments = source_folder(self.folder, entry.id), []
        for stored, part in zip(entry.segments, parts_of(entry, names=False), strict=True):
            body, weights = self.files[folder / stored.body], self.files[folder / stored.weights]
            segments.append(Segment(body, weights, self.visibility.hits(part), entry, self.page_count))
            self.page_count += len(body)
        return SourceView(entry, folder, segments)

    def only(self, source_ids: Collection[str]) -> "Snapshot":
        """The snapshot of an index that never held any other source. What is closed to visitors stays so."""
        wanted = frozenset(source_ids)
        if (view := self._views.get(wanted)) is None:
            sources = tuple(entry for entry in self.manifest.sources if entry.id in wanted)
            if len(sources) == len(self.sources):
                return self
            if len(self._views) >= _MAX_CACHED_VIEWS:
                self._views = {}
            manifest, seen = Manifest(self.generation, sources), self.visibility
            view = self._views[wanted] = Snapshot(seen.published, manifest, seen.closed)
        return view

    def public(self) -> "Snapshot":
        """What visitors may see: no private source, and nothing in the places that those close."""
        return self.cached(_public) or self

    def for_groups(self, groups: Collection[str]) -> "Snapshot":
        """What a member of these groups may see: what visitors do, and what is opened to one of the groups."""
        views = self.cached(_views)
        return views.for_groups(groups) if views else self.public()

    def shared(self, factory: Callable[["Snapshot"], Derived]) -> Derived:
        """As `cached`, but made once for the views of all people. It is for whatever takes a pass over the pages.

        The factory is given a snapshot with no gaps, which has this one's page numbers, and may have more live pages.
        """
        return self.cached(factory)

    def cached(self, factory: Callable[["Snapshot"], Derived]) -> Derived:
        """`factory(self)`, made once. What it makes should not refer back to the snapshot, or its files linger."""
        try:
            return self._derived[factory]
        except KeyError:
            return self._derived.setdefault(factory, factory(self))


def _public(snapshot: Snapshot) -> Snapshot | None:
    """None if all of it is."""
    entries = snapshot.manifest.sources
    with_remnants = [*entries, *remnants_in(snapshot.visibility.published.pending, entries)]
    if not any(entry.private for entry in with_remnants):
        return None
    closed = closures(with_remnants)
    kept = (it for it in entries if not it.private and not (it.id in closed and is_wholly_closed(it, closed[it.id])))
    return Snapshot(snapshot.visibility.published, Manifest(snapshot.generation, tuple(kept)), closed)


def _views(snapshot: Snapshot) -> "Views | None":
    from scova.index.views.view import Views

    return Views(snapshot) if any(entry.is_for_groups for entry in snapshot.manifest.sources) else None


def live_pages(snapshot: Snapshot) -> Mask | None:
    """None if all are. It is not for a view, which has gaps."""
    segments = snapshot.segments
    if all(segment.live is None for segment in segments):
        return None
    return np.concatenate([np.ones(len(it), np.bool_) if it.live is None else it.live for it in segments])


def empty_snapshot(folder: Path) -> Snapshot:
    return Snapshot(Published(folder, {}), Manifest())


def open_snapshot(folder: Path, previous: Snapshot | None = None) -> Snapshot:
    """The newest snapshot. It shares the files that it has in common with `previous`, and their masks."""
    manifest, pending = read_current(folder)
    while True:
        try:
            files = _open_files(folder, manifest, previous.files if previous else {})
            known = previous.visibility.published.masks if previous else {}
            masks = {path.name: known[path.name] for path in files if path.name in known}
            return Snapshot(Published(folder, files, pending, masks), manifest)
        except DamagedFileError:
            # A writer may have published, and cleaned up, since the manifest was read.
            stale, (manifest, pending) = manifest, read_current(folder)
            if manifest == stale:
                raise


def hides_anything(folder: Path, entry: SourceEntry, change: Pending) -> bool:
    """Whether this change hides a page or a file name of this published source."""
    files = _open_files(folder, Manifest(sources=(entry,)), {})
    before, after = (Visibility(Published(folder, files, it), [entry], {}) for it in ({}, {entry.id: change}))
    parts = parts_of(entry, names=False) + parts_of(entry, names=True)
    return any(before.shown(part) is not after.shown(part) for part in parts)


def _open_files(folder: Path, manifest: Manifest, known: Mapping[Path, Any]) -> dict[Path, Any]:
    files: dict[Path, Any] = {}

    def add(path: Path, opener: Callable[..., Any], *arguments: object) -> None:
        files[path] = known[path] if path in known else opener(*arguments)

    for source in manifest.sources:
        own = source_folder(folder, source.id)
        for segment in source.segments:
            add(own / segment.body, map_columns, own / segment.body, StoredBody)
            add(own / segment.weights, map_columns, own / segment.weights, Weights)
            if segment.live:
                add(own / segment.live, open_live, own, segment)
        for name in source.names:
            add(own / name, open_names, own / name)
        if source.permissions_file:
            from scova.index.views.permissions import Permissions

            add(own / source.permissions_file, map_columns, own / source.permissions_file, Permissions)
    return files
