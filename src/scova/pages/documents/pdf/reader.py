"""What does each page of a PDF say?"""

import re
import unicodedata
from bisect import bisect_left
from contextlib import closing
from functools import cached_property
from itertools import dropwhile, islice, takewhile
from statistics import median

import pypdfium2  # type: ignore[import-untyped]

from scova.pages.documents.pdf.layers import drop_hidden_text, may_have_layers
from scova.pages.documents.pdf.paragraphs import mended, paragraphs
from scova.pages.documents.pdf.scanned import is_scan
from scova.pages.documents.writer import ClosedDocument, HtmlWriter, UnreadableDocument, check_length

# TeX draws an accent as a glyph of its own, and then the letter under it.
_COMBINING = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_ACCENT_AND_LETTER = re.compile(f"[{''.join(_COMBINING)}][A-Za-zı]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")

_RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f2\u0620-\u064a\u0671-\u06d3\u0710-\u07a5\ufb1d-\ufdff\ufe70-\ufefc]")
_LINE_BREAK = re.compile("(\r\n)")

_LINE = re.compile(r"[^\W\d_][^\r\n]*")
_MAX_MEASURED_LINES = 40
_MAX_TITLE_LINES = 4
_TITLE_SCALE = 1.25
_SAME_SIZE = 0.9
# One word in large type is more often a logo or a kind of form than a title.
_SEVERAL_WORDS = re.compile(r"\w\w\W*\s\W*\w\w|[\u3040-\u9fff]{4}")


def read_pdf(body: bytes, writer: HtmlWriter) -> None:
    """Each page is a section whose id is the fragment that makes a PDF viewer open it. Reads the writer's share.

    A page that does not load is empty, as in a viewer, unless most are like that.
    """
    texts, chars, damaged_pages = [], 0, 0
    scans: set[int] = set()
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            writer.title = document.get_metadata_value("Title")
            writer.properties = _properties(document)
            numbers, has_layers = writer.share.of(len(document)), may_have_layers(body)
            for number in numbers:
                try:
                    texts.append(_page_text(document, number, has_layers, writer, scans))
                except pypdfium2.PdfiumError:
                    texts.append("")
                    if (damaged_pages := damaged_pages + 1) * 2 > len(numbers):
                        raise
                check_length(chars := chars + len(texts[-1]))
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise ClosedDocument("it needs a password") from error
        if error.err_code == pypdfium2.raw.FPDF_ERR_SECURITY:
            raise ClosedDocument("it is encrypted for chosen readers") from error
        raise UnreadableDocument(f"it is damaged or not a PDF: {error}") from error
    for number, text in zip(numbers, mended(texts), strict=True):
        # Inside another file, the fragment names the member.
        writer.markup("<section>" if writer.path else f'<section id="page={number + 1}">')
        if number in scans:
            writer.scan(body, number)
        for paragraph, is_entry in paragraphs(text):
            if is_entry:
                writer.entry(paragraph)
            else:
                writer.block("p", paragraph)
        writer.markup("</section>")


def _properties(document: pypdfium2.PdfDocument) -> dict[str, str]:
    value = document.get_metadata_value
    day = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", value("ModDate") or value("CreationDate"))
    date = "-".join(day.groups()) if day else ""
    return {"date": date, "author": value("Author"), "description": value("Subject"), "keywords": value("Keywords")}


def _page_text(
    document: pypdfium2.PdfDocument, number: int, has_layers: bool, writer: HtmlWriter, scans: set[int]
) -> str:
    """Adds its number to `scans` if it is one."""
    with closing(document[number]) as page:
        if has_layers:
            drop_hidden_text(page)
        with closing(page.get_textpage()) as text_page:
            glyphs = _Glyphs(text_page)
            if number == 0:
                writer.suggest_title(glyphs.largest_lines())
            text = glyphs.text()
        if is_scan(page, text):
            scans.add(number)
        return text


class _Glyphs:
    """A page's text, and where its characters are drawn."""

    def __init__(self, text_page: pypdfium2.PdfTextPage) -> None:
        self._page = text_page
        self._text: str = text_page.get_text_range()

    def text(self, start: int = 0, end: int | None = None) -> str:
        """Whole lines, as they are read."""
        text = self._text[start:end]
        if text.isascii() or not _RIGHT_TO_LEFT.search(text):
            return self._with_accents_on_letters(start, end)
        is_most = 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))
        lines = []
        for line in _LINE_BREAK.split(text):
            span = start, (start := start + len(line))
            is_turned = _RIGHT_TO_LEFT.search(line) and self._type_size(span[0] + len(line) - len(line.lstrip()))
            lines.append(self._in_reading_order(*span, is_most) if is_turned else self._with_accents_on_letters(*span))
        return "".join(lines)

    def _in_reading_order(self, start: int, end: int, page_is_right_to_left: bool) -> str:
        from scova.pages.documents.pdf.right_to_left import Glyph, in_reading_order

        boxes = zip(self._text[start:end], map(self._box, range(start, end)), strict=True)
        characters = (Glyph(text, box.left, box.right, box.top - box.bottom) for text, box in boxes)
        return in_reading_order(characters, page_is_right_to_left)

    def _with_accents_on_letters(self, start: int, end: int | None) -> str:
        """An accent that only stands beside a letter, as when typed for an apostrophe, is left there."""

        def placed(found: re.Match[str]) -> str:
            accent, letter = self._box(start + found.start()), self._box(start + found.start() + 1)
            if not letter.left < (accent.left + accent.right) / 2 < letter.right:
                return found[0]
            return unicodedata.normalize("NFC", found[0][1].replace("ı", "i") + _COMBINING[found[0][0]])

        return _ACCENT_AND_LETTER.sub(placed, self._text[start:end])

    def largest_lines(self) -> str:
        """The first lines in the largest type, if they stand out as a title would; else empty."""
        lines = list(islice(_LINE.finditer(self._text), _MAX_MEASURED_LINES))
        sizes = [self._type_size(line.start()) for line in lines]
        if not sizes or max(sizes) < _TITLE_SCALE * min(median(sizes), sizes[-1]):
            return ""
        least = _SAME_SIZE * max(sizes)
        from_first = dropwhile(lambda at: sizes[at] < least, range(len(lines)))
        large = list(takewhile(lambda at: sizes[at] >= least, from_first))
        start = self._text.rfind("\n", 0, lines[large[0]].start()) + 1
        title = " ".join(mended([self.text(start, lines[large[-1]].end())])[0].split()).rstrip("∗*† ")
        return title if len(large) <= _MAX_TITLE_LINES and _SEVERAL_WORDS.search(title) else ""

    def _box(self, at: int) -> pypdfium2.raw.FS_RECTF:
        """Empty if PDFium does not know."""
        box = pypdfium2.raw.FS_RECTF()
        pypdfium2.raw.FPDFText_GetLooseCharBox(self._page, self._index(at), box)
        return box

    def _type_size(self, at: int) -> float:
        """Zero for text that is not upright, such as a stamp in the margin."""
        index, matrix = self._index(at), pypdfium2.raw.FS_MATRIX()
        pypdfium2.raw.FPDFText_GetMatrix(self._page, index, matrix)
        return 0 if matrix.b else abs(matrix.d * pypdfium2.raw.FPDFText_GetFontSize(self._page, index))

    @cached_property
    def _astral(self) -> list[int]:
        return [found.start() for found in _ASTRAL.finditer(self._text)]

    def _index(self, at: int) -> int:
        """PDFium counts text in UTF-16 units, and numbers characters that are not in the text too."""
        return pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(self._page, at + bisect_left(self._astral, at))
