"""Which live pages of a snapshot are versions, translations, print views or sources of one page?

Pages are put in order of preference and bucketed by a stored key. Each is compared only with the first of its bucket,
and those that differ from it try again among themselves, so the work grows with the pages and not with their pairs.
"""

from collections.abc import Callable
from dataclasses import fields
from typing import TYPE_CHECKING

import numpy as np

from scova.columns.spans import group, intern_keys, mix, ranges
from scova.columns.types import Floats, Ints, Keys, Mask
from scova.index.copy_keys import CopyKeys, likeness
from scova.index.reader.all_segments import AllSegments
from scova.index.snapshot import Snapshot
from scova.index.views.view import View
from scova.pages.copy_marks import CopyForm

if TYPE_CHECKING:
    from scova.search.copies.translations import TranslationLinks

# The least likeness of copies: where URL and name agree in a manual, where they agree, and where one leaves a doubt.
REWRITTEN, ALIKE, NEARLY_SAME = 0.3, 0.5, 0.75
# A text file has markup of its own. One in a folder of sources may be little but orders to include other text.
TEXT_ALIKE, SOURCE_ALIKE = 0.4, 0.05
# A folder with this many pages that have copies is a version of a manual.
MANUAL_PAGES = 5

_ROUNDS = 8
_PAIRS_AT_ONCE = 1 << 14


class CopyGroups:
    """`number[page]` is its group, from 1; or 0 if it has no copy. An original is no print view or source."""

    def __init__(self, is_original: Mask, pages: Ints, leaders: Ints, translations: Ints | None) -> None:
        """The `pages` that have copies, the best first; one that stands for the group of each; and those translated."""
        self.is_original, self.translations, size = is_original, translations, len(is_original)
        self.has_translations = translations is not None
        numbers, firsts = intern_keys(mix(leaders.astype(np.uint64)))
        self._count = len(firsts) + 1
        self.number, self._standing = np.zeros(size, np.int32), np.zeros(size, np.int32)
        self.number[pages], self._standing[pages] = numbers + 1, np.arange(len(pages), 0, -1)
        places, self._starts = group(numbers + 1, self._count)
        self._members = pages.take(places)

    def members(self, page: int) -> Ints:
        """Its group, the best first; empty if it has no copy."""
        number = self.number.item(page)
        return self._members[self._starts.item(number) : self._starts.item(number + 1)]

    def with_copies(self, pages: Ints) -> Ints:
        """These pages and all their copies, sorted. A page may come twice."""
        numbers = self.number.take(pages)
        starts = self._starts.take(numbers)
        copies = self._members.take(ranges(starts, self._starts.take(numbers + 1) - starts))
        return np.sort(np.concatenate([pages[numbers == 0], copies]))

    def are_best(self, pages: Ints, merit: Ints | None = None) -> Mask:
        """Per page: has no other of these, in its group, more merit, or as much and a better form or version?"""
        numbers, worth = self.number.take(pages), self._standing.take(pages).astype(np.int64)
        if merit is not None:
            worth |= merit << 32
        best = np.zeros(self._count, np.int64)
        np.maximum.at(best, numbers, worth)
        return (best.take(numbers) == worth) | (numbers == 0)


def copy_groups(snapshot: Snapshot) -> CopyGroups | None:
    """Get it with `snapshot.cached(copy_groups)`. None if no page has a copy."""
    if isinstance(snapshot, View):
        from scova.search.copies.in_views import ViewCopies

        return snapshot.shared(ViewCopies).groups(snapshot.seen)
    candidates = candidates_in(snapshot)
    return candidates.groups(candidates.live) if candidates else None


class Candidates:
    """The live `pages` that share a key with another, the best first, and their `keys`."""

    def __init__(self, snapshot: Snapshot, links: "TranslationLinks | None") -> None:
        stored, index = [segment.copy_keys for segment in snapshot.segments], snapshot.cached(AllSegments)
        self.links, self.live = links, np.ones(index.size, np.bool_) if index.live is None else index.live

        def column(name: str) -> np.ndarray:
            return np.concatenate([getattr(it, name) for it in stored])

        live, text, self._preference = index.all_pages, column("text"), column("preference")
        may_have_copy, with_text = _is_shared(column("in_any_version").take(live)), np.flatnonzero(text.take(live))
        may_have_copy[with_text] |= _is_shared(text.take(live.take(with_text)))
        self.pages = self._best_first(live[may_have_copy])
        self.keys = CopyKeys(True, *(column(field.name).take(self.pages, 0) for field in fields(CopyKeys)[1:]))
        self._is_original = np.concatenate([it.form for it in stored]) == CopyForm.PAGE

    def groups(self, is_live: Mask) -> CopyGroups | None:
        """As in a snapshot with only these pages."""
        kept = np.flatnonzero(is_live.take(self.pages))
        pages, leaders = self.pages.take(kept), self.pages.take(_Grouping(self.keys, kept).leaders())
        translated = self.links.first_translations(is_live) if self.links else None
        if translated is not None:
            from scova.search.copies.translations import connected

            live = is_live.nonzero()[0]
            joined = connected(len(translated), np.append(pages, live), np.append(leaders, translated.take(live)))
            pages = self._best_first(live)
            leaders = joined.take(pages)
        if not (has_copy := np.bincount(leaders).take(leaders) > 1).any():
            return None
        translations = None if translated is None else np.flatnonzero(translated != np.arange(len(translated)))
        return CopyGroups(self._is_original, pages[has_copy], leaders[has_copy], translations)

    def _best_first(self, pages: Ints) -> Ints:
        return pages.take(self._preference.take(pages).argsort(kind="stable"))


def candidates_in(snapshot: Snapshot) -> Candidates | None:
    """None if no page has the marks of a copy. It is not for a view."""
    if any(len(segment.translations.page) for segment in snapshot.segments):
        from scova.search.copies.translations import TranslationLinks

        return Candidates(snapshot, TranslationLinks(snapshot.segments))
    return Candidates(snapshot, None) if any(segment.copy_keys.has_marks for segment in snapshot.segments) else None


def _is_shared(keys: Keys) -> Mask:
    numbers, _ = intern_keys(keys)
    return np.bincount(numbers).take(numbers) > 1


class _Grouping:
    def __init__(self, keys: CopyKeys, pages: Ints) -> None:
        self._keys, self._pages, self._form = keys, pages, keys.form
        self._leader = np.arange(len(keys.page))

    def leaders(self) -> Ints:
        """The best copy of each page."""
        keys, pages = self._keys, self._pages
        self._join(pages, keys.page, self._is_other_form)
        self._join(originals := self._leading(pages), mix(keys.in_any_version ^ keys.name), self._is_version)
        in_manual = self._in_manual(originals)
        # A bare number is a version only in a manual.
        is_unproven = keys.is_doubtful & ~in_manual
        parted = originals[is_unproven.take(originals) | is_unproven.take(self._leader.take(originals))]
        self._leader[parted] = parted
        # There a page also keeps its copies when much is rewritten, or a number in its heading changes.
        revised = self._leading(pages[in_manual.take(pages)])
        self._join(revised, mix(keys.in_any_version ^ keys.bare_name), self._is_revised)
        self._join(self._leading(pages[keys.text.take(pages) != 0]), keys.text, self._is_in_other_version)
        leaders = self._leader.take(pages)
        while ((further := self._leader.take(leaders)) != leaders).any():
            leaders = further
        return leaders

    def _leading(self, pages: Ints) -> Ints:
        return pages[self._leader.take(pages) == pages]

    def _join(self, pages: Ints, key: Keys, is_copy: Callable[[Ints, Ints], Mask]) -> None:
        for _ in range(_ROUNDS):
            numbers, firsts = intern_keys(key.take(pages))
            leaders = pages.take(firsts.take(numbers))
            follows = pages != leaders
            pages, leaders = pages[follows], leaders[follows]
            if not len(pages):
                return
            joins = is_copy(pages, leaders)
            self._leader[pages[joins]] = leaders[joins]
            pages = pages[~joins]

    def _in_manual(self, originals: Ints) -> Mask:
        """For every page: has it no version, or one in which enough of the `originals` have a copy?"""
        root, leaders = self._keys.root, self._leader.take(originals)
        folder, firsts = intern_keys(root)
        with_copy = originals[np.bincount(leaders).take(leaders) > 1]
        return (np.bincount(folder.take(with_copy), minlength=len(firsts)) >= MANUAL_PAGES).take(folder) | (root == 0)

    def _is_other_form(self, pages: Ints, leaders: Ints) -> Mask:
        form, name = self._form.take(pages), self._keys.name
        needed = np.array([np.inf, NEARLY_SAME, TEXT_ALIKE, SOURCE_ALIKE]).take(form)
        needed[(form == CopyForm.PRINT_VIEW) & (name.take(pages) == name.take(leaders))] = ALIKE
        return (self._form.take(leaders) < CopyForm.TEXT) & (self._likeness(pages, leaders) >= needed)

    def _is_version(self, pages: Ints, leaders: Ints) -> Mask:
        is_doubtful = self._keys.is_doubtful.take(pages) | self._keys.is_doubtful.take(leaders)
        is_alike = self._likeness(pages, leaders) >= np.where(is_doubtful, NEARLY_SAME, ALIKE)
        return is_alike & self._is_in_other_version(pages, leaders)

    def _is_revised(self, pages: Ints, leaders: Ints) -> Mask:
        is_same_name = self._keys.name.take(pages) == self._keys.name.take(leaders)
        is_alike = self._likeness(pages, leaders) >= np.where(is_same_name, REWRITTEN, NEARLY_SAME)
        return is_alike & self._is_in_other_version(pages, leaders)

    def _is_in_other_version(self, pages: Ints, leaders: Ints) -> Mask:
        return self._keys.root.take(pages) != self._keys.root.take(leaders)

    def _likeness(self, pages: Ints, leaders: Ints) -> Floats:
        sketch = self._keys.sketch
        chunks = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(pages), _PAIRS_AT_ONCE))
        return np.concatenate([likeness(sketch.take(pages[it], 0), sketch.take(leaders[it], 0)) for it in chunks])
