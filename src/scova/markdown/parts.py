"""How is a long page given out in parts of a bounded size?"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from scova.markdown.results import PageSection

MAX_PART_CHARS = 20_000
MAX_OUTLINE_ENTRIES = 200

_FENCE = re.compile(r"([ >]*)(?:(?:-|\d+\.) +)*(`{3,})[^`]*$")
_UNDER_TABLE_HEAD = re.compile(r"[ >]*\| --- \|")

Part = list[PageSection]


def in_parts(sections: Iterable[PageSection], max_chars: int = MAX_PART_CHARS) -> list[Part]:
    """At least one. A section is divided only if it is too long for a part; each piece keeps its heading and URL."""
    parts: list[Part] = [[]]
    size = 0
    for section in sections:
        label_chars = len(section.heading) + len(section.url)
        for text in _pieces(section.markdown, max_chars):
            if parts[-1] and size + label_chars + len(text) > max_chars:
                parts.append([])
                size = 0
            parts[-1].append(replace(section, markdown=text))
            size += label_chars + len(text)
    return parts


def outline(parts: Sequence[Part]) -> list[tuple[PageSection, int]]:
    """Each section that has a heading, with the number of the part where it begins. The deepest go if they are many."""
    entries: list[tuple[PageSection, int]] = []
    for number, part in enumerate(parts, 1):
        for section in part:
            goes_on = entries and (entries[-1][0].heading, entries[-1][0].url) == (section.heading, section.url)
            if section.heading and not goes_on:
                entries.append((section, number))
    for level in sorted({section.level for section, _ in entries}, reverse=True):
        higher = [entry for entry in entries if entry[0].level < level]
        if len(entries) <= MAX_OUTLINE_ENTRIES or len(higher) < 2:
            break
        entries = higher
    return entries[:MAX_OUTLINE_ENTRIES]


def _pieces(markdown: str, max_chars: int) -> Iterator[str]:
    """Cut between lines. A cut block of code is closed and opened again, and a cut table repeats its head."""
    if len(markdown) <= max_chars:
        yield markdown
        return
    room, most_repeated = max_chars * 4 // 5, max_chars // 10
    piece: list[str] = []
    size, previous, opening, closing = 0, "", "", ""
    for line in _lines(markdown, room // 2):
        ends_code = bool(closing) and line.strip(" >") == closing.strip(" >")
        ends_head = not closing and bool(_UNDER_TABLE_HEAD.match(line))
        if size + len(line) > room and not ((ends_code or ends_head) and size <= room and len(line) <= most_repeated):
            yield "\n".join([*piece, closing] if len(closing) <= most_repeated else piece).strip("\n")
            is_repeated = opening and len(opening) <= most_repeated and (closing or line.lstrip(" >")[:1] == "|")
            piece, size = [opening] if is_repeated else [], 0
        piece.append(line)
        size += len(line) + 1
        if closing:
            opening, closing = ("", "") if ends_code else (opening, closing)
        elif fence := _FENCE.match(line):
            margin = fence[1].ljust(fence.start(2))
            opening, closing = margin + line[fence.start(2) :], margin + fence[2]
        elif ends_head:
            opening = f"{previous}\n{line}"
        elif not line.strip(" >"):
            opening = ""
        previous = line
    yield "\n".join(piece).strip("\n")


def _lines(markdown: str, max_chars: int) -> Iterator[str]:
    """A longer line is broken, between words if it has any."""
    for line in markdown.split("\n"):
        start = 0
        while len(line) - start > max_chars:
            end = line.rfind(" ", start + max_chars // 2, start + max_chars) + 1 or start + max_chars
            yield line[start:end]
            start = end
        yield line[start:]
