"""What do the names of files offer to completions and suggestions?"""

from collections import Counter

import numpy as np

from scova.columns.types import Mask
from scova.index.names.near_words import near_words, places_in
from scova.index.names.substrings import Substrings
from scova.index.snapshot import Snapshot
from scova.query.tree import Node, Query
from scova.search.retrievers.names import find
from scova.search.retrievers.names.tables import source_tables_of

# The halves of a shorter word are in nearly every name.
_MIN_LETTERS = 4


def some_names(snapshot: Snapshot, root: Node, count: int) -> list[str]:
    """The names of the query's `count` best files, and of about as many from all that it finds."""
    matches = find(snapshot, Query(root), lambda: np.empty(0, np.int64))
    return matches.some_names(count) if matches else []


def is_in_a_name(snapshot: Snapshot, word: str) -> bool:
    needle = word.encode(errors="replace")
    return any(len(places_in(names, needle, among)) for names, among in _searched_names(snapshot))


def words_near(snapshot: Snapshot, word: str, edits: int) -> Counter[str]:
    """Words of names that may be within so many edits, and how many names hold each."""
    counts: Counter[str] = Counter()
    for names, among in _searched_names(snapshot) if word.isalpha() and len(word) >= _MIN_LETTERS else ():
        counts.update(near_words(names, word, edits, among))
    return counts


def _searched_names(snapshot: Snapshot) -> list[tuple[Substrings, Mask | None]]:
    """A plain word finds no page by its file name."""
    return [(it.table.names, it.searched_names) for it in snapshot.cached(source_tables_of) if not it.table.holds_pages]
