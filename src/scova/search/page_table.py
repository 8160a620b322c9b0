"""What do filters and facets know of every page of a snapshot?

Rows are snapshot-wide page numbers, dead pages included. A column is joined from the segments when first asked for.
"""

from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from scova.columns.strings import Labels
from scova.columns.types import Ints, Mask
from scova.index.reader.all_segments import join_labels
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot
from scova.text.fold import fold_text


class PageTable:
    """Get it with `snapshot.cached(PageTable)`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._segments = snapshot.segments

    @cached_property
    def live(self) -> Mask:
        masks = [np.ones(len(s), bool) if s.live is None else s.live for s in self._segments]
        return np.concatenate([np.empty(0, bool), *masks])

    @cached_property
    def source(self) -> Labels:
        return join_labels([Labels(np.zeros(len(s), np.int32), [s.source.id]) for s in self._segments])

    @cached_property
    def kind(self) -> Labels:
        return join_labels([segment.facts.kind for segment in self._segments])

    @cached_property
    def type(self) -> Labels:
        return join_labels([segment.facts.type for segment in self._segments])

    @cached_property
    def language(self) -> Labels:
        return join_labels([segment.facts.language for segment in self._segments])

    @cached_property
    def size(self) -> Ints:
        return np.concatenate([np.empty(0, np.int64), *(segment.facts.size for segment in self._segments)])

    @cached_property
    def modified(self) -> Ints:
        return np.concatenate([np.empty(0, np.int64), *(segment.facts.modified for segment in self._segments)])

    @cached_property
    def year(self) -> Labels:
        years = self.modified.astype("datetime64[s]").astype("datetime64[Y]").astype(np.int64) + 1970
        distinct, codes = np.unique(np.where(self.modified == 0, 0, years), return_inverse=True)
        return Labels(codes, [str(year) if year else "" for year in distinct.tolist()])

    @cached_property
    def by_url(self) -> dict[str, int]:
        """The live pages."""
        urls = [url for segment in self._segments for url in segment.facts.url.tolist()]
        return {urls[page]: page for page in np.flatnonzero(self.live).tolist()}

    @cached_property
    def address(self) -> list[str]:
        """The decoded and folded URL. That of a local file is its path within the source, so as to tell no more."""
        return [address for segment in self._segments for address in _addresses(segment)]

    @cached_property
    def origin(self) -> Labels:
        return Labels.of(address[: _path_start(address)] for address in self.address)

    @cached_property
    def path(self) -> list[str]:
        return [address[_path_start(address) :].partition("?")[0] for address in self.address]


def _addresses(segment: Segment) -> list[str]:
    addresses = [unquote(url) for url in segment.facts.url.tolist()]
    if segment.source.kind == "folder":
        root = unquote(Path(segment.source.location).as_uri()).rstrip("/")
        addresses = [address.removeprefix(root) for address in addresses]
    return [fold_text(address) for address in addresses]


def _path_start(address: str) -> int:
    return 0 if address.startswith("/") else address.find("/", address.find("//") + 2)
