"""What does every search of one snapshot need at hand?

A page has one number across the snapshot: its segment's `base` plus its number there. Single values are read through
memoryviews, which is several times quicker than indexing an array.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from scova.columns.strings import Labels, Strings
from scova.columns.types import Floats, Ints, Mask
from scova.indexes.passages import unquotable
from scova.indexes.segment import Segment
from scova.indexes.snapshot import Snapshot
from scova.pages.attributes import AttributeTable
from scova.search.page_table import join_labels
from scova.text.fold import fold_text

# BM25's two constants: how soon more mentions stop counting, and how much a long page dilutes them.
SATURATION = 1.0
LENGTH_EFFECT = 0.6

_OFFSET_BITS = 32
_SCRATCH_BYTES = 31 << 20  # glibc takes no notice of 32 MB or more


class _Texts:
    def __init__(self, strings: Strings) -> None:
        self._data, self._offsets = strings.data.data, strings.offsets.data

    def get(self, number: int) -> str:
        return self._data[self._offsets[number] : self._offsets[number + 1] - 1].tobytes().decode()


class Reader:
    """One segment's columns as memoryviews."""

    def __init__(self, segment: Segment, number: int) -> None:
        postings, tokens, pages = segment.postings, segment.tokens, segment.pages
        runs, sections = postings.passages.runs, postings.passages.sections
        self.segment, self.number, self.base = segment, number, segment.base
        # Added to a token's or a byte's number, it sorts them across segments, and casting to 32 bits takes it off.
        self.offset = number << _OFFSET_BITS
        spellings = postings.spellings.reshape(len(postings.languages), len(postings.word_keys))
        self.languages = [(language, own.data) for language, own in zip(postings.languages, spellings, strict=True)]
        self.find_term, self.find_word = postings.find_term, postings.find_word
        self.term_first, self.term_end = postings.term_first.data, postings.term_end.data
        self.rows, self.places, self.standings = postings.rows.data, postings.places.data, postings.standings.data
        self.text, self.token_start, self.token_length = pages.text.data, tokens.start.data, tokens.length.data
        self.page_tokens = tokens.page_tokens.data
        self.block_start, self.block_end = pages.block_start.data, pages.block_end.data
        self.run_start, self.run_end, self.run_sequel = runs.start.data, runs.end.data, runs.sequel.data
        self.run_body, self.page_runs, self.page_opening = runs.body.data, runs.page_runs.data, runs.page_opening.data
        self.section_start, self.section_end = sections.start.data, sections.end.data
        self.heading_start, self.heading_end = sections.heading_start.data, sections.heading_end.data
        self.page_sections = sections.page_sections.data
        self.fragments = _Texts(sections.fragment)
        facts = segment.facts
        self.urls, self.titles, self.source = _Texts(facts.url), _Texts(facts.title), segment.source.id
        self.sizes, self.modified, self.nosnippet = facts.size.data, facts.modified.data, facts.nosnippet.data
        self.kinds, self.kind_codes = facts.kind.names, facts.kind.codes.data
        self.types, self.type_codes = facts.type.names, facts.type.codes.data
        self.page_languages, self.language_codes = facts.language.names, facts.language.codes.data

    def may_quote(self, start: int, end: int) -> bool:
        starts, ends = self._unquotable
        return bool(starts.searchsorted(end) == ends.searchsorted(start, "right"))

    @cached_property
    def _unquotable(self) -> tuple[Ints, Ints]:
        return unquotable(self.segment.pages, AttributeTable(self.segment.pages.openings))


class Corpus:
    """The segments of a snapshot, and the statistics of all their live pages together."""

    def __init__(self, snapshot: Snapshot) -> None:
        # Once glibc has freed a block this large it keeps smaller ones, and a query's arrays cause no page faults.
        np.empty(_SCRATCH_BYTES, np.uint8)
        segments = self._segments = list(snapshot.segments)
        self.readers = [Reader(segment, number) for number, segment in enumerate(segments)]
        self._later_bases = np.array([segment.base for segment in segments[1:]], np.int64)
        self.places = [reader.places for reader in self.readers]
        self.size = sum(len(segment.pages) for segment in segments)
        self.live: Mask | None = None
        if any(segment.live is not None for segment in segments):
            self.live = _join(np.ones(len(s.pages), bool) if s.live is None else s.live for s in segments)
        lengths = _join(segment.postings.page_length for segment in segments)
        counted = lengths if self.live is None else lengths[self.live]
        self.live_count = len(counted)
        average = max(int(counted.sum()), 1) / max(self.live_count, 1)
        self.dilution: Floats = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT / average * lengths)
        self.tie_break: Floats = _join(segment.postings.tie_break for segment in segments)

    def readers_of(self, pages: Ints) -> list[Reader]:
        return [self.readers[number] for number in self._later_bases.searchsorted(pages, "right").tolist()]

    @cached_property
    def all_pages(self) -> Ints:
        return np.arange(self.size) if self.live is None else self.live.nonzero()[0]

    @cached_property
    def page_tokens(self) -> Ints:
        """Each page's first token plus its reader's `offset`, and then a number above them all."""
        return self._bounds([segment.tokens.page_tokens for segment in self._segments])

    @cached_property
    def page_text(self) -> Ints:
        """The same for its first byte."""
        return self._bounds([segment.pages.page_text for segment in self._segments])

    @cached_property
    def stem_languages(self) -> Labels:
        """Whose stemmer serves each page."""
        return join_labels([Labels(s.postings.page_language, s.postings.languages) for s in self._segments])

    @cached_property
    def title_share(self) -> Floats:
        """How much of each page's title one token is."""
        return 1 / np.maximum(_join(segment.postings.title_length for segment in self._segments), 1)

    @cached_property
    def title_order(self) -> Ints:
        """Each page's rank by title, as `fold_text` has it; equal titles have equal ranks."""
        titles = [fold_text(title) for segment in self._segments for title in segment.facts.title.tolist()]
        ranks = {title: rank for rank, title in enumerate(sorted(set(titles)))}
        return np.array([ranks[title] for title in titles], np.int64)

    def _bounds(self, columns: list[Ints]) -> Ints:
        starts = (column[:-1] + np.int64(reader.offset) for reader, column in zip(self.readers, columns, strict=True))
        return _join([*starts, np.array([len(columns) << _OFFSET_BITS])])


def _join(columns: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate(list(columns) or [np.empty(0, np.int64)])
