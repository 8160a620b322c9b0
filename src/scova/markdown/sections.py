"""How does a page's HTML become Markdown, cut into the sections that its hits link to?"""

import os
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from typing import cast

import numpy as np
from turbohtml import Document, Element, Text

from scova.index.sections import TERM_LEVEL, Sections, find_sections, heading_levels
from scova.markdown.pruning import Stretches, prune
from scova.markdown.results import PageSection
from scova.markdown.tidying import HEADINGS, tidy
from scova.markdown.writing import CONTROLS, to_markdown
from scova.pages.attributes import unescape
from scova.pages.content.verdicts import Verdicts
from scova.pages.model import Pages
from scova.pages.routes import section_url

_MAX_HEADING_CHARS, _MAX_FRAGMENT_CHARS = 200, 500


@dataclass(frozen=True)
class Outlined:
    """A page's sections, and those that each of its fragments leads to."""

    sections: tuple[PageSection, ...]
    by_fragment: dict[str, slice]


@dataclass(frozen=True)
class _Start:
    """Where a section begins in the page's text, and in its tree."""

    byte: int
    element: Element
    heading: str
    level: int
    url: str


def convert(tree: Document, pages: Pages, verdicts: Verdicts, shown: Stretches, url: str, base_url: str) -> Outlined:
    """`pages` is the parse of `tree`, which this uses up."""
    root = cast(Element, tree.root)
    elements = list(root.iter_elements(include_self=True))
    levels, on_one_page = heading_levels(pages, verdicts.zones), np.zeros(len(pages.block_start), np.int64)
    anchors, _ = find_sections(pages, pages.attributes, levels, on_one_page, (verdicts.muted_start, verdicts.muted_end))
    starts = _starts(elements, pages, anchors, levels.tolist(), shown, url)
    prune(elements, pages, shown)
    tidy(root, base_url, pages.encodings[0])
    written = _cut(root, starts)
    opening = _Start(0, root, "", 0, url)
    found = [(starts[number] if number >= 0 else opening, text) for number, text in written if text]
    sections = tuple(PageSection(start.heading, start.level, start.url, text) for start, text in found)
    return Outlined(sections, _by_fragment(pages, anchors, [start.byte for start, _ in found], shown))


def _starts(
    elements: list[Element], pages: Pages, anchors: Sections, levels: list[int], shown: Stretches, url: str
) -> list[_Start]:
    """Every shown heading, and every other block that a hit could link to."""
    anchored = pages.block_start.searchsorted(anchors.heading_start).tolist()
    fragments = dict(zip(anchored, anchors.fragment.tolist(), strict=True))  # of several, the last is the best
    starts: list[_Start] = []
    for block in np.flatnonzero(shown.touch(pages.block_start, pages.block_end)).tolist():
        level, fragment = levels[block], fragments.get(block, "")
        if level < TERM_LEVEL or fragment:
            first, element = pages.block_start.item(block), elements[pages.block_element.item(block)]
            if starts and starts[-1].element == element:
                continue
            has_heading = level <= TERM_LEVEL
            words = " ".join(shown.texts(pages, first, pages.block_end.item(block))).split() if has_heading else []
            heading = " ".join(words).rstrip(" ¶§\uf0c1").removesuffix(" #")[:_MAX_HEADING_CHARS]
            link = section_url(url, fragment) if 0 < len(fragment) <= _MAX_FRAGMENT_CHARS else url
            starts.append(_Start(first, element, CONTROLS.sub("", heading), level + 1 if has_heading else 0, link))
    return starts


def _cut(root: Element, starts: list[_Start]) -> list[tuple[int, str]]:
    """The Markdown, in pieces, each with the number of its start. The first has -1.

    A word that no page can know marks each start. It is at the end of a heading, and on a line before anything else.
    """
    word = f"s{os.urandom(8).hex()}n"
    for number, start in enumerate(starts):
        element, mark = start.element, Text(f"{word}{number}x")
        if element.closest("html") != root or element.closest("table, pre, a") or element.tag in ("html", "body"):
            continue
        if element.matches(HEADINGS):
            element.append(mark)
        else:
            element.insert_before(Element("p", children=[mark]))
    marks, pieces = re.compile(rf" ?{word}(\d+)x"), [(-1, list[str]())]
    for line in to_markdown(root).split("\n"):
        if word in line and (found := marks.search(line)):
            pieces.append((int(found[1]), []))
            line = marks.sub("", line) if line[: found.start()].strip(" >-.0123456789") else ""
        pieces[-1][1].append(line)
    return [(number, "\n".join(lines).strip("\n").rstrip()) for number, lines in pieces]


def _by_fragment(pages: Pages, anchors: Sections, section_bytes: list[int], shown: Stretches) -> dict[str, slice]:
    """A section with its subsections. Of equal fragments the first counts, as in a browser."""
    found: dict[str, slice] = {}
    columns = anchors.fragment.tolist(), anchors.heading_start.tolist(), _ends(pages, anchors)
    for fragment, start, end, is_shown in zip(*columns, shown.touch(anchors.start, anchors.end), strict=True):
        if is_shown:
            first = max(bisect_right(section_bytes, start) - 1, 0)
            found.setdefault(unescape(fragment), slice(first, max(bisect_left(section_bytes, end), first + 1)))
    return found


def _ends(pages: Pages, anchors: Sections) -> list[int]:
    """For a hit, a term reaches to the end of its list. To be read, it ends with its own definitions."""
    is_term = pages.openings_named(["dt"]).take(pages.opening)
    after_definitions = pages.end[pages.elements_named(["dd"])]
    next_terms: defaultdict[int, list[int]] = defaultdict(list)  # by list: where each of them starts
    for element in np.unique(after_definitions[after_definitions < len(is_term)]).tolist():
        if is_term[element]:
            next_terms[pages.parent.item(element)].append(pages.text_start.item(element))
    ends = anchors.end.tolist()
    heads = pages.block_element[pages.block_start.searchsorted(anchors.heading_start)]
    for number in np.flatnonzero(is_term[heads]).tolist():
        stops = next_terms[pages.parent.item(heads[number])]
        if (at := bisect_right(stops, anchors.heading_start.item(number))) < len(stops):
            ends[number] = min(ends[number], stops[at])
    return ends
