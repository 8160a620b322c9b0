"""How close in meaning are a segment's pages and chunks to a query?"""

from collections.abc import Sequence

import numkong
import numpy as np

from scova.columns.types import Floats, Ints
from scova.index.meaning.vectors import KEYWORDS, Meaning, Vectors

_NO_KEYWORDS = np.zeros(KEYWORDS, np.uint16)


class MeaningReader:
    """`vectors` are by the default model. A larger model's are for the same chunks, and are read in the same way.

    A query is `packed`. Comparing writes its product with each row into `out`.
    """

    def __init__(self, meaning: Meaning) -> None:
        self.chunks, self.vectors, self._keywords = meaning.chunks, meaning.vectors, meaning.keywords
        self._page_chunks: Sequence[int] = meaning.chunks.page_chunks.data
        self._start: Sequence[int] = meaning.chunks.start.data
        self._end: Sequence[int] = meaning.chunks.end.data

    def chunks_of(self, page: int) -> range:
        return range(self._page_chunks[page], self._page_chunks[page + 1])

    def compare_pages(self, vectors: Vectors, query: Ints, out: Floats) -> None:
        _multiply(vectors.pages, query, out)

    def compare_chunks(self, vectors: Vectors, chunks: range, query: Ints, out: Floats) -> None:
        _multiply(vectors.chunks[chunks.start : chunks.stop], query, out)

    def keywords_of(self, chunks: range, number: int) -> Ints:
        """Of one of these chunks. Past the last there are none."""
        return self._keywords[chunks[number]] if number < len(chunks) else _NO_KEYWORDS

    def tokens_of(self, chunks: range, number: int) -> range:
        return range(self._start[chunks[number]], self._end[chunks[number]]) if number < len(chunks) else range(0)


def _multiply(rows: Ints, query: Ints, out: Floats) -> None:
    if len(rows) > 1:
        numkong.dot(rows, query, out=out)
    elif len(rows):
        out[0] = numkong.dot(rows[0], query)
