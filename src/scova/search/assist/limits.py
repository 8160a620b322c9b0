"""Which pages and files may lend a word to a query, given its filters and exclusions?"""

from functools import cached_property

import numpy as np

from scova.columns.types import Mask
from scova.index.reader.all_segments import AllSegments
from scova.index.snapshot import Snapshot
from scova.query.tree import And, Filter, Node, Not, Or, Word
from scova.search.assist.file_names import some_names
from scova.search.assist.lexicon import Lexicon, lexicons
from scova.search.retrievers.words.lookup import Area, Lookup
from scova.search.retrievers.words.planner import matching
from scova.search.rewriting.parsing import parse_in


class QueryLimits:
    """`refine` holds filters that were chosen apart from the query's text."""

    def __init__(self, snapshot: Snapshot, root: Node, refine: str = "") -> None:
        self.snapshot = snapshot
        self._nodes = (*_limits(root), *_limits(parse_in(snapshot, refine).root if refine else None))

    @cached_property
    def pages(self) -> Mask | None:
        """The live pages that pass, or None if the query sets no limit."""
        if not self._nodes:
            return None
        index = self.snapshot.cached(AllSegments)
        passing = np.zeros(index.size, bool)
        passing[matching(self.snapshot, Lookup(index), And(self._nodes), Area.CONTENT)] = True
        return passing

    @cached_property
    def lexicons(self) -> list[Lexicon]:
        found = self.snapshot.cached(lexicons)
        return found if self.pages is None else [lexicon.only(self.pages) for lexicon in found]

    def allow_name(self, word: str) -> bool:
        """For a word that is in some file's name: whether such a file passes."""
        return not self._nodes or bool(some_names(self.snapshot, And((Word(word, word), *self._nodes)), 1))


def _limits(node: Node | None) -> list[Node]:
    if isinstance(node, And):
        return [limit for child in node.children for limit in _limits(child)]
    return [node] if node is not None and is_limit(node) else []


def is_limit(node: Node) -> bool:
    """Whether it seeks no words, and only keeps some hits out."""
    if type(node) is Word:
        return False
    return all(map(is_limit, node.children)) if isinstance(node, And | Or) else isinstance(node, Filter | Not)
