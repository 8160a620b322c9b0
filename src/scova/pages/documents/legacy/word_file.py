"""Where in a Word 6 to 2003 file are its characters, and what formatting do they have?

A *position* counts characters through the main text and then the notes, headers and text boxes. An *offset* counts
bytes in the main stream. Formatting is a list of changes, each a code and a value.
"""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from turbohtml.detect import detect

from scova.columns.types import Ints
from scova.pages.documents.legacy.code_pages import codec_of_language
from scova.pages.documents.legacy.compound import Storage, u16, u32
from scova.pages.documents.writer import ClosedDocument, NoDocument, check_length

_PAGE_BYTES, _JUDGED_BYTES = 512, 16 << 10
_WORD_6, _LAST_OF_WORD_95 = 101, 105
_IS_FAST_SAVED, _IS_ENCRYPTED, _USES_SECOND_TABLE, _IS_WIDE = 0x0004, 0x0100, 0x0200, 0x1000
_MAC_CHARACTERS = 256
_IS_NARROW = 0x4000_0000
_STORIES = ("main", "footnotes", "headers", "macros", "comments", "endnotes", "boxes")

DELETED, HIDDEN, STYLE = 0x0800, 0x083C, 0x4A30
# Word 6 has codes of one byte, which also serve later in a fast save. Its values are one byte unless listed here.
_SHORT_CODES = {65: DELETED, 92: HIDDEN, 80: STYLE}
_SHORT_SIZES = dict.fromkeys((69, 72, 80, 93, 96, 97, 99, 101, 107, 109, 110), 2) | {70: 4, 73: 3, 95: 3, 82: 0, 83: 0}
_SHORT_COUNTED = (68, 74, 81, 103, 105, 106, 108)
_SIZES = (1, 1, 2, 4, 2, 2, None, 3)  # By a code's highest three bits. None if the value starts with its size.
_FROM_WINDOWS = np.array([ord(bytes([byte]).decode("cp1252", "replace")) for byte in range(256)], np.uint16)


class Table(IntEnum):
    """By their order in the file's head."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    PIECES = 33
    SHAPE_ANCHORS = 40
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    DRAWINGS = 50
    BOXES = 56


class WordPiece(NamedTuple):
    start: int
    end: int
    offset: int
    width: int  # of a character, in bytes
    changes: dict[int, int]


class WordStyle(NamedTuple):
    built_in: int
    parent: int
    changes: dict[int, int]


class WordFile:
    def __init__(self, top: Storage) -> None:
        self._main = main = top.stream("worddocument")
        version, flags = u16(main, 2), u16(main, 10)
        if version < _WORD_6:
            raise NoDocument("it is from before Word 6, and is not read; save it in a newer format")
        if flags & _IS_ENCRYPTED:
            raise ClosedDocument("it needs a password")
        self.is_old = version <= _LAST_OF_WORD_95
        self._width = 1 if self.is_old and not flags & _IS_WIDE else 2
        self.codec = "utf-16-le" if self._width == 2 else self._old_codec()
        self._tables = main if self.is_old else top.stream("1table" if flags & _USES_SECOND_TABLE else "0table")
        self._has_pieces = bool(flags & _IS_FAST_SAVED) or not self.is_old
        lengths = struct.unpack_from("<7I", main, 0x34 if self.is_old else 0x4C)
        self.stories = {name: range(sum(lengths[:at]), sum(lengths[: at + 1])) for at, name in enumerate(_STORIES)}
        check_length(sum(lengths))

    def _old_codec(self) -> str:
        """An American Word was also used to write in other alphabets, by a change of font."""
        if u16(self._main, 0x14) == _MAC_CHARACTERS:
            return "mac-roman"
        codec = codec_of_language(u16(self._main, 6))
        text = self._main[u32(self._main, 0x18) : u32(self._main, 0x1C)][:_JUDGED_BYTES]
        is_not_latin = sum(byte > 0x7F for byte in text) > len(text) // 3
        return detect(text).codec or codec if codec == "cp1252" and is_not_latin else codec

    def table(self, table: Table) -> bytes:
        if self.is_old and table > Table.PIECES:
            return b""
        start, size = struct.unpack_from("<II", self._main, (0x58 if self.is_old else 0x9A) + 8 * table)
        return self._tables[start : start + size]

    def pieces(self) -> Iterator[WordPiece]:
        """In the order of the text. What a fast save deleted is still in the file, but in no piece."""
        total = self.stories["boxes"].stop
        if not self._has_pieces:
            yield WordPiece(0, total, u32(self._main, 0x18), self._width, {})
            return
        data, at, listed = self.table(Table.PIECES), 0, []
        while data[at] == 1:
            listed.append(self.changes(data[at + 3 : (at := at + 3 + u16(data, at + 1))]))
        positions, rows = split_table(data[at + 5 : at + 5 + u32(data, at + 1)], 8)
        for start, end, row in zip(positions, positions[1:], rows, strict=False):
            offset, change = u32(row, 2), u16(row, 6)
            changes = listed[change >> 1] if change & 1 else {_SHORT_CODES.get(change >> 1 & 0x7F, 0): change >> 8}
            width = 1 if offset & _IS_NARROW else self._width
            if end < start:
                raise ValueError("its text is out of order")
            if start < total:
                yield WordPiece(
                    start,
                    min(end, total),
                    (offset ^ _IS_NARROW) // 2 if offset & _IS_NARROW else offset,
                    width,
                    changes,
                )

    def characters(self, piece: WordPiece) -> Ints:
        """As units of `codec`."""
        found = np.frombuffer(self._main, f"<u{piece.width}", piece.end - piece.start, piece.offset)
        return found if piece.width == 2 or self._width == 1 else _FROM_WINDOWS[found]

    def character_runs(self) -> Iterator[tuple[int, bytes]]:
        """The offset at which each run starts, and its changes."""
        for page, offset, place in self._runs(Table.CHARACTER_PAGES, 1):
            yield offset, page[place + 1 : place + 1 + page[place]] if place else b""

    def paragraph_styles(self) -> Iterator[tuple[int, int]]:
        for page, offset, place in self._runs(Table.PARAGRAPH_PAGES, 7 if self.is_old else 13):
            yield offset, u16(page, place + (1 if page[place] else 2)) if place else 0

    def _runs(self, table: Table, row_bytes: int) -> Iterator[tuple[bytes, int, int]]:
        rows = split_table(self.table(table), 2 if self.is_old else 4)[1]
        numbers = [int.from_bytes(row, "little") & 0x3F_FFFF for row in rows]
        if self.is_old and numbers:  # It may list only the first of pages that follow each other.
            count = u16(self._main, 0x18E if table is Table.CHARACTER_PAGES else 0x190)
            numbers += range(numbers[-1] + 1, numbers[-1] + 1 + count - len(numbers))
        for number in dict.fromkeys(numbers):
            if len(page := self._main[number * _PAGE_BYTES : (number + 1) * _PAGE_BYTES]) == _PAGE_BYTES:
                for run, offset in enumerate(struct.unpack_from(f"<{page[-1]}I", page)):
                    yield page, offset, 2 * page[4 * (page[-1] + 1) + run * row_bytes]

    def styles(self) -> dict[int, WordStyle]:
        if not (data := self.table(Table.STYLES)):
            return {}
        styles, at, name_at = {}, 2 + u16(data), u16(data, 4)
        for number in range(u16(data, 2)):
            if len(style := data[at + 2 : (at := at + 2 + u16(data, at))]) > name_at + 2:
                part = name_at + (style[name_at] + 2 if self.is_old else 2 * u16(style, name_at) + 4)
                part += part % 2
                kind = style[2] & 0xF
                if kind == 1 and part + 2 <= len(style):  # A paragraph's changes come before its characters'.
                    part += 2 + (u16(style, part) + 1) // 2 * 2
                has_changes = kind in (1, 2) and part + 2 <= len(style)
                changes = self.changes(style[part + 2 : part + 2 + u16(style, part)]) if has_changes else {}
                styles[number] = WordStyle(u16(style) & 0xFFF, u16(style, 2) >> 4, changes)
        return styles

    def changes(self, data: bytes) -> dict[int, int]:
        found, at = {}, 0
        while at + (1 if self.is_old else 2) < len(data):
            if self.is_old:
                size = None if data[at] in _SHORT_COUNTED else _SHORT_SIZES.get(data[at], 1)
                code, at = _SHORT_CODES.get(data[at], 0), at + 1
            else:
                code, at = data[at] | data[at + 1] << 8, at + 2
                size = _SIZES[code >> 13]
            if size is None:
                size = 1 + data[at]
            elif code in (DELETED, HIDDEN, STYLE):
                found[code] = int.from_bytes(data[at : at + size], "little")
            at += size
        return found


def split_table(data: bytes, row_bytes: int) -> tuple[tuple[int, ...], list[bytes]]:
    """Most tables are positions, and then a row for each stretch between two."""
    if len(data) < 4:
        return (), []
    count = (len(data) - 4) // (4 + row_bytes)
    first = 4 * (count + 1)
    rows = [data[first + at * row_bytes : first + (at + 1) * row_bytes] for at in range(count)]
    return struct.unpack_from(f"<{count + 1}I", data), rows
