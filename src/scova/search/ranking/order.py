"""Which of some scored pages come first? Each function gives indexes into the pages."""

import numpy as np

from scova.columns.types import Floats, Ints
from scova.index.reader.all_segments import AllSegments
from scova.index.snapshot import Snapshot
from scova.query.tree import Query
from scova.search.page_table import PageTable
from scova.search.ranking import nearness
from scova.search.ranking.query_terms import QueryTerms

# How many of the leading pages are ranked again by nearness. It is the same for every page of results, so that
# paging never repeats or skips a hit.
RERANKED, RERANKED_PER_TERM, MAX_RERANKED = 6, 3, nearness.MAX_PAGES
_SAMPLE_STEP = 24


def by_relevance(terms: QueryTerms, pages: Ints, scores: Floats, count: int) -> Ints:
    """Raises the `scores` of the leading pages by nearness."""
    if len(terms.near) < 2:
        return best_first(scores, count)
    reranked = min(RERANKED + RERANKED_PER_TERM * len(terms.near), MAX_RERANKED)
    order = best_first(scores, max(count, reranked))
    leading = order[:reranked]
    raised = scores.take(leading) + terms.look_at(pages.take(leading))
    scores[leading] = raised
    order[:reranked] = leading.take(raised.argsort()[::-1])
    return order[:count]


def pinned_first(pinned: list[int], pages: Ints, scores: Floats, count: int) -> Ints:
    """Raises the `scores` of the pinned pages above all others."""
    scores[pages.searchsorted(pinned)] = scores.max() + np.arange(len(pinned), 0, -1)
    return best_first(scores, count)


def by_field(snapshot: Snapshot, query: Query, pages: Ints, scores: Floats, count: int) -> Ints:
    """Pages of unknown date come last either way, and the score decides between equals."""
    table = snapshot.cached(PageTable)
    if query.sort == "name":
        keys = snapshot.cached(AllSegments).title_order.take(pages)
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
        best = leading[tied][best_first(scores[leading[tied]], count)]
        leading = np.concatenate([leading[~tied], best])
    return leading[np.lexsort((-scores[leading], keys[leading]))][:count]


def best_first(scores: Floats, count: int) -> Ints:
    """Where the `count` highest scores are, from the highest down."""
    if len(scores) <= 2 * count or not count:
        return scores.argsort()[::-1][:count]
    if len(scores) > 4 * _SAMPLE_STEP * count:
        # The best of all are no worse than the best of a sample, and comparing is far quicker than partitioning.
        sample = scores[::_SAMPLE_STEP].copy()
        sample.partition(-count)
        top = (scores >= sample[-count]).nonzero()[0]
        top = top.take(scores.take(top).argpartition(-count)[-count:])
    else:
        top = scores.argpartition(-count)[-count:]
    return top.take(scores.take(top).argsort()[::-1])
