"""What does the console show first: the steps of a first run, charts, and the queries that need a look?"""

import asyncio

from aiohttp import web

from scova.errors import UsageError
from scova.server.console.reports.charts import bar_chart
from scova.server.console.reports.queries import USUAL_DAYS, listed_queries
from scova.server.console.views import ConsoleView
from scova.server.edge import base_url
from scova.server.records import statistics
from scova.server.records.database import read_settings, write_settings

_ROWS = 5


async def overview(view: ConsoleView) -> web.Response:
    folder, sources = view.service.folder, view.sources()
    lists = await listed_queries(view, USUAL_DAYS)
    days = await asyncio.to_thread(statistics.history, folder, USUAL_DAYS, view.service.now().date())
    searches = sum(day.searches for day in days)
    dates = [day.day for day in days]
    charts = {name: bar_chart(dates, [getattr(day, name) for day in days]) for name in ("pages", "errors", "searches")}
    if not view.sees_everything():  # a day's totals are those of the whole index
        days, charts, searches = [], {}, sum(it.searches for it in lists["top"])
    has_guide = view.asker.is_admin and not (sources and read_settings(folder).get("is_guide_hidden"))
    tried = None
    if has_guide and (query := view.form.get("q", "").strip()):
        try:
            tried = await view.tool("hits", query, _ROWS)
        except UsageError as error:
            view.problem = error
    values = {"lists": lists, "rows": _ROWS, "has_guide": has_guide, "tried": tried, "base": base_url(view.request)}
    return view.page("overview", "./", days=days, searches=searches, charts=charts, sources=sources, **values)


async def hide_guide(view: ConsoleView) -> web.Response:
    write_settings(view.service.folder, is_guide_hidden=1)
    return view.done("./")
