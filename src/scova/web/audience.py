"""What may this request see of the index? Every answer to a visitor starts here."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from scova.api import Index
from scova.errors import ScovaError
from scova.indexes.snapshot import Snapshot
from scova.store.manifest import Manifest, NoIndexError


class ForbiddenError(ScovaError):
    """The page that sent the request may not read the answer."""


class NotFoundError(ScovaError):
    """There is no such thing, or none that this visitor may see."""


class Visit(NamedTuple):
    """A request, as a worker process gets it."""

    folder: str
    parameters: dict[str, str]
    base_url: str = ""
    foreign_origin: str | None = None  # set when another site's page asks, and the admin has not listed that site
    is_admin: bool = False
    language: str = "en"
    site_name: str = ""
    is_crawling: bool = False


@cache
def open_index(folder: str) -> Index:
    """Each worker keeps the index open for as long as it lives."""
    return Index(folder)


def newest_snapshot(folder: str) -> Snapshot:
    """Before the first crawl has published anything, an empty one."""
    try:
        return open_index(folder).snapshot()
    except NoIndexError:
        return Snapshot(Path(folder), Manifest(), {})


def visible_snapshot(visit: Visit) -> Snapshot:
    """As if the index held nothing else: totals, facets, scores, suggestions and completions all come from this."""
    snapshot = newest_snapshot(visit.folder)
    if visit.is_admin:
        return snapshot
    origin = visit.foreign_origin
    ids = [it.id for it in snapshot.sources if not it.private and (origin is None or origin in it.origins)]
    if origin is not None and not ids:
        raise ForbiddenError(
            "this origin is not a public source of the index; the admin can add it with --allow-origin"
        )
    return snapshot.only(ids)
