"""Which procedures search the index? Their names start with `sdb:`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import ParamSpec, TypeVar

import numpy as np

from scova.columns.types import Ints
from scova.errors import QueryError, QueryTimeoutError
from scova.index.reader.located import Located
from scova.query.css import parse_selector
from scova.query.selectors import Selector, containing
from scova.scheme.builtins import Calls, Library, checked_count, checked_index
from scova.scheme.failures import Fault, LimitError
from scova.scheme.runtime import Runtime
from scova.scheme.values import VOID, Opaque, Pair, Procedure, Symbol, Value
from scova.search.retrievers.structure import combinations
from scova.search.retrievers.structure.combinations import Combinations
from scova.search.retrievers.structure.matches import PageOrder, in_order
from scova.search.retrievers.structure.select import count_all, find_all

MAX_HIT_ELEMENTS = 1_000
MAX_SEARCH_DEPTH = 100
MAX_TEXT_CHARACTERS = 10_000
_TAG = re.compile(r"\*|[^\W\d_][\w:-]*")
_FIRST_RANKED = 10
_SELECTOR_BYTES_PER_CHARACTER = 50
_Asked = ParamSpec("_Asked")
_Answer = TypeVar("_Answer")

library = Library()


@dataclass(eq=False, slots=True)
class Result(Opaque):
    """`width` is the most elements in a hit, and `depth` how many results lie one inside another.

    The hits of a `pending` selector are found only when they are needed, since counting them may be quicker.
    If `of_pages`, each hit stands for its whole page. `ranking` gives the first so many pages of a search-box query.
    """

    label = "search result"
    by_segment: list[Combinations]
    of_pages: bool
    width: int = 1
    depth: int = 1
    ranking: Callable[[int], list[int]] | None = None
    pending: Selector | None = None

    def holdings(self) -> list[object]:
        return [self.pending, *(array for part in self.by_segment for array in part.arrays())]


@dataclass(eq=False, slots=True)
class SchemeHit(Opaque):
    label = "hit"
    outermost: Located
    elements: tuple[int, ...]

    def identity(self) -> object:
        return id(self.outermost.views.segment), self.elements

    def holdings(self) -> list[object]:
        return [self.outermost, self.elements]


library.add("sdb:result?", lambda value: type(value) is Result)
library.add("sdb:hit?", lambda value: type(value) is SchemeHit)


def _searched(
    run: Runtime, search: Callable[_Asked, _Answer], *arguments: _Asked.args, **options: _Asked.kwargs
) -> _Answer:
    """Call `search`, and give its errors as a program's."""
    try:
        answer = search(*arguments, **options)
    except QueryTimeoutError as error:
        run.check_clock()  # The program's own limit, or else that of one search.
        raise LimitError(str(error)) from None
    except QueryError as error:
        raise Fault(f"{error} (at column {error.column} of the string)" if error.column else str(error)) from None
    run.check_clock()
    return answer


def _metered(run: Runtime, result: Result) -> Result:
    if result.width > MAX_HIT_ELEMENTS:
        raise LimitError(f"a search passed the limit of {MAX_HIT_ELEMENTS:,} elements in one hit")
    if result.depth > MAX_SEARCH_DEPTH:
        raise LimitError(f"a search passed the limit of {MAX_SEARCH_DEPTH} searches one inside another")
    # All the elements of a tag are a view of the index, which costs the program nothing.
    run.allocate(sum(part.heads.nbytes for part in result.by_segment if part.heads.base is None))
    return result


def _found(run: Runtime, result: Result) -> list[Combinations]:
    if result.pending:
        found = _searched(run, find_all, run.database(), result.pending, run.deadline)
        result.by_segment = list(map(Combinations, found))
        result.pending = None
        _metered(run, result)
    return result.by_segment


def _depth_over(results: list[Result], by_segment: list[Combinations]) -> int:
    return 1 if all(part.is_plain for part in by_segment) else 1 + max(result.depth for result in results)


@library.define("sdb:search", "search")
def search(run: Runtime, tag: str | Symbol, *arguments: str | Result) -> Result:
    name = (tag if isinstance(tag, str) else tag.name).strip().lower()
    if not _TAG.fullmatch(name):
        raise Fault('expected a tag or "*" (sdb:select takes a selector), got', tag)
    texts = [argument for argument in arguments if isinstance(argument, str)]
    if sum(map(len, texts)) > MAX_TEXT_CHARACTERS:
        raise LimitError(f"a search passed the limit of {MAX_TEXT_CHARACTERS:,} characters of text")
    run.allocate(_SELECTOR_BYTES_PER_CHARACTER * sum(map(len, texts)))
    inner = [argument for argument in arguments if isinstance(argument, Result)]
    selector = Selector(None if name == "*" else name, containing(*texts))
    width = 1 + sum(result.width for result in inner)
    outer = _metered(run, Result([], name == "html", width, pending=selector))
    if not inner:
        return outer
    by_segment = []
    for segment, own, *parts in zip(run.database().segments, *(_found(run, it) for it in (outer, *inner)), strict=True):
        run.check_clock()
        by_segment.append(combinations.nested(segment, own.heads, selector.tag, parts))
    return _metered(run, Result(by_segment, name == "html", width, _depth_over(inner, by_segment)))


@library.define("sdb:select")
def select(run: Runtime, text: str) -> Result:
    run.allocate(_SELECTOR_BYTES_PER_CHARACTER * len(text[:MAX_TEXT_CHARACTERS]))
    selector = _searched(run, parse_selector, text)
    return Result([], selector.tag == "html", pending=selector)


@library.define("sdb:query")
def query(run: Runtime, text: str) -> Result:
    from scova.search.engine import exact_pages

    pages, ranking = _searched(run, exact_pages, run.database(), text)
    by_segment = []
    for segment in run.database().segments:
        own = pages[pages.searchsorted(segment.base) : pages.searchsorted(segment.base + len(segment))]
        by_segment.append(Combinations(segment.elements.page_elements.take(own - segment.base).astype(np.int32)))
    return _metered(run, Result(by_segment, True, ranking=ranking))


def _restricted(run: Runtime, first: Result, others: tuple[Result, ...], *, keep: bool) -> Result:
    by_segment = _found(run, first)
    for other in others:
        by_segment = [
            combinations.restricted(segment, hits, part.heads, keep=keep, by_page=first.of_pages or other.of_pages)
            for segment, hits, part in zip(run.database().segments, by_segment, _found(run, other), strict=True)
        ]
        run.check_clock()
    return _metered(run, Result(by_segment, first.of_pages, first.width, first.depth, first.ranking))


@library.define("sdb:and")
def intersection(run: Runtime, first: Result, *others: Result) -> Result:
    return _restricted(run, first, others, keep=True)


@library.define("sdb:without")
def difference(run: Runtime, first: Result, *others: Result) -> Result:
    return _restricted(run, first, others, keep=False)


@library.define("sdb:or")
def union(run: Runtime, first: Result, *others: Result) -> Result:
    results = list(dict.fromkeys((first, *others)))
    by_segment = []
    for parts in zip(*(_found(run, result) for result in results), strict=True):
        run.hold(sum(part.heads.nbytes for part in parts))
        by_segment.append(combinations.either(parts))
        run.check_clock()
    of_pages, width = all(result.of_pages for result in results), max(result.width for result in results)
    return _metered(run, Result(by_segment, of_pages, width, _depth_over(results, by_segment)))


@library.define("sdb:count")
def count(run: Runtime, result: Result) -> Value:
    if result.pending:
        return _searched(run, count_all, run.database(), result.pending, run.deadline)
    total = 0
    for segment, part in zip(run.database().segments, result.by_segment, strict=True):
        if not part.is_plain:
            run.allocate(2 * part.heads.nbytes)
        total += part.count(segment, run.check_clock)
    return run.number(total)


def _hits(run: Runtime, result: Result, limit: int | None) -> Iterator[SchemeHit]:
    snapshot = run.database()
    heads = [part.heads for part in _found(run, result)]
    located = _by_rank(run, heads, result.ranking) if result.ranking else in_order(snapshot, heads)
    if result.width == 1:
        hits = (SchemeHit(head, (head.element,)) for _, head in located)
    else:
        parts = result.by_segment
        hits = (
            SchemeHit(head, it) for at, head in located for it in parts[at].hits_of(head.views.segment, head.element)
        )
    return hits if limit is None else islice(hits, min(checked_count(limit), run.limits.steps))


def _by_rank(run: Runtime, heads: list[Ints], ranking: Callable[[int], list[int]]) -> Iterator[tuple[int, Located]]:
    """Ranks more pages only as they are asked for."""
    segments, views = run.database().segments, run.database().cached(PageOrder).views
    bases = np.array([segment.base for segment in segments])
    left, done, wanted = sum(map(len, heads)), 0, _FIRST_RANKED
    while left:
        pages = _searched(run, ranking, wanted)[done:]
        for page, number in zip(pages, (bases.searchsorted(pages, "right") - 1).tolist(), strict=True):
            segment = segments[number]
            root = segment.elements.page_elements[page - segment.base]
            run.spend(1)
            if root in heads[number][heads[number].searchsorted(root) :][:1]:
                left -= 1
                yield number, Located(views[number], page - segment.base, int(root))
        done, wanted = wanted, wanted * 10


@library.define("sdb:iterate")
def iterate(run: Runtime, result: Result, visit: Procedure, limit: int | None = None) -> Calls:
    for hit in _hits(run, result, limit):
        run.steps += result.width
        yield visit, [hit]
    return VOID


@library.define("sdb:hits")
def hits_as_list(run: Runtime, result: Result, limit: int | None = None) -> Value:
    hit_bytes = 250 + 40 * result.width
    _found(run, result)
    total = count(run, result)
    run.allocate(hit_bytes * (total if limit is None else min(total, checked_count(limit))))
    hits = []
    for hit in _hits(run, result, limit):
        run.spend(result.width)
        hits.append(hit)
    return run.make_list(hits)


@library.define("sdb:url-str")
def url(run: Runtime, hit: SchemeHit) -> str:
    return run.text(hit.outermost.url())


@library.define("sdb:title")
def title(run: Runtime, hit: SchemeHit) -> str:
    return run.text(hit.outermost.views.segment.facts.title[hit.outermost.page])


@library.define("sdb:inner-text")
def inner_text(run: Runtime, hit: SchemeHit) -> str:
    return run.text(hit.outermost.text())


@library.define("sdb:tag")
def tag_name(hit: SchemeHit) -> str:
    return hit.outermost.tag()


@library.define("sdb:attribute")
def attribute(run: Runtime, hit: SchemeHit, name: str | Symbol) -> Value:
    wanted = name if isinstance(name, str) else name.name
    attributes = _attributes(run, hit)
    return attributes.get(wanted, attributes.get(wanted.lower(), False))


@library.define("sdb:attributes")
def all_attributes(run: Runtime, hit: SchemeHit) -> Value:
    return run.make_list([Pair(name, value) for name, value in _attributes(run, hit).items()])


def _attributes(run: Runtime, hit: SchemeHit) -> dict[str, str]:
    attributes = hit.outermost.attributes()
    run.allocate(sum(100 + len(value) for value in attributes.values()))
    return attributes


@library.define("sdb:element-ids")
def element_ids(run: Runtime, hit: SchemeHit) -> Value:
    shift = hit.outermost.number() - hit.outermost.element
    return run.make_list([element + shift for element in hit.elements])


@library.define("sdb:element")
def element_of(hit: SchemeHit, index: int) -> SchemeHit:
    element = hit.elements[checked_index(index, len(hit.elements))]
    return SchemeHit(Located(hit.outermost.views, hit.outermost.page, element), (element,))
