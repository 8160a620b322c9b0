"""What does an OpenDocument text, spreadsheet, presentation or drawing say?"""

from scova.pages.documents.package import Attributes, Package, Paragraphs, attribute, number
from scova.pages.documents.writer import UnreadableDocument, Writer, heading_tag

_CONTAINERS = {"table": "table", "table-row": "tr", "table-cell": "td", "page": "section"}
_SEPARATORS = {"s": " ", "tab": " ", "line-break": "\n"}


def read_opendocument(body: bytes, writer: Writer) -> None:
    """All four kinds keep their text in the same elements. A repeated cell or row is read once."""
    package = Package(body)
    if package.elements("META-INF/manifest.xml", "encryption-data"):
        raise UnreadableDocument("it needs a password")
    package.read_title("meta.xml", writer)
    package.read("content.xml", _Content(writer))


class _Content(Paragraphs):
    skipped = frozenset(
        {
            "annotation",
            "automatic-styles",
            "binary-data",
            "content-validations",
            "note-citation",
            "page-number",
            "ruby-text",
            "scripts",
            "tracked-changes",
        }
    )

    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        self._in_slide_title = False
        self._in_spreadsheet = False

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "p":
            self.open_block("h2" if self._in_slide_title else "p")
        elif name == "h":
            self.open_block(heading_tag(number(attribute(attributes, "outline-level"), 1)))
        elif name in _SEPARATORS:
            self.runs.append(_SEPARATORS[name])
        elif name in _CONTAINERS:
            if name == "table" and self._in_spreadsheet:
                self.writer.block("h2", attribute(attributes, "name"), may_be_title=False)
            self.writer.markup(f"<{_CONTAINERS[name]}>")
        elif name == "frame":
            self._in_slide_title = attribute(attributes, "class") == "title"
            self.runs.append(" ")
        elif name == "spreadsheet":
            self._in_spreadsheet = True

    def end(self, name: str) -> None:
        if name in ("p", "h"):
            self.close_block()
        elif name in _CONTAINERS:
            self.writer.markup(f"</{_CONTAINERS[name]}>")
        elif name in ("frame", "title", "desc"):
            self._in_slide_title = False
            self.runs.append(" ")

    def text(self, text: str) -> None:
        if self.open_tags:
            self.runs.append(text)
