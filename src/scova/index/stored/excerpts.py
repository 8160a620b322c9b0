"""What does a short stretch of a segment's text say, and where are its tokens?

This runs for every hit, on some fifty tokens, where plain Python beats array operations.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, count
from operator import itemgetter
from weakref import WeakValueDictionary

from scova.index.stored.text import GROUP_BITS, SHARED_ROWS, STRETCH_BITS, PackedText
from scova.index.stored.vocabulary import StoredVocabulary

# Of all segments together, at about 120 bytes each.
_MAX_REMEMBERED_PIECES = 300_000
_all_pieces: WeakValueDictionary[int, "_Pieces"] = WeakValueDictionary()
_pieces_made = count(1)


class _Pieces(dict[int, bytes]):
    """The bytes of each row that has been asked for lately."""

    def __init__(self, text: PackedText, vocabulary: StoredVocabulary) -> None:
        super().__init__()
        settings = text.settings.value
        self._gaps, self._gap_start, self._gap_end = (
            settings.gaps.data.data,
            settings.gap_start.data,
            settings.gap_end.data,
        )
        self._length, self._form, self._setting = settings.length.data, text.row_form, text.row_setting
        self._forms, self._form_start, self._form_bytes = vocabulary.data, vocabulary.offsets, vocabulary.data.view
        _all_pieces[id(self)] = self

    def __missing__(self, row: int) -> bytes:
        if next(_pieces_made) % _MAX_REMEMBERED_PIECES == 0:
            for pieces in list(_all_pieces.values()):
                pieces.clear()
        setting, start = self._setting.item(row), self._form_start.item(self._form.item(row))
        end = start + self._length[setting]
        if self._forms.in_doubt:
            self._forms.check(start, end)
        gap = self._gaps[self._gap_start[setting] : self._gap_end[setting]]
        piece = self[row] = gap.tobytes() + self._form_bytes[start:end]
        return piece


class Excerpt:
    """The whole pieces around some bytes. `text` starts at the byte `start`, with the piece of the token `first`."""

    __slots__ = ("_pieces", "_reader", "_rows", "first", "start", "stop", "text")

    def __init__(
        self, reader: "Excerpts", first: int, start: int, rows: Sequence[int], pieces: Sequence[bytes]
    ) -> None:
        self._reader, self._rows, self._pieces = reader, rows, pieces
        self.first, self.stop, self.start, self.text = first, first + len(rows), start, b"".join(pieces)

    def between(self, start: int, end: int) -> bytes:
        return self.text[start - self.start : end - self.start]

    def span(self, token: int) -> tuple[int, int]:
        """The bytes of a token in `range(first, stop)`."""
        reader, at = self._reader, token - self.first
        skipped = at >> GROUP_BITS << GROUP_BITS
        end = reader.group_start[token >> GROUP_BITS] + sum(map(len, self._pieces[skipped : at + 1]))
        return end - reader.setting_length[reader.row_setting[self._rows[at]]], end


class Excerpts:
    def __init__(self, text: PackedText, vocabulary: StoredVocabulary) -> None:
        self._codes, self._own_rows_before = text.codes, text.own_rows_before if len(text.own_rows_before) else None
        self._code_view, self._pieces = text.codes.view, _Pieces(text, vocabulary)
        self.group_start: Sequence[int] = text.group_start.whole().data
        # A row's setting is verified when its piece is made.
        self.row_setting: Sequence[int] = text.row_setting.view
        self.setting_length: Sequence[int] = text.settings.value.length.data

    def around(self, start: int, end: int) -> Excerpt:
        """It holds these bytes, as far as the text goes."""
        starts = self.group_start
        first = bisect_right(starts, start, 1, len(starts) - 1) - 1
        rows = self._rows(first << GROUP_BITS, bisect_left(starts, end, first + 1) << GROUP_BITS)
        return Excerpt(self, first << GROUP_BITS, starts[first], rows, self._pieces_of(rows))

    def between(self, start: int, end: int) -> bytes:
        return self.around(start, end).between(start, end) if start < end else b""

    def span(self, token: int) -> tuple[int, int]:
        """A token's bytes."""
        rows = self._rows(token >> GROUP_BITS << GROUP_BITS, token + 1)
        end = self.group_start[token >> GROUP_BITS] + sum(map(len, self._pieces_of(rows)))
        return end - self.setting_length[self.row_setting[rows[-1]]], end

    def token_from(self, byte: int) -> int:
        """The first token that starts at the byte or later. After the last, that is the number of tokens."""
        excerpt = self.around(byte, byte + 1)
        ends = list(
            accumulate(map(len, self._pieces_of(self._rows(excerpt.first, excerpt.stop))), initial=excerpt.start)
        )
        token = min(excerpt.first + bisect_right(ends, byte, 1) - 1, len(self._code_view) - 1)
        return token + (self.span(token)[0] < byte and token < len(self._code_view) - 1)

    def _rows(self, first: int, stop: int) -> list[int]:
        if self._codes.in_doubt:
            self._codes.check(first, stop)
        rows = self._code_view[first:stop].tolist()
        if self._own_rows_before is not None and max(rows) >= SHARED_ROWS:
            before = self._own_rows_before.item
            return [
                row if row < SHARED_ROWS else row + before(at >> STRETCH_BITS) for at, row in enumerate(rows, first)
            ]
        return rows

    def _pieces_of(self, rows: list[int]) -> Sequence[bytes]:
        return itemgetter(*rows)(self._pieces) if rows[1:] else [self._pieces[rows[0]]]
