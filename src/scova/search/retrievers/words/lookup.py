"""Which term answers a text node of the query, in the part of the page that the query names?"""

import time
from collections.abc import Callable, Hashable
from enum import Enum
from typing import TypeAlias

import numpy as np

from scova.columns.types import Ints, Mask
from scova.errors import Message, QueryError
from scova.index.postings.roles import KIND, PART, ROLES, TextRole, inside_identifier
from scova.index.reader.all_segments import AllSegments
from scova.index.reader.terms import SegmentMatches, Term, stored_pair, stored_word
from scova.index.segment import Segment
from scova.query.tree import Element, Phrase, Text, Word
from scova.search.retrievers.words import occurrences
from scova.search.retrievers.words.occurrences import Occurrences
from scova.search.retrievers.words.terms import term_of
from scova.search.threads import spread
from scova.search.time_limit import out_of_time, query_seconds
from scova.text.fold import fold_text
from scova.text.tokens import is_ideograph

# Pairs of term and page that one search may hold, at some 32 bytes each.
MAX_POSTINGS = 40_000_000

_CHROME, _TITLE = TextRole.CHROME.value, TextRole.TITLE.value
_OPERATOR_BYTES = list(b"!#%&*+-/:<=>?@^|~")


class Area(Enum):
    CONTENT = "content"
    TITLE = "title"
    WHOLE_PAGE = "whole page"


Scope: TypeAlias = Area | Element

# For each area, the roles that count.
_KINDS = np.arange(ROLES) & KIND
_COUNTS = {Area.CONTENT: _KINDS != _CHROME, Area.TITLE: _KINDS == _TITLE, Area.WHOLE_PAGE: np.ones(ROLES, bool)}


class Lookup:
    """Finds each term of one search once, and refuses to go on when the search has taken too much time or memory."""

    def __init__(self, index: AllSegments) -> None:
        self.index = index
        self._deadline = time.monotonic() + query_seconds()
        self._postings = 0
        self._stored: dict[str | tuple[str, str], Term] = {}
        self._worked_out: dict[tuple[Text, Scope], Term] = {}
        self._elements: dict[Element, dict[Segment, Ints]] = {}

    def word(self, word: str) -> Term:
        term = self._stored.get(word)
        if term is None:
            term = self._stored[word] = self._within_limits(self._recent(word, self._word, word))
        return term

    def pair(self, first: str, second: str) -> Term:
        term = self._stored.get(key := (first, second))
        if term is None:
            term = self._stored[key] = self._within_limits(self._recent(key, stored_pair, self.index, first, second))
        return term

    def term(self, node: Text, scope: Scope) -> Term:
        if scope is Area.CONTENT and type(node) is Word:
            return self.word(node.word)
        term = self._worked_out.get((node, scope))
        if term is None:
            # A phrase comes back with its next page or a filter, and a word's other spellings with the word.
            is_kept = scope is Area.CONTENT
            term = self._recent(node, self._work_out, node, scope) if is_kept else self._work_out(node, scope)
            self._worked_out[node, scope] = self._within_limits(term)
        return term

    def elements(self, node: Element) -> dict[Segment, Ints]:
        """For each segment, the elements that match."""
        from scova.search.retrievers.structure.within import elements_within

        if node not in self._elements:
            segments = self.index.segments
            found = spread(lambda some: [elements_within(it, node, self._deadline) for it in some], segments)
            self._elements[node] = dict(zip(segments, found, strict=True))
        return self._elements[node]

    def wordings(self) -> dict[Term, str]:
        """The text of each term that was looked up."""
        stored = {term: "".join(words) for words, term in self._stored.items()}
        return {term: node.text for (node, _), term in self._worked_out.items()} | stored

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise out_of_time()

    def _recent(self, key: Hashable, make: Callable[..., Term], *arguments: object) -> Term:
        if (term := self.index.recent_terms.get(key)) is None:
            term = make(*arguments)
            self.index.recent_terms.add(key, term, term.size)
        return term

    def _word(self, word: str) -> Term:
        term = stored_word(self.index, word)
        if self.index.may_hide_forms:
            from scova.search.retrievers.words.word_places import with_hidden_forms

            return with_hidden_forms(self.index, word, term, _COUNTS[Area.CONTENT])
        return term

    def _within_limits(self, term: Term) -> Term:
        self.check_time()
        self._postings += len(term.pages)
        if self._postings > MAX_POSTINGS:
            raise QueryError(Message("the query has too many common words for an index of this size; use fewer"))
        return term

    def _in_time(self, segment: Segment) -> Segment:
        self.check_time()
        return segment

    def _work_out(self, node: Text, scope: Scope) -> Term:
        counts = _COUNTS[Area.WHOLE_PAGE if isinstance(scope, Element) else scope]
        if scope is Area.WHOLE_PAGE and isinstance(node, Word):
            from scova.search.retrievers.words.word_places import finder_anywhere

            find = finder_anywhere(self.index, node.word)
            return term_of(self.index, lambda segment: find(self._in_time(segment)), counts)
        if scope is Area.CONTENT or scope is Area.TITLE:
            stored = (
                self.word(node.word) if isinstance(node, Word) else self.pair(*node.words) if _is_pair(node) else None
            )
            if stored is not None:
                return stored if scope is Area.CONTENT else stored.in_titles()
        term = term_of(self.index, lambda segment: self._found(self._in_time(segment), node, scope), counts)
        if isinstance(scope, Element) and len(term.pages):
            term.quoted_anywhere = True
        return term

    def _found(self, segment: Segment, node: Text, scope: Scope) -> SegmentMatches | None:
        found = occurrences.find(segment, node, with_chrome=scope is not Area.CONTENT and scope is not Area.TITLE)
        if not len(found.token):
            return None
        if isinstance(scope, Element):
            found = found.where(_inside(segment, self.elements(scope)[segment], found))
        roles = _roles(segment, found, node)
        if isinstance(scope, Element):
            roles[roles & KIND == _CHROME] = TextRole.LINK_LIST
        return SegmentMatches(segment, found.token, found.width, found.spans, roles, _other_form(found, roles, node))


def _is_pair(node: Text) -> bool:
    words = node.words
    if not isinstance(node, Phrase) or len(words) != 2 or not (is_ideograph(words[0]) and is_ideograph(words[1])):
        return False
    return words[0] + words[1] in fold_text(node.text)


def _roles(segment: Segment, found: Occurrences, node: Text) -> Ints:
    """A match stands as its first token does, is chrome if any token is, and is a part if an underscore touches it."""
    roles = segment.positions.roles_at(found.token)
    if not node.words:
        return _roles_of_symbols(segment, found, roles & KIND)
    if found.width > 1 or found.spans:
        roles &= KIND
        for offset in range(1, found.width):
            roles *= segment.positions.roles_at(found.token + offset) != _CHROME
        if found.spans or "_" in node.text:
            roles |= inside_identifier(*found.beside()) * np.uint8(PART)
    return roles


def _roles_of_symbols(segment: Segment, found: Occurrences, of_next_token: Ints) -> Ints:
    """Punctuation stands as the next word of its block does, and is a part within a longer operator, as in `::=`."""
    text, positions, starts = segment.text, segment.positions, found.start.astype(np.int32)
    blocks = text.blocks_at(starts)
    before_word = (found.token < positions.block_ends(blocks)) & (Occurrences(segment, found.token).start > starts)
    roles = np.where(before_word & (of_next_token != TextRole.CHROME), of_next_token, text.block_roles(blocks))
    roles *= text.next_muted(starts) >= found.end
    return roles | np.isin(found.beside(), _OPERATOR_BYTES).any(axis=0) * np.uint8(PART)


def _other_form(found: Occurrences, roles: Ints, node: Text) -> Mask | None:
    """`pg_dump` was meant, rather than `pg, dump` or `pg_dump_all`."""
    if isinstance(node, Phrase) and not node.quoted and node.text.isascii():
        return (roles >= PART) | (found.sizes != len(node.text))
    return None if found.width > 1 and not found.spans and "_" not in node.text else roles >= PART


def _inside(segment: Segment, elements: Ints, found: Occurrences) -> np.ndarray:
    starts = segment.elements.text_start[elements]
    reach = np.append([0], np.maximum.accumulate(segment.elements.text_end[elements]))
    return reach[starts.searchsorted(found.start.astype(starts.dtype), "right")] >= found.end
