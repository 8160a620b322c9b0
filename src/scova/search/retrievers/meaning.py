"""How close is each page to what a plain query means, and which of its chunks is closest?

The cosines are the larger model's where it is on, and else those of the default vectors.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numkong
import numpy as np

from scova.columns.spans import offsets_of
from scova.columns.types import Floats, Ints
from scova.index.larger_model import larger_model
from scova.index.meaning.vectors import Vectors
from scova.index.segment import Segment
from scova.search.assist.languages import is_real_word
from scova.search.retrievers.interface import Retrieval
from scova.search.rewriting.plain import PlainQuery
from scova.text.fold import fold_all
from scova.text.tokens import split_tokens
from scova.text.word_vectors import SCALE, packed, word_vectors

# Between these cosines, two words go from unrelated to as good as the same.
UNRELATED_WORDS, SAME_WORDS = 0.1, 0.5
# What it counts that a chunk has a word like each of the query's, beside its cosine with the whole query.
WORD_BY_WORD = 0.7

_CHUNKS_COMPARED = 2
_MAX_WORDS = 32
_INDEX_BITS = 32


@dataclass(slots=True)
class BestChunks:
    """For each of some pages: the tokens of its best chunk, its cosine, and its likeness word by word, from 0 to 1."""

    tokens: list[range]
    closeness: Floats
    likeness: Floats


class _Comparison(NamedTuple):
    """A query and a segment's vectors by one model. A product times `scale`, plus `shift`, is a cosine."""

    vectors: Vectors
    query: Ints
    scale: float = SCALE**-2
    shift: float = 0.0


class QueryMeaning:
    """`of_pages` is a cosine for every page of the snapshot. Unless `wants_larger`, the larger model is not loaded.

    `scored` are the words that pages are scored by, among which a completion may stand for an unfinished word.
    """

    def __init__(self, request: Retrieval, plain: PlainQuery, scored: list[str], *, wants_larger: bool) -> None:
        model, self._index = word_vectors(), request.lookup.index
        typed = fold_all(split_tokens(plain.text)[:_MAX_WORDS])
        completed = [word for word in scored[:_MAX_WORDS] if word not in typed]
        telling = {word for term in plain.telling for word in term.words}.union(completed)
        words = [word for word in typed + completed if word not in telling or _is_a_word(request, word)]
        words = [] if telling.isdisjoint(words) else words
        vectors = model.vectors_of(words)
        self._words = packed(vectors[np.array([word in telling for word in words], bool) & vectors.any(1)])
        query = packed(vectors.sum(0))
        self._comparisons = {it: _Comparison(it.meaning.vectors, query) for it in self._index.segments}
        self.by_larger_model = wants_larger and bool(words) and self._take_larger(request, plain.text)
        self.of_pages = self._compare_pages()

    def _take_larger(self, request: Retrieval, text: str) -> bool:
        """Not until it has read most pages. The others keep their default cosines, put on its scale."""
        if not (model := request.snapshot.cached(larger_model)):
            return False
        read = {it: vectors for it in self._comparisons if (vectors := model.vectors_of(it))}
        if 2 * sum(map(_live_count, read)) < self._index.live_count or not (query := model.query(text)):
            return False
        default = self._compare_pages() if len(read) < len(self._comparisons) else None
        stretch = 1 / (1 - query.unrelated)
        for segment, vectors in read.items():
            self._comparisons[segment] = _Comparison(vectors, query.packed, stretch / SCALE**2, 1 - stretch)
        if default is not None:
            has_both = np.zeros(self._index.size, np.bool_)
            for segment in read:
                has_both[segment.base : segment.base + len(segment)] = True if segment.live is None else segment.live
            shift = float((self._compare_pages() - default)[has_both].sum()) / max(int(has_both.sum()), 1)
            for segment in self._comparisons.keys() - read:
                self._comparisons[segment] = self._comparisons[segment]._replace(shift=shift)
        return True

    def _compare_pages(self) -> Floats:
        closeness = (np.zeros if self._index.parts else np.empty)(self._index.size, np.float32)
        for segment, by in self._comparisons.items():
            own = closeness[segment.base : segment.base + len(segment)]
            segment.meaning.compare_pages(by.vectors, by.query, own, segment.live)
            own *= by.scale
            if by.shift:
                own += by.shift
        return closeness

    def best_chunks(self, pages: Ints, segments: list[Segment]) -> BestChunks:
        """A page with no chunk has no tokens, and 0 for the rest."""
        owned = [
            segment.meaning.chunks_of(page - segment.base)
            for page, segment in zip(pages.tolist(), segments, strict=True)
        ]
        # A page's row of cosines ends with a spare, so that none is empty.
        bounds = offsets_of(np.array([len(chunks) + 1 for chunks in owned]))
        products = np.full(bounds[-1], -(SCALE**2), np.float32)
        comparisons = [self._comparisons[segment] for segment in segments]
        for segment, by, chunks, (start, end) in zip(
            segments, comparisons, owned, pairwise(bounds.tolist()), strict=True
        ):
            segment.meaning.compare_chunks(by.vectors, chunks, by.query, products[start : end - 1])
        closest = _greatest_in_rows(products, bounds[:-1], _CHUNKS_COMPARED)
        chosen = closest - bounds[:-1]
        keywords = [
            segment.meaning.keywords_of(chunks, number)
            for numbers in chosen.tolist()
            for segment, chunks, number in zip(segments, owned, numbers, strict=True)
        ]
        scales, shifts = np.array([(by.scale, by.shift) for by in comparisons], np.float32).T
        closeness = np.maximum(products.take(closest) * scales + shifts, 0)
        likeness = self._likeness(np.concatenate(keywords)).reshape(closest.shape)
        best = (closeness + WORD_BY_WORD * likeness).argmax(0), np.arange(len(pages))
        tokens = [
            segment.meaning.tokens_of(chunks, number)
            for segment, chunks, number in zip(segments, owned, chosen[best].tolist(), strict=True)
        ]
        return BestChunks(tokens, closeness[best], likeness[best])

    def _likeness(self, keywords: Ints) -> Floats:
        """For each row of keywords: how like its likest is to each of the query's words, on average."""
        if not len(self._words):
            return np.zeros(len(keywords), np.float32)
        directions = word_vectors().directions.take(keywords.ravel(), 0)
        products = np.empty((len(self._words), len(directions)), np.float32)
        numkong.cdist(self._words, directions, "dot", out=products)
        likest = products.reshape(len(self._words), *keywords.shape).max(2) * SCALE**-2
        return ((likest - UNRELATED_WORDS) / (SAME_WORDS - UNRELATED_WORDS)).clip(0, 1).mean(0)


def _live_count(segment: Segment) -> int:
    return len(segment) if segment.live is None else int(np.count_nonzero(segment.live))


def _is_a_word(request: Retrieval, word: str) -> bool:
    """The pieces of nonsense have vectors too."""
    return len(request.lookup.word(word).pages) > 0 or is_real_word(request.snapshot, word)


def _greatest_in_rows(values: Floats, starts: Ints, count: int) -> Ints:
    """Where each row's greatest value is, its next greatest, and so on. A short row gives one again."""
    keys = values.astype(np.int64) << _INDEX_BITS
    keys -= np.arange(len(keys))
    places = np.empty((count, len(starts)), np.int64)
    for rank in range(count):
        places[rank] = -np.maximum.reduceat(keys, starts) & (1 << _INDEX_BITS) - 1
        keys[places[rank]] -= 4 * SCALE**2 << _INDEX_BITS
    return places
