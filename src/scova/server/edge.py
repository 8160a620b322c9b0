"""What happens around every request: who is let in, and which headers go out?"""

import asyncio
import math
import time
from http import HTTPStatus
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from scova.errors import Message
from scova.server.http.guard import SAFE_HEADERS, client_of, is_own_host, origin_of
from scova.server.refusals import RefusedError, refusal
from scova.server.service import SERVICE, Service

# Other sites' pages may read these, and nothing else.
_SHARED_PATHS = ("/api/search", "/api/complete", "/api/browse", "/api/openapi.json")
_RETRY_SECONDS = 5


@web.middleware
async def edge(request: web.Request, handler: Handler) -> web.StreamResponse:
    started, service = time.perf_counter(), request.app[SERVICE]
    try:
        _admit(request, service)
        response = await handler(request)
    except Exception as error:
        response = refusal(request, error)
    headers = response.headers
    for name, value in SAFE_HEADERS.items():
        headers.setdefault(name, value)
    if response.status == HTTPStatus.SERVICE_UNAVAILABLE:
        headers["Retry-After"] = str(_RETRY_SECONDS)
    if request.path in _SHARED_PATHS:
        headers["Vary"] = "Origin"
        if origin := request.headers.get("Origin"):  # a stranger's page too, which gets only the refusal's advice
            headers["Access-Control-Allow-Origin"] = origin
    resource = request.match_info.route.resource
    service.metrics.observe(resource.canonical if resource else "other", response.status, time.perf_counter() - started)
    return response


def base_url(request: web.Request) -> str:
    """Where visitors reach this server; it ends in a slash."""
    return request.app[SERVICE].options.public_url or f"http://{request.host}/"


def is_own_origin(request: web.Request, origin: str) -> bool:
    public_url = request.app[SERVICE].options.public_url
    return origin.partition("://")[2] == request.host or origin == origin_of(public_url or "")


def ask_worker(request: web.Request, function: str, argument: object) -> asyncio.Future[Any]:
    """In its sender's turn. Programs on this machine have no rate limit, but they share the workers like anyone."""
    client = _client(request) or request.remote
    return request.app[SERVICE].searchers.ask(function, argument, lambda: request.transport is not None, client)


def is_secret(request: web.Request, given: str) -> bool:
    """A client that keeps guessing is made to wait, and learns nothing meanwhile."""
    service, client = request.app[SERVICE], _client(request) or "local"
    if seconds := math.ceil(service.guess_limit.wait_seconds(client)):
        raise _wait(f"too many wrong secrets; try again in {seconds} s", seconds)
    if is_right := service.admins.is_secret(given):
        service.guess_limit.refund(client)
    return is_right


def has_bearer_secret(request: web.Request) -> bool:
    """A wrong token is an error, not a visitor. Other schemes may be a proxy's own."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return False
    if not is_secret(request, token):
        raise RefusedError(401, "that is not the console's secret", {"WWW-Authenticate": "Bearer"})
    return True


def require_bearer_secret(request: web.Request) -> None:
    if not has_bearer_secret(request):
        message = "this is for the admin; send the console's secret as `Authorization: Bearer SECRET`"
        raise RefusedError(401, message, {"WWW-Authenticate": "Bearer"})


def json_response(value: object, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(value), status=status, content_type="application/json")


def _admit(request: web.Request, service: Service) -> None:
    if request.path == "/health":  # a load balancer names us as it likes, and learns nothing here
        return
    if not is_own_host(request.headers.get("Host", "localhost"), service.options.host_names):
        message = Message(
            "this server does not answer to that host name; its admin can add it with --public-url or --allow-host"
        )
        raise RefusedError(403, message)
    if (client := _client(request)) and (seconds := math.ceil(service.rate_limit.wait_seconds(client))):
        raise _wait(Message("too many requests; try again in {seconds} s", seconds=seconds), seconds)


def _client(request: web.Request) -> str | None:
    forwarded_for = ",".join(request.headers.getall("X-Forwarded-For", ()))[-500:]
    return client_of(request.remote or "", forwarded_for, request.app[SERVICE].options.trusted_proxies)


def _wait(message: str, seconds: int) -> RefusedError:
    return RefusedError(429, message, {"Retry-After": str(seconds)})
