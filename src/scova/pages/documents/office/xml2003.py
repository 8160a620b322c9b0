"""What do the XML files of Word and Excel 2003 say? Many web systems export them under the names .doc and .xls."""

from contextlib import suppress
from datetime import datetime, timedelta

from scova.pages.documents.cells.formats import BUILT_IN, GENERAL, CellFormat, cell_format
from scova.pages.documents.office.grid import Hidden
from scova.pages.documents.office.handlers import Attributes, Handler, attribute, number, read_xml
from scova.pages.documents.office.ooxml_text import OfficeText
from scova.pages.documents.office.word_styles import WordStyles
from scova.pages.documents.writer import HtmlWriter

_NAMED_FORMATS = {
    **dict.fromkeys(("General Number", "Yes/No", "True/False", "On/Off"), "General"),
    **dict.fromkeys(("Standard", "Currency", "Euro Currency"), BUILT_IN[4]),
    **dict.fromkeys(("Short Date", "Long Date"), BUILT_IN[14]),
}
_NAMED_FORMATS |= {"Fixed": BUILT_IN[2], "Percent": BUILT_IN[10], "Scientific": BUILT_IN[11], "Long Time": BUILT_IN[21]}
_NAMED_FORMATS |= {"Medium Time": BUILT_IN[18], "Short Time": BUILT_IN[20]}
_NAMED_FORMATS |= {"Medium Date": BUILT_IN[15], "General Date": BUILT_IN[22]}


def read_word_xml(body: bytes, writer: HtmlWriter) -> None:
    read_xml(body, styles := _WordStyles())
    read_xml(body, _WordText(writer, styles))


def read_excel_xml(body: bytes, writer: HtmlWriter) -> None:
    read_xml(body, _Workbook(writer))


class _WordStyles(WordStyles):
    skipped = WordStyles.skipped | {"body", "lists"}


class _WordText(OfficeText):
    """Notes and comments stand where they are referred to."""

    skipped = OfficeText.skipped | {"hdr", "ftr", "styles", "lists", "docPr"}

    def start_annotation(self, attributes: Attributes) -> bool:
        return attribute(attributes, "type") != "Word.Insertion"

    def start_footnote(self, attributes: Attributes) -> bool:
        return self.start_drawing(attributes)

    start_endnote = start_footnote


def _value(attributes: Attributes, name: str) -> str:
    return attribute(attributes, name) or attributes.get(name, "")


class _Workbook(Handler):
    """Only a sheet's end tells whether it is hidden, so its rows wait until then."""

    skipped = frozenset({"Comment", "PhoneticText"})

    def __init__(self, writer: HtmlWriter) -> None:
        self._writer = writer
        self._formats: dict[str, CellFormat] = {}
        self._style = self._name = self._type = ""
        self._rows: list[list[str]] = []
        self._runs: list[str] = []
        self._hidden_columns = Hidden()
        self._column = self._next_column = 0
        self._is_hidden = False

    def start_Style(self, attributes: Attributes) -> None:
        self._style = _value(attributes, "ID")
        self._formats[self._style] = self._formats.get(_value(attributes, "Parent"), GENERAL)

    def start_NumberFormat(self, attributes: Attributes) -> None:
        code = _value(attributes, "Format")
        self._formats[self._style] = cell_format(_NAMED_FORMATS.get(code, code))

    def start_Worksheet(self, attributes: Attributes) -> None:
        self._name, self._rows, self._is_hidden = _value(attributes, "Name"), [], False
        self._hidden_columns, self._next_column = Hidden(), 0

    def start_Visible(self, _: Attributes) -> None:
        self._runs.clear()

    def end_Visible(self) -> None:
        self._is_hidden = "Hidden" in "".join(self._runs)

    def end_Worksheet(self) -> None:
        if not self._is_hidden:
            self._writer.sheet(self._name, self._rows)

    def start_Column(self, attributes: Attributes) -> None:
        self._advance(attributes, "Span")
        if _value(attributes, "Hidden") == "1":
            self._hidden_columns.add(self._column, self._next_column)

    def start_Row(self, attributes: Attributes) -> bool:
        self._rows.append([])
        self._next_column = 0
        return _value(attributes, "Hidden") == "1"

    def start_Cell(self, attributes: Attributes) -> bool:
        self._advance(attributes, "MergeAcross")
        self._style = _value(attributes, "StyleID")
        return not self._rows or self._hidden_columns.covers(self._column, self._next_column)

    def _advance(self, attributes: Attributes, span: str) -> None:
        self._column = number(_value(attributes, "Index"), self._next_column + 1) - 1
        self._next_column = self._column + 1 + number(_value(attributes, span), 0)

    def start_Data(self, attributes: Attributes) -> bool:
        self._type = _value(attributes, "Type")
        self._runs.clear()
        return not self._rows

    def end_Data(self) -> None:
        self._rows[-1].append(self._shown("".join(self._runs), self._formats.get(self._style, GENERAL)))

    def _shown(self, value: str, shape: CellFormat) -> str:
        with suppress(ValueError, TypeError):
            if self._type == "Number":
                return shape.number(float(value))
            if self._type == "DateTime":
                moment = datetime.fromisoformat(value)
                days = (moment - datetime(1899, 12, 31 if moment < datetime(1900, 3, 1) else 30)) / timedelta(days=1)
                return (cell_format(BUILT_IN[14]) if shape is GENERAL else shape).number(days)
        return shape.text(value)

    def text(self, text: str) -> None:
        self._runs.append(text)
