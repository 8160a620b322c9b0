"""Does this part of this page look like chrome?

A part must both lack text of its own and lie clear of the page's core. In doubt it stays: a search that finds a menu
now and then is better than one that cannot find a page.
"""

import re
from dataclasses import dataclass

import numpy as np

from scova.columns.types import Ints, Mask
from scova.pages.content.blocks import one_page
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
_SEPARATOR_BYTES = 4
_COPYRIGHT = re.compile(r"©|copyright\b|all rights reserved|版权所有|版權所有", re.IGNORECASE)


@dataclass(frozen=True)
class Opinion:
    """Per part."""

    # Chrome by the look of this page alone.
    alone: Mask
    # Chrome if several pages have the like at the same place; or only if most pages do.
    if_several: Mask
    if_most: Mask
    worth_opening: Mask


class Judge:
    """`repeated` are the blocks whose text several pages have, and `everywhere` those that most have."""

    def __init__(self, survey: Survey, page_numbers: Ints, repeated: Mask, everywhere: Mask) -> None:
        self._survey = survey
        self._repeated, self._everywhere = repeated, everywhere
        sizes, links = survey.sizes, survey.link_bytes
        self._wordy = sizes - links - _SEPARATOR_BYTES * survey.link_counts > links
        self._chances = np.zeros(len(sizes), np.float32)
        self._echoes, self._legal = np.zeros((2, len(sizes)), np.bool_)
        self._cores = np.zeros((len(Core._fields), len(survey.pages)), np.int64)
        for page in page_numbers.tolist():
            self._read(page)
        free = (sizes - links) * (self._wordy & ~repeated & ~self._echoes)
        self._free, self._said = Tally(free), Tally(free * (self._chances > 0.5))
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
        for block in range(max(len(sizes) - 4, 0), len(sizes)):
            self._legal[blocks.start + block] = bool(_COPYRIGHT.search(text(block)[:_CAPTION_BYTES]))

        weights = (sizes - 0.75 * links) * (chances + 0.03) * np.where(everywhere, 0.1, np.where(repeated, 0.5, 1))
        weights[zones == Zone.TITLE] = 0
        main_first, main_last = (edge[number] - blocks.start for edge in survey.main)
        if main_last > main_first:
            weights[:main_first] *= 0.02
            weights[main_last:] *= 0.02
        is_heading = zones == Zone.HEADING
        headings = is_heading & ~everywhere & (survey.is_h1[blocks] | echoes)
        headings &= (chances > 0.15) | (wordy & echoes) | repeated.any()
        own = wordy & ~everywhere & (chances > 0.5) & (zones != Zone.TITLE) & ~self._legal[blocks]
        core = find_core(page, weights, own, headings, is_heading)
        self._cores[:, number] = [edge + blocks.start if edge >= 0 else -1 for edge in core]

    def opinion(self, parts: Parts) -> Opinion:
        survey, first, last = self._survey, parts.first, parts.last
        size, linked = survey.size.within(first, last), survey.linked.within(first, last)
        free, said, known, links = (t.within(first, last) for t in (self._free, self._said, self._known, self._links))
        chance = self._likely.within(first, last) / size
        hints = self._hints(parts)
        speech, flow = hints & Hint.SPEECH > 0, hints & Hint.FLOW > 0
        side = (hints & Hint.SIDE > 0) | ((self._legal_lines.within(first, last) > 0) & (last - first <= 4))

        box_first, box_last, span_first, span_last, heading = self._cores[:, parts.page]
        main_first, main_last = (edge.take(parts.page) for edge in survey.main)
        page_first, page_last = survey.pages.page_blocks[parts.page], survey.pages.page_blocks[parts.page + 1]
        page_first = page_first + (survey.zones.take(page_first) == Zone.TITLE)
        in_main = (first >= main_first) & (last <= main_last)
        off_main = (main_last > main_first) & ((last <= main_first) | (first >= main_last))
        hinted = side | (hints & Hint.FRAME > 0) | (off_main & ~speech)
        outside = (last <= box_first) | (first >= box_last)
        above, at_edge = last <= span_first, (last <= span_first) | (first >= span_last)
        holds_core = ((first <= span_first) & (last >= span_last)) | ((first <= heading) & (heading < last))
        holds_core |= (main_last > main_first) & ~in_main & ~off_main
        # The core has no container of its own: it lies in the body, between the header and the footer.
        unboxed = (box_first <= page_first) & (box_last >= page_last) & ~in_main

        bare = (4 * free <= linked) & (4 * said <= linked) & (said < _PROSE_BYTES) & (linked + known > 0)
        is_list = bare & (2 * linked >= size - known) & (linked > 0)
        outermost = (first <= page_first) | (last >= page_last)
        captioned = (free <= _CAPTION_BYTES) & ~speech & ((said < _PROSE_BYTES) | side | (known > 0))
        captioned &= hinted | (outermost & (self._known_links.within(first, last) >= 3))
        teasers = side & ~speech & (chance < 0.2) & (7 * linked >= size)
        empty = (bare | captioned | teasers) & ~holds_core
        # Prose that is repeated may be another version of the same page.
        empty &= hinted | is_list | (chance < np.where(outside, 0.8, 0.5))

        around = empty & np.where(outside, hinted | ~in_main, unboxed & at_edge & hinted & ~speech)
        beside = empty & side & is_list & (links >= 2)
        if_most = beside | (empty & outside & is_list) | (empty & hinted & is_list & (above | (2 * known >= size)))
        if_most |= empty & at_edge & ~in_main & is_list & (links >= 2) & (above | (known > 0))
        if_most |= empty & at_edge & ~speech & ((unboxed & ~flow) | (side & ~in_main & (known > 0)))

        has_prose = self._said.within(box_first, box_last) >= _PROSE_BYTES
        menu = is_list & (links >= 2) & ~holds_core & ~in_main & has_prose & (chance < 0.5)
        menu &= outside | (above & (heading >= 0)) | (unboxed & at_edge & ~flow & (links >= 3))
        alone = menu | (around & hinted & ((linked > 0) | side | off_main)) | (beside & has_prose)
        alone |= empty & hinted & is_list & above
        return Opinion(alone, around | (beside & at_edge & ~in_main), if_most, ~flow | hinted | outside | holds_core)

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
