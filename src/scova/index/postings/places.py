"""How are a term's places on a page stored, in two bytes each?

A place is a position with a role in its low bits. A stored *step* has the role too, under the number of tokens since
the place before, or since the start of the page. A longer way than that can hold is begun by steps with the role
_LEAP, which count in 2,048s and are no places.
"""

import numpy as np

from scova.columns.spans import offsets_of
from scova.columns.types import Ints
from scova.index.postings.roles import KIND, ROLE_BITS, ROLES

_STEP_BITS = 16 - ROLE_BITS
_LONGEST = (1 << _STEP_BITS) - 1
_LEAP = KIND


def as_steps(places: Ints, firsts: Ints, page_starts: Ints) -> tuple[Ints, Ints]:
    """The steps, and how many each page has. A page's places begin at `firsts`, and its tokens at `page_starts`."""
    ways = places.copy()
    ways[1:] -= places[:-1] & ~np.uint32(ROLES - 1)
    ways[firsts] = places.take(firsts) - (page_starts.astype(np.uint32) << ROLE_BITS)
    far = (ways >> 16).nonzero()[0]
    leaps = (ways.take(far) >> 16).astype(np.intp)
    counts = (leaps + _LONGEST - 1) // _LONGEST
    lengths = np.full(counts.sum(), _LONGEST, np.uint16)
    lengths[counts.cumsum() - 1] = leaps - _LONGEST * (counts - 1)
    before = far.repeat(counts)
    steps = np.insert(ways.astype(np.uint16), before, lengths << ROLE_BITS | _LEAP)
    return steps, np.diff(firsts + before.searchsorted(firsts), append=len(steps))


def as_places(steps: Ints, counts: Ints, page_starts: Ints) -> tuple[Ints, Ints]:
    """The places, and where those of each page begin and the last end. No page has no steps."""
    positions, roles, leaps, bounds = _walk(steps, counts, page_starts)
    places = positions.astype(np.uint32)
    places <<= ROLE_BITS
    places |= roles
    return (places[roles != _LEAP], bounds - leaps.searchsorted(bounds)) if len(leaps) else (places, bounds)


def as_positions(steps: Ints, counts: Ints, page_starts: Ints) -> Ints:
    """The positions of the places, and of other tokens on the way where there are leaps."""
    return _walk(steps, counts, page_starts)[0]


def _walk(steps: Ints, counts: Ints, page_starts: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Where each step ends, and its role; which are leaps; and where each page's begin."""
    positions, roles = (steps >> ROLE_BITS).astype(np.int64), steps & (ROLES - 1)
    if len(leaps := (roles == _LEAP).nonzero()[0]):
        positions[leaps] <<= _STEP_BITS
    np.add.accumulate(positions, out=positions)
    bounds, shifts = offsets_of(counts), page_starts.astype(np.int64)
    shifts[1:] -= positions.take(bounds[1:-1] - 1)
    positions += shifts.repeat(counts)
    return positions, roles, leaps, bounds
