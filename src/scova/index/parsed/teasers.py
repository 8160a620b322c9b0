"""Which stretches of a page present another page of its site?

A teaser is a heading that links to another page, with the text under it; a short `article` with a heading and a link;
a link beside a year, as in an archive; a link under a letter, as in a list from A to Z; or a link on a line of its own,
on a dated page that is largely such lines. A manual's table of contents, which is undated, has none. Chrome is not
known yet, so `index.list_pages` has the last word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scova.columns.spans import join_shifted
from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys, Mask
from scova.pages.links import Links, url_keys
from scova.pages.model import Pages

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# A heading is a link if so much of its text is.
_LINKED_SHARE = 0.7
# Unless a linking heading has an element around its teaser, that is no longer than this.
_MAX_EXCERPT_BYTES = 700
_MAX_BYTES_TO_YEAR = 24
_MAX_LETTER_BYTES = 4
_MIN_LONG_LINK_BYTES, _MIN_LONG_LINK_SHARE = 20, 0.4
_MIN_DATED_LINK_BYTES, _MIN_DATED_LINKS = 8, 3


@dataclass(frozen=True, eq=False, repr=False)
class Teasers:
    """Per teaser: its range of the text, the URL key that it links to, and the hash of what it calls that page."""

    start: Ints
    end: Ints
    target: Keys
    name: Keys
    under_letter: Mask


class _Teaser(NamedTuple):
    start: int
    end: int
    target: str
    name: str
    under_letter: bool = False


def find_teasers(pages: Pages, links: Links, urls: Sequence[str], titles: Sequence[str], is_dated: Mask) -> Teasers:
    """The last three are per page. The teasers are in the order of the text, and do not overlap."""
    found = list(_Finder(pages, links, urls, titles).teasers(is_dated)) if len(links.page) and len(pages.text) else []
    found.sort(key=lambda it: (it.start, -it.end, not it.under_letter))
    kept: list[_Teaser] = []
    for teaser in found:
        if teaser.end > teaser.start >= (kept[-1].end if kept else 0):
            kept.append(teaser)
    return Teasers(
        np.array([it.start for it in kept], np.int32),
        np.array([it.end for it in kept], np.int32),
        url_keys([it.target for it in kept]),
        Strings.of([it.name for it in kept]).hashes(),
        np.array([it.under_letter for it in kept], np.bool_),
    )


def join_teasers(batches: Sequence[Teasers], text_sizes: Sequence[int]) -> Teasers:
    return Teasers(
        join_shifted([it.start for it in batches], text_sizes),
        join_shifted([it.end for it in batches], text_sizes),
        np.concatenate([it.target for it in batches]),
        np.concatenate([it.name for it in batches]),
        np.concatenate([it.under_letter for it in batches]),
    )


class _Finder:
    """Arrays pick the few candidates, and Python looks at only those. A link is an index into `Links`."""

    def __init__(self, pages: Pages, links: Links, urls: Sequence[str], titles: Sequence[str]) -> None:
        self._pages, self._links, self._urls, self._titles = pages, links, urls, titles
        self._headings = pages.elements_named(_HEADINGS)
        self._heading_page = pages.page_of_elements(self._headings)

    def teasers(self, is_dated: Mask) -> Iterator[_Teaser]:
        pages, headings = self._pages, self._headings
        linking = self._linking_headings()
        for number, link in linking.items():
            if self._is_own(number, linking):
                continue
            yield _Teaser(*self._extent(number, linking), self._target(link), self._text(headings[number]))
        for article, heading, link in self._cards():
            if heading not in linking and not self._is_own(heading, linking) and self._leads_within_site(link):
                start, end = pages.text_start.item(article), pages.text_end.item(article)
                yield _Teaser(start, end, self._target(link), self._text(headings[heading]))
        bare = [*self._links_beside_years().tolist(), *self._lines_of_links(is_dated).tolist()]
        for links, under_letter in (bare, False), (self._lettered_links(), True):
            for link in filter(self._leads_within_site, links):
                element = self._links.element.item(link)
                start, end = pages.text_start.item(element), pages.text_end.item(element)
                yield _Teaser(start, end, self._target(link), self._text(element), under_letter)

    def _linking_headings(self) -> dict[int, int]:
        """The link of each, by its index in `_headings`."""
        pages, headings, elements = self._pages, self._headings, self._links.element
        after = elements.searchsorted(headings)
        inner, outer = elements.take(after, mode="clip"), elements.take(after - 1, mode="clip")
        is_around = (outer < headings) & (headings < pages.end[outer])
        is_inside = (headings < inner) & (inner < pages.end[headings])
        is_inside &= self._sizes(inner) >= _LINKED_SHARE * self._sizes(headings)
        numbers = np.flatnonzero((is_around | is_inside) & (self._sizes(headings) > 1))
        pairs = zip(numbers.tolist(), (after - is_around)[numbers].tolist(), strict=True)
        return {number: link for number, link in pairs if self._leads_within_site(link)}

    def _is_own(self, number: int, linking: dict[int, int]) -> bool:
        """Whether this heading names its own page or site, which a link may do under another of its URLs."""
        heading = self._headings.item(number)
        page = self._heading_page.item(number)
        if self._text(heading) not in self._titles[page]:
            return number not in linking and self._is_h1(heading)
        before = self._headings.item(number - 1) if number and number - 1 not in linking else -1
        return not (number in linking and before >= self._pages.page_elements[page] and self._is_h1(before))

    def _extent(self, number: int, linking: dict[int, int]) -> tuple[int, int]:
        """The largest element around a heading with no earlier heading or other teaser, or else what follows it."""
        pages, headings = self._pages, self._headings
        heading = item = headings.item(number)
        page = self._heading_page.item(number)
        page_end = pages.page_elements.item(page + 1)
        later = range(number + 1, int(headings.searchsorted(page_end)))
        limit = next((headings.item(it) for it in later if it in linking or self._is_own(it, linking)), page_end)
        earlier = headings.item(number - 1) if number else -1
        while (parent := pages.parent.item(item)) > earlier and pages.end.item(parent) <= limit:
            item = parent
        start, end = pages.text_start.item(item), pages.text_end.item(item)
        if parent >= 0 and end <= pages.text_end.item(heading) + 1:
            next_heading = pages.text_start.item(headings[number + 1]) if later else len(pages.text)
            end = min(pages.text_end.item(parent), next_heading, end + _MAX_EXCERPT_BYTES)
        return start, end

    def _cards(self) -> Iterator[tuple[int, int, int]]:
        """Each short article that has one heading, with that heading's index and its last link."""
        pages, elements = self._pages, self._links.element
        articles = pages.elements_named(["article"])
        articles = articles[self._sizes(articles) <= _MAX_EXCERPT_BYTES]
        ends = pages.end[articles]
        heading, link = self._headings.searchsorted(articles), elements.searchsorted(ends) - 1
        is_card = (self._headings.searchsorted(ends) == heading + 1) & (link >= elements.searchsorted(articles))
        return zip(articles[is_card].tolist(), heading[is_card].tolist(), link[is_card].tolist(), strict=True)

    def _links_beside_years(self) -> Ints:
        pages, links = self._pages, self._links
        starts, ends = pages.text_start[links.element], pages.text_end[links.element]
        years = _years_in(pages)
        years = years[years >= np.append([0], ends)[starts.searchsorted(years, "right")]]
        is_dated: Mask = years.searchsorted(ends + _MAX_BYTES_TO_YEAR) > years.searchsorted(starts - _MAX_BYTES_TO_YEAR)
        is_dated &= ends - starts >= _MIN_DATED_LINK_BYTES
        # In an archive a link begins or ends its line. In prose it seldom does.
        dated = np.flatnonzero(is_dated)
        dated = dated[self._line_edges(links.element[dated]) > 0]
        return dated[np.bincount(links.page[dated])[links.page[dated]] >= _MIN_DATED_LINKS]

    def _lettered_links(self) -> list[int]:
        """Each fills a line and starts with its heading's letter. An index of terms links to parts of pages instead."""
        pages, headings, elements = self._pages, self._headings, self._links.element
        found = []
        for number in np.flatnonzero(self._sizes(headings) <= _MAX_LETTER_BYTES).tolist():
            heading = headings.item(number)
            if len(letter := self._text(heading).casefold()) != 1:
                continue
            end = min([pages.end.item(pages.parent.item(heading)), *headings[number + 1 : number + 2].tolist()])
            links = np.arange(*elements.searchsorted((heading, end)))
            for link in links[self._line_edges(elements[links]) == 2].tolist():
                if "#" in pages.openings[pages.opening.item(elements[link])]:
                    break
                if self._text(elements[link]).casefold().startswith(letter):
                    found.append(link)
        return found

    def _lines_of_links(self, is_dated: Mask) -> Ints:
        """Those of the dated pages that are largely made of long ones. The links of a menu are short."""
        links = np.flatnonzero(is_dated[self._links.page])
        links = links[self._line_edges(self._links.element[links]) == 2]
        page, sizes = self._links.page[links], self._sizes(self._links.element[links])
        long = np.bincount(page, sizes * (sizes >= _MIN_LONG_LINK_BYTES), len(self._pages))
        return links[(long > _MIN_LONG_LINK_SHARE * np.diff(self._pages.page_text))[page]]

    def _line_edges(self, elements: Ints) -> Ints:
        """How many of each one's two ends are at the end of a line."""
        pages = self._pages
        ends = np.stack([pages.text_start[elements], pages.text_end[elements]])
        is_edge = (pages.text.take([ends - 1, ends], mode="clip") == ord("\n")).any(0)
        return np.count_nonzero(is_edge, 0)

    def _leads_within_site(self, link: int) -> bool:
        url, target = self._urls[self._links.page.item(link)], self._target(link)
        return target != url and target.split("/", 3)[2] == url.split("/", 3)[2]

    def _target(self, link: int) -> str:
        return self._links.targets[self._links.target.item(link)]

    def _is_h1(self, element: int) -> bool:
        pages = self._pages
        return pages.tag_names[pages.opening_tag.item(pages.opening.item(element))] == "h1"

    def _text(self, element: int) -> str:
        return self._pages.text_between(
            self._pages.text_start.item(element), self._pages.text_end.item(element)
        ).strip()

    def _sizes(self, elements: Ints) -> Ints:
        return self._pages.text_end[elements] - self._pages.text_start[elements]


def _years_in(pages: Pages) -> Ints:
    """Where each number from 2000 to 2099 starts."""
    text = pages.text
    starts = np.flatnonzero(text == ord("2"))
    starts = starts[text.take(starts + 1, mode="clip") == ord("0")]
    is_digit = text.take(starts + np.array([[-1], [2], [3], [4]]), mode="clip") - np.uint8(ord("0")) < 10
    return starts[~is_digit[0] & is_digit[1] & is_digit[2] & ~is_digit[3]]
