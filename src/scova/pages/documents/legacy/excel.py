"""What do the cells of a workbook from Excel 2003 or earlier show?"""

import io
import struct
from collections.abc import Iterator
from typing import Any

import xlrd  # type: ignore[import-untyped]

from scova.pages.documents.cells.formats import BUILT_IN, GENERAL, CellFormat, cell_format
from scova.pages.documents.legacy.compound import DAMAGE
from scova.pages.documents.office.grid import Hidden
from scova.pages.documents.writer import ClosedDocument, HtmlWriter, UnreadableDocument

PASSED_OVER = b"\xff\xff"  # A kind of record that no reader knows.

# Named ranges, comments, shapes with their text, and links. No cell shows them, and xlrd gives up a file at an odd one.
_NOT_NEEDED = frozenset((0x0018, 0x001C, 0x005D, 0x01B6, 0x01B8, 0x0800))
_RECORD_HEAD = struct.Struct("<HH")


def read_xls(stream: bytes, writer: HtmlWriter) -> None:
    """`stream` is the workbook's records, without a compound file around them."""
    try:
        book = xlrd.open_workbook(
            file_contents=_only_cells(stream) or b" ",
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
            on_demand=True,
        )
        formats = [cell_format(_code(book, style.format_key), bool(book.datemode)) for style in book.xf_list]
        for number in range(book.nsheets):
            if not (sheet := book.sheet_by_index(number)).visibility:
                writer.sheet(sheet.name, _rows(sheet, formats))
            if book.on_demand:
                book.unload_sheet(number)
    except (xlrd.XLRDError, xlrd.formula.FormulaError, AssertionError, TypeError, AttributeError, *DAMAGE) as error:
        if "encrypted" not in str(error):
            raise UnreadableDocument(f"it is damaged or not an office file: {error}") from error
        from scova.pages.documents.legacy.excel_lock import unlocked

        if not (clear := unlocked(stream)):
            raise ClosedDocument("it needs a password") from None
        read_xls(clear, writer)


def records_of(stream: bytes) -> Iterator[tuple[int, int, int]]:
    """The kind of each, and where its data starts and ends."""
    at = 0
    while at + 4 <= len(stream):
        kind, size = _RECORD_HEAD.unpack_from(stream, at)
        yield kind, at + 4, (at := at + 4 + size)


def _only_cells(stream: bytes) -> bytes:
    kept = bytearray(stream)
    for kind, start, _ in records_of(stream):
        if kind in _NOT_NEEDED:
            kept[start - 4 : start - 2] = PASSED_OVER
    return bytes(kept)


def _code(book: Any, key: int) -> str:
    """For a built-in format, the file may have the spelling of its maker's country, or else xlrd has America's."""
    own = book.format_map[key].format_str if key in book.format_map else None
    is_currency = 5 <= key <= 8 or 41 <= key <= 44
    is_stated = book.biff_version < 50 or (is_currency and own != xlrd.formatting.std_format_strings.get(key))
    return own if own and (is_stated or key not in BUILT_IN) else BUILT_IN.get(key, "")


def _rows(sheet: Any, formats: list[CellFormat]) -> Iterator[list[str]]:
    hidden = Hidden()
    for column, facts in sheet.colinfo_map.items():
        if facts.hidden or not facts.width:
            hidden.add(column, column + 1)
    coming, merged = sorted(sheet.merged_cells, reverse=True), []
    for row in range(sheet.nrows):
        while coming and coming[-1][0] <= row:
            merged.append(coming.pop())
        merged = [it for it in merged if row < it[1]]
        if (facts := sheet.rowinfo_map.get(row)) and facts.hidden:
            continue
        cells = []
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if value != "" and not ((hidden or merged) and _is_hidden(row, column, hidden, merged)):
                style = sheet.cell_xf_index(row, column)
                cells.append(_shown(kind, value, formats[style] if style < len(formats) else GENERAL))
        yield cells


def _is_hidden(row: int, column: int, hidden_columns: Hidden, merged: list[tuple[int, int, int, int]]) -> bool:
    """A merged range shows its first cell alone, in whichever of its columns are seen."""
    for top, _, left, right in merged:
        if left <= column < right:
            return (top, left) != (row, column) or hidden_columns.covers(left, right)
    return hidden_columns.covers(column, column + 1)


def _shown(kind: int, value: Any, shape: CellFormat) -> str:
    if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return shape.number(value)
    if kind == xlrd.XL_CELL_BOOLEAN:
        return shape.text("TRUE" if value else "FALSE")
    return shape.text(xlrd.error_text_from_code.get(value, "") if kind == xlrd.XL_CELL_ERROR else value)
