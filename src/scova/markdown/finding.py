"""Which page of a snapshot does a URL name, and what is stored of it?

The snapshot alone decides what may be read. A catalog only tells a page's other URLs, and gives its HTML.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ada_url import normalize_url

from scova.crawl.lookup import indexed_url
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot, SourceView
from scova.pages.links import url_keys
from scova.pages.routes import page_address
from scova.sources.scope import MAX_URL_CHARS
from scova.store.catalogs.catalog import Catalog, StoredPage
from scova.store.privacy.addresses import moved

# Paths on a file server can be longer than the URLs of a site.
_MAX_TYPED_CHARS = 8 * MAX_URL_CHARS


@dataclass(frozen=True)
class LivePage:
    """`row` is its number in the segment."""

    folder: Path
    segment: Segment
    row: int

    @property
    def url(self) -> str:
        return self.segment.facts.url[self.row]

    def stored(self, catalog: Catalog) -> StoredPage | None:
        """A running crawl may have stored a later version. On a file server, that may be for other readers."""
        source = self.segment.source
        page = catalog.page_by_id(self.segment.facts.id.item(self.row))
        return page if page or (source.names_its_pages and source.is_remote) else catalog.page(self.url)


def find_page(snapshot: Snapshot, typed: str) -> LivePage | None:
    """By its own URL, by another spelling of that, or by a URL that redirects to it or holds a copy."""
    url = page_address(typed.strip()).encode(errors="replace").decode()
    if len(url) > _MAX_TYPED_CHARS or "://" not in url:
        return None
    return next(filter(None, (_live_page(snapshot, it) for it in _spellings(snapshot, url))), None)


def _spellings(snapshot: Snapshot, url: str) -> Iterator[str]:
    yield url
    with suppress(ValueError):
        yield (url := normalize_url(url))
    for source in snapshot.sources:
        at_home = {moved(url, source.location, origin) for origin in source.origins} - {None}
        for spelling in filter(None, [url, *at_home]):
            if _may_know(source, spelling) and not snapshot.visibility.hides_page(source.entry, spelling):
                with Catalog(source.folder) as catalog:
                    if found := indexed_url(catalog, spelling):
                        yield found


def _may_know(source: SourceView, url: str) -> bool:
    """A file server's catalog is not asked, since its copy of a file may be one that this snapshot must not show."""
    entry = source.entry
    if not source.segments or (entry.names_its_pages and entry.is_remote):
        return False
    return entry.is_local_folder if url.startswith("file:") else url.startswith(tuple(source.origins))


def _live_page(snapshot: Snapshot, url: str) -> LivePage | None:
    (key,) = url_keys([url])
    for source in snapshot.sources:
        for segment in source.segments:
            for row in np.flatnonzero(segment.facts.url_key == key).tolist():
                if (segment.live is None or segment.live[row]) and segment.facts.url[row] == url:
                    return LivePage(source.folder, segment, row)
    return None
