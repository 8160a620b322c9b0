"""Which postings does one segment have for a term, and at which places?

A term is named by its number in the segment.
"""

from functools import cached_property

import numpy as np

from scova.columns.runs import run_starts
from scova.columns.spans import ranges
from scova.columns.types import Ints, Mask
from scova.index.postings.build import Postings
from scova.index.postings.impacts import POSTING, VARIANT_BITS
from scova.index.postings.places import as_places, as_positions
from scova.index.term_keys import marked_stems, stem_key, word_key
from scova.text.stems import COMPOUNDING, stem

_NO_PLACES = np.empty(0, np.uint32)


class PostingsReader:
    """`languages` are those whose stemmers serve its pages, and `page_language` has each page's index there."""

    def __init__(self, postings: Postings, page_tokens: Ints) -> None:
        self.languages, self.page_language = postings.languages, postings.page_language
        self._postings, self._page_tokens = postings, page_tokens
        # Whether a word may stand where its stored term does not tell: in a compound, or in a marked passage.
        self.may_hide_forms = bool(postings.marked_languages) or not COMPOUNDING.isdisjoint(postings.languages)
        # From a key to the number of its term, or of its word in the vocabulary, or to -1.
        self.find_term, self.find_word = postings.term_keys.find, postings.word_keys.find
        self._spellings = [postings.spellings[language] for language in postings.languages]
        self._term_rows, self._term_steps, self._steps = postings.term_rows, postings.term_steps, postings.steps

    def spellings_of(self, word: int) -> list[int]:
        """For each language, `term << VARIANT_BITS | variant`, or -1 if no content in it holds the word."""
        return [spellings.item(word) for spellings in self._spellings]

    def terms_of(self, words: Ints) -> Ints:
        """Ascending, and each once."""
        spellings = np.concatenate([spellings.take(words) for spellings in self._spellings])
        terms = spellings[spellings >= 0] >> VARIANT_BITS
        terms.sort()
        return terms.take(run_starts(terms))

    def pages_of(self, term: int) -> Ints:
        """Ascending, and dead ones too."""
        return self._postings.pages.between(*self._term_rows.pair(term))

    def postings_of(self, term: int) -> tuple[Ints, np.ndarray, int]:
        """Its pages, a POSTING for each that lacks `first`, and where its steps begin."""
        postings, (start, stop) = self._postings, self._term_rows.pair(term)
        rows = self._impacts.take(postings.impacts.between(start, stop))
        return postings.pages.between(start, stop), rows, self._term_steps.item(term)

    def steps_from(self, first: int, count: int) -> memoryview:
        if self._steps.in_doubt:
            self._steps.check(first, first + count)
        return self._steps.view[first : first + count]

    def count_steps(self, terms: list[int] | Ints) -> int:
        """About how many places they have."""
        if isinstance(terms, list):
            return sum([stop - start for start, stop in map(self._term_steps.pair, terms)])
        return int((self._term_steps.take(terms + 1) - self._term_steps.take(terms)).sum())

    def positions_of(self, term: int) -> Ints:
        """Sorted: those of its places, on dead pages too, and a few others."""
        return as_positions(*self._stored_places(term))

    def positions_of_all(self, terms: Ints) -> Ints:
        """The same for one term after another."""
        rows, steps = (
            ranges(first := bounds.take(terms).astype(np.int64), bounds.take(terms + 1) - first)
            for bounds in (self._term_rows, self._term_steps)
        )
        postings = self._postings
        return as_positions(
            self._steps.take(steps), *self._runs(postings.impacts.take(rows), postings.pages.take(rows))
        )

    def has_stem_of(self, word: str, live: Mask | None) -> bool:
        """Whether the content of a live page has the word's stem, if only as a part of an identifier."""
        for language in self.languages:
            term = self.find_term(stem_key(word_key(stem(word, language)), language))
            if term >= 0 and (live is None or live.take(self.pages_of(term)).any()):
                return True
        return False

    def marked_places(self, word: str) -> list[Ints]:
        """Those of the word's stem in passages marked with a language, for each language that has any."""
        found = (self.places_of_stem(stem(word, it), marked_stems(it)) for it in self._postings.marked_languages)
        return [places for places in found if len(places)]

    def places_of_stem(self, root: str, language: str) -> Ints:
        """Sorted, and on dead pages too."""
        term = self.find_term(stem_key(word_key(root), language))
        return as_places(*self._stored_places(term))[0] if term >= 0 else _NO_PLACES

    def _stored_places(self, term: int) -> tuple[Ints, Ints, Ints]:
        postings, rows = self._postings, self._term_rows.pair(term)
        runs = self._runs(postings.impacts.between(*rows), postings.pages.between(*rows))
        return self._steps.between(*self._term_steps.pair(term)), *runs

    def _runs(self, impacts: Ints, pages: Ints) -> tuple[Ints, Ints]:
        """For each posting: how many steps it has, and its page's first token."""
        return self._postings.impact_table.value["count"].take(impacts), self._page_tokens.take(pages)

    @cached_property
    def _impacts(self) -> np.ndarray:
        columns = self._postings.impact_table.value
        table = np.zeros(len(columns["count"]), POSTING)
        for name, column in columns.items():
            table[name] = column
        return table
