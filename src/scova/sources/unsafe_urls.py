"""Does this address say that asking for it would end the login, or change something on the site?"""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from scova.sources.outcomes import Reason, Skipped
from scova.sources.settings.source import Source
from scova.sources.urls import is_login_form
from scova.store.privacy.patterns import Patterns

IF_IT_IS_SAFE = "if it does not, name it with --safe-url"
ENDS_LOGIN = Skipped(Reason.EXCLUDED, "it would end the login")
STATIC_FILE = re.compile(r"^[^?]*\.(?:html?|pdf|txt|md|docx?|xlsx?|pptx?|od[tsp]|zip|png|jpe?g|gif|svg|css|js)$", re.I)

_DESTROYING_VERBS = "delete|destroy|remove|trash|erase|purge|unsubscribe|deactivate|revoke|rollback|revert"
CHANGING_VERBS = (
    f"{_DESTROYING_VERBS}|del|drop|clear|flush|reset|restore|undo|cancel|close|reopen|approve|unapprove|reject|accept"
    "|decline|publish|unpublish|enable|disable|activate|toggle|lock|unlock|block|unblock|ban|hide|move|rename|merge"
    "|duplicate|clone|vote|upvote|downvote|like|unlike|follow|unfollow|watch|unwatch|subscribe|flag|unflag|enrol|enroll"
    "|unenrol|join|leave|send|resend|submit|save|add|install|uninstall|restart|shutdown|impersonate|masquerade|switch"
)
_SCRIPT = r"(?:\.(?:php|aspx?|jspa?|do|action|cgi|cfm|pl))?"
_LOGGING_OUT = r"(?:log|sign)[-_]?(?:out|off)|abmelden|d[eé]connexion|uitloggen|cerrar[-_]sesi[oó]n|end[-_]?session"
_LOGOUT = re.compile(rf"(?:\b|_|user|do|account)(?:{_LOGGING_OUT}){_SCRIPT}(?:$|[/?&=;])", re.IGNORECASE)
# A title that only begins with a verb, as in /how-to/delete-a-file or /wiki/Delete, is passed.
_OBJECT = r"(?:[-_]?(?:account|user|page|post|item|file|comment|all))?"
_DESTROYING_PART = re.compile(rf"/(?:{_DESTROYING_VERBS}){_OBJECT}{_SCRIPT}(?:/|$)")
_CHANGING_PART = re.compile(
    rf"/\d+/(?:{CHANGING_VERBS})/?$|/(?:{CHANGING_VERBS}){_OBJECT}(?:/\d+(?:/|$)|{_SCRIPT}/?\?)"
    rf"|[/_-](?:(?:{_DESTROYING_VERBS})(?!d\b)\w*|del{_OBJECT})(?:\.(?:php|aspx?|jspa?|do|action|cgi)|\?)",
    re.IGNORECASE,
)
_ACTION_PARAMETER = re.compile(r"(?:\w*_)?(?:action\d?|act|do|op|cmd|command|task|mode|func|method|a)")
# Opening an editor takes a lock on the page in some wikis, and makes a draft in others.
_ACTION = re.compile(
    rf"(?:^|[-_.])(?:(?:{CHANGING_VERBS}|v?e?edit|update|protect)(?![a-z])|{_DESTROYING_VERBS}|mark(?!down))"
)
_FLAG_PARAMETER = re.compile(rf"(?:{_DESTROYING_VERBS}|del|approve|vote|add[-_]to[-_]cart)(?:[-_]?(?:id|item))?")
# Sites put these in a link just because it acts.
_TOKEN_PARAMETER = re.compile(r".*(?:csrf|xsrf|nonce).*|sectok|sesskey|(?:atl_|authenticity_|form_|_)token|token")
_ADMINISTRATION = re.compile(r"/(?:wp-admin|administrator|phpmyadmin)/")


class UnsafeUrls:
    """For a source with a login."""

    def __init__(self, source: Source) -> None:
        self._login_url = source.login_url
        self._safe = Patterns(source.safe_urls, (), start=source.location) if source.safe_urls else None

    def is_declared_safe(self, url: str) -> bool:
        return bool(self._safe and self._safe.includes(url))

    def refusal(self, url: str) -> Skipped | None:
        if self.is_declared_safe(url):
            return None
        if ends_login(url):
            return ENDS_LOGIN
        if self._login_url and is_login_form(url, self._login_url):
            return Skipped(Reason.EXCLUDED, "it is the login form")
        sign = _sign_of_change(url)
        return Skipped(Reason.EXCLUDED, f"it may change something ({sign[:40]}); {IF_IT_IS_SAFE}") if sign else None


def ends_login(url: str) -> bool:
    return _LOGOUT.search(unquote(url.split("//", 1)[-1].partition("/")[2])) is not None


def _sign_of_change(url: str) -> str | None:
    parts = urlsplit(url)
    path = unquote(parts.path)
    found = _ADMINISTRATION.search(path)
    if not STATIC_FILE.search(url):
        found = found or _DESTROYING_PART.search(path) or _CHANGING_PART.search(path + "?" * bool(parts.query))
    if found:
        return found[0].strip("/?_-")
    for name, value in parse_qsl(parts.query.lower().replace(";", "&"), keep_blank_values=True):
        if _ACTION_PARAMETER.fullmatch(name) and _ACTION.search(value):
            return f"{name}={value}"
        if _FLAG_PARAMETER.fullmatch(name) or (_TOKEN_PARAMETER.fullmatch(name) and not STATIC_FILE.search(path)):
            return name
    return None
