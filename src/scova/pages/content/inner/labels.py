"""Which words only introduce a page's date, author or tags, or say what site it is from?

The date, the author and the tags themselves are *values*, and stay.
"""

import re
from collections.abc import Iterator

import numpy as np

from scova.columns.spans import found_in
from scova.columns.types import Ints, Mask
from scova.pages.content.hints import Hint, hints_of
from scova.pages.content.inner.markup import (
    NO_TEXT,
    as_stretches,
    block_at,
    is_named,
    openings_at,
    page_of_blocks,
    says,
    text_of_blocks,
    text_of_elements,
    under_heading,
)
from scova.pages.content.inner.recurring import Recurring
from scova.pages.content.templates.evidence import LABEL_BYTES
from scova.pages.content.templates.survey import Survey
from scova.pages.model import Zone

_VALUE_LINK = re.compile(
    r' rel="[^"]*\b(?:author|tag|category)\b| href="[^"]*/(?:tags?|[cC]ategor(?:y|ies)|authors?)[/:]'
)
_AUTHOR = re.compile(r' (?:class|itemprop)="[^"]*author')
_PRINT = re.compile(b"print")
_FOR_ONE_MEDIUM = re.compile(r' class="[^"]*\b(?:no-?print|print-?(?:only|footer))\b')
_USUAL_LABEL = re.compile(
    rb"(?:(?:this entry was|posted|published|written|submitted|last|updated|modified|filed|under|categori[sz]ed|"
    rb"categor(?:y|ies)|tagged|tags?|author|date|with|and|as|at|by|in|on|min(?:ute)?s? read|reading time)\b\W*)+",
    re.I,
)
# Numbers, with the month of a date, and the marks that part a byline.
_BETWEEN_LABELS = re.compile(
    rb"(?:\b[A-Z][a-z]{2,8}\.? (?=\d\d?\w{0,2}, \d{4}))?\d+(?:\w{0,2}\.? [^\s\d]+ \d{4})?"
    rb"|\xc2\xb7|\xe2\x80[\x93\x94\xa2]|[|/,]"
)
_MARKS = b" \n:.-()[]"
_MAX_BYLINE_BYTES, _MAX_TAGLINE_BYTES, _MAX_PRINT_LINE_BYTES = 200, 60, 400
_NEAR = np.array([[-1], [1], [2]])
_LINES = ("p", "div", "li", "footer", "header", "address", "section", "article")


def find_values(survey: Survey, is_content: Mask, links: Ints) -> Ints:
    """The content's `time` elements, and those of the links that name an author, a tag or a category."""
    pages = survey.pages
    times = pages.elements_named(["time"])
    return np.sort(np.append(times[is_content.take(block_at(pages, times))], links[says(pages, links, _VALUE_LINK)]))


class Bylines:
    """The short stretches of text that stand before a value, or in its line."""

    def __init__(self, survey: Survey, is_content: Mask, values: Ints) -> None:
        self._survey, pages = survey, survey.pages
        self._leading: list[tuple[int, int]] = []
        self._usual: list[tuple[int, int]] = []
        if not len(values) or not len(lines := self._lines(block_at(pages, values), is_content)):
            return
        # Some themes give each label and each value a block.
        near = (lines + _NEAR).clip(0, len(is_content) - 1)
        near = self._lines(near[page_of_blocks(pages, near) == page_of_blocks(pages, lines)], is_content)
        near = near[survey.sizes.take(near) <= LABEL_BYTES]
        authors = near[says(pages, pages.block_element.take(near), _AUTHOR)]
        lines = np.union1d(lines, authors)
        starts, ends = text_of_elements(
            pages, np.concatenate([values, survey.link_elements, pages.block_element[authors]])
        )
        order = starts.argsort()
        starts, ends = starts.take(order), ends.take(order)
        edges = text_of_blocks(pages, lines)
        opens_with_value = np.zeros(len(lines), np.bool_)
        for row, (start, end, first, last) in enumerate(np.concatenate([edges, starts.searchsorted(edges)]).T.tolist()):
            opens_with_value[row] = last > first and starts[first] == start
            self._read([start, *ends[first:last].tolist()], [*starts[first:last].tolist(), end])
        before = lines[opens_with_value] - 1
        before = before[found_in(near, before) & ~found_in(lines, before)]
        for block, (start, end) in zip(before.tolist(), text_of_blocks(pages, before).T.tolist(), strict=True):
            # A link is a value, unless it is such as "Categories:".
            if not survey.link_counts[block] or pages.text[end - 1] == ord(":"):
                self._read([start, end], [end, end])

    def texts(self) -> Ints:
        return as_stretches(self._leading)

    def chrome(self, recurring: Recurring | None) -> Ints:
        if not (recurring and self._leading):
            return as_stretches(self._usual)
        texts = self.texts()
        return np.concatenate([as_stretches(self._usual), texts[:, recurring.has(texts)]], 1)

    def _lines(self, blocks: Ints, is_content: Mask) -> Ints:
        survey, pages = self._survey, self._survey.pages
        blocks = np.unique(blocks)
        is_line = is_content.take(blocks) & is_named(pages, pages.block_element.take(blocks), *_LINES)
        return blocks[is_line & (survey.sizes.take(blocks) - survey.link_bytes.take(blocks) <= _MAX_BYLINE_BYTES)]

    def _read(self, starts: list[int], ends: list[int]) -> None:
        """Take the labels from the gaps between a line's values, unless the line is a sentence of the page's own."""
        text, leading, usual, has_other_words = self._survey.pages.text.data, [], [], False
        for gap, (gap_start, gap_end) in enumerate(zip(starts, ends, strict=True)):
            for start, end in _phrases(bytes(text[gap_start:gap_end]), gap_start):
                if end - start > LABEL_BYTES:
                    return
                if _USUAL_LABEL.fullmatch(text[start:end]):
                    usual.append((start, end))
                    continue
                has_other_words = True
                if gap < len(starts) - 1 or end < gap_end - 1:
                    leading.append((start, end))
        if not (has_other_words and text[ends[-1] - 1] in b".!?"):
            self._leading += leading
            self._usual += usual


def _phrases(gap: bytes, offset: int) -> Iterator[tuple[int, int]]:
    """Where the runs of words are in some text that starts at `offset`. A colon goes with the words before it."""
    start = 0
    for end, resume in [*(match.span() for match in _BETWEEN_LABELS.finditer(gap)), (len(gap), 0)]:
        if words := gap[start:end].lstrip(_MARKS):
            first = offset + end - len(words)
            yield first, first + len(words.rstrip())
        start = resume


def _short_lines(survey: Survey, is_content: Mask) -> Ints:
    """The short lines just under an `h1`."""
    blocks = under_heading(survey)
    blocks = blocks[is_content.take(blocks) & (survey.sizes.take(blocks) <= _MAX_TAGLINE_BYTES)]
    return blocks[is_named(survey.pages, survey.pages.block_element.take(blocks), "div", "p")]


def tagline_texts(survey: Survey, is_content: Mask) -> Ints:
    """Lines under the heading that end as the page's title does, with the site's name, and are no notice."""
    pages, blocks = survey.pages, _short_lines(survey, is_content)
    blocks = blocks[survey.statements.within(blocks, blocks + 1) == 0]
    titles, found = pages.page_blocks.take(page_of_blocks(pages, blocks)), []
    for block, title in zip(blocks.tolist(), titles.tolist(), strict=True):
        line, named = (pages.text_between(pages.block_start[it], pages.block_end[it]).split() for it in (block, title))
        is_notice = hints_of(pages.openings[pages.opening[pages.block_element[block]]]) & Hint.SPEECH
        if survey.zones[title] == Zone.TITLE and line[-1:] == named[-1:] and not is_notice:
            found.append(block)
    return text_of_blocks(pages, np.array(found, np.int64))


def find_taglines(survey: Survey, is_content: Mask, recurring: Recurring | None) -> Ints:
    if not recurring:
        return NO_TEXT
    texts = text_of_blocks(survey.pages, _short_lines(survey, is_content))
    return texts[:, recurring.has(texts)]


def find_print_lines(survey: Survey, is_content: Mask) -> Ints:
    """Captions that are shown only on paper, or only on the screen, as "Retrieved from" and "From Our Wiki" are."""
    pages = survey.pages
    places = [match.start() for match in _PRINT.finditer(pages.openings.data.data)]
    if not places:
        return NO_TEXT
    blocks = np.flatnonzero(
        openings_at(pages, np.array(places)).take(pages.opening.take(pages.block_element)) & is_content
    )
    blocks = blocks[
        says(pages, pages.block_element.take(blocks), _FOR_ONE_MEDIUM) & (survey.zones[blocks] != Zone.HEADING)
    ]
    if not len(blocks):
        return NO_TEXT
    sizes, linked = survey.sizes.take(blocks), survey.link_bytes.take(blocks)
    is_caption = (sizes - linked <= _MAX_TAGLINE_BYTES) & (sizes <= _MAX_PRINT_LINE_BYTES)
    is_caption &= (survey.statements.within(blocks, blocks + 1) == 0) | (2 * linked > sizes)
    openings = pages.openings.take(pages.opening.take(pages.block_element.take(blocks))).tolist()
    is_caption &= np.array([not hints_of(opening) & Hint.SPEECH for opening in openings])
    return text_of_blocks(pages, blocks[is_caption])
