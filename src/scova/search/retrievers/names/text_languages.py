"""Which language is a file in? A name table does not know, but the page that holds the file's text does."""

from collections.abc import Callable

import numpy as np

from scova.columns.types import Ints, Mask
from scova.search.fields.columns import Column, Passes


class TextLanguages(Column):
    """For a table of `size` entries. `pages_of` gives each entry's page, or -1, and `languages` are those of pages."""

    def __init__(self, size: int, pages_of: Callable[[Ints], Ints], languages: Column) -> None:
        self._size, self._pages_of, self._languages = size, pages_of, languages

    def among(self, labels: frozenset[str], rows: Ints | None) -> Mask:
        return self._passing(rows, lambda pages: self._languages.among(labels, pages), without_text=False)

    def lacks_value(self, rows: Ints | None) -> Mask:
        return self._passing(rows, self._languages.lacks_value, without_text=True)

    def counts(self, rows: Ints) -> dict[str, int]:
        pages = self._pages_of(rows)
        return self._languages.counts(pages[pages >= 0])

    def _passing(self, rows: Ints | None, test: Callable[[Ints], Passes], without_text: bool) -> Mask:
        rows = np.arange(self._size) if rows is None else rows
        passes = np.full(len(rows), without_text)
        if len(rows):
            pages = self._pages_of(rows)
            passes[pages >= 0] = test(pages[pages >= 0])
        return passes
