"""Which live pages of the whole snapshot hold a term, and how strongly?

A term's postings are gathered from every segment first, so that all later steps take the same few array operations
however many segments there are.
"""

from collections.abc import Iterable, Iterator, Sequence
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
_BATCH_MATCHES = 50_000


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


def term_of(corpus: Corpus, found: Iterable[Found | None]) -> Term:
    """Work out for some matches, segment after segment, what the index stores for words."""
    pages: list[Ints] = []
    places: list[Ints] = []
    rows: list[np.ndarray] = []
    spans: list[Ints] = []
    width = 1
    for batch in _batches(found):
        width = batch[0].occurrences.width
        owners = np.concatenate([_pages_of(part) for part in batch])
        tokens = np.concatenate([part.occurrences.token for part in batch])
        own = (tokens << STANDING_BITS | np.concatenate([part.standings for part in batch])).astype(np.uint32)
        firsts = run_starts(owners)
        pages.append(owners.take(firsts))
        variants = np.concatenate([part.variants for part in batch])
        rows.append(summarise(own, variants, firsts, corpus.title_share.take(pages[-1]) * width))
        if places:
            rows[-1]["first"] += sum(map(len, places))
        places.append(own)
        spans += [np.array(part.occurrences.spans, np.int32) for part in batch if part.occurrences.spans]
    if not pages:
        return NO_TERM
    term = Term(_joined(pages), _joined(rows), 1, [_joined(places).data] * len(corpus.readers), width)
    if spans:
        starts, ends = np.concatenate(spans, axis=1)
        term.spans = (starts.data, ends.data)
    return _alive(corpus, term)


def _batches(found: Iterable[Found | None]) -> Iterator[list[Found]]:
    """Few matches are summed up together, for speed, and many a segment at a time, for memory."""
    batch, size = [], 0
    for part in found:
        if part is not None and len(part.occurrences):
            batch.append(part)
            size += len(part.occurrences)
            if size > _BATCH_MATCHES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _pages_of(found: Found) -> Ints:
    segment, base, matches = found.reader.segment, found.reader.base, found.occurrences
    bounds, at = (
        (segment.pages.page_text, matches.start) if matches.spans else (segment.tokens.page_tokens, matches.token)
    )
    if len(at) < len(bounds):
        return bounds.searchsorted(at.astype(bounds.dtype), "right") + (base - 1)
    return np.arange(base, base + len(segment)).repeat(np.diff(at.searchsorted(bounds)))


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
