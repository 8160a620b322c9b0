"""Why does a URL rank where it does for a query, or why is it no hit?"""

from dataclasses import dataclass, field

from scova.index.reader.all_segments import AllSegments
from scova.index.snapshot import Snapshot
from scova.query.parser import parse
from scova.search import engine
from scova.search.page_table import PageTable
from scova.search.ranking.score_parts import ScoreParts, score_parts
from scova.search.results import Hit
from scova.search.retrievers.pages import PageMatches
from scova.search.retrievers.words.lookup import Area, Lookup
from scova.search.retrievers.words.planner import matching, sought
from scova.search.rewriting.dictionary import dictionary

MAX_RANK = 1000


@dataclass(frozen=True)
class RankedHit:
    """`rank` counts from 1, and is None past MAX_RANK. A file that is found by its name has no `parts`."""

    title: str
    rank: int | None
    score: float
    parts: ScoreParts | None


@dataclass(frozen=True)
class Absence:
    """A page's content may be `lacking` some of the query's terms, and have others only `outside` it."""

    is_page: bool
    is_list: bool = False
    lacking: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Explanation:
    """It has either `ranked` or `absence`. `first` is the first hit, unless that is the URL itself or there is none."""

    total: int
    corrected: str | None
    first: RankedHit | None
    ranked: RankedHit | None = None
    absence: Absence | None = None
    # The URL that is `ranked` in its place, if it is a copy under that hit.
    shown_copy: str | None = None


def explain(snapshot: Snapshot, text: str, url: str) -> Explanation:
    """`url` is as a hit gives it. Raises what `engine.search` does."""
    results = engine.search(snapshot, text, limit=MAX_RANK)
    text, hits, by_url = results.corrected or text, results.hits, snapshot.cached(PageTable).by_url
    matches = engine.page_matches(snapshot, text)
    first = _ranked(hits[0], 1, matches, by_url.get(hits[0].url)) if hits and hits[0].url != url else None
    page, found = by_url.get(url), (results.total, results.corrected, first)
    for rank, hit in enumerate(hits, 1):
        if hit.url == url:
            return Explanation(*found, _ranked(hit, rank, matches, page))
        if url in hit.copies:
            return Explanation(*found, _ranked(hit, rank, matches, by_url.get(hit.url)), shown_copy=hit.url)
    if page is None:
        return Explanation(*found, absence=Absence(is_page=False))
    if matches and page in matches.pages:
        parts = score_parts(matches, page)
        return Explanation(*found, RankedHit(url, None, parts.total(), parts))
    return Explanation(*found, absence=_absence(snapshot, text, page))


def _ranked(hit: Hit, rank: int, matches: PageMatches | None, page: int | None) -> RankedHit:
    if matches is None or page is None or page not in matches.pages:
        return RankedHit(hit.title, rank, hit.score, None)
    parts = score_parts(matches, page)
    if hit.pinned:
        parts.others["pin"] = hit.score - parts.total()
    return RankedHit(hit.title, rank, hit.score, parts)


def _absence(snapshot: Snapshot, text: str, page: int) -> Absence:
    index = snapshot.cached(AllSegments)
    lookup, absence = Lookup(index), Absence(is_page=True, is_list=index.is_list.item(page))
    root = parse(text, False, dictionary(snapshot)).root
    for node, _ in sought(root, Area.CONTENT) if root else ():
        if page not in matching(snapshot, lookup, node, Area.CONTENT):
            is_outside = page in matching(snapshot, lookup, node, Area.WHOLE_PAGE)
            (absence.outside if is_outside else absence.lacking).append(node.text)
    return absence
