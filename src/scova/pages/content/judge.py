"""Does this part of this page look like chrome?

A part must both lack text of its own and lie clear of the page's core. In doubt it stays: a search that finds a menu
now and then is better than one that cannot find a page.
"""

import re
from dataclasses import dataclass

import numpy as np

from scova.columns.types import Floats, Ints, Mask
from scova.pages.content.blocks import ends_sentence, one_page
from scova.pages.content.core import Core, find_core
from scova.pages.content.hints import Hint, hints_of
from scova.pages.content.network import shipped_model
from scova.pages.content.parts import Parts, walk
from scova.pages.content.survey import Survey, Tally
from scova.pages.model import Zone

# A label, a date or the titles of the previous and next page fit in this many bytes.
_CAPTION_BYTES = 200
# With less prose than this, a page's links may be all that it has to say.
_PROSE_BYTES = 40
_SMALL_PRINT_BYTES = 1500
_LABEL_BYTES, _SEPARATOR_BYTES = 30, 4
_COPYRIGHT = re.compile(r"©|copyright\W*(?:c\W+)?\d{4}|all rights reserved|版权所有|版權所有", re.IGNORECASE)


@dataclass(frozen=True)
class Opinion:
    """Per part."""

    # Chrome by the look of this page alone.
    alone: Mask
    # Chrome if several pages have the like at the same place; or only if most pages do.
    if_several: Mask
    if_most: Mask
    worth_opening: Mask


@dataclass(frozen=True)
class _Position:
    """Per part: where it lies against the page's declared `main` and its Core."""

    in_main: Mask
    off_main: Mask
    outside: Mask
    off_prose: Mask
    above: Mask
    at_edge: Mask
    outermost: Mask
    holds_core: Mask
    # The core has no container of its own: it lies in the body, between the header and the footer.
    unboxed: Mask
    has_heading: Mask
    # The core has any text of its own besides headings and links; and a sentence or more of it.
    has_words: Mask
    has_prose: Mask


@dataclass(frozen=True)
class _Look:
    """Per part: what it holds, and what its markup hints."""

    says_nothing: Mask
    is_list: Mask
    links: Ints
    partly_repeated: Mask
    mostly_repeated: Mask
    chance: Floats
    hinted: Mask
    side: Mask
    footer: Mask
    speech: Mask
    flow: Mask


class Judge:
    """`repeated` are the blocks whose text several pages have, and `everywhere` those that most have."""

    def __init__(self, survey: Survey, page_numbers: Ints, repeated: Mask, everywhere: Mask) -> None:
        self._survey = survey
        self._repeated, self._everywhere = repeated, everywhere
        sizes, links = survey.sizes, survey.link_bytes
        label = _LABEL_BYTES * ((survey.link_counts >= 2) & ~ends_sentence(survey.pages))
        self._wordy = sizes - links - _SEPARATOR_BYTES * survey.link_counts > links + label
        self._chances = np.zeros(len(sizes), np.float32)
        self._echoes, self._legal = np.zeros((2, len(sizes)), np.bool_)
        self._cores = np.zeros((len(Core._fields), len(survey.pages)), np.int64)
        for page in page_numbers.tolist():
            self._read(page)
        free = (sizes - links) * (self._wordy & ~repeated & ~self._echoes)
        self._free, self._said = Tally(free), Tally(free * (self._chances > 0.5))
        self._words = Tally(self._wordy & ~everywhere & (survey.zones == Zone.PROSE))
        self._known = Tally(sizes * repeated)
        self._known_links = Tally(survey.link_counts * repeated)
        self._links = Tally(survey.link_counts)
        self._likely = Tally((sizes * self._chances).astype(np.int64))
        self._legal_lines = Tally(self._legal)

    def _read(self, number: int) -> None:
        survey, page = self._survey, one_page(self._survey.pages, number)
        blocks = slice(*survey.pages.page_blocks[number : number + 2].tolist())
        zones, sizes, links = survey.zones[blocks], survey.sizes[blocks], survey.link_bytes[blocks]
        repeated, everywhere, wordy = self._repeated[blocks], self._everywhere[blocks], self._wordy[blocks]
        chances = self._chances[blocks] = shipped_model().chances(page)

        def text(block: int) -> str:
            return page.text_between(page.block_start.item(block), page.block_end.item(block))

        title = "".join(map(text, np.flatnonzero(zones == Zone.TITLE).tolist()))
        echoes = self._echoes[blocks]
        for block in np.flatnonzero((sizes <= len(title.encode()) + 3) & (sizes > 1))[:300].tolist():
            echoes[block] = text(block).rstrip("¶#§ ") in title
        for block in range(len(sizes))[-4:]:
            self._legal[blocks.start + block] = sizes[block] < _SMALL_PRINT_BYTES and _COPYRIGHT.search(text(block))

        is_heading = zones == Zone.HEADING
        headings = is_heading & ~everywhere & (survey.is_h1[blocks] | echoes)
        headings &= (chances > 0.15) | (wordy & echoes) | repeated.any()
        # Pages that share their heading too may be versions of one page, and then what they all say is content.
        novelty = np.where(everywhere, 0.02 if headings.any() else 0.1, np.where(repeated, 0.5, 1))
        weights = ((sizes - links) * np.where(wordy, 1, novelty / 4) + links * novelty / 4) * novelty * (chances + 0.03)
        weights[zones == Zone.TITLE] = 0
        main_first, main_last = (edge[number] - blocks.start for edge in survey.main)
        if main_last > main_first:
            weights[:main_first] *= 0.02
            weights[main_last:] *= 0.02
        # Where there are other pages to compare with, being unlike them says more than the classifier can.
        own = wordy & ~everywhere & (chances > np.where(repeated | ~repeated.any(), 0.5, 0.2))
        own &= (zones != Zone.TITLE) & ~self._legal[blocks]
        core = find_core(page, weights, own, headings, is_heading)
        self._cores[:, number] = [edge + blocks.start if edge >= 0 else -1 for edge in core]

    def opinion(self, parts: Parts) -> Opinion:
        where = self._position(parts)
        look = self._look(parts, where)
        # Prose that is repeated may be another version of the same page, or a warning.
        doubtful = (look.chance >= np.where(where.outside, 0.8, 0.5)) | ~where.has_prose
        doubtful = (doubtful & ~(where.outside & where.has_heading)) | (look.speech & ~where.above)
        empty = look.says_nothing & ~where.holds_core & (look.hinted | look.is_list | ~doubtful)
        listed = empty & look.is_list
        menu = listed & (look.links >= 2)
        unboxed_edge = where.unboxed & where.at_edge & ~look.speech

        around = empty & np.where(where.outside, look.hinted | ~where.in_main, unboxed_edge & look.hinted)
        aside = menu & look.side & ~look.speech
        if_several = around | (aside & where.at_edge & ~where.in_main)

        if_most = aside | (listed & where.outside) | (listed & look.hinted & (where.above | look.mostly_repeated))
        trailing = where.has_words & (look.partly_repeated | where.off_prose)
        if_most |= menu & where.at_edge & ~where.in_main & (where.above | trailing)
        if_most |= empty & unboxed_edge & ~look.flow & (where.has_words | where.above)
        if_most |= empty & look.footer & where.at_edge & ~where.in_main

        plain_menu = where.outside | (where.above & where.has_heading) | (unboxed_edge & ~look.flow & (look.links >= 3))
        alone = menu & plain_menu & ~where.in_main & where.has_prose & (look.chance < 0.5)
        alone |= around & look.hinted & ((look.links > 0) | look.side | where.off_main)
        alone |= (aside & where.has_prose) | (listed & look.hinted & where.above)
        return Opinion(alone, if_several, if_most, ~look.flow | look.hinted | where.outside | where.holds_core)

    def _position(self, parts: Parts) -> _Position:
        survey, first, last = self._survey, parts.first, parts.last
        core = Core(*self._cores[:, parts.page])
        box = np.array([core.box_first, core.box_last])
        main_first, main_last = (edge.take(parts.page) for edge in survey.main)
        page_first, page_last = survey.pages.page_blocks[parts.page], survey.pages.page_blocks[parts.page + 1]
        page_first = page_first + (survey.zones.take(page_first) == Zone.TITLE)
        in_main = (first >= main_first) & (last <= main_last)
        off_main = (main_last > main_first) & ((last <= main_first) | (first >= main_last))
        holds_core = (first <= core.span_first) & (last >= core.span_last)
        holds_core |= (first <= core.heading) & (core.heading < last)
        return _Position(
            in_main=in_main,
            off_main=off_main,
            outside=(last <= core.box_first) | (first >= core.box_last),
            off_prose=(last <= core.prose_first) | (first >= core.prose_last),
            above=last <= core.span_first,
            at_edge=(last <= core.span_first) | (first >= core.span_last),
            outermost=(first <= page_first) | (last >= page_last),
            holds_core=holds_core | ((main_last > main_first) & ~in_main & ~off_main),
            unboxed=(core.box_first <= page_first) & (core.box_last >= page_last) & ~in_main,
            has_heading=np.greater_equal(core.heading, 0),
            has_words=self._words.within(*box) > 0,
            has_prose=self._said.within(*box) >= _PROSE_BYTES,
        )

    def _look(self, parts: Parts, where: _Position) -> _Look:
        first, last = parts.first, parts.last
        size, linked = self._survey.size.within(first, last), self._survey.linked.within(first, last)
        free, said, known, links = (t.within(first, last) for t in (self._free, self._said, self._known, self._links))
        chance = self._likely.within(first, last) / size
        hints = self._hints(parts)
        speech = hints & Hint.SPEECH > 0
        footer = (hints & Hint.FOOTER > 0) | ((self._legal_lines.within(first, last) > 0) & (last - first <= 4))
        side = footer | (hints & Hint.SIDE > 0)
        hinted = side | (hints & Hint.FRAME > 0) | (where.off_main & ~speech)

        bare = (4 * free <= linked) & (said < _PROSE_BYTES) & (linked + known > 0)
        captioned = (free <= _CAPTION_BYTES) & ((said < _PROSE_BYTES) | footer | (known > 0))
        captioned &= hinted | (where.outermost & (self._known_links.within(first, last) >= 3))
        teasers = side & (chance < 0.2) & (7 * linked >= size)
        small_print = footer & ~where.in_main & (free <= _SMALL_PRINT_BYTES) & (chance < 0.5)
        return _Look(
            says_nothing=bare | ((captioned | teasers | small_print) & ~speech),
            is_list=bare & (linked > 0) & (size - linked - _SEPARATOR_BYTES * links <= linked + _LABEL_BYTES),
            links=links,
            partly_repeated=known > 0,
            mostly_repeated=2 * known >= size,
            chance=chance,
            hinted=hinted,
            side=side,
            footer=footer,
            speech=speech,
            flow=hints & Hint.FLOW > 0,
        )

    def _hints(self, parts: Parts) -> Ints:
        pages = self._survey.pages
        openings, which = np.unique(pages.opening.take(parts.element), return_inverse=True)
        hints = np.array([hints_of(opening) for opening in pages.openings.take(openings).tolist()], np.int64)
        return np.where(parts.element >= 0, hints.take(which), int(Hint.FLOW))


def chrome_of_lone_pages(survey: Survey, page_numbers: Ints) -> Mask:
    """Per block of the batch: is it chrome, judging each of these pages by itself?"""
    found = np.zeros(len(survey.sizes), np.bool_)
    judge = Judge(survey, page_numbers, found.copy(), found.copy())

    def visit(parts: Parts) -> tuple[Mask, Mask]:
        opinion = judge.opinion(parts)
        found[parts.blocks(opinion.alone)] = True
        return opinion.alone, opinion.worth_opening

    walk(survey, page_numbers, visit)
    return found
