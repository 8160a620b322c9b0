"""How does a template become a page?

Every value is escaped unless it is `Html`, which only this file and `compiling` make. Links are relative, so the pages
work under any path.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, meta, nodes

from scova.errors import QueryError
from scova.server.templating.translations import LANGUAGES, format_count, translate

_TEMPLATES = PackageLoader("scova.server")


class Html(str):
    """Text that is markup already. Adding to it or formatting it gives plain text, which is escaped when it is shown.

    markupsafe's Markup would do, but takes several times as long to make, and a result page makes dozens.
    """

    __slots__ = ()

    def __html__(self) -> str:
        """Jinja leaves alone what has this method."""
        return self


def render(template: str, language: str, /, **values: object) -> Html:
    return Html(_environment(language).get_template(template).render(values))


@cache
def static_files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (files("scova.server") / "static").iterdir()}


def variables_of(template: str) -> set[str]:
    """The values that a template asks for, with those of the one that it extends."""
    environment = _environment("en")
    tree = environment.parse(_TEMPLATES.get_source(environment, template)[0])
    parent = tree.find(nodes.Extends)
    return meta.find_undeclared_variables(tree) | (variables_of(parent.template.as_const()) if parent else set())


def joined(parts: list[Html]) -> Html:
    return Html("\n".join([part if type(part) is Html else escaped(part) for part in parts]))


def highlighted(text: str, spans: Iterable[Sequence[int]]) -> Html:
    html, done = "", 0
    if escaped(text) is text:
        for start, end in spans:
            html += f"{text[done:start]}<mark>{text[start:end]}</mark>"
            done = end
        return Html(html + text[done:])
    for start, end in spans:
        html += f"{escaped(text[done:start])}<mark>{escaped(text[start:end])}</mark>"
        done = end
    return Html(html + escaped(text[done:]))


@lru_cache(maxsize=256)
def breakable(text: str) -> Html:
    """A long address then wraps between its parts."""
    return Html(escaped(text).replace(".", "<wbr>.").replace("/", "<wbr>/"))


def marked_query(error: Exception) -> Html | None:
    """The malformed query, with the character at fault marked."""
    if not isinstance(error, QueryError) or not error.column:
        return None
    return highlighted(error.query + " ", [(error.column - 1, error.column)])


def format_size(language: str, size_bytes: int) -> str:
    power = min(max(size_bytes.bit_length() - 1, 0) // 10, 5)
    amount = size_bytes / 1024**power
    text = f"{amount:.{1 if power and amount < 100 else 0}f} {('B', 'KB', 'MB', 'GB', 'TB', 'PB')[power]}"
    return text.replace(".", ",") if language == "it" else text


def escaped(text: str) -> str:
    """Safe between tags and in a double-quoted attribute. The same object, if there is nothing to escape."""
    if "&" in text or "<" in text or ">" in text or '"' in text:  # seldom, and far quicker to ask than to replace
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&#34;")
    return text


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=_TEMPLATES,
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Jinja copies the globals for each page, and we use none of its own.
    environment.globals = {"_": partial(translate, language), "language": language, "languages": LANGUAGES}
    environment.filters |= {
        "asset": lambda name: f"static/{name}?v={zlib.crc32(static_files()[name]):x}",
        "grouped": partial(format_count, language),
        "highlighted": highlighted,
    }
    return environment
