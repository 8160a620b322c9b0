"""Which two words stand side by side in a segment's content, and what do they spell when joined?

It lets `wifi` find `Wi-Fi` in one look-up. A hash of the joined bytes picks a bucket by its top bits. An entry there
is 16 bits: the next of the hash, the first word's length in bytes, and whether a hyphen makes one word of just these
two. Entries may collide, and dead pages have theirs, so an answer is only a candidate.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scova.columns.checked import Checked
from scova.columns.compressed import narrowed
from scova.columns.runs import run_starts
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints
from scova.index.parsed.body import Body
from scova.index.parsed.tokens import STARTS_BLOCK
from scova.index.postings.roles import TextRole
from scova.index.postings.term_entries import CHUNK

_LOW_BITS = 5
_LOW_MASK = (1 << _LOW_BITS) - 1
_HASH_MASK = 0xFFFFFFFF ^ _LOW_MASK
_MAX_FIRST_BYTES = _LOW_MASK >> 1
_ENTRY_HASH_BITS = 16 - _LOW_BITS
# A bucket has 8 to 16 entries, or more in a large segment, so that few look-ups give a false candidate.
_BUCKET_SIZE_BITS = 4
_MULTIPLIER = 0x9E3779B1

# What a byte beside a word is. The last byte of a curly apostrophe is 0x99.
_OTHER, _APOSTROPHE, _SPACE, _HYPHEN = range(4)
_BYTE_KINDS = np.zeros(256, np.uint8)
_BYTE_KINDS[list(b"'\x99")], _BYTE_KINDS[list(b" \t\n._")], _BYTE_KINDS[ord("-")] = _APOSTROPHE, _SPACE, _HYPHEN
# The no-break space and the hyphens of Unicode, as little-endian numbers with their lengths in bytes.
_WIDE_GAPS = [
    (int.from_bytes(gap.encode(), "little"), len(gap.encode()), kind)
    for gaps, kind in (("\u00a0\u202f", _SPACE), ("\u2010\u2011", _HYPHEN))
    for gap in gaps
]


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours:
    """The `entries` of each bucket, sorted, and where each bucket begins."""

    entries: Checked
    buckets: Checked


def joined_key(word: bytes) -> int:
    key = 0
    for byte in word:
        key = (key + byte) * _MULTIPLIER & 0xFFFFFFFF
    return key & _HASH_MASK


def cut_finder(neighbours: Neighbours) -> Callable[[int], list[tuple[int, bool]]]:
    """A function from a `joined_key` to each cut: the first word's length in bytes, and whether it is hyphenated."""
    checked, entries, bucket = neighbours.entries, neighbours.entries.view, neighbours.buckets.pair
    shift = 32 - (len(neighbours.buckets) - 1).bit_length() + 1

    def find(key: int) -> list[tuple[int, bool]]:
        at, end = bucket(key >> shift)
        if checked.in_doubt:
            checked.check(at, end)
        least = key >> (shift - 16) & (0xFFFF ^ _LOW_MASK)
        at, cuts = bisect_left(entries, least, at, end), []
        while at < end and (low := entries[at] - least) <= _LOW_MASK:
            cuts.append((low >> 1, bool(low & 1)))
            at += 1
        return cuts

    return find


def find_neighbours(body: Body, roles: Bytes) -> Neighbours:
    tokens = body.tokens
    hashes, shifts, sizes = (column.take(body.vocabulary.form_word) for column in _word_hashes(body.vocabulary.words))
    chunks = [np.empty(0, np.uint32)]
    for start in range(0, len(roles), CHUNK):
        # One token more than the chunk, to pair its last.
        chunk = slice(start, start + CHUNK + 1)
        content, forms = roles[chunk] != TextRole.CHROME.value, tokens.form[chunk]
        starts = tokens.start[chunk]
        ends = starts + tokens.length[chunk]
        gaps = _gap_kinds(body.pages.text, ends[:-1], starts[1:])
        paired = (gaps >= _SPACE) & content[:-1] & content[1:] & (tokens.flags[chunk][1:] != STARTS_BLOCK)
        at = paired.nonzero()[0]
        first, second = forms.take(at), forms[1:].take(at)
        before = _BYTE_KINDS.take(body.pages.text.take(starts.take(at) - 1, mode="clip"))
        after = _BYTE_KINDS.take(body.pages.text.take(ends[1:].take(at), mode="clip"))
        hyphenated = (gaps.take(at) == _HYPHEN) & (before != _HYPHEN) & (after != _HYPHEN)
        cuts = sizes.take(first)
        entries = (hashes.take(first) * shifts.take(second) + hashes.take(second)) & np.uint32(_HASH_MASK)
        entries |= cuts << 1 | hyphenated
        # The end of `it's` or `we're` begins no word.
        is_ending = (before == _APOSTROPHE) & (cuts <= 2) & ~hyphenated
        chunks.append(entries[(cuts <= _MAX_FIRST_BYTES) & ~is_ending])
    entries = np.sort(np.concatenate(chunks))
    entries = entries.take(run_starts(entries))
    bits = min(max(len(entries).bit_length() - _BUCKET_SIZE_BITS, 1), 16)
    entries = np.sort((entries >> (32 - bits - _ENTRY_HASH_BITS)) << _LOW_BITS | entries & _LOW_MASK)
    buckets = (entries >> 16).searchsorted(np.arange((1 << bits) + 1, dtype=np.uint32))
    return Neighbours(Checked(entries.astype(np.uint16)), Checked(narrowed(buckets)))


def _gap_kinds(text: Bytes, starts: Ints, ends: Ints) -> Bytes:
    """What each gap between two tokens is, if it is one character."""
    sizes, firsts = ends - starts, text.take(starts)
    kinds = _BYTE_KINDS.take(firsts) * (sizes == 1)
    wide = np.flatnonzero((firsts >= 0xC0) & (sizes > 1))
    if len(wide):
        spelt = text.take(starts[wide, None] + np.arange(4), mode="clip").view("<u4").ravel()
        for gap, size, kind in _WIDE_GAPS:
            kinds[wide[(sizes[wide] == size) & (spelt & ((1 << 8 * size) - 1) == gap)]] = kind
    return kinds


def _word_hashes(words: Strings) -> tuple[Ints, Ints, Ints]:
    """For each word: its whole hash, what multiplies the hash of a word before it, and its length in bytes."""
    spans = np.diff(words.offsets)
    powers = np.full(int(spans.max(initial=1)), _MULTIPLIER, np.uint32)
    powers[0] = 1
    powers = powers.cumprod(dtype=np.uint32)
    bytes_left = (words.offsets[1:] - 1).repeat(spans) - np.arange(len(words.data))
    hashes = np.add.reduceat(words.data * powers.take(bytes_left), words.offsets[:-1], dtype=np.uint32)
    return hashes, powers.take(spans - 1), (spans - 1).astype(np.uint32)
