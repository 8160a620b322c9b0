"""Who sent this request, and may they use its route? The edge asks here before any handler runs."""

import math
from collections.abc import Awaitable
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler

from scova.access.asker import ANONYMOUS, OWNER, Asker, Role
from scova.server.http.guard import client_of, origin_of
from scova.server.refusals import RefusedError
from scova.server.service import SERVICE

ASKER = web.RequestKey("asker", Asker)
_ASK_FOR_KEY = {"WWW-Authenticate": "Bearer"}


class Guarded(partial[Awaitable[web.StreamResponse]]):
    """A handler, with the role that it needs. None is for one that answers everybody alike."""

    role: Role | None


def needs(role: Role | None, handler: Handler) -> Handler:
    """Every route's handler is wrapped in this. With `Role.ANYONE` nobody is refused, but each is recognised."""
    guarded = Guarded(handler)
    guarded.role = role
    return guarded


def same_for_all(handler: Handler) -> Handler:
    """For a style sheet or the like: whoever asks is taken to be anonymous, so the answer may be cached."""
    return needs(None, handler)


def check_routes(app: web.Application) -> None:
    for route in app.router.routes():
        if not isinstance(route.handler, Guarded):
            raise TypeError(f"{route} does not say who may use it; wrap its handler in gate.needs")


def admit(request: web.Request) -> Asker:
    """Whoever is asking, if their role is enough for the route."""
    handler = request.match_info.handler
    if not isinstance(handler, Guarded) or handler.role is None:  # aiohttp's own 404 and 405 are not guarded
        return ANONYMOUS
    asker = _recognised(request)
    if asker.role >= handler.role:
        return asker
    if asker is not ANONYMOUS:
        raise RefusedError(403, f"this needs the role {handler.role}, and {asker.name} has the role {asker.role}")
    if request.path.startswith("/console/"):
        raise RefusedError(303, "sign in first", {"Location": "login"})
    message = f"this needs the role {handler.role}; send a key or the console's secret as `Authorization: Bearer KEY`"
    raise RefusedError(401, message, _ASK_FOR_KEY)


def _recognised(request: web.Request) -> Asker:
    if request.path.startswith("/console/"):
        session = request.app[SERVICE].admins.session(request.cookies.get(cookie_name(request), ""))
        return OWNER if session else ANONYMOUS
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not request.path.startswith(("/api/", "/metrics", "/mcp")):
        return ANONYMOUS
    if not is_secret(request, token):
        raise RefusedError(401, "that is not the console's secret", _ASK_FOR_KEY)
    return OWNER


def is_secret(request: web.Request, given: str) -> bool:
    """A client that keeps guessing is made to wait, and learns nothing meanwhile."""
    service, client = request.app[SERVICE], client_key(request) or "local"
    if seconds := math.ceil(service.guess_limit.wait_seconds(client)):
        raise RefusedError(429, f"too many wrong secrets; try again in {seconds} s", {"Retry-After": str(seconds)})
    if is_right := service.admins.is_secret(given):
        service.guess_limit.refund(client)
    return is_right


def cookie_name(request: web.Request) -> str:
    # Browsers share cookies among the ports of a host.
    return f"scova-{request.app[SERVICE].options.port}"


def is_own_origin(request: web.Request, origin: str) -> bool:
    public_url = request.app[SERVICE].options.public_url
    return origin.partition("://")[2] == request.host or origin == origin_of(public_url or "")


def client_key(request: web.Request) -> str | None:
    forwarded_for = ",".join(request.headers.getall("X-Forwarded-For", ()))[-500:]
    return client_of(request.remote or "", forwarded_for, request.app[SERVICE].options.trusted_proxies)
