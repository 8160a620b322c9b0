"""Is this URL merely not in the index, or is it kept from visitors: private, excluded, withheld or gone?"""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from scova.errors import StorageError
from scova.store.catalogs.catalog import Catalog, storage_errors
from scova.store.manifest import SourceEntry, source_folder
from scova.store.privacy.addresses import address_of, moved, place_named, top_of, with_and_without_www
from scova.store.privacy.hiding import left_out_by
from scova.store.privacy.overlaps import is_in_private_place, places_of, servers_of, settings_of
from scova.store.privacy.pending import read_current, remnants_in

# The reasons in a log that say only that a crawl did not go there.
_NOT_REACHED = ("outside", "too-deep", "page-limit", "endless", "url-too-long", "redirect")


def is_outside(index: Path, url: str) -> bool:
    """For a URL that a view of the index does not show. Every source counts, and what cannot be read means no."""
    try:
        with storage_errors(index):
            manifest, pending = read_current(index)
            remnants = remnants_in(pending, manifest.sources)
            if is_in_private_place(url, [*manifest.sources, *remnants]):
                return False
            tops = set(with_and_without_www(top_of(address_of(url))))
            if any(it.private and it.is_archive and tops & servers_of(it) for it in remnants):
                return False
            return not any(_keeps_back(index, it, url) for it in manifest.sources if tops & servers_of(it))
    except StorageError:
        return False


def _keeps_back(index: Path, source: SourceEntry, url: str) -> bool:
    places = tuple(it for place in places_of(source) for it in with_and_without_www(place))
    is_inside = place_named(url.partition("?")[0]).startswith(places)
    if not (source.is_site or source.is_archive):
        return is_inside  # It lists all that is open there.
    if not source.files:
        return is_inside
    spellings, settings = set(_spellings(source, url)), settings_of(source)
    include = tuple(settings.get("include", ())) if is_inside else ()
    if any(map(left_out_by(source, include, tuple(settings.get("exclude", ()))), map(unquote, spellings))):
        return True
    with Catalog(source_folder(index, source.id)) as catalog:
        logged = filter(None, map(catalog.logged, spellings))
        return any(map(catalog.page, spellings)) or any(it.reason not in _NOT_REACHED for it in logged)


def _spellings(source: SourceEntry, url: str) -> Iterator[str]:
    at_origins = (moved(url, source.location, origin) for origin in source.origins)
    for it in filter(None, (url, *at_origins)):
        yield from (it, it.partition("?")[0], it.removesuffix("/"), it.removesuffix("/") + "/")
