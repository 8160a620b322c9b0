"""How does a ranked page become a hit?"""

import numpy as np

from scova.index.reader.all_segments import AllSegments
from scova.index.snapshot import Snapshot
from scova.search.presentation import spots
from scova.search.presentation.headings import section_link
from scova.search.presentation.page_fields import HitMakers
from scova.search.presentation.snippets import snippet
from scova.search.ranking.nearness import MAX_PAGES, NO_PASSAGE
from scova.search.ranking.query_terms import QueryTerms
from scova.search.results import Hit


def page_hits(snapshot: Snapshot, terms: QueryTerms, pages: list[int], best_chunk: dict[int, range]) -> list[Hit]:
    """`pages` are snapshot-wide numbers. Some have a `best_chunk`: the tokens that are closest in meaning."""
    unseen = [page for page in pages if page not in terms.seen]
    for start in range(0, len(unseen), MAX_PAGES):
        terms.look_at(np.array(unseen[start : start + MAX_PAGES]))
    hits, makers = [], snapshot.shared(HitMakers)
    wording = terms.with_fillers
    title_share = snapshot.cached(AllSegments).title_share.data
    for page in pages:
        segment, passage, sightings = terms.seen[page]
        reader, own_page, seen = segment.passages, page - segment.base, [*filter(None, sightings)]
        hits.append(hit := makers[segment.base].hit(own_page))
        for owned, member in terms.members:
            if page in owned.pages:  # The title has the rest of the name, so show where this part stands out.
                seen, passage = sorted(seen, key=lambda sighting: sighting[0] is not member), NO_PASSAGE
        is_title = len(seen) == len(sightings) and spots.is_the_title(title_share[page], seen)
        if is_title := is_title or (bool(wording) and _is_most_of(hit.title, wording)):
            # The page as a whole is what was asked for, so the link opens it at its top.
            spot = (spots.description(reader, own_page) if hit.description else None) or spots.earliest(reader, seen)
        elif chunk := best_chunk.get(page):
            spot = spots.in_chunk(reader, seen, passage, chunk)
        else:
            spot = spots.best(reader, seen, passage)
        text, highlights, match = snippet(reader, own_page, seen, spot)
        section = None if is_title else reader.section_at(own_page, match)
        hit.section_url, heading = section_link(hit.url, *section) if section else (hit.url, "")
        hit.snippet, hit.highlights, hit.section = (
            ("", [], "") if reader.nosnippet[own_page] else (text, highlights, heading)
        )
    return hits


def _is_most_of(title: str, wording: str) -> bool:
    return 2 * len(wording) > len(title) and wording in title.lower()
