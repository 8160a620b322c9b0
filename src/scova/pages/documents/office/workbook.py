"""What do the cells of an Excel workbook say?

Cells are streamed. Spreadsheet libraries build the whole grid, so one stray cell in a far corner costs them gigabytes.
"""

import re
from datetime import datetime, timedelta

from scova.pages.documents.office.handlers import TRUE, Attributes, Handler, attribute, number
from scova.pages.documents.office.ooxml import open_office_file, read_with_drawings
from scova.pages.documents.office.sheet_layout import MERGED_RANGE, SheetDrawings, SheetLayout
from scova.pages.documents.writer import HtmlWriter

# The built-in number formats that show a date or a time, the East Asian ones included.
_DATE_FORMATS = frozenset(map(str, (*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59))))
_FORMAT_LITERALS = re.compile(r'"[^"]*"|\[[^\][]*\]|[\\_*].')
_LITERAL_TEXT = re.compile(r'"[^"]*"|[\\_*].')
_DATE_CODES = re.compile("[ymdhs]", re.IGNORECASE)
_ESCAPED_CONTROL = re.compile("_x00[01][0-9A-F]_")
_SECONDS_A_DAY = 86400


def read_xlsx(body: bytes, writer: HtmlWriter) -> None:
    """What is not hidden of each sheet: its drawings, and a table of the values last calculated with ISO dates."""
    package, main = open_office_file(body, writer)
    strings, formats = _SharedStrings(), _Formats()
    for part in package.related(main, "sharedStrings"):
        package.read(part, strings)
    for part in package.related(main, "styles"):
        package.read(part, formats)
    from_1904 = any(found.get("date1904") in TRUE for found in package.elements(main, "workbookPr"))
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
    relations = package.relations(main)
    for sheet in package.elements(main, "sheet"):
        relation = relations.get(attribute(sheet, "id"))
        if relation and sheet.get("state", "visible") == "visible":
            writer.block("h2", sheet.get("name", ""), may_be_title=False)
            writer.markup("<table>")
            layout = SheetLayout(package.find_all(relation.part, MERGED_RANGE))
            package.read(relation.part, _Sheet(writer, strings.strings, formats, epoch, layout))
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


def _without_semicolons(literal: re.Match[str]) -> str:
    return literal[0].replace(";", ",")


class _Formats(Handler):
    skipped = frozenset({"cellStyleXfs", "dxfs"})

    def __init__(self) -> None:
        self.date_styles: set[str] = set()
        self.blank_sections: dict[str, list[bool]] = {}  # By style: for a positive, a negative, a zero and a text.
        self._date_formats = set(_DATE_FORMATS)
        self._blank_formats: dict[str, list[bool]] = {}
        self._styles = 0

    def start_numFmt(self, attributes: Attributes) -> None:
        if _DATE_CODES.search(_FORMAT_LITERALS.sub("", attributes.get("formatCode", ""))):
            self._date_formats.add(attributes.get("numFmtId", ""))
        sections = _LITERAL_TEXT.sub(_without_semicolons, attributes.get("formatCode") or "General").split(";")
        if any(blank := [not section.strip('" \\') for section in sections]):
            unstated = [blank[0], blank[0], blank[0], False][len(blank) :]
            self._blank_formats[attributes.get("numFmtId", "")] = blank + unstated

    def start_xf(self, attributes: Attributes) -> None:
        if attributes.get("numFmtId") in self._date_formats:
            self.date_styles.add(str(self._styles))
        if blank := self._blank_formats.get(attributes.get("numFmtId", "")):
            self.blank_sections[str(self._styles)] = blank
        self._styles += 1


class _Sheet(_Values):
    def __init__(
        self, writer: HtmlWriter, strings: list[str], formats: _Formats, epoch: datetime, layout: SheetLayout
    ) -> None:
        super().__init__()
        self._writer = writer
        self._strings = strings
        self._date_styles, self._blank_sections = formats.date_styles, formats.blank_sections
        self._layout = layout
        self._epoch = epoch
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
        if self.runs:
            value = self.take()
            if not (self._blank_sections and self._is_blanked(value)):
                self._row.append(self._shown(value))

    def _is_blanked(self, value: str) -> bool:
        """The number format `;;;` is a common way to hide a cell."""
        if not (blank := self._blank_sections.get(self._cell.get("s", "0"))):
            return False
        if self._cell.get("t", "n") != "n":
            return blank[3]
        return blank[1 if value.startswith("-") else 0 if value.strip("0.") else 2]

    def end_row(self) -> None:
        if self._row:
            self._writer.row(self._row)
            self._row.clear()

    def _shown(self, value: str) -> str:
        match self._cell.get("t", "n"):
            case "s":
                index = number(value, len(self._strings))
                return self._strings[index] if index < len(self._strings) else ""
            case "b":
                return "TRUE" if value == "1" else "FALSE"
            case "n":
                try:
                    amount = float(value)
                    return self._date(amount) if self._cell.get("s") in self._date_styles else f"{amount:.15g}"
                except (ValueError, OverflowError):
                    return value
        return value

    def _date(self, days: float) -> str:
        moment = self._epoch + timedelta(seconds=round(days * _SECONDS_A_DAY))
        if 0 <= days < 1:
            return moment.time().isoformat()
        return moment.date().isoformat() if days.is_integer() else moment.isoformat(" ")
