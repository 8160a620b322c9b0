"""Which copy of a page is the hit for one query, and which are listed under it?

The hit is a pinned copy, else the one with most of what was asked for, else the one in the visitor's language,
else the one that the owner boosts most, else the best by form and version.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from scova.columns.spans import found_in
from scova.columns.types import Ints, Mask
from scova.query.tree import And, Compound, Node, Text
from scova.search.copies.groups import CopyGroups, copy_groups
from scova.search.copies.listing import list_copies
from scova.search.ranking.page_worth import page_worth
from scova.search.results import Hit
from scova.search.retrievers.interface import Retrieval
from scova.search.retrievers.names.matches import pages_named
from scova.search.retrievers.words.page_sets import among
from scova.search.retrievers.words.planner import matching

# What counts for a copy, the weightiest first. Each outweighs all that follow, and any number of words.
_PINNED, _IN_REFINEMENT, _MATCHED, _NAMED, _ORIGINAL = (1 << bit for bit in (18, 17, 16, 15, 14))
# Below all of those come two bits for the language, and the logarithm of a boost, in this many steps a doubling.
_BOOST_BITS, _BOOST_STEPS = 10, 32


def choose_copies(request: Retrieval, matched: Ints) -> "CopyChoice | None":
    """None if no page of the snapshot has a copy."""
    groups = request.snapshot.cached(copy_groups)
    return CopyChoice(request, groups, matched) if groups else None


class CopyChoice:
    """`shown` has one of each group among the `matched` pages."""

    def __init__(self, request: Retrieval, groups: CopyGroups, matched: Ints) -> None:
        # A copy, since the request will refer to this, and a cycle would keep the snapshot's files open.
        self._request, self._groups, self._matched = replace(request), groups, matched
        self._size = request.lookup.index.size
        # Per page, where all were ranked. It is -1 for those that the filters leave out.
        self._merit_of_all: Ints | None = None
        self.shown = matched.compress(groups.are_best(matched, self._merit(matched)))

    def contenders(self, allowed: Mask | None) -> Mask:
        """For ranking every page: the `allowed` ones, None standing for all, with only one of each group."""
        merit, standing = np.zeros((2, self._size), np.int64)
        for having, worth in self._merits:
            merit[having] += worth
        standing[self._named] = _NAMED
        standing[self._matched] = _MATCHED
        merit += standing
        self._merit_of_all = merit if allowed is None else np.where(allowed, merit, -1)
        pages = np.flatnonzero(self._merit_of_all >= 0)
        contenders = np.zeros(self._size, bool)
        contenders[pages] = self._groups.are_best(pages, self._with_standing(pages, merit.take(pages)))
        return contenders

    def beside_pins(self, pages: Ints) -> Ints:
        """Without those that a pinned copy stands for. The pinned pages are among `pages`."""
        if not (pinned := self._request.pinned):
            return pages
        numbers = self._groups.number.take(pages)
        return pages[(numbers == 0) | np.isin(pages, pinned) | ~np.isin(numbers, self._groups.number.take(pinned))]

    def with_copies(self, pages: Ints) -> Ints:
        return self._groups.with_copies(pages)

    def other_versions(self, pages: Ints) -> tuple[Ints, Ints]:
        """The matching originals that these hits stand for, and which group every page of the snapshot is in."""
        groups, others = self._groups, self._matched
        others = others[groups.is_original.take(others) & ~among(others, pages, self._size)]
        if len(others):
            others = others[np.isin(groups.number.take(others), groups.number.take(pages))]
            others = others[groups.number.take(others) > 0]
            if self._refinement is not None:
                others = others[found_in(self._refinement, others)]
        return others, groups.number

    def list_under(self, hits: Sequence[Hit], pages: Sequence[int]) -> None:
        """Give each hit the copies that would have been hits too."""
        groups, pinned = self._groups, self._request.pinned
        for hit, page in zip(hits, pages, strict=True):
            if not len(members := groups.members(page)):
                continue
            is_found = found_in(self._matched, members)
            if not is_found.all():
                is_found |= found_in(self._named, members)
                if (merit := self._merit_of_all) is not None:
                    is_found |= merit.take(members) >= merit[page]
            if self._refinement is not None:
                is_found &= found_in(self._refinement, members)
            others = [it for it in members[is_found].tolist() if it != page and it not in pinned]
            list_copies(self._request.lookup.index, hit, others)

    def _merit(self, pages: Ints) -> Ints:
        merit = np.full(len(pages), _MATCHED, np.int64)
        for having, worth in self._merits:
            merit += worth if having is pages else worth * among(pages, having, self._size)
        return self._with_standing(pages, merit)

    def _with_standing(self, pages: Ints, merit: Ints) -> Ints:
        """A source has the words of its markup too, so an original with any word comes before it."""
        merit = merit + _ORIGINAL * (self._groups.is_original.take(pages) & (merit % _ORIGINAL > 0))
        has_merit = merit > 0
        for is_own in self._languages:
            merit = merit << 1 | is_own.take(pages)
        if worth := self._request.snapshot.cached(page_worth):
            # Finding a boost reads a URL, so it is not done for all that have none of the words.
            rivals = np.flatnonzero((self._groups.number.take(pages) > 0) & has_merit)
            if (boosts := worth.boosts(pages.take(rivals))) is not None:
                steps = np.log2(boosts) * _BOOST_STEPS + (1 << _BOOST_BITS - 1)
                merit <<= _BOOST_BITS
                merit[rivals] += steps.clip(0, (1 << _BOOST_BITS) - 1).astype(np.int64)
        return merit

    @cached_property
    def _languages(self) -> list[Mask]:
        """Which pages are in the visitor's language, and which in the site's, where that can decide."""
        if not self._groups.has_translations:
            return []
        from scova.search.ranking.languages.visitor_language import SiteLanguages

        preferences = self._request.language, self._request.snapshot.cached(SiteLanguages).main
        return [it.is_own for it in preferences if it]

    @cached_property
    def _merits(self) -> list[tuple[Ints, int]]:
        """Sorted pages, and what it is worth to be among them."""
        merits = [(self._matching(node), 1) for node in self._optional_terms()]
        if self._refinement is not None:
            merits.append((self._refinement, _IN_REFINEMENT))
        if pinned := self._request.pinned:
            merits.append((np.sort(pinned), _PINNED))
        return merits

    def _optional_terms(self) -> Iterable[Node]:
        """Those that a hit may lack, or have only in another spelling."""
        attempt = self._request.attempt
        if attempt.plain:
            terms = attempt.plain.telling
        else:
            nodes = attempt.typed.children if isinstance(attempt.typed, And) else (attempt.typed,)
            terms = [it for it in nodes if attempt.loose and isinstance(it, Text)]
        return [part for term in terms for part in (term.parts if isinstance(term, Compound) else (term,))]

    @cached_property
    def _refinement(self) -> Ints | None:
        narrowing = self._request.narrowing
        return None if narrowing is None else self._matching(narrowing)

    @cached_property
    def _named(self) -> Ints:
        """The pages whose files match by name."""
        request = self._request
        return pages_named(request.snapshot, replace(request.query, root=request.attempt.root))

    def _matching(self, node: Node) -> Ints:
        request = self._request
        return matching(request.snapshot, request.lookup, node, request.area)
