"""What becomes of the old entries that a new listing lacks: are they withheld, kept or dropped?"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property

from scova.sources.job import Job
from scova.sources.policy import decisions, losses
from scova.sources.trees.file_tree import Gap
from scova.sources.trees.names.intake import Intake
from scova.sources.trees.names.missing import INCOMPLETE, Missing, missing_from, moved_shares, paths_in, split_path
from scova.store.catalogs.entry_columns import Entries, readable

_NOUN = "files and folders"


@dataclass
class Settling:
    """Judges a whole new listing, which `intake` holds and has narrowed. `gaps` are the folders that it lacks.

    `closed_among` says which of some folders that list as empty are closed, where only the listing itself can tell.
    """

    job: Job
    intake: Intake
    gaps: Mapping[bytes, Gap]
    closed_among: Callable[[Set[bytes]], Set[bytes]] = lambda folders: set()

    def __post_init__(self) -> None:
        self._filled = self.intake.writer.filled_folders()
        self._shown = self._counts(self.intake.old_entries())
        self._withheld = self._counts(self.intake.old_entries(withheld=True))
        self.closed = {path for path, gap in self.gaps.items() if decisions.is_closed(gap.reason)}

    @cached_property
    def emptied(self) -> set[bytes]:
        """The folders that are still listed, but have lost all that they held."""
        roots = (self._shown.keys() | self._withheld.keys()) - self.gaps.keys()
        listed = paths_in(self.intake.writer.added(), {split_path(root)[0] for root in roots}) if roots else ()
        return roots.intersection(listed)

    def run(self, cut: str | None = None) -> None:
        """Add to the intake what must stay. `cut` says how the listing shows that it is cut short."""
        if not (self.intake.old.count or self.intake.old.withheld):
            return
        before, new_count = self.intake.old.count, self.intake.writer.count()
        vanished = [count for root, count in self._shown.items() if root not in self.gaps]
        has_shrunk = decisions.has_mostly_vanished(before - new_count, before, 0)
        if (
            cut
            or has_shrunk
            or self._withheld
            or decisions.is_large_folder_emptied(max(vanished, default=0), before, 0)
        ):
            self.closed |= self.closed_among(self.emptied) if self.emptied else set()
        if has_shrunk:
            before = self.intake.count_old_allowed()

        unread = self.gaps.keys() - self.closed
        emptied = set() if cut else self._emptied_large(before)
        kept = {root for root in sorted(emptied) if self._keeps_emptied(root)}
        kept |= unread if self._keeps_unread(unread, before) else set()
        if cut:
            keeps_all = self.job.alarms.outage("cut", cut, "fetch the listing again")
        else:
            gone = before - new_count - _total(self._shown, self.gaps.keys() | self.closed | emptied)
            keeps_all = losses.keeps_vanished(self.job.alarms, gone, before, 0, _NOUN)

        stores_closed = self._stores_closed()
        for part in self._missing(self.intake.old_entries(withheld=True)) if self._withheld else ():
            roots = set(part.roots) if keeps_all else kept
            roots = roots | self.closed if stores_closed else roots - self.closed
            self.intake.writer.withhold(part.entries.where(part.is_under(roots)))
        if stores_closed and _total(self._shown, self.closed):
            for part in self._missing(self.intake.old_entries()):
                self.intake.writer.withhold(part.entries.where(part.is_under(self.closed)))
        if keeps_all:
            self.intake.go_back(outside=self.closed)
        elif _total(self._shown, kept):
            for part in self._missing(self.intake.old_entries()):
                self.intake.keep_old(part.entries.where(part.is_under(kept)))

    def _stores_closed(self) -> bool:
        counts = self._shown + self._withheld
        count, before = _total(counts, self.closed), self.intake.old.count + self.intake.old.withheld
        if not count:
            return False
        largest = max(sorted(self.closed), key=counts.__getitem__)
        where = self._name(largest) + (f" ({self.gaps[largest].detail})" if largest in self.gaps else "")
        return losses.stores_closed(self.job.alarms, count, before, _NOUN, where)

    def _emptied_large(self, before: int) -> set[bytes]:
        def is_large(root: bytes, moved_share: float = 0) -> bool:
            return decisions.is_large_folder_emptied(self._shown[root], before, round(moved_share * self._shown[root]))

        large = {root for root in self._shown.keys() - self.gaps.keys() - self.closed if is_large(root)}
        if not (large := large and large & self.emptied):
            return set()
        old = self.intake.old_entries
        shares = moved_shares(large, self._missing(old()), old(), self.intake.writer.added())
        return {root for root in large if is_large(root, shares[root])}

    def _keeps_emptied(self, root: bytes) -> bool:
        return losses.keeps_emptied(self.job.alarms, self._name(root), self._shown[root], _NOUN)

    def _keeps_unread(self, unread: Set[bytes], before: int) -> bool:
        if not (count := _total(self._shown, unread)):
            return True
        largest = max(sorted(unread), key=self._shown.__getitem__)
        is_cut = any(self.gaps[root].reason == INCOMPLETE and self._shown[root] for root in unread)
        why = f"{self._name(largest)}: {self.gaps[largest].detail}"
        return losses.keeps_unread(self.job.alarms, count, before, _NOUN, why, is_cut=is_cut)

    def _missing(self, chunks: Iterable[Entries]) -> Iterator[Missing]:
        """Without those that the owner's settings now leave out."""
        for entries in chunks:
            part = missing_from(entries, self._filled, self.gaps)
            if len(part.entries):
                yield part.where(self.intake.allows_old(part.entries))

    def _counts(self, chunks: Iterable[Entries]) -> Counter[bytes]:
        counts = Counter[bytes]()
        for part in self._missing(chunks):
            counts.update(part.counts())
        return counts

    def _name(self, folder: bytes) -> str:
        return "/" + readable(folder, self.intake.old.codec)


def _total(counts: Counter[bytes], roots: Iterable[bytes]) -> int:
    return sum(counts[root] for root in roots)
