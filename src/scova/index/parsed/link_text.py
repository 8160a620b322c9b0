"""With which words do other pages link to this one?

Each segment keeps the words of the links on its own pages, sorted by target, so that the words leading to any set of
pages are found by a look-up in each segment of their source.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from scova.columns.compressed import narrowed
from scova.columns.spans import group, hash_spans, intern_keys, intern_pairs, join_shifted, mix, ranges, renumbered
from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys, Mask
from scova.index.parsed.tokens import Tokens
from scova.index.term_keys import word_keys
from scova.pages.links import Links, url_keys
from scova.pages.model import Pages

MAX_TOKENS_PER_LINK = 12


@dataclass(frozen=True, eq=False, repr=False)
class LinkText:
    """Target `t`, a URL key, owns the rows `range(offsets[t], offsets[t + 1])`: one of `word_keys`, and a count."""

    targets: Keys
    offsets: Ints
    word: Ints
    count: Ints
    word_keys: Keys


@dataclass(frozen=True, eq=False, repr=False)
class LinkWords:
    """How often each word stands in links to each page. No pair of page and word comes twice."""

    page: Ints
    word: Ints
    count: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Wordings:
    """The links of one batch, before it is known which of its pages are kept.

    A wording is a target with a text: `target` indexes the URL keys, and its tokens start at `first_token`. Each use
    is one page with one wording, however often the page repeats it. A page's links to itself are left out.
    """

    keys: Keys
    target: Ints
    first_token: Ints
    token_count: Ints
    use_page: Ints
    use_wording: Ints


def find_wordings(pages: Pages, tokens: Tokens, links: Links, page_keys: Keys) -> Wordings:
    keys = url_keys(links.targets)
    link_keys = keys.take(links.target)
    starts, ends = pages.text_start.take(links.element), pages.text_end.take(links.element)
    outward = np.flatnonzero((link_keys != page_keys.take(links.page)) & (ends > starts))
    starts, ends = starts[outward], np.minimum(ends[outward], starts[outward] + 20 * MAX_TOKENS_PER_LINK)
    wording, samples = intern_keys(mix(hash_spans(pages.text, starts, ends) + link_keys[outward]))
    page = links.page[outward].astype(np.int32)
    uses = intern_pairs(page, wording)[1]
    first = tokens.start.searchsorted(starts[samples])
    counts = np.minimum(tokens.start.searchsorted(ends[samples]) - first, MAX_TOKENS_PER_LINK)
    return Wordings(keys, links.target[outward[samples]], first, counts, page[uses], wording[uses])


def build_link_text(
    batches: Sequence[tuple[Wordings, Mask]], token_bases: Ints, token_form: Ints, form_word: Ints, vocabulary: Strings
) -> LinkText:
    """Each batch comes with its kept pages. `token_bases` say where in `token_form` each one's tokens start."""
    wordings = [batch for batch, _ in batches]
    uses = [np.bincount(it.use_wording[kept[it.use_page]], minlength=len(it.target)) for it, kept in batches]
    counts = np.concatenate(uses)
    lengths = np.concatenate([it.token_count for it in wordings]) * (counts > 0)
    firsts = join_shifted([it.first_token for it in wordings], np.diff(token_bases).tolist())
    keys, ranks = np.unique(np.concatenate([it.keys for it in wordings]), return_inverse=True)
    targets = ranks.take(join_shifted([it.target for it in wordings], [len(it.keys) for it in wordings]))

    targets, words = np.repeat(targets, lengths), form_word.take(token_form.take(ranges(firsts, lengths)))
    pair, rows = intern_pairs(targets, words)
    order, offsets = group(targets[rows], len(keys))
    sums = np.bincount(pair, np.repeat(counts, lengths), len(rows)).astype(np.int32)
    word, used = renumbered(words[rows[order]], len(vocabulary))
    used_keys = word_keys(vocabulary.take(used).tolist())
    return LinkText(keys, offsets.astype(np.int32), narrowed(word), narrowed(sums[order]), used_keys)


def incoming_words(page_keys: Keys, own_words: Keys, tables: Iterable[LinkText]) -> LinkWords:
    """Link words for pages with these keys, of those in their own vocabulary, which has the keys `own_words`."""
    by_key, pages_by_key = np.argsort(own_words), np.argsort(page_keys)
    sorted_words, sorted_pages = own_words[by_key], page_keys[pages_by_key]
    found = [np.empty((3, 0), np.int32)]
    for table in tables:
        if not len(table.targets) or not len(own_words):
            continue
        targets = table.targets.searchsorted(sorted_pages)
        linked = np.flatnonzero(table.targets.take(targets, mode="clip") == sorted_pages)
        starts = table.offsets[targets[linked]]
        lengths = table.offsets[targets[linked] + 1] - starts
        rows = ranges(starts, lengths)
        keys = table.word_keys[table.word[rows]]
        words = sorted_words.searchsorted(keys).clip(max=len(by_key) - 1)
        columns = [np.repeat(pages_by_key[linked], lengths), by_key[words], table.count[rows]]
        found.append(np.array(columns, np.int32)[:, sorted_words[words] == keys])
    page, word, count = np.concatenate(found, axis=1)
    pair, firsts = intern_pairs(page, word)
    return LinkWords(page[firsts], word[firsts], np.bincount(pair, count, len(firsts)).astype(np.int32))
