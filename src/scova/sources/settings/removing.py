"""How is a source removed, whoever is writing the index, and without showing visitors what it closed?

Nothing here loads NumPy.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scova.columns.layout import OutdatedIndexError
from scova.errors import IndexBusyError, SourceError, StorageError, UsageError
from scova.sources.settings.source import Source, location_of
from scova.store.catalogs.catalog import Catalog, storage_errors
from scova.store.manifest import NoIndexError, SourceEntry, read_manifest, source_folder, source_id
from scova.store.privacy.pending import Pending, editing_pending, read_current, read_pending, remnants_in
from scova.store.privacy.remnants import is_missed, remnant_id, remnant_of
from scova.store.writer import Writer, exclusive


def remove_source(index: Path, target: str | Path, *, reopen: bool = False) -> str | None:
    """Remove a source by its location or id, and give its location; None if there is no such source.

    What it closed in other sources stays closed. `reopen` opens that, also for a source that was removed earlier.
    If another process is writing, the source is gone at once and a writer deletes its files later.
    """
    manifest, pending = read_current(index, outdated=True)
    remnants = remnants_in(pending, manifest.sources)
    entry = _named_source(target, [*manifest.sources, *(remnants if reopen else ())])
    if entry is None:
        return None
    key = source_id(entry.location)
    earlier = [it for it in remnants if it.id == remnant_id(key)]
    others = [it for it in (*manifest.sources, *remnants) if it.location != entry.location]
    remnant = None
    if not reopen and is_missed(entry, others):
        held = _held_urls(index, entry)
        # A source that was added again, and never crawled, knows less than what was left of it.
        remnant = pending[earlier[0].id].remnant if earlier and entry.private else remnant_of(entry, held)
    try:
        with exclusive(index, "remove"):
            _delete(index, key, remnant)
    except IndexBusyError:
        with editing_pending(index) as pending:
            pending[key] = Pending(is_discarded=True)
            _leave(pending, key, remnant)
    return entry.location


def kept_closed(index: Path) -> list[str]:
    """The locations of the removed sources that still close something."""
    manifest, pending = read_current(index, outdated=True)
    return [it.location for it in remnants_in(pending, manifest.sources)]


def _held_urls(index: Path, entry: SourceEntry) -> list[str] | None:
    """Those that it closes by holding them; None if they cannot be read."""
    if not (entry.private and entry.origins and (entry.is_site or entry.is_archive)):
        return []
    try:
        with storage_errors(index), Catalog(source_folder(index, entry.id)) as catalog:
            return [url for (url,) in catalog.db.execute("SELECT url FROM pages")]
    except (StorageError, OutdatedIndexError):
        return None


def _leave(pending: dict[str, Pending], key: str, remnant: dict[str, Any] | None) -> None:
    if remnant:
        pending[remnant_id(key)] = Pending(remnant=remnant)
    else:
        pending.pop(remnant_id(key), None)


def _delete(index: Path, key: str, remnant: dict[str, Any] | None) -> None:
    """The remnant is stored while the source still closes its place. All else waits until the files have made room."""

    def store_remnant() -> None:
        if remnant:
            with editing_pending(index) as pending:
                _leave(pending, key, remnant)

    with contextlib.suppress(NoIndexError):
        writer = Writer(index, read_manifest(index, outdated=True))
        if key in writer.entries:
            writer.withdraw(key, first=store_remnant)
    pending = read_pending(index)
    if key in pending or (not remnant and remnant_id(key) in pending):
        with editing_pending(index) as pending:
            pending.pop(key, None)
            _leave(pending, key, remnant)


def _named_source(target: str | Path, entries: Sequence[SourceEntry]) -> SourceEntry | None:
    names = {str(target)}
    with contextlib.suppress(SourceError, UsageError):
        names.add(location_of(target, [Source.from_json({"location": it.location, "kind": it.kind}) for it in entries]))
    return next((entry for entry in entries if not names.isdisjoint({entry.id, entry.location})), None)


def delete_discarded(writer: Writer) -> None:
    """Delete the files of sources that were removed while the index was being written."""
    discarded = [key for key, change in read_pending(writer.index).items() if change.is_discarded]
    if not discarded:
        return
    for key in writer.entries.keys() & discarded:
        writer.withdraw(key)
    with editing_pending(writer.index) as pending:
        for key in discarded:
            pending[key] = replace(pending[key], is_discarded=False)
            if pending[key].settings is None:
                del pending[key]
