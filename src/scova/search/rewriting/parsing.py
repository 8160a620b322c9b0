"""What does a text ask of this snapshot? Its owner's words and fields bear on that."""

from scova.fields.table import FILTERS
from scova.index.snapshot import Snapshot
from scova.query.parser import parse
from scova.query.tree import Query
from scova.search.rewriting.dictionary import dictionary


def parse_in(snapshot: Snapshot, text: str, any_word: bool = False) -> Query:
    return parse(text, any_word, dictionary(snapshot), snapshot.cached(own_fields))


def own_fields(snapshot: Snapshot) -> tuple[str, ...]:
    """The names that the table lacks, in the owner's order. Get them with `snapshot.cached`.

    To those who cannot see a source, the names of its fields are ordinary text.
    """
    lines = (line for source in snapshot.sources for line in source.entry.own_fields)
    return tuple(name for name in dict.fromkeys(line.partition("=")[0] for line in lines) if name not in FILTERS)
