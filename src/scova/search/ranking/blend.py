"""In what order do the hits of several retrievers, such as pages and files, share one list?

Their scores cannot be compared, so their ranks are: the n-th page is worth 1/n, and the n-th file the quality of its
match over n. Files that match as whole words then alternate with pages, a file with exactly the name typed comes
first, and files that only hold the letters somewhere get about one place in four.

So each retriever gives ascending keys: minus that worth, the folded name, or the date or size, negated unless the
order is reversed. Only names descend in a reversed order.
"""

from collections.abc import Sequence
from heapq import merge
from itertools import islice
from operator import itemgetter

from scova.query.tree import Query
from scova.search.fields.columns import keys_descend
from scova.search.results import Hit
from scova.search.retrievers.interface import Leaders


def blend(sides: Sequence[Leaders], query: Query, start: int, stop: int) -> list[Hit]:
    """Hits `start` to `stop` of the joint list. The order of each side is kept, and an earlier side wins a tie."""
    keyed = [[(key, side, rank) for rank, key in enumerate(it.merge_keys())] for side, it in enumerate(sides)]
    joint = list(islice(merge(*keyed, key=itemgetter(0), reverse=keys_descend(query)), stop))
    made = [iter(it.hits([rank for _, own, rank in joint[start:] if own == side])) for side, it in enumerate(sides)]
    # Every hit shows the score of the first side's latest, so that scores never rise down the list.
    hits, score = [], sides[0].scores[0]
    for place, (_, side, rank) in enumerate(joint):
        score = score if side else sides[0].scores[rank]
        if place >= start:
            hits.append(hit := next(made[side]))
            hit.score = score
    return hits
