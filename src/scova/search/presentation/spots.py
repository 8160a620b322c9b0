"""Where on a page do its snippet and its link lead? The terms that are `seen` there come rarest first."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import TypeAlias

from scova.index.postings.roles import KIND, ROLE_BITS, TextRole
from scova.index.reader.passages import PassageReader
from scova.index.reader.sightings import Sighting
from scova.search.ranking.nearness import NO_PASSAGE, Passage

# How much of a long line is shown before a match.
LEAD_BYTES = 50
_CHROME, _LINK_LIST, _TITLE = TextRole.CHROME.value, TextRole.LINK_LIST.value, TextRole.TITLE.value

# The first token and byte to show, and the byte of the main match, which is -1 if there is none to show.
Spot: TypeAlias = tuple[int, int, int]


def best(reader: PassageReader, seen: Sequence[Sighting], passage: Passage) -> Spot:
    """The best passage wins unless it is in the title or a link list. Then the rarest term in prose does."""
    span = reader.text.span
    token, match, listed = -1, -1, True
    for term, places, number, choicest in seen:
        kind = (place := places[choicest]) & KIND
        if term.quoted_anywhere or (listed and _CHROME != kind != _TITLE and (token < 0 or kind != _LINK_LIST)):
            token, listed = place >> ROLE_BITS, kind == _LINK_LIST
            match = term.spans[0][number + choicest] if term.spans else -1
            if term.quoted_anywhere or (term.spans and match + LEAD_BYTES < span(token)[0]):
                break
    else:
        if token < 0:
            return -1, -1, -1
        place, length = passage
        if _CHROME != (kind := place & KIND) != _TITLE and (listed or kind != _LINK_LIST):
            last = place >> ROLE_BITS
            match = span(last)[0]
            return last - length, span(last - length)[0] if length else match, match
    if match < 0:
        match = span(token)[0]
    return token, match, match


def in_chunk(reader: PassageReader, seen: Sequence[Sighting], passage: Passage, chunk: range) -> Spot:
    """In the chunk that is closest in meaning, unless the best passage has more of the terms, or several and all."""
    last, length = passage[0] >> ROLE_BITS, passage[1]
    if last in chunk:
        return best(reader, seen, passage)
    within = _narrowed(seen, chunk)
    together = len(_narrowed(seen, range(last - length, last + 1))) if length else 0
    if together > len(within) or 1 < together == len(seen):
        return best(reader, seen, passage)
    start = reader.text.span(chunk.start)[0]
    return best(reader, within, NO_PASSAGE) if within else (chunk.start, start, start)


def is_the_title(title_share: float, seen: Sequence[Sighting]) -> bool:
    """Do the terms make up more than half of the page's title? A token is `title_share` of it."""
    filled = 0
    for term, places, _, _ in seen:
        if places[0] & KIND != _TITLE or term.quoted_anywhere:
            return False
        filled += term.width
    return filled * title_share > 0.5


def is_in_title(sighting: Sighting) -> bool:
    return sighting[1][0] & KIND == _TITLE


def description(reader: PassageReader, page: int) -> Spot | None:
    """For a page that has one. None if most of its site has the same."""
    if (byte := reader.first_note(page)) < 0:
        return None
    token = reader.text.token_from(byte)
    is_own = token < reader.page_tokens[page + 1] and reader.token_role(token) & KIND != _CHROME
    return (token, byte, byte) if is_own else None


def earliest(reader: PassageReader, seen: Sequence[Sighting]) -> Spot:
    """At the first place of the rarest term in prose."""
    return best(reader, _narrowed(seen, range(reader.page_tokens[-1])) or seen, NO_PASSAGE)


def _narrowed(seen: Sequence[Sighting], tokens: range) -> list[Sighting]:
    """The terms that stand in the prose of these tokens, each with its first such place as its best."""
    narrowed = []
    for term, places, number, _ in seen:
        at, end = bisect_left(places, tokens.start << ROLE_BITS), bisect_left(places, tokens.stop << ROLE_BITS)
        while at < end and places[at] & KIND in (_CHROME, _LINK_LIST, _TITLE):
            at += 1
        if at < end:
            narrowed.append((term, places, number, at))
    return narrowed
