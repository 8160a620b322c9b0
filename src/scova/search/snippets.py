"""Which words of a page are shown with its hit, and which of them are highlighted?

This runs for ten hits in every search, on a few hundred bytes each, where plain Python beats array operations.
"""

from bisect import bisect_left, bisect_right

from scova.indexes.standing import KIND, STANDING_BITS, Standing
from scova.search.corpus import Reader
from scova.search.nearness import Sighting

SNIPPET_BYTES = 240
# A snippet starts with the match's line if that begins this close before it, or else a few tokens back.
_LINE_BYTES = 100
_LEAD_TOKENS = 8
_MIN_PIECE_BYTES = 60
_PILCROW = "¶".encode()

Highlights = list[tuple[int, int]]


def snippet(
    reader: Reader, page: int, seen: list[Sighting], passage: tuple[int, int] | None
) -> tuple[str, Highlights, int | None]:
    """The text, its highlights, and the byte of its main match, if any. `seen` has the rarest term first."""
    spot = _spot(reader, seen, passage)
    if spot is None:
        run = reader.page_opening[page]
        if run < 0:
            return "", [], None
        match, start, end, sequel = None, reader.run_start[run], reader.run_end[run], reader.run_sequel[run]
        floor = reach = start
    else:
        match, reach, floor, end, sequel = spot
        start = match

    tokens, first_token, end_token = reader.token_start, reader.page_tokens[page], reader.page_tokens[page + 1]
    text, shown = reader.text, ""
    if start > floor:
        earliest = max(floor, start - _LINE_BYTES)
        line = text[earliest:start].tobytes().rfind(b"\n")
        if line >= 0 or earliest == floor:
            start = earliest + line + 1
        else:
            token = max(bisect_left(tokens, start, first_token, end_token) - _LEAD_TOKENS, first_token)
            start, shown = min(start, max(floor, tokens[token])) if token < end_token else start, "… "

    highlights: Highlights = []
    room = max(SNIPPET_BYTES, min(reach - start + _MIN_PIECE_BYTES, 2 * SNIPPET_BYTES))
    while True:
        cut = end - start > room
        if cut:
            end = _cut(reader, start, start + room, first_token, end_token)
        first_token = bisect_left(tokens, start, first_token, end_token)
        shown = _append(shown, highlights, text[start:end].tobytes(), _marks(reader, seen, first_token, start, end))
        room -= end - start
        if cut:
            return f"{shown} …", highlights, match
        if sequel < 0 or room < _MIN_PIECE_BYTES:
            return shown, highlights, match
        start, end, sequel = reader.run_start[sequel], reader.run_end[sequel], reader.run_sequel[sequel]
        shown += " " if shown else ""


def _spot(
    reader: Reader, seen: list[Sighting], passage: tuple[int, int] | None
) -> tuple[int, int, int, int, int] | None:
    """The first and last byte to show; then the start, end and sequel of the run that they lie in."""
    chosen, listed = None, True
    for term, places, _, _, best in seen:
        at = term.spans[0][best] if term.spans else reader.token_start[places[best] >> STANDING_BITS]
        kind = places[best] & KIND
        if term.quoted_anywhere:
            block = bisect_right(reader.block_start, at) - 1
            return _in_run(reader, at, at) or (at, at, reader.block_start[block], reader.block_end[block], -1)
        if listed and kind != Standing.TITLE and kind != Standing.CHROME:
            if kind != Standing.LINK_LIST:
                chosen, listed = at, False
            elif chosen is None:
                chosen = at
    if chosen is None:
        return None
    if passage is not None and (listed or reader.standings[passage[1]] & KIND != Standing.LINK_LIST):
        spot = _in_run(reader, reader.token_start[passage[0]], reader.token_start[passage[1]])
        if spot is not None:
            return spot
    return _in_run(reader, chosen, chosen)


def _in_run(reader: Reader, first: int, last: int) -> tuple[int, int, int, int, int] | None:
    run = bisect_right(reader.run_start, last) - 1
    if run < 0 or reader.run_end[run] <= last:
        return None
    start = reader.run_start[run]
    return first if first >= start else last, last, start, reader.run_end[run], reader.run_sequel[run]


def _cut(reader: Reader, start: int, limit: int, first_token: int, end_token: int) -> int:
    """Where to end text that must stop by `limit`: before a word if one is near, and never inside a character."""
    token = bisect_right(reader.token_start, limit, first_token, end_token) - 1
    if token >= first_token and reader.token_start[token] > max(start, limit - _MIN_PIECE_BYTES):
        return reader.token_start[token]
    while reader.text[limit] & 0xC0 == 0x80:
        limit -= 1
    return limit


def _marks(reader: Reader, seen: list[Sighting], first_token: int, start: int, end: int) -> Highlights:
    """The matches that begin between two bytes, counted from the first, in order."""
    marks = []
    tokens, lengths = reader.token_start, reader.token_length
    for term, places, first, last, _ in seen:
        if term.spans:
            starts, ends = term.spans
            for number in range(bisect_left(starts, start, first, last), bisect_left(starts, end, first, last)):
                marks.append((starts[number] - start, min(ends[number], end) - start))
            continue
        further = term.width - 1
        for place in places[bisect_left(places, first_token << STANDING_BITS, first, last) : last]:
            token = place >> STANDING_BITS
            if (at := tokens[token]) >= end:
                break
            marks.append((at - start, min(tokens[token + further] + lengths[token + further], end) - start))
    marks.sort()
    return marks


def _append(shown: str, highlights: Highlights, piece: bytes, marks: Highlights) -> str:
    """Add a piece to what is shown, and its marks, in characters and merged where they touch, to `highlights`."""
    base = len(shown)
    if piece.isascii():
        text = piece.decode()
    else:
        marks = [(len(_plain(piece[:start])), len(_plain(piece[:end]))) for start, end in marks]
        text = _plain(piece)
    if text[:1].isspace():
        base -= len(text) - len(text := text.lstrip())
    for start, end in marks:
        if highlights and start + base <= highlights[-1][1]:
            highlights[-1] = (highlights[-1][0], max(highlights[-1][1], end + base))
        elif start < end:
            highlights.append((start + base, end + base))
    return (shown + text.replace("\n", " ")).rstrip()


def _plain(piece: bytes) -> str:
    """The text without the marks that link to a heading."""
    return piece.replace(b" " + _PILCROW, b"").replace(_PILCROW, b"").decode()
