"""What does a Word 6 to 2003 file show? Its text, notes and text boxes, without what is hidden or deleted."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from scova.columns.types import Ints, Mask
from scova.pages.documents.legacy.compound import Storage, u32
from scova.pages.documents.legacy.drawings import DrawingRecord, shape_id, shapes
from scova.pages.documents.legacy.word_file import DELETED, HIDDEN, STYLE, Table, WordFile, split_table
from scova.pages.documents.office.handlers import inherited
from scova.pages.documents.writer import HtmlWriter, heading_tag

_PARAGRAPH_ENDS = (0x07, 0x0C, 0x0D)
_FIELD_START, _FIELD_RESULT, _FIELD_END = 0x13, 0x14, 0x15
# The marks of pictures, notes, comments and shapes, and a soft hyphen, stand for no text.
_MARKS = re.compile("[\x00-\x06\x08\x13-\x15\x1f]")
_TITLE_STYLE = 62
# What a switch may say, beside off and on: as the style has it, and the opposite of that.
_AS_STYLE, _AGAINST_STYLE = 0x80, 0x81
_UNSAID = -1


def read_doc(top: Storage, writer: HtmlWriter) -> None:
    file = WordFile(top)
    text = _Text(file)
    text.write(file.stories["main"], writer)
    for story, marks, listed in (
        ("footnotes", Table.FOOTNOTE_MARKS, Table.FOOTNOTES),
        ("endnotes", Table.ENDNOTE_MARKS, Table.ENDNOTES),
    ):
        notes = _stretches(file.stories[story], split_table(file.table(listed), 0)[0])
        for mark, note in zip(split_table(file.table(marks), 2)[0][:-1], notes, strict=False):
            if not text.hides(mark):
                text.write(note, writer)
    positions, rows = split_table(file.table(Table.BOXES), 22)
    hidden = _hidden_shapes(file, text) if rows else set()
    for box, row in zip(_stretches(file.stories["boxes"], positions), rows[:-1], strict=False):
        if not row[8] and u32(row, 14) not in hidden:  # The first is set for a box that was deleted.
            text.write(box, writer)
    if file.is_old:
        text.write(range(file.stories["endnotes"].start, file.stories["boxes"].stop), writer)


def _stretches(story: range, positions: tuple[int, ...]) -> Iterator[range]:
    return (story[start:end] for start, end in pairwise(sorted(positions)))


def _hidden_shapes(file: WordFile, text: "_Text") -> set[int]:
    anchors = zip(*split_table(file.table(Table.SHAPE_ANCHORS), 26), strict=False)
    hidden = {u32(row) for position, row in anchors if text.hides(position)}
    if data := memoryview(file.table(Table.DRAWINGS)):
        at = DrawingRecord.at(data, 0).size + 1
        while at + 8 <= len(data):
            drawing = DrawingRecord.at(data, at)
            hidden |= {shape_id(shape) for shape, is_hidden in shapes(drawing, hidden) if is_hidden}
            at += drawing.size + 1
    return hidden


class _Text:
    """Arrays with an item for each position."""

    def __init__(self, file: WordFile) -> None:
        self._file, self._styles = file, file.styles()
        pieces = list(file.pieces())
        self._units = np.concatenate([file.characters(piece) for piece in pieces])
        offsets = np.concatenate([it.offset + it.width * np.arange(it.end - it.start, dtype=np.int64) for it in pieces])
        self._ends = np.flatnonzero(np.isin(self._units, _PARAGRAPH_ENDS))
        # A paragraph's style is that of its last character.
        self._paragraph_styles = np.append(_values_at(offsets[self._ends], list(file.paragraph_styles()), 0), [0])

        changes = cache(file.changes)
        runs = [(offset, changes(data)) for offset, data in file.character_runs()]
        said = {}
        for code in (DELETED, HIDDEN, STYLE):
            said[code] = _values_at(offsets, [(offset, it.get(code, _UNSAID)) for offset, it in runs], _UNSAID)
            for piece in pieces:
                if code in piece.changes:
                    said[code][piece.start : piece.end] = piece.changes[code]
        by_style = self._hidden_by_style(said[STYLE])
        self._is_hidden = np.isin(said[DELETED], (1, _AGAINST_STYLE)) | (said[HIDDEN] == 1)
        self._is_hidden |= np.where(
            by_style, np.isin(said[HIDDEN], (_UNSAID, _AS_STYLE)), said[HIDDEN] == _AGAINST_STYLE
        )
        self._is_shown = ~self._is_hidden
        for code_of_field in self._field_codes():
            self._is_shown[code_of_field] = False

    def hides(self, position: int) -> bool:
        return position >= len(self._is_hidden) or bool(self._is_hidden[position])

    def write(self, stretch: range, writer: HtmlWriter) -> None:
        first, last = np.searchsorted(self._ends, (stretch.start, stretch.stop)).tolist()
        start = stretch.start
        ends, styles = self._ends[first:last].tolist(), self._paragraph_styles[first : last + 1].tolist()
        for end, style in zip([*ends, stretch.stop], styles, strict=True):
            if start < end:
                text = self._units[start:end][self._is_shown[start:end]].tobytes().decode(self._file.codec, "replace")
                writer.block(self._tag(style), _MARKS.sub("", text).replace("\x1e", "-"))
            start = end + 1

    def _tag(self, style: int) -> str:
        built_in = self._styles[style].built_in if style in self._styles else 0
        return heading_tag(built_in) if 1 <= built_in <= 9 else "h1" if built_in == _TITLE_STYLE else "p"

    def _hidden_by_style(self, character_styles: Ints) -> Mask:
        stated = {number: it.changes[HIDDEN] & 1 == 1 for number, it in self._styles.items() if HIDDEN in it.changes}
        parents = {number: it.parent for number, it in self._styles.items()}
        hiding = [number for number in self._styles if inherited(number, stated, parents)]
        lengths = np.diff(self._ends, prepend=-1, append=len(self._units) - 1)
        return np.repeat(np.isin(self._paragraph_styles, hiding), lengths) | np.isin(character_styles, hiding)

    def _field_codes(self) -> Iterator[slice]:
        """A field has a code, such as a link's address, and then perhaps the result that is shown."""
        places = np.flatnonzero((self._units >= _FIELD_START) & (self._units <= _FIELD_END))
        starts: list[int | None] = []
        for place, mark in zip(places.tolist(), self._units[places].tolist(), strict=True):
            if mark == _FIELD_START:
                starts.append(place)
            elif starts:
                if (start := starts.pop()) is not None:
                    yield slice(start, place)
                if mark == _FIELD_RESULT:
                    starts.append(None)


def _values_at(offsets: Ints, runs: list[tuple[int, int]], default: int) -> Ints:
    """Each run is its first offset and its value."""
    starts, values = np.array([(-1, default), *sorted(runs)], np.int64).T
    return values.astype(np.int32)[np.searchsorted(starts, offsets, "right") - 1]
