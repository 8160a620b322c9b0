"""Which other sections of a long page are listed under its hit? Only places that ranking has decoded are looked at."""

from bisect import bisect_left
from collections.abc import Sequence

from scova.index.postings.roles import KIND, ROLE_BITS, TextRole
from scova.index.reader.passages import PassageReader
from scova.index.reader.sightings import Sighting
from scova.search.presentation.headings import repeated_heading, section_link
from scova.search.presentation.snippets import Highlights, snippet
from scova.search.presentation.spots import is_in_title
from scova.search.ranking.query_terms import QueryTerms
from scova.search.results import Hit, HitSection

# A section costs as much to show as a hit does, so only one of these hits gets any.
_LEADING_HITS = 3
_MAX_SECTIONS, _MAX_TRIES = 3, 6
_LEAST_SECTIONS, _LEAST_TOKENS = 3, 300
_LINE_CHARACTERS, _LEAD_CHARACTERS = 130, 30

# What a place is worth by its role. Those that are left out are never shown.
_WORTHS = {
    TextRole.HEADING: 8,
    TextRole.MINOR_HEADING: 8,
    TextRole.ANCHORED_TERM: 8,
    TextRole.TERM: 3,
    TextRole.STRESSED: 2,
    **dict.fromkeys((TextRole.PROSE, TextRole.LEAD, TextRole.ANCHORED_LEAD, TextRole.ANCHORED_PROSE), 1),
}
# By a place's lowest byte, so that `translate` weighs all of a term's places at once.
_WORTH_OF_BYTE = bytes(_WORTHS.get(byte & KIND, 0) for byte in range(256))  # type: ignore[call-overload]
_NAMING = _WORTHS[TextRole.HEADING]
_MAX_NAMING, _MAX_STRETCHES, _MAX_TERMS = 6, 8, 4
# As differences of places. Every other term must be within reach, and a stretch of text is one candidate.
_REACH, _BESIDE, _STRETCH = (tokens << ROLE_BITS for tokens in (40, 4, 120))


def add_sections(terms: QueryTerms, hits: list[Hit], pages: list[int]) -> None:
    """To the first of the leading hits that has any. One with every term in its title was asked for as a whole."""
    for hit, page in zip(hits[:_LEADING_HITS], pages, strict=False):
        segment, _, sightings = terms.seen[page]
        reader, own_page = segment.passages, page - segment.base
        is_long = reader.page_tokens[own_page + 1] - reader.page_tokens[own_page] >= _LEAST_TOKENS
        if hit.highlights and is_long and reader.section_count(own_page) >= _LEAST_SECTIONS:
            seen = [*filter(None, sightings)]
            if hit.section or not all(map(is_in_title, seen)):
                hit.sections = _other_sections(reader, own_page, seen, hit)
                if hit.sections:
                    return


def _other_sections(reader: PassageReader, page: int, seen: list[Sighting], hit: Hit) -> list[HitSection]:
    sections, taken = [], {hit.section_url, hit.url}
    for token in _standing_out(seen)[:_MAX_TRIES]:
        byte = reader.text.span(token)[0]
        if not (section := reader.section_at(page, byte)):
            continue
        url, heading = section_link(hit.url, *section)
        if url in taken or heading in hit.title:
            continue
        taken.add(url)
        text, highlights, match = snippet(reader, page, seen, (token, byte, byte))
        if match >= 0:  # Or else that text must not be quoted.
            sections.append(HitSection(url, heading, *_one_line(text, highlights, heading)))
            if len(sections) == _MAX_SECTIONS:
                break
    return sections


def _one_line(text: str, highlights: Highlights, heading: str) -> tuple[str, Highlights]:
    """It starts after the heading, or else shortly before the first match."""
    lead, start = "", repeated_heading(text, heading)
    start += text.startswith(" ", start)
    first = next((left for left, _ in highlights if left >= start), start)
    if first - start > _LEAD_CHARACTERS + 10 and (not start or first - start > _LINE_CHARACTERS // 2):
        lead, start = "… ", text.find(" ", first - _LEAD_CHARACTERS, first) + 1 or first - _LEAD_CHARACTERS
    if (end := start + _LINE_CHARACTERS) < len(text):
        end = max(text.rfind(" ", end - _LEAD_CHARACTERS, end), end - _LEAD_CHARACTERS)
    shift = len(lead) - start
    marks = [(left + shift, min(right, end) + shift) for left, right in highlights if start <= left < end]
    return f"{lead}{text[start:end]}{' …' * (end < len(text))}", marks


def _standing_out(seen: Sequence[Sighting]) -> list[int]:
    """Tokens of the rarest term with the others near, the best first. A term in the page's title holds everywhere."""
    wanted = [sighting[1] for sighting in seen[:_MAX_TERMS] if not is_in_title(sighting)]
    places, *others = wanted or [seen[0][1]]
    worths, scored = places.tobytes()[::4].translate(_WORTH_OF_BYTE), []
    for place, worth in _candidates(places, worths):
        for other in others:
            at = bisect_left(other, place - _REACH)
            if at == len(other) or other[at] > place + _REACH:
                break
            at = bisect_left(other, place - _BESIDE, at)
            if at < len(other) and other[at] <= place + _BESIDE:
                worth *= 3
        else:
            scored.append((-worth, place))
    return [place >> ROLE_BITS for _, place in sorted(scored)]


def _candidates(places: memoryview, worths: bytes) -> list[tuple[int, int]]:
    """The first places that name a section, and the first of each stretch of text, which its repeats add to."""
    found, at = list[tuple[int, int]](), -1
    while len(found) < _MAX_NAMING and (at := worths.find(_NAMING, at + 1)) >= 0:
        found.append((places[at], _NAMING))
    at, most = 0, len(found) + _MAX_STRETCHES
    while len(found) < most and (at := len(worths) - len(worths[at:].lstrip(b"\0"))) < len(worths):
        end = bisect_left(places, places[at] + _STRETCH, at)
        found.append((places[at], min(sum(worths[at:end]), _NAMING - 1)))
        at = end
    return found
