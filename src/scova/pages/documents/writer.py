"""How does a document's text become HTML in which it stays text?"""

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

MAX_TEXT_CHARS = 30_000_000
FILE_NAME_META = "scova-file-name"

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f]")
_BETWEEN_CELLS = "\x0c"  # XML cannot hold it.
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MAX_TITLE_CHARS, _MAX_PROPERTY_CHARS = 200, 1000
# What programs write for an author or a subject that nobody gave.
_STOCK_PROPERTY = re.compile(
    r"\(?(unknown|unspecified|anonymous|user|admin(istrator)?)\)?|generated (by|using) .*", re.I
)
# What word processors and print drivers leave in the title of a document that was never given one.
_STOCK_TITLE = re.compile(
    r"(untitled|unknown|title|document|presentation|slide|sheet)[\s\d-]*|microsoft (word|powerpoint|excel) - .*"
    r"|.*\.(docx?|pptx?|xlsx?|od[tps]|pdf|dvi|tex|indd)|presentazione standard.*"
    r"|powerpoint[ -](pr[eä]sent\w+|演示文稿|簡報|プレゼンテーション)"
    r"|(pr[eé]sent\w+|apresentação|презентация)( d[eio])? powerpoint"
    r"|(folie|dia|diapositiv[aeo]|bild|slajd|snímek|слайд|幻灯片|投影片|スライド|슬라이드) 1",
    re.IGNORECASE,
)


class UnreadableDocument(Exception):
    """This one file cannot be read; the message says why."""


class ClosedDocument(UnreadableDocument):
    """Its owner closed it, as with a password, so no earlier copy may be shown either."""


class UnpublishedDocument(ClosedDocument):
    """It asks not to be indexed, as a page does with `noindex`."""


class Share(NamedTuple):
    """One of `shares` equal runs of a document's pages. Their HTML, joined in order, is the document's."""

    number: int = 0
    shares: int = 1

    def of(self, pages: int) -> range:
        """Rounded up, so that the first page is always in the first share."""
        return range(-(-pages * self.number // self.shares), -(-pages * (self.number + 1) // self.shares))


WHOLE = Share()


def check_length(chars: int) -> None:
    if chars > MAX_TEXT_CHARS:
        raise UnreadableDocument(f"it holds more than {MAX_TEXT_CHARS:,} characters of text")


def heading_tag(level: int) -> str:
    return _HEADINGS[min(max(level, 1), len(_HEADINGS)) - 1]


class HtmlWriter:
    """Collects the blocks of one document. Its title is the declared one, else its first heading, else its name."""

    def __init__(self, share: Share) -> None:
        self.share = share
        self.title = ""
        self.language = ""
        # Its properties, by the names that they would have as `meta` elements.
        self.properties: dict[str, str] = {}
        self._first_heading = ""
        self._parts: list[str] = []
        self._chars = 0

    def block(self, tag: str, text: str, *, may_be_title: bool = True) -> None:
        if text and not text.isspace():
            if may_be_title and tag in _HEADINGS:
                self.suggest_title(text)
            self.markup(f"<{tag}>{_as_text(text)}</{tag}>")

    def entry(self, text: str) -> None:
        """A line of a table of contents. As a link, it weighs less than prose and is the last choice for a snippet."""
        self.markup(f'<p><a href="#">{_as_text(text)}</a></p>')

    def row(self, cells: Sequence[str]) -> None:
        """A table's row. Its cells are escaped in one go, which a large sheet is much the quicker for."""
        check_length(sum(map(len, cells)))  # Before they are joined: each may be the same long shared string.
        self.markup(f"<tr><td>{_as_text(_BETWEEN_CELLS.join(cells)).replace(_BETWEEN_CELLS, '<td>')}")

    def suggest_title(self, heading: str) -> None:
        self._first_heading = self._first_heading or heading

    def markup(self, html: str) -> None:
        self._chars += len(html)
        check_length(self._chars)
        self._parts.append(html)

    def html(self, file_name: str, *, is_name_given: bool = False) -> str:
        """A name that the URL does not show is kept in a `meta` element."""
        name = f'<meta name="{FILE_NAME_META}" content="{escape(file_name)}">' if is_name_given else ""
        declared = self.title.strip()
        title = ("" if _STOCK_TITLE.fullmatch(declared) else declared) or self._first_heading or file_name
        language = f' lang="{escape(self.language)}"' if self.language else ""
        metas = "".join(
            f'<meta name="{name}" content="{escape(_CONTROLS.sub(" ", value[:_MAX_PROPERTY_CHARS]))}">'
            for name, value in self.properties.items()
            if value.strip() and not _STOCK_PROPERTY.fullmatch(value.strip())
        )
        title = _as_text(title[:_MAX_TITLE_CHARS])
        head = f"<!DOCTYPE html><html{language}><title>{title}</title>{name}{metas}<body data-scova-body>"
        is_first, is_last = self.share.number == 0, self.share.number == self.share.shares - 1
        return "".join((head if is_first else "", *self._parts, "</body></html>" if is_last else ""))


def _as_text(text: str) -> str:
    return escape(_CONTROLS.sub(" ", text), quote=False)
