"""Which sections of a page can be linked to?"""

from dataclasses import dataclass

import numpy as np

from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints, Mask
from scova.pages.attributes import AttributeTable
from scova.pages.model import Pages, Zone

# Blocks that name what follows them, from the highest rank to the lowest. A block's level is its index here.
_HEADS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt")
TERM_LEVEL = _HEADS.index("dt")
_NO_LEVEL = len(_HEADS)


@dataclass(frozen=True, eq=False, repr=False)
class Sections:
    """Byte ranges that a fragment leads to, sorted by start. Of those that hold a match, the last is the best.

    Page `p` owns `range(page_sections[p], page_sections[p + 1])`. A `fragment` is as attributes are stored,
    and the range of its heading is empty if it has none.
    """

    start: Ints
    end: Ints
    fragment: Strings
    heading_start: Ints
    heading_end: Ints
    page_sections: Ints


@dataclass(frozen=True, eq=False, repr=False)
class _Anchors:
    """The elements that a fragment leads to, and each one's first and last block. An empty one has the next block."""

    element: Ints
    first: Ints
    last: Ints


def heading_levels(pages: Pages, zones: Ints) -> Bytes:
    """Per block. One that names nothing, or is chrome, has a level beyond TERM_LEVEL."""
    of_tag = np.array([_HEADS.index(tag) if tag in _HEADS else _NO_LEVEL for tag in pages.tag_names.tolist()], np.uint8)
    level = of_tag[pages.opening_tag][pages.opening[pages.block_element]]
    level[zones == Zone.CHROME] = _NO_LEVEL
    return level


def find_sections(
    pages: Pages, attributes: AttributeTable, level: Ints, block_page: Ints, muted: tuple[Ints, Ints]
) -> tuple[Sections, Mask]:
    """The sections, and which blocks begin with an id of their own. A heading stops short of `muted` text."""
    fragment_start, fragment_end = _fragments(pages, attributes)
    anchors = _anchors(pages, fragment_end > fragment_start)

    # An element around a whole section ends it; one that only marks its heading lasts as long as the heading rules.
    marks_heading = _marks_heading(pages, anchors, level)
    wraps = ~marks_heading & _wraps_section(pages, anchors, level)
    end = np.where(wraps, pages.text_end[anchors.element], _heading_reach(pages, level, block_page)[anchors.last])
    kept = _best_last(pages, anchors, marks_heading, wraps)

    first, opening = anchors.first[kept], pages.opening[anchors.element[kept]]
    heading = np.where(marks_heading, anchors.last, anchors.first)[kept]
    has_heading = marks_heading[kept] | (level[heading] < TERM_LEVEL)
    heading_start = pages.block_start[heading]
    heading_end = np.where(has_heading, _unmuted_ends(pages, heading, muted), heading_start)
    sections = Sections(
        start=pages.block_start[first].astype(np.int32),
        end=end[kept].astype(np.int32),
        fragment=Strings.from_spans(pages.openings.data, fragment_start[opening], fragment_end[opening]),
        heading_start=heading_start.astype(np.int32),
        heading_end=heading_end.astype(np.int32),
        page_sections=first.searchsorted(pages.page_blocks).astype(np.int32),
    )
    return sections, _anchored_blocks(pages, anchors, level)


def _anchors(pages: Pages, opening_has_fragment: Mask) -> _Anchors:
    """Those after the last text of their page are left out."""
    element = np.flatnonzero(opening_has_fragment[pages.opening])
    first = pages.block_end.searchsorted(pages.text_start[element], "right")
    has_text = first < pages.page_blocks[pages.page_of_elements(element) + 1]
    element, first = element[has_text], first[has_text]
    return _Anchors(element, first, np.maximum(pages.block_start.searchsorted(pages.text_end[element]) - 1, first))


def _anchored_blocks(pages: Pages, anchors: _Anchors, level: Ints) -> Mask:
    """Per block: does an anchor of its own open it, or stand anywhere in it if it is a term?"""
    first = anchors.first
    opens_block = pages.text_start[anchors.element] <= pages.block_start[first]
    anchored = np.zeros(len(level), bool)
    anchored[first[(first == anchors.last) & (opens_block | (level[first] == TERM_LEVEL))]] = True
    return anchored


def _marks_heading(pages: Pages, anchors: _Anchors, level: Ints) -> Mask:
    ends_at_heading = (level[anchors.last] < _NO_LEVEL) & (anchors.last - anchors.first <= 1)
    parent_holds_heading = pages.text_end[pages.parent[anchors.element]] > pages.block_start[anchors.last]
    return ends_at_heading & parent_holds_heading


def _wraps_section(pages: Pages, anchors: _Anchors, level: Ints) -> Mask:
    is_sectioning = pages.openings_named(["section", "article"])[pages.opening[anchors.element]]
    holds_text = pages.text_end[anchors.element] > pages.block_start[anchors.first]
    return ((level[anchors.first] < _NO_LEVEL) | is_sectioning) & holds_text


def _best_last(pages: Pages, anchors: _Anchors, marks_heading: Mask, wraps: Mask) -> Ints:
    """The anchors that make sections, by start. Of equal starts the block's own comes last, after one that wraps."""
    preference = np.select([pages.block_element[anchors.first] == anchors.element, wraps], [2, 1], 0)
    kept = np.flatnonzero(marks_heading | wraps)
    return kept[np.lexsort((preference[kept], anchors.first[kept]))]


def _unmuted_ends(pages: Pages, blocks: Ints, muted: tuple[Ints, Ints]) -> Ints:
    """Where each block ends, or its first muted text starts."""
    starts = pages.block_start[blocks]
    next_muted = np.append(muted[0], [len(pages.text)])[muted[1].searchsorted(starts, "right")]
    return next_muted.clip(starts, pages.block_end[blocks])


def _fragments(pages: Pages, attributes: AttributeTable) -> tuple[Ints, Ints]:
    """Per start tag: where its `id` lies, or else the `name` of an `a`."""
    start, end = np.zeros((2, len(pages.openings)), np.int32)
    names, ids = attributes.named("name"), attributes.named("id")
    links = pages.openings_named(["a"])[names.owner]
    start[names.owner[links]], end[names.owner[links]] = names.start[links], names.end[links]
    start[ids.owner], end[ids.owner] = ids.start, ids.end
    return start, end


def _heading_reach(pages: Pages, level: Ints, block_page: Ints) -> Ints:
    """Per heading: where the next of its rank or higher starts, or the last block ends. A term ends with its list."""
    reach = np.zeros(len(level), np.int64)
    heads = np.flatnonzero(level < _NO_LEVEL)
    for rank in range(TERM_LEVEL):
        own = heads[level[heads] == rank]
        stops = np.append(pages.block_start[heads[level[heads] <= rank]], [len(pages.text)])
        following = stops[stops.searchsorted(pages.block_start[own], "right").clip(max=len(stops) - 1)]
        reach[own] = np.minimum(following, pages.block_end[pages.page_blocks[block_page[own] + 1] - 1])
    terms = heads[level[heads] == TERM_LEVEL]
    reach[terms] = pages.text_end[pages.parent[pages.block_element[terms]]]
    return reach
