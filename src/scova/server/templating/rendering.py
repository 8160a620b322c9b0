"""How does a template become a page?

Every value is escaped unless it is `Html`, which only this file and `compiling` make. Links are relative, so the pages
work under any path.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from types import CodeType

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined, meta, nodes
from jinja2.bccache import Bucket

from scova.errors import Message, QueryError
from scova.server.languages.formats import format_count, is_right_to_left
from scova.server.languages.phrases import LANGUAGES, plural, translate, translate_message
from scova.server.templating.assets import static_file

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
def variables_of(template: str) -> set[str]:
    """The values that a template asks for, with those of the one that it extends."""
    environment = _environment("en")
    tree = environment.parse(_TEMPLATES.get_source(environment, template)[0])
    parent = tree.find(nodes.Extends)
    return meta.find_undeclared_variables(tree) | (variables_of(parent.template.as_const()) if parent else set())


def joined(parts: Iterable[str]) -> Html:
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


def problem_values(language: str, message: str) -> dict[str, str]:
    """What a template needs to show an error's text, which is English if it is meant for admins."""
    spoken = language if isinstance(message, Message) else "en"
    direction = "rtl" if is_right_to_left(spoken) else "ltr"
    return {"message": translate_message(language, message), "message_language": spoken, "message_direction": direction}


def escaped(text: str) -> str:
    """Safe between tags and in a double-quoted attribute. The same object, if there is nothing to escape."""
    if "&" in text or "<" in text or ">" in text or '"' in text:  # seldom, and far quicker to ask than to replace
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&#34;")
    return text


class _SharedCode(BytecodeCache):
    """A template is compiled once for all languages, so that a language's first visitor does not wait for it."""

    def __init__(self) -> None:
        self._code: dict[str, CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get(bucket.key)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.code


_SHARED_CODE = _SharedCode()


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=_TEMPLATES,
        bytecode_cache=_SHARED_CODE,
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Jinja copies the globals for each page, and we use none of its own.
    environment.globals = {
        "_": partial(translate, language),
        "plural": partial(plural, language),
        "language": language,
        "languages": LANGUAGES,
        "page_direction": "rtl" if is_right_to_left(language) else "ltr",
        "root": "",  # the way up to the search page, for a page that is not beside it
    }
    environment.filters |= {
        "asset": lambda name: f"static/{name}?v={zlib.crc32(static_file(name)):x}",
        "grouped": partial(format_count, language),
        "highlighted": highlighted,
    }
    return environment
