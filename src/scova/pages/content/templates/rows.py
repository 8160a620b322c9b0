"""Which rows of links recur on nearly every page, even in the middle of its article?

Such *stock* rows offer other languages, sharing or editing. Content lies right beside them, so they are known by
their words and by the tags above them, and never by their position.
"""

import re

import numpy as np

from scova.columns.spans import hash_spans, intern_keys, offsets_of, ranges
from scova.columns.types import Ints, Keys, Mask
from scova.pages.content.templates.evidence import LABEL_BYTES, SEPARATOR_BYTES
from scova.pages.content.templates.parts import Parts, chain
from scova.pages.content.templates.survey import Survey, among, pages_with
from scova.pages.model import Pages, Zone

_MAX_ROW_BYTES, _MAX_LABEL_BYTES = 500, 2 * LABEL_BYTES
_SHARE_OF_PAGES = 0.8
# One link says less about what a row is than several do, so it must recur on more pages, and outside `main`.
_LEAST_PAGES, _LEAST_PAGES_FOR_ONE_LINK = 3, 10
# A row whose links vary needs this many stock ones, its label counting as one, and may have this many links for each.
_STOCK_LINKS, _LINKS_TO_EACH = 2, 8
_SPACE = ord(" ")
# By the first byte in UTF-8: 0xC2 and 0xE2 start marks such as `¶` and arrows.
_STARTS_WORD = np.array([bytes([byte]).isalnum() or (byte > 0xC2 and byte != 0xE2) for byte in range(256)])
_SEPARATOR_AND_LABEL = re.compile(r"\W*(?:[^\d\n:：|,.·]{1,30}[:：]\W*)?")


class Rows:
    """The `wanted` parts that are short and hold little but links. Each has keys for its text, label and links."""

    def __init__(self, survey: Survey, parts: Parts, wanted: Mask) -> None:
        self._survey, self._parts, pages = survey, parts, survey.pages
        candidates, mostly_links = _short_and_linked(survey, parts, wanted)
        starts, ends = pages.block_start[parts.first[candidates]], pages.block_end[parts.last[candidates] - 1]
        first_links = survey.link_starts.searchsorted(starts)
        counts = survey.link_starts.searchsorted(ends) - first_links
        has_link = counts > 0  # A link nested in another can be counted in a block where it does not start.

        # Per row.
        self._rows, self._mostly_links = candidates[has_link], mostly_links[has_link]
        self._starts, self._ends, self._counts = starts[has_link], ends[has_link], counts[has_link]
        path = parts.path[self._rows]
        self._row_keys = chain(~path, hash_spans(pages.text, self._starts, self._ends))

        # Per link. Its owner is its row.
        self._owner = np.repeat(np.arange(len(self._rows)), self._counts)
        links = survey.link_elements.take(ranges(first_links[has_link], self._counts))
        self._link_starts, self._link_ends = _trimmed_text(pages, links)
        self._link_keys = chain(path[self._owner], hash_spans(pages.text, self._link_starts, self._link_ends))

        # A row's label is the text before its first link.
        label_ends = self._link_starts.take(offsets_of(self._counts)[:-1])
        self._has_label = label_ends > self._starts
        self._label_keys = chain(path, ~hash_spans(pages.text, self._starts, label_ends))

    def stock_keys(self, voters: Mask) -> Keys:
        """The keys that nearly all the pages among `voters` have, and the labels of the rows that those identify."""
        page = self._parts.page[self._rows]
        least = max(_LEAST_PAGES, _SHARE_OF_PAGES * np.count_nonzero(voters))

        def recurring(keys: Keys, key_page: Ints, wanted: Mask, least_pages: float) -> Keys:
            wanted = wanted & voters.take(key_page)
            groups, firsts = intern_keys(keys[wanted])
            return keys[wanted][firsts[pages_with(groups, key_page[wanted]) >= least_pages]]

        is_word = self._links_are_words()
        words = np.bincount(self._owner[is_word], minlength=len(page))
        several = words >= _STOCK_LINKS
        may_be_lone = self._outside_main() & (words > 0) & self._mostly_links
        links = recurring(self._link_keys, page[self._owner], several[self._owner] & is_word, least)
        labelled = self.matching(links)[self._rows] & self._has_label
        return np.concatenate(
            [
                links,
                recurring(self._label_keys, page, labelled, _LEAST_PAGES),
                recurring(self._row_keys, page, several, least),
                recurring(self._row_keys, page, may_be_lone, max(least, _LEAST_PAGES_FOR_ONE_LINK)),
            ]
        )

    def matching(self, stock_keys: Keys) -> Mask:
        """Per part: is it a stock row?"""
        found = among(self._row_keys, stock_keys)
        known = np.bincount(self._owner[among(self._link_keys, stock_keys)], minlength=len(self._rows))
        known += among(self._label_keys, stock_keys)
        enough_known = (known >= _STOCK_LINKS) & (self._counts <= _LINKS_TO_EACH * known)
        for row in np.flatnonzero(~found & self._links_may_vary() & enough_known).tolist():
            found[row] = self._has_only_labels(row)
        matching = np.zeros(len(self._parts.page), np.bool_)
        matching[self._rows[found]] = True
        return matching

    def _links_are_words(self) -> Mask:
        first_bytes = self._survey.pages.text.take(self._link_starts, mode="clip")
        return _STARTS_WORD.take(first_bytes) & (self._link_ends > self._link_starts)

    def _outside_main(self) -> Mask:
        page, first = self._parts.page[self._rows], self._parts.first[self._rows]
        return (first < self._survey.main[0].take(page)) | (first >= self._survey.main[1].take(page))

    def _links_may_vary(self) -> Mask:
        """They may within one line or one list. A box of several may hold the page's own too."""
        pages, parts, rows = self._survey.pages, self._parts, self._rows
        is_list = pages.openings_named(["ul", "ol", "menu"]).take(pages.opening.take(parts.element[rows]))
        return is_list | (parts.last[rows] - parts.first[rows] == 1)

    def _has_only_labels(self, row: int) -> bool:
        """Between the links. Any other text there, such as a date or a price, is the page's own."""
        links = slice(*self._owner.searchsorted([row, row + 1]))
        starts, ends = [self._starts[row], *self._link_ends[links]], [*self._link_starts[links], self._ends[row]]
        return all(map(_SEPARATOR_AND_LABEL.fullmatch, map(self._survey.pages.text_between, starts, ends)))


def _short_and_linked(survey: Survey, parts: Parts, wanted: Mask) -> tuple[Ints, Mask]:
    """The wanted parts that could be rows, and whether links are most of each one's text."""
    first, last = parts.first, parts.last
    size, linked, links = (tally.within(first, last) for tally in (survey.size, survey.linked, survey.links))
    label_bytes = size - linked - SEPARATOR_BYTES * links
    is_short = (size <= _MAX_ROW_BYTES) & (label_bytes <= _MAX_LABEL_BYTES)
    more_than_heading = (last - first > 1) | (survey.zones.take(first) != Zone.HEADING)
    states_nothing = survey.statements.within(first, last) == 0
    candidates = np.flatnonzero(wanted & (linked > 0) & is_short & more_than_heading & states_nothing)
    return candidates, (label_bytes <= linked)[candidates]


def _trimmed_text(pages: Pages, elements: Ints) -> tuple[Ints, Ints]:
    """The range of each one's text, without white space at either end."""
    starts, ends = pages.text_start.take(elements), pages.text_end.take(elements)
    starts = starts + (pages.text.take(starts, mode="clip") <= _SPACE)
    return starts, np.maximum(ends - (pages.text.take(ends - 1) <= _SPACE), starts)
