"""What does a text ask of this snapshot? Its owner's words and fields bear on that."""

from scova.fields.table import FILTERS
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot
from scova.query.parser import parse
from scova.query.tree import Query
from scova.search.rewriting.dictionary import dictionary


def parse_in(snapshot: Snapshot, text: str, any_word: bool = False) -> Query:
    return parse(text, any_word, dictionary(snapshot), snapshot.cached(more_filters))


def more_filters(snapshot: Snapshot) -> tuple[str, ...]:
    """For `parse`. Where no page has a category, `Category:Fees` is text, such as a wiki's title."""
    return snapshot.cached(own_fields) + (("category",) if any(map(_has_categories, snapshot.segments)) else ())


def own_fields(snapshot: Snapshot) -> tuple[str, ...]:
    """The names that the table lacks, in the owner's order. Get them with `snapshot.cached`.

    To those who cannot see a source, the names of its fields are ordinary text.
    """
    lines = (line for source in snapshot.sources for line in source.entry.own_fields)
    return tuple(name for name in dict.fromkeys(line.partition("=")[0] for line in lines) if name not in FILTERS)


def _has_categories(segment: Segment) -> bool:
    column = segment.facts.labels["category"]
    if "" not in column.names:
        return True
    return len(column.names) > 1 and bool((column.codes != column.names.index(""))[segment.live].any())
