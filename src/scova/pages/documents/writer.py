"""How does a document's text become HTML in which it stays text?"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from scova.pages.documents.findings import Findings

MAX_TEXT_CHARS = 30_000_000
FILE_NAME_META = "scova-file-name"

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_TEXT_AFTER_TAG = re.compile(r">\s*[^<\s]")
_BETWEEN_CELLS = "\x0c"  # XML cannot hold it.
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MAX_PARAGRAPH_CHARS = 200_000
_MAX_TITLE_CHARS, _MAX_PROPERTY_CHARS = 200, 1000
# What programs write for an author or a subject that nobody gave.
_STOCK_PROPERTY = re.compile(
    r"\(?(unknown|unspecified|anonymous|user|admin(istrator)?)\)?|generated (by|using) .*", re.I
)
# What word processors and print drivers leave in the title of a document that was never given one.
_STOCK_TITLE = re.compile(
    r"[(<\[]?(untitled( document)?|unknown|unspecified|anonymous|none|null|no title|title|document|presentation|slide"
    r"|sheet)[\s\d-]*[)>\]]?|microsoft (word|powerpoint|excel) - .*"
    r"|.*\.(docx?|pptx?|xlsx?|od[tps]|rtf|pdf|dvi|tex|indd)|presentazione standard.*"
    r"|powerpoint[ -](pr[eä]sent\w+|演示文稿|簡報|プレゼンテーション)"
    r"|(pr[eé]sent\w+|apresentação|презентация)( d[eio])? powerpoint"
    r"|(folie|dia|diapositiv[aeo]|bild|slajd|snímek|слайд|幻灯片|投影片|スライド|슬라이드) 1",
    re.IGNORECASE,
)


class UnreadableDocument(Exception):
    """This one file cannot be read; the message says why."""


class NoDocument(UnreadableDocument):
    """Its bytes are of a kind that is found by name alone."""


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
    """Collects the blocks of one document. Its title is the declared one, else its first heading, else its name.

    A file inside another has a writer of its own, whose `path` names the members that lead to it.
    """

    def __init__(self, findings: Findings, share: Share = WHOLE, path: tuple[str, ...] = ()) -> None:
        self.findings, self.share, self.path = findings, share, path
        self.title = ""
        self.language = ""
        # Its properties, by the names that they would have as `meta` elements.
        self.properties: dict[str, str] = {}
        self._first_heading = ""
        self._parts: list[str] = []
        self.chars = 0

    @property
    def end(self) -> int:
        """The place of what is written next."""
        return len(self._parts)

    @property
    def has_text(self) -> bool:
        return any(map(_TEXT_AFTER_TAG.search, self._parts))

    def block(self, tag: str, text: str, *, may_be_title: bool = True, at: int | None = None) -> None:
        """`at` is an earlier `end`, to put it before what was written since."""
        if text and not text.isspace():
            if may_be_title and tag in _HEADINGS:
                self.suggest_title(text)
            self.markup(f"<{tag}>{_as_text(text)}</{tag}>")
            if at is not None:
                self._parts.insert(at, self._parts.pop())

    def entry(self, text: str) -> None:
        """A line of a table of contents. As a link, it weighs less than prose and is the last choice for a snippet."""
        self.markup(f'<p><a href="#">{_as_text(text)}</a></p>')

    def row(self, cells: Sequence[str]) -> None:
        """A table's row. Its cells are escaped in one go, which a large sheet is much the quicker for."""
        check_length(sum(map(len, cells)))  # Before they are joined: each may be the same long shared string.
        self.markup(f"<tr><td>{_as_text(_BETWEEN_CELLS.join(cells)).replace(_BETWEEN_CELLS, '<td>')}")

    def sheet(self, name: str, rows: Iterable[Sequence[str]]) -> None:
        self.block("h2", name, may_be_title=False)
        self.markup("<table>")
        for cells in rows:
            if any(cells):
                self.row(cells)
        self.markup("</table>")

    def suggest_title(self, heading: str) -> None:
        self._first_heading = self._first_heading or heading

    def markup(self, html: str) -> None:
        check_length(self.chars + len(html))
        self.chars += len(html)
        self._parts.append(html)

    def include(self, member: "HtmlWriter", heading: str) -> None:
        """A member becomes a section, so that a hit tells in which one its words are."""
        anchor = escape("_".join(_CONTROLS.sub(" ", "/".join(member.path)).split()))
        head = f'<section id="{anchor}"><h2>{_as_text(heading)}</h2>' if heading else "<section>"
        self.markup("".join((head, *member._parts, "</section>")))

    def note_unread(self, reason: str, detail: str) -> None:
        self.findings.note_unread("/".join(self.path), reason, detail)

    def scan(self, body: bytes, page: int) -> None:
        """Keep a place for the text that OCR may find on this page of a PDF, or in an image."""
        self.markup(self.findings.add_scan("/".join(self.path), body, page).placeholder)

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


def paragraphs_html(text: str) -> str:
    """Blank lines part the paragraphs; a phrase runs on over a single line end."""
    paragraphs = (piece for paragraph in _BLANK_LINE.split(text) for piece in _pieces(paragraph))
    return "".join(f"<p>{_as_text(paragraph)}</p>" for paragraph in paragraphs if paragraph.strip())


def _pieces(paragraph: str) -> Iterator[str]:
    """A log of many megabytes has no blank line, and one block of that size would be costly to index."""
    start = 0
    while (end := paragraph.find("\n", start + _MAX_PARAGRAPH_CHARS)) > 0:
        yield paragraph[start:end]
        start = end
    yield paragraph[start:]


def _as_text(text: str) -> str:
    return escape(_CONTROLS.sub(" ", text), quote=False)
