"""Which stretches of a page may a snippet quote?"""

from dataclasses import dataclass

import numpy as np

from scova.columns.spans import disjoint, owners_of, without
from scova.columns.types import Ints, Mask
from scova.index.sections import TERM_LEVEL, Sections, find_sections, heading_levels
from scova.pages.attributes import AttributeTable
from scova.pages.model import Pages, Zone


@dataclass(frozen=True, eq=False, repr=False)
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


@dataclass(frozen=True, eq=False, repr=False)
class Passages:
    runs: Runs
    sections: Sections
    # The sorted ranges of text that are marked `data-nosnippet`.
    unquotable_start: Ints
    unquotable_end: Ints


def find_passages(pages: Pages, zones: Ints, muted: tuple[Ints, Ints]) -> tuple[Passages, Mask]:
    """The passages, and which blocks begin with an id of their own."""
    block_page = owners_of(pages.page_blocks)
    level = heading_levels(pages, zones)
    attributes = pages.attributes
    unquotable = unquotable_ranges(pages, attributes)
    unshown = disjoint(*np.concatenate([muted, unquotable], 1))
    sections, anchored = find_sections(pages, attributes, level, block_page, unshown)
    return Passages(_runs(pages, zones, level, block_page, unshown, sections), sections, *unquotable), anchored


def unquotable_ranges(pages: Pages, attributes: AttributeTable) -> tuple[Ints, Ints]:
    marked = attributes.having("data-nosnippet")
    elements = np.flatnonzero(marked.take(pages.opening)) if marked.any() else np.empty(0, np.int64)
    return disjoint(pages.text_start[elements], pages.text_end[elements])


def _runs(
    pages: Pages, zones: Ints, level: Ints, block_page: Ints, muted: tuple[Ints, Ints], sections: Sections
) -> Runs:
    heading = zones == Zone.HEADING
    kind = np.where(heading, Zone.PROSE, zones)
    opens_section = level < TERM_LEVEL
    opens_section[pages.block_start.searchsorted(sections.start[sections.heading_end > sections.heading_start])] = True
    begins_part = opens_section.copy()
    begins_part[pages.block_start.searchsorted(sections.start)] = True

    first, last = _unbroken_blocks(kind, block_page, heading, begins_part)
    start, end, cut_from = without(pages.block_start[first], pages.block_end[last], *muted)
    first, last = first[cut_from], last[cut_from]
    page, prose = block_page[first], np.flatnonzero(kind[first] == Zone.PROSE)

    resumes_after_cut = start > pages.block_start[first]
    sequel = _sequels(page, prose, resumes_after_cut | ~opens_section[first], heading[last])
    body = _after_headings(pages, heading, first).clip(start, end)
    page_runs, opening = first.searchsorted(pages.page_blocks), _opening_runs(page, prose, len(pages))
    return Runs(*(column.astype(np.int32) for column in (start, body, end, sequel, page_runs, opening)))


def _unbroken_blocks(kind: Ints, block_page: Ints, heading: Mask, begins_part: Mask) -> tuple[Ints, Ints]:
    """The first and last block of each stretch of prose or of link list. Nothing parts a heading from its text."""
    breaks = np.ones(len(kind) + 1, bool)
    breaks[1:-1] = (kind[1:] != kind[:-1]) | (block_page[1:] != block_page[:-1]) | (begins_part[1:] & ~heading[:-1])
    first, last = np.flatnonzero(breaks[:-1]), np.flatnonzero(breaks[1:])
    shown = (kind[first] == Zone.PROSE) | (kind[first] == Zone.LINK_LIST)
    return first[shown], last[shown]


def _sequels(page: Ints, prose: Ints, continues_section: Mask, ends_in_heading: Mask) -> Ints:
    """Prose goes on past menus and link lists, but into another section only from a heading that has no text."""
    this, following = prose[:-1], prose[1:]
    goes_on = (page[this] == page[following]) & (continues_section[following] | ends_in_heading[this])
    sequel = np.full(len(page), -1, np.int32)
    sequel[this[goes_on]] = following[goes_on]
    return sequel


def _after_headings(pages: Pages, heading: Mask, blocks: Ints) -> Ints:
    """From each of the blocks on, where the first that is no heading starts, or else the last of all."""
    text_blocks = np.append(np.flatnonzero(~heading), [len(heading) - 1])
    return pages.block_start[text_blocks[text_blocks[:-1].searchsorted(blocks)]]


def _opening_runs(page: Ints, prose: Ints, page_count: int) -> Ints:
    """Each page's first run of prose, or else its first run, or -1."""
    opening = np.full(page_count, -1, np.int32)
    for candidates in (np.arange(len(page)), prose):
        owners, earliest = np.unique(page[candidates], return_index=True)
        opening[owners] = candidates[earliest]
    return opening
