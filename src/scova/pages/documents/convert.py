"""What would this document say if it were a plain web page?"""

from scova.pages.documents import kinds
from scova.pages.documents.writer import WHOLE, HtmlWriter, Share, UnreadableDocument

__all__ = ["UnreadableDocument", "to_html"]


def to_html(
    body: bytes, media_type: str, url: str, charset: str | None = None, share: Share = WHOLE, given_name: str = ""
) -> str:
    """Raises UnreadableDocument. Only a PDF can be read in shares. `given_name` is a download's file name.

    PDFium is not thread-safe and may crash, so call this in a worker process.
    """
    writer = HtmlWriter(share)
    match media_type:
        case kinds.PDF:
            from scova.pages.documents.pdf import reader as pdf

            pdf.read_pdf(body, writer)
        case kinds.DOCX | kinds.PPTX:
            from scova.pages.documents.office import ooxml

            (ooxml.read_docx if media_type == kinds.DOCX else ooxml.read_pptx)(body, writer)
        case kinds.XLSX:
            from scova.pages.documents.office import workbook

            workbook.read_xlsx(body, writer)
        case kinds.ODT | kinds.ODP | kinds.ODS | kinds.ODG:
            from scova.pages.documents.office import opendocument

            opendocument.read_opendocument(body, writer)
        case kinds.MARKDOWN | kinds.PLAIN_TEXT:
            from scova.pages.documents import plain

            (plain.read_markdown if media_type == kinds.MARKDOWN else plain.read_text)(body, charset, writer)
        case _:
            raise UnreadableDocument(f"there is no reader for {media_type}")
    return writer.html(given_name or kinds.file_name_of(url), is_name_given=bool(given_name))
