"""Which live pages of the whole snapshot hold a term, and how strongly?

A term's postings are gathered from every segment first, so that all later steps take the same few array operations
however many segments there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scova.columns.types import Ints
from scova.indexes.impacts import POSTING, VARIANT_BITS, VARIANT_MASK, run_starts, summarise
from scova.indexes.standing import STANDING_BITS
from scova.indexes.term_keys import pair_key, stem_key, word_key
from scova.search.corpus import Corpus, Reader
from scova.search.occurrences import Occurrences
from scova.text.stems import stem

_ROW_BYTES = POSTING.itemsize


@dataclass(slots=True, eq=False)
class Term:
    """Sorted pages, each with its POSTING in `rows` and in `exact` the bit of the spelling that was typed.

    The rows of a page in segment `n` point into `places[n]`. A match is `width` tokens long, unless `spans` gives the
    first and last byte for each place. A term that is `quoted_anywhere` may take its snippet from outside the content.
    """

    pages: Ints
    rows: np.ndarray
    exact: Ints | int
    places: Sequence[memoryview]
    width: int = 1
    spans: tuple[memoryview, memoryview] | None = None
    quoted_anywhere: bool = False

    def take(self, numbers: Ints) -> "Term":
        exact = self.exact if isinstance(self.exact, int) else self.exact.take(numbers)
        rows = self.rows.take(numbers)
        return Term(self.pages.take(numbers), rows, exact, self.places, self.width, self.spans, self.quoted_anywhere)


NO_TERM = Term(np.empty(0, np.int64), np.empty(0, POSTING), 0, [])


@dataclass(frozen=True, slots=True)
class Found:
    """Matches in one segment, with the standing and variant of each. Variant 0 is what was typed."""

    reader: Reader
    occurrences: Occurrences
    standings: Ints
    variants: Ints


def stored_word(corpus: Corpus, word: str) -> Term:
    """The pages whose content holds the word, another with its stem, or an identifier with such a part."""
    own_key = word_key(word)
    keys: dict[str, int] = {}
    chunks, bases, bits = [], [], []
    for reader in corpus.readers:
        known = reader.find_word(own_key)
        for language, spellings in reader.languages:
            if known >= 0 and (spelling := spellings[known]) >= 0:
                number, bit = spelling >> VARIANT_BITS, 1 << (spelling & VARIANT_MASK)
            else:
                if language not in keys:
                    keys[language] = stem_key(word_key(stem(word, language)), language)
                number, bit = reader.find_term(keys[language]), 0
                if number < 0:
                    continue
            chunks.append(reader.rows[reader.term_first[number] * _ROW_BYTES : reader.term_end[number] * _ROW_BYTES])
            bases.append(reader.base)
            bits.append(bit)
    term = _gather(corpus, chunks, bases, bits, 1)
    # A segment has the pages of each of its languages apart.
    return term if len(set(bases)) == len(bases) else term.take(term.pages.argsort(kind="stable"))


def stored_pair(corpus: Corpus, first: str, second: str) -> Term:
    """The pages whose content holds two Chinese or Japanese characters side by side."""
    key = pair_key(word_key(first), word_key(second))
    chunks, bases = [], []
    for reader in corpus.readers:
        if rows := rows_of(reader, key):
            chunks.append(rows)
            bases.append(reader.base)
    return _gather(corpus, chunks, bases, [1] * len(chunks), 2)


def rows_of(reader: Reader, key: int) -> memoryview | None:
    """The bytes of a term's POSTINGs in one segment."""
    at = reader.find_term(key)
    if at < 0:
        return None
    return reader.rows[reader.term_first[at] * _ROW_BYTES : reader.term_end[at] * _ROW_BYTES]


def term_of(corpus: Corpus, found: list[Found], width: int) -> Term:
    """Work out for some matches what the index stores for words."""
    found = [part for part in found if len(part.occurrences)]
    if not found:
        return NO_TERM
    pages = np.concatenate([_pages_of(part) for part in found])
    tokens = np.concatenate([part.occurrences.token for part in found])
    places = (tokens << STANDING_BITS | np.concatenate([part.standings for part in found])).astype(np.uint32)
    starts = np.concatenate([part.occurrences.start for part in found])
    ends = np.concatenate([part.occurrences.end for part in found])
    firsts = run_starts(pages)
    pages = pages.take(firsts)
    variants = np.concatenate([part.variants for part in found])
    rows = summarise(places, variants, firsts, corpus.title_share.take(pages) * width)
    every_segment = [places.data] * len(corpus.readers)
    return _alive(corpus, Term(pages, rows, 1, every_segment, width, (starts.data, ends.data)))


def _pages_of(found: Found) -> Ints:
    page_text = found.reader.segment.pages.page_text
    return page_text.searchsorted(found.occurrences.start.astype(page_text.dtype), "right") + (found.reader.base - 1)


def _gather(corpus: Corpus, chunks: list[memoryview], bases: list[int], bits: list[int], width: int) -> Term:
    if not chunks:
        return NO_TERM
    exact: Ints | int = bits[0]
    if len(chunks) == 1:
        rows = np.frombuffer(chunks[0], POSTING)
        pages = rows["page"].astype(np.int64)
        if bases[0]:
            pages += bases[0]
    else:
        rows = np.frombuffer(b"".join(chunks), POSTING)
        counts = np.array([len(chunk) // _ROW_BYTES for chunk in chunks])
        pages = np.array(bases).repeat(counts)
        pages += rows["page"]
        if bits.count(bits[0]) < len(bits):
            exact = np.array(bits, np.uint32).repeat(counts)
    return _alive(corpus, Term(pages, rows, exact, corpus.places, width))


def _alive(corpus: Corpus, term: Term) -> Term:
    return term if corpus.live is None else term.take(corpus.live.take(term.pages).nonzero()[0])
