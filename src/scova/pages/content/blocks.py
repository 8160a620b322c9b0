"""What kind of text is each block: a title, a heading, prose or part of a list of links?"""

from dataclasses import replace

import numpy as np

from scova.columns.spans import offsets_of
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints, Mask
from scova.pages.model import Pages, Zone

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LINK_SHARE = 0.7
_LINKS_IN_A_LINE, _TERMS_IN_A_LIST = 3, 4
_ORNAMENTS = frozenset("|¦│┊┆｜·•¶»«›‹【】")
_MAY_BE_ORNAMENT = np.isin(np.arange(256), [mark.encode()[0] for mark in _ORNAMENTS])
_SENTENCE_END = np.zeros(256, np.bool_)
_SENTENCE_END[[mark.encode()[-1] for mark in '.?!"。？！”']] = True


def blocks_within(pages: Pages, elements: Ints | slice) -> tuple[Ints, Ints]:
    """The range of blocks that lie wholly in each element; `last <= first` where there are none."""
    first = pages.block_start.searchsorted(pages.text_start[elements])
    return first, pages.block_end.searchsorted(pages.text_end[elements], "right")


def link_cover(pages: Pages, links: Ints) -> tuple[Ints, Ints]:
    """Per block: its bytes inside these elements, and how many of them start in it."""
    starts, ends = pages.text_start.take(links), pages.text_end.take(links)
    ends = np.maximum.accumulate(np.append([0], ends))
    starts = np.maximum(starts, ends[:-1])
    edges = np.append(pages.block_start, [len(pages.text)])
    started = starts.searchsorted(edges)
    before = offsets_of(ends[1:] - starts).take(started) - np.maximum(ends.take(started) - edges, 0)
    return np.minimum(before[1:] - before[:-1], pages.block_end - pages.block_start), started[1:] - started[:-1]


def ends_sentence(pages: Pages) -> Mask:
    """Per block. Only the last byte is read, so a few ideographs pass for the marks that end in the same byte."""
    return _SENTENCE_END.take(pages.text.take(pages.block_end - 1))


def title_blocks(pages: Pages) -> Ints:
    """The block of each page's title, for the pages that have one."""
    first, last = blocks_within(pages, pages.titles())
    titles = first[last > first]
    is_first = np.ones(len(titles), np.bool_)
    page = pages.page_blocks.searchsorted(titles, "right")
    is_first[1:] = page[1:] != page[:-1]
    return titles[is_first]


def zones_of(pages: Pages, link_bytes: Ints, link_counts: Ints) -> Bytes:
    """The zone that each block has if it is content. A lone link between paragraphs is prose."""
    openings = pages.opening.take(pages.block_element)
    heading = pages.openings_named(HEADING_TAGS).take(openings)
    linked = link_bytes >= _LINK_SHARE * (pages.block_end - pages.block_start)
    # A term that is a link is prose, but a long run of them with no definition between is a table of contents.
    terms = np.flatnonzero(linked & pages.openings_named(["dt"]).take(openings))
    if len(terms):
        runs = (np.diff(terms + pages.page_blocks.searchsorted(terms, "right"), prepend=-1) != 1).cumsum()
        linked[terms] = np.bincount(runs).take(runs) >= _TERMS_IN_A_LIST
    pair = linked[1:] & linked[:-1]
    pair[pages.page_blocks[(pages.page_blocks > 0) & (pages.page_blocks < len(linked))] - 1] = False
    listed = linked & (link_counts >= _LINKS_IN_A_LINE)
    listed[1:] |= pair
    listed[:-1] |= pair
    zones = np.full(len(openings), Zone.PROSE, np.uint8)
    zones[listed] = Zone.LINK_LIST
    zones[heading] = Zone.HEADING
    zones[title_blocks(pages)] = Zone.TITLE
    return zones


def ornaments(pages: Pages) -> Mask:
    """Per block: is it only a separator, such as `|` or `»`? Operators such as `->` are text."""
    sizes = pages.block_end - pages.block_start
    short = np.flatnonzero(sizes <= 3)
    found = np.zeros(len(sizes), np.bool_)
    short = short[_MAY_BE_ORNAMENT.take(pages.text.take(pages.block_start.take(short)))]
    if not len(short):
        return found
    short = short[[pages.text_between(pages.block_start[it], pages.block_end[it]) in _ORNAMENTS for it in short]]
    # A table of operators has cells that hold just `|`.
    found[short] = ~pages.openings_named(["td", "dt", "pre", "p"])[pages.opening[pages.block_element[short]]]
    return found


def one_page(pages: Pages, page: int) -> Pages:
    """A page of a batch, as if it had been parsed alone but for its hidden ranges and notes."""
    if len(pages) == 1:
        return pages
    text, elements, blocks = (
        slice(*offsets[page : page + 2]) for offsets in (pages.page_text, pages.page_elements, pages.page_blocks)
    )
    used, opening = np.unique(pages.opening[elements], return_inverse=True)
    return replace(
        pages,
        text=pages.text[text],
        page_text=np.array([0, text.stop - text.start]),
        page_elements=np.array([0, elements.stop - elements.start]),
        page_blocks=np.array([0, blocks.stop - blocks.start]),
        opening=opening,
        parent=np.maximum(pages.parent[elements] - elements.start, -1),
        end=pages.end[elements] - elements.start,
        text_start=pages.text_start[elements] - text.start,
        text_end=pages.text_end[elements] - text.start,
        openings=pages.openings.take(used),
        opening_tag=pages.opening_tag.take(used),
        block_start=pages.block_start[blocks] - text.start,
        block_end=pages.block_end[blocks] - text.start,
        block_element=pages.block_element[blocks] - elements.start,
        hidden_start=pages.hidden_start[:0],
        hidden_end=pages.hidden_end[:0],
        encodings=Strings.of([pages.encodings[page]]),
    )
