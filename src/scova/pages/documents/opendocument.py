"""What does an OpenDocument text, spreadsheet, presentation or drawing say?"""

from scova.pages.documents.package import Attributes, Handler, Package, Paragraphs, attribute, number
from scova.pages.documents.writer import UnreadableDocument, Writer, heading_tag

_CONTAINERS = {"table": "table", "table-row": "tr", "table-cell": "td", "page": "section"}
_SEPARATORS = {"s": " ", "tab": " ", "line-break": "\n"}
_SLIDE_FURNITURE = ("page-number", "date-time", "footer", "header")


def read_opendocument(body: bytes, writer: Writer) -> None:
    """All four kinds keep their text in the same elements. A repeated cell or row is read once."""
    package = Package(body)
    if package.elements("META-INF/manifest.xml", "encryption-data"):
        raise UnreadableDocument("it needs a password")
    package.read_title("meta.xml", writer)
    styles = _Styles()
    if "styles.xml" in package:
        package.read("styles.xml", styles)
    package.read("content.xml", _Content(writer, styles))


class _Styles(Handler):
    """Which styles hide a text or a sheet."""

    # Those of styles.xml, which are for running headers and may have the names of the content's own.
    skipped = frozenset({"automatic-styles", "master-styles", "default-style"})

    def __init__(self) -> None:
        self.hiding: set[str] = set()
        self._style = ""

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "style":
            self._style = attribute(attributes, "name")
            if attribute(attributes, "parent-style-name") in self.hiding:
                self.hiding.add(self._style)
        elif name in ("text-properties", "table-properties") and (display := attribute(attributes, "display")):
            if display in ("none", "false") and self._style:
                self.hiding.add(self._style)
            else:
                self.hiding.discard(self._style)


class _Content(Paragraphs):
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
    may_be_hidden = frozenset({"p", "h", "span", "section", "table", "frame"})

    def __init__(self, writer: Writer, styles: _Styles) -> None:
        super().__init__(writer)
        self._styles = styles
        self._in_slide_title = False
        self._in_spreadsheet = False

    def is_hidden(self, attributes: Attributes) -> bool:
        return bool(attributes) and (
            attribute(attributes, "style-name") in self._styles.hiding
            or attribute(attributes, "display") == "none"
            or attribute(attributes, "class") in _SLIDE_FURNITURE
        )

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
        else:
            self._styles.start(name, attributes)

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
