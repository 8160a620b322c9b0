"""Is what the browser showed a page, or only a sign that something else is the matter?"""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from scova.pages.routes import page_address
from scova.sources.outcomes import FAILURES, Reason, Skipped
from scova.sources.policy.locks import is_lock
from scova.sources.policy.notices import is_login_address
from scova.sources.web.rendering.shells import MAX_WORDS_OF_NOTHING, own_words, words_in
from scova.store.web.renderings import Rendered

# The gravest first. Any other trouble, such as a 404, is routine: apps look for files that may not be there.
_GRAVE = (Reason.FORBIDDEN, Reason.ROBOTS, *FAILURES, Reason.ROBOTS_UNAVAILABLE)
_SOMETHING_TO_SEE = re.compile(rb"<(?:a|canvas|embed|i?frame|img|object|svg|video)\b")
_BLANK = Skipped(Reason.NOT_RENDERED, "the page stays empty in a browser")


@dataclass(frozen=True)
class Shown:
    """A rendered page's `words` are those outside its menus. `troubles` are with what it loaded, by URL."""

    url: str
    html: bytes
    words: list[str]
    all_words: list[str]
    troubles: dict[str, Skipped]

    @classmethod
    def of(cls, url: str, html: bytes, troubles: dict[str, Skipped]) -> "Shown":
        return cls(url, html, *own_words(html), troubles)

    def says_the_same_as(self, other: "Shown") -> bool:
        """But for the words of either address, which a page for missing addresses may repeat."""
        echoes = set(words_in(unquote(self.url))) ^ set(words_in(unquote(other.url)))

        def said(page: Shown) -> list[str]:
            return [it for it in page.words if it not in echoes] or [it for it in page.all_words if it not in echoes]

        return said(self) == said(other)


def why_spoiled(shown: Shown, old: Rendered | None, usual: Shown | None) -> Skipped | None:
    """Did something that the page could not load leave it empty, or without half of what it had?

    `usual` is the app's page for missing addresses, if it showed that. Troubles that this has too explain nothing.
    """
    had = {load.url for load in old.loads if load.is_success} if old else set()
    has_shrunk = bool(old and len(shown.words) * 2 < old.words)
    grave = {url: it for url, it in shown.troubles.items() if it.reason in _GRAVE}
    if (has_shrunk or usual) and (lost := {url: it for url, it in grave.items() if url in had}):
        return _blame(lost, is_for_the_page=True)
    if usual:
        own = {url: it for url, it in grave.items() if url not in usual.troubles}
        return _blame(own, is_for_the_page=True) if own else None
    causes = {url: it for url, it in shown.troubles.items() if it.reason is not Reason.NOT_FOUND or not shown.all_words}
    if causes and is_empty(shown):
        return _blame(causes, is_for_the_page=False)
    return None if shown.all_words or _SOMETHING_TO_SEE.search(shown.html) else _BLANK


def why_locked_out(shown: Shown, target: str | None) -> Skipped | None:
    """Does the app ask for a login in place of this page? `target` is where its script led, if anywhere."""
    if is_login_address(shown.url):
        return None
    was_refused = any(it.reason is Reason.FORBIDDEN for it in shown.troubles.values())
    # A script that leaves the app for another document leaves no HTML.
    is_sent_away = target and is_login_address(target) and (was_refused or not shown.html)
    if not (is_sent_away or is_lock(shown.html)):
        return None
    form = f", and its form is at {target.partition('?')[0]}" if target else ""
    return Skipped(Reason.LOGIN_PAGE, f"it needs a login{form}")


def is_empty(shown: Shown) -> bool:
    return len(shown.words) <= MAX_WORDS_OF_NOTHING


def moved_to(url: str, ended_at: str) -> str | None:
    """Where a script sent the visitor. Apps add to their own query as they like, so that is no move."""

    def place(address: str) -> list[str]:
        return [part.partition("?")[0] for part in page_address(address).split("#")]

    return ended_at if place(ended_at) != place(url) else None


def _blame(troubles: dict[str, Skipped], *, is_for_the_page: bool) -> Skipped:
    """The gravest. If it `is_for_the_page`, then a ban or a refusal closes the page."""
    url, trouble = min(troubles.items(), key=lambda it: (*_GRAVE, it[1].reason).index(it[1].reason))
    reason = trouble.reason if is_for_the_page or trouble.reason in FAILURES else Reason.NOT_RENDERED
    return Skipped(reason, f"it needs {url.partition('?')[0]}: {trouble.detail}")
