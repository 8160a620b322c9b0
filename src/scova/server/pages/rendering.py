"""How does a template become a page?

Every value is escaped unless it is `Html`, which only this file makes. Links are relative, so the pages work under any
path.
"""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from importlib.resources import files
from itertools import compress
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from scova.errors import QueryError
from scova.server.pages.translations import LANGUAGES, format_count, translate


class Html(str):
    """Text that is markup already. Adding to it or formatting it gives plain text, which is escaped when it is shown.

    markupsafe's Markup would do, but takes several times as long to make, and a result page makes dozens.
    """

    __slots__ = ()

    def __html__(self) -> str:
        """Jinja leaves alone what has this method."""
        return self


Filler = Callable[[Mapping[str, str | bool]], Html]


def render(template: str, language: str, /, **values: object) -> Html:
    return Html(_environment(language).get_template(template).render(values))


@cache
def static_files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (files("scova.server") / "static").iterdir()}


def fill(template: str, language: str, /, **texts: str | bool) -> Html:
    """As `render`, but much faster, for a template that does nothing with a text but test whether it is empty and
    show it. The template is run once for each combination of empty texts and flags, and leaves slots for the rest.
    """
    return _filler(template, language, tuple(texts), tuple(map(bool, texts.values())))(texts)


def with_slots(template: str, language: str, slots: Iterable[str], /, **values: object) -> Filler:
    """Run a template now, and give a function that puts texts where it shows the values named in `slots`."""
    # Markup and the names of slots, in turn.
    pieces = render(template, language, **values, **{name: f"\0{name}\0" for name in slots}).split("\0")
    places = list(enumerate(pieces))[1::2]

    def filled(texts: Mapping[str, Any]) -> Html:
        html = pieces.copy()
        for place, name in places:
            text = texts[name]
            html[place] = text if type(text) is Html else _escaped(text)
        return Html("".join(html))

    return filled


def joined(parts: list[Html]) -> Html:
    return Html("\n".join([part if type(part) is Html else _escaped(part) for part in parts]))


def highlighted(text: str, spans: Iterable[Sequence[int]]) -> Html:
    html, done = "", 0
    if _escaped(text) is text:
        for start, end in spans:
            html += f"{text[done:start]}<mark>{text[start:end]}</mark>"
            done = end
        return Html(html + text[done:])
    for start, end in spans:
        html += f"{_escaped(text[done:start])}<mark>{_escaped(text[start:end])}</mark>"
        done = end
    return Html(html + _escaped(text[done:]))


@lru_cache(maxsize=256)
def breakable(text: str) -> Html:
    """A long address then wraps between its parts."""
    return Html(_escaped(text).replace(".", "<wbr>.").replace("/", "<wbr>/"))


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


@lru_cache(maxsize=1024)
def _filler(template: str, language: str, names: tuple[str, ...], are_set: tuple[bool, ...]) -> Filler:
    slots = list(compress(names, are_set))
    return with_slots(template, language, slots, **{name: "" for name in names if name not in slots})


def _escaped(text: str) -> str:
    """Safe between tags and in a double-quoted attribute. The same object, if there is nothing to escape."""
    if "&" in text or "<" in text or ">" in text or '"' in text:  # seldom, and far quicker to ask than to replace
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&#34;")
    return text


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("scova.server"),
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
