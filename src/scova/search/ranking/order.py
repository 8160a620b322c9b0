"""Which of some scored pages come first? Each function gives indexes into the pages."""

from typing import Any

import numpy as np

from scova.columns.types import Floats, Ints
from scova.fields.table import SORTED_BY
from scova.index.snapshot import Snapshot
from scova.query.tree import Query
from scova.search.fields.columns import Column
from scova.search.page_table import PageTable
from scova.search.ranking import nearness
from scova.search.ranking.query_terms import QueryTerms

# How many of the leading pages are ranked again by nearness. It is the same for every page of results, so that
# paging never repeats or skips a hit.
RERANKED, RERANKED_PER_TERM, MAX_RERANKED = 6, 3, nearness.MAX_PAGES
_SAMPLE_STEP = 24


def by_relevance(terms: QueryTerms, pages: Ints, scores: Floats, count: int, factors: Floats | None = None) -> Ints:
    """Raises the `scores` of the leading pages by nearness, times the `factors` that the scores have had."""
    if len(terms.near) < 2:
        return best_first(scores, count)
    reranked = min(RERANKED + RERANKED_PER_TERM * len(terms.near), MAX_RERANKED)
    order = best_first(scores, max(count, reranked))
    leading = order[:reranked]
    near = terms.look_at(pages.take(leading))
    raised = scores.take(leading) + (near if factors is None else near * factors.take(leading))
    scores[leading] = raised
    order[:reranked] = leading.take(raised.argsort()[::-1])
    return order[:count]


def pinned_first(pinned: list[int], pages: Ints, scores: Floats, count: int) -> Ints:
    """Raises the `scores` of the pinned pages above all others."""
    scores[pages.searchsorted(pinned)] = scores.max() + np.arange(len(pinned), 0, -1)
    return best_first(scores, count)


def by_field(snapshot: Snapshot, query: Query, pages: Ints, scores: Floats, count: int) -> Ints:
    """Pages whose value is unknown come last either way, and the score decides between equals."""
    keys = _sorted_column(snapshot, query).sort_keys(pages, query.reverse)
    last_place = min(count, len(keys)) - 1
    last_key = np.partition(keys, last_place)[last_place]
    leading = np.flatnonzero(keys <= last_key)
    if len(leading) > 2 * count:  # Many pages tie for the last places, so only the best of them are sorted.
        is_tied = keys[leading] == last_key
        tied = leading[is_tied]
        leading = np.concatenate([leading[~is_tied], tied[best_first(scores[tied], count)]])
    return leading[np.lexsort((-scores[leading], keys[leading]))][:count]


def field_merge_keys(snapshot: Snapshot, query: Query, pages: list[int]) -> list[Any]:
    """What places these snapshot-wide pages among other hits, when the query sorts by a field."""
    return _sorted_column(snapshot, query).merge_keys(np.array(pages, np.int64), query.reverse)


def _sorted_column(snapshot: Snapshot, query: Query) -> Column:
    return snapshot.cached(PageTable).columns[SORTED_BY[query.sort].name]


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
