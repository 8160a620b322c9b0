"""Which groups of copies does a view have, without grouping its pages afresh?

Pages that might be copies of each other mostly have one audience, and then their groups are the same in every view
that has them. So views differ only in the few *tangled* audiences, and those that agree on them share their groups.
"""

from copy import copy

import numpy as np

from scova.columns.recent import Recent
from scova.columns.spans import intern_keys, mix
from scova.columns.types import Ints, Keys, Mask
from scova.index.snapshot import Snapshot
from scova.search.copies.groups import CopyGroups, candidates_in

_KEPT_GROUPINGS = 8


class ViewCopies:
    """Get it with `snapshot.shared(ViewCopies)`."""

    def __init__(self, shared: Snapshot) -> None:
        assert shared.audiences is not None
        self._audiences, self._candidates = shared.audiences, candidates_in(shared)
        self._is_tangled = np.zeros(shared.audience_count, np.bool_)
        self._recent: Recent[_Grouped] = Recent(_KEPT_GROUPINGS)
        if candidates := self._candidates:
            pages, keys = candidates.pages, candidates.keys
            self._tangle(pages, keys.in_any_version)
            for key in (keys.text, keys.root):
                self._tangle(pages[key != 0], key[key != 0])
            if candidates.links:
                live = candidates.live.nonzero()[0]
                self._tangle(live, candidates.links.sets(candidates.live).take(live).astype(np.uint64))

    def groups(self, seen: Mask) -> CopyGroups | None:
        """They may hold pages that the view lacks, but never in one group with a page that it has."""
        if not self._candidates:
            return None
        if (known := self._recent.get(key := seen[self._is_tangled].tobytes())) is None:
            live = self._candidates.live & (seen | ~self._is_tangled).take(self._audiences)
            known = self._recent.add(key, _Grouped(self._candidates.groups(live), self._audiences), 1)
        return known.for_view(seen)

    def _tangle(self, pages: Ints, keys: Keys) -> None:
        """Mark the audiences that share one of these keys with another."""
        numbers, firsts = intern_keys(mix(keys.copy()))
        audiences, is_mixed = self._audiences.take(pages), np.zeros(len(firsts), np.bool_)
        is_mixed[numbers[audiences != audiences.take(firsts).take(numbers)]] = True
        self._is_tangled[audiences[is_mixed.take(numbers)]] = True


class _Grouped:
    def __init__(self, groups: CopyGroups | None, audiences: Ints) -> None:
        self._groups = groups
        if groups:
            self._with_copies = np.unique(audiences[groups.number > 0])
            self._translated = None if groups.translations is None else np.unique(audiences.take(groups.translations))

    def for_view(self, seen: Mask) -> CopyGroups | None:
        if self._groups is None or not seen.take(self._with_copies).any():
            return None
        if self._translated is None or seen.take(self._translated).any():
            return self._groups
        untranslated = copy(self._groups)
        untranslated.has_translations = False
        return untranslated
