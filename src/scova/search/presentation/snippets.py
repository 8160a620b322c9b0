"""Which words of a page are shown with its hit, and which of them are highlighted?

This runs for ten hits in every search, on a few hundred bytes each, where plain Python beats array operations and
even a call of `min` shows.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from scova.index.postings.roles import KIND, ROLE_BITS, TextRole
from scova.index.reader.passages import PassageReader
from scova.index.reader.sightings import Sighting
from scova.index.stored.excerpts import Excerpts
from scova.search.presentation.spots import LEAD_BYTES, Spot

SNIPPET_BYTES = 240
# A snippet starts with the match's line if that begins this close before it, or else LEAD_BYTES back.
_LINE_BYTES = 100
_MIN_PIECE_BYTES = 60
_MAX_WORD_BYTES = 30
_PILCROW = "¶".encode()
_LINK_LIST = TextRole.LINK_LIST.value

Highlights = list[tuple[int, int]]


def snippet(reader: PassageReader, page: int, seen: Sequence[Sighting], spot: Spot) -> tuple[str, Highlights, int]:
    """The text, its highlights, and the byte of its main match, or -1 if it quotes none."""
    token, first, match = spot
    run = bisect_right(reader.run_start, match, reader.page_runs[page], reader.page_runs[page + 1]) - 1
    if run >= 0 and match >= 0 and match < (end := reader.run_end[run]):
        start, body, sequel = reader.run_start[run], reader.run_body[run], reader.run_sequel[run]
    elif (note := match >= 0 and reader.note_at(match)) and note[2]:
        (start, end, _), body, sequel, run = note, 0, -1, -1
    elif (
        match >= 0
        and not note
        and any(sighting[0].quoted_anywhere for sighting in seen)
        and (block := reader.quotable_block(match))
    ):
        (start, end), body, sequel = block, 0, -1
    elif (run := reader.page_opening[page]) >= 0:
        start, body, end, sequel = reader.run_start[run], 0, reader.run_end[run], reader.run_sequel[run]
        token, first, match = -1, start, -1
    else:
        return "", [], -1

    text, shown, room = reader.text, "", SNIPPET_BYTES
    if first < start:
        first = match
    reach = first + room if match == first else max(first + room, match + _MIN_PIECE_BYTES)
    least = start if first - start <= _LINE_BYTES else first - _LINE_BYTES
    excerpt, base, tokens = text.around(least, end if end < reach else reach, token)
    if least > start:
        before = excerpt[least - base : first - base]
        lead = before.rfind(b"\n") + 1
        if not lead:
            lead, shown = before.find(b" ", -LEAD_BYTES) + 1 or _character_at(before, -LEAD_BYTES), "… "
        start = least + lead
    elif first > start:
        start += excerpt[start - base : first - base].rfind(b"\n") + 1
    if match - start > SNIPPET_BYTES - _MIN_PIECE_BYTES:
        room = min(match - start + _MIN_PIECE_BYTES, 2 * SNIPPET_BYTES)

    highlights: Highlights = []
    while True:
        if cut := end - start > room:
            piece = excerpt[start - base : start - base + room]
            piece = piece[: piece.rfind(b" ", -_MAX_WORD_BYTES) + 1 or _character_at(piece, -4)]
        else:
            piece = excerpt[start - base : end - base]
        marks, repeated = _marks(text, tokens, seen, start, len(piece))
        # The hit shows its heading anyway, so leave that out if the text under it holds every term again.
        if 0 < (skip := body - start) <= repeated:
            piece, marks = piece[skip:], [(left - skip, right - skip) for left, right in marks if left >= skip]
        shown = _append(shown, highlights, piece, marks)
        if cut:
            return f"{shown} …", highlights, match
        room -= len(piece)
        if sequel < 0 and run == reader.page_opening[page] and body == start and shown in reader.title(page):
            # A title repeated in plain markup says nothing new, so go on as after a heading.
            sequel, run = _next_prose(reader, page, run), -1
        if sequel < 0 or room < _MIN_PIECE_BYTES:
            return shown, highlights, match
        start, body, end, sequel = reader.run_start[sequel], 0, reader.run_end[sequel], reader.run_sequel[sequel]
        shown += " " if shown else ""
        excerpt, base, tokens = text.around(start, min(end, start + room))


def _next_prose(reader: PassageReader, page: int, run: int) -> int:
    for later in range(run + 1, reader.page_runs[page + 1]):
        token = reader.text.token_from(reader.run_start[later])
        if token < reader.page_tokens[page + 1] and reader.token_role(token) & KIND > _LINK_LIST:
            return later
    return -1


def _marks(text: Excerpts, tokens: range, seen: Sequence[Sighting], start: int, size: int) -> tuple[Highlights, int]:
    """The matches in `size` bytes from `start`, in order, and the last offset from which every term still comes.

    They lie among the `tokens`.
    """
    marks, repeated, end = [], size, start + size
    least, stop, span = tokens.start << ROLE_BITS, tokens.stop, text.span
    for term, places, first, _ in seen:
        left = -1
        if term.spans:
            (starts, ends), last = term.spans, first + len(places)
            for number in range(bisect_left(starts, start, first, last), bisect_left(starts, end, first, last)):
                marks.append((left := starts[number] - start, min(ends[number] - start, size)))
        else:
            further = term.width - 1
            for place in places[bisect_left(places, least) :]:
                if (token := place >> ROLE_BITS) >= stop:
                    break
                at, right = span(token)
                if start <= at < end:
                    if further:
                        right = span(token + further)[1] if token + further < stop else end
                    marks.append((left := at - start, right - start if right < end else size))
        if left < repeated:
            repeated = left
    if len(seen) > 1:
        marks.sort()
    return marks, repeated


def _append(shown: str, highlights: Highlights, piece: bytes, marks: Highlights) -> str:
    """Add a piece to what is shown, and its marks, in characters and merged where they touch, to `highlights`."""
    if piece.isascii():
        text = piece.decode()
    else:
        plain = _without_pilcrows if _PILCROW in piece else bytes.decode
        marks = [(len(plain(piece[:left])), len(plain(piece[:right]))) for left, right in marks]
        text, marks = plain(piece), [mark for mark in marks if mark[0] < mark[1]]
    stripped = text.lstrip()
    base, reached = len(shown) - len(text) + len(stripped), -1
    for left, right in marks:
        if left > reached:
            highlights.append((left + base, right + base))
            reached = right
        elif right > reached:
            highlights[-1] = (highlights[-1][0], right + base)
            reached = right
    return (shown + stripped.replace("\n", " ")).rstrip()


def _without_pilcrows(piece: bytes) -> str:
    """They are the marks that link to a heading."""
    return piece.replace(b" " + _PILCROW, b"").replace(_PILCROW, b"").decode()


def _character_at(data: bytes, offset: int) -> int:
    """Where the first character from this far before the end begins."""
    at = len(data) + offset
    while at < len(data) and data[at] & 0xC0 == 0x80:
        at += 1
    return at
