"""Has this pass met a URL already? It answers from memory, for nearly all links are ones that were met."""

from bisect import bisect_left
from collections.abc import Sequence

MAX_RECENT = 300_000  # about 20 MB, and just short of the size at which the set would double
MAX_OLDER = 30_000_000  # 240 MB


class MetUrls:
    """Holds hashes: those used lately in a set, and the rest in a sorted array, which is forgotten when it is full."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: Sequence[int] = ()

    def add(self, url: str) -> None:
        if len(self._recent) >= MAX_RECENT:
            self._set_recent_aside()
        self._recent.add(hash(url))

    def unmet(self, urls: list[str]) -> list[str]:
        recent = self._recent
        if recent.issuperset(map(hash, urls)):
            return []
        unmet = [url for url in urls if hash(url) not in recent]
        return [url for url in unmet if not self._recall(url)] if self._older else unmet

    def _recall(self, url: str) -> bool:
        """Is it among the older ones? Then it is recent again, since a menu's links come on every page."""
        older, key = self._older, hash(url)
        place = bisect_left(older, key)
        if is_older := place < len(older) and older[place] == key:
            self.add(url)
        return is_older

    def _set_recent_aside(self) -> None:
        import numpy as np  # Few crawls get this far.

        from scova.columns.spans import found_in

        older = np.asarray(self._older if len(self._older) < MAX_OLDER else (), np.int64)
        recent = np.sort(np.fromiter(self._recent, np.int64))
        new = recent[~found_in(older, recent)]
        self._older = np.insert(older, older.searchsorted(new), new).data
        self._recent.clear()
