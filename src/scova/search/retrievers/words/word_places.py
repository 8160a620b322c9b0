"""Where in a segment does a word stand, in any of its forms? A place is a position with its role."""

from collections.abc import Callable

import numpy as np

from scova.columns.spans import found_in
from scova.columns.types import Ints, Mask
from scova.index.postings.roles import ROLE_BITS, ROLES
from scova.index.reader.all_segments import AllSegments
from scova.index.reader.terms import SegmentMatches, Term
from scova.index.segment import Segment
from scova.search.retrievers.words.hidden_forms import hidden_forms
from scova.search.retrievers.words.terms import term_of
from scova.text.stems import stem, stem_all


def with_hidden_forms(index: AllSegments, word: str, stored: Term, content: Mask) -> Term:
    """The word's `stored` term, and its places in compounds and marked passages. `content` marks the roles there."""
    if not (hidden := hidden_forms(index).places(word, with_chrome=False)):
        return stored
    term = term_of(index, lambda it: _word_at(it, word, _stored_places(it, word), hidden.get(it)), content)
    term.keep_links_of(stored)
    return term


def finder_anywhere(index: AllSegments, word: str) -> Callable[[Segment], SegmentMatches]:
    """A function that gives the word's matches in a segment, in the chrome too."""
    hidden = hidden_forms(index).places(word, with_chrome=True)
    return lambda it: _word_at(it, word, _stored_places(it, word) + _chrome_places(it, word), hidden.get(it))


def _stored_places(segment: Segment, word: str) -> list[Ints]:
    """Those that the postings hold, for each language."""
    postings = segment.postings
    return [postings.places_of_stem(stem(word, language), language) for language in postings.languages]


def _chrome_places(segment: Segment, word: str) -> list[Ints]:
    postings, positions, places = segment.postings, segment.positions, []
    for number, language in enumerate(postings.languages):
        root = stem(word, language)
        # A stemmer may rewrite the last letters that it keeps, as in `happy` and `happi`.
        prefix = root[: max(len(root) - 2, 1)]
        near = positions.words_starting(prefix if word.startswith(prefix) else word)
        stems = stem_all(positions.words.take(np.arange(near.start, near.stop)).tolist(), language)
        kin = np.array([at for at, other in zip(near, stems, strict=True) if other == root], np.int64)
        chrome = positions.in_chrome(kin).astype(np.int64)
        places.append(chrome[postings.page_language[positions.pages_of(chrome)] == number] << ROLE_BITS)
    return places


def _word_at(segment: Segment, word: str, places: list[Ints], further: Ints | None) -> SegmentMatches:
    """The word's matches at these places, and at those `further` ones that are other tokens."""
    joined = np.sort(np.concatenate([np.empty(0, np.int64), *places]), kind="stable")
    if further is not None:
        further = np.unique(further[~found_in(joined >> ROLE_BITS, further >> ROLE_BITS)])
        joined = np.sort(np.concatenate([joined, further]), kind="stable")
    tokens, roles = joined >> ROLE_BITS, (joined & (ROLES - 1)).astype(np.uint8)
    positions = segment.positions
    return SegmentMatches(segment, tokens, 1, None, roles, positions.words_at(tokens) != positions.word_number(word))
