"""What do a segment's chunks and pages mean, by the vectors of their words?

A vector depends on its own page alone, so that no score depends on how pages fall into segments.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scova.columns.runs import run_starts
from scova.columns.spans import count_before, offsets_of, owners_of, ranges
from scova.columns.types import Bytes, Floats, Ints
from scova.index.meaning.chunks import Chunks, said
from scova.index.parsed.body import Body
from scova.index.postings.roles import KIND, Role
from scova.text.word_vectors import DIMENSIONS, packed, unit, word_vectors

KEYWORDS = 32
# What a chunk's heading and its page's title count beside its own words.
HEADING_SHARE = 0.25
TITLE_SHARE = 0.15

_MAX_HEADING_WORDS = 40
# These bound the temporary arrays: the chunks that are summed at once, and the vectors that are gathered at once.
_CHUNKS_AT_ONCE = 2000
_PIECES_AT_ONCE = 2048


@dataclass(frozen=True)
class Vectors:
    """A `packed` row for each chunk and each page, all by one model. A page with no chunk may have only zeros."""

    chunks: Ints
    pages: Ints


@dataclass(frozen=True)
class Meaning:
    chunks: Chunks
    vectors: Vectors
    # Per chunk: the main pieces of its KEYWORDS most telling words, padded with 0.
    keywords: Ints


def build_meaning(body: Body, roles: Bytes, chunks: Chunks) -> Meaning:
    sums, page_count, chunk_count = _WordSums(body), len(body.facts), len(chunks.start)
    titles = np.flatnonzero(roles & KIND == Role.TITLE.value)
    title_counts = np.diff(titles.searchsorted(body.tokens.page_tokens))
    vectors = Vectors(np.empty((chunk_count, DIMENSIONS), np.int8), np.empty((page_count, DIMENSIONS), np.int8))
    keywords = np.zeros((chunk_count, KEYWORDS), np.uint16)
    title_offsets, page_chunks = offsets_of(title_counts), chunks.page_chunks
    cuts = run_starts((page_chunks[:-1] + np.arange(page_count)) // _CHUNKS_AT_ONCE).tolist()
    for first, last in pairwise([*cuts, page_count]):
        own, offsets = slice(page_chunks[first], page_chunks[last]), page_chunks[first : last + 1] - page_chunks[first]
        of_titles = sums.of(titles[title_offsets[first] : title_offsets[last]], title_counts[first:last])
        of_chunks = sums.of(*_said_between(roles, chunks.start[own], chunks.end[own]), keywords[own])
        heading_end = np.minimum(chunks.heading_end[own], chunks.heading_start[own] + _MAX_HEADING_WORDS)
        of_chunks += HEADING_SHARE * sums.of(*_said_between(roles, chunks.heading_start[own], heading_end))
        of_chunks += TITLE_SHARE * of_titles[owners_of(offsets)]
        vectors.chunks[own] = packed(of_chunks)
        vectors.pages[first:last] = packed(page_sums(unit(of_chunks), offsets) + TITLE_SHARE * of_titles)
    return Meaning(chunks, vectors, keywords)


def page_sums(of_chunks: Floats, page_chunks: Ints) -> Floats:
    """The sum of each page's rows. The earlier count more, since a page opens by saying what it is about."""
    chunks_before = np.arange(len(of_chunks)) - page_chunks[owners_of(page_chunks)]
    of_chunks = of_chunks / np.sqrt(chunks_before + 1, dtype=np.float32)[:, None]
    sums = np.zeros((len(page_chunks) - 1, of_chunks.shape[1]), np.float32)
    for page, (start, end) in enumerate(pairwise(page_chunks.tolist())):
        np.add.reduce(of_chunks[start:end], out=sums[page])
    return sums


def _said_between(roles: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The positions in each range that are said, end to end, and how many each range has."""
    lengths = ends - starts
    positions = ranges(starts, lengths)
    kept = said(roles.take(positions))
    return positions[kept], np.diff(count_before(kept, offsets_of(lengths)))


class _WordSums:
    """Adds up the vectors of the words in groups of tokens. A repeated word counts by the root of its count."""

    def __init__(self, body: Body) -> None:
        self._model = word_vectors()
        self._token_form, self._form_word = body.tokens.form, body.vocabulary.form_word
        self._pieces, self._word_pieces = self._model.pieces_of_all(body.vocabulary.words.tolist())
        self._piece_counts = np.diff(self._word_pieces)
        # How much each of a word's pieces says if it is the one that says most, and 0 for the others.
        lengths, word = self._model.lengths.take(self._pieces), owners_of(self._word_pieces)
        longest = np.zeros(len(self._piece_counts), np.float32)
        np.maximum.at(longest, word, lengths)
        self._telling = lengths * (lengths == longest.take(word))

    def of(self, positions: Ints, counts: Ints, keywords: Ints | None = None) -> Floats:
        """A unit vector for each group of `counts` positions. Also fills in their rows of `keywords`."""
        # Half the bits sort in half the time.
        word_bits = len(self._piece_counts).bit_length()
        kind = np.int32 if word_bits + len(counts).bit_length() < 32 else np.int64
        groups: Ints = (np.arange(len(counts) + 1) << word_bits).astype(kind)
        pairs = groups[:-1].repeat(counts)
        pairs |= self._form_word.take(self._token_form.take(positions))
        pairs.sort()
        firsts = run_starts(pairs)
        pairs, repeats = pairs.take(firsts), np.diff(firsts, append=len(pairs))
        words = pairs & (1 << word_bits) - 1
        piece_counts = self._piece_counts.take(words)
        at = ranges(self._word_pieces.take(words), piece_counts)
        weights = np.sqrt(repeats, dtype=np.float32).repeat(piece_counts)
        bounds = offsets_of(piece_counts)[pairs.searchsorted(groups)]
        return unit(self._summed(at, weights, bounds, keywords))

    def _summed(self, at: Ints, weights: Floats, bounds: Ints, keywords: Ints | None) -> Floats:
        """Groups of about one size are padded into a matrix, so that BLAS does the sums."""
        sizes = np.diff(bounds)
        sums = np.zeros((len(sizes), DIMENSIONS), np.float32)
        by_size = sizes.argsort()[np.count_nonzero(sizes == 0) :]
        for groups in np.split(by_size, run_starts(sizes[by_size].cumsum() // _PIECES_AT_ONCE))[1:]:
            columns = np.arange(sizes[groups[-1]])
            cells = bounds[groups, None] + columns
            weight = weights.take(cells, mode="clip") * (columns < sizes[groups, None])
            cells = at.take(cells, mode="clip")
            pieces = self._pieces.take(cells)
            sums[groups] = (weight[:, None] @ self._model.table.take(pieces, 0))[:, 0]
            if keywords is not None:
                keywords[groups, : len(columns)] = _most_telling(pieces, weight * self._telling.take(cells))
        return sums


def _most_telling(pieces: Ints, worth: Floats) -> Ints:
    """Up to KEYWORDS of each row's pieces, the best first. Those of no worth become 0."""
    ranked = (worth * 64).astype(np.uint32) << 16 | pieces * (worth > 0)
    ranked.sort()
    return ranked[:, : -KEYWORDS - 1 : -1].astype(np.uint16)
