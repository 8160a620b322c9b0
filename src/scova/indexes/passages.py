"""Which stretches of a page may a snippet quote, and which of its sections can be linked to?"""

from dataclasses import dataclass

import numpy as np

from scova.columns.spans import disjoint, owners_of, ranges
from scova.columns.strings import Strings
from scova.columns.types import Ints, Mask
from scova.pages.attributes import AttributeTable
from scova.pages.model import Pages, Zone

# Blocks that name what follows them, from the highest rank to the lowest.
_HEADS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt")
_TERM_LEVEL = _HEADS.index("dt")
_NO_LEVEL = len(_HEADS)


@dataclass(frozen=True)
class Runs:
    """Unbroken stretches of prose or of link list, as sorted byte ranges. A heading after prose starts a new one.

    A snippet that is still short at the end of a run goes on in its `sequel`. `page_opening` is the run to show when
    nothing better is known. Both are -1 where there is none.
    """

    start: Ints
    # Where the text after its headings starts.
    body: Ints
    end: Ints
    sequel: Ints
    page_runs: Ints
    page_opening: Ints


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Passages:
    runs: Runs
    sections: Sections


def find_passages(pages: Pages, zones: Ints, muted: tuple[Ints, Ints]) -> tuple[Passages, Mask]:
    """The passages, and which blocks begin with an id of their own."""
    block_page = owners_of(pages.page_blocks)
    tag_level = np.array(
        [_HEADS.index(tag) if tag in _HEADS else _NO_LEVEL for tag in pages.tag_names.tolist()], np.uint8
    )
    level = tag_level[pages.opening_tag][pages.opening[pages.block_element]]
    level[zones == Zone.CHROME] = _NO_LEVEL
    attributes = AttributeTable(pages.openings)
    unshown = disjoint(*np.concatenate([muted, unquotable(pages, attributes)], 1))
    sections, anchored = _sections(pages, attributes, level, block_page, unshown)
    return Passages(_runs(pages, zones, level, block_page, unshown, sections), sections), anchored


def unquotable(pages: Pages, attributes: AttributeTable) -> tuple[Ints, Ints]:
    """The sorted ranges of text that are marked `data-nosnippet`."""
    marked = attributes.having("data-nosnippet")
    elements = np.flatnonzero(marked.take(pages.opening)) if marked.any() else np.empty(0, np.int64)
    return disjoint(pages.text_start[elements], pages.text_end[elements])


def _runs(
    pages: Pages, zones: Ints, level: Ints, block_page: Ints, muted: tuple[Ints, Ints], sections: Sections
) -> Runs:
    heading = zones == Zone.HEADING
    sort = np.where(heading, Zone.PROSE, zones)
    opens = level < _TERM_LEVEL
    opens[pages.block_start.searchsorted(sections.start[sections.heading_end > sections.heading_start])] = True
    parted = opens.copy()
    parted[pages.block_start.searchsorted(sections.start)] = True
    breaks = np.ones(len(zones) + 1, bool)
    breaks[1:-1] = (sort[1:] != sort[:-1]) | (block_page[1:] != block_page[:-1]) | (parted[1:] & ~heading[:-1])
    first, last = np.flatnonzero(breaks[:-1]), np.flatnonzero(breaks[1:])
    shown = (sort[first] == Zone.PROSE) | (sort[first] == Zone.LINK_LIST)
    first, last = first[shown], last[shown]
    start, end, whole = _without(pages.block_start[first], pages.block_end[last], *muted)
    first, last = first[whole], last[whole]
    page, prose = block_page[first], np.flatnonzero(sort[first] == Zone.PROSE)

    # Prose goes on past menus and link lists, but into another section only from a heading that has no text.
    resumes = start > pages.block_start[first]
    this, following = prose[:-1], prose[1:]
    goes_on = (page[this] == page[following]) & (resumes[following] | ~opens[first[following]] | heading[last[this]])
    sequel = np.full(len(start), -1, np.int32)
    sequel[this[goes_on]] = following[goes_on]

    opening = np.full(len(pages), -1, np.int32)
    for candidates in (np.arange(len(start)), prose):
        owners, earliest = np.unique(page[candidates], return_index=True)
        opening[owners] = candidates[earliest]
    text_blocks = np.append(np.flatnonzero(~heading), len(zones) - 1)
    body = pages.block_start[text_blocks[text_blocks[:-1].searchsorted(first)]].clip(start, end)
    page_runs = first.searchsorted(pages.page_blocks)
    return Runs(*(column.astype(np.int32) for column in (start, body, end, sequel, page_runs, opening)))


def _without(starts: Ints, ends: Ints, cut_starts: Ints, cut_ends: Ints) -> tuple[Ints, Ints, Ints]:
    """What is left of sorted, disjoint ranges outside others, and the range that each piece came from."""
    gap_starts, gap_ends = np.append([0], cut_ends), np.append(cut_starts, [np.iinfo(np.int32).max])
    first_gap = gap_ends.searchsorted(starts, "right")
    counts = np.maximum(gap_starts.searchsorted(ends) - first_gap, 0)
    whole, gap = np.arange(len(starts)).repeat(counts), ranges(first_gap, counts)
    starts, ends = np.maximum(starts[whole], gap_starts[gap]), np.minimum(ends[whole], gap_ends[gap])
    kept = starts < ends
    return starts[kept], ends[kept], whole[kept]


def _sections(
    pages: Pages, attributes: AttributeTable, level: Ints, block_page: Ints, muted: tuple[Ints, Ints]
) -> tuple[Sections, Mask]:
    tag_names = pages.tag_names.tolist()
    value_start, value_end = _fragments(pages, attributes, tag_names)

    element = np.flatnonzero((value_end > value_start)[pages.opening])
    page = pages.page_elements.searchsorted(element, "right") - 1
    first = pages.block_end.searchsorted(pages.text_start[element], "right")
    has_text = first < pages.page_blocks[page + 1]
    element, first = element[has_text], first[has_text]
    text_start, text_end = pages.text_start[element], pages.text_end[element]
    last = np.maximum(pages.block_start.searchsorted(text_end) - 1, first)

    anchored = np.zeros(len(level), bool)
    anchored[first[(first == last) & ((text_start <= pages.block_start[first]) | (level[first] == _TERM_LEVEL))]] = True

    # An element around a whole section ends it; one that only marks its heading lasts as long as the heading rules.
    sectioning = np.array([tag in ("section", "article") for tag in tag_names], bool)
    marks_heading = (
        (level[last] < _NO_LEVEL)
        & (last - first <= 1)
        & (pages.text_end[pages.parent[element]] > pages.block_start[last])
    )
    begins_section = (level[first] < _NO_LEVEL) | sectioning[pages.opening_tag[pages.opening[element]]]
    wraps = ~marks_heading & begins_section & (text_end > pages.block_start[first])
    end = np.where(wraps, text_end, _heading_reach(pages, level, block_page)[last])
    preference = np.select([pages.block_element[first] == element, wraps], [2, 1], 0)
    kept = np.flatnonzero(marks_heading | wraps)
    kept = kept[np.lexsort((preference[kept], first[kept]))]

    opening = pages.opening[element[kept]]
    heading = np.where(marks_heading, last, first)[kept]
    heading_start = pages.block_start[heading]
    next_muted = np.append(muted[0], [len(pages.text)])[muted[1].searchsorted(heading_start, "right")]
    heading_end = next_muted.clip(heading_start, pages.block_end[heading])
    sections = Sections(
        start=pages.block_start[first[kept]].astype(np.int32),
        end=end[kept].astype(np.int32),
        fragment=Strings.from_spans(pages.openings.data, value_start[opening], value_end[opening]),
        heading_start=heading_start.astype(np.int32),
        heading_end=np.where(marks_heading[kept] | (level[heading] < _TERM_LEVEL), heading_end, heading_start).astype(
            np.int32
        ),
        page_sections=first[kept].searchsorted(pages.page_blocks).astype(np.int32),
    )
    return sections, anchored


def _fragments(pages: Pages, attributes: AttributeTable, tag_names: list[str]) -> tuple[Ints, Ints]:
    """Per start tag: where its `id` lies, or else the `name` of an `a`."""
    start, end = np.zeros((2, len(pages.openings)), np.int32)
    names, ids = attributes.named("name"), attributes.named("id")
    links = np.array([tag == "a" for tag in tag_names], bool)[pages.opening_tag[names.owner]]
    start[names.owner[links]], end[names.owner[links]] = names.start[links], names.end[links]
    start[ids.owner], end[ids.owner] = ids.start, ids.end
    return start, end


def _heading_reach(pages: Pages, level: Ints, block_page: Ints) -> Ints:
    """Per heading: where the next of its rank or higher starts, or its page ends. A term ends with its list."""
    reach = np.zeros(len(level), np.int64)
    heads = np.flatnonzero(level < _NO_LEVEL)
    for rank in range(_TERM_LEVEL):
        own = heads[level[heads] == rank]
        stops = np.append(pages.block_start[heads[level[heads] <= rank]], [len(pages.text)])
        following = stops[stops.searchsorted(pages.block_start[own], "right").clip(max=len(stops) - 1)]
        reach[own] = np.minimum(following, pages.page_text[block_page[own] + 1])
    terms = heads[level[heads] == _TERM_LEVEL]
    reach[terms] = pages.text_end[pages.parent[pages.block_element[terms]]]
    return reach
