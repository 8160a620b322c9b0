"""What does each page of a PDF say?"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing

import pypdfium2  # type: ignore[import-untyped]

from scova.pages.documents.writer import UnreadableDocument, Writer

# PDFium joins a word that was hyphenated at the end of a line, and leaves one of these at the joint.
_HYPHENATION = re.compile("[\x02\ufffe]")
# Fonts map their glyphs back to ligatures, and to the radicals that look like Han characters.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2e80-\u2fdf]")
_SENTENCE_ENDS = tuple(".!?:。！？：")
_SHORT_LINE_SHARE = 0.6


def read_pdf(body: bytes, writer: Writer) -> None:
    """Each page is a section whose id is the fragment that makes a PDF viewer open it."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            writer.title = document.get_metadata_value("Title")
            for number in range(len(document)):
                with closing(document[number]) as page, closing(page.get_textpage()) as text_page:
                    text = text_page.get_text_range()
                writer.markup(f'<section id="page={number + 1}">')
                for paragraph in _paragraphs(_plain(text)):
                    writer.block("p", paragraph)
                writer.markup("</section>")
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise UnreadableDocument("it needs a password") from error
        raise UnreadableDocument(f"it is damaged or not a PDF: {error}") from error


def _plain(text: str) -> str:
    return _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _HYPHENATION.sub("", text))


def _paragraphs(text: str) -> Iterator[str]:
    """A PDF has only lines. Phrases do not cross paragraphs, so end one only at a short line that ends a sentence."""
    lines = [line.strip() for line in text.splitlines()]
    short = _SHORT_LINE_SHARE * max(map(len, lines), default=0)
    start = 0
    for end, line in enumerate(lines, 1):
        if end == len(lines) or (len(line) < short and line.endswith(_SENTENCE_ENDS)):
            yield "\n".join(lines[start:end])
            start = end
