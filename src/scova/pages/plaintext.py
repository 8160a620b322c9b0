"""What text lies between the tags, and where in it does each tag stand?"""

import numpy as np

from scova.columns.spans import count_before, gathered, ranges
from scova.columns.types import Bytes, Ints, Mask
from scova.pages.tags import Tags

_SPACE, _LINE_FEED, _AMPERSAND = b" \n&"
_SEPARATOR = 0  # Never in parsed text.

# The references that regular markup has in text, by their second byte.
_REFERENCE_LENGTH, _REFERENCE_BYTE = np.ones(256, np.int64), np.full(256, _AMPERSAND, np.uint8)
for _reference, _character in {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&nbsp;": " ", "&#13;": " "}.items():
    _REFERENCE_LENGTH[ord(_reference[1])], _REFERENCE_BYTE[ord(_reference[1])] = len(_reference), ord(_character)

# The soft hyphen, zero-width space, word joiner and byte-order mark show nothing and do not part a word.
_INVISIBLE = [character.encode() for character in "\xad\u200b\u2060\ufeff"]


def text_between_tags(data: Bytes, tags: Tags, separates: Mask, ends_line: Ints, pre: Ints) -> tuple[Bytes, Ints]:
    """The text, with white space as Pages describes it, and each tag's place in it. Overwrites `data`.

    A tag that `separates` stands for white space, and its place is just after that. `ends_line` are those of them
    that stand for a line feed, and `pre` are the elements whose line feeds count.
    """
    data[tags.last[separates]] = _SEPARATOR
    starts, ends = tags.last + 1 - separates, np.append(tags.first[1:], tags.last[-1] + 1)
    lengths = ends - starts
    filled = np.flatnonzero(lengths)
    raw = gathered(data, starts.take(filled), lengths.take(filled))
    raw_places = np.cumsum(lengths) - lengths + separates

    kept = np.ones(len(raw), np.bool_)
    _read_references(raw, kept)
    highest = int(raw.max())
    if highest >= 0x80:
        _drop_invisible(raw, kept)
    blank = raw <= _SPACE
    kept[1:] &= ~(blank[1:] & blank[:-1])
    kept[0] = False
    if highest >= 0xE3:
        _join_wrapped_ideographs(raw, blank, kept)

    text = np.maximum(raw[kept], _SPACE)
    places = count_before(kept, raw_places)

    pre_starts = raw_places[tags.opened_by[pre]]
    in_pre = ranges(pre_starts, raw_places[tags.closed_by[pre]] - pre_starts)
    line_ends = np.append(places.take(ends_line), count_before(kept, in_pre[raw[in_pre] == _LINE_FEED] + 1))
    line_ends = line_ends[line_ends > 0] - 1
    text[line_ends[text.take(line_ends) == _SPACE]] = _LINE_FEED
    return text, places


def _read_references(raw: Bytes, kept: Mask) -> None:
    starts = np.flatnonzero(raw == _AMPERSAND)
    kinds = raw[starts + 1]
    _replace(raw, kept, starts, _REFERENCE_LENGTH[kinds], _REFERENCE_BYTE[kinds])


def _replace(raw: Bytes, kept: Mask, starts: Ints, lengths: Ints, replacements: Bytes) -> None:
    """Fill each stretch with its replacement and keep only its first byte, so that blanks still form one run."""
    raw[ranges(starts, lengths)] = np.repeat(replacements, lengths)
    kept[ranges(starts + 1, lengths - 1)] = False


def _drop_invisible(raw: Bytes, kept: Mask) -> None:
    leads = np.flatnonzero((raw == 0xC2) | (raw == 0xE2) | (raw == 0xEF))
    found = []
    for sequence in _INVISIBLE:
        starts = leads
        for step, byte in enumerate(sequence):
            starts = starts[raw[starts + step] == byte]
        if len(starts):
            found.append(ranges(starts, np.full(len(starts), len(sequence))))
    if not found:
        return
    dropped = np.sort(np.concatenate(found))
    kept[dropped] = False
    # Each takes on the byte before it, so that blanks on both sides of it still form one run.
    run_starts = np.maximum.accumulate(np.where(np.diff(dropped, prepend=-2) > 1, dropped, 0))
    raw[dropped] = raw[run_starts - 1]


def _join_wrapped_ideographs(raw: Bytes, blank: Mask, kept: Mask) -> None:
    """A line break in the source between two Chinese or Japanese characters is no space, as in CSS."""
    edges = np.flatnonzero(blank[1:] != blank[:-1]) + 1
    starts, ends = edges[1:-1:2], edges[2::2]
    between = _leads_ideograph(raw.take(starts - 3, mode="clip")) & _leads_ideograph(raw[ends])
    starts, ends = starts[between], ends[between]

    def holds(byte: int) -> Mask:
        places = np.flatnonzero(raw == byte)
        return places.searchsorted(starts) < places.searchsorted(ends)

    if len(starts):
        kept[starts[holds(_LINE_FEED) & ~holds(_SEPARATOR)]] = False


def _leads_ideograph(lead: Bytes) -> Mask:
    return ((lead >= 0xE3) & (lead <= 0xE9)) | (lead == 0xEF)
