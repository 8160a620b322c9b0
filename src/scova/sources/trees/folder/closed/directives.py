"""Which directives of an .htaccess file does Apache 2.4 apply to a GET request?"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_WORD = re.compile(r""""((?:\\.|[^"\\])*)"|'([^']*)'|(\S+)""")
_SETTLED_CONDITIONS = ("ifmodule", "ifversion", "limit", "limitexcept")
_MODULES_OF_OLD_SERVERS = ("mod_access.c", "mod_auth.c", "mod_authz_default.c")


class Directive(NamedTuple):
    """`name` is in lower case. A section such as `<Files>` has others `inside`."""

    name: str
    words: tuple[str, ...]
    inside: list["Directive"]

    @property
    def lower_words(self) -> list[str]:
        return [word.lower() for word in self.words]


def read_directives(text: str) -> list[Directive]:
    """A section that only tests the module, version or method gives way to what it holds, or to nothing."""
    open_sections: list[list[Directive]] = [[]]
    for line in map(str.strip, re.sub(r"\\\r?\n", "", text).splitlines()):
        if line.startswith("</"):
            del open_sections[max(1, len(open_sections) - 1) :]
        elif not line.startswith("#"):
            is_section = line.startswith("<")
            if words := ["".join(it) for it in _WORD.findall(line[1:].rsplit(">", 1)[0] if is_section else line)]:
                open_sections[-1].append(directive := Directive(words[0].lower(), tuple(words[1:]), []))
                if is_section:
                    open_sections.append(directive.inside)
    return list(_applied(open_sections[0]))


def _applied(directives: list[Directive]) -> Iterator[Directive]:
    for directive in directives:
        if directive.name not in _SETTLED_CONDITIONS:
            yield directive._replace(inside=list(_applied(directive.inside)))
        elif _holds(directive):
            yield from _applied(directive.inside)


def _holds(condition: Directive) -> bool:
    """Every module of today's Apache is taken to be loaded."""
    text = "".join(condition.words)
    if condition.name == "ifmodule":
        return text.startswith("!") == (text.lstrip("!") in _MODULES_OF_OLD_SERVERS)
    if condition.name == "ifversion":
        version = tuple(map(int, re.findall(r"\d{1,9}", text)[:2]))
        sign = "<" if version > (2, 4) else ">" if version < (2, 4) else "="
        return text.startswith("!") != (sign in text or (sign == "=" and not re.search("[<>]", text)))
    return ("GET" in condition.words) == (condition.name == "limit")
