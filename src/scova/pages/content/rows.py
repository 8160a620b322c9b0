"""Which rows of links recur on nearly every page, even in the middle of its article?

Such *stock* rows offer other languages, sharing or editing. Content lies right beside them, so they are known by
their words and by the tags above them, and never by their position.
"""

import re

import numpy as np

from scova.columns.spans import hash_spans, intern_keys, offsets_of, ranges
from scova.columns.types import Ints, Keys, Mask
from scova.pages.content.evidence import LABEL_BYTES, SEPARATOR_BYTES
from scova.pages.content.parts import Parts, chain
from scova.pages.content.survey import Survey, among, pages_with
from scova.pages.model import Zone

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
        pages, first, last = survey.pages, parts.first, parts.last
        size, linked, links = (tally.within(first, last) for tally in (survey.size, survey.linked, survey.links))
        labels = size - linked - SEPARATOR_BYTES * links
        wanted = wanted & (linked > 0) & (size <= _MAX_ROW_BYTES) & (labels <= _MAX_LABEL_BYTES)
        wanted &= (last - first > 1) | (survey.zones.take(first) != Zone.HEADING)
        rows = np.flatnonzero(wanted & (survey.statements.within(first, last) == 0))
        starts, ends = pages.block_start[first[rows]], pages.block_end[last[rows] - 1]
        first_links = survey.link_starts.searchsorted(starts)
        counts = survey.link_starts.searchsorted(ends) - first_links
        has_link = counts > 0  # A link nested in another can be counted in a block where it does not start.
        rows, first_links = rows[has_link], first_links[has_link]
        self._survey, self._parts, self._rows = survey, parts, rows
        self._starts, self._ends, self._counts = starts[has_link], ends[has_link], counts[has_link]
        self._mostly_links = (labels <= linked)[rows]
        self._row_keys = chain(~parts.path[rows], hash_spans(pages.text, self._starts, self._ends))

        self._owner = np.repeat(np.arange(len(rows)), self._counts)
        elements = survey.link_elements.take(ranges(first_links, self._counts))
        starts, ends = pages.text_start.take(elements), pages.text_end.take(elements)
        self._link_starts = starts + (pages.text.take(starts, mode="clip") <= _SPACE)
        self._link_ends = np.maximum(ends - (pages.text.take(ends - 1) <= _SPACE), self._link_starts)
        texts = hash_spans(pages.text, self._link_starts, self._link_ends)
        self._link_keys = chain(parts.path[rows][self._owner], texts)
        label_ends = self._link_starts.take(offsets_of(self._counts)[:-1])
        self._has_label = label_ends > self._starts
        self._label_keys = chain(parts.path[rows], ~hash_spans(pages.text, self._starts, label_ends))

    def stock_keys(self, voters: Mask) -> Keys:
        """The keys that nearly all the pages among `voters` have, and the labels of the rows that those identify."""
        page, first = self._parts.page[self._rows], self._parts.first[self._rows]
        least = max(_LEAST_PAGES, _SHARE_OF_PAGES * np.count_nonzero(voters))

        def recurring(keys: Keys, key_page: Ints, wanted: Mask, least_pages: float) -> Keys:
            wanted = wanted & voters.take(key_page)
            groups, firsts = intern_keys(keys[wanted])
            return keys[wanted][firsts[pages_with(groups, key_page[wanted]) >= least_pages]]

        is_word = _STARTS_WORD.take(self._survey.pages.text.take(self._link_starts, mode="clip"))
        is_word &= self._link_ends > self._link_starts
        words = np.bincount(self._owner[is_word], minlength=len(page))
        several = words >= _STOCK_LINKS
        off_main = (first < self._survey.main[0].take(page)) | (first >= self._survey.main[1].take(page))
        may_be_lone = off_main & (words > 0) & self._mostly_links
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
        pages, parts, rows = self._survey.pages, self._parts, self._rows
        found = among(self._row_keys, stock_keys)
        known = np.bincount(self._owner[among(self._link_keys, stock_keys)], minlength=len(rows))
        known += among(self._label_keys, stock_keys)
        # Links vary within one line or one list. A box of several may hold the page's own too.
        is_list = pages.openings_named(["ul", "ol", "menu"]).take(pages.opening.take(parts.element[rows]))
        varied = ~found & (is_list | (parts.last[rows] - parts.first[rows] == 1))
        for row in np.flatnonzero(varied & (known >= _STOCK_LINKS) & (self._counts <= _LINKS_TO_EACH * known)).tolist():
            found[row] = self._has_only_labels(row)
        matching = np.zeros(len(parts.page), np.bool_)
        matching[rows[found]] = True
        return matching

    def _has_only_labels(self, row: int) -> bool:
        """Between the links. Any other text there, such as a date or a price, is the page's own."""
        links = slice(*self._owner.searchsorted([row, row + 1]))
        starts, ends = [self._starts[row], *self._link_ends[links]], [*self._link_starts[links], self._ends[row]]
        return all(map(_SEPARATOR_AND_LABEL.fullmatch, map(self._survey.pages.text_between, starts, ends)))
