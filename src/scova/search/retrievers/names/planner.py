"""Which entries of one name table match a query tree, and with what score?

Words may match an entry's folders, as long as one of them matches its own name. So only the entries whose name holds
some term are candidates, and each node gives every candidate one of four verdicts.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from scova.columns.types import Floats, Ints
from scova.query.tree import And, Compound, Element, Node, Not, Or, Text, Title
from scova.search.fields.columns import Column, at_rows
from scova.search.fields.filtering import passing
from scova.search.retrievers.names.filters import FilteredNames
from scova.search.retrievers.names.tables import SourceTable
from scova.search.retrievers.names.terms import IN_FOLDER, WHOLE_WORD, Glob, Named, Needle, named, terms_of
from scova.search.time_limit import out_of_time, query_seconds
from scova.store.catalogs.entry_columns import EntryKind
from scova.text.fold import fold_text

_EMPTY_TERM_SIZE = 40  # what remembering one costs, in names
_NO, _BY_FOLDER, _BY_FILTER, _BY_NAME = (np.int8(verdict) for verdict in range(4))


class Found(NamedTuple):
    """Ascending entries."""

    entries: Ints
    scores: Floats


class Plan:
    """What a query asks of names, worked out once for all tables. Filters test what `columns_of` gives for each."""

    def __init__(self, root: Node, columns_of: Callable[[SourceTable], Mapping[str, Column]]) -> None:
        self.root, self.columns_of = root, columns_of
        self.terms: dict[Text, list[Needle | Glob]] = {}
        self.wanted: list[Needle | Glob] = []  # those that are not excluded
        self._deadline = time.monotonic() + query_seconds()
        self.needs_name = self._survey(root, True)
        texts = (node for node in (root.children if isinstance(root, And) else (root,)) if isinstance(node, Text))
        self.required = sorted((term for node in texts for term in self.terms[node]), key=_length, reverse=True)

    def _survey(self, node: Node, is_wanted: bool) -> bool:
        """Note the node's terms. Is it sure to match only entries whose name holds one?"""
        if isinstance(node, Text):
            terms = self.terms[node] = terms_of(node)
            self.wanted += terms * is_wanted
            return True
        if isinstance(node, And | Or):
            needs = [self._survey(child, is_wanted) for child in node.children]
            return any(needs) if isinstance(node, And) else all(needs)
        if isinstance(node, Title):
            return self._survey(node.child, is_wanted)
        if isinstance(node, Not):
            self._survey(node.child, False)
        return isinstance(node, Element)

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise out_of_time()

    def run(self, source_table: SourceTable) -> Found | None:
        return _Search(self, source_table).run()


class _Search:
    def __init__(self, plan: Plan, source_table: SourceTable) -> None:
        self._plan, self._source_table, self._table = plan, source_table, source_table.table
        self._named: dict[Needle | Glob, Named] = {}
        self._entries: Ints | None = None

    def run(self) -> Found | None:
        plan, table = self._plan, self._table
        if plan.needs_name:
            lists = [found for term in self._anchors() or () if len((found := self._lookup(term)).names)]
            if not lists:
                return None
            names = lists[0].names if len(lists) == 1 else self._union(lists)
            self._entries, counts = table.entries_named(names)
            if len(plan.wanted) == 1 and isinstance(plan.root, Text):
                return Found(self._entries, lists[0].quality.repeat(counts))
            self._names = names if len(names) == len(self._entries) else names.repeat(counts)
        else:
            self._names = table.name.whole()
        verdicts, scores = self._judge(plan.root, True)
        if verdicts is _NO:
            return None
        # A page or document is found by its name only if a term asked for that; filters find it among the pages.
        least_verdict: Any = _BY_FILTER
        if self._source_table.has_text:
            least_verdict = least_verdict + (at_rows(table.kind, self._entries) >= EntryKind.DOCUMENT.value)
        kept = np.flatnonzero(verdicts + np.zeros(len(self._names), np.int8) >= least_verdict)
        if not len(kept):
            return None
        if np.ndim(scores):
            scores = scores.take(kept) / np.float32(max(len(plan.wanted), 1))
        else:
            scores = np.full(len(kept), WHOLE_WORD, np.float32)
        return Found(kept if self._entries is None else self._entries.take(kept), scores)

    def _lookup(self, term: Needle | Glob) -> Named:
        if (found := self._named.get(term)) is None:
            self._plan.check_time()
            found = self._named[term] = self._remembered(term)
        return found

    def _remembered(self, term: Needle | Glob) -> Named:
        if (recent := self._source_table.recent_terms) is None:
            return named(self._table.names, term)
        if (found := recent.get(key := (self._source_table.part.name, term))) is None:
            found = named(self._table.names, term)
            recent.add(key, found, _EMPTY_TERM_SIZE + len(found.names))
        return found

    def _anchors(self) -> list[Needle | Glob] | None:
        """Terms of which every match's name holds one; None if there is plainly no match.

        A required term that no folder can stand in for will do alone, and the longest is likely the rarest. Most
        searches of a small table end here, within microseconds.
        """
        if len(self._plan.wanted) == 1:
            return self._plan.wanted
        names, folders = self._table.names, self._table.folders
        sole: Needle | Glob | None = None
        for term in self._plan.required:
            if isinstance(term, Glob):
                sole = sole or term
            elif not any(map(folders.may_hold, term.spellings)):
                if not any(map(names.may_hold, term.spellings)):
                    return None
                sole = sole or term
        return [sole] if sole else self._plan.wanted

    def _union(self, lists: list[Named]) -> Ints:
        marked = np.zeros(len(self._table.names), np.bool_)
        for found in lists:
            marked[found.names] = True
        return marked.nonzero()[0]

    def _judge(self, node: Node, in_folders: bool) -> tuple[Any, Any]:
        """Each candidate's verdict and score; either may be one number for all."""
        self._plan.check_time()
        if isinstance(node, Text):
            judged = _all_of(self._judge_term(term, in_folders) for term in self._plan.terms[node])
            return self._with_bonus(node, *judged) if isinstance(node, Compound) else judged
        if isinstance(node, And):
            return _all_of(self._judge(child, in_folders) for child in node.children)
        if isinstance(node, Or):
            verdicts, scores = self._judge(node.children[0], in_folders)
            for child in node.children[1:]:
                more_verdicts, more_scores = self._judge(child, in_folders)
                verdicts, scores = np.maximum(verdicts, more_verdicts), scores + more_scores
            return verdicts, scores
        if isinstance(node, Not):
            return (self._judge(node.child, True)[0] < _BY_FILTER) * _BY_FILTER, 0
        if isinstance(node, Title):
            return self._judge(node.child, False)
        if isinstance(node, Element):
            return _NO, 0
        filtered = FilteredNames(self._source_table, self._plan.check_time, self._plan.columns_of(self._source_table))
        return passing(filtered, node, self._entries) * _BY_FILTER, 0

    def _judge_term(self, term: Needle | Glob, in_folders: bool) -> tuple[Any, Any]:
        scores = self._quality(term)
        verdicts = (scores > 0) * _BY_NAME
        if in_folders and isinstance(term, Needle) and len(self._plan.wanted) > 1:
            others = np.flatnonzero(verdicts == _NO)
            folders = self._table.folder.take(others if self._entries is None else self._entries.take(others))
            for spelling in term.spellings if len(others) else ():
                inside = others[self._table.folders.hold(spelling, folders)]
                verdicts[inside], scores[inside] = _BY_FOLDER, IN_FOLDER
        return verdicts, scores

    def _quality(self, term: Needle | Glob) -> Floats:
        found = self._lookup(term)
        by_name = np.zeros(len(self._table.names), np.float32)
        by_name[found.names] = found.quality
        return by_name.take(self._names)

    def _with_bonus(self, node: Compound, verdicts: Any, scores: Any) -> tuple[Any, Any]:
        """Chinese words rank higher where they stand together, as they were typed."""
        count = len(self._plan.terms[node])
        if count == 1:
            return verdicts, scores
        whole = self._quality(Needle((fold_text(node.text).encode(errors="replace"),), is_chinese=True))
        return verdicts, np.where(whole > 0, np.maximum(whole, WHOLE_WORD) * count + 0.1, scores) * (verdicts > _NO)


def _all_of(judged: Iterator[tuple[Any, Any]]) -> tuple[Any, Any]:
    """Stops asking once no candidate is left."""
    first, scores = next(judged)
    lowest = highest = first
    while np.count_nonzero(lowest):
        if (more := next(judged, None)) is None:
            break
        lowest, highest, scores = np.minimum(lowest, more[0]), np.maximum(highest, more[0]), scores + more[1]
    else:
        return _NO, 0
    if lowest is first:
        return first, scores
    verdicts = np.where((highest == _BY_NAME) & (lowest > _NO), _BY_NAME, lowest)
    return verdicts, scores * (verdicts > _NO) if np.ndim(scores) else 0


def _length(term: Needle | Glob) -> int:
    return len(term.pattern if isinstance(term, Glob) else term.spellings[0])
