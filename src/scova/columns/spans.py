"""How are many stretches of one array gathered, hashed and grouped at once?"""

from collections.abc import Sequence

import numpy as np

from scova.columns.types import Bytes, Ints, Keys, Mask

_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_LOW_BITS = np.array([(1 << count) - 1 for count in range(64)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_OTHER_ODD = np.uint64(0xD6E8FEB86659FD93)
_CELL_BYTES, _MIN_BYTES_FOR_CELLS = 32, 8192


def offsets_of(lengths: Ints) -> Ints:
    """Where stretches of these lengths start when laid end to end, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return np.add.accumulate(offsets, out=offsets)


def owners_of(offsets: Ints) -> Ints:
    """For each item, the stretch of `offsets` that holds it."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every `range(start, start + length)`, end to end."""
    offsets = offsets_of(lengths)
    joined = np.repeat(starts - offsets[:-1], lengths)
    joined += np.arange(len(joined))
    return joined


def gathered(data: Bytes, starts: Ints, lengths: Ints) -> Bytes:
    """The bytes of these spans, end to end. A span may run past the end of `data`, with any bytes there."""
    offsets = offsets_of(lengths)
    if min(offsets[-1], len(data)) < _MIN_BYTES_FOR_CELLS:
        return data.take(ranges(starts, lengths), mode="clip")
    # NumPy copies a cell as quickly as a byte. The next span overwrites what a short one's cell has too much.
    joined, last_cell = np.empty(offsets[-1] + _CELL_BYTES, np.uint8), len(data) - _CELL_BYTES
    sources, targets = _cells(data), _cells(joined)
    targets[offsets[:-1]] = sources[np.minimum(starts, last_cell, dtype=np.intp)]
    if len(long := np.flatnonzero(lengths > _CELL_BYTES)):
        counts = (lengths.take(long) - 1) // _CELL_BYTES
        owners = long.repeat(counts)
        steps = np.minimum(ranges(np.ones_like(counts), counts) * _CELL_BYTES, lengths.take(owners) - _CELL_BYTES)
        targets[offsets.take(owners) + steps] = sources[np.minimum(starts.take(owners) + steps, last_cell)]
    if len(late := np.flatnonzero(starts + lengths > last_cell)):
        joined[ranges(offsets[late], lengths[late])] = data.take(ranges(starts[late], lengths[late]), mode="clip")
    return joined[:-_CELL_BYTES]


def _cells(data: Bytes) -> Bytes:
    """A view with a cell at every byte."""
    return np.ndarray(len(data) - _CELL_BYTES + 1, f"V{_CELL_BYTES}", data, strides=(1,))


def join_shifted(columns: Sequence[Ints], sizes: Sequence[int]) -> Ints:
    """Join columns of places in arrays of these sizes into places in the joined array."""
    joined = np.empty(sum(map(len, columns)), np.int32)
    start = shift = 0
    for column, size in zip(columns, sizes, strict=True):
        np.add(column, shift, out=joined[start : start + len(column)])
        start, shift = start + len(column), shift + int(size)
    return joined


def found_in(ascending: Ints | Keys, values: Ints | Keys) -> Mask:
    """Per value: is it there? By binary search; `np.isin` would sort both, and on keys imports `numpy.ma`."""
    if not len(ascending):
        return np.zeros(values.shape, np.bool_)
    return ascending.take(ascending.searchsorted(values), mode="clip") == values


def disjoint(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Sorted ranges that cover what these do, none empty and none overlapping."""
    order = starts.argsort()
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    starts[1:] = np.maximum(starts[1:], ends[:-1])
    return starts[starts < ends], ends[starts < ends]


def without(starts: Ints, ends: Ints, cut_starts: Ints, cut_ends: Ints) -> tuple[Ints, Ints, Ints]:
    """What is left of sorted, disjoint ranges outside others, and the range that each piece came from."""
    gap_starts, gap_ends = np.append([0], cut_ends), np.append(cut_starts, [np.iinfo(np.int32).max])
    first_gap = gap_ends.searchsorted(starts, "right")
    counts = np.maximum(gap_starts.searchsorted(ends) - first_gap, 0)
    whole, gap = np.arange(len(starts)).repeat(counts), ranges(first_gap, counts)
    starts, ends = np.maximum(starts[whole], gap_starts[gap]), np.minimum(ends[whole], gap_ends[gap])
    kept = starts < ends
    return starts[kept], ends[kept], whole[kept]


def covered(starts: Ints, ends: Ints, size: int) -> Mask:
    """Mark what the ranges cover. They are sorted and do not overlap."""
    edges = np.empty(2 * len(starts) + 2, np.int64)
    edges[0], edges[1:-1:2], edges[2:-1:2], edges[-1] = 0, starts, ends, size
    inside = np.zeros(len(edges) - 1, np.bool_)
    inside[1::2] = True
    return np.repeat(inside, np.diff(edges))


def count_before(marked: Mask, places: Ints) -> Ints:
    """How many items before each place are marked? Counting bits 64 at a time is far quicker than a running sum."""
    packed = np.zeros(len(marked) // 64 * 8 + 8, np.uint8)
    packed[: (len(marked) + 7) // 8] = np.packbits(marked, bitorder="little")
    words, at = packed.view("<u8"), places >> 6
    counts = offsets_of(np.bitwise_count(words)).astype(np.int32).take(at)
    counts += np.bitwise_count(words.take(at) & _LOW_BITS.take(places & 63))
    return counts


def mix(keys: Keys) -> Keys:
    """Scatter the bits of each key, one to one and in place."""
    keys *= _ODD
    keys ^= keys >> np.uint64(32)
    keys *= _OTHER_ODD
    keys ^= keys >> np.uint64(29)
    return keys


def hash_spans(data: Bytes, starts: Ints, ends: Ints) -> Keys:
    """A 64-bit hash of each span's bytes. Stored files hold these hashes, so it must never change."""
    if not len(starts):
        return np.empty(0, np.uint64)
    if int(ends.max()) + 8 > len(data):
        data = np.concatenate([data, np.zeros(8, np.uint8)])
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    starts = starts.astype(np.int64, copy=False)
    lengths = ends - starts
    keys = words[starts]
    keys &= _LOW_BYTES.take(lengths, mode="clip")
    long = np.flatnonzero(lengths > 8)
    if len(long):
        long_lengths = lengths[long]
        counts = (long_lengths - 1) >> 3
        offsets = offsets_of(counts)
        steps = np.arange(8, 8 * offsets[-1] + 8, 8) - np.repeat(8 * offsets[:-1], counts)
        rest = words[np.repeat(starts[long], counts) + steps]
        rest[offsets[1:] - 1] &= _LOW_BYTES[long_lengths - 8 * counts]
        rest ^= steps.view(np.uint64) * _OTHER_ODD
        keys[long] += np.add.reduceat(mix(rest), offsets[:-1])
    keys ^= lengths.view(np.uint64) * _ODD
    return mix(keys)


def intern_keys(keys: Keys) -> tuple[Ints, Ints]:
    """Number the distinct keys in order of first appearance: each key's number, and where each number first is.

    The keys must be well mixed. Scattering them into a table is several times quicker than sorting them.
    """
    count = len(keys)
    places = np.arange(count, dtype=np.int32)
    first = np.empty(count, np.int32)
    waiting, remaining = places, keys
    while len(waiting):
        bits = len(waiting).bit_length()
        slots = (remaining >> np.uint64(64 - bits)).view(np.int64)
        table = np.empty(1 << bits, np.int32)
        table[slots[::-1]] = waiting[::-1]
        winners = table.take(slots)
        if waiting is places:
            first, own_keys = winners, keys
        else:
            first[waiting], own_keys = winners, keys.take(waiting)
        lost = np.flatnonzero(keys.take(winners) != own_keys)
        waiting, remaining = waiting.take(lost), mix(remaining.take(lost) + _ODD)
    firsts = np.flatnonzero(first == places)
    places[firsts] = np.arange(len(firsts), dtype=np.int32)
    return places.take(first), firsts


def intern_spans(data: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """`intern_keys` for the bytes of spans."""
    return intern_keys(hash_spans(data, starts, ends))


def intern_pairs(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """`intern_keys` for pairs of numbers, each below 2**32."""
    return intern_keys(mix(left.astype(np.uint64) << np.uint64(32) | right.astype(np.uint64)))


def renumbered(values: Ints, count: int) -> tuple[Ints, Ints]:
    """Of values below `count`: each one's rank among the distinct ones, and those. `np.unique` would sort them all."""
    is_used = np.zeros(count, np.bool_)
    is_used[values] = True
    used, ranks = np.flatnonzero(is_used), np.empty(count, np.intp)
    ranks[used] = np.arange(len(used))
    return ranks.take(values), used


def group(values: Ints, count: int) -> tuple[Ints, Ints]:
    """The places of each value below `count`, ascending: `places[offsets[v]:offsets[v + 1]]`. Gives both arrays."""
    offsets = offsets_of(np.bincount(values, minlength=count))
    if count <= 1 << 16:  # NumPy sorts 16-bit numbers by radix.
        return np.argsort(values.astype(np.uint16), kind="stable").astype(np.int32), offsets
    packed = np.empty((len(values), 2), "<i4")
    packed[:, 0], packed[:, 1] = np.arange(len(values), dtype=np.int32), values
    packed.view("<i8").ravel().sort()
    return packed[:, 0].copy(), offsets
