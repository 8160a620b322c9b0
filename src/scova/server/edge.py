"""What happens around every request: who is let in, how errors look, and which headers go out?"""

import asyncio
import math
import time
from http import HTTPStatus
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from scova.errors import QueryError, QueryTimeoutError, ScovaError, StorageError
from scova.server.http.guard import SAFE_HEADERS, RateLimit, client_of, is_own_host, origin_of
from scova.server.service import SERVICE, Service, log
from scova.server.templating.rendering import render
from scova.server.templating.translations import LANGUAGES, preferred_language
from scova.server.workers.calls import ForbiddenError, NotFoundError, UnavailableError

# Other sites' pages may read these, and nothing else.
_SHARED_PATHS = ("/api/search", "/api/complete", "/api/browse", "/api/openapi.json")
_STATUSES = {ForbiddenError: 403, NotFoundError: 404, UnavailableError: 503, QueryTimeoutError: 503}
_RETRY_SECONDS = 5


class RefusedError(ScovaError):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers or {}


@web.middleware
async def edge(request: web.Request, handler: Handler) -> web.StreamResponse:
    started, service = time.perf_counter(), request.app[SERVICE]
    try:
        _admit(request, service)
        response = await handler(request)
    except Exception as error:
        response = _refusal(request, error)
    headers = response.headers
    for name, value in SAFE_HEADERS.items():
        headers.setdefault(name, value)
    if response.status == HTTPStatus.SERVICE_UNAVAILABLE:
        headers["Retry-After"] = str(_RETRY_SECONDS)
    if request.path in _SHARED_PATHS:
        headers["Vary"] = "Origin"
        if response.status != HTTPStatus.FORBIDDEN and (origin := request.headers.get("Origin")):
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


def language_of(request: web.Request) -> str:
    picked = request.query.get("ui", "")
    return picked if picked in LANGUAGES else preferred_language(request.headers.get("Accept-Language", "")[:200])


def ask_worker(request: web.Request, function: str, argument: object) -> asyncio.Future[Any]:
    """In its sender's turn. Programs on this machine have no rate limit, but they share the workers like anyone."""
    client = _client(request) or request.remote
    return request.app[SERVICE].searchers.ask(function, argument, lambda: request.transport is not None, client)


def is_secret(request: web.Request, given: str) -> bool:
    """A client that keeps guessing is made to wait, and learns nothing meanwhile."""
    service, client = request.app[SERVICE], _client(request) or "local"
    _spend(service.guess_limit, client, "too many wrong secrets")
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
        message = (
            "this server does not answer to that host name; its admin can add it with --public-url or --allow-host"
        )
        raise RefusedError(403, message)
    if client := _client(request):
        _spend(service.rate_limit, client, "too many requests")


def _client(request: web.Request) -> str | None:
    forwarded_for = ",".join(request.headers.getall("X-Forwarded-For", ()))[-500:]
    return client_of(request.remote or "", forwarded_for, request.app[SERVICE].options.trusted_proxies)


def _spend(limit: RateLimit, client: str, problem: str) -> None:
    if seconds := math.ceil(limit.wait_seconds(client)):
        raise RefusedError(429, f"{problem}; try again in {seconds} s", {"Retry-After": str(seconds)})


def _refusal(request: web.Request, error: Exception) -> web.Response:
    status, message, headers = _explained(request, error)
    if request.path.startswith("/api/") or request.path in ("/health", "/metrics"):
        column = {"column": error.column} if isinstance(error, QueryError) and error.column else {}
        response = json_response({"error": message.encode(errors="replace").decode(), **column}, status)
    else:
        root = "../" * (request.rel_url.raw_path.count("/") - 1) or "./"
        html = render("refusal.html", "en", reason=HTTPStatus(status).phrase, message=message, root=root)
        response = web.Response(body=html.encode(errors="replace"), status=status, content_type="text/html")
    response.headers.update(headers)
    return response


def _explained(request: web.Request, error: Exception) -> tuple[int, str, dict[str, str]]:
    if isinstance(error, RefusedError):
        return error.status, str(error), error.headers
    if isinstance(error, web.HTTPException):
        allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else {}
        return (
            error.status,
            "there is nothing at this address" if error.status == 404 else error.reason.lower(),
            allowed,
        )
    if isinstance(error, StorageError):  # its message holds a local path
        log.error("%s", error)
        return 503, "the index cannot be read just now; the server's log says why", {}
    if isinstance(error, ScovaError):
        return _STATUSES.get(type(error), 400), str(error), {}
    log.error("a request for %r failed", request.path, exc_info=error)
    return 500, "the server failed; its log says why", {}
