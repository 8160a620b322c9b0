"""What do the cells of an Excel workbook say?

Cells are streamed. Spreadsheet libraries build the whole grid, so one stray cell in a far corner costs them gigabytes.
"""

import re

from scova.pages.documents.cells.formats import BUILT_IN, GENERAL, CellFormat, cell_format
from scova.pages.documents.office.handlers import TRUE, Attributes, Handler, attribute, number
from scova.pages.documents.office.ooxml import open_office_file, read_with_drawings
from scova.pages.documents.office.sheet_layout import MERGED_RANGE, SheetDrawings, SheetLayout
from scova.pages.documents.writer import HtmlWriter

_ESCAPED_CONTROL = re.compile("_x00[01][0-9A-F]_")


def read_xlsx(body: bytes, writer: HtmlWriter) -> None:
    """What is not hidden of each sheet: its drawings, and a table of the values last calculated, as shown."""
    package, main = open_office_file(body, writer)
    strings, formats = _SharedStrings(), _Formats()
    for part in package.related(main, "sharedStrings"):
        package.read(part, strings)
    for part in package.related(main, "styles"):
        package.read(part, formats)
    from_1904 = any(found.get("date1904") in TRUE for found in package.elements(main, "workbookPr"))
    by_style = {str(style): cell_format(code, from_1904) for style, code in enumerate(formats.by_style)}
    relations = package.relations(main)
    for sheet in package.elements(main, "sheet"):
        relation = relations.get(attribute(sheet, "id"))
        if relation and sheet.get("state", "visible") == "visible":
            writer.block("h2", sheet.get("name", ""), may_be_title=False)
            writer.markup("<table>")
            layout = SheetLayout(package.find_all(relation.part, MERGED_RANGE))
            package.read(relation.part, _Sheet(writer, strings.strings, by_style, layout))
            writer.markup("</table>")
            for part in package.related(relation.part, "drawing"):
                read_with_drawings(package, part, SheetDrawings(writer, layout))


class _Values(Handler):
    """Gathers the text of `t` and `v` elements, without pronunciation guides."""

    skipped = frozenset({"rPh", "extLst"})

    def __init__(self) -> None:
        self.runs: list[str] = []
        self.in_value = False

    def start_t(self, _: Attributes) -> None:
        self.in_value = True

    def end_t(self) -> None:
        self.in_value = False

    start_v, end_v = start_t, end_t

    def text(self, text: str) -> None:
        if self.in_value:
            self.runs.append(text)

    def take(self) -> str:
        value = "".join(self.runs)
        self.runs.clear()
        return _ESCAPED_CONTROL.sub(" ", value) if "_x" in value else value


class _SharedStrings(_Values):
    def __init__(self) -> None:
        super().__init__()
        self.strings: list[str] = []

    def end_si(self) -> None:
        self.strings.append(self.take())


class _Formats(Handler):
    skipped = frozenset({"cellStyleXfs", "dxfs"})

    def __init__(self) -> None:
        self.by_style: list[str] = []
        self._codes = dict(BUILT_IN)

    def start_numFmt(self, attributes: Attributes) -> None:
        self._codes[number(attributes.get("numFmtId", ""), -1)] = attributes.get("formatCode", "")

    def start_xf(self, attributes: Attributes) -> None:
        self.by_style.append(self._codes.get(number(attributes.get("numFmtId", ""), 0), ""))


class _Sheet(_Values):
    def __init__(
        self, writer: HtmlWriter, strings: list[str], formats: dict[str, CellFormat], layout: SheetLayout
    ) -> None:
        super().__init__()
        self._writer = writer
        self._strings = strings
        self._formats = formats
        self._layout = layout
        self._cell: Attributes = {}
        self._row: list[str] = []

    def start_col(self, attributes: Attributes) -> None:
        self._layout.add_columns(attributes)

    def start_row(self, attributes: Attributes) -> None:
        self._layout.start_row(attributes)

    def start_c(self, attributes: Attributes) -> bool:
        self._cell = attributes
        return not (self._layout.is_plain_row or self._layout.shows_cell(attributes))

    def end_c(self) -> None:
        if self.runs and (shown := self._shown(self.take())):
            self._row.append(shown)

    def end_row(self) -> None:
        if self._row:
            self._writer.row(self._row)
            self._row.clear()

    def _shown(self, value: str) -> str:
        shape = self._formats.get(self._cell.get("s", "0"), GENERAL)
        match self._cell.get("t", "n"):
            case "s":
                index = number(value, len(self._strings))
                value = self._strings[index] if index < len(self._strings) else ""
            case "b":
                value = "TRUE" if value == "1" else "FALSE"
            case "n":
                try:
                    return shape.number(float(value))
                except ValueError:
                    pass
        return shape.text(value)
