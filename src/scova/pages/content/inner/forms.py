"""Which forms are the site's, as a comment form is, and not what their page is for?"""

import re

import numpy as np

from scova.columns.spans import ranges
from scova.columns.types import Ints, Mask
from scova.pages.content.blocks import blocks_within
from scova.pages.content.inner.markup import NO_TEXT, says, text_of_blocks
from scova.pages.content.inner.recurring import Recurring
from scova.pages.content.templates.survey import BlockSums, Survey
from scova.pages.model import Zone

_FOR_COMMENTS = re.compile(r' (?:class|id|name|action)="[^"]*(?:comment|reply)', re.I)
_MAX_COMMENT_FORM_BYTES = 1500
# "Comments", then "Leave a reply".
_HEADINGS = 2
# A heading and an invitation may share a box with the form.
_LEAD_BLOCKS = 3
_RECURRING_SHARE = 2 / 3


class ChromeForms:
    """The forms that may be chrome. Some frameworks put a whole page in a form; that one is not among them."""

    def __init__(self, survey: Survey, is_content: Mask) -> None:
        self._survey, pages = survey, survey.pages
        self._forms = self._first = self._last = self._headed = self._boxed = pages.elements_named(["form"])
        if not len(forms := self._forms):
            return
        first, last = blocks_within(pages, forms)
        last = np.maximum(first, last)
        page = pages.page_of_elements(forms)
        page_first, page_last = pages.page_blocks.take(page), pages.page_blocks.take(page + 1)
        content = BlockSums(is_content)
        wanted = content.within(page_first, page_last) > content.within(first, last)
        wanted &= survey.h1s.within(first, last) == 0
        wanted &= content.within(np.maximum(first - 1, 0), last) > 0
        self._forms, self._first, self._last = forms[wanted], first[wanted], last[wanted]

        box_first, box_last = blocks_within(pages, pages.parent.take(self._forms))
        edges = zip(self._first.tolist(), page_first[wanted].tolist(), strict=True)
        self._headed = np.array([self._headings_before(*it) for it in edges], np.int64)
        is_box = (box_last == self._last) & (self._first - box_first <= _LEAD_BLOCKS)
        is_box &= (survey.zones.take(box_first, mode="clip") == Zone.HEADING) & (box_first > page_first[wanted] + 1)
        is_box &= survey.h1s.within(box_first, self._first) == 0
        self._boxed = np.where(is_box, np.minimum(box_first, self._headed), self._headed)

    def texts(self) -> Ints:
        """Each block of the forms, and of what leads up to them."""
        return text_of_blocks(self._survey.pages, ranges(self._boxed, self._last - self._boxed))

    def chrome(self, recurring: Recurring | None) -> Ints:
        if not len(self._forms):
            return NO_TEXT
        pages = self._survey.pages
        areas = pages.elements_named(["textarea"])
        for_comments = areas.searchsorted(self._forms) < areas.searchsorted(pages.end.take(self._forms))
        for_comments &= self._survey.size.within(self._first, self._last) <= _MAX_COMMENT_FORM_BYTES
        for_comments[for_comments] = says(pages, self._forms[for_comments], _FOR_COMMENTS)
        found = text_of_blocks(pages, ranges(self._headed[for_comments], (self._last - self._headed)[for_comments]))
        if not recurring:
            return found
        texts = self.texts()
        owner = np.repeat(np.arange(len(self._forms)), self._last - self._boxed)
        known, sizes = recurring.has(texts), texts[1] - texts[0]
        recurs = np.bincount(owner, sizes * known) >= _RECURRING_SHARE * np.bincount(owner, sizes)
        return np.concatenate([found, texts[:, known & recurs.take(owner)]], 1)

    def _headings_before(self, block: int, page_first: int) -> int:
        """Where the headings that have only this form under them begin. The page's own is not one of them."""
        survey, pages = self._survey, self._survey.pages
        limit = max(block - _HEADINGS, page_first + 1)
        while block > limit and survey.zones[block - 1] == Zone.HEADING and not survey.is_h1[block - 1]:
            title, heading = (
                pages.text_between(pages.block_start[it], pages.block_end[it]) for it in (page_first, block - 1)
            )
            if heading in title:
                break
            block -= 1
        return block
