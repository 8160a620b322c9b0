"""Which section of its site is each page in?

A section is a folder that holds at least two pages besides lists, at the first depth where folders divide the source.
That depends on the other pages, and on which may be seen, so it is worked out for a snapshot and not stored.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from scova.columns.recent import Recent
from scova.columns.strings import Labels, Strings
from scova.columns.types import Ints, Mask
from scova.fields.values import as_label
from scova.index.reader.all_segments import AllSegments, join_labels
from scova.index.segment import Segment
from scova.index.views.tally import Tally
from scova.search.fields.columns import Column, LabelsColumn, Passes, at_rows

# A page that has a folder to itself, as `/my-post/` has, is no section.
_MIN_PAGES = 2
# A lone folder with this share of the pages is the site itself, as `/en/` or `/docs/` may be.
_WHOLE_SITE_SHARE = 0.8
_MAX_DEPTH = 12
_KEPT_COLUMNS = 3
_SLASHES_BEFORE_PATH = 2
# A blog files its posts by year, and years have their own facet.
_YEAR = re.compile(r"(?:19|20)\d\d")


class SiteSections:
    """For the pages of a snapshot, or for those that views share, which have `audiences`."""

    def __init__(self, index: AllSegments, audiences: Ints | None) -> None:
        # A blog's /tag/ and /page/ hold only lists of pages that are elsewhere.
        counted = ~index.is_list if index.live is None else index.live & ~index.is_list
        by_source = groupby(index.segments, lambda segment: segment.source.id)
        self._sources = [_SourceFolders(list(segments), audiences, counted) for _, segments in by_source]
        self._divided = [it for it in self._sources if it.is_divided]
        self._columns: Recent[_FolderColumn] = Recent(_KEPT_COLUMNS)

    def column(self, seen: Mask | None) -> Column:
        chosen = [source.sections(seen) for source in self._divided]
        depths = tuple([folders.depth for folders, _ in chosen])
        column = self._columns.get(depths) or self._columns.add(depths, self._join([it for it, _ in chosen]), 1)
        return ViewSections(column, [is_section for _, is_section in chosen]) if chosen else column.of_pages

    def _join(self, divided: list["_Folders"]) -> "_FolderColumn":
        """The folders of divided sources come last, each under a code of its own, whether or not it is a section."""
        fixed = [Labels(np.zeros(it.size, np.intp), [""]) if it.is_divided else it.labels() for it in self._sources]
        labels = join_labels([Labels(np.empty(0, np.intp), [""]), *fixed])
        first_divided = len(names := labels.names)
        for source, folders in zip(self._divided, divided, strict=True):
            labels.codes[source.first : source.first + source.size] = folders.codes + len(names)
            names += folders.labels
        return _FolderColumn(labels, first_divided)


class ViewSections(Column):
    """Where a source is divided, which of its folders are sections depends on the pages that are seen."""

    def __init__(self, folders: "_FolderColumn", are_sections: list[Mask]) -> None:
        self._codes, self._by_folder = folders.codes, folders.of_folders
        self._section = folders.first_alike.copy()
        self._section[folders.first_divided :] *= np.concatenate(are_sections)

    @property
    def lists(self) -> "ViewSections":
        return self

    def take(self, rows: Ints | None) -> Ints:
        """The code of each row's section."""
        return self._section.take(at_rows(self._codes, rows))

    def among(self, labels: frozenset[str], rows: Ints | None) -> Passes:
        return self._by_folder.among(labels, self.take(rows))

    def counts(self, rows: Ints) -> dict[str, int]:
        return self._by_folder.counts(self.take(rows))


class _FolderColumn:
    def __init__(self, labels: Labels, first_divided: int) -> None:
        self.codes, self._names, self.first_divided = labels.codes, labels.names, first_divided
        firsts: dict[str, int] = {}
        self.first_alike = np.array([firsts.setdefault(name, code) for code, name in enumerate(labels.names)])

    @cached_property
    def of_pages(self) -> LabelsColumn:
        return LabelsColumn(Labels(self.codes, self._names))

    @cached_property
    def of_folders(self) -> LabelsColumn:
        return LabelsColumn(Labels(np.arange(len(self._names)), self._names))


class _Folders:
    """Those of a source at one depth that could be sections. Code 0 is for the pages that are in none of them."""

    def __init__(self, depth: int, folders: Labels, tally: Callable[[Ints, int], Tally]) -> None:
        sizes = np.bincount(folders.codes, minlength=len(folders.names))
        names = {code: folders.names[code] for code in np.flatnonzero(sizes >= _MIN_PAGES).tolist()}
        kept = [code for code, name in names.items() if name and not _YEAR.fullmatch(name)]
        renumbered = np.zeros(len(sizes), np.intp)
        renumbered[kept] = np.arange(1, len(kept) + 1)
        self.depth, self.codes = depth, renumbered.take(folders.codes)
        self.labels = ["", *(as_label([unquote(names[code])]) for code in kept)]
        self.tally = tally(self.codes, len(self.labels))


class _SourceFolders:
    def __init__(self, segments: Sequence[Segment], audiences: Ints | None, counted: Mask) -> None:
        self._segments, self.first, self.size = segments, segments[0].base, sum(map(len, segments))
        own = slice(self.first, self.first + self.size)
        audiences, counted = None if audiences is None else audiences[own], counted[own]
        # Whether some see only a part of its pages.
        self.is_divided = audiences is not None and len(np.unique(audiences[audiences > 0])) > 1
        self._tally = partial(Tally, audiences if self.is_divided else None, counted)
        self._depths: list[_Folders] = []

    def sections(self, seen: Mask | None) -> tuple[_Folders, Mask]:
        """The folders at the depth that divides it, and which of them are sections."""
        for depth in range(_MAX_DEPTH):
            if depth == len(self._depths):
                folders = join_labels([_Paths(it).folders_at(depth) for it in self._segments])
                self._depths[depth:] = [_Folders(depth, folders, self._tally)]
            sizes = self._depths[depth].tally.of(seen)
            is_section = sizes >= _MIN_PAGES
            is_section[0] = False
            if len(sections := is_section.nonzero()[0]) != 1 or sizes[sections[0]] < _WHOLE_SITE_SHARE * sizes.sum():
                break
        return self._depths[depth], is_section

    def labels(self) -> Labels:
        """For a source that is not divided."""
        folders, is_section = self.sections(None)
        self._depths = []
        return Labels(
            folders.codes, [label * bool(kept) for label, kept in zip(folders.labels, is_section, strict=True)]
        )


class _Paths:
    """The slashes in the paths of a segment's URLs. A local file's path starts at its source, so as to tell no more."""

    def __init__(self, segment: Segment) -> None:
        urls = segment.facts.url
        self._data, starts = urls.data, urls.offsets[:-1]
        self._slashes = np.append(np.flatnonzero(urls.data == ord("/")), [len(urls.data)])
        stops = np.flatnonzero((urls.data == ord("?")) | (urls.data == 0))
        self._ends = stops.take(stops.searchsorted(starts))
        self._first: Ints = self._slashes.searchsorted(starts) + _SLASHES_BEFORE_PATH
        if segment.source.is_local_folder:
            root = Path(segment.source.location).as_uri().rstrip("/")
            is_local = urls.data.take(starts + 1) == ord("i")  # file:, and not ftp: or http:
            self._first[is_local] += root.count("/") - _SLASHES_BEFORE_PATH

    def folders_at(self, depth: int) -> Labels:
        before, after = (self._slashes.take(self._first + depth + step, mode="clip") for step in (0, 1))
        starts = np.where(after < self._ends, before + 1, after)
        names, codes = Strings.from_spans(self._data, starts, after).distinct()
        return Labels(codes, names.tolist())
