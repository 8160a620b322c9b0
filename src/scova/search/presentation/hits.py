"""How does a ranked page become a hit?"""

import re
from collections.abc import Sequence
from urllib.parse import quote

import numpy as np

from scova.index.reader.terms import Sighting
from scova.index.segment import Segment
from scova.pages.attributes import unescape
from scova.search.presentation.snippets import snippet
from scova.search.ranking.nearness import MAX_PAGES, NO_PASSAGE, Passage
from scova.search.ranking.query_terms import QueryTerms
from scova.search.results import Hit

_FRAGMENT_PUNCTUATION = "!$'()*+,/:;=?@[]"
_NEEDS_ESCAPING = re.compile(f"[^-._~0-9A-Za-z{re.escape(_FRAGMENT_PUNCTUATION)}]").search
_MAX_HEADING_CHARACTERS = 100


def page_hits(terms: QueryTerms, pages: list[int], scores: list[float], pinned: list[int]) -> list[Hit]:
    """`pages` are snapshot-wide numbers."""
    unseen = [page for page in pages if page not in terms.seen]
    for start in range(0, len(unseen), MAX_PAGES):
        terms.look_at(np.array(unseen[start : start + MAX_PAGES]))
    hits = []
    for page, score in zip(pages, scores, strict=True):
        segment, passage, sightings = terms.seen[page]
        seen = [*filter(None, sightings)]
        for owned, member in terms.members:
            if page in owned.pages:  # The title has the rest of the name, so show where this part stands out.
                seen, passage = sorted(seen, key=lambda sighting: sighting[0] is not member), NO_PASSAGE
        hits.append(_hit(segment, page - segment.base, score, seen, passage, page in pinned))
    return hits


def _hit(segment: Segment, page: int, score: float, seen: Sequence[Sighting], passage: Passage, pinned: bool) -> Hit:
    reader = segment.passages
    url = section_url = reader.url(page)
    text, highlights, match = snippet(reader, page, seen, passage)
    heading = ""
    if section := reader.section_at(page, match):
        fragment, heading = section
        if _NEEDS_ESCAPING(fragment):
            fragment = quote(unescape(fragment), f"{_FRAGMENT_PUNCTUATION}&")
        section_url, heading = f"{url}#{fragment}", heading.replace("\n", " ").strip(" ¶§#")
        if heading[_MAX_HEADING_CHARACTERS:]:
            heading = f"{heading[:_MAX_HEADING_CHARACTERS]}…"
    kind, file_type, language, size, modified, nosnippet = reader.facts(page)
    if nosnippet:
        text, highlights, heading = "", [], ""
    title, source = reader.title(page), segment.source.id
    return Hit(
        url,
        section_url,
        title,
        text,
        highlights,
        kind,
        size,
        modified,
        score,
        source,
        file_type,
        language,
        heading,
        pinned,
    )
