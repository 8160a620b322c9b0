"""Which pages only stand for something else: for another page, or for a file that we do not read?"""

from collections.abc import Iterable
from html import escape

from scova.indexing.fetched import Fetched, ReadPage
from scova.pages.documents.kinds import Kind, extension_of

_MAX_REDIRECT_SECONDS = 10
_MAX_REDIRECT_BULK = 150


def is_only_a_redirect(page: ReadPage) -> bool:
    """A meta refresh makes a redirect of a page that has next to nothing to read, and no time to read it."""
    return bool(page.refresh and page.refresh[0] <= _MAX_REDIRECT_SECONDS and page.stored.bulk <= _MAX_REDIRECT_BULK)


def file_placeholder(url: str, name: str, size: int, modified: float | None, texts: Iterable[str] = ()) -> Fetched:
    """A page by which a file is found: its name, and the texts of the links to it."""
    paragraphs = "".join(f"<p>{escape(text)}</p>" for text in texts if text != name)
    html = f"<!doctype html><title>{escape(name)}</title><body data-scova-body>{paragraphs}".encode(errors="replace")
    kind = Kind.UNREAD.value
    return Fetched(url, html, charset="utf-8", modified=modified, kind=kind, type=extension_of(name), size=size)
