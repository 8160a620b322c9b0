"""How does a ranked page become a hit?"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from urllib.parse import quote

from scova.pages.attributes import unescape
from scova.search.corpus import Reader
from scova.search.nearness import Passage, Sighting
from scova.search.results import Hit
from scova.search.snippets import snippet

_FRAGMENT_PUNCTUATION = "!$'()*+,/:;=?@[]"
_NEEDS_ESCAPING = re.compile(f"[^-._~0-9A-Za-z{re.escape(_FRAGMENT_PUNCTUATION)}]").search
_MAX_HEADING_CHARACTERS = 100


def page_hit(reader: Reader, page: int, score: float, seen: Sequence[Sighting], passage: Passage) -> Hit:
    """`page` is its number within the reader's segment."""
    url = section_url = reader.urls.get(page)
    text, highlights, match = snippet(reader, page, seen, passage)
    heading = ""
    first = reader.page_sections[page]
    section = bisect_right(reader.section_start, match, first, reader.page_sections[page + 1]) - 1
    while section >= first and reader.section_end[section] <= match:
        section -= 1
    if section >= first:
        fragment = reader.fragments.get(section)
        if _NEEDS_ESCAPING(fragment):
            fragment = quote(unescape(fragment), f"{_FRAGMENT_PUNCTUATION}&")
        section_url, heading = f"{url}#{fragment}", _heading(reader, section)
    if reader.nosnippet[page]:
        text, highlights, heading = "", [], ""
    return Hit(
        url,
        section_url,
        reader.titles.get(page),
        text,
        highlights,
        reader.kinds[reader.kind_codes[page]],
        reader.sizes[page],
        reader.modified[page] or None,
        score,
        reader.source,
        reader.types[reader.type_codes[page]],
        reader.page_languages[reader.language_codes[page]],
        heading,
    )


def _heading(reader: Reader, section: int) -> str:
    start, end = reader.heading_start[section], reader.heading_end[section]
    text = reader.text[start:end].tobytes().decode("utf-8", "ignore").replace("\n", " ").strip(" ¶§#")
    return text if len(text) <= _MAX_HEADING_CHARACTERS else f"{text[:_MAX_HEADING_CHARACTERS]}…"
