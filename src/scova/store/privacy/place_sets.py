"""Which of many places lie inside a given one, and which around it? Hundreds of sources cannot all be compared."""

from bisect import bisect_left
from collections.abc import Iterable


def is_in(place: bytes, outer: bytes) -> bool:
    """A place is in itself. A Windows share ignores case."""
    return place.lower().startswith(outer.lower()) if outer.startswith(b"smb:") else place.startswith(outer)


class PlaceSet:
    def __init__(self, places: Iterable[bytes]) -> None:
        self._by_lower_case: dict[bytes, list[bytes]] = {}
        for place in places:
            self._by_lower_case.setdefault(place.lower(), []).append(place)
        self._sorted, self._lengths = sorted(self._by_lower_case), {len(it) for it in self._by_lower_case}

    def inside(self, outer: bytes) -> list[bytes]:
        start = outer.lower()
        first = last = bisect_left(self._sorted, start)
        while last < len(self._sorted) and self._sorted[last].startswith(start):
            last += 1
        return [it for key in self._sorted[first:last] for it in self._by_lower_case[key] if is_in(it, outer)]

    def around(self, place: bytes) -> list[bytes]:
        starts = (place[:length].lower() for length in self._lengths if length <= len(place))
        return [it for start in starts for it in self._by_lower_case.get(start, ()) if is_in(place, it)]
