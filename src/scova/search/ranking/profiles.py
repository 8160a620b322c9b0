"""How much does each signal count for this query?

Someone who types a name wants the page that defines it, and meaning would only blur that. Someone who describes a
problem may share no word with its answer. Most queries lie between, so clues in the query mix the two profiles. All
weights were fitted on the tuning queries of `bench/`, as the logarithm of the odds that a page is the right one.
"""

import re
from math import exp
from typing import NamedTuple

from scova.query.tree import Literal, Text
from scova.search.rewriting.plain import PlainQuery
from scova.text.word_vectors import word_vectors


class Profile(NamedTuple):
    """A weight for each signal. The first three are shares of the query's terms, and the rest lie from 0 to 1."""

    mentions: float
    prominence: float
    nearness: float
    page_meaning: float
    chunk_meaning: float
    like_words: float


class Profiles(NamedTuple):
    """Those for one model's vectors. The many words of a sentence leave little doubt about what is meant."""

    own_words: Profile
    literal: Profile
    sentence: Profile
    foreign_sentence: Profile


class Clues(NamedTuple):
    """What tells that a query's words should be taken literally. Each lies from 0 to about 1."""

    # The default vectors know little but English, and little of a word that they must put together from pieces.
    not_english: float
    pieced_share: float
    has_code: float
    capitals_share: float
    rarest_word: float
    # Some page has the words so prominently that they are the site's own name for something.
    best_word_score: float
    has_matches: float
    has_fillers: float


DEFAULT = Profiles(
    own_words=Profile(3.4, 0.9, 2.9, 10.1, 8.0, 5.9),
    literal=Profile(11, 12.5, 13.5, 0, 5, 2.2),
    sentence=Profile(15, 3.5, 12.5, 6, 4.5, 7),
    foreign_sentence=Profile(27, 5, 21, 0.5, 1, 3.5),
)
# The default vectors have only single letters, or even bytes, of these languages' scripts.
_UNREAD_LANGUAGES = frozenset("am ar bn el fa he hi hy ja ka km ko lo my ne ta th ur yi".split())  # noqa: SIM905
_WORDS_ALONE = Profiles(*[Profile(15, 15, 15, 0, 2, 0)] * 4)
LARGER = Profiles(
    own_words=Profile(3.5, 1.5, 5.5, 14, 19.5, 4.9),
    literal=Profile(13, 13.5, 15, 1.7, 9, 2.9),
    sentence=Profile(10, 2, 8, 6, 9, 3),
    foreign_sentence=Profile(27, 6, 23, 3, 6, 2),
)
_CLUE_WEIGHTS = Clues(3.9, 3.1, 4.5, 1.6, 2.7, 2.1, -1.0, -1.9)
_WITHOUT_CLUES = -4.7
_SURELY_LITERAL = 0.9

MIN_SENTENCE_WORDS = 6
_USUAL_RARITY, _MAX_RARITY = 5, 7.5
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z][_.:/][A-Za-z_]|^_|_$")


def find_clues(
    plain: PlainQuery, rarest: float, best_word_score: float, *, in_english: bool, has_matches: bool
) -> Clues:
    """`best_word_score` is the greatest sum of mentions and prominence on any page."""
    telling, pieces_of = plain.telling, word_vectors().pieces_of
    words = [word for term in telling for word in term.words]
    return Clues(
        not_english=not in_english,
        pieced_share=sum([len(pieces_of(word)) != 1 for word in words]) / max(len(words), 1),
        has_code=plain.has_call or any(map(_is_code, telling)),
        capitals_share=sum([term.text[1:].isupper() or term.text.isdigit() for term in telling]) / len(telling),
        rarest_word=min(rarest, _MAX_RARITY) / _USUAL_RARITY,
        best_word_score=best_word_score,
        has_matches=has_matches,
        has_fillers=bool(plain.fillers),
    )


def literalness(clues: Clues) -> float:
    """From 0 for a visitor's own words to 1 for the site's own terms."""
    return 1 / (1 + exp(-_WITHOUT_CLUES - sum([a * b for a, b in zip(_CLUE_WEIGHTS, clues, strict=True)])))


def is_surely_a_name(plain: PlainQuery, clues: Clues) -> bool:
    """Then the larger model has nothing to add, and is not loaded."""
    return len(plain.telling) < MIN_SENTENCE_WORDS and clues.has_code > 0 and literalness(clues) > _SURELY_LITERAL


def default_profiles(language: str) -> Profiles:
    return _WORDS_ALONE if language in _UNREAD_LANGUAGES else DEFAULT


def is_sentence(plain: PlainQuery, *, in_english: bool) -> bool:
    return len(plain.telling) + (0 if in_english else len(plain.fillers)) >= MIN_SENTENCE_WORDS


def profile_for(plain: PlainQuery, clues: Clues, profiles: Profiles) -> Profile:
    if is_sentence(plain, in_english=not clues.not_english):
        return profiles.foreign_sentence if clues.not_english else profiles.sentence
    share = literalness(clues)
    return Profile(
        *[own + share * (literal - own) for own, literal in zip(profiles.own_words, profiles.literal, strict=True)]
    )


def _is_code(term: Text) -> bool:
    if not term.text.isascii():
        return False
    return bool(term.words) if isinstance(term, Literal) else _IDENTIFIER.search(term.text) is not None
