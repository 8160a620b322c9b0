"""How does a request that failed look: as JSON, as a page with a search box, or as a part of the search page?"""

from collections.abc import Callable
from functools import partial

import orjson
from aiohttp import web

from scova.access.asker import Asker
from scova.errors import Message, QueryError, QueryTimeoutError, ScovaError, StorageError, message_of
from scova.server.http.guard import is_own_host
from scova.server.languages.phrases import negotiate, translate, translate_message
from scova.server.service import SERVICE, log
from scova.server.templating.account import account_control
from scova.server.templating.rendering import problem_values, render
from scova.server.workers.calls import ForbiddenError, NotFoundError, SignInControl, UnavailableError

# Tells the search page's script that a reply is no error page of a proxy.
PART_HEADER = {"Scova-Part": "results"}

_STATUSES = {ForbiddenError: 403, NotFoundError: 404, UnavailableError: 503, QueryTimeoutError: 503}
_MAX_TAG_CHARACTERS, _MAX_HEADER_CHARACTERS = 35, 200


class RefusedError(ScovaError):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers or {}


def languages_of(request: web.Request) -> tuple[str, str]:
    """The language to speak, and the one that the visitor wants most. The API's answers depend on the URL alone."""
    accepted = "" if request.path.startswith("/api/") else request.headers.get("Accept-Language", "")
    picked = request.query.get("ui", "")[:_MAX_TAG_CHARACTERS]
    return negotiate(picked, accepted[:_MAX_HEADER_CHARACTERS], request.path.startswith("/console"))


def refusal(
    request: web.Request, error: Exception, control: SignInControl = "", asker: Asker | None = None
) -> web.Response:
    status, message, headers = explained(request, error)
    language, _ = languages_of(request)
    if request.path.startswith("/api/") or request.path in ("/health", "/metrics", "/mcp"):
        column = {"column": error.column} if isinstance(error, QueryError) and error.column else {}
        text = translate_message(language, message).encode(errors="replace").decode()
        body, media_type = orjson.dumps({"error": text, **column}), "application/json"
    else:
        is_part = request.query.get("part") == "results"
        html = _page(request, status, message, language, is_part, partial(account_control, control, asker))
        body, media_type = html.encode(errors="replace"), "text/html"
        headers = headers | {"Vary": "Accept-Language"} | (PART_HEADER if is_part else {})
    return web.Response(body=body, status=status, content_type=media_type, headers=headers)


def _page(
    request: web.Request,
    status: int,
    message: str,
    language: str,
    is_part: bool,
    account: Callable[[str, str, str], str],
) -> str:
    _, service = partial(translate, language), request.app[SERVICE]
    headings = {404: _("Page not found"), 429: _("Too many requests")} | dict.fromkeys((401, 403), _("Not allowed"))
    heading = headings.get(status) or _("Something went wrong")
    # A stranger's domain that points here learns nothing of whose server this is.
    name = service.appearance.name if is_own_host(request.host, service.options.host_names) else "Scova"
    values = problem_values(language, message) | {"title": f"{heading} · {name}"}
    if is_part:
        return render("problem.html", language, **values, marked=None, ui=None)
    root, is_picked = "../" * (request.rel_url.raw_path.count("/") - 1), "ui" in request.query
    field = render("parts/hidden_field.html", "en", name="ui", value=language) if is_picked else ""
    frame = {"name": name, "root": root, "here": f"{root}./?", "ui": f"?ui={language}" * is_picked}
    frame["account"] = account(language, frame["ui"], root)
    query = request.query.get("q", "")
    return render("refusal.html", language, **values, **frame, heading=heading, query=query, hidden_fields=field)


def explained(request: web.Request, error: Exception) -> tuple[int, str, dict[str, str]]:
    if isinstance(error, RefusedError):
        return error.status, message_of(error), error.headers
    if isinstance(error, web.HTTPException):
        allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else {}
        message = Message("there is nothing at this address") if error.status == 404 else error.reason.lower()
        return error.status, message, allowed
    if isinstance(error, StorageError):  # its message holds a local path
        log.error("%s", error)
        return 503, Message("the index cannot be read just now; the server's log says why"), {}
    if isinstance(error, ScovaError):
        return _STATUSES.get(type(error), 400), message_of(error), {}
    log.error("a request for %r failed", request.path, exc_info=error)
    return 500, Message("the server failed; its log says why"), {}
