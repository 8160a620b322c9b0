"""Which of the texts that might be chrome does page after page have?"""

from collections.abc import Sequence

import numpy as np

from scova.columns.spans import found_in, hash_spans, intern_keys
from scova.columns.types import Ints, Keys, Mask
from scova.pages.content.inner.markup import page_of_blocks, text_of_blocks
from scova.pages.content.templates.parts import chain
from scova.pages.content.templates.survey import Survey, pages_with
from scova.pages.model import Pages, Zone

_LEAST_PAGES = 3


class Recurring:
    """The texts that recur in each group of a batch's pages, as hashes. `groups` has each page's group."""

    def __init__(self, pages: Pages, keys: Sequence[Sequence[int]], groups: Ints) -> None:
        self._pages, self._groups = pages, groups.astype(np.uint64)
        owners = np.repeat(np.arange(len(keys), dtype=np.uint64), [len(it) for it in keys])
        self._known = np.sort(chain(np.array([key for it in keys for key in it], np.uint64), owners))

    def __bool__(self) -> bool:
        return len(self._known) > 0

    def has(self, stretches: Ints) -> Mask:
        groups = self._groups.take(_page_of_text(self._pages, stretches))
        return found_in(self._known, chain(hash_spans(self._pages.text, *stretches), groups))


def recurring_keys(survey: Survey, chrome: Mask, stretches: Ints, share: float) -> Keys:
    """The hashes of those that this share of the pages have. Versions of a page, with one heading, count as one."""
    pages = survey.pages
    subjects = np.arange(len(pages), dtype=np.uint64)
    for naming in (survey.zones == Zone.TITLE, survey.is_h1 & ~chrome):
        blocks = np.flatnonzero(naming)[::-1]
        subjects[page_of_blocks(pages, blocks)] = hash_spans(pages.text, *text_of_blocks(pages, blocks))
    subject = np.unique(subjects, return_inverse=True)[1]
    keys = hash_spans(pages.text, *stretches)
    groups, firsts = intern_keys(keys)
    spread = pages_with(groups, subject.take(_page_of_text(pages, stretches)), len(firsts))
    return keys[firsts[spread >= max(_LEAST_PAGES, share * (subject.max() + 1))]]


def _page_of_text(pages: Pages, stretches: Ints) -> Ints:
    return pages.page_text.searchsorted(stretches[0], "right") - 1
