"""What was published at one moment?"""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from scova.columns.files import map_columns
from scova.errors import DamagedFileError
from scova.indexes.body import Body
from scova.indexes.names.table import open_names
from scova.indexes.segment import Segment, Weights, open_live
from scova.store.manifest import Manifest, SourceEntry, source_folder
from scova.store.pending import read_current

Derived = TypeVar("Derived")

_MAX_CACHED_VIEWS = 64


class SourceView:
    """One source of a snapshot. `names` are the files of its name index, already open in `Snapshot.files`."""

    def __init__(self, entry: SourceEntry, folder: Path, segments: Sequence[Segment]) -> None:
        self.entry, self.folder, self.segments = entry, folder, tuple(segments)
        self.id, self.location, self.kind, self.private = entry.id, entry.location, entry.kind, entry.private
        self.base_url, self.origins, self.status = entry.base_url, entry.origins, entry.status
        self.names = tuple(folder / name for name in entry.names)


class Snapshot:
    """Immutable, and whole for as long as it is held: later commits do not disturb it."""

    def __init__(self, folder: Path, manifest: Manifest, files: Mapping[Path, Any]) -> None:
        self.folder, self.manifest, self.files = folder, manifest, files
        self.generation = manifest.generation
        self.page_count = 0  # Dead pages included.
        self.sources = tuple(self._view(entry) for entry in manifest.sources)
        self.segments = tuple(segment for source in self.sources for segment in source.segments)
        self._derived: dict[object, Any] = {}
        self._views: dict[frozenset[str], Snapshot] = {}

    def _view(self, entry: SourceEntry) -> SourceView:
        folder, segments = source_folder(self.folder, entry.id), []
        for stored in entry.segments:
            body, weights = self.files[folder / stored.body], self.files[folder / stored.weights]
            live = self.files[folder / stored.live] if stored.live else None
            segments.append(Segment(body, weights, live, entry, self.page_count))
            self.page_count += len(body.facts)
        return SourceView(entry, folder, segments)

    def only(self, source_ids: Collection[str]) -> "Snapshot":
        """The snapshot of an index that never held any other source."""
        wanted = frozenset(source_ids)
        if (view := self._views.get(wanted)) is None:
            sources = tuple(entry for entry in self.manifest.sources if entry.id in wanted)
            if len(sources) == len(self.sources):
                return self
            if len(self._views) >= _MAX_CACHED_VIEWS:
                self._views = {}
            view = self._views[wanted] = Snapshot(self.folder, Manifest(self.generation, sources), self.files)
        return view

    def cached(self, factory: Callable[["Snapshot"], Derived]) -> Derived:
        """`factory(self)`, made once. What it makes should not refer back to the snapshot, or its files linger."""
        try:
            return self._derived[factory]
        except KeyError:
            return self._derived.setdefault(factory, factory(self))


def open_snapshot(folder: Path, previous: Snapshot | None = None) -> Snapshot:
    """The newest snapshot. It shares the files that it has in common with `previous`."""
    manifest = read_current(folder)[0]
    while True:
        try:
            return Snapshot(folder, manifest, _open_files(folder, manifest, previous.files if previous else {}))
        except DamagedFileError:
            # A writer may have published, and cleaned up, since the manifest was read.
            stale, manifest = manifest, read_current(folder)[0]
            if manifest == stale:
                raise


def _open_files(folder: Path, manifest: Manifest, known: Mapping[Path, Any]) -> dict[Path, Any]:
    files: dict[Path, Any] = {}

    def add(path: Path, opener: Callable[..., Any], *arguments: object) -> None:
        files[path] = known[path] if path in known else opener(*arguments)

    for source in manifest.sources:
        own = source_folder(folder, source.id)
        for segment in source.segments:
            add(own / segment.body, map_columns, own / segment.body, Body)
            add(own / segment.weights, map_columns, own / segment.weights, Weights)
            if segment.live:
                add(own / segment.live, open_live, own, segment)
        for name in source.names:
            add(own / name, open_names, own / name)
    return files
