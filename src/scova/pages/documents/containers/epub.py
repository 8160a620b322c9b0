"""What do the chapters of an EPUB book say?"""

import posixpath
from contextlib import suppress
from urllib.parse import unquote

from scova.pages.documents.office.package import Package
from scova.pages.documents.text.embedded_html import write_html
from scova.pages.documents.writer import ClosedDocument, HtmlWriter, UnpublishedDocument, UnreadableDocument


def read_epub(body: bytes, writer: HtmlWriter) -> None:
    """In the order of reading. A file that the book does not list in that order is not shown."""
    package = Package(body)
    if not (roots := package.elements("META-INF/container.xml", "rootfile")):
        raise UnreadableDocument("it is damaged or not an EPUB book")
    contents = roots[0].get("full-path", "")
    package.read_properties(contents, writer)
    items = {it.get("id"): it for it in package.elements(contents, "item")}
    parts = {
        key: posixpath.normpath(posixpath.join(posixpath.dirname(contents), unquote(item.get("href", ""))))
        for key, item in items.items()
    }
    parts = {key: part for key, part in parts.items() if part in package}
    sheets = (part for key, part in parts.items() if items[key].get("media-type") == "text/css")
    css = "".join(package.content(part).decode(errors="replace") for part in sheets)
    chapters = [parts[key] for it in package.elements(contents, "itemref") if (key := it.get("idref")) in parts]
    locked = {unquote(it.get("URI", "")) for it in package.elements("META-INF/encryption.xml", "CipherReference")}
    if locked.intersection(chapters):
        raise ClosedDocument("it is encrypted for chosen readers")
    title = writer.title
    for chapter in chapters:
        with suppress(UnpublishedDocument):
            text = package.content(chapter)
            # XHTML is in UTF-8 unless it has a byte-order mark.
            write_html(text, "utf-8", writer, css)
    writer.title = title
