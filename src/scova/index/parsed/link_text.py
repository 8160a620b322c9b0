"""With which words do other pages link to this one?

Each segment keeps the words of the links on its own pages, sorted by target. `indexing.crossings` takes them to the
segments that have those targets.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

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

# A word's key, a page that is linked with it, and how often.
LINK_ROW = np.dtype([("word", "<u8"), ("page", "<i4"), ("count", "<i4")])
LinkRows: TypeAlias = np.ndarray[Any, np.dtype[np.void]]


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


def links_to(sorted_pages: Keys, table: LinkText, are_wanted: Callable[[Ints], Mask] | None = None) -> LinkRows:
    """A row's page is a place in `sorted_pages`. `are_wanted` chooses among such places."""
    places, targets = shared_places(sorted_pages, table.targets)
    if are_wanted:
        wanted = are_wanted(places)
        places, targets = places[wanted], targets[wanted]
    starts = table.offsets[targets]
    lengths = table.offsets[targets + 1] - starts
    chosen = ranges(starts, lengths)
    rows = np.empty(len(chosen), LINK_ROW)
    rows["word"], rows["count"] = table.word_keys[table.word[chosen]], table.count[chosen]
    rows["page"] = np.repeat(places, lengths)
    return rows


def shared_places(one: Keys, other: Keys) -> tuple[Ints, Ints]:
    """Where each of these sorted arrays has the keys that both have. It costs a look-up for each key of the shorter."""
    if len(one) > len(other):
        return shared_places(other, one)[::-1]
    places = other.searchsorted(one)
    found = np.flatnonzero(other.take(places, mode="clip") == one)
    return found, places[found]


def incoming_words(page_keys: Keys, live: Ints, own_words: Keys, own: LinkText, from_others: LinkRows) -> LinkWords:
    """For the `live` pages of a segment, and only the words of its own vocabulary, which has the keys `own_words`."""
    by_key, pages_by_key = np.argsort(own_words), live[np.argsort(page_keys[live])]
    rows = links_to(page_keys[pages_by_key], own)
    rows["page"] = pages_by_key[rows["page"]]
    rows = np.concatenate([rows, from_others])[: None if len(own_words) else 0]
    words = by_key.take(own_words[by_key].searchsorted(rows["word"]), mode="clip").astype(np.int32)
    is_own = own_words[words] == rows["word"]
    page, word = rows["page"][is_own], words[is_own]
    pair, firsts = intern_pairs(page, word)
    return LinkWords(page[firsts], word[firsts], np.bincount(pair, rows["count"][is_own], len(firsts)).astype(np.int32))
