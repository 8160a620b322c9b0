"""How is an index changed without crawling: a source or page removed, or everything derived again?"""

import shutil
from collections.abc import Sequence
from pathlib import Path

from scova.crawl.indexer import note_published, update
from scova.crawl.job import Job
from scova.crawl.lookup import indexed_url
from scova.crawl.refresh import with_counts
from scova.crawl.sources import Source
from scova.crawl.tasks import run_to_end
from scova.crawl.workers import Workers
from scova.errors import UsageError
from scova.store.catalog import CATALOG_NAME, Catalog
from scova.store.entries import remove_under
from scova.store.manifest import (
    SOURCES_NAME,
    DamagedManifestError,
    Manifest,
    SourceEntry,
    read_manifest,
    source_folder,
)
from scova.store.writer import Writer, exclusive

_REMOVING = "removing"


def remove_url(index: Path, target: str) -> None:
    """Remove a page or file by its URL."""
    with exclusive(index, "remove"):
        writer = Writer(index, read_manifest(index))
        holders = [entry for entry in writer.entries.values() if _drop(source_folder(index, entry.id), str(target))]
        if not holders:
            raise UsageError(f"{target} is neither a source nor a URL of this index; `scova status` lists the sources")
        _update(writer, holders, rebuild=False)
        for entry in holders:
            with Catalog(source_folder(index, entry.id)) as catalog:
                catalog.set(_REMOVING, None)
                catalog.commit()


def reindex(index: Path) -> None:
    """Make every derived file again from the catalogs, and the manifest too if it is lost."""
    with exclusive(index, "reindex"):
        try:
            manifest = read_manifest(index)
        except DamagedManifestError:
            catalogs = sorted(index.glob(f"{SOURCES_NAME}/*/{CATALOG_NAME}"))
            manifest = Manifest(0, tuple(entry for path in catalogs if (entry := _entry_from_catalog(path.parent))))
        _update(Writer(index, manifest), manifest.sources, rebuild=True)


def _drop(folder: Path, typed_url: str) -> bool:
    """Does the source hold it, or was its removal begun and never published?"""
    with Catalog(folder) as catalog:
        url = indexed_url(catalog, typed_url)
        if url:
            catalog.drop(url)
        if remove_under(catalog, url or typed_url) or url:
            catalog.set(_REMOVING, typed_url)
        catalog.commit()
        return bool(catalog.get(_REMOVING) == typed_url)


def _entry_from_catalog(folder: Path) -> SourceEntry | None:
    with Catalog(folder, write=True) as catalog:
        stored, private = catalog.get("source"), catalog.get("private", True)
    if not stored:
        return None
    source = Source.from_json(stored)
    status = {"settings": source.shown_settings()}
    return SourceEntry(folder.name, source.location, source.kind, private, source.base_url, status=status)


def _update(writer: Writer, entries: Sequence[SourceEntry], *, rebuild: bool) -> None:
    async def update_all() -> list[SourceEntry]:
        updated = []
        with Workers() as workers:
            if rebuild and any(entry.segments for entry in entries):
                workers.prepare(2)
            for entry in entries:
                with Catalog(source_folder(writer.index, entry.id)) as catalog:
                    job = Job(Source.from_json(catalog.get("source")), catalog, workers)
                    shutil.rmtree(job.spool, ignore_errors=True)
                    updated.append(with_counts(job, await update(job, entry, final=True, rebuild=rebuild)))
        return updated

    writer.publish(run_to_end(update_all))
    for entry in entries:
        note_published(writer.index, entry)
