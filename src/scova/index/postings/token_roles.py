"""How is every token's role stored in a few bits? Roles come in runs, so few patterns of eight occur."""

from dataclasses import dataclass

import numpy as np

from scova.columns.checked import Checked
from scova.columns.compressed import narrowed
from scova.columns.spans import intern_keys, mix
from scova.columns.types import Bytes, Ints


@dataclass(frozen=True, eq=False, repr=False)
class TokenRoles:
    # For each eight tokens: which eight of the `patterns` are their roles.
    pattern: Checked
    patterns: Checked

    @staticmethod
    def of(roles: Bytes) -> "TokenRoles":
        eights = np.concatenate([roles, np.zeros(8 - len(roles) % 8, np.uint8)]).view(np.uint64)
        pattern, firsts = intern_keys(mix(eights.copy()))
        return TokenRoles(Checked(narrowed(pattern)), Checked(eights.take(firsts).view(np.uint8)))

    def at(self, positions: Ints) -> Bytes:
        places = self.pattern.take(positions >> 3).astype(np.intp)
        places <<= 3
        places |= positions & 7
        return self.patterns.take(places)

    def item(self, position: int) -> int:
        return self.patterns.item(self.pattern.item(position >> 3) << 3 | position & 7)
