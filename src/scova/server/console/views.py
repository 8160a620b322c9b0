"""What do all pages of the console share: the session, the guard against forged forms, and the frame?"""

import csv
import io
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from scova.access.asker import Asker, Role
from scova.errors import ScovaError
from scova.server.edge import ask_tool, base_url
from scova.server.gate import ASKER, cookie_name, is_own_origin, is_secret, needs
from scova.server.http.admins import SESSION_SECONDS, Session, matches
from scova.server.languages.phrases import translate
from scova.server.records.summaries import SourceSummary, source_summaries
from scova.server.refusals import RefusedError, languages_of
from scova.server.service import SERVICE, Service
from scova.server.templating.rendering import marked_query, render
from scova.server.workers.calls import NotFoundError
from scova.text.inert import spreadsheet_cell

_MAX_LOGIN_BYTES = 4096
_NO_STORE = {"Cache-Control": "no-store"}


@dataclass
class View:
    """A request to the console. `form` holds the URL's parameters and, over them, the posted text fields."""

    request: web.Request
    service: Service
    session: Session
    form: dict[str, str] = field(default_factory=dict)
    problem: ScovaError | None = None

    @property
    def asker(self) -> Asker:
        return self.request[ASKER]

    async def tool(self, name: str, *arguments: object) -> Any:
        """Call a function of `tools`, on what the asker may see."""
        return await ask_tool(self.request, name, *arguments)

    def translate(self, english: str) -> str:
        return translate(languages_of(self.request)[0], english)

    def page(self, template: str, section: str, **values: object) -> web.Response:
        message, self.session.message = self.session.message, ""
        frame = {
            "section": section,
            "role": self.asker.role,
            "Role": Role,
            "form": self.form,
            "jobs": self.service.jobs,
            "token": render("parts/hidden_field.html", "en", name="token", value=self.session.form_token),
            "message": message,
            "problem": self.problem,
            "marked": self.problem and marked_query(self.problem),
        }
        return _html(self.request, template, 400 if self.problem else 200, **frame, **values)

    def done(self, target: str, message: str = "") -> web.Response:
        """After a change, go to a page that can be reloaded."""
        self.session.message = message
        return redirect(target)

    def sources(self) -> list[SourceSummary]:
        """Those that the asker may have reports on."""
        return source_summaries(self.service.folder, self.asker)

    def chosen_source(self) -> SourceSummary:
        for source in self.sources():
            if source.id == self.form.get("source"):
                return source
        raise NotFoundError("there is no such source; it may have been removed")


Action = Callable[[View], Awaitable[web.Response]]


def signed_in(role: Role, action: Action, show_problem: Action | None = None) -> Handler:
    """If `action` fails in a way the admin can fix, `show_problem` draws the form again with the message."""

    async def handle(request: web.Request) -> web.Response:
        service = request.app[SERVICE]
        session = service.admins.session(request.cookies.get(cookie_name(request), ""))
        if not session:
            return redirect("login")
        view = View(request, service, session, dict(request.query))
        if request.method == "POST":
            view.form |= await _posted(request)
            if not matches(view.form.pop("token", ""), session.form_token):
                raise RefusedError(403, "this form did not come from the console; go back, reload it and try again")
        try:
            return await action(view)
        except ScovaError as error:
            if not show_problem:
                raise
            view.problem = error
            return await show_problem(view)

    return needs(role, handle)


async def login(request: web.Request) -> web.Response:
    if request.method != "POST":
        return _html(request, "login", 200, problem="")
    form = await _posted(request.clone(client_max_size=_MAX_LOGIN_BYTES))
    if not is_secret(request, form.get("secret", "")):
        return _html(request, "login", 403, problem=translate(languages_of(request)[0], "That is not the secret."))
    return _with_cookie(request, redirect("./"), request.app[SERVICE].admins.open_session(), SESSION_SECONDS)


async def logout(view: View) -> web.Response:
    view.service.admins.close_session(view.request.cookies[cookie_name(view.request)])
    return _with_cookie(view.request, redirect("login"), "", 0)


def redirect(target: str) -> web.Response:
    return web.Response(status=303, headers={"Location": target, **_NO_STORE})


def csv_file(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> web.Response:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    text = io.StringIO()
    cells = ([spreadsheet_cell(it) if isinstance(it, str) else it for it in row] for row in rows)
    csv.writer(text).writerows([header, *cells])
    headers = {"Content-Disposition": f'attachment; filename="{name}"', **_NO_STORE}
    body = text.getvalue().encode("utf-8-sig", "replace")
    return web.Response(body=body, content_type="text/csv", charset="utf-8", headers=headers)


async def _posted(request: web.Request) -> dict[str, str]:
    """The text fields of a form, if the browser says that it was sent from our own page."""
    origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    if site != "same-origin" and (site or (origin and not is_own_origin(request, origin))):
        raise RefusedError(403, "this form was sent from another site; behind a proxy, set --public-url")
    try:
        return {name: value for name, value in (await request.post()).items() if isinstance(value, str)}
    except (ValueError, LookupError):
        raise RefusedError(400, "the form cannot be read") from None


def _html(request: web.Request, template: str, status: int, /, **values: object) -> web.Response:
    language, _ = languages_of(request)
    html = render(f"console/{template}.html", language, name=request.app[SERVICE].appearance.name, **values)
    body = html.encode(errors="replace")
    return web.Response(body=body, status=status, content_type="text/html", charset="utf-8", headers=_NO_STORE)


def _with_cookie(request: web.Request, response: web.Response, key: str, seconds: int) -> web.Response:
    """With no Path, the browser keeps the cookie to the console's own folder, wherever a proxy has put that."""
    is_secure = base_url(request).startswith("https:") and request.headers.get("Origin", "https:").startswith("https:")
    cookie = f"{cookie_name(request)}={key}; Max-Age={seconds}; HttpOnly; SameSite=Strict"
    response.headers["Set-Cookie"] = cookie + "; Secure" * is_secure
    return response
