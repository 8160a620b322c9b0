"""Which page stands for a file that we do not read?"""

from collections.abc import Iterable
from html import escape

from scova.indexing.fetched import Fetched
from scova.pages.documents.kinds import Kind, extension_of


def file_placeholder(url: str, name: str, size: int, modified: float | None, texts: Iterable[str] = ()) -> Fetched:
    """A page by which a file is found: its name, and the texts of the links to it."""
    paragraphs = "".join(f"<p>{escape(text)}</p>" for text in texts if text != name)
    html = f"<!doctype html><title>{escape(name)}</title><body data-scova-body>{paragraphs}".encode(errors="replace")
    kind = Kind.UNREAD.value
    return Fetched(url, html, charset="utf-8", modified=modified, kind=kind, type=extension_of(name), size=size)
