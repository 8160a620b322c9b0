"""How close in meaning are a segment's pages and chunks to a query?"""

from collections.abc import Sequence

import numpy as np

from scova.columns.types import Floats, Ints
from scova.index.meaning.vectors import Meaning, Vectors


class MeaningReader:
    """`vectors` are by the default model. A larger model's are for the same chunks, and are read in the same way.

    A query is `packed`, and a closeness is in the units that the product of two packed rows has.
    """

    def __init__(self, meaning: Meaning) -> None:
        import numkong

        self.chunks, self.vectors, self._keywords = meaning.chunks, meaning.vectors, meaning.keywords
        self._page_chunks: Sequence[int] = meaning.chunks.page_chunks.data
        self._dot = numkong.dot

    def page_closeness(self, vectors: Vectors, query: Ints) -> Floats:
        return self._products(vectors.pages, query)

    def chunk_closeness(self, vectors: Vectors, page: int, query: Ints) -> tuple[int, Floats]:
        """The page's first chunk, and the closeness of each of its chunks, if it has any."""
        first = self._page_chunks[page]
        return first, self._products(vectors.chunks[first : self._page_chunks[page + 1]], query)

    def keywords_of(self, chunk: int) -> Ints:
        return self._keywords[chunk]

    def tokens_of(self, chunk: int) -> range:
        return range(self.chunks.start.item(chunk), self.chunks.end.item(chunk))

    def _products(self, rows: Ints, query: Ints) -> Floats:
        products = np.empty(len(rows), np.float32)
        if len(rows) > 1:
            self._dot(rows, query, out=products)
        elif len(rows):
            products[0] = self._dot(rows[0], query)
        return products
