"""How many of the pages that somebody sees have each value? A view must know that without visiting its pages."""

import numpy as np

from scova.columns.spans import intern_pairs
from scova.columns.types import Ints, Mask


class Tally:
    """For some pages: their audiences, or None if all see the same; which count, or None if all do; and their codes."""

    def __init__(self, audiences: Ints | None, counted: Mask | None, codes: Ints, code_count: int) -> None:
        kept = slice(None) if counted is None else counted
        codes, self._code_count, self._audiences = codes[kept], code_count, None
        if audiences is None:
            self._sums = np.bincount(codes, minlength=code_count)
        else:
            pairs, firsts = intern_pairs(audiences[kept], codes)
            self._audiences, self._codes = audiences[kept].take(firsts), codes.take(firsts).astype(np.intp)
            self._sums = np.bincount(pairs)

    def of(self, seen: Mask | None) -> Ints:
        """For each code, among the pages of the audiences that are `seen`."""
        if self._audiences is None:
            return self._sums
        assert seen is not None, "what views share is never searched itself"
        return np.bincount(self._codes, self._sums * seen.take(self._audiences), self._code_count).astype(np.int64)
