"""What is a retriever given, and what does it give back?

A retriever finds one sort of hit, with an order of its own. It is a function from a `Retrieval` to its `Matches`, or to
None if it has none, and a row in `engine.RETRIEVERS`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from scova.columns.types import Ints
from scova.index.snapshot import Snapshot
from scova.query.tree import Node, Query
from scova.search.results import Facets, Hit
from scova.search.retrievers.words.lookup import Area, Lookup
from scova.search.rewriting.relaxing import Attempt

if TYPE_CHECKING:
    from scova.search.copies.choice import CopyChoice
    from scova.search.ranking.languages.visitor_language import Preference


@dataclass(slots=True)
class Retrieval:
    """One attempt at a query. Of its hits, only those that match `narrowing` are kept.

    Earlier retrievers leave the sorted pages that are hits already or copies of hits, and whether any hit matched the
    attempt's root.
    """

    snapshot: Snapshot
    lookup: Lookup
    query: Query
    attempt: Attempt
    area: Area
    pinned: list[int]
    narrowing: Node | None
    found_pages: Ints
    language: "Preference | None" = None
    wants_sections: bool = False
    has_every_word: bool = False
    copies: "CopyChoice | None" = None


class Leaders(Protocol):
    """The first few of a retriever's matches, in the query's order. A rank is an index into `scores`."""

    scores: list[float]

    def merge_keys(self) -> list[Any]:
        """For each rank, what places it among the hits of other retrievers, as `ranking.blend` describes."""

    def hits(self, ranks: Sequence[int]) -> list[Hit]: ...


class Matches(Protocol):
    total: int
    # Whether an exact search would find any of them.
    has_exact: bool

    def top(self, count: int) -> Leaders: ...

    def facets(self) -> Facets:
        """Every facet, in the order that `facets.add` gives."""


Retriever: TypeAlias = Callable[[Retrieval], Matches | None]
