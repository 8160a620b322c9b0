"""What does a short stretch of a segment's text say, and where are its tokens?

This runs for every hit, on some hundred tokens, where plain Python beats array operations. A process remembers the
pieces and the groups that it has decoded lately.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, count
from operator import itemgetter
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from scova.index.stored.text import GROUP_BITS, SHARED_ROWS, STRETCH_BITS, PackedText
from scova.index.stored.vocabulary import StoredVocabulary

_GROUP_TOKENS = 1 << GROUP_BITS
# Of all segments together. A piece takes about 120 bytes, and a group 700.
_MAX_PIECES, _MAX_GROUPS = 250_000, 60_000

# Whole groups: their text, its first byte, and their tokens.
Excerpt: TypeAlias = tuple[bytes, int, range]


class _Budget:
    """Empties some dictionaries whenever so many items have been added to them."""

    def __init__(self, items: int) -> None:
        self._items, self._added = items, count(1)
        self.spenders: WeakValueDictionary[int, dict[int, Any]] = WeakValueDictionary()

    def spend(self) -> None:
        if not next(self._added) % self._items:
            for spender in list(self.spenders.values()):
                spender.clear()


_for_pieces, _for_groups = _Budget(_MAX_PIECES), _Budget(_MAX_GROUPS)


class _Pieces(dict[int, bytes]):
    """The bytes of each row."""

    def __init__(self, text: PackedText, vocabulary: StoredVocabulary) -> None:
        super().__init__()
        settings = text.settings.value
        self._gaps, self._length = settings.gaps.data.tobytes(), settings.length.data
        self._gap_start, self._gap_end = settings.gap_start.data, settings.gap_end.data
        self._form, self._setting, self._form_start = text.row_form.item, text.row_setting.item, vocabulary.offsets.item
        self._forms = vocabulary.data
        _for_pieces.spenders[id(self)] = self

    def __missing__(self, row: int) -> bytes:
        _for_pieces.spend()
        setting, start, forms = self._setting(row), self._form_start(self._form(row)), self._forms
        end = start + self._length[setting]
        if forms.in_doubt:
            forms.check(start, end)
        piece = self[row] = self._gaps[self._gap_start[setting] : self._gap_end[setting]] + forms.view[start:end]
        return piece


class _Groups(dict[int, tuple[bytes, Sequence[bytes]]]):
    """The text and the pieces of each group."""

    def __init__(self, text: PackedText, pieces: _Pieces) -> None:
        super().__init__()
        self._codes, self._pieces = text.codes, pieces
        self._own_rows_before = text.own_rows_before.item if len(text.own_rows_before) else None
        _for_groups.spenders[id(self)] = self

    def __missing__(self, group: int) -> tuple[bytes, Sequence[bytes]]:
        _for_groups.spend()
        codes, first = self._codes, group << GROUP_BITS
        if codes.in_doubt:
            codes.check(first, first + _GROUP_TOKENS)
        rows = codes.view[first : first + _GROUP_TOKENS].tolist()
        if self._own_rows_before and max(rows) >= SHARED_ROWS:
            before = self._own_rows_before(first >> STRETCH_BITS)
            rows = [row if row < SHARED_ROWS else row + before for row in rows]
        pieces = itemgetter(*rows)(self._pieces) if len(rows) > 1 else [self._pieces[rows[0]]]
        decoded = self[group] = b"".join(pieces), pieces
        return decoded


class _Ends(dict[int, Sequence[int]]):
    """The byte after each piece of each group."""

    def __init__(self, groups: _Groups, starts: Sequence[int]) -> None:
        super().__init__()
        self._groups, self._starts = groups, starts
        _for_groups.spenders[id(self)] = self

    def __missing__(self, group: int) -> Sequence[int]:
        sizes = list(map(len, self._groups[group][1]))
        sizes[0] += self._starts[group]
        ends = self[group] = array("i", accumulate(sizes))
        return ends


class Excerpts:
    def __init__(self, text: PackedText, vocabulary: StoredVocabulary) -> None:
        self._groups, self._token_count = _Groups(text, _Pieces(text, vocabulary)), text.token_count
        self._starts: Sequence[int] = text.group_start.whole().data
        self._ends = _Ends(self._groups, self._starts)
        # These are verified when a token's group is decoded.
        self._code, self._setting, self._own_rows_before = text.codes.view, text.row_setting.view, text.own_rows_before
        self._length: Sequence[int] = text.settings.value.length.data

    def around(self, start: int, end: int, near: int = -1) -> Excerpt:
        """It holds these bytes, as far as the text goes. `near` spares a search, if it is a token close to them."""
        starts, groups, last = self._starts, self._groups, len(self._starts) - 1
        first = near >> GROUP_BITS if near >= 0 else bisect_right(starts, start, 1, last) - 1
        while starts[first] > start:
            first -= 1
        while first + 1 < last and starts[first + 1] <= start:
            first += 1
        if starts[stop := first + 1] >= end or stop == last:
            text = groups[first][0]
        elif starts[stop := first + 2] >= end or stop == last:
            text = groups[first][0] + groups[first + 1][0]
        else:
            stop = bisect_left(starts, end, stop, min(first + end - start, last))
            text = b"".join([groups[group][0] for group in range(first, stop)])
        return text, starts[first], range(first << GROUP_BITS, stop << GROUP_BITS)

    def between(self, start: int, end: int) -> bytes:
        if start >= end:
            return b""
        text, first, _ = self.around(start, end)
        return text[start - first : end - first]

    def span(self, token: int) -> tuple[int, int]:
        """A token's bytes."""
        end = self._ends[token >> GROUP_BITS][token % _GROUP_TOKENS]
        if (row := self._code[token]) >= SHARED_ROWS:
            row += self._own_rows_before.item(token >> STRETCH_BITS)
        return end - self._length[self._setting[row]], end

    def token_from(self, byte: int) -> int:
        """The first token that starts at the byte or later. After the last, that is the number of tokens."""
        first = self.around(byte, byte + 1)[2].start
        token = min(first + bisect_right(self._ends[first >> GROUP_BITS], byte), self._token_count)
        return token + (token < self._token_count and self.span(token)[0] < byte)
