"""Which pages pass a filter?"""

from typing import cast

from scova.columns.types import Ints, Mask
from scova.fields.filters import Filter
from scova.index.snapshot import Snapshot
from scova.search.fields import filtering
from scova.search.page_table import PageTable


def passing(snapshot: Snapshot, node: Filter, pages: Ints) -> Mask:
    """Whether each of these pages passes. Unlike a name table, pages never give one answer for all."""
    return cast(Mask, filtering.passing(snapshot.cached(PageTable), node, pages))
