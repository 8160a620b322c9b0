"""Which addresses does the console have?"""

from aiohttp import web

from scova.server.console import appearance, meaning, reports, sources, tuning, workbench
from scova.server.console.views import Action, login, logout, redirect, signed_in


def routes() -> list[web.RouteDef]:
    # Each page, and what its form does.
    pages: dict[str, tuple[Action, Action | None]] = {
        "": (reports.overview, None),
        "sources": (sources.list_page, sources.add),
        "source": (sources.edit_page, sources.save),
        "log": (reports.log_page, None),
        "log.csv": (reports.log_csv, None),
        "links": (reports.links_page, reports.start_link_check),
        "links.csv": (reports.links_csv, None),
        "queries": (reports.queries_page, reports.save_keep_days),
        "queries.csv": (reports.queries_csv, None),
        **dict.fromkeys(tuning.LISTS, (tuning.list_page, tuning.change)),
        "meaning": (meaning.meaning_page, meaning.change),
        "inspector": (workbench.inspector_page, None),
        "workbench": (workbench.workbench_page, workbench.run),
        "appearance": (appearance.appearance_page, appearance.save),
    }
    buttons = {"refresh": sources.refresh, "accept": sources.accept_change, "stop": sources.stop, "logout": logout}
    buttons["retry-login"] = sources.retry_login
    return [
        web.get("/console", _into_folder),
        web.get("/console/login", login),
        web.post("/console/login", login),
        *(web.get(f"/console/{name}", signed_in(show)) for name, (show, _) in pages.items()),
        *(web.post(f"/console/{name}", signed_in(change, show)) for name, (show, change) in pages.items() if change),
        *(web.post(f"/console/{name}", signed_in(action)) for name, action in buttons.items()),
        web.post("/console/remove", signed_in(sources.remove, sources.list_page)),
    ]


async def _into_folder(request: web.Request) -> web.Response:
    return redirect("console/")
