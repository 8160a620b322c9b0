"""Which links do something with the page, as those to edit, share, answer or leave it do?"""

import re

import numpy as np

from scova.columns.spans import ranges
from scova.columns.types import Ints
from scova.pages.content.blocks import blocks_within
from scova.pages.content.inner.markup import (
    NO_TEXT,
    block_at,
    is_among,
    is_named,
    says,
    text_of_blocks,
    text_of_elements,
    under_heading,
)
from scova.pages.content.templates.evidence import LABEL_BYTES, SEPARATOR_BYTES
from scova.pages.content.templates.survey import Survey
from scova.pages.model import Pages, Zone

# A wiki's link to a missing page also leads to its editor, but is a word of the text.
_EDITS_OR_ANSWERS = re.compile(
    r' href="(?![^"]*redlink)[^"]*(?:[?;](?:(?:ve)?action|do)=edit\b|[?;]replyto\w*=|/edit/[^"]+\.(?:mdx?|rst|adoc)")'
)
_MAY_EDIT = re.compile(r' href="[^"]*(?:[/=]edit\b|[?;]replyto)')
_EDIT_WORDS = re.compile(r"\W*edit(?: (?:this page|page|source))?(?: on \w+)?\W*", re.I)
_SHARES = re.compile(
    r' href="(?:mailto:\?|[^"]*[?;]share=[a-z]|[^"?]*\b(?:share|intent|submit|send|pin/create)[^"?]*\?[^"]*=http)'
)
_SKIPS = re.compile(r'^(?=.* href="#).* class="[^"]*\b(?:skip|jump)-?link')
_TURNS_PAGE = re.compile(r' rel="(?:prev|previous|next)"')
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_MAX_ROW_BYTES, _MAX_PAGER_BYTES = 200, 400
_LEVELS = 5


def find_edit_links(survey: Survey, links: Ints) -> Ints:
    """Those of the links that edit or answer, alone in a block or after a heading's words. In a sentence they stay."""
    if not len(links := links[says(survey.pages, links, _MAY_EDIT)]):
        return NO_TEXT
    pages, blocks = survey.pages, block_at(survey.pages, links)
    plain = survey.sizes.take(blocks) - survey.link_bytes.take(blocks)
    is_heading = survey.zones.take(blocks) == Zone.HEADING
    wanted = (plain <= SEPARATOR_BYTES * survey.link_counts.take(blocks)) & ~is_heading
    wanted |= is_heading & (pages.text_start.take(links) > pages.block_start.take(blocks))
    links, blocks = links[wanted], blocks[wanted]
    found = says(pages, links, _EDITS_OR_ANSWERS)
    unsure = ~found
    found[unsure] = [
        bool(_EDIT_WORDS.fullmatch(pages.text_between(*it))) for it in text_of_elements(pages, links[unsure]).T
    ]
    return _with_brackets(pages, text_of_elements(pages, links[found]), text_of_blocks(pages, blocks[found]))


def _with_brackets(pages: Pages, stretches: Ints, limits: Ints) -> Ints:
    starts, ends = stretches.clip(*limits)
    for _ in range(SEPARATOR_BYTES):
        starts -= (starts > limits[0]) & is_among(pages, starts - 1, b"[( |")
        ends += (ends < limits[1]) & is_among(pages, ends, b"]) |")
    return np.stack([starts, ends])


def find_share_rows(survey: Survey, links: Ints, values: Ints) -> Ints:
    """The widest element around a link to share that holds a label at most, and links that are mostly such.

    `values` are the elements with the page's date, author and tags, which may stand in one line with those links.
    """
    pages = survey.pages
    if not len(sharing := links[says(pages, links, _SHARES)]):
        return NO_TEXT
    around, found = sharing, [NO_TEXT]
    for _ in range(_LEVELS):
        if not len(around):
            break
        around = np.unique(pages.parent.take(around))
        first, last = blocks_within(pages, around)
        last = np.maximum(first, last)
        size, edges = survey.size.within(first, last), np.stack([around, pages.end.take(around)])
        shares, every, own = (
            np.subtract(*it.searchsorted(edges[::-1])) for it in (sharing, survey.link_elements, values)
        )
        is_row = (size <= _MAX_ROW_BYTES) & (survey.statements.within(first, last) == 0) & (2 * shares >= every)
        is_row &= size - survey.linked.within(first, last) <= LABEL_BYTES + SEPARATOR_BYTES * every
        is_row &= (own == 0) & ~is_named(pages, around, "html", "body", "main", "article")
        is_row[is_row] = [not _YEAR.search(pages.text_between(*it)) for it in text_of_elements(pages, around[is_row]).T]
        around, first, last = around[is_row], first[is_row], last[is_row]
        # Past the first element with a label, more words would be the page's own.
        filled = last > first
        found.append(np.stack([pages.block_start.take(first[filled]), pages.block_end.take(last[filled] - 1)]))
        labels = survey.size.within(first, last) - survey.linked.within(first, last)
        around = around[labels <= SEPARATOR_BYTES * every[is_row]]
    return np.concatenate(found, 1)


def find_skip_links(survey: Survey) -> Ints:
    """Links just under the heading that let a keyboard jump over the menus."""
    pages, blocks = survey.pages, under_heading(survey)
    blocks = blocks[survey.link_counts.take(blocks) > 0]
    if not len(blocks):
        return NO_TEXT
    first, counts = survey.link_starts.searchsorted(pages.block_start.take(blocks)), survey.link_counts.take(blocks)
    links = survey.link_elements.take(ranges(first, counts), mode="clip")
    found = says(pages, links, _SKIPS)
    return _with_brackets(
        pages, text_of_elements(pages, links[found]), text_of_blocks(pages, np.repeat(blocks, counts)[found])
    )


def find_pagers(survey: Survey, links: Ints) -> Ints:
    """A small `nav` with a link to the previous or next page. `links` are those that have a `rel`."""
    pages = survey.pages
    turning = links[says(pages, links, _TURNS_PAGE)]
    if not len(turning):
        return NO_TEXT
    navs = pages.elements_named(["nav"])
    navs = navs[turning.searchsorted(navs) < turning.searchsorted(pages.end.take(navs))]
    first, last = blocks_within(pages, navs)
    last = np.maximum(first, last)
    is_pager = (survey.size.within(first, last) <= _MAX_PAGER_BYTES) & (survey.h1s.within(first, last) == 0)
    return text_of_elements(pages, navs[is_pager])
