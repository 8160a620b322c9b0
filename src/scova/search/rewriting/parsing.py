"""What does a text ask of this snapshot? Its owner's words and fields bear on that."""

import numpy as np

from scova.fields.table import FILTERS
from scova.index.snapshot import Snapshot, live_pages
from scova.index.views.tally import Tally
from scova.query.parser import parse
from scova.query.tree import Query
from scova.search.rewriting.dictionary import dictionary


def parse_in(snapshot: Snapshot, text: str, any_word: bool = False) -> Query:
    return parse(text, any_word, dictionary(snapshot), snapshot.cached(more_filters))


def more_filters(snapshot: Snapshot) -> tuple[str, ...]:
    """For `parse`. Where no page has a category, `Category:Fees` is text, such as a wiki's title."""
    tally = snapshot.shared(_with_categories)
    return snapshot.cached(own_fields) + (("category",) if tally and tally.of(snapshot.seen)[1] else ())


def own_fields(snapshot: Snapshot) -> tuple[str, ...]:
    """The names that the table lacks, in the owner's order. Get them with `snapshot.cached`.

    To those who cannot see a source, the names of its fields are ordinary text.
    """
    lines = (line for source in snapshot.sources for line in source.entry.own_fields)
    return tuple(name for name in dict.fromkeys(line.partition("=")[0] for line in lines) if name not in FILTERS)


def _with_categories(shared: Snapshot) -> Tally | None:
    """Code 1 is for the pages that have one."""
    columns = [segment.facts.labels["category"] for segment in shared.segments]
    if not any(any(column.names) for column in columns):
        return None
    codes = np.concatenate([np.array(list(map(bool, it.names)), np.int8).take(it.codes) for it in columns])
    return Tally(shared.audiences, shared.cached(live_pages), codes, 2)
