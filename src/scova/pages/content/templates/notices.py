"""Which blocks, in a place that is chrome on a site's other pages, say something of this page's own?

A header may hold "This release has been withdrawn" on one page. That text is new, and so is the end of a breadcrumb;
but a breadcrumb is in a *slot*, a kind of block, that has new text on page after page.
"""

from typing import NamedTuple

import numpy as np

from scova.columns.spans import hash_spans, intern_keys, intern_pairs, ranges
from scova.columns.types import Ints, Keys, Mask
from scova.pages.content.templates.evidence import SEPARATOR_BYTES
from scova.pages.content.templates.parts import chain
from scova.pages.content.templates.survey import Survey, among, pages_with
from scova.pages.model import Zone

# Less text than this is a mark, or beside links a label.
_WORD_BYTES, _PHRASE_BYTES = SEPARATOR_BYTES + 1, 16
_WIDE_SEPARATOR_BYTES = 2 * SEPARATOR_BYTES  # With no-break spaces around it.


class Usual(NamedTuple):
    """What a group's chrome has besides links, as sorted hashes."""

    texts: tuple[int, ...] = ()
    # Slots whose text changes from page to page: in one block of a page at most, and in any number.
    single_slots: tuple[int, ...] = ()
    open_slots: tuple[int, ...] = ()


class _Lines(NamedTuple):
    """Blocks with words outside links. `slots` has a row by tags, classes and ids, and a row by tags alone."""

    blocks: Ints
    page: Ints
    text: Keys
    slots: Keys


def learn_usual(survey: Survey, chrome: Mask, several_pages: float) -> Usual:
    lines = _lines(survey, np.flatnonzero(chrome & (survey.sizes - survey.link_bytes >= _WORD_BYTES)))
    is_new = _spread(lines.text, lines.page) < several_pages
    texts, single_slots, open_slots = set(lines.text[~is_new].tolist()), set(), set()
    unexplained = is_new
    # Tags alone serve where the classes or ids differ from page to page too.
    for slots in lines.slots:
        changing = np.zeros(len(slots), np.bool_)
        changing[unexplained] = _spread(slots[unexplained], lines.page[unexplained]) > several_pages
        crowded = changing & is_new
        crowded[crowded] = _shares_slot(slots[crowded], lines.page[crowded])
        crowded[crowded] = _spread(slots[crowded], lines.page[crowded]) >= several_pages
        open_slots.update(slots[crowded].tolist())
        single_slots.update(slots[changing].tolist())
        unexplained = unexplained & ~changing
    return Usual(tuple(sorted(texts)), tuple(sorted(single_slots - open_slots)), tuple(sorted(open_slots)))


def find_notices(survey: Survey, chrome: Mask, usual: Usual) -> Ints:
    """Those of the chrome's blocks that are content after all."""
    blocks = np.flatnonzero(chrome)
    links = survey.link_counts.take(blocks)
    plain = survey.sizes.take(blocks) - survey.link_bytes.take(blocks) - SEPARATOR_BYTES * links
    lines = _lines(survey, blocks[plain >= np.where(links > 0, _PHRASE_BYTES, _WORD_BYTES)])
    is_new = ~among(lines.text, np.array(usual.texts, np.uint64))
    unexplained = is_new
    for slots in lines.slots:
        changing = among(slots, np.array(usual.single_slots, np.uint64)) & unexplained
        changing[changing] = ~_shares_slot(slots[changing], lines.page[changing])
        unexplained = unexplained & ~changing & ~among(slots, np.array(usual.open_slots, np.uint64))
    found = zip(lines.blocks[unexplained].tolist(), lines.page[unexplained].tolist(), strict=True)
    return np.array([block for block, page in found if not _repeats_title(survey, block, page)], np.int64)


def menus_in(survey: Survey, notices: Ints) -> Ints:
    """The text ranges of the links in those notices that share a block with a menu: a row of starts and one of ends."""
    return _links(survey, notices[survey.link_counts.take(notices) >= 2])


def _links(survey: Survey, blocks: Ints) -> Ints:
    """The text ranges of the links that start in these blocks, cut at the block's end."""
    pages = survey.pages
    first, last = (survey.link_starts.searchsorted(edge.take(blocks)) for edge in (pages.block_start, pages.block_end))
    links = survey.link_elements.take(ranges(first, last - first))
    ends = np.minimum(pages.text_end.take(links), np.repeat(pages.block_end.take(blocks), last - first))
    return np.stack([pages.text_start.take(links), ends]).astype(np.int64)


def _unlinked_text(survey: Survey, blocks: Ints) -> Keys:
    """Per block: a hash of what it says between its links, separators aside."""
    pages, (link_starts, link_ends) = survey.pages, _links(survey, blocks)
    block_starts = pages.block_start.take(blocks)
    starts = np.sort(np.append(block_starts, link_ends))
    ends = np.sort(np.append(link_starts, pages.block_end.take(blocks)))
    owner, hashes = block_starts.searchsorted(starts, "right") - 1, np.zeros(len(blocks), np.uint64)
    is_worded = (ends - starts > _WIDE_SEPARATOR_BYTES) | (ends - starts == survey.sizes.take(blocks.take(owner)))
    np.add.at(hashes, owner[is_worded], hash_spans(pages.text, starts[is_worded], ends[is_worded]))
    return hashes


def _lines(survey: Survey, blocks: Ints) -> _Lines:
    pages, has_links = survey.pages, (survey.link_counts.take(blocks) > 0).astype(np.uint64)
    element = pages.block_element.take(blocks)
    openings = pages.opening.take(np.stack([element, pages.parent.take(element)]))
    tags, names = pages.tag_names.hashes().take(pages.opening_tag.take(openings)), survey.names.take(openings)
    by_tags = chain(chain(tags[0], tags[1]), has_links)
    return _Lines(
        blocks,
        pages.page_blocks.searchsorted(blocks, "right") - 1,
        _unlinked_text(survey, blocks),
        np.stack([chain(chain(by_tags, names[0]), names[1]), by_tags]),
    )


def _spread(keys: Keys, page: Ints) -> Ints:
    """Per key: on how many pages it occurs."""
    groups = intern_keys(keys)[0]
    return pages_with(groups, page).take(groups)


def _shares_slot(slots: Keys, page: Ints) -> Mask:
    """Per line: does its page have another in the same slot?"""
    pairs = intern_pairs(intern_keys(slots)[0], page)[0]
    return np.bincount(pairs).take(pairs) > 1


def _repeats_title(survey: Survey, block: int, page: int) -> bool:
    pages, first = survey.pages, survey.pages.page_blocks.item(page)
    title, text = (pages.text_between(pages.block_start[at], pages.block_end[at]) for at in (first, block))
    return survey.zones.item(first) == Zone.TITLE and text in title
