"""What does an OpenDocument text, spreadsheet, presentation or drawing say?"""

from scova.pages.documents.handlers import Attributes, Handler, Paragraphs, attribute, number
from scova.pages.documents.package import Package
from scova.pages.documents.writer import ClosedDocument, Writer, heading_tag

_CONTAINERS = {"table-row": "tr", "table-cell": "td", "page": "section"}
_SEPARATORS = {"s": " ", "tab": " ", "line-break": "\n"}
_SLIDE_FURNITURE = ("page-number", "date-time", "footer", "header")


def read_opendocument(body: bytes, writer: Writer) -> None:
    """All four kinds keep their text in the same elements. A repeated cell or row is read once."""
    package = Package(body)
    if package.elements("META-INF/manifest.xml", "encryption-data"):
        raise ClosedDocument("it needs a password")
    package.read_title("meta.xml", writer)
    content = _Content(writer)
    if "styles.xml" in package:
        package.read("styles.xml", _Styles(content.hiding))
    package.read("content.xml", content)


class _Styles(Handler):
    """Adds to `hiding` the names of the styles that hide a text or a sheet."""

    # In styles.xml these are for running headers, and may have the names of the content's own.
    skipped = frozenset({"automatic-styles", "master-styles", "default-style"})

    def __init__(self, hiding: set[str]) -> None:
        self.hiding = hiding
        self._style = ""

    def start_style(self, attributes: Attributes) -> None:
        self._style = attribute(attributes, "name")
        self._set_hiding(attribute(attributes, "parent-style-name") in self.hiding)

    def start_text_properties(self, attributes: Attributes) -> None:
        if display := attribute(attributes, "display"):
            self._set_hiding(display in ("none", "false"))

    start_table_properties = start_text_properties

    def _set_hiding(self, hides: bool) -> None:
        if self._style:
            (self.hiding.add if hides else self.hiding.discard)(self._style)


class _Content(Paragraphs, _Styles):
    skipped = frozenset(
        {
            "annotation",
            "binary-data",
            "content-validations",
            "note-citation",
            "page-number",
            "ruby-text",
            "scripts",
            "tracked-changes",
        }
    )
    separators, containers = _SEPARATORS, _CONTAINERS

    def __init__(self, writer: Writer) -> None:
        Paragraphs.__init__(self, writer)
        _Styles.__init__(self, set())
        self._in_slide_title = False
        self._in_spreadsheet = False

    def _is_hidden(self, attributes: Attributes) -> bool:
        return attribute(attributes, "style-name") in self.hiding or attribute(attributes, "display") == "none"

    start_span = start_section = _is_hidden

    def start_p(self, attributes: Attributes) -> bool:
        return self._start_block("h2" if self._in_slide_title else "p", attributes)

    def start_h(self, attributes: Attributes) -> bool:
        return self._start_block(heading_tag(number(attribute(attributes, "outline-level"), 1)), attributes)

    def _start_block(self, tag: str, attributes: Attributes) -> bool:
        if not (hidden := self._is_hidden(attributes)):
            self.open_block(tag)
        return hidden

    end_p = end_h = Paragraphs.close_block

    def start_spreadsheet(self, _: Attributes) -> None:
        self._in_spreadsheet = True

    def start_table(self, attributes: Attributes) -> bool:
        if not (hidden := self._is_hidden(attributes)):
            if self._in_spreadsheet:
                self.writer.block("h2", attribute(attributes, "name"), may_be_title=False)
            self.writer.markup("<table>")
        return hidden

    def end_table(self) -> None:
        self.writer.markup("</table>")

    def start_frame(self, attributes: Attributes) -> bool:
        kind = attribute(attributes, "class")
        self._in_slide_title = kind == "title"
        self.runs.append(" ")
        return kind in _SLIDE_FURNITURE

    def end_frame(self) -> None:
        self._in_slide_title = False
        self.runs.append(" ")

    end_title = end_desc = end_frame

    def text(self, text: str) -> None:
        if self.open_tags:
            self.runs.append(text)
