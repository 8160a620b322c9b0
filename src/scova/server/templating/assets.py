"""What is in each style sheet and script as it is sent?

Scripts are written as modules, and sent with what they import in place of the import. So the search page and the widget
share code, yet each is one request, and the widget can be a classic script.
"""

import posixpath
import re
from functools import cache
from importlib.resources import files

STATIC = files("scova.server") / "static"

_IMPORT = re.compile(r'^import [^;]* from "(.+?)";\n', re.M)
# Comments and indentation. No text in a script may span lines.
_UNSENT = re.compile(r"^export |^ *(?://.*|/\*(?s:.*?)\*/)?\n|^ +|(?<=[;{]) // .*", re.M)


@cache
def static_file(name: str) -> bytes:
    return (_bundle(name, set()) if name.endswith(".js") else _UNSENT.sub("", _read(name))).encode()


def _bundle(name: str, included: set[str]) -> str:
    """Its modules share one scope, so no two may define the same name."""
    if name in included:
        return ""
    included.add(name)

    def imported(match: re.Match[str]) -> str:
        return _bundle(posixpath.normpath(posixpath.join(name, "..", match[1])), included)

    return _IMPORT.sub(imported, _UNSENT.sub("", _read(name)))


def _read(name: str) -> str:
    return (STATIC / name).read_text("utf-8")
