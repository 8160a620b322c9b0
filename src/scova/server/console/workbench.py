"""How does the admin inspect a page, and try selectors, programs and queries?"""

from aiohttp import web

from scova.errors import QueryError, ScovaError
from scova.server.console.views import ConsoleView

_MAX_MATCHES = 100
_EXAMPLES = {
    "select": "img:not([alt])",
    "scheme": '(sdb:iterate (sdb:search "h1")\n  (lambda (hit) (display (sdb:inner-text hit)) (newline))\n  10)',
    "search": "",
}


async def inspector_page(view: ConsoleView) -> web.Response:
    inspection = explanation = None
    if wanted := view.form.get("page", "").strip():
        try:
            if query := view.form.get("query", "").strip():
                explanation = await view.tool("explain", wanted, query)
            if not explanation or explanation["is_page"]:
                inspection = await view.tool("inspect", wanted)
        except ScovaError as error:
            view.problem = error
    return view.page("inspector", "inspector", inspection=inspection, explanation=explanation)


async def workbench_page(view: ConsoleView, answer: object = None) -> web.Response:
    tool = _tool(view)
    values = {"text": view.form.get("text", _EXAMPLES[tool]), "answer": answer, "output": ""}
    if tool == "scheme" and view.problem:
        from scova.scheme.failures import SchemeError

        if isinstance(error := view.problem, SchemeError):
            values["output"] = error.output
            if error.position and error.line and error.column:
                line = error.position[0].split("\n")[error.line - 1].rstrip("\r")
                view.problem = QueryError(str(error), line, error.column)  # which is drawn with its place marked
    return view.page("workbench", "workbench", tool=tool, **values)


async def run(view: ConsoleView) -> web.Response:
    tool, text = _tool(view), view.form.get("text", "")
    limit = () if tool == "scheme" else (_MAX_MATCHES,)
    return await workbench_page(view, await view.tool(tool, text, *limit))


def _tool(view: ConsoleView) -> str:
    return view.form["tool"] if view.form.get("tool") in _EXAMPLES else "select"
