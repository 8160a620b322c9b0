"""How does one sign in to the console, and out?"""

from urllib.parse import urlencode

from aiohttp import web

from scova.access.asker import ANONYMOUS, Role
from scova.access.keys import digest
from scova.server.console.views import html_page, posted
from scova.server.edge import redirect
from scova.server.gate import ASKER, GATE
from scova.server.languages.phrases import translate
from scova.server.pages.sign_in import own_place, sign_out
from scova.server.refusals import languages_of

_MAX_FORM_BYTES = 4096


async def login_page(request: web.Request) -> web.Response:
    asker = request[ASKER]
    if asker.role >= Role.VIEWER and "next" in request.query:
        # Signed in meanwhile in another tab.
        return redirect(f"./{_wanted_page(request)}")
    if asker is ANONYMOUS or asker.role >= Role.VIEWER:
        return _form(request, 200)
    return _form(request, 403, _no_role(request, asker.name))


async def login(request: web.Request) -> web.Response:
    """With the secret or a key."""
    gate = request.app[GATE]
    token = (await posted(request.clone(client_max_size=_MAX_FORM_BYTES))).get("secret", "").strip()
    if not (asker := gate.holder_of(request, token)):
        return _form(request, 403, translate(_language(request), "That is not the secret."))
    if asker.role < Role.VIEWER:
        return _form(request, 403, _no_role(request, asker.name))
    session_id = gate.sessions.open(
        asker,
        replacing=request.cookies.get(gate.cookies.console, ""),
        key_digest=digest(token) if asker.proof == "key" else "",
    )
    response = redirect(f"./{_wanted_page(request)}")
    gate.cookies.set_console(request, response, session_id, gate.sessions.seconds)
    return response


async def logout(request: web.Request) -> web.Response:
    gate, response = request.app[GATE], sign_out(request, "login")
    gate.sessions.close(request.cookies.get(gate.cookies.console, ""))
    gate.cookies.set_console(request, response, "", 0)
    return response


def _form(request: web.Request, status: int, problem: str = "") -> web.Response:
    page, control = _wanted_page(request), request.app[GATE].control(request)
    return html_page(
        request,
        "login",
        status,
        problem=problem,
        action=f"login?{urlencode({'next': page})}" if page else "login",
        sign_in_link=f"../sign-in?{urlencode({'next': f'console/{page}'})}" if control.startswith("sign in") else "",
        can_sign_out=control == "sign out",
    )


def _wanted_page(request: web.Request) -> str:
    page = own_place(request.query.get("next", ""))
    return "" if page.startswith("login") else page


def _no_role(request: web.Request, name: str) -> str:
    return translate(_language(request), "{name} may search, but has no role in the console.", name=name)


def _language(request: web.Request) -> str:
    return languages_of(request)[0]
