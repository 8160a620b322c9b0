"""What did visitors search for, and what can be done for a query that served them badly?"""

import asyncio

from aiohttp import web

from scova.errors import UsageError
from scova.server.console.views import MAX_ROWS, ConsoleView, csv_file
from scova.server.http.choices import whole_number
from scova.server.records import statistics
from scova.server.records.query_lists import LISTS, QueryCount, clicks_by_link, counted_queries
from scova.server.records.tally import stored_query

USUAL_DAYS = 30
_ROWS_OF_EACH = 10
_HITS_SHOWN, _HITS_SEARCHED = 10, 100


async def listed_queries(view: ConsoleView, days: int) -> dict[str, list[QueryCount]]:
    """Each list whole, by name."""
    await view.service.store_statistics()

    def read() -> dict[str, list[QueryCount]]:
        today = view.service.now().date()
        every = counted_queries(view.service.folder, days, today, with_private=view.sees_everything())
        lists = {"top": every} | {name: list(filter(test, every)) for name, test in LISTS.items()}
        # To a visitor who follows none of them, close matches are as good as nothing.
        lists["no_hits"] = [it for it in every if not it.hits or (it.relaxed and it.is_seldom_clicked)]
        lists["no_clicks"] = [it for it in lists["no_clicks"] if not it.relaxed]
        return lists

    return await asyncio.to_thread(read)


async def queries_page(view: ConsoleView) -> web.Response:
    lists, chosen = await listed_queries(view, _days(view)), _chosen_list(view)
    values = {"chosen": chosen, "rows": MAX_ROWS if chosen else _ROWS_OF_EACH, "days": _days(view)}
    return view.page("queries", "queries", lists=lists, keep_days=statistics.keep_days(view.service.folder), **values)


async def queries_csv(view: ConsoleView) -> web.Response:
    chosen = _chosen_list(view)
    queries = (await listed_queries(view, _days(view)))[chosen or "top"]
    columns = ("query", "searches", "hits", *(("clicks", "low_clicks") if chosen else ()))
    rows = ([getattr(query, name) for name in columns] for query in queries)
    return await asyncio.to_thread(csv_file, "queries.csv", columns, rows)


async def query_page(view: ConsoleView) -> web.Response:
    """The query's first hits and any later ones that were followed, or with `find` the hits of other words."""
    query, other_words, days = view.form.get("q", "").strip(), view.form.get("find", "").strip(), _days(view)
    if not query:
        return view.done("queries")
    key = stored_query(query)
    counted = next((it for it in (await listed_queries(view, days))["top"] if it.query == key), None)
    folder, today = view.service.folder, view.service.now().date()
    clicks = await asyncio.to_thread(clicks_by_link, folder, query, days, today, with_private=view.sees_everything())
    try:
        hits = (await view.tool("hits", other_words or query, _HITS_SEARCHED))["hits"]
    except UsageError as error:
        view.problem, hits = error, []
    rows = [hit | {"clicks": sum(clicks.get(key, 0) for key in hit["link_keys"])} for hit in hits]
    shown = [hit for hit in rows if hit["rank"] <= _HITS_SHOWN or hit["clicks"]]
    values = {"counted": counted, "hits": shown, "days": days, "own_sources": [it.id for it in view.sources()]}
    return view.page("query", "queries", query=query, find=other_words, **values)


async def save_keep_days(view: ConsoleView) -> web.Response:
    days = whole_number(view.form, "keep_days", statistics.DEFAULT_KEEP_DAYS, 0, statistics.MAX_KEEP_DAYS)
    await asyncio.to_thread(statistics.set_keep_days, view.service.folder, days, view.service.now().date())
    return view.done("queries", view.translate("Saved."))


def _days(view: ConsoleView) -> int:
    return whole_number(view.form, "days", USUAL_DAYS, 1, statistics.MAX_KEEP_DAYS)


def _chosen_list(view: ConsoleView) -> str:
    return name if (name := view.form.get("list", "")) in ("top", *LISTS) else ""
