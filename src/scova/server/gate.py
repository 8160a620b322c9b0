"""Who sent this request, and may they use its route? The edge asks here before any handler runs."""

import math
from collections.abc import Awaitable
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from aiohttp import web
from aiohttp.typedefs import Handler

from scova.access.asker import ANONYMOUS, OWNER, Asker, Role
from scova.access.keys import digest, has_key_shape, key_holders
from scova.access.people import NotAMemberError, SignInError, person
from scova.access.sessions import Session, Sessions, matches
from scova.server.http.cookies import SIGNED_OUT, OwnCookies
from scova.server.http.guard import RateLimit, client_of, is_among, origin_of
from scova.server.options import Options
from scova.server.refusals import RefusedError
from scova.server.service import SERVICE, log
from scova.server.workers.calls import SignInControl

if TYPE_CHECKING:
    from scova.access.provider import Provider

ASKER = web.RequestKey("asker", Asker)
SESSION = web.RequestKey("session", Session)  # set if a cookie vouched for the asker
_ASK_FOR_KEY = {"WWW-Authenticate": "Bearer"}
_PROGRAMS_PATHS = ("/api/", "/metrics", "/mcp")
_MAX_PAGE_CHARACTERS = 2000
_UNSET_IN_APACHE = "(null)"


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


class Gate:
    """A request is known by the first of these that it has: a key or the secret, a cookie, a proxy's headers."""

    def __init__(self, folder: Path, options: Options, secret: str) -> None:
        self._folder, self._options, self._secret = folder, options, secret
        self._guess_limit = RateLimit(per_second=0.2, burst=10)
        self.sessions = Sessions(options.sign_in_hours * 3600)
        self.cookies = OwnCookies(options.port, options.public_url)
        self.provider: Provider | None = None
        if settings := options.provider_settings():
            from scova.access import provider

            self.provider = provider.Provider(settings, options.role_groups)
        self._knows_people = bool(self.provider or options.user_header)

    async def try_provider(self) -> None:
        """At the start, so that the owner need not wait for a person to meet a wrong address."""
        try:
            if self.provider:
                await self.provider.description()
        except SignInError as error:
            log.warning("nobody can sign in just now: %s", error)

    def admit(self, request: web.Request) -> None:
        """Note who is asking, as `request[ASKER]`, and refuse them unless their role is enough for the route."""
        handler = request.match_info.handler
        if not isinstance(handler, Guarded) or handler.role is None:  # aiohttp's own 404 and 405 are not guarded
            return
        asker = request[ASKER] = self._recognised(request)
        if asker.role >= handler.role:
            return
        is_program = asker.proof == "key" and SESSION not in request
        if _is_console(request) and asker.role < Role.VIEWER and not is_program:
            raise RefusedError(303, "sign in first", {"Location": _login_link(request)})
        if asker is not ANONYMOUS:
            log.warning("refused %r for %r: it needs the role %s", request.path[:200], asker.name, handler.role)
            raise RefusedError(403, f"this needs the role {handler.role}, and {asker.name} has the role {asker.role}")
        advice = "send a key or the console's secret as `Authorization: Bearer KEY`"
        raise RefusedError(401, f"this needs the role {handler.role}; {advice}", _ASK_FOR_KEY)

    def holder_of(self, request: web.Request, token: str) -> Asker | None:
        """Whose key or secret this is. A client that keeps guessing the secret is made to wait, and learns nothing."""
        token = token.strip()
        if has_key_shape(token):
            if not (holder := key_holders(self._folder).get(digest(token))):
                log.warning("refused a key for %r: it was removed, or is of another index", request.path[:200])
            return holder
        client = client_key(request) or "local"
        if seconds := math.ceil(self._guess_limit.wait_seconds(client)):
            raise RefusedError(429, f"too many wrong secrets; try again in {seconds} s", {"Retry-After": str(seconds)})
        if matches(token, self._secret):
            self._guess_limit.refund(client)
            return OWNER
        log.warning("refused a token for %r: it is neither a whole key nor the console's secret", request.path[:200])
        return None

    def control(self, request: web.Request) -> SignInControl:
        """What a page offers this visitor."""
        if not self._knows_people:
            return ""
        if (asker := request.get(ASKER)) is None:  # refused before it was known, or the same for all
            return ""
        if asker is not ANONYMOUS:
            can_leave = asker.proof == "provider" or (asker.proof == "proxy" and self._options.sign_out_url)
            return "sign out" if can_leave else "name"
        if not self.provider:
            return "sign in" if self._options.sign_in_url else ""
        has_ended = request.cookies.get(self.cookies.person, SIGNED_OUT) != SIGNED_OUT and not is_from_elsewhere(
            request
        )
        return "sign in again" if has_ended else "sign in"

    def _recognised(self, request: web.Request) -> Asker:
        if "Authorization" in request.headers and (asker := self._bearer(request)):
            return asker
        if _is_console(request):  # it refuses other sites' forms itself, and shares no answer with them
            return self._signed_in(request, self.cookies.console) or self._person(request)
        # A browser adds cookies, and a proxy its headers, whichever site's page is asking.
        return self._person(request) if self._knows_people and not is_from_elsewhere(request) else ANONYMOUS

    def _bearer(self, request: web.Request) -> Asker | None:
        """A wrong token is an error, not a visitor. But a proxy in front may pass on a scheme or token of its own."""
        scheme, _, token = request.headers["Authorization"].partition(" ")
        if scheme.lower() != "bearer":
            return None
        if not has_key_shape(token.strip()):
            is_from_browser = not request.path.startswith(_PROGRAMS_PATHS)
            if is_from_browser or self._named_by_proxy(request):
                return None
        if asker := self.holder_of(request, token):
            return asker
        raise RefusedError(401, "that is neither a key of this server nor the console's secret", _ASK_FOR_KEY)

    def _person(self, request: web.Request) -> Asker:
        if self.provider:
            return self._signed_in(request, self.cookies.person) or ANONYMOUS
        if not (name := self._named_by_proxy(request)):
            return ANONYMOUS
        options = self._options
        listed = request.headers.getall(options.groups_header, ()) if options.groups_header else ()
        if len(listed) > 1 or len(request.headers.getall(options.user_header)) > 1:
            log.warning("refused the proxy's headers: one came twice, so the proxy lets a visitor's own through")
            raise RefusedError(400, "the header that names the user or their groups was sent twice")
        groups = [group.strip() for text in listed for group in text.split(options.groups_separator)]
        try:
            return person(name, name, groups, "proxy", options.role_groups)
        except NotAMemberError as error:
            _warn_once(f"taken as a visitor: {error}")
            return ANONYMOUS

    def _named_by_proxy(self, request: web.Request) -> str:
        header = self._options.user_header
        if not header or (name := request.headers.get(header, "").strip()) in ("", _UNSET_IN_APACHE):
            return ""
        if is_among(request.remote or "", self._options.sign_in_proxies):
            return name
        _warn_once(f"ignored the header {header} from {request.remote}, which is not given as --sign-in-proxy")
        return ""

    def _signed_in(self, request: web.Request, cookie: str) -> Asker | None:
        if "Cookie" not in request.headers or (session_id := request.cookies.get(cookie, "")) in ("", SIGNED_OUT):
            return None
        if not (session := self.sessions.get(session_id)):
            cause = "it has expired" if self.sessions.has_expired(session_id) else "it is unknown, or has ended"
        elif (session.asker.proof == "provider") != (cookie == self.cookies.person):
            cause = "it is in the wrong cookie"
        elif session.key_digest and key_holders(self._folder).get(session.key_digest) != session.asker:
            cause = f"its key {session.asker.name!r} was removed"
        else:
            request[SESSION] = session
            return session.asker
        _warn_once(f"refused the session {digest(session_id)[:8]}: {cause}")
        return None


GATE = web.AppKey("gate", Gate)


def is_from_elsewhere(request: web.Request) -> bool:
    """Whether the browser says that another origin's page sent this, other than by a link that was followed."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site is None:
        return origin is not None and not is_own_origin(request, origin)
    if site == "same-origin":
        return False
    return request.method not in ("GET", "HEAD") or (
        site != "none" and request.headers.get("Sec-Fetch-Dest") != "document"
    )


def is_own_origin(request: web.Request, origin: str) -> bool:
    public_url = request.app[SERVICE].options.public_url
    return origin.partition("://")[2] == request.host or origin == origin_of(public_url or "")


def client_key(request: web.Request) -> str | None:
    forwarded_for = ",".join(request.headers.getall("X-Forwarded-For", ()))[-500:]
    return client_of(request.remote or "", forwarded_for, request.app[SERVICE].options.trusted_proxies)


def _is_console(request: web.Request) -> bool:
    return request.path.startswith("/console/")


def _login_link(request: web.Request) -> str:
    """It leads back to the page that was asked for, or to the one whose form was sent."""
    wanted = request.raw_path if request.method == "GET" else request.headers.get("Referer", "")
    page = wanted.partition("/console/")[2][:_MAX_PAGE_CHARACTERS]
    return f"login?{urlencode({'next': page}, errors='replace')}" if page else "login"


@lru_cache(maxsize=1024)
def _warn_once(message: str) -> None:
    """For what a browser or a proxy sends with every request."""
    log.warning("%s", message)
