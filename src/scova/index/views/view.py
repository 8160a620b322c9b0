"""What does one person see of the index?

A view answers as a snapshot that holds nothing else, but it is made for a single query and so copies next to nothing.
All views number their pages alike and share what was worked out for those; the pages that a view lacks are gaps.
"""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from scova.columns.recent import Recent
from scova.columns.types import Mask
from scova.index.snapshot import Derived, Snapshot, SourceView, live_pages
from scova.store.manifest import Manifest
from scova.store.privacy.overlaps import closures
from scova.store.privacy.pending import remnants_in

if TYPE_CHECKING:
    from scova.index.views.audiences import Audiences, Clearance

# So that somebody who types on, or turns the page, finds the view as it was left.
_KEPT_VIEWS = 8


class View(Snapshot):
    """Its sources and segments start with the public ones. `live` marks its pages, and `seen` their audiences."""

    seen: Mask

    def __init__(self, audiences: "Audiences", groups: Collection[str], admission: "Clearance") -> None:
        common, public = audiences.common, audiences.public
        self.all_audiences, self.admission, self._groups, self.seen = audiences, admission, groups, admission.seen
        self.folder, self.files, self.generation = common.folder, common.files, common.generation
        self.visibility, self.page_count, self._common = common.visibility, common.page_count, common
        self._derived, self._views = {}, {}
        self.live: Mask = np.zeros(self.page_count, np.bool_)
        # Whether it has every public page. Some may give way to the copies in a private source.
        self.has_all_public = audiences.divided.isdisjoint(public.cached(_source_ids))
        if self.has_all_public:
            live = public.cached(live_pages)
            self.live[: public.page_count] = True if live is None else live
            own = []
        else:
            own = self._add(public.sources)
        private = self.private_sources = self._add([audiences.sources[number] for number in admission.opened])
        self.sources = (*(own or public.sources), *private)
        self.private_segments = tuple([segment for source in private for segment in source.segments])
        segments = [segment for source in own for segment in source.segments] if own else public.segments
        self.segments = (*segments, *self.private_segments)

    def _add(self, sources: Collection[SourceView]) -> list[SourceView]:
        """Mark their pages as live, and give the sources as they are seen."""
        audiences, seen = self.all_audiences, []
        for source in sources:
            is_divided, segments = source.id in audiences.divided, []
            for segment in source.segments:
                own = self.live[segment.base : segment.base + segment.page_count]
                if is_divided:
                    self.seen.take(audiences.of_pages[segment.base : segment.base + len(own)], out=own, mode="wrap")
                    segments.append(segment.narrowed(own))
                else:
                    own[:] = True if segment.live is None else segment.live
            seen.append(source.with_segments(segments) if is_divided else source)
        return seen

    @cached_property
    def manifest(self) -> Manifest:  # type: ignore[override]
        return Manifest(self.generation, tuple(source.entry for source in self.sources))

    def shared(self, factory: Callable[[Snapshot], Derived]) -> Derived:
        return self._common.cached(factory)

    def public(self) -> Snapshot:
        return self.all_audiences.public

    def only(self, source_ids: Collection[str]) -> Snapshot:
        kept = frozenset(source_ids)
        if all(source.id in kept for source in self.sources):
            return self
        if not any(source.private and source.id in kept for source in self.sources):
            return self.public().only(kept)
        audiences = self.all_audiences.only(kept)
        return View(audiences, self._groups, audiences.admit(self._groups))

    def for_groups(self, groups: Collection[str]) -> Snapshot:
        raise TypeError("a view is somebody's already; ask the whole snapshot")


class Views:
    """Get it with `snapshot.cached(Views)`, of a whole snapshot that has a source for groups."""

    def __init__(self, snapshot: Snapshot) -> None:
        from scova.index.views.audiences import Audiences

        entries = snapshot.manifest.sources
        closed = closures([*entries, *remnants_in(snapshot.visibility.published.pending, entries)])
        self._audiences = Audiences(snapshot.public(), [it for it in entries if it.is_for_groups], closed)
        self._recent: Recent[View] = Recent(_KEPT_VIEWS)

    def for_groups(self, groups: Collection[str]) -> Snapshot:
        """People who may see the same get the same view."""
        admission = self._audiences.admit(groups)
        if not admission.opened:
            return self._audiences.public
        key = admission.opened, admission.seen.tobytes()
        return self._recent.get(key) or self._recent.add(key, View(self._audiences, groups, admission), 1)


def _source_ids(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(source.id for source in snapshot.sources)
