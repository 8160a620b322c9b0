"""Which of these strings hold this run of bytes, and where?

The text is cut into blocks of fixed size. Each trigram is hashed to one of ROWS bitmaps, which marks the blocks that
hold it. A search ANDs a few bitmaps and reads only the blocks that remain. Unlike lists of postings, bitmaps are built
without sorting, and their size is fixed: half the text's.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import stringzilla  # type: ignore[import-not-found]

from scova.columns.blocked import Blocked
from scova.columns.checked import Checked
from scova.columns.spans import ranges
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints, Mask

_BLOCK_BITS = 9
_BLOCK = 1 << _BLOCK_BITS
# Each block also covers this much of the next, so that the start of a match is never split between two.
_OVERLAP = 16
_ROW_BITS = 11
_ODD = 0x9E3779B1
# Blocks are handled this many at a time, to stay in the cache.
_SLAB = 256
# Up to this size it is quicker to read a text than to look anything up.
_SMALL_BYTES = 1 << 17
_FEW_PLACES = 24
NOWHERE = np.empty(0, np.int32)


@dataclass(eq=False)
class Substrings:
    """The text is a NUL, then each string and a NUL, then padding; string `i` starts at `starts[i]`.

    It is decoded as it is needed. `found_text` is right in and just around every string that `find` has given a place
    in, or that `read` was given.
    """

    stored_text: Blocked
    stored_starts: Checked
    bitmaps: Checked
    byte_counts: list[int]  # in a sample of the text
    longest: int
    found_text: Bytes = field(init=False)

    def __post_init__(self) -> None:
        self.found_text, self._has_bitmaps = self.stored_text.filled, self.bitmaps.unverified.size > 0
        # The blocks of which every string is decoded, to both its ends.
        self._is_read = np.zeros((len(self.stored_text) >> _BLOCK_BITS) + 1, np.bool_)

    @staticmethod
    def of(strings: Strings) -> "Substrings":
        size = len(strings.data) + 1
        blocks = -(-size // (8 * _BLOCK)) * 8
        # 0xFF is in no UTF-8 string.
        text = np.full(blocks * _BLOCK + _OVERLAP + 8, 0xFF, np.uint8)
        text[0], text[1:size] = 0, strings.data
        counts = np.bincount(text[: size : size // 500_000 | 1], minlength=256).tolist()
        starts = strings.offsets.astype(np.int32) + np.int32(1)
        bitmaps = _bitmaps(text, blocks if len(text) > _SMALL_BYTES else 0)
        return Substrings(
            Blocked.of(text), Checked(starts), Checked(bitmaps), counts, int(np.diff(starts).max(initial=0))
        )

    @cached_property
    def text(self) -> Bytes:
        return self.stored_text.whole()

    @cached_property
    def starts(self) -> Ints:
        return self.stored_starts.whole()

    def __len__(self) -> int:
        return len(self.stored_starts) - 1

    def item(self, number: int) -> bytes:
        return self.stored_text.between(self.starts.item(number), self.starts.item(number + 1) - 1).tobytes()

    def take(self, numbers: Ints) -> list[str]:
        self.read(numbers)
        spans = zip(self.starts[numbers].tolist(), self.starts[1:][numbers].tolist(), strict=True)
        return [str(self.found_text.data[start : end - 1], "utf-8") for start, end in spans]

    def read(self, numbers: Ints) -> None:
        if not self.stored_text.is_whole:
            self._read_blocks(self.starts.take(numbers) >> _BLOCK_BITS)

    def _read_blocks(self, blocks: Ints) -> None:
        stored = self.stored_text
        if stored.is_whole or np.count_nonzero(are_read := self._is_read.take(blocks)) == len(blocks):
            return
        starts, margin = blocks[~are_read].astype(np.int64) << _BLOCK_BITS, self.longest + 4 * _OVERLAP
        for shift in (*range(-margin, _BLOCK + margin, 1 << stored.row_bits), _BLOCK + margin):
            stored.fill((starts + shift).clip(0, len(stored) - 1))
        self._is_read[blocks] = True

    def owners(self, places: Ints) -> Ints:
        """The string that each place is in. The NUL after a string counts as its own."""
        return self.starts.searchsorted(places, "right") - 1

    def may_hold(self, needle: bytes) -> bool:
        """False only if it is surely nowhere. This looks only where looking costs microseconds."""
        return self._has_bitmaps or stringzilla.find(self.text.data, needle) >= 0

    def hold(self, needle: bytes, numbers: Ints) -> Mask:
        """Whether each of these strings holds the needle."""
        if not self.may_hold(needle):
            return np.zeros(len(numbers), np.bool_)
        marked = np.zeros(len(self), np.bool_)
        marked[self.owners(self.find(needle, numbers))] = True
        return marked.take(numbers)

    def find(self, needle: bytes, among: Ints | None = None) -> Ints:
        """Every place where the needle starts, in order. A NUL at either end ties it to that end of a string.

        With `among`, places in other strings than those may be left out.
        """
        if not self._has_bitmaps and (few := self._few_places(needle)) is not None:
            return few
        head = needle[: _OVERLAP + 3]
        blocks = self._blocks_with(head, among)
        if blocks is not None and not len(blocks):
            return NOWHERE
        places = self._sift(head, blocks)
        if len(needle) <= 2 or not len(places):
            return places
        text = self.found_text
        if len(needle) > len(head):
            places = places[places <= len(text) - len(needle)]
        windows = np.ndarray(len(text) - len(needle) + 1, f"S{len(needle)}", text, strides=(1,))
        return places[windows[places] == needle]

    def _few_places(self, needle: bytes) -> Ints | None:
        """None if there are so many that arrays find them sooner."""
        text, places = self.text.data, [-1]
        while (place := stringzilla.find(text, needle, places[-1] + 1)) >= 0:
            if len(places) > _FEW_PLACES:
                return None
            places.append(place)
        return np.array(places[1:], np.int32) if len(places) > 1 else NOWHERE

    def _blocks_with(self, head: bytes, among: Ints | None) -> Ints | None:
        """The blocks in which a match may start; None if it is as quick to read them all."""
        within, bitmaps = None, self.bitmaps.unverified
        if among is not None and self._has_bitmaps and 8 * len(among) < len(self):
            first, last = self.starts.take(among) - 1 >> _BLOCK_BITS, self.starts[1:].take(among) - 1 >> _BLOCK_BITS
            within = np.zeros(8 * bitmaps.shape[1], np.bool_)
            within[ranges(first, last - first + 1)] = True
        if len(head) >= 3 and self._has_bitmaps:
            trigrams = (int.from_bytes(head[start : start + 3], "little") for start in range(len(head) - 2))
            rows = [(trigram * _ODD & 0xFFFFFFFF) >> 32 - _ROW_BITS for trigram in trigrams]
            for row in rows if self.bitmaps.in_doubt else ():
                self.bitmaps.check(row, row + 1)
            marked = np.unpackbits(np.bitwise_and.reduce(bitmaps.take(rows, axis=0))).view(np.bool_)
            within = marked if within is None else marked & within
        if within is None:
            return None
        blocks = within.nonzero()[0]
        return blocks if len(blocks) < 0.6 * len(within) else None

    def _sift(self, head: bytes, blocks: Ints | None) -> Ints:
        """The places, in these blocks, at which the head's two rarest bytes fit."""
        rarest = sorted(range(len(head)), key=lambda place: self.byte_counts[head[place]])
        first, second = rarest[0], rarest[min(1, len(head) - 1)]
        if blocks is not None:
            self._read_blocks(blocks)
        all_text = self.text if blocks is None else self.found_text
        count = (len(all_text) - _OVERLAP) >> _BLOCK_BITS
        width = _BLOCK + _OVERLAP + 2
        rows = np.ndarray(count, f"V{width}", all_text, strides=(_BLOCK,))
        found = []
        for start in range(0, count if blocks is None else len(blocks), _SLAB):
            if blocks is None:
                size = min(_SLAB, count - start) << _BLOCK_BITS
                text = all_text[start << _BLOCK_BITS :]
            else:
                chosen = blocks[start : start + _SLAB]
                text = rows[chosen].view(np.uint8)
                size = len(text) - _OVERLAP - 2
            fits = text[first : first + size] == head[first]
            fits &= text[second : second + size] == head[second]
            places = fits.nonzero()[0]
            if blocks is None:
                found.append(places + (start << _BLOCK_BITS))
            else:
                row, column = np.divmod(places, width)
                found.append(((chosen[row] << _BLOCK_BITS) + column)[column < _BLOCK])
        return np.concatenate(found, dtype=np.int32, casting="unsafe")


def _bitmaps(text: Bytes, blocks: int) -> Bytes:
    bitmaps = np.empty((1 << _ROW_BITS, blocks // 8), np.uint8)
    words = np.ndarray((blocks, _BLOCK + _OVERLAP + 1), "<u4", text, strides=(_BLOCK, 1))
    columns = np.arange(_SLAB, dtype=np.uint32)[:, None]
    marks = np.empty((1 << _ROW_BITS, _SLAB), np.bool_)
    for start in range(0, blocks, _SLAB):
        cells = words[start : start + _SLAB] & np.uint32(0xFFFFFF)
        cells *= np.uint32(_ODD)
        cells >>= np.uint32(32 - _ROW_BITS)
        cells *= np.uint32(_SLAB)
        cells += columns[: len(cells)]
        marks.fill(False)
        marks.reshape(-1)[cells.astype(np.intp).reshape(-1)] = True
        bitmaps[:, start // 8 : (start + len(cells)) // 8] = np.packbits(marks[:, : len(cells)], axis=1)
    return bitmaps
