"""Which pages of a segment are lists of other pages, and which of their text do those pages repeat?

A list is a page whose content is mostly teasers. What a listed page says itself is found there, and not on every list
that quotes it. An excerpt in other words, or of a page that is not indexed, stays searchable on the list.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scova.columns.spans import covered, found_in, intern_pairs, mix, offsets_of, ranges, renumbered
from scova.columns.types import Bytes, Ints, Keys, Mask
from scova.index.parsed.body import Body
from scova.index.stored.body import StoredBody
from scova.index.term_keys import word_keys
from scova.pages.model import Pages, Zone

_MIN_TEASER_SHARE = 0.5
# A list from A to Z is one even with a single entry, if it says no more than this besides.
_MAX_PREFACE_BYTES = 400
# Of a block's pairs of words. An excerpt may join paragraphs, and end in "Read more".
_MIN_REPEATED_SHARE = 0.7


class ListPages(NamedTuple):
    """Per page: is it a list? And the sorted ranges of their text that the listed pages repeat."""

    is_list: Mask
    repeated_start: Ints
    repeated_end: Ints


def find_lists(body: Body, zones: Bytes, bodies: Iterable[StoredBody]) -> ListPages:
    """The listed pages are looked for in `bodies`, which are read only if there is a list."""
    pages, teasers = body.pages, body.teasers
    is_list, nothing = np.zeros(len(pages), np.bool_), np.empty(0, np.int32)
    if not len(teasers.start):
        return ListPages(is_list, nothing, nothing)
    bounds = teasers.start, teasers.end, pages.page_text[:-1], pages.page_text[1:]
    starts, ends, page_starts, page_ends = _content_before(pages, zones, bounds)
    page = pages.page_text.searchsorted(teasers.start, "right") - 1
    teased, content = np.bincount(page, ends - starts, len(pages)), page_ends - page_starts
    is_list = teased > _MIN_TEASER_SHARE * content
    lettered = page[teasers.under_letter & (ends > starts)]
    is_list[lettered] |= (content - teased)[lettered] <= _MAX_PREFACE_BYTES
    listing = np.flatnonzero(is_list[page] & (ends > starts))
    return ListPages(is_list, *(_repeated(body, listing, bodies) if len(listing) else (nothing, nothing)))


def _content_before(pages: Pages, zones: Bytes, columns: Iterable[Ints]) -> list[Ints]:
    """How many bytes of content, titles aside, lie before each of these places in the text."""
    sizes = (pages.block_end - pages.block_start) * ((zones != Zone.CHROME.value) & (zones != Zone.TITLE.value))
    totals, counts = offsets_of(sizes), []
    for places in columns:
        block = np.maximum(pages.block_start.searchsorted(places, "right") - 1, 0)
        counts.append(totals[block] + (places - pages.block_start[block]).clip(0, sizes[block]))
    return counts


def _repeated(body: Body, listing: Ints, bodies: Iterable[StoredBody]) -> tuple[Ints, Ints]:
    """The starts and ends of the blocks of these teasers that their pages repeat."""
    teasers, tokens = body.teasers, body.tokens
    first, last = tokens.start.searchsorted(teasers.start[listing]), tokens.start.searchsorted(teasers.end[listing])
    token, teaser = ranges(first, last - first), np.repeat(np.arange(len(listing)), last - first)
    block = tokens.block_tokens.searchsorted(token, "right") - 1
    piece, firsts = intern_pairs(teaser, block)
    lasts = np.append(firsts, len(token))[1:] - 1
    # The last word of a piece begins no pair, so it is looked for alone.
    words = body.word_keys[body.vocabulary.form_word[tokens.form[token]]]
    pairs = _pairs(words)
    pairs[lasts] = words[lasts]

    is_repeated = np.zeros(len(token), np.bool_)
    for other in bodies:
        page = _pages_with(other.facts.url_key, teasers.target[listing])
        page = np.where(page < 0, _pages_with(other.facts.title.hashes(), teasers.name[listing]), page)
        if not len(asked := np.flatnonzero(page[teaser] >= 0)):
            continue
        said = _own_words_and_pairs(other, np.unique(page[page >= 0]))
        is_repeated[asked] |= found_in(said, pairs[asked] + mix(page[teaser[asked]].astype(np.uint64)))
    is_gone = np.bincount(piece, is_repeated) >= _MIN_REPEATED_SHARE * np.bincount(piece)
    blocks, owners = block[firsts[is_gone]], listing[teaser[firsts[is_gone]]]
    starts = np.maximum(body.pages.block_start[blocks], teasers.start[owners])
    return starts, np.minimum(body.pages.block_end[blocks], teasers.end[owners])


def _pages_with(page_keys: Keys, wanted: Keys) -> Ints:
    """For each wanted key, the last page that has it, or -1."""
    order = page_keys.argsort(kind="stable")
    page = order.take(page_keys[order].searchsorted(wanted, "right") - 1)
    return np.where(page_keys[page] == wanted, page, -1)


def _own_words_and_pairs(body: StoredBody, pages: Ints) -> Keys:
    """Sorted, each mixed with its page's number. Teasers are left out, or two lists could each yield to the other."""
    first, counts = body.page_tokens[pages], np.diff(body.page_tokens)[pages]
    token, owner = ranges(first, counts), np.repeat(mix(pages.astype(np.uint64)), counts)
    starts, teasers = body.text.ends(token) - body.text.lengths(token), body.teasers.value
    is_own = teasers.start.searchsorted(starts, "right") == teasers.end.searchsorted(starts, "right")
    numbers, used = renumbered(body.words_at(token), len(body.vocabulary))
    words = word_keys(body.vocabulary.words.take(used).tolist()).take(numbers)
    return np.sort(np.concatenate([(words + owner)[is_own], (_pairs(words) + owner)[is_own]]))


def _pairs(words: Keys) -> Keys:
    return mix(words.copy()) ^ np.roll(words, -1)


def without_teasers(body: Body, is_list: Mask, roles: Bytes) -> Bytes:
    """The roles that give pages their meaning. Unlike what is repeated, they depend on no other segment."""
    teasers, starts = body.teasers, body.tokens.start
    listing = is_list[body.pages.page_text.searchsorted(teasers.start, "right") - 1]
    if not listing.any():
        return roles
    first, last = starts.searchsorted(teasers.start[listing]), starts.searchsorted(teasers.end[listing])
    return roles * ~covered(first, last, len(roles))
