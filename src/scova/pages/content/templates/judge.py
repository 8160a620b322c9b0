"""Does this part of this page look like chrome?

A part must both lack text of its own and lie clear of the page's core. In doubt it stays: a search that finds a menu
now and then is better than one that cannot find a page.
"""

from dataclasses import dataclass

import numpy as np

from scova.columns.types import Floats, Ints, Mask
from scova.pages.content.hints import Hint, hints_of
from scova.pages.content.network import Networks
from scova.pages.content.templates.evidence import LABEL_BYTES, SEPARATOR_BYTES, SMALL_PRINT_BYTES, Evidence
from scova.pages.content.templates.parts import Parts, walk
from scova.pages.content.templates.survey import Survey
from scova.pages.model import Zone

# A label, a date or the titles of the previous and next page fit in this many bytes.
_CAPTION_BYTES = 200
# With less prose than this, a page's links may be all that it has to say.
_PROSE_BYTES = 40
_BULK_SHARE = 0.75


@dataclass(frozen=True, eq=False, repr=False)
class Opinion:
    """Per part."""

    # Chrome by the look of this page alone.
    alone: Mask
    # Chrome if several pages have the like at the same place; or only if most pages do.
    if_several: Mask
    if_most: Mask
    worth_opening: Mask
    # Its page has only links and headings, so that nothing sets a box of links apart.
    undecided: Mask
    # Marked up as a notice, or as what a reader wrote.
    speech: Mask


@dataclass(frozen=True, eq=False, repr=False)
class _Position:
    """Per part: where it lies against the page's declared `main` and its core."""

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


@dataclass(frozen=True, eq=False, repr=False)
class _Look:
    """Per part: what it holds, and what its markup hints."""

    says_nothing: Mask
    is_list: Mask
    links: Ints
    # It is so much of its page that it may be what the page is for, as an index is.
    is_bulk: Mask
    partly_repeated: Mask
    mostly_repeated: Mask
    chance: Floats
    hinted: Mask
    side: Mask
    footer: Mask
    speech: Mask
    flow: Mask


class Judge:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._survey = evidence, evidence.survey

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
        alone = (
            menu & plain_menu & ~(look.is_bulk & ~where.above) & ~where.in_main & where.has_prose & (look.chance < 0.5)
        )
        alone |= around & look.hinted & ((look.links > 0) | look.side | where.off_main)
        alone |= (aside & where.has_prose) | (listed & look.hinted & where.above)
        worth_opening = ~look.flow | look.hinted | where.outside | where.holds_core
        notice = look.speech & ~where.holds_core
        return Opinion(alone, if_several, if_most, worth_opening, ~where.has_words, notice)

    def _position(self, parts: Parts) -> _Position:
        survey, first, last = self._survey, parts.first, parts.last
        core = self._evidence.cores.of(parts.page)
        box = core.box_first, core.box_last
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
            has_heading=core.heading >= 0,
            has_words=self._evidence.own_blocks.within(*box) > 0,
            has_prose=self._evidence.prose_bytes.within(*box) >= _PROSE_BYTES,
        )

    def _look(self, parts: Parts, where: _Position) -> _Look:
        evidence, first, last = self._evidence, parts.first, parts.last
        size, linked = self._survey.size.within(first, last), self._survey.linked.within(first, last)
        free, said = evidence.free_bytes.within(first, last), evidence.prose_bytes.within(first, last)
        known, links = evidence.repeated_bytes.within(first, last), self._survey.links.within(first, last)
        chance = evidence.likely_bytes.within(first, last) / size
        whole = self._survey.pages.page_blocks[parts.page], self._survey.pages.page_blocks[parts.page + 1]
        hints = self._hints(parts)
        speech = hints & Hint.SPEECH > 0
        footer = (hints & Hint.FOOTER > 0) | ((evidence.copyright_lines.within(first, last) > 0) & (last - first <= 4))
        side = footer | (hints & Hint.SIDE > 0)
        hinted = side | (hints & Hint.FRAME > 0) | (where.off_main & ~speech)

        bare = (4 * free <= linked) & (said < _PROSE_BYTES) & (linked + known > 0)
        captioned = (free <= _CAPTION_BYTES) & ((said < _PROSE_BYTES) | footer | (known > 0))
        captioned &= hinted | (where.outermost & (evidence.repeated_links.within(first, last) >= 3))
        teasers = side & (chance < 0.2) & (7 * linked >= size)
        small_print = footer & ~where.in_main & (free <= SMALL_PRINT_BYTES) & (chance < 0.5)
        return _Look(
            says_nothing=bare | ((captioned | teasers | small_print) & ~speech),
            is_list=bare & (linked > 0) & (size - linked - SEPARATOR_BYTES * links <= linked + LABEL_BYTES),
            links=links,
            is_bulk=size >= _BULK_SHARE * self._survey.size.within(*whole),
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


def chrome_of_lone_pages(survey: Survey, page_numbers: Ints, model: Networks, known: Mask) -> Mask:
    """Per block of the batch: is it chrome, judging each of these pages by itself? `known` are chrome already."""
    found = np.zeros(len(survey.sizes), np.bool_)
    judge = Judge(Evidence(survey, page_numbers, model, known, known))

    def visit(parts: Parts) -> tuple[Mask, Mask]:
        opinion = judge.opinion(parts)
        found[parts.blocks(opinion.alone)] = True
        return opinion.alone, opinion.worth_opening

    walk(survey, page_numbers, visit)
    return found
