"""Which live pages of the whole snapshot hold a term, and how strongly?

A term's postings are gathered from every segment first, so that all later steps take the same few array operations
however many segments there are.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scova.columns.types import Ints, Mask
from scova.indexes.impacts import OTHER_VARIANT, POSTING, VARIANT_BITS, VARIANT_MASK, run_starts, summarise
from scova.indexes.standing import STANDING_BITS
from scova.indexes.term_keys import pair_key, stem_key, word_key
from scova.search.corpus import Corpus, Reader
from scova.search.occurrences import Occurrences
from scova.search.spreading import spread
from scova.text.stems import stem

_ROW_BYTES = POSTING.itemsize
_BATCH_MATCHES = 50_000
_OTHER_VARIANT = np.uint8(OTHER_VARIANT)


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


@dataclass(slots=True)
class Found:
    """Matches in one segment, with the standing of each. `other_form` marks those that are not quite what was typed."""

    reader: Reader
    occurrences: Occurrences
    standings: Ints
    other_form: Mask | None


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


def term_of(corpus: Corpus, find: Callable[[Reader], Found | None], counted: Mask) -> Term:
    """Work out for some matches what the index stores for words. Only those with `counted` standings are kept."""

    def sum_up(readers: Iterable[Reader]) -> list[Term]:
        return [part for batch in _batches(map(find, readers)) if (part := _summed(corpus, batch, counted))]

    parts = spread(sum_up, corpus.readers)
    if len(parts) < 2:
        return _alive(corpus, parts[0]) if parts else NO_TERM
    written = 0
    for part in parts:
        part.rows["first"] += written
        written += len(part.places[0])
    pages, rows, places = (
        np.concatenate(it) for it in zip(*((p.pages, p.rows, p.places[0]) for p in parts), strict=True)
    )
    term = Term(pages, rows, 1, [places.data] * len(corpus.readers), parts[0].width)
    if parts[0].spans:
        starts, ends = np.concatenate([part.spans for part in parts if part.spans], axis=1)
        term.spans = (starts.data, ends.data)
    return _alive(corpus, term)


def _summed(corpus: Corpus, batch: list[Found], counted: Mask) -> Term | None:
    first, last = batch[0], batch[-1]
    standings = _joined([part.standings for part in batch])
    tokens = _joined([part.occurrences.token + part.reader.offset for part in batch])
    others = [part.other_form for part in batch if part.other_form is not None]
    variants: Ints | int = _joined(others) * _OTHER_VARIANT if others else 0
    spans = None
    if first.occurrences.spans:
        spans = _joined([np.add(part.occurrences.spans or (), part.reader.offset) for part in batch])
    if len(kept := counted.take(standings).nonzero()[0]) < len(tokens):
        if not len(kept):
            return None
        standings, tokens = standings.take(kept), tokens.take(kept)
        variants = variants if isinstance(variants, int) else variants.take(kept)
        spans = None if spans is None else spans.take(kept, 1)

    at, bounds = (tokens, corpus.page_tokens) if spans is None else (spans[0], corpus.page_text)
    pages, firsts = _runs(at, bounds, first.reader.base, last.reader.base + len(last.reader.sizes))
    places, width = tokens.astype(np.uint32), first.occurrences.width
    places <<= STANDING_BITS
    places |= standings
    rows = summarise(places, variants, firsts, corpus.title_share.take(pages) * width)
    term = Term(pages, rows, 1, [places.data] * len(corpus.readers), width)
    if spans is not None:
        starts, ends = spans.astype(np.int32)
        term.spans = (starts.data, ends.data)
    return term


def _batches(found: Iterable[Found | None]) -> Iterator[list[Found]]:
    """Few matches are summed up together, for speed, and many a segment at a time, for memory."""
    batch, size = [], 0
    for part in found:
        if part is not None and len(part.standings):
            batch.append(part)
            size += len(part.standings)
            if size > _BATCH_MATCHES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays, -1)


def _runs(at: Ints, bounds: Ints, start: int, stop: int) -> tuple[Ints, Ints]:
    """Which of the pages from `start` to `stop` hold the sorted offsets, and which offset is the first on each."""
    bounds = bounds[start : stop + 1]
    if len(at) < len(bounds):
        owners = bounds.searchsorted(at, "right")
        firsts = run_starts(owners)
        return owners.take(firsts) + (start - 1), firsts
    cuts = at.searchsorted(bounds)
    pages = (cuts[1:] != cuts[:-1]).nonzero()[0]
    return pages + start, cuts.take(pages)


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
        counts = [len(chunk) // _ROW_BYTES for chunk in chunks]
        pages = np.array(bases).repeat(counts)
        pages += rows["page"]
        if bits.count(bits[0]) < len(bits):
            exact = np.array(bits, np.uint32).repeat(counts)
    return _alive(corpus, Term(pages, rows, exact, corpus.places, width))


def _alive(corpus: Corpus, term: Term) -> Term:
    if corpus.live is None or np.count_nonzero(live := corpus.live.take(term.pages)) == len(live):
        return term
    return term.take(live.nonzero()[0])
