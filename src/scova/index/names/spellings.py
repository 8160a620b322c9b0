"""How does the server spell each of a table's folded strings? Only those that folding changed are stored again."""

from dataclasses import dataclass

import numpy as np

from scova.columns.blocked import Blocked
from scova.columns.spans import offsets_of
from scova.columns.strings import Strings
from scova.columns.types import Mask
from scova.index.names.substrings import Substrings


@dataclass(frozen=True)
class SpeltStrings:
    """String `i` and its NUL are `changed[offsets[i]:offsets[i + 1]]`. If that is empty, folding left it as it was."""

    folded: Substrings
    changed: Blocked
    offsets: Blocked

    @staticmethod
    def of(raw: Strings, folded: Strings) -> "SpeltStrings":
        lengths, is_changed = np.diff(raw.offsets), _differ(raw, folded)
        offsets = offsets_of(lengths * is_changed).astype(np.int32)
        changed = Blocked.of(raw.data[np.repeat(is_changed, lengths)])
        return SpeltStrings(Substrings.of(folded), changed, Blocked.of(offsets, as_steps=True))

    def raw(self, number: int) -> bytes:
        start, end = self.offsets.item(number), self.offsets.item(number + 1)
        return self.changed.between(start, end - 1).tobytes() if start < end else self.folded.item(number)

    def all_raw(self) -> Strings:
        text, starts, offsets = self.folded.text, self.folded.starts, self.offsets.whole()
        folded_lengths, changed_lengths = np.diff(starts), np.diff(offsets)
        is_changed = changed_lengths > 0
        lengths = np.where(is_changed, changed_lengths, folded_lengths)
        in_changed = np.repeat(is_changed, lengths)
        data = np.empty(len(in_changed), np.uint8)
        data[in_changed] = self.changed.whole()
        data[~in_changed] = text[1 : starts[-1]][np.repeat(~is_changed, folded_lengths)]
        return Strings(data, offsets_of(lengths).astype(np.int32))


def _differ(raw: Strings, folded: Strings) -> Mask:
    """String by string."""
    raw_lengths, folded_lengths = np.diff(raw.offsets), np.diff(folded.offsets)
    differs: Mask = raw_lengths != folded_lengths
    alike = ~differs
    if differs.any():
        one, other = raw.data[np.repeat(alike, raw_lengths)], folded.data[np.repeat(alike, folded_lengths)]
    else:
        one, other = raw.data, folded.data
    if len(one):
        differs[alike] = np.logical_or.reduceat(one != other, offsets_of(raw_lengths[alike])[:-1])
    return differs
