"""What would this document say if it were a plain web page?"""

import pkgutil
from collections.abc import Callable
from functools import cache

from scova.pages.documents import kinds, sniffing
from scova.pages.documents.choice import why_name_only
from scova.pages.documents.findings import NAME_ONLY, Findings
from scova.pages.documents.writer import WHOLE, HtmlWriter, NoDocument, Share, UnreadableDocument

__all__ = ["UnreadableDocument", "read_into", "to_html"]

# Each is loaded when first needed, and takes the body and a writer.
_READERS = {
    kinds.PDF: "pdf.reader:read_pdf",
    kinds.DOCX: "office.ooxml:read_docx",
    kinds.PPTX: "office.ooxml:read_pptx",
    kinds.XLSX: "office.workbook:read_xlsx",
    **dict.fromkeys((kinds.ODT, kinds.ODP, kinds.ODS, kinds.ODG), "office.opendocument:read_opendocument"),
    sniffing.WORD_XML: "office.xml2003:read_word_xml",
    sniffing.EXCEL_XML: "office.xml2003:read_excel_xml",
    **dict.fromkeys((sniffing.COMPOUND_FILE, kinds.DOC, kinds.PPT, kinds.OUTLOOK), "legacy.reader:read_compound_file"),
    kinds.XLS: "legacy.excel:read_xls",
    kinds.RTF: "text.rtf:read_rtf",
    kinds.NOTEBOOK: "text.records:read_notebook",
    kinds.EPUB: "containers.epub:read_epub",
    kinds.MAIL: "containers.mail:read_mail",
    kinds.MAILBOX: "containers.mail:read_mailbox",
    sniffing.WINMAIL: "containers.winmail:read_winmail",
    kinds.ZIP: "containers.archives:read_zip",
    kinds.TAR: "containers.archives:read_tar",
}
# These take a charset after the body.
_TEXT_READERS = {
    kinds.PLAIN_TEXT: "text.plain:read_text",
    kinds.MARKDOWN: "text.plain:read_markdown",
    kinds.TEX: "text.plain:read_tex",
    kinds.CSV: "text.records:read_csv",
    kinds.CARDS: "text.records:read_cards",
    **dict.fromkeys((kinds.HTML, kinds.XHTML), "text.embedded_html:write_html"),
}
_MAY_BE_ONLY_PICTURES = {kinds.DOCX, kinds.PPTX, kinds.ODT, kinds.RTF, sniffing.COMPOUND_FILE}


def to_html(
    body: bytes,
    media_type: str,
    url: str,
    charset: str | None = None,
    share: Share = WHOLE,
    given_name: str = "",
    findings: Findings | None = None,
) -> str:
    """Raises UnreadableDocument. Only a PDF can be read in shares. `given_name` is a download's file name.

    PDFium is not thread-safe and may crash, so call this in a worker process.
    """
    writer, name = HtmlWriter(findings or Findings(), share), given_name or kinds.file_name_of(url)
    read_into(writer, body, media_type, name, charset)
    return writer.html(name, is_name_given=bool(given_name))


def read_into(writer: HtmlWriter, body: bytes, named: str, name: str, charset: str | None = None) -> None:
    """`named` is the media type that its name or its sender gives. Its bytes overrule that."""
    choice = writer.findings.choice
    media_type = sniffing.sniff(body, named, name)
    if kinds.kind_of(media_type) is kinds.Kind.UNREAD and media_type not in _READERS and choice.asks_for(name):
        media_type = kinds.PLAIN_TEXT if sniffing.is_text(body) else media_type
    if writer.share.number and media_type != kinds.PDF:
        return  # The first share reads it all.
    if reader := _TEXT_READERS.get(media_type):
        _loaded(reader)(body, charset, writer)
    elif reader := _READERS.get(media_type):
        _loaded(reader)(body, writer)
        if media_type in _MAY_BE_ONLY_PICTURES and not writer.has_text:
            writer.note_unread(NAME_ONLY, "it shows no text; if it holds scans, save it as a PDF, which --ocr reads")
    elif media_type == kinds.COMPRESSED:
        from scova.pages.documents.containers.archives import read_compressed

        read_compressed(body, name, charset, writer)
    elif media_type == kinds.IMAGE and choice.ocr and sniffing.sniff(body, kinds.UNKNOWN, name) == kinds.IMAGE:
        writer.scan(body, 0)
    elif media_type == kinds.IMAGE and choice.ocr:
        raise UnreadableDocument("it is damaged or not an image")
    else:
        raise NoDocument(why_name_only(name, media_type))


@cache
def _loaded(reader: str) -> Callable[..., None]:
    return pkgutil.resolve_name(f"{__package__}.{reader}")
