"""How much does each signal count for this query?

Someone who types a name wants the page that defines it, and meaning would only blur that. Someone who describes a
problem may share no word with its answer. The weights were fitted on the tuning queries of `bench/`, as the logarithm
of the odds that a page is the right one.
"""

import re
from typing import NamedTuple

from scova.query.tree import Literal, Text


class Profile(NamedTuple):
    """A weight for each signal. The first three are shares of the query's terms, and the rest lie from 0 to 1."""

    mentions: float
    prominence: float
    nearness: float
    page_meaning: float
    chunk_meaning: float
    like_words: float


OWN_WORDS = Profile(6.5, 2.5, 5, 13, 10, 9)
NAME = Profile(10, 15.5, 14, 0, 6, 2)
# Many words leave little doubt about what is meant.
SENTENCE = Profile(17, 4, 14, 8, 4, 6)
# The default vectors know little but English.
FOREIGN_WORDS = Profile(19, 11, 18, 5.5, 11, 2.5)
FOREIGN_SENTENCE = Profile(27, 6, 23, 0.5, 2, 2.5)
# What takes the place of each when the cosines are the larger model's. A name does not need that.
WITH_LARGER_MODEL = {
    OWN_WORDS: Profile(4, 1.5, 4, 13, 12, 4),
    SENTENCE: Profile(10, 2, 8, 6, 9, 3),
    FOREIGN_WORDS: Profile(12, 6, 12, 8, 10, 2),
    FOREIGN_SENTENCE: Profile(27, 6, 23, 3, 6, 2),
}

MIN_SENTENCE_WORDS = 6
# Some page has the words so prominently that they are the site's own name for something.
_NAMING_SCORE = 1.5
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z][_.:/][A-Za-z_]|^_|_$")


def profile_for(telling: list[Text], best_word_score: float, *, in_english: bool) -> Profile:
    """`best_word_score` is the greatest sum of mentions and prominence on any page."""
    if len(telling) >= MIN_SENTENCE_WORDS:
        return SENTENCE if in_english else FOREIGN_SENTENCE
    if best_word_score > _NAMING_SCORE or any(map(_is_code, telling)) or all(it.text.isupper() for it in telling):
        return NAME
    return OWN_WORDS if in_english else FOREIGN_WORDS


def _is_code(term: Text) -> bool:
    return term.text.isascii() and (isinstance(term, Literal) or _IDENTIFIER.search(term.text) is not None)
