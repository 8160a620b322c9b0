"""With which words do other pages link to this one?

Each segment keeps the words of the links on its own pages, sorted by target, so that the words leading to any set of
pages are found by a look-up in each segment of their source.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from scova.columns.spans import hash_spans, intern_keys, intern_pairs, mix, offsets_of, owners_of, ranges
from scova.columns.types import Ints, Keys
from scova.indexes.tokens import Tokens
from scova.pages.links import Links, url_keys
from scova.pages.model import Pages

MAX_TOKENS_PER_LINK = 12


@dataclass(frozen=True)
class LinkText:
    """Target `t`, a URL key, owns the rows `range(offsets[t], offsets[t + 1])`: a word's number and its count."""

    targets: Keys
    offsets: Ints
    word: Ints
    count: Ints


@dataclass(frozen=True)
class LinkWords:
    """How often each word stands in links to each page. No pair of page and word comes twice."""

    page: Ints
    word: Ints
    count: Ints


def find_link_text(pages: Pages, tokens: Tokens, links: Links, page_keys: Keys) -> LinkText:
    """Its words are forms. A page's links to itself do not count, and the same link twice in a page counts once."""
    keys = url_keys(links.targets)
    link_keys = keys.take(links.target)
    starts, ends = pages.text_start.take(links.element), pages.text_end.take(links.element)
    outward = np.flatnonzero((link_keys != page_keys.take(links.page)) & (ends > starts))
    starts, ends = starts[outward], np.minimum(ends[outward], starts[outward] + 20 * MAX_TOKENS_PER_LINK)
    wording, samples = intern_keys(mix(hash_spans(pages.text, starts, ends) + link_keys[outward]))
    counts = np.bincount(wording[intern_pairs(links.page[outward], wording)[1]], minlength=len(samples))
    first = tokens.start.searchsorted(starts[samples])
    lengths = np.minimum(tokens.start.searchsorted(ends[samples]) - first, MAX_TOKENS_PER_LINK)
    targets = np.repeat(links.target[outward[samples]], lengths)
    return _summed(keys, targets, tokens.form[ranges(first, lengths)], np.repeat(counts, lengths))


def join_link_text(batches: Sequence[LinkText], words: Ints) -> LinkText:
    """`words` replaces the words of all the batches' rows."""
    keys = np.concatenate([batch.targets for batch in batches])
    targets = owners_of(offsets_of(np.concatenate([np.diff(batch.offsets) for batch in batches])))
    return _summed(keys, targets, words, np.concatenate([batch.count for batch in batches]))


def incoming_words(page_keys: Keys, word_keys: Keys, tables: Iterable[tuple[LinkText, Keys]]) -> LinkWords:
    """Link words for pages with these keys, of those in their own vocabulary. Each table comes with its words' keys."""
    by_key, pages_by_key = np.argsort(word_keys), np.argsort(page_keys)
    sorted_words, sorted_pages = word_keys[by_key], page_keys[pages_by_key]
    found = [np.empty((3, 0), np.int32)]
    for table, table_word_keys in tables:
        if not len(table.targets) or not len(word_keys):
            continue
        targets = table.targets.searchsorted(sorted_pages)
        linked = np.flatnonzero(table.targets.take(targets, mode="clip") == sorted_pages)
        starts = table.offsets[targets[linked]]
        lengths = table.offsets[targets[linked] + 1] - starts
        rows = ranges(starts, lengths)
        keys = table_word_keys[table.word[rows]]
        words = sorted_words.searchsorted(keys).clip(max=len(by_key) - 1)
        columns = [np.repeat(pages_by_key[linked], lengths), by_key[words], table.count[rows]]
        found.append(np.array(columns, np.int32)[:, sorted_words[words] == keys])
    page, word, count = np.concatenate(found, axis=1)
    pair, firsts = intern_pairs(page, word)
    return LinkWords(page[firsts], word[firsts], np.bincount(pair, count, len(firsts)).astype(np.int32))


def _summed(keys: Keys, targets: Ints, words: Ints, counts: Ints) -> LinkText:
    """Add up the rows of equal key and word. `targets` index `keys`, which may repeat."""
    sorted_keys, ranks = np.unique(keys, return_inverse=True)
    targets = ranks.take(targets)
    pair, firsts = intern_pairs(targets, words)
    order = np.argsort(targets[firsts], kind="stable")
    offsets = offsets_of(np.bincount(targets[firsts], minlength=len(sorted_keys))).astype(np.int32)
    sums = np.bincount(pair, counts, len(firsts)).astype(np.int32)
    return LinkText(sorted_keys, offsets, words[firsts[order]].astype(np.int32), sums[order])
