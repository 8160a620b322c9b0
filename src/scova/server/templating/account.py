"""What does a page show of sign-in? Nothing, on a server that has none."""

from scova.access.asker import Asker, Role
from scova.server.templating.compiling import compiled
from scova.server.templating.rendering import Html, joined, render


def account_control(control: str, asker: Asker | None, language: str, ui: str, root: str = "") -> str:
    """`control` is a SignInControl. `ui` keeps a language that was picked, and `root` leads up to the search page."""
    if not control:
        return ""
    person, has_console = (asker.name, asker.role >= Role.VIEWER) if asker else ("", False)
    if root:
        values = {"control": control, "person": person, "has_console": has_console, "ui": ui, "root": root}
        return render("parts/account.html", language, **values)
    return compiled("parts/account.html", language, control=control)(person=person, has_console=has_console, ui=ui)


def with_notice(results: Html, control: str, language: str, *, is_closed: bool) -> Html:
    """Says why hits are missing: the session has ended, or nothing here is public."""
    has_ended = control == "sign in again"
    if not (has_ended or (is_closed and control == "sign in")):
        return results
    return joined([render("parts/signed_out.html", language, has_ended=has_ended), results])
