"""How are keywords scored on a site that is not in English?

The vectors know little of it, so the words must say more. The weights were fitted on every other query of the `help`
sets of `bench/`.
"""

import numpy as np

from scova.columns.types import Floats
from scova.index.reader.all_segments import AllSegments
from scova.index.snapshot import Snapshot
from scova.query.tree import Wildcard, Word
from scova.search.ranking import profiles, term_scores
from scova.search.ranking.term_scores import Weighted
from scova.search.retrievers.interface import Retrieval
from scova.search.retrievers.words.lookup import Area, Lookup
from scova.search.rewriting.fillers import SiteFillers
from scova.search.rewriting.plain import PlainQuery
from scova.text.stems import RICHLY_INFLECTED, stem, stem_language

SATURATION, LENGTH_EFFECT = 2.0, 0.4
# What the words that begin with the same few letters count. They add to a score, but make no hit.
KIN, _KIN_LETTERS = 0.5, 5
# What a title adds for having the whole query, and loses again for being one word, which says little of several.
IN_TITLE, ONE_WORD_TITLE = 2.0, 4.0
# More characters than this, in a script without spaces, are a sentence.
_MAX_TOKENS = 14


class Keywords:
    """What one query's ranking has besides, or instead of, an English one's."""

    def __init__(self, request: Retrieval, plain: PlainQuery, language: str) -> None:
        self.dilution, self._title_worth = request.snapshot.cached(_dilution), request.snapshot.shared(_title_worth)
        self.kin = _kin_terms(request.lookup, plain, language) if stem_language(language) in RICHLY_INFLECTED else []

    def title_scores(self, terms: Weighted, total: float) -> Floats:
        """For every page. `total` is the query's weight."""
        shares = np.zeros(len(self._title_worth))
        for term, weight in terms:
            shares[term.in_titles().pages] += weight / total
        return shares * self._title_worth


def are_keywords(site: SiteFillers, plain: PlainQuery) -> bool:
    """Rather than a question or a sentence."""
    asks = any(filler.words in site.asking for filler in plain.fillers)
    is_long = sum([len(term.words) for term in plain.terms]) > _MAX_TOKENS
    return not (asks or is_long or profiles.is_sentence(plain, in_english=False))


def _dilution(snapshot: Snapshot) -> term_scores.Dilution:
    return term_scores.length_dilution(snapshot, SATURATION, LENGTH_EFFECT)


def _title_worth(shared: Snapshot) -> Floats:
    return IN_TITLE - ONE_WORD_TITLE * shared.cached(AllSegments).title_share


def _kin_terms(lookup: Lookup, plain: PlainQuery, language: str) -> Weighted:
    """For the forms that no stemmer brings together, such as a verb and its noun."""
    words = (term.word for term in plain.telling if type(term) is Word and term.word.isalpha())
    starts = (stem(word, language)[:_KIN_LETTERS] for word in words if len(word) >= _KIN_LETTERS)
    patterns = dict.fromkeys(f"{start}*" for start in starts if len(start) >= _KIN_LETTERS - 1)
    terms = (lookup.term(Wildcard(it, (it,), ("", ""), it), Area.CONTENT) for it in patterns)
    return [(term, KIN * term_scores.rarity(lookup.index, term)) for term in terms if len(term.pages)]
