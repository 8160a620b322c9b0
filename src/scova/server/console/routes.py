"""Which addresses does the console have?"""

from aiohttp import web

from scova.access.asker import Role
from scova.server.console import access, appearance, meaning, sign_in, sources, tuning, workbench
from scova.server.console.reports import crawling, overview, queries
from scova.server.console.views import Action, signed_in
from scova.server.edge import redirect
from scova.server.gate import needs, same_for_all


def routes() -> list[web.RouteDef]:
    viewer, editor, admin = Role.VIEWER, Role.EDITOR, Role.ADMIN
    # Each page, and the role that may see it.
    pages: dict[str, tuple[Role, Action]] = {
        "": (viewer, overview.overview),
        "sources": (admin, sources.list_page),
        "source": (admin, sources.edit_page),
        "log": (viewer, crawling.log_page),
        "log.csv": (viewer, crawling.log_csv),
        "links": (viewer, crawling.links_page),
        "links.csv": (viewer, crawling.links_csv),
        "queries": (viewer, queries.queries_page),
        "query": (viewer, queries.query_page),
        "queries.csv": (viewer, queries.queries_csv),
        **dict.fromkeys(tuning.LISTS, (editor, tuning.list_page)),
        "meaning": (admin, meaning.meaning_page),
        "inspector": (viewer, workbench.inspector_page),
        "workbench": (viewer, workbench.workbench_page),
        "appearance": (admin, appearance.appearance_page),
        "widget": (admin, appearance.widget_page),
        "keys": (admin, access.keys_page),
        "changes": (admin, access.changes_page),
        "changes.csv": (admin, access.changes_csv),
    }
    # Each form, the role that may send it, and the page that shows what was wrong with it.
    forms: dict[str, tuple[Role, Action, Action | None]] = {
        "sources": (admin, sources.add, sources.list_page),
        "source": (admin, sources.save, sources.edit_page),
        "remove": (admin, sources.remove, sources.list_page),
        "refresh": (admin, sources.refresh, None),
        "accept": (admin, sources.accept_change, None),
        "retry-login": (admin, sources.retry_login, None),
        "reopen": (admin, sources.reopen, None),
        "rebuild": (admin, sources.rebuild, None),
        "hide-guide": (admin, overview.hide_guide, None),
        "stop": (admin, sources.stop, None),
        "links": (editor, crawling.start_link_check, crawling.links_page),
        "queries": (admin, queries.save_keep_days, queries.queries_page),
        **dict.fromkeys(tuning.LISTS, (editor, tuning.change, tuning.list_page)),
        "meaning": (admin, meaning.change, meaning.meaning_page),
        "workbench": (viewer, workbench.run, workbench.workbench_page),
        "appearance": (admin, appearance.save, appearance.appearance_page),
        "keys": (admin, access.change_keys, access.keys_page),
    }
    return [
        web.get("/console", same_for_all(_into_folder)),
        web.get("/console/login", needs(Role.ANYONE, sign_in.login_page)),
        web.post("/console/login", needs(Role.ANYONE, sign_in.login)),
        web.post("/console/logout", needs(Role.ANYONE, sign_in.logout)),
        *(web.get(f"/console/{name}", signed_in(*row)) for name, row in pages.items()),
        *(web.post(f"/console/{name}", signed_in(*row)) for name, row in forms.items()),
    ]


async def _into_folder(request: web.Request) -> web.Response:
    return redirect("console/")
