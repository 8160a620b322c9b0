"""Which elements of all indexed pages match a CSS selector?"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from scova.columns.types import Ints, Mask
from scova.errors import UsageError
from scova.index.snapshot import Snapshot
from scova.query.css import parse_selector
from scova.query.selectors import Selector
from scova.search.retrievers.structure.element_index import ElementIndex
from scova.search.retrievers.structure.matcher import Matcher
from scova.search.retrievers.structure.matches import PageOrder, count_on_first_pages, in_order
from scova.search.threads import spread

Answer = TypeVar("Answer")

DEFAULT_LIMIT = 100
DEFAULT_SECONDS = 30.0
_FIRST_PAGES = 16


@dataclass(frozen=True, slots=True)
class Match:
    """`element` is the element's number in its page, from 1 for `html`."""

    url: str
    element: int
    tag: str
    attributes: dict[str, str]
    text: str

    def to_json(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "element": self.element,
            "tag": self.tag,
            "attributes": self.attributes,
            "text": self.text,
        }


@dataclass(frozen=True, slots=True)
class Selection:
    """`total` counts every match, however few are in `matches`."""

    total: int
    matches: list[Match]
    took_ms: float

    def to_json(self) -> dict[str, Any]:
        return {"total": self.total, "took_ms": self.took_ms, "matches": [match.to_json() for match in self.matches]}


def select(
    snapshot: Snapshot,
    selector: str,
    limit: int | None = DEFAULT_LIMIT,
    *,
    offset: int = 0,
    max_text_characters: int | None = None,
    seconds: float = DEFAULT_SECONDS,
) -> Selection:
    """Matches come by URL and then in document order. A `limit` of 0 only counts, and None gives them all."""
    started = time.perf_counter()
    total, matches = stream(snapshot, selector, limit, offset, max_text_characters, seconds)
    return Selection(total, list(matches), round((time.perf_counter() - started) * 1000, 3))


def stream(
    snapshot: Snapshot,
    selector: str,
    limit: int | None = None,
    offset: int = 0,
    max_text_characters: int | None = None,
    seconds: float = DEFAULT_SECONDS,
) -> tuple[int, Iterator[Match]]:
    """As `select`, but the total and then matches that are made one at a time."""
    if min(limit or 0, offset, max_text_characters or 0) < 0:
        raise UsageError("a limit or an offset cannot be negative")
    parsed, deadline = parse_selector(selector), time.monotonic() + seconds
    if limit == 0:
        return count_all(snapshot, parsed, deadline), iter(())
    found = find_all(snapshot, parsed, deadline)
    return sum(map(len, found)), _matches(snapshot, found, limit, offset, max_text_characters)


def first_matches(
    snapshot: Snapshot, selector: str, limit: int | None, max_text_characters: int | None
) -> Iterator[Match]:
    """As `stream`, with no total. So if the first few pages have enough, only their segments are searched."""
    if limit and limit > 0 and len(snapshot.segments) > _FIRST_PAGES:
        parsed, deadline, order = (
            parse_selector(selector),
            time.monotonic() + DEFAULT_SECONDS,
            snapshot.cached(PageOrder),
        )
        found = [
            Matcher(segment, deadline).matches(parsed, html) if (ranks < _FIRST_PAGES).any() else np.empty(0, np.int32)
            for segment, html, ranks in zip(snapshot.segments, order.html, order.ranks(_FIRST_PAGES), strict=True)
        ]
        if count_on_first_pages(snapshot, found, _FIRST_PAGES) >= limit:
            return _matches(snapshot, found, limit, 0, max_text_characters)
    return stream(snapshot, selector, limit, max_text_characters=max_text_characters)[1]


def _matches(
    snapshot: Snapshot, found: list[Ints], limit: int | None, offset: int, max_text_characters: int | None
) -> Iterator[Match]:
    total = sum(map(len, found))
    for _, it in islice(in_order(snapshot, found, offset), total if limit is None else min(limit, total)):
        yield Match(it.url(), it.number(), it.tag(), it.attributes(), it.text(max_text_characters))


def count_all(snapshot: Snapshot, selector: Selector, deadline: float) -> int:
    total = sum(_ask_each_segment(snapshot, Matcher.count, selector, deadline))
    # One at most, so that no count of a large index waits for them all.
    any(segment.derived(ElementIndex).make_outline_if_due() for segment in snapshot.segments)
    return total


def find_all(snapshot: Snapshot, selector: Selector, deadline: float) -> list[Ints]:
    """For each segment, the matching elements of its live HTML pages."""
    return _ask_each_segment(snapshot, Matcher.matches, selector, deadline)


def _ask_each_segment(
    snapshot: Snapshot, ask: Callable[[Matcher, Selector, Mask | None], Answer], selector: Selector, deadline: float
) -> list[Answer]:
    wanted = list(zip(snapshot.segments, snapshot.cached(PageOrder).html, strict=True))
    return spread(lambda some: [ask(Matcher(segment, deadline), selector, html) for segment, html in some], wanted)
