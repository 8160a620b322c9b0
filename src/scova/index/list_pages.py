"""Which pages of a segment are lists of other pages, and which of their text do those pages repeat?

A list is a page whose content is mostly teasers. What a listed page says itself is found there, and not on every list
that quotes it. An excerpt in other words, or of a page that is not indexed, stays searchable on the list.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from scova.columns.spans import covered, found_in, group, intern_pairs, mix, offsets_of, ranges, renumbered
from scova.columns.types import Bytes, Ints, Keys, Mask
from scova.index.parsed.body import Body
from scova.index.parsed.facts import Facts
from scova.index.parsed.teasers import Teasers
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


class Quotes(NamedTuple):
    """Per word of some teasers: the teaser's number in its segment, and a key of the word with the next one."""

    teaser: Ints
    pair: Keys


class ListedPages:
    """Which page does each of these teasers present? The one with its URL, or else one with its name as the title.

    Of several with a title it is that with the lowest URL key, whichever way the pages fall into segments.
    """

    def __init__(self, teasers: Iterable[Teasers]) -> None:
        keys = [(np.unique(it.target), np.unique(it.name)) for it in teasers]
        self._by_url, self._by_title = (_Sought(np.unique(np.concatenate(own))) for own in zip(*keys, strict=True))

    def look_in(self, segment: int, facts: Facts, live: Ints) -> None:
        if len(self._by_url.keys):
            pages = live[np.argsort(facts.url_key[live])]
            url_keys = facts.url_key[pages]
            self._by_url.offer(url_keys, segment, pages, url_keys)
            self._by_title.offer(facts.title.hashes()[pages], segment, pages, url_keys)

    def of(self, teasers: Teasers) -> tuple[Ints, Ints]:
        """For each, the segment and the page in it. The page is -1 if there is none."""
        by_url, by_title = self._by_url.found(teasers.target), self._by_title.found(teasers.name)
        segments, pages = np.where(by_url[1] >= 0, by_url, by_title)
        return segments, pages


class _Sought:
    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self._segment, self._page = np.zeros(len(keys), np.int32), np.full(len(keys), -1, np.int32)
        self._url_key = np.full(len(keys), np.iinfo(np.uint64).max, np.uint64)

    def offer(self, keys: Keys, segment: int, pages: Ints, url_keys: Keys) -> None:
        """The pages come in the order of their URL keys."""
        keys, firsts = np.unique(keys, return_index=True)
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        is_better = (self.keys[places] == keys) & (url_keys[firsts] < self._url_key[places])
        places, firsts = places[is_better], firsts[is_better]
        self._segment[places], self._page[places], self._url_key[places] = segment, pages[firsts], url_keys[firsts]

    def found(self, keys: Keys) -> Ints:
        places = self.keys.searchsorted(keys)
        return np.array([self._segment[places], self._page[places]])


def are_repeated(quotes: Quotes, segments: Ints, pages: Ints, body_of: Callable[[int], StoredBody]) -> Mask:
    """Per quoted word: does the listed page say it? `segments` and `pages` are per teaser, as `ListedPages` gives."""
    is_repeated = np.zeros(len(quotes.pair), np.bool_)
    listed = np.flatnonzero(pages[quotes.teaser] >= 0)
    order, offsets = group(segments[quotes.teaser[listed]].astype(np.int32), int(segments.max()) + 1)
    for segment in np.flatnonzero(np.diff(offsets)).tolist():
        asked = listed[order[offsets[segment] : offsets[segment + 1]]]
        page = pages[quotes.teaser[asked]]
        said = _own_words_and_pairs(body_of(segment), np.unique(page))
        is_repeated[asked] = found_in(said, quotes.pair[asked] + mix(page.astype(np.uint64)))
    return is_repeated


def find_lists(body: Body, zones: Bytes, check: Callable[[Quotes], Mask]) -> ListPages:
    """`check` answers as `are_repeated` does, and is asked only if there is a list."""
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
    return ListPages(is_list, *(_repeated(body, listing, check) if len(listing) else (nothing, nothing)))


def _content_before(pages: Pages, zones: Bytes, columns: Iterable[Ints]) -> list[Ints]:
    """How many bytes of content, titles aside, lie before each of these places in the text."""
    sizes = (pages.block_end - pages.block_start) * ((zones != Zone.CHROME.value) & (zones != Zone.TITLE.value))
    totals, counts = offsets_of(sizes), []
    for places in columns:
        block = np.maximum(pages.block_start.searchsorted(places, "right") - 1, 0)
        counts.append(totals[block] + (places - pages.block_start[block]).clip(0, sizes[block]))
    return counts


def _repeated(body: Body, listing: Ints, check: Callable[[Quotes], Mask]) -> tuple[Ints, Ints]:
    """The starts and ends of the blocks of these teasers that their pages repeat."""
    teasers, tokens = body.teasers, body.tokens
    first, last = tokens.start.searchsorted(teasers.start[listing]), tokens.start.searchsorted(teasers.end[listing])
    token, teaser = ranges(first, last - first), np.repeat(np.arange(len(listing)), last - first)
    block = tokens.block_tokens.searchsorted(token, "right") - 1
    piece, firsts = intern_pairs(teaser, block)
    lasts = np.append(firsts, [len(token)])[1:] - 1
    # The last word of a piece begins no pair, so it is looked for alone.
    words = body.word_keys[body.vocabulary.form_word[tokens.form[token]]]
    pairs = _pairs(words)
    pairs[lasts] = words[lasts]

    is_repeated = check(Quotes(listing[teaser], pairs))
    is_gone = np.bincount(piece, is_repeated) >= _MIN_REPEATED_SHARE * np.bincount(piece)
    blocks, owners = block[firsts[is_gone]], listing[teaser[firsts[is_gone]]]
    starts = np.maximum(body.pages.block_start[blocks], teasers.start[owners])
    return starts, np.minimum(body.pages.block_end[blocks], teasers.end[owners])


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
