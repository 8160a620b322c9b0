"""Which postings does one segment have for a term?"""

import numpy as np

from scova.columns.types import Ints, Mask
from scova.index.postings.build import Postings
from scova.index.postings.impacts import POSTING
from scova.index.term_keys import marked_stems, stem_key, word_key
from scova.text.stems import COMPOUNDING, stem

ROW_BYTES = POSTING.itemsize


class PostingsReader:
    """`languages` are those whose stemmers serve its pages, and `page_language` has each page's index there."""

    def __init__(self, postings: Postings) -> None:
        self.languages, self.page_language = postings.languages, postings.page_language
        self._places, self._marked_languages = postings.places, postings.marked_languages
        # Whether a word may stand where its stored term does not tell: in a compound, or in a marked passage.
        self.may_hide_forms = bool(postings.marked_languages) or not COMPOUNDING.isdisjoint(postings.languages)
        # These are for `terms`, which visits every segment for every word and so cannot afford a call for each.
        spellings = postings.spellings.reshape(len(postings.languages), len(postings.word_keys))
        self.spellings = [(language, own.data) for language, own in zip(postings.languages, spellings, strict=True)]
        self.find_term, self.find_word = postings.find_term, postings.find_word
        self.term_first, self.term_end = postings.term_first.data, postings.term_end.data
        self.rows, self.stored_places = postings.rows.data, postings.places.data

    def rows_of(self, key: int) -> memoryview | None:
        """The bytes of a term's POSTINGs."""
        at = self.find_term(key)
        return None if at < 0 else self.rows[self.term_first[at] * ROW_BYTES : self.term_end[at] * ROW_BYTES]

    def has_stem_of(self, word: str, live: Mask | None) -> bool:
        """Whether the content of a live page has the word's stem, if only as a part of an identifier."""
        for language in self.languages:
            rows = self.rows_of(stem_key(word_key(stem(word, language)), language))
            if rows and (live is None or live[np.frombuffer(rows, POSTING)["page"]].any()):
                return True
        return False

    def marked_places(self, word: str) -> list[Ints]:
        """Those of the word's stem in passages marked with a language, for each language that has any."""
        found = (self.places_of_stem(stem(word, it), marked_stems(it)) for it in self._marked_languages)
        return [places for places in found if len(places)]

    def places_of_stem(self, root: str, language: str) -> Ints:
        """Sorted, and on dead pages too."""
        chunk = self.rows_of(stem_key(word_key(root), language))
        if not chunk:
            return self._places[:0]
        rows = np.frombuffer(chunk, POSTING)
        return self._places[rows["first"].item(0) : rows["first"].item(-1) + rows["count"].item(-1)]
