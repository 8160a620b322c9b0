"""Which files match a query, how many of each sort, and which come first?"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

import numpy as np

from scova.columns.spans import found_in
from scova.columns.types import Ints, Mask
from scova.index.names.substrings import Substrings
from scova.index.names.table import NO_TIME, type_name
from scova.index.snapshot import Snapshot
from scova.query.tree import Query
from scova.search.results import Facets, Hit
from scova.search.retrievers.names.planner import Found, Plan
from scova.search.retrievers.names.tables import KIND_NAMES, SourceTable, shelves_of
from scova.search.retrievers.names.terms import Glob, Needle
from scova.store.catalogs.entry_columns import UNKNOWN, EntryKind, raw_list, readable
from scova.text.fold import fold_text

LAST = 1 << 62  # the key of an unknown date or size, in either direction
_YEAR_STARTS = np.arange("1970", "2108", dtype="datetime64[Y]").astype("datetime64[D]").astype(np.int64)


class Ranked(NamedTuple):
    """`key` ascends in the order asked for, except that names always ascend."""

    key: Any
    score: float
    source_table: SourceTable
    entry: int


def find(snapshot: Snapshot, query: Query, matched_pages: Callable[[], Ints]) -> "FileMatches | None":
    """None if no file matches. A file whose text is among `matched_pages` is left out, being a hit already."""
    if query.root is None:
        return None
    plan, parts = Plan(query.root), []
    for source_table in snapshot.cached(shelves_of):
        if source_table.table.holds_pages and not any(map(_names_a_page, plan.wanted)):
            continue
        found = plan.run(source_table)
        if found and source_table.searched is not None:
            found = _kept(found, source_table.searched.take(found.entries))
        if found and len(found.entries) and (source_table.has_text or source_table.has_rivals):
            found = _without_pages(snapshot, source_table, found, matched_pages())
        if found and len(found.entries):
            parts.append((source_table, found))
    return FileMatches(query, plan, parts) if parts else None


class FileMatches:
    def __init__(self, query: Query, plan: Plan, parts: list[tuple[SourceTable, Found]]) -> None:
        self._query, self._parts = query, parts
        self._marks = [mark for term in plan.wanted for mark in _marks(term)]
        self.total = sum(len(found.entries) for _, found in parts)

    def top(self, count: int) -> list[Ranked]:
        """The first `count` in the query's order. Ties go by table and entry, so that paging is stable."""
        ranked = [it for source_table, found in self._parts for it in self._top_of(source_table, found, count)]
        ranked.sort(key=lambda it: it.key, reverse=self._query.sort == "name" and self._query.reverse)
        return ranked[:count]

    def hit(self, ranked: Ranked) -> Hit:
        hit = ranked.source_table.hit(ranked.entry)
        hit.score, hit.highlights = (
            ranked.score,
            _highlights(hit.snippet, len(ranked.source_table.shown_path), self._marks),
        )
        return hit

    def some_names(self, count: int) -> list[str]:
        """Those of the first `count`, and of about as many more, spread evenly over all matches."""
        step = self.total // count + 1
        chosen = [(it.source_table, it.entry) for it in self.top(count)]
        chosen += [
            (source_table, entry) for source_table, found in self._parts for entry in found.entries[::step].tolist()
        ]
        return [readable(source_table.raw_path(entry)[1], source_table.table.codec) for source_table, entry in chosen]

    def facets(self) -> Facets:
        counts: dict[str, Counter[str]] = {facet: Counter() for facet in ("source", "kind", "type", "year")}
        for source_table, (entries, _) in self._parts:
            table = source_table.table
            counts["source"][source_table.source_id] += len(entries)
            kinds = table.kind.take(entries)
            counts["kind"].update(dict(zip(KIND_NAMES, np.bincount(kinds).tolist(), strict=False)))
            types = np.bincount(table.type.take(table.name.take(entries[kinds != EntryKind.FOLDER.value])))
            present = np.flatnonzero(types)
            counts["type"].update(
                dict(zip(map(type_name, table.type_keys[present].tolist()), types[present].tolist(), strict=True))
            )
            modified = table.modified.take(entries)
            days = np.bincount(modified[modified != NO_TIME] // np.uint32(86400), minlength=_YEAR_STARTS[-1] + 1)
            years = np.add.reduceat(days, _YEAR_STARTS).tolist()
            counts["year"].update({str(year): count for year, count in enumerate(years, 1970)})
        return {facet: {value: n for value, n in values.items() if value and n} for facet, values in counts.items()}

    def _top_of(self, source_table: SourceTable, found: Found, count: int) -> list[Ranked]:
        table, order, (entries, scores) = source_table.table, self._query.sort, found
        keys: list[Any]
        if order == "name":
            names = table.name.take(entries)
            places = first_by_name(table.names, names, count, self._query.reverse)
            keys = table.names.take(names[places])
        else:
            numbers = -scores if order == "relevance" else self._number_keys(source_table, entries)
            places = _least(numbers, count)
            keys = numbers.take(places).tolist()
        rows = zip(keys, scores.take(places).tolist(), entries.take(places).tolist(), strict=True)
        return [Ranked(key, score, source_table, entry) for key, score, entry in rows]

    def _number_keys(self, source_table: SourceTable, entries: Ints) -> Ints:
        column, unknown = (
            (source_table.table.modified, NO_TIME) if self._query.sort == "date" else (source_table.table.size, UNKNOWN)
        )
        values = column.take(entries).astype(np.int64)
        return np.where(values == unknown, LAST, values if self._query.reverse else -values)


def _least(keys: Any, count: int) -> Ints:
    """The places of the `count` least keys, the earliest among equals. Equal keys stay in order, others need not."""
    if len(keys) <= count:
        return np.arange(len(keys))
    bound = np.partition(keys, count - 1)[count - 1]
    below = np.flatnonzero(keys < bound)
    return np.concatenate([below, np.flatnonzero(keys == bound)[: count - len(below)]])


def first_by_name(strings: Substrings, numbers: Ints, count: int, reverse: bool = False) -> Ints:
    """As `_least`, for these strings. They are compared eight bytes at a time, and only while they tie."""
    words = np.ndarray(len(strings.text) - 7, ">u8", strings.text, strides=(1,))
    places, chosen = np.arange(len(numbers)), []
    starts, ends = strings.starts.take(numbers).astype(np.int64), strings.starts.take(numbers + 1)
    while len(places) > count and (starts < ends).any():
        unused_bits = (8 * np.clip(starts + 8 - ends, 0, 8)).astype(np.uint64)
        keys = words[np.minimum(starts, ends)].astype(np.uint64) >> unused_bits << unused_bits
        keys = ~keys if reverse else keys
        bound = np.partition(keys, count - 1)[count - 1]
        chosen.append(places[keys < bound])
        count -= len(chosen[-1])
        tied = keys == bound
        places, starts, ends = places[tied], starts[tied] + 8, ends[tied]
    return np.concatenate([*chosen, places[:count]])


def _names_a_page(term: Needle | Glob) -> bool:
    """`setup.html` asks for a file. `setup` asks for what pages say, and would match many of their names by chance."""
    text = term.pattern.encode(errors="replace") if isinstance(term, Glob) else term.spellings[0]
    return b".htm" in text or b".xht" in text


def _twins(snapshot: Snapshot) -> Callable[[SourceTable], Ints]:
    """For each entry of a crawled folder's table, the page that holds its text, or -1."""
    pages = {
        (segment.source.id, unquote_to_bytes(url)): segment.base + page
        for segment in snapshot.segments
        if segment.source.kind == "folder"
        for page, url in enumerate(segment.facts.url.tolist())
        if segment.live is None or segment.live[page]
    }

    @cache
    def of_shelf(source_table: SourceTable) -> Ints:
        table, base = source_table.table, unquote_to_bytes(source_table.table.base_url)
        folders, names = raw_list(table.raw_folders), raw_list(table.raw_names)
        rows = zip(table.folder.tolist(), table.name.tolist(), strict=True)
        return np.array(
            [pages.get((source_table.source_id, base + folders[folder] + names[name]), -1) for folder, name in rows]
        )

    return of_shelf


def _twins_elsewhere(snapshot: Snapshot) -> Callable[[SourceTable], Ints | None]:
    """The same for the pages of other sources."""
    visibility = snapshot.visibility
    first_pages = {
        stored.body: segment.base
        for source in snapshot.sources
        for stored, segment in zip(source.entry.segments, source.segments, strict=True)
    }
    return cache(lambda source_table: visibility.pages_of_rivals(source_table.part, first_pages))


def _without_pages(snapshot: Snapshot, source_table: SourceTable, found: Found, pages: Ints) -> Found:
    """`pages` ascend."""
    if not len(pages):
        return found
    if source_table.has_text and source_table.table.kind.take(found.entries).max() >= EntryKind.DOCUMENT.value:
        found = _kept(found, ~found_in(pages, snapshot.cached(_twins)(source_table).take(found.entries)))
    if source_table.has_rivals and (twins := snapshot.cached(_twins_elsewhere)(source_table)) is not None:
        found = _kept(found, ~found_in(pages, twins.take(found.entries)))
    return found


def _kept(found: Found, kept: Mask) -> Found:
    return Found(found.entries[kept], found.scores[kept])


def _marks(term: Needle | Glob) -> list[str]:
    return re.split(r"[*?]", term.pattern) if isinstance(term, Glob) else [it.decode() for it in term.spellings]


def _highlights(text: str, start: int, marks: list[str]) -> list[tuple[int, int]]:
    """Where the marks are in the text, from `start` on. Folding may change a character's length."""
    places: range | list[int] = range(len(text))
    folded = text.lower()
    if not text.isascii():
        letters = [fold_text(letter) for letter in text]
        folded, places = "".join(letters), [place for place, it in enumerate(letters) for _ in it]
    spans = []
    for mark in filter(None, marks):
        at = folded.find(mark)
        while at >= 0:
            if places[at] >= start:
                spans.append((places[at], places[at + len(mark) - 1] + 1))
            at = folded.find(mark, at + len(mark))
    merged: list[tuple[int, int]] = []
    for low, high in sorted(spans):
        if merged and low <= merged[-1][1]:
            low, high = merged[-1][0], max(high, merged.pop()[1])
        merged.append((low, high))
    return merged
