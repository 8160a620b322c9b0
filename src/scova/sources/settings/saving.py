"""How are a source's settings saved and read back, with no crawl and whoever is writing the index?

Nothing here loads NumPy.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scova.errors import StorageError
from scova.sources.settings.config_file import read_config
from scova.sources.settings.source import Source, listed_sources, resolve
from scova.sources.settings.table import SETTINGS
from scova.store.catalogs.catalog import Catalog, storage_errors
from scova.store.manifest import NoIndexError, SourceEntry, source_folder, source_id
from scova.store.privacy.overlaps import with_closure_notes
from scova.store.privacy.pending import Pending, editing_pending, read_current, remnants_in


def current_entries(index: Path) -> tuple[SourceEntry, ...]:
    """Of every saved source; none if there is no index."""
    try:
        manifest, pending = read_current(index)
    except NoIndexError:
        return ()
    return with_closure_notes(manifest.sources, remnants_in(pending, manifest.sources))


def saved_sources(index: Path) -> list[Source]:
    """Every source as it was last saved, with its secrets, crawled or not."""
    try:
        manifest, pending = read_current(index)
    except NoIndexError:
        return []
    try:
        with storage_errors(index):
            return [Source.from_json(_saved_settings(index, entry.id, pending)) for entry in manifest.sources]
    except StorageError:
        # A writer may have removed a source since the manifest was read.
        if read_current(index) == (manifest, pending):
            raise
        return saved_sources(index)


def _saved_settings(index: Path, key: str, pending: Mapping[str, Pending]) -> dict[str, Any]:
    if key in pending and (settings := pending[key].settings):
        return settings
    with Catalog(source_folder(index, key)) as catalog:
        return dict(catalog.get("source"))


def save_source(index: Path, typed: str | Path, settings: Mapping[str, Any]) -> Source:
    """Lay settings over those saved for a source, or add it. They outlast a settings file that has not changed them."""

    def edited(known: list[Source]) -> list[Source]:
        new = resolve(typed, settings, known)
        old = next((it for it in known if it.location == new.location), Source(new.location, new.kind))
        changed = {name for name in SETTINGS if getattr(new, name) != getattr(old, name)}
        return [replace(new, edited=tuple(sorted(changed.union(old.edited))))]

    return save_sources(index, edited)[0]


def apply_config(index: Path, config: Path) -> None:
    """Save what a settings file says of the index's sources, and its new private ones, which close their places."""
    stated = read_config(config)

    def listed(known: list[Source]) -> list[Source]:
        return worth_saving(listed_sources(stated, known, wholly=False), known)

    try:
        save_sources(index, listed)
    except StorageError:
        # An index that cannot be written is still served, if it has these settings already.
        known = saved_sources(index)
        if any(source not in known for source in listed(known)):
            raise


def worth_saving(sources: Sequence[Source], known: Sequence[Source]) -> list[Source]:
    """Those that bear on what visitors see before any crawl."""
    locations = {source.location for source in known}
    return [source for source in sources if source.private or source.location in locations]


def save_sources(index: Path, choose: Callable[[list[Source]], list[Source]]) -> list[Source]:
    """Save what `choose` makes of the saved sources, in one step. It writes nothing if nothing changes."""
    known = saved_sources(index)
    if not _changes(chosen := choose(known), known):
        return chosen
    with editing_pending(index) as pending:
        known = saved_sources(index)  # Again, now that nobody else can save.
        for old, new in _changes(chosen := choose(known), known):
            key = source_id(new.location)
            change = pending.get(key, Pending())
            if old and (old.include, old.exclude) != (new.include, new.exclude):
                change = replace(change, has_new_patterns=True)
            pending[key] = replace(change, settings=new.to_json(), shown_settings=new.shown_settings())
    return chosen


def _changes(chosen: Sequence[Source], known: Sequence[Source]) -> list[tuple[Source | None, Source]]:
    by_location = {source.location: source for source in known}
    pairs = [(by_location.get(new.location), new) for new in chosen]
    return [(old, new) for old, new in pairs if not old or old.to_json() != new.to_json()]
