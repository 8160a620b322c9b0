"""How are a segment's text and its tokens stored as one thing, two bytes to a token?

The text is cut after each token. A *piece* is a token with the *gap* of spaces and punctuation before it, and one more
piece has what follows the last token. Each piece is stored as its row in a table of distinct ones. So any token's
word, punctuation and neighbours are a look-up away, and the text is the pieces joined.

The commonest pieces share a row, which is their code. Each of the others has a row of its own, in the order of the
text, and its code counts those before it in its stretch of 256.
"""

import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scova.columns.checked import Checked, Later
from scova.columns.compressed import narrowed
from scova.columns.spans import gathered, hash_spans, intern_keys, intern_pairs, intern_spans, mix, offsets_of, ranges
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints, Mask
from scova.index.parsed.tokens import AFTER_SPACE, STARTS_BLOCK, Tokens

STRETCH_BITS = 8
SHARED_ROWS = (1 << 16) - (1 << STRETCH_BITS)
# The byte at which a piece starts is stored for one in 32.
GROUP_BITS = 5

# Few enough tokens for the temporary arrays to stay in the processor's cache. A multiple of a stretch.
_CHUNK = 1 << 16
# Finding where one token ends costs as much as it does for so many when all are taken in turn.
_SEEKING_COST = 24
# And a call as much as so many tokens.
_CALL_COST = 150
# A process keeps the ends of all tokens for so many segments, of those that it has been asked about most.
_MAX_KEPT_ENDS = 12
_kept_ends: weakref.WeakKeyDictionary["PackedText", Ints] = weakref.WeakKeyDictionary()


@dataclass(frozen=True, eq=False, repr=False)
class Settings:
    """What a piece has besides its form: one of the `gaps`, its token's length in bytes, and its token's flags."""

    gaps: Strings
    gap: Ints
    length: Bytes
    flags: Bytes

    @cached_property
    def gap_start(self) -> Ints:
        """In `gaps.data`, where a NUL stands for the tokens on either side."""
        return self.gaps.offsets.take(self.gap)

    @cached_property
    def gap_end(self) -> Ints:
        return self.gaps.offsets[1:].take(self.gap) - 1

    @cached_property
    def size(self) -> Ints:
        return self.gap_end - self.gap_start + self.length


@dataclass(frozen=True, eq=False, repr=False)
class PackedText:
    """A position is a token's number, and its piece's. The last piece is at `token_count`."""

    token_count: int
    codes: Checked
    # Per stretch: how many pieces before it have rows of their own. Empty if none has.
    own_rows_before: Checked
    # Per group: its first byte. Then the size of the text.
    group_start: Checked
    # Per row. A form is a number in the vocabulary.
    row_form: Checked
    row_setting: Checked
    settings: Later[Settings]

    def rows_at(self, positions: Ints) -> Ints:
        codes = self.codes.take(positions)
        if not len(self.own_rows_before):
            return codes
        return codes + self.own_rows_before.take(positions >> STRETCH_BITS) * (codes >= SHARED_ROWS)

    def forms_at(self, positions: Ints) -> Ints:
        return self.row_form.take(self.rows_at(positions))

    def settings_at(self, positions: Ints) -> Ints:
        return self.row_setting.take(self.rows_at(positions))

    def lengths(self, positions: Ints) -> Bytes:
        return self.settings.value.length.take(self.settings_at(positions))

    def ends(self, positions: Ints) -> Ints:
        """The byte after each token."""
        if self not in _kept_ends:
            self._work[0] += (len(positions) + _CALL_COST) * _SEEKING_COST
            if not self._is_worth_keeping_ends() and len(positions) * _SEEKING_COST < self.token_count:
                return self._sought_ends(positions)
        return self.all_ends().take(positions).astype(np.int64)

    def all_ends(self) -> Ints:
        """The byte after each piece."""
        if (ends := _kept_ends.get(self)) is None:
            ends = self.per_piece(self.settings.value.size.take(self.row_setting.whole()))
            ends.cumsum(out=ends)
            self._work[0] += self.token_count
            if self._is_worth_keeping_ends():
                _kept_ends[self] = ends
        return ends

    def per_piece(self, of_rows: np.ndarray) -> np.ndarray:
        """From a value for each row, one for each piece of the text."""
        values = np.empty(len(self.codes), of_rows.dtype)
        for start, rows in self._rows_in_chunks():
            of_rows.take(rows, out=values[start : start + len(rows)], mode="clip")
        return values

    def positions_of(self, rows: Mask) -> Ints:
        """Of all the pieces in the marked rows."""
        return self.per_piece(rows).nonzero()[0]

    def unpack(self, forms: Strings) -> tuple[Bytes, Ints, Bytes, Ints, Bytes]:
        """The text, and each token's start, length, form and flags."""
        settings, form, setting = self.settings.value, self.row_form.whole(), self.row_setting.whole()
        length, size = settings.length.take(setting), settings.size.take(setting)
        sources = np.stack([settings.gap_start.take(setting), forms.offsets.take(form) + len(settings.gaps.data)], 1)
        sizes = np.stack([size - length, length], 1)
        table = gathered(np.concatenate([settings.gaps.data, forms.data]), sources.ravel(), sizes.ravel())
        in_table, group_start = offsets_of(size), self.group_start.whole()

        text = np.empty(group_start[-1], np.uint8)
        per_row: list[np.ndarray] = [length, form.astype(np.int32), settings.flags.take(setting)]
        starts, columns = np.empty(len(self.codes), np.int32), [np.empty(len(self.codes), it.dtype) for it in per_row]
        for first, rows in self._rows_in_chunks():
            own, byte, sizes = slice(first, first + len(rows)), group_start.item(first >> GROUP_BITS), size.take(rows)
            for of_rows, column in zip(per_row, columns, strict=True):
                of_rows.take(rows, out=column[own], mode="clip")
            starts[own] = sizes.cumsum() + byte - columns[0][own]
            joined = gathered(table, in_table.take(rows), sizes)
            text[byte : byte + len(joined)] = joined
        return text, starts[:-1], columns[0][:-1], columns[1][:-1], columns[2][:-1]

    @cached_property
    def _work(self) -> list[int]:
        """What finding ends has cost so far, where finding one of all in turn costs 1."""
        return [0]

    def _is_worth_keeping_ends(self) -> bool:
        return self._work[0] >= self.token_count and len(_kept_ends) < _MAX_KEPT_ENDS

    def _sought_ends(self, positions: Ints) -> Ints:
        groups = positions >> GROUP_BITS
        firsts = groups << GROUP_BITS
        counts = positions - firsts + 1
        sums = self.settings.value.size.take(self.settings_at(ranges(firsts, counts)))
        return self.group_start.take(groups) + np.diff(offsets_of(sums).take(offsets_of(counts)))

    def _rows_in_chunks(self) -> Iterator[tuple[int, Ints]]:
        codes, own_rows_before = self.codes.whole(), self.own_rows_before.whole()
        for start in range(0, len(codes), _CHUNK):
            rows = codes[start : start + _CHUNK].astype(np.intp)
            if len(own_rows_before):
                own, first = (rows >= SHARED_ROWS).nonzero()[0], own_rows_before.item(start >> STRETCH_BITS)
                rows[own] = np.arange(SHARED_ROWS + first, SHARED_ROWS + first + len(own))
            yield start, rows


def pack_text(text: Bytes, tokens: Tokens, form_numbers: Ints) -> PackedText:
    """`form_numbers` has the vocabulary's number for each of the tokens' forms."""
    count = len(tokens.start)
    piece_starts = np.zeros(count + 1, np.int32)
    np.add(tokens.start, tokens.length, out=piece_starts[1:])
    codes, own_rows_before, samples = _codes(*intern_keys(_piece_keys(text, tokens, piece_starts)))

    def of_samples(column: np.ndarray, of_last_piece: int) -> Ints:
        return np.where(samples < count, column.take(samples, mode="clip") if count else 0, of_last_piece)

    gap_start, gap_end = piece_starts.take(samples), of_samples(tokens.start, len(text))
    gap, gap_samples = intern_spans(text, gap_start, gap_end)
    length, flags = (
        of_samples(tokens.length, 0).astype(np.uint8),
        of_samples(tokens.flags, STARTS_BLOCK).astype(np.uint8),
    )
    spaced = np.flatnonzero((gap_end - gap_start == 1) & (flags == 0))
    flags[spaced[text.take(gap_start.take(spaced)) <= ord(" ")]] = AFTER_SPACE
    setting, firsts = intern_pairs(gap, length.astype(np.int32) << 8 | flags)
    gaps = Strings.from_spans(text, gap_start.take(gap_samples), gap_end.take(gap_samples))
    return PackedText(
        token_count=count,
        codes=Checked(codes),
        own_rows_before=Checked(own_rows_before),
        group_start=Checked(np.append(piece_starts[:: 1 << GROUP_BITS], np.int32(len(text)))),
        row_form=Checked(narrowed(np.append(form_numbers, [0]).take(of_samples(tokens.form, len(form_numbers))))),
        row_setting=Checked(narrowed(setting)),
        settings=Later.of(Settings(gaps, narrowed(gap.take(firsts)), length.take(firsts), flags.take(firsts))),
    )


def _piece_keys(text: Bytes, tokens: Tokens, piece_starts: Ints) -> np.ndarray:
    """A well mixed hash of each piece. That of the last, which is like no other, is 0."""
    keys = np.zeros(len(piece_starts), np.uint64)
    for start in range(0, len(tokens.start), _CHUNK):
        own = slice(start, min(start + _CHUNK, len(tokens.start)))
        gap_starts, gap_ends = piece_starts[own].astype(np.intp), tokens.start[own]
        # Most gaps are one byte, which needs no hashing.
        sizes = gap_ends - gap_starts
        of_gaps = (text.take(gap_starts) * (sizes == 1)).astype(np.uint64)
        if len(long := np.flatnonzero(sizes > 1)):
            first, end = gap_starts.item(0), gap_ends.item(-1) + 8
            of_gaps[long] = hash_spans(text[first:end], gap_starts.take(long) - first, gap_ends.take(long) - first)
        of_gaps += (tokens.form[own].astype(np.int64) << 16 | tokens.flags[own].astype(np.uint16) << 8).view(np.uint64)
        keys[own] = mix(of_gaps + np.uint64(1 << 63))
    return keys


def _codes(piece: Ints, firsts: Ints) -> tuple[Ints, Ints, Ints]:
    """From each position's distinct piece, and where each first is: `codes`, `own_rows_before`, each row's place."""
    if len(firsts) <= SHARED_ROWS:
        return piece.astype(np.uint16), np.empty(0, np.uint32), firsts
    shared = np.sort(np.bincount(piece).argpartition(-SHARED_ROWS)[-SHARED_ROWS:])
    code_of_piece = np.full(len(firsts), SHARED_ROWS, np.uint16)
    code_of_piece[shared] = np.arange(SHARED_ROWS)
    codes = code_of_piece.take(piece)
    own = (codes == SHARED_ROWS).nonzero()[0]
    before = own.searchsorted(np.arange(0, len(codes), 1 << STRETCH_BITS))
    codes[own] += (np.arange(len(own)) - before.take(own >> STRETCH_BITS)).astype(np.uint16)
    return codes, before.astype(np.uint32), np.concatenate([firsts.take(shared), own])
