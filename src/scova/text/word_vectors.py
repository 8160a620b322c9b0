"""What does a word mean, as a vector?

The vectors are WordLlama's: one for each of 32,000 pieces of words. A word's vector is the sum of its pieces', and is
longer the more the word says. Only the package's two data files are read, so nothing here can reach the network.
"""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from scova.columns.types import Floats, Ints
from scova.errors import ScovaError

# The model was trained so that the start of a vector stands for all of it.
DIMENSIONS = 128
# A stored unit vector is so many times as long, in bytes. Hardly any of its numbers is too large for that.
SCALE = 320
# Beyond so many pieces, a word is a code or a hash.
_MAX_PIECES = 6
# A site's segments have most of their words in common.
_REMEMBERED_WORDS = 1 << 16


class WordVectors:
    def __init__(self) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        if not ((package := find_spec("wordllama")) and package.origin):
            raise ScovaError("the package wordllama is missing; install Scova again with pip")
        folder = Path(package.origin).parent
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizers/l2_supercat_tokenizer_config.json")).compile()
        weights: Any = safe_open(folder / "weights/l2_supercat_256.safetensors", "numpy")
        self.table: Floats = weights.get_slice("embedding.weight")[:, :DIMENSIONS].astype(np.float32)
        # Piece 0 is the tokenizer's mark for the unknown, and pads rows here.
        self.table[0] = 0
        self.pieces_of = lru_cache(_REMEMBERED_WORDS)(self._split)

    @cached_property
    def lengths(self) -> Floats:
        return np.sqrt(np.einsum("ij,ij->i", self.table, self.table))

    @cached_property
    def directions(self) -> Ints:
        """Each piece's vector, as `packed` gives it."""
        return packed(self.table)

    def _split(self, word: str) -> tuple[int, ...]:
        """None for a number, which means nothing by itself."""
        pieces = [] if word.isdigit() else self._tokenizer.encode(word, add_special_tokens=False).ids
        return tuple(pieces) if len(pieces) <= _MAX_PIECES else ()

    def vectors_of(self, words: Sequence[str]) -> Floats:
        """For a query's few words."""
        pieces = [(self.pieces_of(word) + (0,) * _MAX_PIECES)[:_MAX_PIECES] for word in words]
        return self.table.take(np.array(pieces, np.intp).reshape(-1, _MAX_PIECES), 0).sum(1)

    def pieces_of_all(self, words: Sequence[str]) -> Ints:
        """A row of pieces for each word, padded with 0."""
        pieces = list(map(self.pieces_of, words))
        counts = np.fromiter(map(len, pieces), np.uint8, len(pieces))
        rows = np.zeros((len(pieces), _MAX_PIECES), np.uint16)
        rows[np.arange(_MAX_PIECES) < counts[:, None]] = np.fromiter(chain.from_iterable(pieces), np.uint16)
        return rows

    def sums_of(self, pieces: Ints) -> Floats:
        """The vector of each of many such rows. Most are nearly all padding."""
        sums = self.table.take(pieces[:, 0], 0)
        for column in pieces.T[1:]:
            rows = np.flatnonzero(column)
            sums[rows] += self.table.take(column.take(rows), 0)
        return sums


@cache
def word_vectors() -> WordVectors:
    return WordVectors()


def unit(vectors: Floats) -> Floats:
    """Each row at a length of 1. A row of zeros stays one."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-9)[..., None]


def packed(vectors: Floats) -> Ints:
    """Each row's direction in a byte for each number. The product of two is their cosine times SCALE squared."""
    return np.rint(unit(vectors) * SCALE).clip(-127, 127).astype(np.int8)
