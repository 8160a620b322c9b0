"""Is this link one more of a series that may never end, such as a calendar or a shop's filters?

Real pages are listed somewhere, however many they are; those of a calendar or a filter are reached only through each
other. So a visit has a streak: the number of links in a row, ending in its own, that stayed inside one family of URLs.

Where one script serves a whole site, its lists and its articles are one family. An article is then told by its link:
it is no mere narrowing of the list's query, and it brings a number not seen before. It counts against no bound. From it
on the streak is negative, and has a bound of its own, so that print views and the like do not crowd out the lists.
"""

import re
from collections import Counter
from typing import NamedTuple

from scova.store.web.frontier import Visit

NUMBERED_PAGES_FACTOR = 5

_NUMBERS = re.compile(r"\d[\d/_.,T-]*")
_DATE = re.compile(r"(?<!\d)\d{4}[-/]\d\d?(?![\d.]\d)|\b(?:year|month|day|date|week|y|m)=-?\d", re.IGNORECASE)
_NUMBERED_PARAMETER = re.compile(r"(?<=[?&])([^&=]+=)(\d+)[^&]*")


class SeriesStep(NamedTuple):
    """`counted` names the bound that the URL counts against, and `reached_limit` is that bound if it is full."""

    streak: int = 0
    counted: str | None = None
    reached_limit: int | None = None


_UNRELATED = SeriesStep()


class Series:
    """`counts` has the URLs so far for each bound, and is kept up to date."""

    def __init__(self, max_variants: int, counts: Counter[str]) -> None:
        self._max_variants, self._counts = max_variants, counts
        self._article_numbers: set[int] = set()

    def step(self, page: Visit, family: str, url: str) -> SeriesStep:
        """Follow a link from a page of this family."""
        if family_of(url) != family:
            return _UNRELATED
        length, is_past_article = abs(page.streak) + 1, page.streak < 0
        streak = -length if is_past_article else length
        if not (limit := self._limit(url, length)):
            return SeriesStep(streak)
        if not is_past_article and self._is_new_article(page.url, family, url):
            return SeriesStep(-length)
        counted = f"{family} past an article" if is_past_article else family
        if self._counts[counted] >= limit:
            return SeriesStep(streak, counted, limit)
        self._counts[counted] += 1
        return SeriesStep(streak, counted)

    def _limit(self, url: str, streak: int) -> int | None:
        if streak < 2:
            return None
        if url.count("&") >= 2 or (streak >= 3 and _DATE.search(url)) or (streak >= 8 and "?" in url):
            return self._max_variants
        return self._max_variants * NUMBERED_PAGES_FACTOR if streak >= 25 else None

    def _is_new_article(self, page_url: str, family: str, url: str) -> bool:
        if _DATE.search(url) or _query_shape(page_url) <= _query_shape(url):
            return False
        known = len(self._article_numbers)
        self._article_numbers.update(hash((family, pair)) for pair in _NUMBERED_PARAMETER.findall(url))
        return len(self._article_numbers) > known


def family_of(url: str) -> str:
    """What is left of a URL without its numbers and query."""
    return _NUMBERS.sub("#", url.partition("?")[0])


def _query_shape(url: str) -> set[str]:
    return set(_NUMBERED_PARAMETER.sub(r"\1", url).partition("?")[2].split("&")) - {""}
