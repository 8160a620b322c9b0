"""What does the single-page classifier see of a page?

The nodes of an outline are the page's blocks, then its boxes: the distinct runs of several blocks that some element
wraps. Each node has measurements, and the words of the tags, classes, ids and roles of the elements that wrap just it.
"""

from dataclasses import dataclass

import numpy as np

from scova.columns.spans import offsets_of, ranges
from scova.columns.types import Bytes, Floats, Ints, Keys, Mask
from scova.pages.content.blocks import HEADING_TAGS, blocks_within, ends_sentence, link_cover
from scova.pages.model import Pages

# A word is its first bytes read as a number, so there is nothing to hash. The last byte says where it was found.
_WORD_BYTES = 7
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(_WORD_BYTES + 1)], np.uint64)
_LOWER_CASE = np.uint64(0x20202020202020)
_IS_TAG, _IS_TEXT = np.uint64(1 << 56), np.uint64(2 << 56)
_VALUE_BYTES = 56

# Attributes are told apart by the last four bytes of ` name=`.
_NAMING = [int.from_bytes(tail, "little") for tail in (b"ass=", b" id=", b"ole=", b"rop=", b"den=", b"yle=")]
_HREF = int.from_bytes(b"ref=", "little")

# Three counts in one number per byte. An ideograph says about as much as three letters; any other character is one.
_COUNT_BITS = np.array([[0], [21], [42]])
_COUNTS = np.ones(256, np.int64)
_COUNTS[0x80:0xC0], _COUNTS[0xE3:0xEE] = 0, 3
_COUNTS[[*b".,;?!", 0xEF]] += 1 << 21
_COUNTS[[*b"0123456789"]] += 1 << 42
_PROSE_LETTERS = 60
_KIN_LEVELS = 2

_TAG_KINDS = {**dict.fromkeys(HEADING_TAGS, 1), "h1": 2, "a": 3, "img": 4}
_TAG_KINDS |= dict.fromkeys(["input", "button", "select", "textarea"], 5)


@dataclass(frozen=True, eq=False, repr=False)
class Outline:
    # Per node. It wraps the blocks `range(first, last)`; `root` is the node that wraps the whole page.
    features: Floats
    node_sizes: Floats
    first: Ints
    last: Ints
    root: Ints
    boxes_end: Ints
    word_start: Ints
    word_end: Ints
    words: Keys

    # Per block. The boxes around it are the first `opened` in order, less the first `closed` in the order `by_last`.
    sizes: Floats
    first_words: Keys
    previous: Ints
    following: Ints
    opened: Ints
    closed: Ints
    by_last: Ints
    # A block's kin have the same tags and classes around them, as a thread's posts do: `by_kin[kin_start:kin_end]`.
    by_kin: Ints
    kin_start: Ints
    kin_end: Ints


def outline(page: Pages) -> Outline:
    """`page` is one page of at least two blocks."""
    count = len(page.block_start)
    blocks = np.arange(count)
    element_first, element_last = blocks_within(page, slice(None))
    wrappers = np.flatnonzero(element_last > element_first)
    opening_words, word_offsets, has_href = _opening_words(page)

    # Elements that wrap the same blocks follow one another, and make one chain.
    first, last = element_first.take(wrappers), element_last.take(wrappers)
    chains = np.flatnonzero(np.append([True], (first[1:] != first[:-1]) | (last[1:] != last[:-1])))
    first, last = first.take(chains), last.take(chains)
    is_box = last - first > 1
    chain_node = np.where(is_box, is_box.cumsum() + (count - 1), first)
    box_first, box_last = first[is_box], last[is_box]
    first, last = np.concatenate([blocks, box_first]), np.concatenate([blocks + 1, box_last])

    openings = page.opening.take(wrappers)
    starts = word_offsets.take(openings)
    lengths = word_offsets.take(openings + 1) - starts
    chain_words = offsets_of(lengths).take(np.append(chains, [len(wrappers)]))
    word_start, word_end = np.zeros((2, len(first)), np.int64)
    word_start[chain_node], word_end[chain_node] = chain_words[:-1], chain_words[1:]

    sizes = page.block_end - page.block_start
    first_words = _words_at(page.text, page.block_start, np.minimum(sizes, 6)) | _IS_TEXT
    by_kin, kin_start, kin_end = _kin(page, np.add.reduceat(opening_words, word_offsets[:-1]))
    features, letters = _features(page, has_href, first_words, kin_end - kin_start, element_first, first, last)
    by_last = box_last.argsort(kind="stable")
    return Outline(
        features=features,
        node_sizes=letters,
        first=first,
        last=last,
        root=np.full(len(first), count),
        boxes_end=np.full(len(first), len(first)),
        word_start=word_start,
        word_end=word_end,
        words=opening_words.take(ranges(starts, lengths)),
        sizes=letters[:count],
        first_words=first_words,
        previous=np.maximum(blocks - 1, 0),
        following=np.minimum(blocks + 1, count - 1),
        opened=box_first.searchsorted(blocks, "right"),
        closed=box_last.take(by_last).searchsorted(blocks, "right"),
        by_last=by_last,
        by_kin=by_kin,
        kin_start=kin_start,
        kin_end=kin_end,
    )


def _kin(page: Pages, opening_keys: Keys) -> tuple[Ints, Ints, Ints]:
    elements = page.block_element
    keys = opening_keys.take(page.opening.take(elements))
    for _ in range(_KIN_LEVELS):
        elements = page.parent.take(elements, mode="clip")
        keys = keys * np.uint64(31) + opening_keys.take(page.opening.take(elements, mode="clip"))
    order = keys.argsort(kind="stable")
    ordered = keys.take(order)
    return order, ordered.searchsorted(keys), ordered.searchsorted(keys, "right")


def _words_at(data: Bytes, starts: Ints, lengths: Ints) -> Keys:
    padded = data.tobytes() + bytes(8)
    words = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))[starts]
    return (words | _LOWER_CASE) & _LOW_BYTES.take(lengths, mode="clip")


def _opening_words(page: Pages) -> tuple[Keys, Ints, Mask]:
    """The words of each distinct start tag, its name first; their offsets; and whether it has an `href`."""
    data, offsets = page.openings.data, page.openings.offsets
    quotes = np.flatnonzero(data == ord('"'))
    opens, closes = quotes[::2], quotes[1::2]
    tails = np.ndarray(len(data) - 3, "<u4", data, strides=(1,))[opens - 4]
    owners = offsets.searchsorted(opens) - 1
    has_href = np.zeros(len(offsets) - 1, np.bool_)
    has_href[owners[tails == _HREF]] = True

    naming = np.flatnonzero((tails == np.array(_NAMING, np.uint32)[:, None]).any(0))
    opens = opens.take(naming)
    lengths = np.minimum(closes.take(naming) - opens, _VALUE_BYTES)
    # Each value keeps its opening quote, which parts it from the one before.
    values = np.append(data.take(ranges(opens, lengths)), np.uint8(0))
    is_letter = (values | np.uint8(32)) - np.uint8(ord("a")) < 26
    edges = np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1
    starts = edges[::2]
    named = _words_at(values, starts, edges[1::2] - starts)
    value_words = starts.searchsorted(offsets_of(lengths))
    word_offsets = value_words.take(owners.take(naming).searchsorted(np.arange(len(offsets))))
    word_offsets += np.arange(len(offsets))

    names = page.tag_names.offsets
    is_named = np.ones(word_offsets[-1], np.bool_)
    is_named[word_offsets[:-1]] = False
    words = np.empty(len(is_named), np.uint64)
    words[is_named] = named
    tags = _words_at(page.tag_names.data, names[:-1], names[1:] - names[:-1] - 1) | _IS_TAG
    words[word_offsets[:-1]] = tags.take(page.opening_tag)
    return words, word_offsets, has_href


def _features(
    page: Pages, has_href: Mask, first_words: Keys, kin: Ints, next_block: Ints, first: Ints, last: Ints
) -> tuple[Floats, Floats]:
    """A row of measurements for each node, and its size in letters."""
    count = len(page.block_start)
    opening_kinds = np.array([_TAG_KINDS.get(name, 0) for name in page.tag_names.tolist()]).take(page.opening_tag)
    kinds = (opening_kinds * (has_href | (opening_kinds != 3))).take(page.opening)
    block_kinds = kinds.take(page.block_element)
    link_bytes, link_counts = link_cover(page, np.flatnonzero(kinds == 3))
    packed = np.add.reduceat(_COUNTS.take(page.text), page.block_start)

    # Rows 0 to 5 are counted in letters, the others in blocks or elements.
    table = np.empty((16, count), np.float32)
    table[:3] = packed >> _COUNT_BITS & (1 << 21) - 1
    letters = table[0]
    letters += 1
    table[3] = letters * link_bytes / (page.block_end - page.block_start)
    # The same text again, as in a second menu for small screens.
    alike = first_words + packed.view(np.uint64)
    order = alike.argsort(kind="stable")
    alike = alike.take(order)
    table[4, order[0]], table[4, order[1:]] = 0, alike[1:] == alike[:-1]
    table[4] *= letters
    table[5] = np.maximum(letters - 2 * table[3] - _PROSE_LETTERS, 0)
    table[6] = 1
    table[7] = link_counts
    table[8] = ends_sentence(page)
    table[9] = block_kinds == 1
    table[10] = block_kinds == 2
    table[11] = first_words == first_words[0]  # Starts as the title does.
    table[11, 0] = 0
    table[12] = np.bincount(next_block, minlength=count + 1)[:count]
    table[13] = np.bincount(next_block[kinds == 4], minlength=count + 1)[:count]
    table[14] = np.bincount(next_block[kinds == 5], minlength=count + 1)[:count]
    table[15] = np.log(kin) / 2

    running = np.zeros((16, count + 1), np.float32)
    table.cumsum(1, out=running[:, 1:])
    before = running.take(first, 1)
    sums = running.take(last, 1) - before
    sums[0] = np.maximum(sums[0], 1)  # On a huge page, rounding can lose a small block.
    whole = running[:, -1:] + 1
    shared = [0, 5, 6, 10, 11]
    # How much prose lies between the page's heading and the node.
    from_heading = before[5:6] - running[5, (2 * table[11] * (block_kinds > 0) + 1.5 * table[10]).argmax()]
    rows = [
        np.arcsinh(from_heading / 100) / 3,
        np.log1p(sums[:15]) / 4,
        sums[1:6] / sums[0] * np.array([[10], [4], [1], [1], [1]], np.float32),
        np.minimum(sums[7:] / sums[6], 4),
        sums[shared] / whole[shared],
        before[shared] / whole[shared],
        np.minimum(before[10:12], 1),
        np.log1p(before[5:6]) / 8,
        np.log1p(whole[5] - before[5:6] - sums[5:6]) / 8,
    ]
    return np.concatenate(rows).T, sums[0]
