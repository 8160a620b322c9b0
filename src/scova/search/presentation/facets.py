"""How do the matching pages divide by source, kind, type, language and year?"""

import numpy as np

from scova.columns.types import Ints
from scova.index.snapshot import Snapshot
from scova.query.filters import TYPE_GROUPS
from scova.search.page_table import PageTable
from scova.search.results import Facets

# Each facet, and the prefix of the filter that selects one of its values.
FACETS = {"source": "source", "kind": "kind", "type": "type", "language": "lang", "year": "year"}


def count(snapshot: Snapshot, pages: Ints) -> Facets:
    """Each facet's values with their counts, among these distinct snapshot-wide pages. Unknown values are left out."""
    table = snapshot.cached(PageTable)
    facets = {}
    for facet in FACETS:
        column = getattr(table, facet)
        if len(column.names) > 1:
            counts = np.bincount(column.codes.take(pages)).tolist()
            facets[facet] = _ordered(facet, dict(zip(column.names, counts, strict=False)))
        else:
            facets[facet] = {column.names[0]: len(pages)} if len(pages) and column.names[0] else {}
    return facets


def add(first: Facets, second: Facets) -> Facets:
    """The counts for two sets of hits together, such as pages and files."""
    facets = {}
    for facet in FACETS:
        ours, theirs = first.get(facet, {}), second.get(facet, {})
        facets[facet] = _ordered(facet, {value: ours.get(value, 0) + theirs.get(value, 0) for value in ours | theirs})
    return facets


def filter_text(facet: str, value: str) -> str:
    """What to add to a query to keep just the hits counted under this value."""
    if facet == "type" and value in TYPE_GROUPS:
        value = f".{value}"
    return f"{FACETS[facet]}:{value}" if value.replace("-", "").isalnum() else f'{FACETS[facet]}:"{value}"'


def _ordered(facet: str, counts: dict[str, int]) -> dict[str, int]:
    """The latest year first; otherwise the commonest value."""
    found = [(value, number) for value, number in counts.items() if value and number]
    return dict(sorted(found, reverse=True) if facet == "year" else sorted(found, key=lambda item: (-item[1], item[0])))
