"""What has the owner saved about sources that no writer has carried out yet?

A source's settings are those in its `Pending` if it has one, and else those in its catalog. Saving needs no writer's
lock. Every reader lays the pending changes over the manifest, so what they hide is hidden at once. A writer deletes a
`Pending` only after it has published something that hides as much. The remnants of removed sources are kept
here too, under ids of their own, so that a removal and its remnant are saved in one step.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from scova.store.lists.files import editing, read_entries
from scova.store.manifest import Manifest, NoIndexError, SourceEntry, read_manifest
from scova.store.privacy.remnants import standing

PENDING_NAME = "pending.json"


@dataclass(frozen=True)
class Pending:
    # As `Source.to_json` gives them, logins included. None if none were saved.
    settings: dict[str, Any] | None = field(default=None, repr=False)
    shown_settings: dict[str, Any] = field(default_factory=dict)
    # What the index holds of it is from before a removal, even if it has been added again since.
    is_discarded: bool = False
    # It may hold URLs that its include and exclude patterns now leave out.
    has_new_patterns: bool = False
    # Pages as they are stored, and files or folders found by name.
    removed_urls: list[str] = field(default_factory=list)
    # As `remnants.remnant_of` gives it.
    remnant: dict[str, Any] | None = None


def read_pending(index: Path) -> dict[str, Pending]:
    """By source id."""
    return dict(map(_decoded, read_entries(index, PENDING_NAME, _decoded))) if index.is_dir() else {}


@contextmanager
def editing_pending(index: Path) -> Iterator[dict[str, Pending]]:
    """The same, to change in place. Other editors wait meanwhile."""
    with editing(index, PENDING_NAME, _decoded) as entries:
        pending = dict(map(_decoded, entries))
        yield pending
        # Each is JSON text of its own, which can hold a path that is not UTF-8.
        entries[:] = [json.dumps([key, asdict(change)]) for key, change in pending.items()]


def _decoded(entry: str) -> tuple[str, Pending]:
    key, stored = json.loads(entry)
    return key, Pending(**stored)


def read_current(index: Path, *, outdated: bool = False) -> tuple[Manifest, dict[str, Pending]]:
    """The manifest as every reader must see it, never-crawled sources included, and the changes laid over it."""
    pending = read_pending(index)  # First: a writer publishes before it deletes a change.
    try:
        manifest = read_manifest(index, outdated=outdated)
    except NoIndexError:
        if not pending:
            raise
        manifest = Manifest()
    # A remnant is saved before its source leaves the manifest, which may have been since the first reading.
    pending |= {key: change for key, change in read_pending(index).items() if change.remnant}
    return (replace(manifest, sources=_overlaid(manifest.sources, pending)) if pending else manifest), pending


def remnants_in(pending: Mapping[str, Pending], sources: Sequence[SourceEntry]) -> list[SourceEntry]:
    """What is left of removed sources, for `overlaps.closures` to take beside the current ones."""
    return standing((change.remnant for change in pending.values() if change.remnant), sources)


def _overlaid(published: tuple[SourceEntry, ...], pending: Mapping[str, Pending]) -> tuple[SourceEntry, ...]:
    entries = {entry.id: entry for entry in published}
    for key, change in pending.items():
        if change.is_discarded:
            entries.pop(key, None)
        if settings := change.settings:
            entry = entries.get(key) or _never_crawled(key, settings)
            status = entry.status | {"settings": change.shown_settings}
            entries[key] = replace(entry, private=entry.private or settings["private"], status=status)
    return tuple(entries.values())


def _never_crawled(key: str, settings: Mapping[str, Any]) -> SourceEntry:
    """It holds nothing yet, so only its place matters. A path that is missing may be a folder's."""
    entry = SourceEntry(key, settings["location"], settings["kind"], base_url=settings["base_url"])
    return replace(entry, is_local_folder=not (entry.is_remote or os.path.isfile(entry.location)))


def stored_sources(index: Path) -> list[SourceEntry]:
    """The current sources that have a catalog to read."""
    manifest, pending = read_current(index)
    published = {entry.id for entry in read_manifest(index).sources} if pending and manifest.generation else set()
    return [
        entry
        for entry in manifest.sources
        if entry.id not in pending or (entry.id in published and not pending[entry.id].is_discarded)
    ]
