"""What do a Word document, a PowerPoint presentation and the drawings of any Office file say?"""

from scova.pages.documents.office.handlers import attribute
from scova.pages.documents.office.ooxml_text import OfficeText
from scova.pages.documents.office.package import Package
from scova.pages.documents.office.word_styles import WordStyles
from scova.pages.documents.writer import HtmlWriter


def read_docx(body: bytes, writer: HtmlWriter) -> None:
    """Text, tables, drawings and notes; not running headers, comments, or deleted and hidden text."""
    package, main = open_office_file(body, writer)
    styles = WordStyles()
    for part in package.related(main, "styles"):
        package.read(part, styles)
    text, relations = OfficeText(writer, styles), package.relations(main)

    def insert_chunk(relation_id: str) -> None:
        from scova.pages.documents.containers.members import Members

        if (chunk := relations.get(relation_id)) and chunk.part in package:
            body = package.content(chunk.part)
            Members(writer).read(chunk.part, len(body), lambda: body, is_inline=True)

    text.insert_chunk = insert_chunk
    for part in (main, *package.related(main, "footnotes", "endnotes")):
        read_with_drawings(package, part, text)


def read_pptx(body: bytes, writer: HtmlWriter) -> None:
    """Each slide that the show has, in its order; not the speaker's notes."""
    package, main = open_office_file(body, writer)
    relations = package.relations(main)
    for listed in package.elements(main, "sldId"):
        if slide := relations.get(attribute(listed, "id")):
            writer.markup("<section>")
            read_with_drawings(package, slide.part, OfficeText(writer))
            writer.markup("</section>")


def read_with_drawings(package: Package, part: str, text: OfficeText) -> None:
    """A part, and then the diagrams and charts that it shows."""
    text.drawn.clear()
    package.read(part, text)
    relations = package.relations(part) if text.drawn else {}
    for relation in map(relations.get, dict.fromkeys(text.drawn)):
        if relation and relation.kind in ("diagramData", "chart") and relation.part in package:
            package.read(relation.part, OfficeText(text.writer))


def open_office_file(body: bytes, writer: HtmlWriter) -> tuple[Package, str]:
    """The package and its main part, with the title and properties already given to the writer."""
    package = Package(body)
    for part in package.related("", "core-properties"):
        package.read_properties(part, writer)
    return package, package.main_part()
