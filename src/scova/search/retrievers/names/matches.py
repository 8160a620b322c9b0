"""Which files match a query, how many of each sort, and which come first?"""

import re
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

import numpy as np

from scova.columns.spans import found_in
from scova.columns.types import Ints, Mask
from scova.fields.table import SORTED_BY
from scova.index.reader.all_segments import AllSegments
from scova.index.snapshot import Snapshot
from scova.index.views.view import View
from scova.query.tree import Query
from scova.search.copies.files import FileCopies
from scova.search.copies.groups import copy_groups
from scova.search.fields.columns import Column, keys_descend, least
from scova.search.fields.facets import count_facets
from scova.search.page_table import PageTable
from scova.search.results import Facets, Hit
from scova.search.retrievers.names.planner import Found, Plan
from scova.search.retrievers.names.tables import SourceTable, source_tables_of
from scova.search.retrievers.names.terms import Glob, Needle
from scova.search.retrievers.names.text_languages import TextLanguages
from scova.store.catalogs.entry_columns import EntryKind, raw_list, readable
from scova.text.fold import fold_text


class Ranked(NamedTuple):
    """`key` is minus the score, or one of `Column.merge_keys`."""

    key: Any
    score: float
    source_table: SourceTable
    entry: int


def find(snapshot: Snapshot, query: Query, matched_pages: Callable[[], Ints]) -> "FileMatches | None":
    """None if no file matches. A file whose text is among `matched_pages` is left out, being a hit already."""
    if query.root is None:
        return None
    plan, parts = Plan(query.root, partial(_columns, snapshot)), []
    for source_table, found in _matching(snapshot, plan):
        if (source_table.has_text or source_table.has_rivals) and len(pages := matched_pages()):
            found = _without_pages(snapshot, source_table, found, pages)
        if len(found.entries):
            parts.append((source_table, found))
    copies = None
    if parts and (groups := snapshot.cached(copy_groups)):
        pages_of_files = [_pages_of(snapshot, source_table, found.entries) for source_table, found in parts]
        copies = FileCopies(snapshot.cached(AllSegments), groups, pages_of_files)
        parts = [(it, _kept(found, kept)) for (it, found), kept in zip(parts, copies.kept, strict=True) if kept.any()]
    return FileMatches(snapshot, query, plan, parts, copies) if parts else None


def pages_named(snapshot: Snapshot, query: Query) -> Ints:
    """The sorted live pages that hold the text of a file whose name matches."""
    matching = _matching(snapshot, Plan(query.root, partial(_columns, snapshot))) if query.root is not None else []
    twins = [it for source_table, found in matching for it in _twins_of(snapshot, source_table, found.entries)]
    pages = np.unique(np.concatenate([np.empty(0, np.int64), *twins]))
    pages, live = pages[pages >= 0], snapshot.cached(AllSegments).live
    return pages if live is None else pages[live.take(pages)]


def _matching(snapshot: Snapshot, plan: Plan) -> list[tuple[SourceTable, Found]]:
    """The tables that have a match."""
    parts = []
    for source_table in snapshot.cached(source_tables_of):
        if source_table.table.holds_pages and not any(map(_names_a_page, plan.wanted)):
            continue
        found = plan.run(source_table)
        if found and source_table.searched is not None:
            found = _kept(found, source_table.searched.take(found.entries))
        if found and len(found.entries):
            parts.append((source_table, found))
    return parts


class FileMatches:
    def __init__(
        self,
        snapshot: Snapshot,
        query: Query,
        plan: Plan,
        parts: list[tuple[SourceTable, Found]],
        copies: FileCopies | None,
    ) -> None:
        self._snapshot, self._query, self._plan, self._parts, self._copies = snapshot, query, plan, parts, copies
        self._marks = [mark for term in plan.wanted for mark in _marks(term)]
        self.total = sum(len(found.entries) for _, found in parts)

    def top(self, count: int) -> list[Ranked]:
        """The first `count` in the query's order. Ties go by table and entry, so that paging is stable."""
        ranked = [it for source_table, found in self._parts for it in self._top_of(source_table, found, count)]
        ranked.sort(key=lambda it: it.key, reverse=keys_descend(self._query))
        return ranked[:count]

    def only(self, ranked: list[Ranked]) -> "FileMatches | None":
        """Just the matches that are among `ranked`, which come from another search of the same snapshot."""
        parts = []
        for source_table, found in self._parts:
            wanted = np.array(sorted(it.entry for it in ranked if it.source_table is source_table), np.int64)
            if len(wanted) and (is_wanted := found_in(wanted, found.entries)).any():
                parts.append((source_table, _kept(found, is_wanted)))
        return FileMatches(self._snapshot, self._query, self._plan, parts, self._copies) if parts else None

    def without(self, entries: list[tuple[SourceTable | None, int]]) -> "FileMatches | None":
        parts = []
        for source_table, found in self._parts:
            own = [entry for table, entry in entries if table is source_table]
            if len((kept := _kept(found, ~np.isin(found.entries, own)) if own else found).entries):
                parts.append((source_table, kept))
        return FileMatches(self._snapshot, self._query, self._plan, parts, self._copies) if parts else None

    def hit(self, ranked: Ranked) -> Hit:
        hit = ranked.source_table.hit(ranked.entry)
        hit.score = ranked.score
        hit.highlights = _highlights(hit.snippet, len(ranked.source_table.shown_path), self._marks)
        if self._copies:
            self._copies.list_under(
                hit, _pages_of(self._snapshot, ranked.source_table, np.array([ranked.entry])).item()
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

    def facets(self) -> list[Facets]:
        """Those of each table."""
        return [count_facets(self._plan.columns_of(it), found.entries) for it, found in self._parts]

    def _top_of(self, source_table: SourceTable, found: Found, count: int) -> list[Ranked]:
        query, (entries, scores) = self._query, found
        if source_table.boosts:
            scores = scores * source_table.boosts.factors(entries)
        if query.sort == "relevance":
            places = least(-scores, count)
            keys = (-scores.take(places)).tolist()
        else:
            column = source_table.columns[SORTED_BY[query.sort].name]
            places = column.first(entries, count, query.reverse)
            keys = column.merge_keys(entries.take(places), query.reverse)
        rows = zip(keys, scores.take(places).tolist(), entries.take(places).tolist(), strict=True)
        return [Ranked(key, score, source_table, entry) for key, score, entry in rows]


def _names_a_page(term: Needle | Glob) -> bool:
    """`setup.html` asks for a file. `setup` asks for what pages say, and would match many of their names by chance."""
    text = term.pattern.encode(errors="replace") if isinstance(term, Glob) else term.spellings[0]
    return b".htm" in text or b".xht" in text


def _twins(snapshot: Snapshot) -> Callable[[SourceTable], Ints]:
    """For each entry of a crawled folder's table, the page that holds its text, or -1."""
    pages = {
        (segment.source.id, unquote_to_bytes(url)): segment.base + page
        for segment in snapshot.segments
        if segment.source.names_its_pages
        for page, url in enumerate(segment.facts.url.tolist())
        if segment.live is None or segment.live[page]
    }

    known: dict[str, Ints] = {}

    def of_table(source_table: SourceTable) -> Ints:
        if (name := source_table.part.name) not in known:
            table, base = source_table.table, unquote_to_bytes(source_table.table.base_url)
            folders, names = raw_list(table.spelt_folders.all_raw()), raw_list(table.spelt_names.all_raw())
            rows = zip(table.folder.whole().tolist(), table.name.whole().tolist(), strict=True)
            urls = (base + folders[folder] + names[name] for folder, name in rows)
            known[name] = np.array([pages.get((source_table.source_id, url), -1) for url in urls])
        return known[name]

    return of_table


def _twins_elsewhere(snapshot: Snapshot) -> Callable[[SourceTable], list[Ints]]:
    """The same for the pages of other sources."""
    visibility = snapshot.visibility
    first_pages = {
        stored.body: segment.base
        for source in snapshot.sources
        for stored, segment in zip(source.entry.segments, source.segments, strict=True)
    }
    known: dict[str, list[Ints]] = {}

    def of_table(source_table: SourceTable) -> list[Ints]:
        if (name := source_table.part.name) not in known:
            known[name] = visibility.pages_of_rivals(source_table.part, first_pages)
        return known[name]

    return of_table


def _twins_of(snapshot: Snapshot, source_table: SourceTable, entries: Ints) -> list[Ints]:
    """For each entry the page that holds its text, or -1: in its own source, in others, or both. `entries` has some."""
    twins = []
    if source_table.has_text and source_table.table.kind.take(entries).max() >= EntryKind.DOCUMENT.value:
        twins.append(snapshot.shared(_twins)(source_table).take(entries))
    if source_table.has_rivals:
        twins += [elsewhere.take(entries) for elsewhere in snapshot.shared(_twins_elsewhere)(source_table)]
        if isinstance(snapshot, View) and snapshot.page_count:
            return [np.where(snapshot.live.take(pages), pages, -1) for pages in twins]
    return twins


def _pages_of(snapshot: Snapshot, source_table: SourceTable, entries: Ints) -> Ints:
    """For each entry one page that holds its text, or -1."""
    return reduce(np.maximum, _twins_of(snapshot, source_table, entries), np.full(len(entries), -1))


def _columns(snapshot: Snapshot, source_table: SourceTable) -> Mapping[str, Column]:
    """Or else a document that `lang:?` or `-lang:it` leaves out of the pages would come back by its name."""
    if not ((source_table.has_text or source_table.has_rivals) and snapshot.page_count):
        return source_table.columns
    pages_of, languages = partial(_pages_of, snapshot, source_table), snapshot.cached(PageTable).columns["language"]
    return source_table.columns | {"language": TextLanguages(len(source_table.table.name), pages_of, languages)}


def _without_pages(snapshot: Snapshot, source_table: SourceTable, found: Found, pages: Ints) -> Found:
    """`pages` ascend."""
    are_hits = [found_in(pages, twins) for twins in _twins_of(snapshot, source_table, found.entries)]
    return _kept(found, ~reduce(np.logical_or, are_hits)) if are_hits else found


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
