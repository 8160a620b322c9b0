"""How much more does a word count where it is written as it was typed, accents, tones and script included?

`papá` and `papa` are one term in the index. Where the content has both, the places of the one that was typed become a
term of their own, which takes over a share of the weight.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from scova.columns.types import Mask
from scova.index.postings.roles import KIND, ROLES, TextRole
from scova.index.reader.all_segments import AllSegments
from scova.index.reader.terms import SegmentMatches, Term
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot
from scova.index.views.view import View
from scova.query.tree import Compound, Phrase, Text, Word
from scova.search.ranking.term_scores import Weighted, rarity
from scova.search.retrievers.interface import Retrieval
from scova.search.retrievers.words import occurrences
from scova.search.retrievers.words.lookup import Scope
from scova.search.retrievers.words.terms import term_of
from scova.text.fold import as_spelt
from scova.text.tokens import is_ideograph, split_tokens

# The share that is taken over. Accents that were typed are meant, while those left out may be for want of a key.
WITH_ACCENTS, WITHOUT_ACCENTS = 0.4, 0.15

_CONTENT = np.arange(ROLES) & KIND != TextRole.CHROME
_REMEMBERED_WORDS = 1 << 14


def prefer_as_typed(
    request: Retrieval, typed: list[tuple[Text, Scope]], weighted: Weighted, sources: dict[Term, Term]
) -> Weighted:
    """The terms with their new weights, and those added, which `sources` is told of."""
    lookup, weights = request.lookup, dict(weighted)
    spellings_of = request.snapshot.cached(_Spellings).of_word
    parts = ((it, scope) for node, scope in typed for it in (node.parts if isinstance(node, Compound) else (node,)))
    for part, scope in dict.fromkeys(parts):
        spelt = list(map(as_spelt, split_tokens(part.text)))
        if not isinstance(part, Word | Phrase) or len(spelt) != len(part.words):
            continue
        if len(spelt) == 1 and is_ideograph(spelt[0]):
            continue
        spellings = list(map(spellings_of, part.words))
        if all(len(it) < 2 for it in spellings) or not all(map(frozenset.__contains__, spellings, spelt)):
            continue
        folded = lookup.term(part, scope)
        if folded in weights and (own := _as_typed(lookup.index, part, spelt)):
            weight, has_accents = weights[folded], tuple(spelt) != part.words
            share = WITH_ACCENTS if has_accents else WITHOUT_ACCENTS
            weights[folded], sources[own] = (1 - share) * weight, folded
            weights[own] = (
                share * weight * (rarity(lookup.index, own) / rarity(lookup.index, folded) if has_accents else 1)
            )
    return list(weights.items())


class _Spellings:
    """The ways in which each word is spelt, chrome and dead pages included. They only tell where not to look."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.of_word: Callable[[str], frozenset[str]]
        if isinstance(snapshot, View):
            public, private = snapshot.public().cached(_Spellings), snapshot.private_segments
            self.of_word = lambda word: public.of_word(word) | _spellings(private, word)
        else:
            self.of_word = lru_cache(_REMEMBERED_WORDS)(partial(_spellings, snapshot.segments))


def _spellings(segments: tuple[Segment, ...], word: str) -> frozenset[str]:
    held = [(it.positions, number) for it in segments if (number := it.positions.word_number(word)) is not None]
    spellings = frozenset(as_spelt(form) for positions, number in held for form in positions.written_forms(number))
    # The vocabulary has the folded word whether or not any page writes it so.
    is_written = (it.are_written(it.of_words(range(n, n + 1)), partial(_is, word)).any() for it, n in held)
    return spellings if len(spellings) < 2 or any(is_written) else spellings - {word}


def _is(spelt: str, form: str) -> bool:
    return as_spelt(form) == spelt


def _as_typed(index: AllSegments, node: Text, spelt: list[str]) -> Term | None:
    """None unless live content has the node both as typed and otherwise."""
    found = {segment: occurrences.find(segment, node, with_chrome=False) for segment in index.segments}
    is_typed: dict[Segment, Mask] = {}
    for segment, own in found.items():
        are_written = segment.positions.are_written
        is_typed[segment] = np.all([are_written(own.token + at, partial(_is, it)) for at, it in enumerate(spelt)], 0)

    if all(mask.all() for mask in is_typed.values()):
        return None

    def matches(segment: Segment, wanted: bool) -> SegmentMatches:
        tokens = found[segment].token[is_typed[segment] == wanted]
        return SegmentMatches(segment, tokens, len(spelt), None, segment.positions.roles_at(tokens), None)

    typed, others = (term_of(index, partial(matches, wanted=wanted), _CONTENT) for wanted in (True, False))
    return typed if len(typed.pages) and len(others.pages) else None
