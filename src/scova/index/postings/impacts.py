"""What do a term's places on one page add up to?

Only what depends on the page alone is worked out here. Rarity and the average length of a page depend on the whole
index, and are applied when a query runs.
"""

from struct import Struct

import numpy as np

from scova.columns.runs import run_starts
from scova.columns.types import Floats, Ints
from scova.index.postings.ranking_weights import (
    HALF_LINKS,
    LINK_WORTH,
    PART_WORTH,
    TITLE_WORTH,
    WHOLE_TITLE_WORTH,
    WORTH,
)
from scova.index.postings.roles import PART, ROLES, TextRole, by_role

# One term on one page. Its places, or the steps that they are stored as, are `count` from `first` on.
# `frequency` and `prominence` index FREQUENCIES and PROMINENCES. `variants` has a bit for each spelling of the term
# that the page holds, and IN_TITLE. NumPy moves 16 bytes more quickly than 14.
POSTING = np.dtype(
    {
        "names": ["first", "count", "variants", "frequency", "prominence", "padding"],
        "formats": ["<u4", "<u4", "<u4", "u1", "u1", "<u2"],
    }
)
# The `first` and `count` of each POSTING in some bytes.
places_in = Struct("<II8x").iter_unpack

# An entry is one place of one term: from the top, the term's number, the place and the variant.
VARIANT_BITS = 5
VARIANT_MASK = (1 << VARIANT_BITS) - 1
TERM_SHIFT = 32 + VARIANT_BITS
# Spellings are numbered from 0. This one is never what the visitor typed.
OTHER_VARIANT = 29
_WHOLE_IN_TITLE = 1 << 30
IN_TITLE = 1 << 31

_UNIT = 1 / 32
FREQUENCIES: Floats = np.append([0], np.geomspace(_UNIT, 512, 255))
PROMINENCES: Floats = np.arange(256) / 128
_FREQUENCY_CODES = FREQUENCIES.searchsorted(np.arange(512 / _UNIT) * _UNIT - 1e-9).astype(np.uint8)


class _Tables:
    def __init__(self) -> None:
        mentions = by_role({role: worth[0] for role, worth in WORTH.items()}, PART_WORTH)
        peaks = by_role({role: worth[1] for role, worth in WORTH.items()}, PART_WORTH)
        self.mentions = np.ceil(mentions / _UNIT).astype(np.intp)

        # The order of choice for a snippet: the title is shown anyway, and a link list is the last resort.
        kinds = np.arange(ROLES) % PART
        tier = np.select([kinds == TextRole.CHROME, kinds == TextRole.TITLE, kinds == TextRole.LINK_LIST], [0, 1, 2], 3)
        order = np.lexsort((mentions, peaks, tier))
        self.choice = order.argsort().astype(np.uint8)
        self.shifted_choice = self.choice.astype(np.int64) << 32
        self.peak_by_choice = peaks[order]

        title = np.where(kinds == TextRole.TITLE, IN_TITLE, 0)
        title[TextRole.TITLE] |= _WHOLE_IN_TITLE
        self.bits = (title | 1 << np.arange(1 << VARIANT_BITS)[:, None]).astype(np.uint32)


_TABLES = _Tables()


def summarise(places: Ints, variants: Ints | int, firsts: Ints, title_share: Floats) -> np.ndarray:
    """One POSTING for each run of `places` that begins at `firsts`.

    For each run, `title_share` is how much of its page's title the term would fill.
    """
    tables = _TABLES
    roles = (places & (ROLES - 1)).astype(np.intp)
    counts = np.concatenate((firsts[1:], [len(places)]))
    counts -= firsts
    rows = np.zeros(len(firsts), POSTING)
    rows["first"] = firsts
    rows["count"] = counts
    rows["frequency"] = _FREQUENCY_CODES.take(np.add.reduceat(tables.mentions.take(roles), firsts), mode="clip")
    spelt = (
        tables.bits[variants].take(roles)
        if isinstance(variants, int)
        else tables.bits.take(np.multiply(variants, ROLES, dtype=np.intp) | roles)
    )
    rows["variants"] = bits = np.bitwise_or.reduceat(spelt, firsts)

    prominence = tables.peak_by_choice.take(np.maximum.reduceat(tables.choice.take(roles), firsts))
    titled = (bits >= IN_TITLE).nonzero()[0]
    if len(titled):
        whole = np.where(bits[titled] & _WHOLE_IN_TITLE, 1.0, PART_WORTH)
        prominence[titled] += whole * (TITLE_WORTH + WHOLE_TITLE_WORTH * np.minimum(title_share[titled], 1))
    rows["prominence"] = _prominence_codes(prominence)
    return rows


def best_places(places: Ints, firsts: Ints) -> Ints:
    """For each run of `places` that begins at `firsts`: which of all places is its earliest of the best to show."""
    # The index counts down, so that the greatest key is that one.
    keys = _TABLES.shifted_choice.take(places & (ROLES - 1))
    keys -= np.arange(len(keys))
    return -np.maximum.reduceat(keys, firsts) & 0xFFFFFFFF


def add_links(rows: np.ndarray, linked: Ints, counts: Ints) -> None:
    """Raise some rows by counts of links that hold their term. `linked` is sorted, and may name a row again."""
    if len(linked):
        firsts = run_starts(linked)
        links, linked = np.add.reduceat(counts, firsts), linked[firsts]
        raised = PROMINENCES[rows["prominence"][linked]] + LINK_WORTH * links / (links + HALF_LINKS)
        rows["prominence"][linked] = _prominence_codes(raised)


def _prominence_codes(prominence: Floats) -> Ints:
    return np.minimum(prominence / PROMINENCES[1] + 0.5, 255).astype(np.uint8)
