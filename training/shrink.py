"""What would this page look like if it were short? The labelled sets have few short pages, and small sites many."""

import html

import numpy as np

from scova.pages.content.blocks import HEADING_TAGS
from scova.pages.model import Pages
from scova.pages.tags import VOID

_RUN_BLOCKS = 5


def some_blocks(page: Pages, shares: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A mask of the title, the content's first heading, and a few runs each of content and of chrome."""
    content = shares > 0.5
    chosen = np.zeros(len(shares), np.bool_)
    chosen[0] = True
    chosen[np.flatnonzero(content & page.openings_named(HEADING_TAGS)[page.opening[page.block_element]])[:1]] = True
    for kind, runs in ((content, random.integers(1, 4)), (~content, random.integers(0, 7))):
        blocks = np.flatnonzero(kind)
        for start in random.integers(0, len(blocks), runs) if len(blocks) else []:
            chosen[blocks[start : start + random.integers(1, _RUN_BLOCKS + 1)]] = True
    return chosen


def markup_of(page: Pages, chosen: np.ndarray) -> str:
    """HTML with only these blocks, and the elements in and around them."""
    kept = np.zeros(len(page.text), np.bool_)
    for start, end in zip(page.block_start[chosen], page.block_end[chosen], strict=True):
        kept[start : end + 1] = True
    places = np.append(0, kept.cumsum())
    text = page.text[kept].tobytes()
    starts, ends = places[page.text_start], places[page.text_end]
    pieces: list[str] = []
    written = 0

    def write(place: int, tag: str) -> None:
        nonlocal written
        pieces.extend([html.escape(text[written:place].decode()), tag])
        written = max(written, place)

    names = [page.tag_names[tag] for tag in page.opening_tag]
    opened: list[int] = []
    for element in [*np.flatnonzero(ends > starts).tolist(), len(page.opening)]:
        while opened and page.end[opened[-1]] <= element:
            write(ends[opened[-1]], f"</{names[page.opening[opened.pop()]]}>")
        if element < len(page.opening) and names[page.opening[element]] not in VOID:
            write(starts[element], f"<{page.openings[page.opening[element]]}>")
            opened.append(element)
    return "".join(pieces)
