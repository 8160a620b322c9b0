"""How is an index changed without crawling: a source or page removed, or everything derived again?"""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from scova.crawl.lookup import indexed_url, landing_of
from scova.crawl.refresh import with_counts
from scova.errors import IndexBusyError, UsageError
from scova.index.snapshot import open_snapshot
from scova.index.url_rows import UrlRows
from scova.indexing.indexer import note_published, update
from scova.processes.tasks import run_to_end
from scova.processes.workers import Workers
from scova.sources.job import Job
from scova.sources.kinds import with_traits
from scova.sources.settings.removing import delete_discarded
from scova.sources.settings.source import Source
from scova.store.catalogs.catalog import CATALOG_NAME, Catalog, storage_errors
from scova.store.catalogs.entries import remove_under
from scova.store.manifest import (
    SOURCES_NAME,
    DamagedManifestError,
    Manifest,
    SourceEntry,
    read_manifest,
    source_folder,
)
from scova.store.privacy.addresses import place_named, share_url
from scova.store.privacy.pending import Pending, editing_pending, stored_sources
from scova.store.writer import Writer, exclusive

_REMOVING = "removing"


def remove_url(index: Path, typed: str) -> None:
    """Remove a page or file. If another process is writing, it is hidden at once and a writer drops it later."""
    typed = share_url(typed)
    try:
        with exclusive(index, "remove"):
            writer = Writer(index, read_manifest(index))
            delete_discarded(writer)
            is_found = _drop_from(writer, {key: [typed] for key in writer.entries})
    except IndexBusyError:
        with storage_errors(index):
            is_found = _hide(index, typed)
    if not is_found:
        raise UsageError(f"{typed} is neither a source nor a URL of this index; `scova status` lists the sources")


def _hide(index: Path, typed: str) -> bool:
    snapshot, held = open_snapshot(index), {}
    for entry in stored_sources(index):
        folder = source_folder(index, entry.id)
        with Catalog(folder) as catalog:
            url = indexed_url(catalog, typed)
        tables = (snapshot.files[path] for it in snapshot.sources if it.id == entry.id for path in it.names)
        if url or any(UrlRows.of_names(table).under([place_named(typed)]).any() for table in tables):
            held[entry.id] = url or typed
    if held:
        with editing_pending(index) as pending:
            for key, url in held.items():
                change = pending.get(key, Pending())
                pending[key] = replace(change, removed_urls=[*change.removed_urls, url])
    return bool(held)


def drop_removed_urls(writer: Writer, removed: Mapping[str, list[str]]) -> None:
    """Drop the URLs, by source id, that were removed while the index was being written."""
    _drop_from(writer, removed)
    with editing_pending(writer.index) as pending:
        for key in pending.keys() & removed.keys():
            left = [url for url in pending[key].removed_urls if url not in removed[key]]
            pending[key] = replace(pending[key], removed_urls=left)
            if pending[key] == Pending():
                del pending[key]


def _drop_from(writer: Writer, urls: Mapping[str, list[str]]) -> bool:
    """Did any source hold one of its URLs?"""
    holders = [
        entry
        for key, entry in writer.entries.items()
        if sum(_drop(source_folder(writer.index, key), entry, url) for url in urls.get(key, ()))
    ]
    if holders:
        update_sources(writer, holders, rebuild=False)
    for entry in holders:
        with Catalog(source_folder(writer.index, entry.id)) as catalog:
            catalog.set(_REMOVING, None)
            catalog.commit()
    return bool(holders)


def reindex(index: Path) -> None:
    """Make every derived file again from the catalogs, and the manifest too if it is lost."""
    with exclusive(index, "reindex"):
        try:
            manifest = read_manifest(index)
        except DamagedManifestError:
            catalogs = sorted(index.glob(f"{SOURCES_NAME}/*/{CATALOG_NAME}"))
            manifest = Manifest(0, tuple(entry for path in catalogs if (entry := _entry_from_catalog(path.parent))))
        update_sources(Writer(index, manifest), manifest.sources, rebuild=True)


def _drop(folder: Path, entry: SourceEntry, typed_url: str) -> bool:
    """Does the source hold it, or was its removal begun and never published?"""
    with Catalog(folder) as catalog:
        url = indexed_url(catalog, typed_url)
        if url:
            catalog.drop(url)
        if entry.names_its_pages and entry.is_remote:  # On a file server, a folder's documents go with its names.
            place = place_named(typed_url)
            for (stored,) in catalog.db.execute("SELECT url FROM pages").fetchall():
                if place_named(stored).startswith(place):
                    catalog.drop(stored)
        if remove_under(catalog, url or typed_url) or url:
            catalog.set(_REMOVING, typed_url)
        catalog.commit()
        return bool(catalog.get(_REMOVING) == typed_url)


def _entry_from_catalog(folder: Path) -> SourceEntry | None:
    with Catalog(folder, write=True) as catalog:
        stored, private = catalog.get("source"), catalog.get("private", True)
        landing, symlinks = landing_of(catalog), catalog.get("symlinks", [])
    if not stored:
        return None
    source = Source.from_json(stored)
    status = {"settings": source.shown_settings()}
    entry = SourceEntry(folder.name, source.location, source.kind, private, source.base_url)
    return replace(with_traits(entry), status=status, landing=landing, symlinks=symlinks)


def update_sources(writer: Writer, entries: Sequence[SourceEntry], *, rebuild: bool) -> None:
    async def update_all() -> list[SourceEntry]:
        updated = []
        with Workers() as workers:
            if rebuild and any(entry.segments for entry in entries):
                workers.prepare(2)
            for entry in entries:
                with Catalog(source_folder(writer.index, entry.id)) as catalog:
                    job = Job(Source.from_json(catalog.get("source")), catalog, workers)
                    shutil.rmtree(job.spool, ignore_errors=True)
                    updated.append(
                        with_counts(job, await update(job, entry, final=True, rebuild=rebuild, is_thorough=rebuild))
                    )
        return updated

    writer.publish(run_to_end(update_all))
    for entry in entries:
        note_published(writer.index, entry)
