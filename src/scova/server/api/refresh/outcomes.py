"""What came of a refresh, as far as its sender may know?"""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache
from typing import Any

from scova.index.snapshot import Snapshot
from scova.markdown.finding import find_page
from scova.search.retrievers.names.browsing import entry_at
from scova.server.http.audience import visible_snapshot
from scova.server.jobs.refreshes import Refresh, Target
from scova.server.workers.calls import VisitorRequest
from scova.sources.outcomes import FAILURES, Reason
from scova.store.catalogs.catalog import Catalog, LogEntry, storage_errors
from scova.store.manifest import SourceEntry

# With these, the index keeps what it had of the page.
_UNFETCHED = (*FAILURES, Reason.ROBOTS_UNAVAILABLE, Reason.OUTAGE, Reason.NOT_RENDERED, Reason.PRIVATE_ADDRESS)
_WORST_FIRST = ("failed", "stopped", "done")


def outcome(asking: tuple[VisitorRequest, Refresh]) -> dict[str, Any]:
    """Of a request whose jobs are over. Each URL is described as the index has it now."""
    visit, refresh = asking
    snapshot, is_admin = visible_snapshot(visit), bool(visit.asker and visit.asker.is_admin)
    sources = {source.id: source for source in snapshot.sources}
    endings: dict[str, set[str]] = {target.source_id: {"done"} for target in refresh.targets}
    for job_id, source_id in refresh.source_of_job.items():
        endings[source_id].add(refresh.endings.get(job_id, "stopped"))  # A removed source's jobs never end.
    states = {source_id: min(own, key=_WORST_FIRST.index) for source_id, own in endings.items()}

    with storage_errors(snapshot.folder), ExitStack() as catalogs:
        catalog_of = cache(lambda source_id: catalogs.enter_context(Catalog(sources[source_id].folder)))
        urls: dict[str, dict[str, Any]] = {}
        for target in (it for it in refresh.targets if it.url):
            source = sources.get(target.source_id)
            # The log of any other kind tells of files that the sender may not see, and of paths on this machine.
            may_know = source and source.entry.is_site and not snapshot.visibility.hides_page(source.entry, target.url)
            logged = catalog_of(target.source_id).logged(target.url) if may_know else None
            if urls.get(target.asked, {}).get("outcome") != "failed":
                urls[target.asked] = _url_outcome(snapshot, target, logged, states)

    reports = [
        {"source": key, "outcome": state, "error": _error(sources[key].entry, is_admin) if state == "failed" else None}
        for key, state in states.items()
        if key in sources
    ]
    has_failed_url = any(it["outcome"] == "failed" for it in urls.values())
    state = "failed" if has_failed_url else min(states.values(), key=_WORST_FIRST.index)
    return {"state": state, "sources": reports, "urls": list(urls.values())}


def _url_outcome(
    snapshot: Snapshot, target: Target, logged: LogEntry | None, states: Mapping[str, str]
) -> dict[str, Any]:
    reason, detail = (target.refusal, "") if target.refusal or not logged else (logged.reason, logged.detail)
    if reason in _UNFETCHED or (states[target.source_id] == "failed" and not reason):
        result = "failed"
    else:
        result = "indexed" if find_page(snapshot, target.url) or entry_at(snapshot, target.url) else "not-indexed"
    return {"url": target.asked, "outcome": result, "reason": reason or None, "detail": detail or None}


def _error(entry: SourceEntry, is_admin: bool) -> str:
    error = entry.status.get("error")
    if error and (is_admin or entry.is_site):
        return str(error)
    return "the refresh failed; the server's log and its console say why"
