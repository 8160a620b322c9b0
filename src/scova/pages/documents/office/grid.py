"""Which rows or columns of a sheet are out of sight?"""

from bisect import bisect_left, bisect_right


class Hidden:
    """Ranges of rows or of columns, counted from 0. Those that touch are kept as one."""

    def __init__(self) -> None:
        self._edges: list[int] = []

    def __bool__(self) -> bool:
        return bool(self._edges)

    def add(self, start: int, end: int) -> None:
        if start < end:
            low, high = bisect_left(self._edges, start), bisect_right(self._edges, end)
            self._edges[low:high] = [start][low % 2 :] + [end][high % 2 :]

    def covers(self, start: int, end: int) -> bool:
        at = bisect_right(self._edges, start)
        return at % 2 == 1 and end <= self._edges[at]
