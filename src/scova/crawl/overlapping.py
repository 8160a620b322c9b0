"""Which other sites of the index still show pages that a crawl has just found closed?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scova.sources.policy.decisions import is_closed
from scova.sources.scope import Scope
from scova.sources.settings.saving import saved_sources
from scova.sources.settings.source import Source
from scova.sources.urls import origin_of
from scova.store.catalogs.catalog import Catalog
from scova.store.manifest import source_folder, source_id
from scova.store.writer import Writer


def holders_of_closed_pages(writer: Writer, crawled: Sequence[Source]) -> Iterator[Source]:
    """Each has those pages as `only`. It asks for them itself, since a ban may be for one user agent alone."""
    sites = {key: entry for key, entry in writer.entries.items() if entry.is_site}
    refreshed = [sites[key] for source in crawled if (key := source_id(source.location)) in sites]
    # A site that is wholly closed has no origins left.
    origins = {origin for it in refreshed for origin in (*it.origins, origin_of(it.landing or it.location))}
    others = {key for key, entry in sites.items() if entry not in refreshed and origins.intersection(entry.origins)}
    if not others:
        return
    closed: set[str] = set()
    for entry in refreshed:
        with Catalog(source_folder(writer.index, entry.id)) as catalog:
            closed.update(logged.url for logged in catalog.log_entries() if is_closed(logged.reason))
    for source in saved_sources(writer.index):
        key = source_id(source.location)
        if key in others and not sites[key].private and (landing := sites[key].landing):
            scope = Scope(source, landing)
            with Catalog(source_folder(writer.index, key)) as catalog:
                held = [url for url in sorted(closed) if not scope.judge(url) and catalog.page(url)]
            if held:
                yield replace(source, only=tuple(held))
