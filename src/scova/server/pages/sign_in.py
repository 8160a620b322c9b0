"""How does a person sign in and out on the search page?"""

import re
import secrets
from urllib.parse import quote, urlencode, urlsplit

from aiohttp import web

from scova.access.asker import Role
from scova.access.people import NotAMemberError, ProviderDownError, SignInError
from scova.errors import Message
from scova.server.edge import base_url, json_response, redirect
from scova.server.gate import ASKER, GATE, is_from_elsewhere, needs
from scova.server.http.cookies import SIGNED_OUT
from scova.server.refusals import RefusedError
from scova.server.service import SERVICE, log

CALLBACK = "signed-in"
_BROWSER_SECONDS = 24 * 3600
_BROWSER_ID = re.compile(r"[\w-]{32}", re.ASCII)
# It goes through the provider's URLs, which have limits of their own.
_MAX_PLACE_CHARACTERS = 600
# No scheme, no slash or dot to begin with, and nothing that a browser would drop or turn into a slash.
_PLACE = re.compile(r"([a-z][\w-]*(\.csv|/[\w%/.~()+,=@!$&'*;-]*)?)?(\?[!-~]*)?", re.ASCII)


def routes() -> list[web.RouteDef]:
    return [
        web.get("/sign-in", needs(Role.ANYONE, _begin)),
        web.get(f"/{CALLBACK}", needs(Role.ANYONE, _finish)),
        web.post("/sign-out", needs(Role.ANYONE, _sign_out)),
        web.get("/api/me", needs(Role.ANYONE, _me)),
    ]


def own_place(relative: str) -> str:
    """A link that can only lead to a page of this server, or else an empty one."""
    climbs = re.search(r"/(\.|%2e)", relative.partition("?")[0], re.IGNORECASE)
    return relative if _PLACE.fullmatch(relative) and not climbs else ""


async def _begin(request: web.Request) -> web.Response:
    gate, options, base = request.app[GATE], request.app[SERVICE].options, base_url(request)
    place = _place_to_return_to(request, base)
    if not gate.provider:
        if not options.sign_in_url:
            raise web.HTTPNotFound
        return redirect(options.sign_in_url.replace("{url}", quote(base + place, safe="")))
    if request.host.lower() != urlsplit(base).netloc and "moved" not in request.query:
        # The provider sends the browser back to the public address, so that is where its cookie must be set.
        return redirect(f"{base}sign-in?{urlencode({'next': place, 'moved': 1})}")
    browser = request.cookies.get(gate.cookies.browser, "")  # kept, since another tab may be signing in
    browser = browser if _BROWSER_ID.fullmatch(browser) else secrets.token_urlsafe(24)
    must_ask = request.cookies.get(gate.cookies.person) == SIGNED_OUT
    try:
        response = redirect(await gate.provider.begin(base + CALLBACK, browser, place, must_ask=must_ask))
    except SignInError as error:
        raise _refused(error) from None
    gate.cookies.set_browser(response, browser, _BROWSER_SECONDS)
    return response


async def _finish(request: web.Request) -> web.Response:
    gate, base = request.app[GATE], base_url(request)
    if not gate.provider:
        raise web.HTTPNotFound
    try:
        asker, place = await gate.provider.finish(
            base + CALLBACK, request.cookies.get(gate.cookies.browser, ""), request.query
        )
    except SignInError as error:
        raise _refused(error) from None
    response = redirect(f"./{place}")
    gate.cookies.set_person(response, gate.sessions.open(asker, replacing=request.cookies.get(gate.cookies.person, "")))
    return response


async def _me(request: web.Request) -> web.Response:
    asker = request[ASKER]
    return json_response({"name": asker.name, "role": str(asker.role), "groups": sorted(asker.groups)})


async def _sign_out(request: web.Request) -> web.Response:
    language = f"?{urlencode({'ui': request.query['ui']})}" if "ui" in request.query else ""
    return sign_out(request, f"./{language}")


def sign_out(request: web.Request, then: str) -> web.Response:
    """It needs no token, so it works from a tab of any age. `then` is where to go, unless the owner named a place."""
    check_is_own_form(request)
    gate, options = request.app[GATE], request.app[SERVICE].options
    session_id = request.cookies.get(gate.cookies.person)
    if options.sign_out_url and (session_id or options.user_header):
        # Not a redirect, which the page's policy would take for a form that is sent to another site.
        response = web.Response(
            text="", content_type="text/html", headers={"Refresh": f"0; url={options.sign_out_url}"}
        )
    else:
        response = redirect(then)
    if session_id:
        gate.sessions.close(session_id)
        gate.cookies.set_person(response, SIGNED_OUT)
    return response


def check_is_own_form(request: web.Request) -> None:
    if is_from_elsewhere(request):
        raise RefusedError(403, "this form was sent from another site; behind a proxy, set --public-url")


def _place_to_return_to(request: web.Request, base: str) -> str:
    """The page's script changes its address as one types, so the referrer knows the query, and the link does not."""
    referrer = request.headers.get("Referer", "")
    place = own_place(request.query.get("next", referrer.removeprefix(base) if referrer.startswith(base) else ""))
    if place.startswith((CALLBACK, "sign-")):
        return ""
    return place if len(place) <= _MAX_PLACE_CHARACTERS else ""


def _refused(error: SignInError) -> RefusedError:
    log.warning("refused a sign-in: %s", error)
    if isinstance(error, ProviderDownError):
        return RefusedError(503, Message("signing in is not possible just now; public pages can still be searched"))
    if isinstance(error, NotAMemberError):
        return RefusedError(403, Message("your account may not sign in here"))
    return RefusedError(403, Message("signing in failed; try again, or ask the admin to look in the server's log"))
