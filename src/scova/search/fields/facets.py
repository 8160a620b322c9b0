"""How do the rows of a table divide by the values of each facet?"""

from collections.abc import Mapping, Sequence

from scova.columns.types import Ints
from scova.fields.field import Holds
from scova.fields.own import own_column
from scova.fields.table import COUNTED, FIELD_NAMED
from scova.search.fields.columns import Column
from scova.search.results import Facets

_BY_YEAR = frozenset(facet for facet, field in COUNTED.items() if FIELD_NAMED[field].holds is Holds.TIME)


def count_facets(columns: Mapping[str, Column], rows: Ints, own_fields: Sequence[str] = ()) -> Facets:
    """Each facet's values with their counts, among these distinct rows. Unknown values are left out."""
    facets = {}
    counted = COUNTED | {name: own_column(name) for name in own_fields} if own_fields else COUNTED
    for facet, field in counted.items():
        counts = columns[field].counts(rows)
        facets[facet] = ordered(facet, counts) if len(counts) > 1 else counts
    return facets


def ordered(facet: str, counts: dict[str, int]) -> dict[str, int]:
    """The latest year first; otherwise the commonest value."""
    if facet in _BY_YEAR:
        return dict(sorted(counts.items(), reverse=True))
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
