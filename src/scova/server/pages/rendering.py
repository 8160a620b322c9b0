"""How does a template become a page?

Every value is escaped unless it is marked as markup. Links are relative, so the pages work under any path.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from scova.errors import QueryError
from scova.server.pages.translations import LANGUAGES, format_count, translate


def render(template: str, language: str, /, **values: object) -> str:
    return _environment(language).get_template(template).render(values)


@cache
def static_files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (files("scova.server") / "static").iterdir()}


def fill(template: str, language: str, /, **texts: str | bool) -> str:
    """As `render`, but much faster, for a template that does nothing with a text but test whether it is empty and
    show it. The template is run once for each combination of empty texts and flags, and leaves slots for the rest.
    """
    parts = _with_slots(template, language, tuple(texts), tuple(map(bool, texts.values()))).copy()
    parts[1::2] = [text if type(text := texts[name]) is Markup else escaped(str(text)) for name in parts[1::2]]
    return "".join(parts)


@lru_cache(maxsize=1024)
def _with_slots(template: str, language: str, names: tuple[str, ...], are_set: tuple[bool, ...]) -> list[str]:
    """Markup and the names of slots, in turn."""
    slots = {name: f"\0{name}\0" * is_set for name, is_set in zip(names, are_set, strict=True)}
    return render(template, language, **slots).split("\0")


def escaped(text: str) -> str:
    """Safe between tags and in a double-quoted attribute."""
    if "&" in text or "<" in text or ">" in text or '"' in text:  # seldom, and far quicker to ask than to replace
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&#34;")
    return text


def highlighted(text: str, spans: Iterable[Sequence[int]]) -> str:
    """As HTML."""
    html, done = "", 0
    for start, end in spans:
        html += f"{escaped(text[done:start])}<mark>{escaped(text[start:end])}</mark>"
        done = end
    return html + escaped(text[done:])


def marked_query(error: Exception) -> Markup | None:
    """The malformed query, with the character at fault marked."""
    if not isinstance(error, QueryError) or not error.column:
        return None
    return Markup(highlighted(error.query + " ", [(error.column - 1, error.column)]))


def format_size(language: str, size_bytes: int) -> str:
    power = min(max(size_bytes.bit_length() - 1, 0) // 10, 5)
    amount = size_bytes / 1024**power
    text = f"{amount:.{1 if power and amount < 100 else 0}f} {('B', 'KB', 'MB', 'GB', 'TB', 'PB')[power]}"
    return text.replace(".", ",") if language == "it" else text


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
        "highlighted": lambda text, spans: Markup(highlighted(text, spans)),
    }
    return environment
