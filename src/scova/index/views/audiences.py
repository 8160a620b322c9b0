"""Which pages and file names do the same people see, and which of those does one person?

An *audience* is a number for the pages that are always seen together: all public ones, those of a private source, or
those with the same permissions. A person's groups decide each audience once, however many pages it has.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from scova.columns.recent import Recent
from scova.columns.types import Ints, Mask
from scova.index.snapshot import Snapshot, SourceView
from scova.index.views.permissions import NO_PERMISSIONS, Conditions, Permissions
from scova.index.visibility import SourcePart, parts_of
from scova.store.manifest import Manifest, SourceEntry
from scova.store.privacy.access_rules import mapping_of
from scova.store.privacy.overlaps import ClosedPlace

NOBODY, VISITORS = 0, 1
_KEPT_SELECTIONS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Clearance:
    """What one person is let in to: the private sources, by their numbers in `Audiences.sources`, and the audiences."""

    opened: tuple[int, ...]
    seen: Mask


@dataclass(frozen=True, eq=False, repr=False)
class _Copies:
    """The audiences from `first` on are these `others`, but for those who see the `winner`'s copy of the pages."""

    winner: int
    first: int
    others: Ints


class Audiences:
    """`common` numbers the pages of every view. It starts with those of `public`, which keep their numbers."""

    def __init__(self, public: Snapshot, private: Sequence[SourceEntry], closed: dict[str, ClosedPlace]) -> None:
        manifest = Manifest(public.generation, (*public.manifest.sources, *private))
        self.public, self._private, self._closed = public, private, closed
        self.common = Snapshot(public.visibility.published, manifest, closed, after=public)
        self.sources = self.common.sources
        self.of_pages = self.common.audiences = np.zeros(self.common.page_count, np.intp)
        # The sources of which not everybody who is let in sees the same.
        self.divided: set[str] = set()
        self._numbers = {source.id: number for number, source in enumerate(self.sources)}
        self._by_group, self._ungated = defaultdict[str, list[int]](list), list[int]()
        self._firsts: list[int] = []
        self._conditions: dict[int, Conditions] = {}
        self._conditions_of_names: dict[str, Ints] = {}
        self._copies: list[_Copies] = []
        self._copied_names: dict[str, list[tuple[int, Mask]]] = {}
        self._selections: Recent[Audiences] = Recent(_KEPT_SELECTIONS)
        self.count = VISITORS + 1
        for number, source in enumerate(self.sources):
            self._add(number, source)
        for source in self.sources:
            self._set_copies_apart(source)
        self.common.visibility.forget_keys()
        self.common.audience_count = self.count

    def admit(self, groups: Collection[str]) -> Clearance:
        seen, opened = np.zeros(self.count, np.bool_), []
        seen[VISITORS] = True
        for number in sorted({it for group in groups for it in self._by_group.get(group, ())}.union(self._ungated)):
            first = self._firsts[number]
            if conditions := self._conditions.get(number):
                met = seen[first : first + len(conditions)] = conditions.met_by(groups)
                if not met.any():
                    continue
            else:
                seen[first] = True
            opened.append(number)
        for copies in self._copies:
            if copies.winner not in opened:
                seen[copies.first : copies.first + len(copies.others)] = seen.take(copies.others)
        return Clearance(tuple(opened), seen)

    def only(self, source_ids: frozenset[str]) -> "Audiences":
        """Those of an index that never held any other source."""
        if known := self._selections.get(source_ids):
            return known
        private = [entry for entry in self._private if entry.id in source_ids]
        return self._selections.add(source_ids, Audiences(self.public.only(source_ids), private, self._closed), 1)

    def shown_names(self, part: SourcePart, admission: Clearance) -> Mask | None:
        """The entries of a name table that the person may see in a folder."""
        shown, number = self.common.visibility.shown(part), self._numbers[part.source.id]
        if number not in self._conditions:
            return shown
        if (audiences := self._conditions_of_names.get(part.name)) is None:
            audiences = self._conditions_of_names[part.name] = self._of_rows(number, part, shown)
        return admission.seen.take(audiences)

    def copied_names(self, part: SourcePart, admission: Clearance) -> list[Mask]:
        """The entries for which a private source that the person sees gives the hit."""
        return [copied for winner, copied in self._copied_names.get(part.name, ()) if winner in admission.opened]

    def _add(self, number: int, source: SourceView) -> None:
        entry = source.entry
        self._firsts.append(self.count if entry.private else VISITORS)
        if entry.private:
            for group in entry.groups:
                self._by_group[group].append(number)
            if entry.permissions:
                self._conditions[number] = Conditions(self._stored(source), mapping_of(entry.permissions))
                self._ungated += [] if entry.groups else [number]
                self.divided.add(entry.id)
            self.count += len(self._conditions[number]) if entry.permissions else 1
        for part, segment in zip(parts_of(entry, names=False), source.segments, strict=True):
            self.of_pages[segment.base : segment.base + len(segment)] = self._of_rows(
                number, part, segment.live, len(segment)
            )

    def _stored(self, source: SourceView) -> Permissions:
        name = source.entry.permissions_file
        return self.common.files[source.folder / name] if name else NO_PERMISSIONS

    def _of_rows(self, number: int, part: SourcePart, shown: Mask | None, count: int = 0) -> Ints:
        audiences: Ints
        if number in self._conditions:
            rows = self.common.visibility.rows(part)
            audiences = self._conditions[number].of_rows(rows) + self._firsts[number]
        else:
            audiences = np.full(count, self._firsts[number])
        return audiences if shown is None else audiences * shown

    def _set_copies_apart(self, source: SourceView) -> None:
        """Whether a row gives way to a private source's copy of it depends on who looks."""
        visibility, entry = self.common.visibility, source.entry
        for winner in (it for it in visibility.winners(entry) if it.private):
            for part in parts_of(entry, names=True):
                if (copied := visibility.copies(part, winner)).any():
                    self._copied_names.setdefault(part.name, []).append((self._numbers[winner.id], copied))
                    self.divided.add(entry.id)
            for part, segment in zip(parts_of(entry, names=False), source.segments, strict=True):
                if len(pages := np.flatnonzero(visibility.copies(part, winner)) + segment.base):
                    others, own = np.unique(self.of_pages.take(pages), return_inverse=True)
                    self._copies.append(_Copies(self._numbers[winner.id], self.count, others))
                    self.of_pages[pages] = own + self.count
                    self.count += len(others)
                    self.divided.add(entry.id)
