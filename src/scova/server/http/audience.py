"""What may this request see of the index? Every answer to a visitor starts here."""

from functools import cache
from pathlib import Path

from scova.api import Index
from scova.index.snapshot import Snapshot, empty_snapshot
from scova.server.workers.calls import ForbiddenError, VisitorRequest
from scova.store.manifest import NoIndexError


@cache
def open_index(folder: str) -> Index:
    """Each worker keeps the index open for as long as it lives."""
    return Index(folder)


def newest_snapshot(folder: str) -> Snapshot:
    """Before the first crawl has published anything, an empty one."""
    try:
        return open_index(folder).snapshot()
    except NoIndexError:
        return empty_snapshot(Path(folder))


def visible_snapshot(visit: VisitorRequest) -> Snapshot:
    """As if the index held nothing else: totals, facets, scores, suggestions and completions all come from this.

    The parameter `sources` can narrow it further.
    """
    snapshot = _permitted(visit)
    if wanted := visit.parameters.get("sources"):
        ids = wanted.replace(",", " ").split()
        return snapshot.only([it.id for it in snapshot.sources if it.id in ids])
    return snapshot


def _permitted(visit: VisitorRequest) -> Snapshot:
    snapshot = newest_snapshot(visit.folder)
    if visit.is_admin:
        return snapshot
    snapshot = snapshot.public()
    if visit.foreign_origin is None:
        return snapshot
    ids = [it.id for it in snapshot.sources if visit.foreign_origin in it.origins]
    if not ids:
        raise ForbiddenError(
            "this origin is not a public source of the index; the admin can add it with --allow-origin"
        )
    return snapshot.only(ids)


def check_health(folder: str) -> None:
    newest_snapshot(folder)
