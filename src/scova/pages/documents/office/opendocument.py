"""What does an OpenDocument text, spreadsheet, presentation or drawing show?"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from scova.pages.documents.office.grid import Hidden
from scova.pages.documents.office.handlers import Attributes, Paragraphs, Skip, attribute, number, read_xml
from scova.pages.documents.office.opendocument_styles import NOT_SHOWN, Styles
from scova.pages.documents.office.package import Package, Properties
from scova.pages.documents.writer import ClosedDocument, HtmlWriter, heading_tag

_MANIFEST = "META-INF/manifest.xml"
_SEPARATORS = {"s": " ", "tab": " ", "line-break": "\n"}
_SLIDE_FURNITURE = ("page-number", "date-time", "footer", "header")
_SHAPES = frozenset(
    {"caption", "circle", "connector", "custom-shape", "ellipse", "g", "line", "measure", "path", "polygon"}
    | {"polyline", "rect", "regular-polygon"}
)
_INLINE = frozenset({"span", "a", "hidden-text", "variable-set", "variable-input", "user-field-get"})


def read_opendocument(body: bytes, writer: HtmlWriter) -> None:
    """All four kinds keep their text in the same elements. A repeated cell or row is read once."""
    if not body.startswith(b"PK") and b"<office:document" in body:
        read_xml(body, properties := Properties())
        properties.give_to(writer)
        read_xml(body, _Content(writer, Styles()))
        return
    package = Package(body)
    if package.elements(_MANIFEST, "encryption-data"):
        raise ClosedDocument("it needs a password")
    package.read_properties("meta.xml", writer)
    styles = Styles()
    if "styles.xml" in package:
        package.read("styles.xml", styles)
    if "content.xml" in package or not _has_only_styles(package):
        package.read("content.xml", _Content(writer, styles))


def _has_only_styles(package: Package) -> bool:
    """As some of LibreOffice's own templates do."""
    listed = {attribute(entry, "full-path") for entry in package.elements(_MANIFEST, "file-entry")}
    return "styles.xml" in listed and "content.xml" not in listed


@dataclass
class _Table:
    is_protected: bool = False
    hidden_columns: Hidden = field(default_factory=Hidden)
    columns_of_hiding_style: Hidden = field(default_factory=Hidden)
    declared_columns: int = 0
    column: int = 0
    # For each group of columns that is open: is it, or one around it, collapsed?
    collapsed: list[bool] = field(default_factory=lambda: [False])


class _Content(Paragraphs):
    skipped = frozenset(
        {"annotation", "binary-data", "content-validations", "dde-links", "default-style", "note-citation", "notes"}
        | {"page-number", "ruby-text", "script", "scripts", "tracked-changes", "master-styles"}
    )
    separators = _SEPARATORS

    def __init__(self, writer: HtmlWriter, styles: Styles) -> None:
        super().__init__(writer)
        self._styles = styles
        self._tables = [_Table()]
        self._in_slide_title = self._in_spreadsheet = False

    def method(self, event: str, name: str) -> Callable[..., Skip] | None:
        if event == "start" and name in _SHAPES:
            return self._is_hidden_shape
        if event == "start" and name in _INLINE:
            return partial(self._is_hidden, "text")
        if name in ("style", "layer") or name.endswith("-properties"):
            return self._styles.method(event, name)
        return super().method(event, name)

    def _is_hidden(self, family: str, attributes: Attributes) -> bool:
        """`is-hidden` is what a condition came to when the file was saved."""
        if self._styles.any_hides and self._styles.hides(family, attribute(attributes, "style-name")):
            return True
        return attribute(attributes, "display") in NOT_SHOWN or attribute(attributes, "is-hidden") == "true"

    def _is_hidden_shape(self, attributes: Attributes) -> bool:
        return self._is_hidden("graphic", attributes) or attribute(attributes, "layer") in self._styles.hidden_layers

    def start_section(self, attributes: Attributes) -> bool:
        return self._is_hidden("section", attributes)

    def start_page(self, attributes: Attributes) -> bool:
        return self._open("<section>", self._is_hidden("drawing-page", attributes))

    def end_page(self) -> None:
        self.writer.markup("</section>")

    def _open(self, tag: str, is_hidden: bool) -> bool:
        if not is_hidden:
            self.writer.markup(tag)
        return is_hidden

    def start_p(self, attributes: Attributes) -> bool:
        return self._start_block("h2" if self._in_slide_title else "p", attributes)

    def start_h(self, attributes: Attributes) -> bool:
        return self._start_block(heading_tag(number(attribute(attributes, "outline-level"), 1)), attributes)

    def _start_block(self, tag: str, attributes: Attributes) -> bool:
        if not (hidden := bool(attributes) and self._is_hidden("paragraph", attributes)):
            self.open_block(tag)
        return hidden

    end_p = end_h = Paragraphs.close_block

    def start_hidden_paragraph(self, attributes: Attributes) -> None:
        """A field, anywhere in the paragraph that it hides."""
        if self.open_tags and attribute(attributes, "is-hidden") == "true":
            self.open_tags[-1] = ""

    def start_spreadsheet(self, _: Attributes) -> None:
        self._in_spreadsheet = True

    def start_table(self, attributes: Attributes) -> bool:
        if not (hidden := self._is_hidden("table", attributes)):
            if self._in_spreadsheet:
                self.writer.block("h2", attribute(attributes, "name"), may_be_title=False)
            self._tables.append(_Table(attribute(attributes, "protected") == "true"))
        return self._open("<table>", hidden)

    def end_table(self) -> None:
        self._tables.pop()
        self.writer.markup("</table>")

    def start_table_column_group(self, attributes: Attributes) -> None:
        collapsed = self._tables[-1].collapsed
        collapsed.append(collapsed[-1] or self.start_table_row_group(attributes))

    def end_table_column_group(self) -> None:
        self._tables[-1].collapsed.pop()

    def start_table_column(self, attributes: Attributes) -> None:
        table = self._tables[-1]
        start = table.declared_columns
        table.declared_columns += number(attribute(attributes, "number-columns-repeated"), 1)
        if table.collapsed[-1] or _is_out_of_sight(attributes):
            table.hidden_columns.add(start, table.declared_columns)
        if self._styles.hides("table-cell", attribute(attributes, "default-cell-style-name")):
            table.columns_of_hiding_style.add(start, table.declared_columns)

    def start_table_row_group(self, attributes: Attributes) -> bool:
        return attribute(attributes, "display") == "false"

    def start_table_row(self, attributes: Attributes) -> bool:
        self._tables[-1].column = 0
        return self._open("<tr>", _is_out_of_sight(attributes))

    def end_table_row(self) -> None:
        self.writer.markup("</tr>")

    def start_table_cell(self, attributes: Attributes) -> bool:
        table = self._tables[-1]
        return self._open("<td>", bool(table.hidden_columns or table.is_protected) and self._is_hidden_cell(attributes))

    def _is_hidden_cell(self, attributes: Attributes) -> bool:
        table = self._tables[-1]
        start = table.column
        self.start_covered_table_cell(attributes)
        end = table.column + number(attribute(attributes, "number-columns-spanned"), 1) - 1
        if style := attribute(attributes, "style-name"):
            style_hides = self._styles.hides("table-cell", style)
        else:
            style_hides = table.columns_of_hiding_style.covers(start, table.column)
        return (table.is_protected and style_hides) or table.hidden_columns.covers(start, end)

    def end_table_cell(self) -> None:
        self.writer.markup("</td>")

    def start_covered_table_cell(self, attributes: Attributes) -> bool:
        self._tables[-1].column += number(attribute(attributes, "number-columns-repeated"), 1)
        return True

    def start_frame(self, attributes: Attributes) -> bool:
        kind = attribute(attributes, "class")
        self.runs.append(" ")
        hidden = kind in _SLIDE_FURNITURE or self._is_hidden_shape(attributes)
        self._in_slide_title = kind == "title" and not hidden
        return hidden

    def end_frame(self) -> None:
        self._in_slide_title = False
        self.runs.append(" ")

    end_title = end_desc = end_frame

    def text(self, text: str) -> None:
        if self.open_tags:
            self.runs.append(text)


def _is_out_of_sight(attributes: Attributes) -> bool:
    return attribute(attributes, "visibility") in ("collapse", "filter")
