"""Which section of its site is each page in?

A section is a folder that holds at least two pages besides lists, at the first depth where folders divide the source.
That depends on the other pages, and on which may be seen, so it is worked out for a snapshot and not stored.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from scova.columns.strings import Labels, Strings
from scova.columns.types import Ints, Mask
from scova.fields.values import as_label
from scova.index.reader.all_segments import join_labels
from scova.index.segment import Segment

# A page that has a folder to itself, as `/my-post/` has, is no section.
_MIN_PAGES = 2
# A lone folder with this share of the pages is the site itself, as `/en/` or `/docs/` may be.
_WHOLE_SITE_SHARE = 0.8
_MAX_DEPTH = 12
_SLASHES_BEFORE_PATH = 2
# A blog files its posts by year, and years have their own facet.
_YEAR = re.compile(r"(?:19|20)\d\d")


def sections_of(segments: Sequence[Segment], counted: Mask) -> Labels:
    """For the pages of one source's segments, dead ones included; empty where a page is in none.

    `counted` says of every page of the snapshot whether it counts towards its folder's size.
    """
    counted = counted[segments[0].base : segments[-1].base + len(segments[-1])]
    paths = [_Paths(segment) for segment in segments]
    for depth in range(_MAX_DEPTH):
        folders = join_labels([it.folders_at(depth) for it in paths])
        sizes = np.bincount(folders.codes[counted], minlength=len(folders.names))
        large = [code for code in np.flatnonzero(sizes >= _MIN_PAGES).tolist() if folders.names[code]]
        sections = [code for code in large if not _YEAR.fullmatch(folders.names[code])]
        if len(sections) != 1 or sizes[sections[0]] < _WHOLE_SITE_SHARE * counted.sum():
            break
    renumbered = np.zeros(len(sizes), np.intp)
    renumbered[sections] = np.arange(1, len(sections) + 1)
    return Labels(renumbered.take(folders.codes), ["", *(as_label([unquote(folders.names[it])]) for it in sections)])


class _Paths:
    """The slashes in the paths of a segment's URLs. A local file's path starts at its source, so as to tell no more."""

    def __init__(self, segment: Segment) -> None:
        urls = segment.facts.url
        self._data, starts = urls.data, urls.offsets[:-1]
        self._slashes = np.append(np.flatnonzero(urls.data == ord("/")), len(urls.data))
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
