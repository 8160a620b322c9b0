"""Which live pages of the whole snapshot hold a term, and how strongly?

A term's postings are gathered from every segment first, so that all later steps take the same few array operations
however many segments there are.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat
from typing import TypeVar

import numpy as np

from scova.columns.runs import run_starts
from scova.columns.types import Floats, Ints, Mask
from scova.index.postings.impacts import (
    FREQUENCIES,
    IN_TITLE,
    OTHER_VARIANT,
    POSTING,
    PROMINENCES,
    VARIANT_BITS,
    VARIANT_MASK,
    summarise,
)
from scova.index.postings.roles import ROLE_BITS
from scova.index.reader.all_segments import OFFSET_BITS, AllSegments, ViewParts
from scova.index.segment import Segment
from scova.index.term_keys import pair_key, stem_key, word_key
from scova.text.stems import stem

_OTHER_VARIANT = np.uint8(OTHER_VARIANT)
# NumPy joins these many times more quickly than rows with fields.
_OPAQUE_POSTING = np.dtype(np.complex128)
_EMPTY_TERM_SIZE = 40

Sought = TypeVar("Sought", bound=Hashable)


@dataclass(slots=True, eq=False)
class Term:
    """The sorted `pages` that hold a term. One that is `quoted_anywhere` may take its snippet from the chrome.

    A match is `width` tokens long, unless `spans` gives the first and last byte for each place.
    """

    pages: Ints
    # Only the reader reads these: each page's POSTING; the bit of the spelling that was typed; and the places that
    # the rows point into, or None for the steps of each page's own segment.
    rows: np.ndarray
    typed_bit: Ints | int
    own_places: memoryview | None
    width: int = 1
    spans: tuple[memoryview, memoryview] | None = None
    quoted_anywhere: bool = False
    # Ranking's own: the term's score on each of its pages, or on every page if it has many.
    scores: Floats | None = None

    @property
    def size(self) -> int:
        """What it costs to remember, in postings."""
        return _EMPTY_TERM_SIZE + len(self.pages) + len(self.own_places or ()) * (3 if self.spans else 1) // 4

    def take(self, numbers: Ints) -> "Term":
        bit = self.typed_bit if isinstance(self.typed_bit, int) else self.typed_bit.take(numbers)
        rows = self.rows.take(numbers)
        return Term(self.pages.take(numbers), rows, bit, self.own_places, self.width, self.spans, self.quoted_anywhere)

    def keep_links_of(self, stored: "Term") -> None:
        """For a term that was summed up from a stored one's places and more: places tell nothing of incoming links."""
        at, prominence = self.pages.searchsorted(stored.pages), self.rows["prominence"]
        prominence[at] = np.maximum(prominence[at], stored.rows["prominence"])

    def in_titles(self) -> "Term":
        return self.take(np.flatnonzero(self.rows["variants"] & IN_TITLE))

    def is_in_title(self, pages: Ints) -> Mask:
        """For each of some pages."""
        if not len(self.pages):
            return np.zeros(len(pages), np.bool_)
        at = self.pages.searchsorted(pages)
        in_title = self.rows.take(at, mode="clip")["variants"] & IN_TITLE
        return np.logical_and(self.pages.take(at, mode="clip") == pages, in_title)

    def impacts(self, numbers: Ints | None = None) -> tuple[Floats, Floats, Ints]:
        """For these of its pages, or all: weighted mentions, prominence, and 0 unless the typed spelling is there."""
        rows, bit = self.rows, self.typed_bit
        if numbers is not None:
            rows, bit = rows.take(numbers), bit if isinstance(bit, int) else bit.take(numbers)
        return FREQUENCIES.take(rows["frequency"]), PROMINENCES.take(rows["prominence"]), rows["variants"] & bit


NO_TERM = Term(np.empty(0, np.int64), np.empty(0, POSTING), 0, None)


@dataclass(slots=True)
class SegmentMatches:
    """Each match's first token and its role. `width` and `spans` are as a Term's.

    `other_form` marks those that are not quite what was typed.
    """

    segment: Segment
    tokens: Ints
    width: int
    spans: tuple[Ints, Ints] | None
    roles: Ints
    other_form: Mask | None


def stored_word(index: AllSegments, word: str) -> Term:
    """The pages whose content holds the word, another with its stem, or an identifier with such a part."""
    if parts := index.parts:
        # What visitors' searches keep under the word itself has its hidden forms too, if there may be any.
        return _in_view(index, parts, (word,) if parts.public.may_hide_forms else word, _word_in, word)
    return _alive(index, _word_in(index.segments, word))


def stored_pair(index: AllSegments, first: str, second: str) -> Term:
    """The pages whose content holds two Chinese or Japanese characters side by side."""
    if parts := index.parts:
        return _in_view(index, parts, (first, second), _pair_in, (first, second))
    return _alive(index, _pair_in(index.segments, (first, second)))


def _word_in(segments: Sequence[Segment], word: str) -> Term:
    own_key = word_key(word)
    keys: dict[str, int] = {}
    found = []
    for segment in segments:
        reader = segment.postings
        known = reader.find_word(own_key)
        spellings = reader.spellings_of(known) if known >= 0 else repeat(-1)
        for language, spelling in zip(reader.languages, spellings, strict=False):
            if spelling >= 0:
                number, bit = spelling >> VARIANT_BITS, 1 << (spelling & VARIANT_MASK)
            else:
                if language not in keys:
                    keys[language] = stem_key(word_key(stem(word, language)), language)
                number, bit = reader.find_term(keys[language]), 0
                if number < 0:
                    continue
            found.append((segment.base, bit, *reader.postings_of(number)))
    term = _gather(found, 1)
    # A segment has the pages of each of its languages apart.
    return term if len({it[0] for it in found}) == len(found) else term.take(term.pages.argsort(kind="stable"))


def _pair_in(segments: Sequence[Segment], pair: tuple[str, str]) -> Term:
    key = pair_key(word_key(pair[0]), word_key(pair[1]))
    numbers = [(segment, segment.postings.find_term(key)) for segment in segments]
    return _gather([(it.base, 1, *it.postings.postings_of(number)) for it, number in numbers if number >= 0], 2)


def _in_view(
    index: AllSegments,
    parts: ViewParts,
    key: Hashable,
    find: Callable[[Sequence[Segment], Sought], Term],
    sought: Sought,
) -> Term:
    """The public postings are those that visitors' searches have kept. `key` is what they keep them under."""
    public = parts.public
    if (first := public.recent_terms.get(key)) is None:
        first = _alive(public, find(public.segments, sought))
        public.recent_terms.add(key, first, first.size)
    terms = [first if parts.has_all_public else _alive(index, first)]
    for is_divided, segments in parts.private:
        if not is_divided:
            terms.append(_alive(index, find(segments, sought)))
            continue
        if (term := parts.private_terms.get(own_key := (segments[0].base, sought))) is None:
            term = find(segments, sought)
            parts.private_terms.add(own_key, term, term.size)
        terms.append(_alive(index, term))
    return _one_after_another([term for term in terms if len(term.pages)])


def _one_after_another(terms: list[Term]) -> Term:
    """Of stored terms. It is never one of them, since its scores depend on the view."""
    if not terms:
        return NO_TERM
    first, bits = terms[0], [term.typed_bit for term in terms]
    if len(terms) == 1:
        return Term(first.pages, first.rows, first.typed_bit, None, first.width)
    bit = bits[0]
    if not all(type(it) is int and it == bit for it in bits):
        bit = np.empty(sum([len(term.pages) for term in terms]), np.uint32)
        for term, start in zip(terms, accumulate([len(term.pages) for term in terms], initial=0), strict=False):
            bit[start : start + len(term.pages)] = term.typed_bit
    rows = np.concatenate([term.rows.view(_OPAQUE_POSTING) for term in terms]).view(POSTING)
    return Term(np.concatenate([term.pages for term in terms]), rows, bit, None, first.width)


def summed_term(index: AllSegments, batch: list[SegmentMatches], counted: Mask) -> Term | None:
    """What the index would store for the matches with `counted` roles, on dead pages too. None if there are none."""
    first, last = batch[0], batch[-1]
    roles = _joined([part.roles for part in batch])
    tokens = _joined([part.tokens + (part.segment.base << OFFSET_BITS) for part in batch])
    others = [part.other_form for part in batch if part.other_form is not None]
    variants: Ints | int = _joined(others) * _OTHER_VARIANT if others else 0
    spans = None
    if first.spans:
        spans = _joined([np.add(part.spans or (), part.segment.base << OFFSET_BITS) for part in batch])
    if len(kept := counted.take(roles).nonzero()[0]) < len(tokens):
        if not len(kept):
            return None
        roles, tokens = roles.take(kept), tokens.take(kept)
        variants = variants if isinstance(variants, int) else variants.take(kept)
        spans = None if spans is None else spans.take(kept, 1)

    at, bounds = (tokens, index.page_tokens) if spans is None else (spans[0], index.page_text)
    pages, firsts = _runs(at, bounds, first.segment.base, last.segment.base + last.segment.page_count)
    places, width = tokens.astype(np.uint32), first.width
    places <<= ROLE_BITS
    places |= roles
    rows = summarise(places, variants, firsts, index.title_share.take(pages) * width)
    term = Term(pages, rows, 1, places.data, width)
    if spans is not None:
        starts, ends = spans.astype(np.int32)
        term.spans = (starts.data, ends.data)
    return term


def join_terms(index: AllSegments, parts: list[Term]) -> Term:
    """One term of live pages, from what `summed_term` gave for one batch after another."""
    if len(parts) < 2:
        return _alive(index, parts[0]) if parts else NO_TERM
    written = 0
    for part in parts:
        part.rows["first"] += written
        written += len(part.own_places or ())
    pages, rows, places = (
        np.concatenate(it) for it in zip(*((p.pages, p.rows, p.own_places) for p in parts), strict=True)
    )
    term = Term(pages, rows, 1, places.data, parts[0].width)
    if parts[0].spans:
        starts, ends = np.concatenate([part.spans for part in parts if part.spans], axis=1)
        term.spans = (starts.data, ends.data)
    return _alive(index, term)


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays, -1)


def _runs(at: Ints, bounds: Ints, start: int, stop: int) -> tuple[Ints, Ints]:
    """Which of the pages from `start` to `stop` hold the sorted offsets, and which offset is the first on each."""
    bounds = bounds[start : stop + 1]
    if len(at) < len(bounds):
        owners = bounds.searchsorted(at, "right")
        firsts = run_starts(owners)
        return owners.take(firsts) + (start - 1), firsts
    cuts = at.searchsorted(bounds)
    pages = (cuts[1:] != cuts[:-1]).nonzero()[0]
    return pages + start, cuts.take(pages)


def _gather(found: list[tuple[int, int, Ints, np.ndarray, int]], width: int) -> Term:
    """From each list's segment's base, the bit of the spelling that was typed, and what `postings_of` gave."""
    if not found:
        return NO_TERM
    bases, bits, own_pages, own_rows, first_steps = zip(*found, strict=True)
    counts, exact = list(map(len, own_pages)), bits[0]
    pages = np.concatenate(own_pages, dtype=np.int64)
    pages += np.array(bases).repeat(counts) if len(found) > 1 else bases[0]
    if bits.count(exact) < len(bits):
        exact = np.array(bits, np.uint32).repeat(counts)
    rows = np.concatenate([it.view(_OPAQUE_POSTING) for it in own_rows]).view(POSTING) if own_rows[1:] else own_rows[0]
    # A page's steps begin where those of the page before end, but for the first page of each list. Sums wrap around.
    steps, firsts = rows["count"], list(accumulate(counts[:-1], initial=0))
    first = steps.cumsum(dtype=np.uint32)
    first -= steps
    first += (np.array(first_steps, np.uint32) - first.take(firsts)).repeat(counts)
    rows["first"] = first
    return Term(pages, rows, exact, None, width)


def _alive(index: AllSegments, term: Term) -> Term:
    if index.live is None or np.count_nonzero(live := index.live.take(term.pages)) == len(live):
        return term
    return term.take(live.nonzero()[0])
