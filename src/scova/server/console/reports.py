"""What does the console report: charts, skipped URLs, broken links and queries?"""

import asyncio
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime
from itertools import islice

from aiohttp import web

from scova.api import Index
from scova.server.console.charts import bar_chart
from scova.server.console.views import View, csv_file
from scova.server.http.choices import whole_number
from scova.server.jobs.queue import QueuedJob
from scova.server.records import query_lists, statistics
from scova.server.records.link_reports import read_reports
from scova.sources.kinds import KINDS
from scova.store.catalogs.catalog import LogEntry

_CHART_DAYS = 30
_MAX_ROWS = 200


async def overview(view: View) -> web.Response:
    await view.service.store_statistics()
    days = await asyncio.to_thread(statistics.history, view.service.folder, _CHART_DAYS, date.today())
    dates = [day.day for day in days]
    charts = {name: bar_chart(dates, [getattr(day, name) for day in days]) for name in ("pages", "errors", "searches")}
    queries = await asyncio.to_thread(_query_lists, view, _CHART_DAYS, 5)
    return view.page("overview", "./", days=days, charts=charts, sources=view.sources(), **queries)


async def queries_page(view: View) -> web.Response:
    await view.service.store_statistics()
    queries = await asyncio.to_thread(_query_lists, view, _days(view), 50)
    return view.page(
        "queries", "queries", days=_days(view), keep_days=statistics.keep_days(view.service.folder), **queries
    )


async def queries_csv(view: View) -> web.Response:
    await view.service.store_statistics()

    def export() -> web.Response:
        found = query_lists.counted_queries(view.service.folder, _days(view), date.today(), with_private=True)
        return csv_file(
            "queries.csv", ("query", "searches", "hits"), ((it.query, it.searches, it.hits) for it in found)
        )

    return await asyncio.to_thread(export)


async def save_keep_days(view: View) -> web.Response:
    days = whole_number(view.form, "keep_days", statistics.DEFAULT_KEEP_DAYS, 0, statistics.MAX_KEEP_DAYS)
    await asyncio.to_thread(statistics.set_keep_days, view.service.folder, days, date.today())
    return view.done("queries", view.translate("Saved."))


def _days(view: View) -> int:
    return whole_number(view.form, "days", _CHART_DAYS, 1, statistics.MAX_KEEP_DAYS)


def _query_lists(view: View, days: int, limit: int) -> dict[str, list[query_lists.QueryCount]]:
    found = query_lists.counted_queries(view.service.folder, days, date.today(), with_private=True)
    return {
        "top": found[:limit],
        "unanswered": list(filter(query_lists.LISTS["no_hits"], found))[:limit],
        "inexact": list(filter(query_lists.LISTS["inexact"], found))[:limit],
    }


async def log_page(view: View) -> web.Response:
    def read() -> web.Response:
        reasons: Counter[str] = Counter()
        entries = _log_entries(view, reasons)
        shown = list(islice(entries, _MAX_ROWS))
        total = len(shown) + sum(1 for _ in entries)
        return view.page(
            "log", "log", sources=view.sources(), entries=shown, total=total, reasons=reasons.most_common()
        )

    return await asyncio.to_thread(read)


async def log_csv(view: View) -> web.Response:
    rows = (
        (it.url, it.reason, it.detail, it.referrer, datetime.fromtimestamp(it.time, UTC).isoformat(timespec="seconds"))
        for it in _log_entries(view, Counter())
    )
    return await asyncio.to_thread(csv_file, "log.csv", ("url", "reason", "detail", "referrer", "time"), rows)


def _log_entries(view: View, reasons: Counter[str]) -> Iterator[LogEntry]:
    """The entries that pass the form's filters. `reasons` counts those that pass all but the reason."""
    text, reason = view.form.get("text", "").strip().lower(), view.form.get("reason")
    sources = [view.chosen_source()] if view.form.get("source") else view.sources()
    for entry in Index(view.service.folder).log(sources=[it.id for it in sources]) if sources else ():
        if text in entry.url.lower():
            reasons[entry.reason] += 1
            if not reason or entry.reason == reason:
                yield entry


async def links_page(view: View) -> web.Response:
    sources = [source for source in view.sources() if KINDS[source.kind].can_check_links]
    found = await asyncio.to_thread(read_reports, view.service.folder)
    reports = [(source, found[source.location]) for source in sources if source.location in found]
    return view.page("links", "links", sources=sources, reports=reports, most=_MAX_ROWS)


async def start_link_check(view: View) -> web.Response:
    view.service.jobs.add(QueuedJob("check", (view.chosen_source().location,)))
    return view.done("links")


async def links_csv(view: View) -> web.Response:
    location = view.chosen_source().location

    def export() -> web.Response:
        report = read_reports(view.service.folder).get(location)
        groups = {"broken": report.broken, "unchecked": report.unchecked or [], "moved": report.moved} if report else {}
        rows = (
            (link["url"], link["reason"], page, verdict, " ".join(map(str, link.get("lines", {}).get(page, ()))))
            for verdict, links in groups.items()
            for link in links
            for page in link["referrers"] or [""]
        )
        return csv_file("broken-links.csv", ("url", "reason", "referrer", "verdict", "lines"), rows)

    return await asyncio.to_thread(export)
