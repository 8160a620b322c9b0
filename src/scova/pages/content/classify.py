"""Which blocks of a site's pages are content?"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from scova.columns.spans import disjoint, ranges
from scova.columns.types import Bytes, Ints, Mask
from scova.pages.content.blocks import ornaments
from scova.pages.content.inner.finding import drop_inner_chrome
from scova.pages.content.inner.recurring import Recurring
from scova.pages.content.network import Networks, shipped_model
from scova.pages.content.overrides import overrule
from scova.pages.content.templates.judge import chrome_of_lone_pages
from scova.pages.content.templates.notices import find_notices, menus_in
from scova.pages.content.templates.parts import Address, Parts, walk
from scova.pages.content.templates.rows import Rows
from scova.pages.content.templates.survey import BlockSums, Survey, among
from scova.pages.content.templates.template import Template
from scova.pages.content.templates.titles import own_part
from scova.pages.content.verdicts import FIRST_CHROME, BlockReason, Verdicts
from scova.pages.model import Pages, Zone

# A page with fewer links has no menu to find.
_MENU_LINKS = 2


def classify(pages: Pages, templates: Sequence[Template | None], model: Networks | None = None) -> Verdicts:
    """`templates` has an entry for each page. A page's verdicts do not depend on the rest of the batch."""
    survey = Survey(pages)
    groups: defaultdict[int, list[int]] = defaultdict(list)
    for page, template in enumerate(templates):
        groups[id(template)].append(page)
    reasons = np.full(len(survey.sizes), BlockReason.IN_PAGE, np.uint8)
    misfit = np.ones(len(pages), np.bool_)
    muted: list[Ints] = [np.empty((2, 0), np.int64)]
    notices: list[Ints] = [np.empty(0, np.int64)]
    group_of_page = np.zeros(len(pages), np.int64)
    recurring: list[tuple[int, ...]] = []
    for members in map(np.array, groups.values()):
        template, group_of_page[members] = templates[members[0]], len(recurring)
        recurring.append(template.recurring if template else ())
        if template:
            fitter = _Fitter(survey, template, reasons)
            misfit[members] = fitter.apply(members) < template.least_matches
            notices.append(find_notices(survey, fitter.at_places, template.usual))
            muted.append(_site_names(survey, template, members))

    starts, ends = pages.page_blocks[:-1], pages.page_blocks[1:]
    if misfit.any():
        owned = reasons.copy()
        overrule(survey, owned)
        landmarks = np.zeros(len(pages), np.bool_)
        landmarks[pages.page_of_elements(np.flatnonzero(survey.is_landmark.take(pages.opening)))] = True
        misfit &= landmarks | (BlockSums(survey.link_counts).within(starts, ends) >= _MENU_LINKS)
        misfit &= BlockSums((owned == BlockReason.IN_PAGE) & (survey.zones != Zone.TITLE)).within(starts, ends) > 1
    if misfit.any():
        lone = np.flatnonzero(misfit)
        blocks = ranges(starts[lone], (ends - starts)[lone])
        blocks = blocks[reasons[blocks] == BlockReason.IN_PAGE]
        chrome = chrome_of_lone_pages(survey, lone, model or shipped_model(), reasons >= FIRST_CHROME)[blocks]
        reasons[blocks] = np.where(chrome, BlockReason.READS_AS_CHROME, BlockReason.READS_AS_CONTENT)
    own = np.concatenate(notices)
    own = own[reasons[own] >= FIRST_CHROME]
    reasons[own] = BlockReason.NOTICE
    muted.append(menus_in(survey, own))
    return settle(survey, reasons, np.concatenate(muted, 1), Recurring(pages, recurring, group_of_page))


def settle(survey: Survey, reasons: Bytes, muted: Ints, recurring: Recurring | None = None) -> Verdicts:
    """Add what holds on every page, the owner's word last. `muted` is a row of starts and a row of ends."""
    reasons[ornaments(survey.pages) & (reasons < FIRST_CHROME)] = BlockReason.ORNAMENT
    reasons[survey.zones == Zone.TITLE] = BlockReason.TITLE
    inner = drop_inner_chrome(survey, reasons, recurring)
    ignored = overrule(survey, reasons)
    inner = inner[:, reasons.take(survey.pages.block_end.searchsorted(inner[0], "right")) != BlockReason.OWNER_KEPT]
    starts, ends = disjoint(*np.concatenate([muted, inner, ignored], 1))
    return Verdicts(survey.zones * (reasons < FIRST_CHROME), reasons, starts, ends)


class _Fitter:
    """Writes the reasons of the blocks that lie at a template's places."""

    def __init__(self, survey: Survey, template: Template, reasons: Bytes) -> None:
        self._survey, self._reasons = survey, reasons
        self.at_places = np.zeros(len(reasons), np.bool_)  # Per block, whether or not what is there fits the place.
        self._open_paths = np.array(template.open_paths, np.uint64)
        self._keys = np.array([place.key for place in template.places], np.uint64)
        self._vague, self._has_links, self._has_h1 = (
            np.array([getattr(place, name) for place in template.places], np.bool_)
            for name in ("vague", "has_links", "has_h1")
        )
        self._max_plain_bytes = np.array([place.max_plain_bytes for place in template.places])
        self._max_blocks = np.array([place.max_blocks for place in template.places])
        self._stock = np.array(template.stock, np.uint64)
        self._matches = np.zeros(len(survey.pages), np.int64)
        self._vague_blocks: list[Ints] = [np.empty(0, np.int64)]

    def apply(self, members: Ints) -> Ints:
        """Gives the number of places at which each page has chrome."""
        if len(self._keys) or len(self._stock):
            walk(self._survey, members, self._visit)
        if len(vague := np.concatenate(self._vague_blocks)):
            # When nothing else is left, what lay at a vague place was the page's content.
            page_blocks = self._survey.pages.page_blocks
            left = BlockSums((self._reasons < FIRST_CHROME) & (self._survey.zones < Zone.HEADING))
            page = page_blocks.searchsorted(vague, "right") - 1
            emptied = left.within(page_blocks[page], page_blocks[page + 1]) == 0
            self._reasons[vague[emptied]] = BlockReason.IN_PAGE
            self._matches[page[emptied]] = 0
        return self._matches[members]

    def _visit(self, parts: Parts) -> tuple[Mask, Mask]:
        chrome, declared = self._at_places(parts) if len(self._keys) else np.zeros((2, len(parts.page)), np.bool_)
        if len(self._stock):
            stock = Rows(self._survey, parts, ~chrome).matching(self._stock)
            self._reasons[parts.blocks(stock)] = BlockReason.REPEATED
            chrome |= stock
        return chrome, among(parts.path, self._open_paths) & ~declared

    def _at_places(self, parts: Parts) -> tuple[Mask, Mask]:
        """The parts that are chrome by the template, and those that are so by their own markup."""
        survey, first, last = self._survey, parts.first, parts.last
        linked = survey.linked.within(first, last)
        plain = survey.size.within(first, last) - linked
        main_first, main_last = (edge.take(parts.page) for edge in survey.main)
        has_main = main_last > main_first

        place = np.minimum(self._keys.searchsorted(parts.addresses), len(self._keys) - 1)
        found = self._keys[place] == parts.addresses
        self.at_places[parts.blocks(found.any(0))] = True
        found &= plain <= self._max_plain_bytes[place]
        found &= ((linked > 0) | ~self._has_links[place]) & ~(has_main & (first <= main_first) & (last >= main_last))
        found &= (survey.h1s.within(first, last) == 0) | self._has_h1[place]
        found &= last - first <= self._max_blocks[place]
        chrome = found.any(0)
        self._matches += np.bincount(parts.page[chrome], minlength=len(self._matches))
        self._vague_blocks.append(parts.blocks(chrome & ~(found & ~self._vague[place]).any(0)))

        # Too rare to have been in the sample, but the page itself says what it is.
        declared = survey.is_landmark.take(survey.pages.opening.take(parts.element)) & (parts.element >= 0)
        declared &= has_main & ((last <= main_first) | (first >= main_last)) & (linked > plain)
        self._reasons[parts.blocks(declared)] = BlockReason.MARKED_UP
        self._reasons[parts.blocks(chrome)] = BlockReason.TEMPLATE
        self._reasons[parts.blocks(found[Address.TEXT])] = BlockReason.REPEATED
        return chrome, declared


def _site_names(survey: Survey, template: Template, members: Ints) -> Ints:
    """The text ranges of the site's name in these pages' titles: a row of starts and a row of ends."""
    pages, edges = survey.pages, []
    beginnings = [text.encode() for text in template.title_beginnings]
    endings = [text.encode() for text in template.title_endings]
    titles = np.flatnonzero(survey.zones == Zone.TITLE) if beginnings or endings else np.empty(0, np.int64)
    titles = titles[np.isin(pages.page_blocks.searchsorted(titles, "right") - 1, members)]
    for start, end in zip(pages.block_start[titles].tolist(), pages.block_end[titles].tolist(), strict=True):
        own_start, own_end = own_part(pages.text[start:end].tobytes(), beginnings, endings)
        edges += [(start, start + own_start), (start + own_end, end)]
    return np.array(edges, np.int64).reshape(-1, 2).T
