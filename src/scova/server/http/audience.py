"""What may this request see of the index? Every answer to a visitor starts here."""

from functools import cache
from pathlib import Path

from scova.api import Index
from scova.errors import Message, UsageError
from scova.index.snapshot import Snapshot, empty_snapshot
from scova.server.workers.calls import ForbiddenError, UnavailableError, VisitorRequest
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
        snapshot = snapshot.only([it.id for it in snapshot.sources if it.id in ids])
        if not snapshot.sources and "widget" in visit.parameters:
            raise UsageError(Message("data-source names no source that this site may search: {ids}", ids=wanted[:80]))
    return snapshot


def _permitted(visit: VisitorRequest) -> Snapshot:
    snapshot = newest_snapshot(visit.folder)
    if not (asker := visit.asker):
        snapshot = snapshot.public()
    elif not asker.is_admin:
        snapshot = snapshot.for_groups(asker.groups)
    if not (origin := visit.foreign_origin or visit.widget_origin):
        return snapshot
    if ids := [it.id for it in snapshot.sources if origin in it.origins]:
        return snapshot.only(ids)
    if visit.foreign_origin is None:
        return snapshot
    if visit.is_crawling or not snapshot.sources:
        raise UnavailableError(Message("this site has not been indexed yet; try again later"))
    raise ForbiddenError(
        Message(
            "search is not set up for this site; its admin can crawl it, or add --allow-origin {origin}",
            origin=origin[:200],
        )
    )


def check_health(folder: str) -> None:
    newest_snapshot(folder)
