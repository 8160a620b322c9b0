"""What do all pages of the console share: the session, the guard against forged forms, and the frame?"""

import csv
import io
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from scova.access.asker import Asker, Role
from scova.access.sessions import Session, matches
from scova.errors import ScovaError
from scova.server.console.advice import advice
from scova.server.console.change_record import described, record
from scova.server.console.legible import legible
from scova.server.console.uploads import read_parts
from scova.server.edge import ask_tool, redirect
from scova.server.gate import ASKER, GATE, SESSION, needs
from scova.server.jobs.queue import QueuedJob
from scova.server.languages.phrases import translate
from scova.server.pages.sign_in import check_is_own_form
from scova.server.records.summaries import SourceSummary, source_summaries
from scova.server.refusals import RefusedError, languages_of
from scova.server.service import SERVICE, Service
from scova.server.templating.rendering import marked_query, render
from scova.server.workers.calls import NotFoundError
from scova.text.inert import spreadsheet_cell

MAX_ROWS = 200
_NO_STORE = {"Cache-Control": "no-store"}


@dataclass
class ConsoleView:
    """A request to the console. `form` holds the URL's parameters and, over them, the posted text fields."""

    request: web.Request
    service: Service
    session: Session
    form: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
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
            "asker": self.asker,
            "can_sign_out": self.request.app[GATE].control(self.request) != "name" or SESSION in self.request,
            "role": self.asker.role,
            "Role": Role,
            "form": self.form,
            "jobs": self.service.jobs,
            "legible": legible,
            "may_see": self.may_see,
            "sees_everything": self.sees_everything,
            "advice": partial(advice, language=languages_of(self.request)[0]),
            "token": render("parts/hidden_field.html", "en", name="token", value=self.session.form_token),
            "message": message,
            "problem": self.problem,
            "marked": self.problem and marked_query(self.problem),
        }
        return html_page(self.request, template, 400 if self.problem else 200, **frame, **values)

    def done(self, target: str, message: str = "") -> web.Response:
        """After a change, go to a page that can be reloaded."""
        self.session.message = message
        return redirect(target)

    def sources(self) -> list[SourceSummary]:
        """Those that the asker may have reports on."""
        return source_summaries(self.service.folder, self.asker)

    def sees_everything(self) -> bool:
        """May the asker have reports on every source, and so see what is counted over all of them?"""
        return self.asker.is_admin or len(self.sources()) == len(source_summaries(self.service.folder))

    def may_see(self, job: QueuedJob) -> bool:
        return self.asker.is_admin or set(job.locations) <= {source.location for source in self.sources()}

    def chosen_source(self) -> SourceSummary:
        for source in self.sources():
            if source.id == self.form.get("source"):
                return source
        raise NotFoundError("there is no such source; it may have been removed")


Action = Callable[[ConsoleView], Awaitable[web.Response]]


def signed_in(role: Role, action: Action, show_problem: Action | None = None) -> Handler:
    """If `action` fails in a way that can be fixed, `show_problem` draws the form again with the message.

    A form that needs more than a viewer changes something, and is recorded.
    """

    async def handle(request: web.Request) -> web.Response:
        asker, service, change = request[ASKER], request.app[SERVICE], None
        session = request.get(SESSION) or request.app[GATE].sessions.of(asker)
        view = ConsoleView(request, service, session, dict(request.query))
        if request.method == "POST":
            view.form |= await posted(request, view.files)
            # No browser adds a key to a request by itself, so another site cannot forge one that has a key.
            is_program = asker.proof == "key" and SESSION not in request
            if not matches(view.form.pop("token", ""), session.form_token) and not is_program:
                raise RefusedError(403, "this form did not come from the console; go back, reload it and try again")
            if role > Role.VIEWER:
                change = described(request.path.rpartition("/")[2], view.form, view.sources())
        try:
            response = await action(view)
        except ScovaError as error:
            if not show_problem:
                raise
            view.problem = error
            return await show_problem(view)
        if change and not view.problem:
            await record(service.folder, asker, *change)
        return response

    return needs(role, handle)


def csv_file(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> web.Response:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    text = io.StringIO()
    cells = ([spreadsheet_cell(it) if isinstance(it, str) else it for it in row] for row in rows)
    csv.writer(text).writerows([header, *cells])
    headers = {"Content-Disposition": f'attachment; filename="{name}"', **_NO_STORE}
    body = text.getvalue().encode("utf-8-sig", "replace")
    return web.Response(body=body, content_type="text/csv", charset="utf-8", headers=headers)


async def posted(request: web.Request, files: dict[str, bytes] | None = None) -> dict[str, str]:
    """The text fields of a form, if the browser says that it was sent from our own page. Its files go into `files`."""
    check_is_own_form(request)
    try:
        if files is not None and request.content_type == "multipart/form-data":
            return await read_parts(request, files)
        return {name: value for name, value in (await request.post()).items() if isinstance(value, str)}
    except (ValueError, LookupError):
        raise RefusedError(400, "the form cannot be read") from None


def html_page(request: web.Request, template: str, status: int, /, **values: object) -> web.Response:
    language, _ = languages_of(request)
    html = render(f"console/{template}.html", language, name=request.app[SERVICE].appearance.name, **values)
    body = html.encode(errors="replace")
    return web.Response(body=body, status=status, content_type="text/html", charset="utf-8", headers=_NO_STORE)
