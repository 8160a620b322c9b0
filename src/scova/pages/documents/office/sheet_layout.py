"""Which cells and drawings of an Excel sheet can be seen?"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from scova.pages.documents.office.grid import Hidden
from scova.pages.documents.office.handlers import TRUE, Attributes, Skip, number
from scova.pages.documents.office.ooxml_text import OfficeText
from scova.pages.documents.writer import HtmlWriter

MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']""")

_ZERO = re.compile(r"0+(\.0*)?")


class _Merged(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[2::-1])) - 1


class SheetLayout:
    """Follows a sheet's columns, rows and cells in the order of the file. `merged` are the groups of MERGED_RANGE."""

    def __init__(self, merged: Iterable[tuple[bytes, ...]]) -> None:
        self.rows, self.columns = Hidden(), Hidden()
        self.is_plain_row = True  # All its cells are seen, so `shows_cell` need not be asked.
        self._coming = sorted(
            (
                _Merged(int(top) - 1, int(bottom), _column(left.decode()), _column(right.decode()) + 1)
                for left, top, right, bottom in merged
            ),
            reverse=True,
        )
        self._merged: list[_Merged] = []
        self._row = self._column = -1
        self._is_row_hidden = False

    def add_columns(self, attributes: Attributes) -> None:
        if _is_hidden(attributes, "width"):
            self.columns.add(number(attributes.get("min", ""), 1) - 1, number(attributes.get("max", ""), 0))

    def start_row(self, attributes: Attributes) -> None:
        """Excel marks as hidden a row that is collapsed or filtered out, too."""
        row = self._row = number(attributes.get("r", ""), self._row + 2) - 1
        self._column, self._is_row_hidden = -1, _is_hidden(attributes, "ht")
        if self._is_row_hidden:
            self.rows.add(row, row + 1)
        while self._coming and self._coming[-1].top <= row:
            self._merged.append(self._coming.pop())
        if self._merged:
            self._merged = [it for it in self._merged if row < it.bottom]
        self.is_plain_row = not (self._is_row_hidden or self._merged or self.columns)

    def shows_cell(self, attributes: Attributes) -> bool:
        """A merged range shows its first cell alone, in whichever of its columns are seen."""
        letters = attributes.get("r", "").rstrip("0123456789")
        column = self._column = _column(letters) if letters else self._column + 1
        end = column + 1
        for merged in self._merged:
            if merged.left <= column < merged.right:
                if (merged.top, merged.left) != (self._row, column):
                    return False
                end = merged.right
        return not (self._is_row_hidden or self.columns.covers(column, end))


def _is_hidden(attributes: Attributes, size: str) -> bool:
    return attributes.get("hidden") in TRUE or (size in attributes and bool(_ZERO.fullmatch(attributes[size])))


class SheetDrawings(OfficeText):
    """A drawing that is sized with its cells vanishes with them."""

    def __init__(self, writer: HtmlWriter, layout: SheetLayout) -> None:
        super().__init__(writer)
        self._layout = layout
        self._corners: list[str] = []  # Of each of two: its column, the offset in that, its row, the offset in that.
        self._follows_cells = self._in_corner = False

    def start_twoCellAnchor(self, attributes: Attributes) -> None:
        self._corners, self._follows_cells = [], attributes.get("editAs", "twoCell") == "twoCell"

    def end_twoCellAnchor(self) -> None:
        self._follows_cells = False

    def start_col(self, _: Attributes) -> None:
        self._in_corner = True
        self._corners.append("")

    def end_col(self) -> None:
        self._in_corner = False

    start_colOff = start_row = start_rowOff = start_col
    end_colOff = end_row = end_rowOff = end_col

    def start_sp(self, attributes: Attributes) -> Skip:
        if not self._follows_cells or len(self._corners) != 8:
            return False
        left, _, top, _, right, past_right, bottom, past_bottom = (number(it.strip(), 0) for it in self._corners)
        rows, columns = self._layout.rows, self._layout.columns
        return rows.covers(top, bottom + (past_bottom > 0)) or columns.covers(left, right + (past_right > 0))

    start_graphicFrame = start_sp

    def text(self, text: str) -> None:
        if self._in_corner:
            self._corners[-1] += text
        else:
            super().text(text)
