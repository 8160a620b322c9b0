"""How does a template become a page?

Every value is escaped unless it is marked as markup. Links are relative, so the pages work under any path.
"""

import zlib
from datetime import date, timedelta
from functools import cache, partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from scova.errors import QueryError
from scova.web.translations import LANGUAGES, format_count, translate


def render(template: str, language: str, /, **values: object) -> str:
    return _environment(language).get_template(template).render(values)


@cache
def static_files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (files("scova.web") / "static").iterdir()}


def highlighted(text: str, spans: list[tuple[int, int]]) -> Markup:
    parts, done = [], 0
    for start, end in spans:
        parts += [escape(text[done:start]), "<mark>", escape(text[start:end]), "</mark>"]
        done = end
    return Markup("".join([*parts, escape(text[done:])]))


def marked_query(error: Exception) -> Markup | None:
    """The malformed query, with the character at fault marked."""
    if not isinstance(error, QueryError) or not error.column:
        return None
    return highlighted(error.query + " ", [(error.column - 1, error.column)])


def format_size(language: str, size_bytes: int) -> str:
    power = min(max(size_bytes.bit_length() - 1, 0) // 10, 5)
    amount = size_bytes / 1024**power
    text = f"{amount:.{1 if power and amount < 100 else 0}f} {('B', 'KB', 'MB', 'GB', 'TB', 'PB')[power]}"
    return text.replace(".", ",") if language == "it" else text


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("scova.web"),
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
        "size": partial(format_size, language),
        "day": lambda seconds: date(1970, 1, 1) + timedelta(days=seconds // 86400),
        "highlighted": highlighted,
    }
    return environment
