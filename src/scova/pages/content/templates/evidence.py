"""What is there to go on when the parts of a page are judged?"""

import re

import numpy as np

from scova.columns.spans import owners_of
from scova.columns.types import Floats, Ints, Mask
from scova.pages.content.blocks import ends_sentence, one_page
from scova.pages.content.network import Networks
from scova.pages.content.templates.core import Cores, find_cores
from scova.pages.content.templates.survey import BlockSums, Survey
from scova.pages.model import Zone

LABEL_BYTES, SEPARATOR_BYTES = 30, 4
SMALL_PRINT_BYTES = 1500
_SENTENCE_BYTES = 40
_LAST_BLOCKS = 4
_COPYRIGHT = re.compile(r"©|copyright\W*(?:c\W+)?\d{4}|all rights reserved|版权所有|版權所有", re.IGNORECASE)


class Evidence:
    """Tallies over the blocks of some of a batch's pages, and those pages' cores.

    `repeated` are the blocks whose text several pages have, and `everywhere` those that most have. Among enough pages
    that says more than the network can, and `model` may be None.
    """

    def __init__(
        self, survey: Survey, page_numbers: Ints, model: Networks | None, repeated: Mask, everywhere: Mask
    ) -> None:
        pages, sizes, links = survey.pages, survey.sizes, survey.link_bytes
        self.survey = survey
        self._repeated, self._everywhere = repeated, everywhere
        self._block_page = owners_of(pages.page_blocks)
        self._wanted = np.isin(np.arange(len(pages)), page_numbers)
        is_sentence = ends_sentence(pages)
        label = LABEL_BYTES * ((survey.link_counts >= 2) & ~is_sentence)
        self._wordy = sizes - links - SEPARATOR_BYTES * survey.link_counts > links + label
        main_first, main_last = (edge.take(self._block_page) for edge in survey.main)
        blocks = np.arange(len(sizes))
        self._off_main = (main_last > main_first) & ((blocks < main_first) | (blocks >= main_last))
        self._echoes, self._legal = self._title_echoes(), self._copyright_lines()

        if model:
            self._chances = np.zeros(len(sizes), np.float32)
            for page in page_numbers.tolist():
                self._chances[slice(*pages.page_blocks[page : page + 2])] = model.chances(one_page(pages, page))
        else:
            is_prose = (is_sentence & (sizes >= _SENTENCE_BYTES)) | (sizes >= 4 * _SENTENCE_BYTES)
            self._chances = np.where(self._wordy, np.where(is_prose & ~self._legal, 0.9, 0.3), 0.1)

        # Text that is not a link, not on other pages and not the title again; and that of it which reads as content.
        free = (sizes - links) * (self._wordy & ~repeated & ~self._echoes)
        self.free_bytes, self.prose_bytes = BlockSums(free), BlockSums(free * (self._chances > 0.5))
        self.own_blocks = BlockSums(self._wordy & ~everywhere & (survey.zones == Zone.PROSE))
        self.repeated_bytes, self.repeated_links = BlockSums(sizes * repeated), BlockSums(survey.link_counts * repeated)
        self.likely_bytes = BlockSums((sizes * self._chances).astype(np.int64))
        self.copyright_lines = BlockSums(self._legal)
        self.cores = self._cores()

    def original_pages(self) -> Mask:
        """Per page: is a fair part of its core its own? That of a copy or a version of another page is not."""
        box = self.cores.box_first, self.cores.box_last
        own = self.free_bytes.within(*box)
        return (own >= 3 * _SENTENCE_BYTES) & (3 * own >= self.repeated_bytes.within(*box))

    def _on_its_page(self, blocks: Mask) -> Mask:
        """Per block: does its page have any of these?"""
        return (np.bincount(self._block_page[blocks], minlength=len(self._wanted)) > 0).take(self._block_page)

    def _title_echoes(self) -> Mask:
        pages, page, zones = self.survey.pages, self._block_page, self.survey.zones
        found, titles = np.zeros(len(zones), np.bool_), np.flatnonzero((zones == Zone.TITLE) & self._wanted.take(page))
        texts = dict(zip(page[titles].tolist(), self._texts(titles), strict=True))
        room = np.zeros(len(pages), np.int64)
        room[page[titles]] = self.survey.sizes[titles] + len(" ¶".encode())
        short = (self.survey.sizes <= room.take(page)) & (self.survey.sizes > 3) & ~self._everywhere
        blocks = np.flatnonzero(short & (self._wordy | (zones == Zone.HEADING)))
        pairs = zip(self._texts(blocks), page[blocks].tolist(), strict=True)
        found[blocks] = [text.rstrip("¶#§ ") in texts[number] for text, number in pairs]
        return found

    def _copyright_lines(self) -> Mask:
        found = np.arange(len(self._block_page)) >= self.survey.pages.page_blocks[self._block_page + 1] - _LAST_BLOCKS
        found &= self._wanted.take(self._block_page) & (self.survey.sizes < SMALL_PRINT_BYTES)
        blocks = np.flatnonzero(found)
        found[blocks] = [bool(_COPYRIGHT.search(text)) for text in self._texts(blocks)]
        return found

    def _texts(self, blocks: Ints) -> list[str]:
        pages = self.survey.pages
        return list(map(pages.text_between, pages.block_start[blocks].tolist(), pages.block_end[blocks].tolist()))

    def _cores(self) -> Cores:
        survey, chances, wordy = self.survey, self._chances, self._wordy
        compared = self._on_its_page(self._repeated)
        is_heading, in_body = survey.zones == Zone.HEADING, survey.zones != Zone.TITLE
        headings = is_heading & ~self._everywhere & (survey.is_h1 | self._echoes)
        headings &= (chances > 0.15) | (wordy & self._echoes) | compared
        headings &= ~(self._off_main & (self._repeated | self._on_its_page(headings & ~self._off_main)))
        headings &= ~(self._repeated & self._on_its_page(headings & ~self._repeated))
        own = wordy & in_body & ~self._everywhere & ~self._legal
        own &= chances > np.where(compared & ~self._repeated, 0.2, 0.5)
        weights = self._weights(headings) * in_body * 1024
        return find_cores(survey.pages, self._wanted, weights.astype(np.int64), own, headings, is_heading)

    def _weights(self, headings: Mask) -> Floats:
        survey = self.survey
        # Pages that share their heading too may be versions of one page, and then what they all say is content.
        novelty = np.where(self._repeated, np.where(self._on_its_page(headings & ~self._repeated), 0.2, 0.5), 1)
        novelty[self._everywhere] = np.where(self._on_its_page(headings), 0.02, 0.1)[self._everywhere]
        plain = (survey.sizes - survey.link_bytes) * self._wordy
        weights = (plain + (survey.sizes - plain) * novelty / 4) * novelty * (self._chances + 0.03)
        weights[self._off_main] *= 0.02
        return weights
