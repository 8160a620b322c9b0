"""In what order do pages and files share one list?

Their scores cannot be compared, so their ranks are: the n-th page is worth 1/n, and the n-th file the quality of its
match over n. Files that match as whole words then alternate with pages, a file with exactly the name typed comes
first, and files that only hold the letters somewhere get about one place in four.
"""

from heapq import merge
from itertools import islice
from typing import Any

from scova.query.tree import Query
from scova.search.files import FileMatches
from scova.search.files.matches import LAST, Ranked
from scova.search.results import Hit
from scova.search.top_pages import TopPages
from scova.text.fold import fold_text


def blend(pages: TopPages, files: FileMatches, query: Query, start: int, stop: int) -> list[Hit]:
    """Hits `start` to `stop` of the joint list. The order of each side is kept."""
    ranked = files.top(stop)
    page_keys, file_keys = _keys(pages, ranked, query)
    sides = (
        [(key, False, rank) for rank, key in enumerate(page_keys)],
        [(key, True, rank) for rank, key in enumerate(file_keys)],
    )
    joint = list(islice(merge(*sides, key=lambda it: it[0], reverse=query.sort == "name" and query.reverse), stop))
    page_hits = iter(pages.hits([rank for _, is_file, rank in joint[start:] if not is_file]))
    hits, score = [], pages.scores[0]
    for place, (_, is_file, rank) in enumerate(joint):
        score = score if is_file else pages.scores[rank]
        if place >= start:
            hits.append(files.hit(ranked[rank]) if is_file else next(page_hits))
            if is_file:
                hits[-1].score = score  # that of the page before it, so that scores never rise down the list
    return hits


def _keys(pages: TopPages, files: list[Ranked], query: Query) -> tuple[list[Any], list[Any]]:
    if query.sort == "relevance":
        page_keys = [-1 / rank for rank in range(1, len(pages.scores) + 1)]
        page_keys[: pages.pinned_count] = [-float(LAST)] * min(pages.pinned_count, len(page_keys))
        return page_keys, [-it.score / rank for rank, it in enumerate(files, 1)]
    file_keys = [it.key for it in files]
    if query.sort == "name":
        return [fold_text(title) for title in pages.titles], file_keys
    values = pages.modified if query.sort == "date" else pages.sizes
    return [LAST if value is None else value if query.reverse else -value for value in values], file_keys
