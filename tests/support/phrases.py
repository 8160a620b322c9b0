"""Which phrases does the source ask to have translated?"""

import re
from importlib.resources import files
from pathlib import Path

from scova.fields import table
from scova.sources.settings.table import SETTINGS

PACKAGE = Path(str(files("scova")))
_TEXT = r"""(?:"([^"]+)"|'([^']+)')"""
_CALL = rf"\b(?:_|say|translate|Message)\(\s*(?:[\w.()\[\]]+, )?{_TEXT}"
_PLURAL = r'\bplural\((?:\w+, )?"([^"]+)", "([^"]+)"'


def _phrases_in(path):
    text = path.read_text("utf-8")
    calls = re.findall(_CALL, text)
    if path == PACKAGE / "query" / "parser.py":
        calls += re.findall(rf"_refuse\(\s*{_TEXT}", text)
    return [double or single for double, single in calls] + re.findall(_PLURAL, text)


def used_phrases():
    """Those that visitors can meet, and those of the console alone. One with a count is a pair."""
    visitors = [facet.heading for facet in table.FACETS.values()]
    console = [text for it in SETTINGS.values() if it.form for text in (it.form.label, it.form.hint) if text]
    for path in sorted(PACKAGE.rglob("*")):
        if (
            path.suffix in (".html", ".js")
            or (path.suffix == ".py" and "Message(" in path.read_text("utf-8"))
            or (path.suffix == ".py" and "server" in path.relative_to(PACKAGE).parts)
        ):
            (console if "console" in path.relative_to(PACKAGE).parts else visitors).extend(_phrases_in(path))
    return list(dict.fromkeys(visitors)), [it for it in dict.fromkeys(console) if it not in visitors]
