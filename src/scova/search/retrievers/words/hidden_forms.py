"""Where does a word stand that its stored term does not tell of: inside compounds, and in marked passages?

Compounds are looked for when a word is asked, so that they cost the index nothing, and so that the words of the whole
snapshot decide how one splits.
"""

from functools import cache, lru_cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from scova.columns.types import Ints
from scova.index.postings.roles import PART, ROLE_BITS, TextRole
from scova.index.reader.all_segments import AllSegments
from scova.index.segment import Segment
from scova.text.compounds import IsWord, part_test, traces
from scova.text.stems import COMPOUNDING

_REMEMBERED_WORDS = 4096


class HiddenForms:
    """Get it with `hidden_forms`."""

    def __init__(self, segments: list[Segment]) -> None:
        self._segments = segments
        self.is_word: IsWord = lru_cache(16 * _REMEMBERED_WORDS)(partial(_is_word, segments))
        self._compounds = lru_cache(_REMEMBERED_WORDS)(partial(_compounds, segments, self.is_word))

    def places(self, word: str, *, with_chrome: bool) -> dict[Segment, Ints]:
        """For the segments that have any. They are in no order, and may be in the chrome or on dead pages."""
        found: dict[Segment, list[Ints]] = {}
        for segment, language, words in self._compounds(word):
            tokens = segment.positions.of_words(words, with_chrome=with_chrome)
            if len(segment.postings.languages) > 1:
                tokens = tokens[segment.postings.page_language.take(segment.positions.pages_of(tokens)) == language]
            roles = segment.positions.roles_at(tokens)
            found.setdefault(segment, []).append(tokens << ROLE_BITS | roles | (roles != TextRole.CHROME.value) * PART)
        for segment in self._segments:
            if places := segment.postings.marked_places(word):
                found.setdefault(segment, []).extend(places)
        return {segment: np.concatenate(places, dtype=np.int64) for segment, places in found.items()}


_BY_INDEX: WeakKeyDictionary[AllSegments, HiddenForms] = WeakKeyDictionary()


def hidden_forms(index: AllSegments) -> HiddenForms:
    if (forms := _BY_INDEX.get(index)) is None:
        forms = _BY_INDEX[index] = HiddenForms([it for it in index.segments if it.postings.may_hide_forms])
    return forms


def _is_word(segments: list[Segment], word: str) -> bool:
    return any(segment.postings.has_stem_of(word, segment.live) for segment in segments)


def _compounds(segments: list[Segment], is_word: IsWord, word: str) -> list[tuple[Segment, int, Ints]]:
    """Each segment, a language's index there, and the numbers of the words of which this one is a part in it."""
    found, test_in = [], cache(lambda language: cache(part_test(word, language, is_word)))
    for segment in segments:
        positions = segment.positions
        for number, language in enumerate(segment.postings.languages):
            if language in COMPOUNDING and (pieces := traces(word, language)):
                words = np.unique(np.concatenate([positions.words_holding(piece) for piece in pieces]))
                hosts = positions.words.take(words).tolist()
                if len(words := words[np.array(list(map(test_in(language), hosts)), np.bool_)]):
                    found.append((segment, number, words))
    return found
