"""By how much has the owner multiplied the score of each page or file?

A URL is held against the patterns when it is first a hit, so nothing is paid for the rest of a large index.
"""

from collections.abc import Callable, Iterable
from functools import partial
from math import prod
from urllib.parse import unquote

import numpy as np

from scova.columns.types import Floats, Ints
from scova.index.segment import Segment
from scova.sources.settings.values import split_boost
from scova.store.manifest import SourceEntry
from scova.store.privacy.hiding import allowed_by

_ROWS_AT_ONCE = 1 << 16


class Boosts:
    """For the rows of one segment or name table. `urls_of` gives the unquoted URLs of some of them."""

    def __init__(self, source: SourceEntry, size: int, urls_of: Callable[[Ints], Iterable[str]]) -> None:
        boosts = map(split_boost, boosts_of(source))
        self._tests = [(allowed_by(source, (pattern,), ()), factor) for pattern, factor in boosts]
        self._urls_of = urls_of
        self._known = np.zeros(size, np.float32)  # 0 until the row is first asked for.

    def factors(self, rows: Ints) -> Floats:
        unknown = rows[self._known.take(rows) == 0]
        for start in range(0, len(unknown), _ROWS_AT_ONCE):
            some = unknown[start : start + _ROWS_AT_ONCE]
            products = [prod([factor for test, factor in self._tests if test(url)]) for url in self._urls_of(some)]
            self._known[some] = np.clip(products, 1e-9, 1e9)
        return self._known.take(rows)


def boosts_of(source: SourceEntry) -> list[str]:
    return list(source.status.get("settings", {}).get("boost", ()))


def segment_boosts(segment: Segment) -> Boosts:
    return Boosts(segment.source, len(segment), partial(_page_urls, segment))


def _page_urls(segment: Segment, pages: Ints) -> Iterable[str]:
    return map(unquote, segment.facts.url.take(pages).tolist())
