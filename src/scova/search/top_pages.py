"""Which of the matching pages come first?"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, repeat

import numpy as np

from scova.columns.types import Floats, Ints
from scova.indexes.snapshot import Snapshot
from scova.query.tree import Compound, Query, Text
from scova.search import nearness, ranking
from scova.search.corpus import Reader
from scova.search.hits import page_hit
from scova.search.lookup import Area, Lookup, Scope
from scova.search.nearness import NO_PASSAGE, Passage, Sighting
from scova.search.page_table import PageTable
from scova.search.planner import sought
from scova.search.relaxing import Attempt
from scova.search.results import Hit
from scova.search.terms import Term
from scova.text.tokens import is_ideograph

# How many of the leading pages are ranked again by nearness. It is the same for every page of results, so that
# paging never repeats or skips a hit.
RERANKED, RERANKED_PER_TERM, MAX_RERANKED = 6, 3, nearness.MAX_PAGES
# In a long query, a term that is this much less telling than the rarest is not worth merging its many places.
_NEGLIGIBLE = 0.1


class TopPages:
    """The first `count` of the matching pages, in order. There must be some."""

    def __init__(
        self,
        snapshot: Snapshot,
        lookup: Lookup,
        query: Query,
        attempt: Attempt,
        pages: Ints,
        count: int,
        pins: list[int],
    ) -> None:
        self._snapshot, self._corpus, self._pins = snapshot, lookup.corpus, pins
        self.pinned_count = len(pins)
        self._known: dict[int, tuple[Reader, Passage, Sequence[Sighting | None]]] = {}
        area = Area.WHOLE_PAGE if query.everywhere else Area.CONTENT
        typed = list(sought(attempt.typed, area))
        matched = typed if attempt.root is attempt.typed else list(sought(attempt.root, area))
        self._choose_terms(lookup, matched, [] if query.any_word else _likely_words(typed, attempt.loose))
        weighted = ranking.weighted_terms(lookup, typed, attempt.loose)
        self._members = ranking.members_of_titles(lookup, typed)
        for owned, member in self._members:
            weighted.append((owned, ranking.MEMBER * ranking.rarity(self._corpus, member)))
        scores = ranking.score(self._corpus, weighted, pages)
        if query.sort != "relevance":
            order = self._sorted(query, pages, scores, count)
        else:
            order = self._ranked(pages, scores, count)
        self.pages: list[int] = pages.take(order).tolist()
        self.scores: list[float] = scores.take(order).tolist()

    @property
    def modified(self) -> list[int | None]:
        return [time or None for time in self._snapshot.cached(PageTable).modified[self.pages].tolist()]

    @property
    def sizes(self) -> list[int]:
        return self._snapshot.cached(PageTable).size[self.pages].tolist()

    @property
    def titles(self) -> list[str]:
        readers = self._corpus.readers_of(np.array(self.pages))
        return [reader.titles.get(page - reader.base) for page, reader in zip(self.pages, readers, strict=True)]

    def hits(self, ranks: Sequence[int]) -> list[Hit]:
        pages = [self.pages[rank] for rank in ranks]
        unknown = [page for page in pages if page not in self._known]
        for start in range(0, len(unknown), MAX_RERANKED):
            self._look_at(np.array(unknown[start : start + MAX_RERANKED]))
        hits = []
        for rank, page in zip(ranks, pages, strict=True):
            reader, passage, sightings = self._known[page]
            seen = [*filter(None, sightings)]
            for owned, member in self._members:
                if page in owned.pages:  # The title has the rest of the name, so show where this part stands out.
                    seen, passage = sorted(seen, key=lambda sighting: sighting[0] is not member), NO_PASSAGE
            hits.append(hit := page_hit(reader, page - reader.base, self.scores[rank], seen, passage))
            if page in self._pins:
                hit.pinned = True
        return hits

    def _choose_terms(self, lookup: Lookup, nodes: list[tuple[Text, Scope]], pairs: Iterable[tuple[str, ...]]) -> None:
        """The terms to highlight, rarest first, and those among them whose nearness counts, as typed."""
        rarities: dict[Term, float] = {}
        for node, scope in nodes:
            for part in node.parts if isinstance(node, Compound) else (node,):
                term = lookup.term(part, scope)
                if len(term.pages):
                    rarities[term] = ranking.share_of(self._corpus, part, term) * ranking.rarity(self._corpus, term)
        for pair in pairs:
            if len((term := lookup.pair(*pair)).pages):
                rarities.setdefault(term, ranking.rarity(self._corpus, term))
        terms = self._terms = sorted(rarities, key=rarities.__getitem__, reverse=True)
        for number, term in enumerate(terms[3:], 3):
            if number >= nearness.MAX_TERMS or rarities[term] < _NEGLIGIBLE * rarities[terms[0]]:
                del rarities[term]
        self._near, self._weights = list(rarities), list(rarities.values())

    def _ranked(self, pages: Ints, scores: Floats, count: int) -> Ints:
        """Raises the `scores` of the leading pages by nearness, and those of pinned ones above all others."""
        if len(self._near) < 2:
            order = ranking.best_first(scores, count)
        else:
            reranked = min(RERANKED + RERANKED_PER_TERM * len(self._near), MAX_RERANKED)
            order = ranking.best_first(scores, max(count, reranked))
            leading = order[:reranked]
            raised = scores.take(leading) + self._look_at(pages.take(leading))
            scores[leading] = raised
            order[:reranked] = leading.take(raised.argsort()[::-1])
        if self._pins:
            scores[pages.searchsorted(self._pins)] = scores.max() + np.arange(len(self._pins), 0, -1)
            return ranking.best_first(scores, count)
        return order[:count]

    def _sorted(self, query: Query, pages: Ints, scores: Floats, count: int) -> Ints:
        """Pages of unknown date come last either way, and the score decides between equals."""
        table = self._snapshot.cached(PageTable)
        if query.sort == "name":
            keys = self._corpus.title_order.take(pages)
        else:
            keys = -(table.modified if query.sort == "date" else table.size).take(pages).astype(np.int64)
        if query.reverse:
            keys = -keys
        if query.sort == "date":
            keys[keys == 0] = np.iinfo(np.int64).max
        last = min(count, len(keys)) - 1
        leading = np.flatnonzero(keys <= np.partition(keys, last)[last])
        if len(leading) > 2 * count:
            tied = keys[leading] == keys[leading].max()
            best = leading[tied][ranking.best_first(scores[leading[tied]], count)]
            leading = np.concatenate([leading[~tied], best])
        return leading[np.lexsort((-scores[leading], keys[leading]))][:count]

    def _look_at(self, pages: Ints) -> Floats | float:
        """Note where the terms are on these pages, and give what their nearness is worth."""
        readers = self._corpus.readers_of(pages)
        seen = {term: nearness.sightings(term, pages, readers) for term in self._terms}
        bonus: Floats | float = 0.0
        passages: Iterable[Passage] = repeat(NO_PASSAGE)
        if len(self._near) > 1:
            widths = [term.width for term in self._near]
            bonus, passages = nearness.measure([seen[term] for term in self._near], self._weights, widths)
        by_page = zip(*seen.values(), strict=True) if seen else repeat(())
        self._known.update(zip(pages.tolist(), zip(readers, passages, by_page, strict=False), strict=True))
        return bonus


def _likely_words(typed: list[tuple[Text, Scope]], loose: bool) -> Iterator[tuple[str, ...]]:
    """Pairs of characters that the split hides, but that are worth quoting.

    Two that the dictionary left single are often a word that it lacks, such as 时区. A page that may lack a word of
    four characters often ranks by its halves.
    """
    for node, scope in typed:
        if isinstance(node, Compound) and scope is Area.CONTENT and not node.text.isascii():
            pairs = [a.words + b.words for a, b in pairwise(node.parts) if len(a.text) == len(b.text) == 1]
            if loose:
                pairs += [half for it in node.parts if len(it.words) == 4 for half in (it.words[:2], it.words[2:])]
            yield from (pair for pair in pairs if all(map(is_ideograph, pair)))
