"""How does a program ask for a refresh, and learn what came of it?"""

from typing import Any

import orjson
from aiohttp import web

from scova.access.asker import Role
from scova.errors import UsageError
from scova.server.edge import ask_worker, base_url, json_response, visit_of
from scova.server.gate import ASKER, needs
from scova.server.http.choices import whole_number
from scova.server.jobs.refreshes import MAX_WAITING_URLS, Refresh, TooManyUrlsError
from scova.server.refusals import RefusedError
from scova.server.service import SERVICE
from scova.server.workers.calls import NotFoundError

MAX_NAMED = 1000
MAX_WAIT_SECONDS = 3600

_RETRY_SECONDS = 60
_EXAMPLE = 'send a JSON object such as {"urls": ["https://www.example.org/news/"]} or {"sources": ["Manual"]}'


def routes() -> list[web.RouteDef]:
    return [
        web.post("/api/refresh", needs(Role.EDITOR, _start)),
        web.get("/api/refresh/{id}", needs(Role.EDITOR, _look_up)),
    ]


async def _start(request: web.Request) -> web.Response:
    asked_by, refreshes = _key_name(request), request.app[SERVICE].refreshes
    body = _body(await request.read())
    seconds = _wait_seconds(str(body.get("wait", request.query.get("wait", ""))))
    urls, sources = _named(body, "url"), _named(body, "source")
    if not urls and not sources:
        raise UsageError(f"nothing to refresh was named; {_EXAMPLE}")
    if len(urls) + len(sources) > MAX_NAMED:
        raise UsageError(f"a request may name {MAX_NAMED:,} URLs or sources; for more, name their source")
    asking = visit_of(request, {}), urls, sources
    targets = await ask_worker(request, "scova.server.api.refresh.targets:find_targets", asking)
    try:
        refresh = refreshes.start(asked_by, targets)
    except TooManyUrlsError:
        message = f"a source may have {MAX_WAITING_URLS:,} URLs waiting; try again later, or refresh the source"
        raise RefusedError(429, message, {"Retry-After": str(_RETRY_SECONDS)}) from None
    return await _report(request, refresh, seconds)


async def _look_up(request: web.Request) -> web.Response:
    refresh = request.app[SERVICE].refreshes.find(request.match_info["id"])
    if not refresh or not (refresh.asked_by == _key_name(request) or request[ASKER].is_admin):
        raise NotFoundError("this key has asked for no such refresh since the server started, or not lately")
    return await _report(request, refresh, _wait_seconds(request.query.get("wait", "")))


async def _report(request: web.Request, refresh: Refresh, wait_seconds: int) -> web.Response:
    refreshes = request.app[SERVICE].refreshes
    await refreshes.wait(refresh, wait_seconds)
    answer = {"id": refresh.id, "status_url": f"{base_url(request)}api/refresh/{refresh.id}"}
    if state := refreshes.progress(refresh):
        return json_response(answer | {"state": state}, 202)
    asking = visit_of(request, {}), refresh
    return json_response(answer | await ask_worker(request, "scova.server.api.refresh.outcomes:outcome", asking))


def _key_name(request: web.Request) -> str:
    """A person's sign-in will not do: a browser would send it with a request that another site's page made."""
    asker = request[ASKER]
    if asker.proof not in ("key", "secret"):
        raise RefusedError(403, "this needs a key; make one with `scova keys add NAME --role editor`")
    return f"{asker.proof} {asker.name}"


def _body(data: bytes) -> dict[str, Any]:
    try:
        body = orjson.loads(data.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise UsageError(f"the request is not JSON ({error}); {_EXAMPLE}") from None
    if not isinstance(body, dict):
        raise UsageError(_EXAMPLE)
    if unknown := body.keys() - {"urls", "url", "sources", "source", "wait"}:
        raise UsageError(f"a refresh takes urls, sources and wait, not {min(unknown)[:80]!r}")
    return body


def _named(body: dict[str, Any], singular: str) -> list[str]:
    """Under the singular or the plural, one text or a list of them."""
    given = [body[name] for name in (singular, f"{singular}s") if name in body]
    texts = [text for value in given for text in (value if isinstance(value, list) else [value])]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise UsageError(f"{singular}s must be a list of texts, none of them empty; {_EXAMPLE}")
    return list(dict.fromkeys(texts))


def _wait_seconds(text: str) -> int:
    try:
        return whole_number({"wait": text}, "wait", 0, 0, MAX_WAIT_SECONDS)
    except UsageError:
        raise UsageError(f"wait must be a number of seconds from 0 to {MAX_WAIT_SECONDS}") from None
