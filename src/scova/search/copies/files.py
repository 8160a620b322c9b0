"""Which of the files found by name are copies of one page, and so one hit?"""

from collections.abc import Sequence

import numpy as np

from scova.columns.spans import found_in
from scova.columns.types import Ints, Mask
from scova.index.reader.all_segments import AllSegments
from scova.search.copies.groups import CopyGroups
from scova.search.copies.listing import list_copies
from scova.search.results import Hit


class FileCopies:
    """`pages` has, for each table's matches, the page that holds a file's text, or -1. `kept` marks the hits."""

    def __init__(self, index: AllSegments, groups: CopyGroups, pages: Sequence[Ints]) -> None:
        self._index, self._groups = index, groups
        found = np.concatenate(pages)
        self._found = np.sort(found[found >= 0])
        best = self._found[groups.are_best(self._found)]
        self.kept: list[Mask] = [(own < 0) | found_in(best, own) for own in pages]

    def list_under(self, hit: Hit, page: int) -> None:
        if page >= 0:
            members = self._groups.members(page)
            list_copies(self._index, hit, members[found_in(self._found, members) & (members != page)].tolist())
