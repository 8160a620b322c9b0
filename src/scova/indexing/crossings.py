"""What do a source's other segments say of this one's pages, and where are the pages that its teasers present?

One pass over all segments answers that for every segment that is to be weighed, and leaves each answer in files of its
own. So the work grows with the number of links, and not with the square of the number of segments.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scova.columns.files import map_columns
from scova.columns.spans import group
from scova.columns.types import Ints, Keys, Mask
from scova.index.list_pages import ListedPages, Quotes, are_repeated
from scova.index.parsed.link_text import LINK_ROW, LinkRows, links_to
from scova.index.segment import open_live
from scova.index.stored.body import StoredBody
from scova.indexing.reading import SPOOL_NAME
from scova.store.manifest import SegmentEntry

# 32 MB.
_ROWS_AT_ONCE = 2_000_000
_LISTED_ROW = np.dtype([("body", "S48"), ("page", "<i4")])


def crossings_folder(folder: Path) -> Path:
    return folder / SPOOL_NAME / "crossings"


def gather(folder: Path, due: Sequence[SegmentEntry], segments: Sequence[SegmentEntry]) -> None:
    """`due` are among `segments`. The crossings' folder must be there, and empty."""
    inboxes = _Inboxes(folder, due)
    listed = ListedPages(_body(folder, segment).teasers.value for segment in due)
    for number, segment in enumerate(segments):
        body = _body(folder, segment)
        inboxes.deliver(segment, body)
        listed.look_in(number, body.facts, live_rows(folder, segment))
    inboxes.flush()
    names = np.array([segment.body for segment in segments], _LISTED_ROW["body"])
    for segment in due:
        numbers, pages = listed.of(_body(folder, segment).teasers.value)
        rows = np.empty(len(pages), _LISTED_ROW)
        rows["body"], rows["page"] = names[numbers], pages
        rows.tofile(_path(folder, segment, "listed"))


def links_from_others(folder: Path, segment: SegmentEntry) -> LinkRows:
    """After `gather`."""
    path = _path(folder, segment, "links")
    return np.fromfile(path, LINK_ROW) if path.exists() else np.empty(0, LINK_ROW)


def are_repeated_anywhere(folder: Path, segment: SegmentEntry, quotes: Quotes) -> Mask:
    """After `gather`. It opens only the segments that have a quoted page."""
    listed = np.fromfile(_path(folder, segment, "listed"), _LISTED_ROW)
    names, numbers = np.unique(listed["body"], return_inverse=True)
    return are_repeated(
        quotes, numbers, listed["page"], lambda at: map_columns(folder / names[at].decode(), StoredBody)
    )


def live_rows(folder: Path, segment: SegmentEntry) -> Ints:
    """The pages that links and teasers can lead to."""
    if segment.is_isolated:
        return np.empty(0, np.intp)
    live = open_live(folder, segment)
    return np.arange(segment.pages) if live is None else np.flatnonzero(live)


class _Inboxes:
    """A file for each due segment, to which the words of links from other segments are added."""

    def __init__(self, folder: Path, due: Sequence[SegmentEntry]) -> None:
        self._paths = [_path(folder, segment, "links") for segment in due]
        self._numbers = {segment.body: number for number, segment in enumerate(due)}
        pages = [live_rows(folder, segment).astype(np.int32) for segment in due]
        keys: Keys = np.concatenate([_body(folder, it).facts.url_key[own] for it, own in zip(due, pages, strict=True)])
        order = keys.argsort()
        self._keys, self._page = keys[order], np.concatenate(pages)[order]
        self._owner = np.repeat(np.arange(len(due), dtype=np.int32), [len(own) for own in pages])[order]
        self._waiting: list[LinkRows] = []

    def deliver(self, segment: SegmentEntry, body: StoredBody) -> None:
        own = self._numbers.get(segment.body, -1)
        self._waiting.append(links_to(self._keys, body.link_text.value, lambda places: self._owner[places] != own))
        if sum(map(len, self._waiting)) >= _ROWS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        rows, self._waiting = np.concatenate([np.empty(0, LINK_ROW), *self._waiting]), []
        order, offsets = group(self._owner[rows["page"]], len(self._paths))
        rows["page"] = self._page[rows["page"]]
        for number in np.flatnonzero(np.diff(offsets)).tolist():
            with self._paths[number].open("ab") as inbox:
                inbox.write(rows.take(order[offsets[number] : offsets[number + 1]]).data)


def _body(folder: Path, segment: SegmentEntry) -> StoredBody:
    return map_columns(folder / segment.body, StoredBody)


def _path(folder: Path, segment: SegmentEntry, kind: str) -> Path:
    return crossings_folder(folder) / f"{segment.body}.{kind}"
