"""How well does each matching page answer the query, term by term?

A term's score is BM25 over its weighted mentions, plus the prominence that the index stored for it: title, heading,
definition and incoming links. `nearness` then adds what depends on where the terms stand.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import log
from typing import Protocol

import numpy as np

from scova.columns.types import Floats, Ints
from scova.index.reader.all_segments import AllSegments
from scova.index.reader.terms import Term
from scova.index.snapshot import Snapshot
from scova.query.tree import Compound, Phrase, Text, Wildcard, Word
from scova.search.retrievers.words.lookup import Area, Lookup, Scope
from scova.search.retrievers.words.page_sets import shared
from scova.search.rewriting.fillers import SiteFillers
from scova.text.tokens import is_ideograph

# BM25's two constants: how soon more mentions stop counting, and how much a long page dilutes them.
SATURATION = 1.0
LENGTH_EFFECT = 0.6

# The share of its score that a page keeps if it has only other forms of the word.
OTHER_FORM = 0.8
# What counts besides a word or phrase as typed: the words of a phrase, where it must match and where it need not;
# two words run together, as `HashMap` for `hash map`; and Chinese or Japanese characters, pairs and words.
WORD_OF_PHRASE = 0.1
WORD_OF_LOOSE_PHRASE = 0.7
LOOSE_PHRASE = 0.3
RUN_TOGETHER = 0.7
CHARACTER = 0.7
PAIR = 0.4
PAIR_AS_WORD = 0.2
LONG_WORD = 0.3
# What `format` in `String.format` counts again on a page whose title names `String`.
MEMBER = 1.0
# What `how` counts beside other words.
QUESTION_WORD = 0.2

_MAX_WORDS_RUN_TOGETHER = 4
_BY_FORM = np.array((OTHER_FORM, 1.0))
# A term is scored on all its pages when one in so many is wanted, and is dense if one page in so many has it.
_WORTH_KEEPING, _DENSE = 16, 8

Weighted = list[tuple[Term, float]]


def rarity(index: AllSegments, term: Term) -> float:
    pages = len(term.pages)
    return log(1 + (index.live_count - pages + 0.5) / (pages + 0.5))


def share_of(site: SiteFillers, node: Text, term: Term) -> float:
    """How much of its rarity counts for a term. Pages seldom ask, so a word that does would count most."""
    return QUESTION_WORD if node.words in site.asking and site.is_filler(node.words, term.pages) else 1.0


def members_of_titles(lookup: Lookup, sought: list[tuple[Text, Scope]]) -> list[tuple[Term, Term]]:
    """For each name like `String.format`: `format` on the pages with `String` in their title, and on all pages."""
    members = []
    for node, scope in sought:
        if isinstance(node, Compound) and scope is Area.CONTENT and node.text.isascii():
            owners, member = lookup.term(node.parts[-2], Area.TITLE).pages, lookup.term(node.parts[-1], scope)
            owned = shared(member.pages, owners, lookup.index.size)
            if len(owned):
                members.append((member.take(owned), member))
    return members


def weighted_terms(site: SiteFillers, lookup: Lookup, sought: list[tuple[Text, Scope]], loose: bool) -> Weighted:
    """Every term that counts towards the score, once, with its weight."""
    index = lookup.index
    weights: dict[Term, float] = {}

    def add(term: Term, weight: float) -> None:
        if len(term.pages) and weight > weights.get(term, 0):
            weights[term] = weight

    for node, scope in sought:
        if isinstance(node, Word) and node.word.isascii():
            add(term := lookup.term(node, scope), share_of(site, node, term))
            continue
        for part in node.parts if isinstance(node, Compound) else (node,):
            add(term := lookup.term(part, scope), _weight_of(part, loose) * (asked := share_of(site, part, term)))
            if len(part.words) > 1 and not isinstance(part, Wildcard) and not _is_quoted_text(part):
                share = WORD_OF_LOOSE_PHRASE if loose else WORD_OF_PHRASE
                for word in part.words:
                    add(lookup.word(word), asked * (CHARACTER if is_ideograph(word) else share))
        for first, second in pairwise(node.words):
            if is_ideograph(first) and is_ideograph(second):
                add(lookup.pair(first, second), PAIR * (QUESTION_WORD if (first, second) in site.asking else 1))
    if 1 < len(sought) <= _MAX_WORDS_RUN_TOGETHER:
        words = [node.word for node, scope in sought if isinstance(node, Word) and scope is Area.CONTENT]
        for joined in dict.fromkeys([*map("".join, pairwise(words)), "".join(words)] if len(words) > 1 else ()):
            add(lookup.word(joined), RUN_TOGETHER)
    return [(term, weight * rarity(index, term)) for term, weight in weights.items()]


class Dilution(Protocol):
    """How much each page's length dilutes its mentions."""

    def take(self, pages: Ints, /) -> Floats: ...


@dataclass(slots=True)
class _DilutionWhenAsked:
    """For a view, whose mean length is its own, and which may serve just one query."""

    lengths: Ints
    least: float
    per_token: float

    def take(self, pages: Ints, /) -> Floats:
        dilution: Floats = self.lengths.take(pages) * self.per_token
        dilution += self.least
        return dilution


def length_dilution(snapshot: Snapshot, saturation: float = SATURATION, effect: float = LENGTH_EFFECT) -> Dilution:
    """Get it with `snapshot.cached(length_dilution)`."""
    index = snapshot.cached(AllSegments)
    average = max(index.live_length, 1) / max(index.live_count, 1)
    least, per_token = saturation * (1 - effect), saturation * effect / average
    return _DilutionWhenAsked(index.lengths, least, per_token) if index.parts else index.lengths * per_token + least


def score(index: AllSegments, dilution: Dilution, terms: Weighted, pages: Ints) -> Floats:
    """A score for each of the sorted pages. `dilution` is that of all pages."""
    scores = index.tie_break.take(pages)
    for term, weight in terms:
        own = _kept_scores(index, dilution, term) if _WORTH_KEEPING * len(pages) > len(term.pages) else term.scores
        if own is not None and len(own) == index.size:
            scores += weight * own.take(pages)
            continue
        held = None if term.pages is pages else shared(term.pages, pages, index.size)
        if own is None:
            own = _term_scores(term.impacts(held), dilution.take(pages if held is None else term.pages.take(held)))
        elif held is not None:
            own = own.take(held)
        if len(own) == len(pages):
            scores += weight * own
        elif len(own):
            scores[shared(pages, term.pages, index.size)] += weight * own
    return scores


def _kept_scores(index: AllSegments, dilution: Dilution, term: Term) -> Floats:
    """They last as long as the term is among the recent ones. Those for every page spare all searching of lists."""
    if term.scores is None:
        own = _term_scores(term.impacts(), dilution.take(term.pages))
        if _DENSE * len(own) > index.size:
            own, sparse = np.zeros(index.size), own
            own[term.pages] = sparse
        term.scores = own
    return term.scores


def shares(index: AllSegments, dilution: Dilution, terms: Weighted, total: float) -> Floats:
    """Two rows with a number for every page: its mentions and its prominence.

    Each is a share of the query's `total` weight, so that it means the same for any query.
    """
    sums = np.zeros((2, index.size))
    for term, weight in terms:
        pages, (mentions, prominence, as_typed) = term.pages, term.impacts()
        worth = np.array((weight * OTHER_FORM / total, weight / total)).take(as_typed, mode="clip")
        sums[0][pages] += worth * mentions / (mentions + dilution.take(pages))
        sums[1][pages] += worth * prominence
    return sums


def _is_quoted_text(part: Text) -> bool:
    return isinstance(part, Phrase) and part.quoted and not is_ideograph(part.words[0])


def _weight_of(part: Text, loose: bool) -> float:
    words = part.words
    if words and all(map(is_ideograph, words)):
        return CHARACTER if len(words) == 1 else PAIR + PAIR_AS_WORD if len(words) == 2 else LONG_WORD
    return LOOSE_PHRASE if loose and len(words) > 1 else 1.0


def _term_scores(impacts: tuple[Floats, Floats, Ints], dilution: Floats) -> Floats:
    mentions, prominence, as_typed = impacts
    scores = dilution + mentions
    np.divide(mentions, scores, scores)
    scores += prominence
    scores *= _BY_FORM.take(as_typed, mode="clip")
    return scores
