"""By how much has the owner multiplied the score of each page or file?

A URL is held against the patterns when it is first a hit, so nothing is paid for the rest of a large index.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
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
        self._tests = [(_sure_text(source, it), allowed_by(source, (it,), ()), factor) for it, factor in boosts]
        self._urls_of = urls_of
        self._known = np.zeros(size, np.float32)  # 0 until the row is first asked for.

    def factors(self, rows: Ints) -> Floats:
        unknown = rows[self._known.take(rows) == 0]
        for start in range(0, len(unknown), _ROWS_AT_ONCE):
            some = unknown[start : start + _ROWS_AT_ONCE]
            urls, products = list(self._urls_of(some)), np.ones(len(some))
            for text, matches, factor in self._tests:
                products[[at for at, url in enumerate(urls) if text in url and matches(url)]] *= factor
            self._known[some] = np.clip(products, 1e-9, 1e9)
        return self._known.take(rows)


def boosts_of(source: SourceEntry) -> list[str]:
    return list(source.status.get("settings", {}).get("boost", ()))


def segment_boosts(segment: Segment) -> Boosts:
    return Boosts(segment.source, len(segment), partial(_page_urls, segment))


def _sure_text(source: SourceEntry, pattern: str) -> str:
    """What every URL that matches must hold, which is far quicker to look for. Its host or folder may have moved."""
    if pattern.startswith(("file:", Path(source.location).as_posix())):
        return ""
    return max(re.sub(r"^[a-z]+://[^/]*", "", unquote(pattern)).removesuffix("$").split("*"), key=len)


def _page_urls(segment: Segment, pages: Ints) -> Iterable[str]:
    return map(unquote, segment.facts.url.take(pages).tolist())
