"""Do Apache's `RewriteRule` and `Redirect` directives answer an ordinary request for this path with an error?"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scova.sources.trees.folder.closed.directives import Directive

_ERROR_STATUS = re.compile(r"4\d\d|gone")
_ERROR_FLAG = re.compile(r"f|forbidden|g|gone|r(edirect)?=4\d\d")
_LAST_FLAGS = {"l", "last", "end"}
_VARIABLE = re.compile(r"%\{([^}]*)\}")
_NO_PATTERN = re.compile(r"[<>=]|-[A-Za-z]{1,2}$|-(eq|ge|gt|le|lt|ne)")
# A visitor from outside who has typed the address.
_REQUEST = {
    "REQUEST_METHOD": "GET",
    "REMOTE_ADDR": "203.0.113.1",
    "HTTP_USER_AGENT": "Mozilla/5.0",
    "HTTP_COOKIE": "",
    "HTTP_REFERER": "",
    "QUERY_STRING": "",
    "REMOTE_USER": "",
}


def search(pattern: str, text: str, *, ignores_case: bool = False) -> bool:
    """A pattern that Python cannot read is taken to match, so that the doubt closes a file."""
    try:
        flags = re.IGNORECASE if ignores_case or "(?i)" in pattern else re.NOFLAG
        return bool(re.search(re.sub(r"\(\?<(?=\w)", "(?P<", pattern.replace("(?i)", "")), text, flags))
    except re.error:
        return True


def redirect_refuses(redirects: Sequence[Directive], path: str) -> bool:
    """`Redirect 403 /staff` and `RedirectMatch 404 \\.bak$` do."""
    for redirect in redirects:
        if len(redirect.words) in (1, 2) and _ERROR_STATUS.fullmatch(redirect.words[0].lower()):
            target = "".join(redirect.words[1:])
            if search(target, path) if redirect.name == "redirectmatch" else _is_under(path, target):
                return True
    return False


def _is_under(path: str, prefix: str) -> bool:
    return (path + "/").startswith(prefix.removesuffix("/") + "/")


class Rewrites(NamedTuple):
    """A folder's rules replace those above it, unless it asks to inherit them."""

    is_on: bool = False
    directives: tuple[Directive, ...] = ()
    folder_path: str = "/"

    def under(self, directives: Sequence[Directive], folder_path: str) -> "Rewrites":
        if not (own := tuple(it for it in directives if it.name.startswith("rewrite"))):
            return self
        last = {it.name: "".join(it.lower_words) for it in own}
        is_on = last["rewriteengine"] == "on" if "rewriteengine" in last else self.is_on
        return Rewrites(
            is_on, own + self.directives if "inherit" in last.get("rewriteoptions", "") else own, folder_path
        )

    def refuse(self, path: str) -> bool:
        conditions: list[Directive] = []
        for directive in self.directives if self.is_on else ():
            if directive.name == "rewritecond" and len(directive.words) >= 2:
                conditions.append(directive)
            elif directive.name == "rewriterule" and len(directive.words) >= 2:
                flags = _flags(directive)
                if _matches(directive.words[0], path[len(self.folder_path) :], flags) and _all_hold(conditions, path):
                    if any(map(_ERROR_FLAG.fullmatch, flags)):
                        return True
                    if flags & _LAST_FLAGS and directive.words[1] == "-":
                        return False
                conditions = []
        return False


def _flags(directive: Directive) -> set[str]:
    return set("".join(directive.lower_words[2:]).strip("[]").split(","))


def _matches(pattern: str, text: str, flags: set[str]) -> bool:
    found = search(pattern.removeprefix("!"), text, ignores_case=bool(flags & {"nc", "nocase"}))
    return found != pattern.startswith("!")


def _all_hold(conditions: Sequence[Directive], path: str) -> bool:
    any_holds = False
    for condition in conditions:
        any_holds |= _holds(condition, path)
        if not _flags(condition) & {"or", "ornext"}:
            if not any_holds:
                return False
            any_holds = False
    return True


def _holds(condition: Directive, path: str) -> bool:
    """One that asks for anything but the path, the file and the visitor does not."""
    subject, pattern = condition.words[:2]
    known = _REQUEST | {"REQUEST_URI": path, "REQUEST_FILENAME": path, "THE_REQUEST": f"GET {path} HTTP/1.1"}
    names = _VARIABLE.findall(subject)
    if not names or not known.keys() >= set(names):
        return False
    text, test = _VARIABLE.sub(lambda variable: known[variable[1]], subject), pattern.removeprefix("!")
    if _NO_PATTERN.match(test):
        return (test in ("-f", "-F", "-s") or test.replace('""', "") == "=" + text) != pattern.startswith("!")
    return _matches(pattern, text, _flags(condition))
