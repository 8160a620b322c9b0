"""Which term answers a text node of the query, in the part of the page that the query names?"""

import time
from enum import Enum
from typing import TypeAlias

import numpy as np

from scova.columns.types import Ints, Mask
from scova.errors import QueryError
from scova.indexes.impacts import IN_TITLE, POSTING
from scova.indexes.segment import Segment
from scova.indexes.standing import BY_ZONE, KIND, PART, STANDING_BITS, STANDINGS, Standing, inside_identifier
from scova.indexes.term_keys import stem_key, word_key
from scova.query.tree import Element, Phrase, Text, Word
from scova.search import occurrences
from scova.search.corpus import Corpus, Reader
from scova.search.occurrences import Occurrences
from scova.search.spreading import spread
from scova.search.terms import Found, Term, rows_of, stored_pair, stored_word, term_of
from scova.text.fold import fold_text
from scova.text.stems import stem, stem_all
from scova.text.tokens import is_ideograph

MAX_SECONDS = 10.0
# Pairs of term and page that one search may hold, at some 24 bytes each.
MAX_POSTINGS = 40_000_000

_CHROME, _TITLE = Standing.CHROME.value, Standing.TITLE.value
_OPERATOR_BYTES = list(b"!#%&*+-/:<=>?@^|~")


class Area(Enum):
    CONTENT = "content"
    TITLE = "title"
    WHOLE_PAGE = "whole page"


Scope: TypeAlias = Area | Element

# For each area, the standings that count.
_KINDS = np.arange(STANDINGS) & KIND
_COUNTS = {Area.CONTENT: _KINDS != _CHROME, Area.TITLE: _KINDS == _TITLE, Area.WHOLE_PAGE: np.ones(STANDINGS, bool)}


class Lookup:
    """Finds each term of one search once, and refuses to go on when the search has taken too much time or memory."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._deadline = time.monotonic() + MAX_SECONDS
        self._postings = 0
        self._stored: dict[str | tuple[str, str], Term] = {}
        self._worked_out: dict[tuple[Text, Scope], Term] = {}
        self._elements: dict[Element, list[Ints]] = {}

    def word(self, word: str) -> Term:
        term = self._stored.get(word)
        if term is None:
            term = self._stored[word] = self._within_limits(stored_word(self.corpus, word))
        return term

    def pair(self, first: str, second: str) -> Term:
        term = self._stored.get((first, second))
        if term is None:
            term = self._stored[first, second] = self._within_limits(stored_pair(self.corpus, first, second))
        return term

    def term(self, node: Text, scope: Scope) -> Term:
        if scope is Area.CONTENT and type(node) is Word:
            return self.word(node.word)
        term = self._worked_out.get((node, scope))
        if term is None:
            term = self._worked_out[node, scope] = self._within_limits(self._work_out(node, scope))
        return term

    def elements(self, node: Element) -> list[Ints]:
        """For each segment, the elements that match."""
        from scova.search.structure.within import elements_within

        if node not in self._elements:
            self._elements[node] = spread(
                lambda readers: [elements_within(it.segment, node, self._deadline) for it in readers],
                self.corpus.readers,
            )
        return self._elements[node]

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise QueryError(f"the search took more than {MAX_SECONDS:g} seconds; use fewer or longer terms")

    def _within_limits(self, term: Term) -> Term:
        self.check_time()
        self._postings += len(term.pages)
        if self._postings > MAX_POSTINGS:
            raise QueryError("the query has too many common words for an index of this size; use fewer")
        return term

    def _in_time(self, reader: Reader) -> Reader:
        self.check_time()
        return reader

    def _work_out(self, node: Text, scope: Scope) -> Term:
        counts = _COUNTS[Area.WHOLE_PAGE if isinstance(scope, Element) else scope]
        if scope is Area.WHOLE_PAGE and isinstance(node, Word):
            return term_of(self.corpus, lambda reader: _word_anywhere(self._in_time(reader), node.word), counts)
        if scope is Area.CONTENT or scope is Area.TITLE:
            stored = (
                self.word(node.word) if isinstance(node, Word) else self.pair(*node.words) if _is_pair(node) else None
            )
            if stored is not None:
                return (
                    stored if scope is Area.CONTENT else stored.take(np.flatnonzero(stored.rows["variants"] & IN_TITLE))
                )
        term = term_of(self.corpus, lambda reader: self._found(self._in_time(reader), node, scope), counts)
        if isinstance(scope, Element) and len(term.pages):
            term.quoted_anywhere = True
        return term

    def _found(self, reader: Reader, node: Text, scope: Scope) -> Found | None:
        segment = reader.segment
        found = occurrences.find(segment, node)
        if not len(found.token):
            return None
        if isinstance(scope, Element):
            found = found.where(_inside(segment, self.elements(scope)[reader.number], found))
        standings = _standings(segment, found, node)
        if isinstance(scope, Element):
            standings[standings & KIND == _CHROME] = Standing.LINK_LIST
        return Found(reader, found, standings, _other_form(found, standings, node))


def _is_pair(node: Text) -> bool:
    words = node.words
    if not isinstance(node, Phrase) or len(words) != 2 or not (is_ideograph(words[0]) and is_ideograph(words[1])):
        return False
    return words[0] + words[1] in fold_text(node.text)


def _standings(segment: Segment, found: Occurrences, node: Text) -> Ints:
    """A match stands as its first token does, is chrome if any token is, and is a part if an underscore touches it."""
    of_tokens = segment.postings.standings
    standings = of_tokens.take(found.token)
    if not node.words:
        return _standings_of_symbols(segment, found, standings & KIND)
    if found.width > 1 or found.spans:
        standings &= KIND
        for offset in range(1, found.width):
            standings *= of_tokens[offset:].take(found.token) != _CHROME
        if found.spans or "_" in node.text:
            standings |= inside_identifier(segment.pages.text, found.start, found.end) * np.uint8(PART)
    return standings


def _standings_of_symbols(segment: Segment, found: Occurrences, of_next_token: Ints) -> Ints:
    """Punctuation stands as the next word of its block does, and is a part within a longer operator, as in `::=`."""
    pages, tokens, starts = segment.pages, segment.tokens, found.start.astype(np.int32)
    block = pages.block_end.searchsorted(starts, "right")
    before_word = (found.token < tokens.block_tokens.take(block + 1, mode="clip")) & (
        tokens.start[found.token] > starts
    )
    by_zone = BY_ZONE.take(segment.zones.take(block, mode="clip"))
    standings = np.where(before_word & (of_next_token != Standing.CHROME), of_next_token, by_zone)
    muted_from = np.append(segment.muted_start, [len(pages.text)])[segment.muted_end.searchsorted(starts, "right")]
    standings *= muted_from >= found.end
    neighbours = pages.text.take(np.stack([found.start - 1, found.end]), mode="clip")
    return standings | np.isin(neighbours, _OPERATOR_BYTES).any(axis=0) * np.uint8(PART)


def _other_form(found: Occurrences, standings: Ints, node: Text) -> Mask | None:
    """`pg_dump` was meant, rather than `pg, dump` or `pg_dump_all`."""
    if isinstance(node, Phrase) and not node.quoted and node.text.isascii():
        return (standings >= PART) | (found.end - found.start != len(node.text))
    return None if found.width > 1 and not found.spans and "_" not in node.text else standings >= PART


def _inside(segment: Segment, elements: Ints, found: Occurrences) -> np.ndarray:
    starts = segment.pages.text_start[elements]
    reach = np.append([0], np.maximum.accumulate(segment.pages.text_end[elements]))
    return reach[starts.searchsorted(found.start.astype(starts.dtype), "right")] >= found.end


def _word_anywhere(reader: Reader, word: str) -> Found:
    """The places that the postings hold for a word, and those of its other forms and itself in the chrome."""
    segment = reader.segment
    places: list[Ints] = [np.empty(0, np.int64)]
    postings, words = segment.postings, segment.vocabulary.words
    for number, language in enumerate(postings.languages):
        root = stem(word, language)
        if chunk := rows_of(reader, stem_key(word_key(root), language)):
            rows = np.frombuffer(chunk, POSTING)
            places.append(postings.places[rows["first"].item(0) : rows["first"].item(-1) + rows["count"].item(-1)])
        # A stemmer may rewrite the last letters that it keeps, as in `happy` and `happi`.
        prefix = root[: max(len(root) - 2, 1)]
        near = occurrences.words_starting(segment, prefix if word.startswith(prefix) else word)
        stems = stem_all(words.take(np.arange(near.start, near.stop)).tolist(), language)
        kin = np.array([at for at, other in zip(near, stems, strict=True) if other == root], np.int64)
        positions = occurrences.positions_of(segment, kin)
        positions = positions[postings.standings.take(positions) == Standing.CHROME]
        pages = segment.tokens.page_tokens.searchsorted(positions, "right") - 1
        places.append(positions[postings.page_language[pages] == number] << STANDING_BITS)
    joined = np.sort(np.concatenate(places), kind="stable")
    tokens = joined >> STANDING_BITS
    typed = segment.vocabulary.form_word[segment.tokens.form[tokens]] == occurrences.word_number(segment, word)
    return Found(reader, Occurrences(segment, tokens), (joined & (STANDINGS - 1)).astype(np.uint8), ~typed)
