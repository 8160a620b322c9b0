"""What happens around every request: who is let in, and which headers go out?"""

import asyncio
import math
import time
from http import HTTPStatus
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from scova.access.asker import ANONYMOUS
from scova.errors import Message
from scova.server.gate import ASKER, GATE, client_key
from scova.server.http.guard import SAFE_HEADERS, is_own_host
from scova.server.refusals import RefusedError, refusal
from scova.server.service import SERVICE, Service
from scova.server.workers.calls import VisitorRequest

# Other sites' pages may read these, and nothing else.
_SHARED_PATHS = ("/api/search", "/api/complete", "/api/browse", "/api/page", "/api/openapi.json")
_NO_STORE = {"Cache-Control": "no-store"}
_RETRY_SECONDS = 5


@web.middleware
async def edge(request: web.Request, handler: Handler) -> web.StreamResponse:
    started, service = time.perf_counter(), request.app[SERVICE]
    try:
        _check_sender(request, service)
        request.app[GATE].admit(request)
        response = await handler(request)
    except Exception as error:
        response = refusal(request, error, request.app[GATE].control(request), request.get(ASKER))
    headers = response.headers
    for name, value in SAFE_HEADERS.items():
        headers.setdefault(name, value)
    if response.status == HTTPStatus.SERVICE_UNAVAILABLE:
        headers["Retry-After"] = str(_RETRY_SECONDS)
    if request.get(ASKER, ANONYMOUS) is not ANONYMOUS:
        headers.update(_NO_STORE)
    elif request.path in _SHARED_PATHS:
        headers["Vary"] = "Origin"
        if origin := request.headers.get("Origin"):  # a stranger's page too, which gets only the refusal's advice
            headers["Access-Control-Allow-Origin"] = origin
    resource = request.match_info.route.resource
    service.metrics.observe(resource.canonical if resource else "other", response.status, time.perf_counter() - started)
    return response


def base_url(request: web.Request) -> str:
    """Where visitors reach this server; it ends in a slash."""
    return request.app[SERVICE].options.public_url or f"http://{request.host}/"


def visit_of(request: web.Request, parameters: dict[str, str], **more: Any) -> VisitorRequest:
    """What a worker needs to answer as its sender may see. Nothing else in the server makes one of these."""
    asker, folder = request[ASKER], request.app[SERVICE].folder_name
    if asker is not ANONYMOUS:
        more |= {"asker": asker, "foreign_origin": None}  # no other origin's page can read this answer
    return VisitorRequest(folder, parameters, control=request.app[GATE].control(request), **more)


def ask_worker(request: web.Request, function: str, argument: object) -> asyncio.Future[Any]:
    """In its sender's turn. Programs on this machine have no rate limit, but they share the workers like anyone."""
    client = client_key(request) or request.remote
    return request.app[SERVICE].searchers.ask(function, argument, lambda: request.transport is not None, client)


async def ask_tool(request: web.Request, name: str, *arguments: object) -> Any:
    """Call a function of `console.tools`, on what the request's sender may see."""
    return await request.app[SERVICE].tool("call", name, visit_of(request, {}), *arguments)


def redirect(target: str) -> web.Response:
    return web.Response(status=303, headers={"Location": target, **_NO_STORE})


def json_response(value: object, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(value), status=status, content_type="application/json")


def _check_sender(request: web.Request, service: Service) -> None:
    if request.path == "/health":  # a load balancer names us as it likes, and learns nothing here
        return
    if not is_own_host(request.headers.get("Host", "localhost"), service.options.host_names):
        message = Message(
            "this server does not answer to that host name; its admin can add it with --public-url or --allow-host"
        )
        raise RefusedError(403, message)
    if (client := client_key(request)) and (seconds := math.ceil(service.rate_limit.wait_seconds(client))):
        message = Message("too many requests; try again in {seconds} s", seconds=seconds)
        raise RefusedError(429, message, {"Retry-After": str(seconds)})
