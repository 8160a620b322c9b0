"""How do matches that the index does not store, such as those of a phrase, become a term?"""

from collections.abc import Callable, Iterable, Iterator

from scova.columns.types import Mask
from scova.index.reader.all_segments import AllSegments
from scova.index.reader.terms import SegmentMatches, Term, join_terms, summed_term
from scova.index.segment import Segment
from scova.search.threads import spread

_BATCH_MATCHES = 50_000


def term_of(index: AllSegments, find: Callable[[Segment], SegmentMatches | None], counted: Mask) -> Term:
    """Work out for some matches what the index stores for words. Only those with `counted` roles are kept."""

    def sum_up(segments: Iterable[Segment]) -> list[Term]:
        return [part for batch in _batches(map(find, segments)) if (part := summed_term(index, batch, counted))]

    return join_terms(index, spread(sum_up, index.segments))


def _batches(found: Iterable[SegmentMatches | None]) -> Iterator[list[SegmentMatches]]:
    """Few matches are summed up together, for speed, and many a segment at a time, for memory."""
    batch, size = [], 0
    for part in found:
        if part is not None and len(part.roles):
            batch.append(part)
            size += len(part.roles)
            if size > _BATCH_MATCHES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch
