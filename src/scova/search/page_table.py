"""What do filters, facets and orders know of every page of a snapshot?

Rows are snapshot-wide page numbers, dead pages included. A column is joined from the segments when first asked for.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from operator import methodcaller
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from scova.columns.strings import Labels
from scova.columns.types import Ints, Mask
from scova.fields.field import Holds
from scova.fields.filters import SiteFilter
from scova.fields.table import FIELD_NAMED
from scova.index.parsed.facts import NO_NUMBER
from scova.index.reader.all_segments import AllSegments, join_labels
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot
from scova.query.addresses import containing, is_on_host
from scova.search.fields.columns import Column, LabelColumn, LabelsColumn, NumberColumn, at_rows
from scova.search.fields.site_sections import SiteSections
from scova.store.manifest import SourceEntry
from scova.text.fold import fold_text


class PageTable:
    """Get it with `snapshot.cached(PageTable)`. It is a `Filtered`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._stored, self._live = snapshot.shared(_StoredPages), snapshot.cached(AllSegments).live
        self.sources: Sequence[SourceEntry] = [source.entry for source in snapshot.sources]
        self.columns: Mapping[str, Column] = _Columns(self._stored, snapshot.seen)

    def on_host(self, site: SiteFilter, rows: Ints | None) -> Mask:
        origins = self._stored.origins
        is_wanted = np.array([is_on_host(origin, site) for origin in origins.names], bool)
        return is_wanted.take(at_rows(origins.codes, rows))

    def address_holds(self, pattern: str, whole_url: bool, rows: Ints | None) -> Mask:
        return _each(self._stored.addresses if whole_url else self._stored.paths, containing(pattern), rows)

    def path_starts(self, path: str, rows: Ints | None) -> Mask:
        return _each(self._stored.paths, methodcaller("startswith", path), rows)

    @property
    def by_url(self) -> "PagesByUrl":
        return PagesByUrl(*self._stored.by_url, self._live)


class PagesByUrl(Mapping[str, int]):
    """The live pages. `earlier` leads from a page to another with its URL, which some see in its place."""

    def __init__(self, last: dict[str, int], earlier: dict[int, int], live: Mask | None) -> None:
        self._last, self._earlier, self._live = last, earlier, live

    def __getitem__(self, url: str) -> int:
        page = self._last[url]
        while self._live is not None and not self._live[page]:
            page = self._earlier[page]
        return page

    def __iter__(self) -> Iterator[str]:
        return (url for url in self._last if url in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _Columns(dict[str, Column]):
    def __init__(self, stored: "_StoredPages", seen: Mask | None) -> None:
        self._stored, self._seen = stored, seen

    def __missing__(self, field: str) -> Column:
        stored = self._stored
        return self.setdefault(
            field, stored.sections().column(self._seen) if field == "site_section" else stored.column(field)
        )


class _StoredPages:
    """What does not depend on who looks."""

    def __init__(self, shared: Snapshot) -> None:
        self._segments, self._index = shared.segments, shared.cached(AllSegments)
        self.sections = cache(partial(SiteSections, self._index, shared.audiences))
        self._columns: dict[str, Column] = {}

    def column(self, field: str) -> Column:
        return self._columns.get(field) or self._columns.setdefault(field, self._join(field))

    @cached_property
    def by_url(self) -> tuple[dict[str, int], dict[int, int]]:
        """As `PagesByUrl` takes them."""
        urls, pages = (
            [url for segment in self._segments for url in segment.facts.url.tolist()],
            self._index.all_pages.tolist(),
        )
        last, earlier = {urls[page]: page for page in pages}, dict[int, int]()
        for page in pages if len(last) < len(pages) else ():
            if page != (known := last[urls[page]]):
                if known in earlier:
                    earlier[page] = earlier[known]
                earlier[known] = page
        return last, earlier

    @cached_property
    def addresses(self) -> list[str]:
        """The decoded and folded URL. That of a local file is its path within the source, so as to tell no more."""
        return [address for segment in self._segments for address in _addresses_in(segment)]

    @cached_property
    def origins(self) -> Labels:
        return Labels.of(address[: _path_start(address)] for address in self.addresses)

    @cached_property
    def paths(self) -> list[str]:
        return [address[_path_start(address) :].partition("?")[0] for address in self.addresses]

    def _join(self, field: str) -> Column:
        holds = FIELD_NAMED[field].holds if field in FIELD_NAMED else Holds.LABELS
        facts = [segment.facts for segment in self._segments]
        if holds is Holds.LABELS:
            return LabelsColumn(join_labels(self._lists(field)))
        if field == "source":
            labels = join_labels([Labels(np.zeros(len(it), np.int32), [it.source.id]) for it in self._segments])
        elif holds is Holds.LABEL:
            labels = join_labels([it.labels[field] for it in facts])
        elif holds is Holds.TEXT:
            labels = Labels.of(text for it in facts for text in it.texts[field].tolist())
        else:
            values = np.concatenate([np.empty(0, np.int64), *(it.numbers[field] for it in facts)])
            return _Times(values, NO_NUMBER) if holds is Holds.TIME else NumberColumn(values, NO_NUMBER)
        return LabelColumn(labels.codes, labels.names)

    def _lists(self, field: str) -> list[Labels]:
        # Only some sources may have one of the owner's fields.
        return [it.facts.labels.get(field) or Labels(np.zeros(len(it), np.int32), [""]) for it in self._segments]


class _Times(NumberColumn):
    def counts(self, rows: Ints) -> dict[str, int]:
        return self._years.counts(rows)

    @cached_property
    def _years(self) -> LabelColumn:
        seconds = at_rows(self.values, None)
        years = seconds.astype("datetime64[s]").astype("datetime64[Y]").astype(np.int64) + 1970
        distinct, codes = np.unique(np.where(seconds == NO_NUMBER, 0, years), return_inverse=True)
        return LabelColumn(codes, [str(year) if year else "" for year in distinct.tolist()])


def _each(texts: Sequence[str], test: Callable[[str], object], rows: Ints | None) -> Mask:
    chosen = texts if rows is None else map(texts.__getitem__, rows.tolist())
    return np.fromiter(map(test, chosen), bool, len(texts if rows is None else rows))


def _addresses_in(segment: Segment) -> list[str]:
    addresses = [unquote(url) for url in segment.facts.url.tolist()]
    if segment.source.is_local_folder:
        root = unquote(Path(segment.source.location).as_uri()).rstrip("/")
        addresses = [address.removeprefix(root) for address in addresses]
    return [fold_text(address) for address in addresses]


def _path_start(address: str) -> int:
    return 0 if address.startswith("/") else address.find("/", address.find("//") + 2)
