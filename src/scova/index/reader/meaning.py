"""How close in meaning are a segment's pages and chunks to a query?"""

from collections.abc import Sequence
from functools import cached_property

import numkong
import numpy as np

from scova.columns.types import Floats, Ints, Mask
from scova.index.meaning.chunks import Chunks
from scova.index.meaning.vectors import KEYWORDS, Meaning, Vectors

_NO_KEYWORDS = np.zeros((1, KEYWORDS), np.uint16)


class MeaningReader:
    """`vectors` are by the default model. A larger model's are for the same chunks, and are read in the same way.

    A query is `packed`. Comparing writes its product with each row into `out`.
    """

    def __init__(self, meaning: Meaning) -> None:
        self.vectors, self._keywords, self._chunks = meaning.vectors, meaning.keywords, meaning.chunks

    @property
    def page_chunks(self) -> Ints:
        return self._chunks.value.page_chunks

    def all_chunks(self) -> Chunks:
        return self._chunks.value.decode()

    def chunks_of(self, page: int) -> range:
        page_chunks = self._views[0]
        return range(page_chunks[page], page_chunks[page + 1])

    def compare_pages(self, vectors: Vectors, query: Ints, out: Floats, live: Mask | None = None) -> None:
        """Pages that are not `live` may get 0."""
        if live is None or 3 * np.count_nonzero(live) > len(live):
            _multiply(vectors.pages.whole(), query, out)
            return
        products = np.empty(len(pages := live.nonzero()[0]), out.dtype)
        _multiply(vectors.pages.whole().take(pages, 0), query, products)
        out[:] = 0
        out[pages] = products

    def compare_chunks(self, vectors: Vectors, chunks: range, query: Ints, out: Floats) -> None:
        _multiply(vectors.chunks.between(chunks.start, chunks.stop), query, out)

    def keywords_of(self, chunks: range, number: int) -> Ints:
        """One row, for one of these chunks. Past the last there are none."""
        return self._keywords.between(at := chunks[number], at + 1) if number < len(chunks) else _NO_KEYWORDS

    def tokens_of(self, chunks: range, number: int) -> range:
        _, starts, sizes = self._views
        return (
            range(start := starts[chunks[number]], start + sizes[chunks[number]]) if number < len(chunks) else range(0)
        )

    @cached_property
    def _views(self) -> tuple[Sequence[int], Sequence[int], Sequence[int]]:
        chunks = self._chunks.value
        return chunks.page_chunks.data, chunks.start.data, chunks.size.data


def _multiply(rows: Ints, query: Ints, out: Floats) -> None:
    if len(rows) > 1:
        numkong.dot(rows, query, out=out)
    elif len(rows):
        out[0] = numkong.dot(rows[0], query)
