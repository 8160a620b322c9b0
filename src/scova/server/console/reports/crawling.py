"""Which URLs did the crawls leave out, and which links are broken?"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any
from urllib.parse import unquote

from aiohttp import web

from scova.api import Index
from scova.server.console.views import MAX_ROWS, ConsoleView, csv_file
from scova.server.jobs.queue import QueuedJob
from scova.server.records.link_reports import LinkReport, read_reports
from scova.server.records.summaries import ERROR_REASONS, SourceSummary
from scova.sources.kinds import KINDS
from scova.store.catalogs.catalog import LogEntry
from scova.store.privacy.addresses import place_named
from scova.store.privacy.overlaps import closures
from scova.store.privacy.pending import read_current, remnants_in

_ALL_ERRORS = "errors"  # in place of a reason


async def log_page(view: ConsoleView) -> web.Response:
    def read() -> web.Response:
        reasons: Counter[str] = Counter()
        entries = _log_entries(view, reasons)
        shown = list(islice(entries, MAX_ROWS))
        total = len(shown) + sum(1 for _ in entries)
        if (chosen := view.form.get("reason")) not in (None, "", _ALL_ERRORS):
            reasons[str(chosen)] += 0  # so that the form shows the filter that is in force
        values = {"reasons": reasons.most_common(), "errors": sum(reasons[reason] for reason in ERROR_REASONS)}
        return view.page("log", "log", sources=view.sources(), entries=shown, total=total, **values)

    return await asyncio.to_thread(read)


async def log_csv(view: ConsoleView) -> web.Response:
    rows = (
        (it.url, it.reason, it.detail, it.referrer, datetime.fromtimestamp(it.time, UTC).isoformat(timespec="seconds"))
        for it in _log_entries(view, Counter())
    )
    return await asyncio.to_thread(csv_file, "log.csv", ("url", "reason", "detail", "referrer", "time"), rows)


def _log_entries(view: ConsoleView, reasons: Counter[str]) -> Iterator[LogEntry]:
    """The entries that pass the form's filters. `reasons` counts those that pass all but the reason."""
    text, reason = unquote(view.form.get("text", "").strip()).lower(), view.form.get("reason")
    wanted = ERROR_REASONS if reason == _ALL_ERRORS else (reason,)
    for source in [view.chosen_source()] if view.form.get("source") else view.sources():
        is_open = _openness(view, source)
        for entry in Index(view.service.folder).log(sources=[source.id]):
            named = (entry.url, entry.referrer or "", entry.detail or "")
            if text in unquote(entry.url).lower() and all(map(is_open, named)):
                reasons[entry.reason] += 1
                if not reason or entry.reason in wanted:
                    yield entry


def _openness(view: ConsoleView, source: SourceSummary) -> Callable[[str], bool]:
    """May the asker learn of this URL? A private source may close a part of one that they can search."""
    if view.asker.is_admin:
        return lambda url: True
    manifest, pending = read_current(view.service.folder)
    closed = closures([*manifest.sources, *remnants_in(pending, manifest.sources)]).get(source.id)
    places = tuple(place.lower() for place in closed.places) if closed else ()
    return lambda url: not (places and "://" in url and place_named(url.partition("?")[0]).lower().startswith(places))


def _link_reports(view: ConsoleView, sources: list[SourceSummary]) -> list[tuple[SourceSummary, LinkReport]]:
    stored = read_reports(view.service.folder)
    return [(it, _open_part(stored[it.location], _openness(view, it))) for it in sources if it.location in stored]


def _open_part(report: LinkReport, is_open: Callable[[str], bool]) -> LinkReport:
    def kept(links: list[dict[str, Any]]) -> list[dict[str, Any]]:
        pages = ((link, list(filter(is_open, link["referrers"]))) for link in links if is_open(link["url"]))
        return [link | {"referrers": referrers} for link, referrers in pages if referrers or not link["referrers"]]

    unchecked = report.unchecked and kept(report.unchecked)
    return replace(report, broken=kept(report.broken), unchecked=unchecked, moved=kept(report.moved))


async def links_page(view: ConsoleView) -> web.Response:
    sources = [source for source in view.sources() if KINDS[source.kind].can_check_links]
    reports = await asyncio.to_thread(_link_reports, view, sources)
    return view.page("links", "links", sources=sources, reports=reports, most=MAX_ROWS)


async def start_link_check(view: ConsoleView) -> web.Response:
    view.service.jobs.add(QueuedJob("check", (view.chosen_source().location,)))
    return view.done("links")


async def links_csv(view: ConsoleView) -> web.Response:
    source = view.chosen_source()

    def export() -> web.Response:
        report = next((report for _, report in _link_reports(view, [source])), None)
        groups = {"broken": report.broken, "unchecked": report.unchecked or [], "moved": report.moved} if report else {}
        rows = (
            (link["url"], link["reason"], page, verdict, " ".join(map(str, link.get("lines", {}).get(page, ()))))
            for verdict, links in groups.items()
            for link in links
            for page in link["referrers"] or [""]
        )
        return csv_file("broken-links.csv", ("url", "reason", "referrer", "verdict", "lines"), rows)

    return await asyncio.to_thread(export)
