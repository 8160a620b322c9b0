"""What do a segment's chunks and pages mean, by the vectors of their words?

A vector depends on its own page alone, so that no score depends on how pages fall into segments.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scova.columns.checked import Checked, Later
from scova.columns.runs import run_starts
from scova.columns.spans import count_before, offsets_of, owners_of, ranges, renumbered
from scova.columns.types import Bytes, Floats, Ints
from scova.index.meaning.chunks import Chunks, StoredChunks, said
from scova.index.parsed.body import Body
from scova.index.postings.roles import KIND, TextRole
from scova.text.word_vectors import DIMENSIONS, packed, unit, word_vectors

KEYWORDS = 32
# What a chunk's heading and its page's title count beside its own words.
HEADING_SHARE = 0.25
TITLE_SHARE = 0.15

_MAX_HEADING_WORDS = 40
# These bound the temporary arrays: the chunks that are summed at once, and the vectors that are gathered at once.
_CHUNKS_AT_ONCE = 2000
_WORDS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    """A `packed` row for each chunk and each page, all by one model. A page with no chunk may have only zeros."""

    chunks: Checked
    pages: Checked


@dataclass(frozen=True, eq=False, repr=False)
class Meaning:
    chunks: Later[StoredChunks]
    vectors: Vectors
    # Per chunk: the main pieces of its KEYWORDS most telling words, padded with 0.
    keywords: Checked


def build_meaning(body: Body, roles: Bytes, chunks: Chunks) -> Meaning:
    sums, page_count, chunk_count = _WordSums(body), len(body.facts), len(chunks.start)
    titles = np.flatnonzero(roles & KIND == TextRole.TITLE.value)
    title_counts = np.diff(titles.searchsorted(body.tokens.page_tokens))
    chunk_vectors, page_vectors = (np.empty((count, DIMENSIONS), np.int8) for count in (chunk_count, page_count))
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
        chunk_vectors[own] = packed(of_chunks)
        page_vectors[first:last] = packed(page_sums(unit(of_chunks), offsets) + TITLE_SHARE * of_titles)
    return Meaning(
        Later.of(StoredChunks.of(chunks)), Vectors(Checked(chunk_vectors), Checked(page_vectors)), Checked(keywords)
    )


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
        self._pieces = self._model.pieces_of_all(body.vocabulary.words.tolist())
        # Per word: the piece that says most, and how much that is.
        lengths = self._model.lengths.take(self._pieces)
        self._main_piece = np.take_along_axis(self._pieces, lengths.argmax(1)[:, None], 1)[:, 0]
        self._telling = self._model.lengths.take(self._main_piece)

    def of(self, positions: Ints, counts: Ints, keywords: Ints | None = None) -> Floats:
        """A unit vector for each group of `counts` positions. Also fills in their rows of `keywords`."""
        # Half the bits sort in half the time.
        word_bits = len(self._pieces).bit_length()
        kind = np.int32 if word_bits + len(counts).bit_length() < 32 else np.int64
        groups: Ints = (np.arange(len(counts) + 1) << word_bits).astype(kind)
        pairs = groups[:-1].repeat(counts)
        pairs |= self._form_word.take(self._token_form.take(positions))
        pairs.sort()
        firsts = run_starts(pairs)
        pairs, weights = pairs.take(firsts), np.sqrt(np.diff(firsts, append=len(pairs)), dtype=np.float32)
        words = (pairs & (1 << word_bits) - 1).astype(np.intp)
        return unit(self._summed(words, weights, pairs.searchsorted(groups), keywords))

    def _summed(self, words: Ints, weights: Floats, bounds: Ints, keywords: Ints | None) -> Floats:
        """Groups of about one size are padded into a matrix, so that BLAS does the sums."""
        # A table of just these words stays in the processor's cache.
        rows, used = renumbered(words, len(self._pieces))
        table = self._model.sums_of(self._pieces.take(used, 0))
        ranks = None if keywords is None else self._ranks(words, weights)
        sizes = np.diff(bounds)
        sums = np.zeros((len(sizes), DIMENSIONS), np.float32)
        by_size = sizes.argsort()[np.count_nonzero(sizes == 0) :]
        for groups in np.split(by_size, run_starts(sizes[by_size].cumsum() // _WORDS_AT_ONCE))[1:]:
            columns = np.arange(sizes[groups[-1]])
            cells, is_own = bounds[groups, None] + columns, columns < sizes[groups, None]
            weight = weights.take(cells, mode="clip") * is_own
            sums[groups] = np.vecmat(weight, table.take(rows.take(cells, mode="clip"), 0))
            if keywords is not None and ranks is not None:
                ranked = ranks.take(cells, mode="clip") * is_own
                ranked.sort()
                keywords[groups, : len(columns)] = ranked[:, : -KEYWORDS - 1 : -1]
        return sums

    def _ranks(self, words: Ints, weights: Floats) -> Ints:
        """How telling each word is, above its main piece, which is all that is left of it in 16 bits."""
        return (weights * self._telling.take(words) * 64).astype(np.uint32) << 16 | self._main_piece.take(words)
