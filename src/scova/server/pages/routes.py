"""Which addresses can anyone ask for?"""

import asyncio

from aiohttp import web
from aiohttp.typedefs import Handler

from scova.access.asker import Role
from scova.errors import Message
from scova.server.api import clicks, openapi
from scova.server.edge import ask_worker, base_url, json_response, visit_of
from scova.server.gate import is_own_origin, needs, same_for_all
from scova.server.http.choices import FACETS, switch
from scova.server.http.guard import SANDBOX_POLICY
from scova.server.refusals import PART_HEADER, languages_of
from scova.server.service import SERVICE
from scova.server.templating.rendering import render
from scova.server.workers.calls import Answer, NotFoundError, VisitorRequest

_REFINEMENTS = frozenset([*FACETS.values(), "sort", "exact", "more"])


def routes() -> list[web.RouteDef]:
    return [
        web.get("/", _page("scova.server.pages.screens:search_page")),
        web.get("/help", _page("scova.server.pages.screens:help_page")),
        web.get("/browse", _page("scova.server.pages.screens:folder_page")),
        web.get("/open/{source}/{path:.*}", needs(Role.ANYONE, _local_page)),
        web.get("/opensearch.xml", same_for_all(_opensearch)),
        web.get("/opensearch/suggestions", _page("scova.server.api.answers:browser_suggestions")),
        web.get("/api/search", _api("scova.server.api.answers:search")),
        web.get("/api/complete", _api("scova.server.api.answers:complete")),
        web.get("/api/browse", _api("scova.server.api.answers:browse")),
        web.post("/api/click", needs(Role.ANYONE, clicks.count_click)),
        web.get("/api/page", _api("scova.server.api.page_content:page")),
        web.get("/api/openapi.json", same_for_all(_openapi)),
    ]


def _page(function: str) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        service, (language, wished_language) = request.app[SERVICE], languages_of(request)
        visit = visit_of(
            request,
            dict(request.query),
            language=language,
            wished_language=wished_language,
            site_name=service.appearance.name,
            is_crawling=service.jobs.is_filling_index,
        )
        is_part = visit.parameters.get("part") == "results"
        # A narrowed or sorted search was counted before, and with the hits that the query itself has.
        is_refined = not _REFINEMENTS.isdisjoint(visit.parameters)
        response = await _answer(request, function, visit, is_counted=not (is_part or is_refined))
        response.headers["Vary"] = "Accept-Language"
        if is_part:
            response.headers.update(PART_HEADER)
        return response

    return needs(Role.ANYONE, handle)


def _api(function: str) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        service = request.app[SERVICE]
        visit = visit_of(
            request,
            dict(request.query),
            base_url=base_url(request),
            foreign_origin=_foreign_origin(request),
            is_crawling=service.jobs.is_filling_index,
            wished_language=languages_of(request)[1] if "ui" in request.query else "",
            widget_origin=_widget_origin(request),
        )
        return await _answer(request, function, visit, is_counted=True)

    return needs(Role.ANYONE, handle)


async def _answer(request: web.Request, function: str, visit: VisitorRequest, *, is_counted: bool) -> web.Response:
    """A search is not counted again for its later pages, nor, unless it asks to be, while it is being typed."""
    service, wanted = request.app[SERVICE], visit.parameters
    is_finished = not switch(wanted, "typing")
    is_counted = is_counted and switch(wanted, "count", default=is_finished) and wanted.get("page", "") in ("", "1")
    answer: Answer = await ask_worker(request, function, visit)
    is_owner = visit.asker and visit.asker.proof == "secret"
    if is_counted and not is_owner and answer.total is not None and wanted.get("q", "").strip():
        service.tally.add(wanted["q"], answer.total, answer.relaxed, answer.corrected, is_private=bool(visit.asker))
    return web.Response(body=answer.body, status=answer.status, content_type=answer.media_type, charset="utf-8")


def _foreign_origin(request: web.Request) -> str | None:
    origin, listed = request.headers.get("Origin"), request.app[SERVICE].options.allow_origins
    if origin is None or origin in listed or "*" in listed or is_own_origin(request, origin):
        return None
    return origin


def _widget_origin(request: web.Request) -> str | None:
    """A browser sends no Origin to a page's own server, as under a sub-path, so the widget names it."""
    origin, listed = request.query.get("widget"), request.app[SERVICE].options.allow_origins
    return None if origin in listed or "*" in listed or "sources" in request.query else origin


async def _local_page(request: web.Request) -> web.Response:
    visit = visit_of(request, {"source": request.match_info["source"], "path": _raw_tail(request)})
    answer = await ask_worker(request, "scova.server.pages.local_pages:local_page", visit)
    headers = {"Content-Type": answer.media_type, "Content-Security-Policy": SANDBOX_POLICY}
    if isinstance(answer, Answer):
        return web.Response(body=answer.body, headers=headers)
    # Not a FileResponse, which would send a neighbouring NAME.gz in its place. aiohttp closes the file.
    try:
        file = await asyncio.to_thread(answer.path.open, "rb")
    except OSError:
        raise NotFoundError(Message("this document can no longer be read")) from None
    return web.Response(body=file, headers=headers | {"Content-Disposition": "inline"})


def _raw_tail(request: web.Request) -> str:
    """Still percent-encoded, since a file's name need not be UTF-8."""
    return request.rel_url.raw_path.split("/", 3)[-1]


async def _opensearch(request: web.Request) -> web.Response:
    text = render("opensearch.xml", "en", name=request.app[SERVICE].appearance.name, base=base_url(request))
    return web.Response(text=text, content_type="application/opensearchdescription+xml")


async def _openapi(request: web.Request) -> web.Response:
    return json_response(openapi.description(base_url(request)))
