"""How are keywords scored on a site that is not in English?

The vectors know little of it, so the words must say more. The weights were fitted on every other query of the `help`
sets of `bench/`.
"""

from scova.columns.types import Floats
from scova.index.snapshot import Snapshot
from scova.query.tree import Wildcard, Word
from scova.search.ranking import term_scores
from scova.search.ranking.term_scores import Weighted
from scova.search.retrievers.words.lookup import Area, Lookup
from scova.search.rewriting.plain import PlainQuery
from scova.text.stems import RICHLY_INFLECTED, stem, stem_language

SATURATION, LENGTH_EFFECT = 2.0, 0.4
# What the words that begin with the same few letters count. They add to a score, but make no hit.
KIN, _KIN_LETTERS = 0.5, 5


def length_dilution(snapshot: Snapshot) -> Floats:
    """Get it with `snapshot.cached(length_dilution)`."""
    return term_scores.length_dilution(snapshot, SATURATION, LENGTH_EFFECT)


def kin_terms(lookup: Lookup, plain: PlainQuery, language: str) -> Weighted:
    """For the forms that no stemmer brings together, such as a verb and its noun."""
    if stem_language(language) not in RICHLY_INFLECTED:
        return []
    words = (term.word for term in plain.telling if type(term) is Word and term.word.isalpha())
    patterns = (f"{stem(word, language)[:_KIN_LETTERS]}*" for word in words if len(word) >= _KIN_LETTERS)
    terms = (lookup.term(Wildcard(it, (it,), ("", ""), it), Area.CONTENT) for it in dict.fromkeys(patterns) if it[3:-1])
    return [(term, KIN * term_scores.rarity(lookup.index, term)) for term in terms if len(term.pages)]
