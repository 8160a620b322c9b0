"""Which name tables does a snapshot hold, and how is one of their entries shown?"""

from functools import cache, cached_property, partial
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from scova.columns.recent import Recent
from scova.columns.strings import Strings
from scova.columns.types import Ints, Mask
from scova.index.names.substrings import Substrings
from scova.index.names.table import NO_TIME, NameTable, type_name
from scova.index.snapshot import Snapshot
from scova.index.views.view import View
from scova.index.visibility import SourcePart, Visibility, parts_of
from scova.search.boosts import Boosts, boosts_of
from scova.search.fields.columns import Column
from scova.search.results import Hit
from scova.search.retrievers.names.columns import KIND_NAMES, columns_of
from scova.search.retrievers.names.terms import Named
from scova.store.catalogs.entry_columns import UNKNOWN, EntryKind, entry_url, readable
from scova.text.fold import fold_text

_RECENT_NAMES = 400_000


class SourceTable:
    """One name table, with what is known of its source.

    `shown` marks the entries that a folder lists, and `searched` those of them that no other source gives as a hit.
    Either is None if that is all of them.
    """

    def __init__(self, part: SourcePart, table: NameTable, visibility: Visibility) -> None:
        source, self.part = part.source, part
        self.shown, self.searched = visibility.shown(part), visibility.hits(part)
        self.has_rivals = visibility.has_rivals(source)
        self.table, self.source_id = table, source.id
        self.is_crawled_folder = source.is_local_folder
        self.has_text = table.holds_pages or table.holds_documents
        # What each term finds among all the names, hidden ones too. Only views keep that, for one another.
        self.recent_terms: Recent[Named] | None = None
        self._is_local = table.base_url.startswith("file:")
        self._path_start = table.base_url.index("/", table.base_url.index("//") + 2)

    def in_view(self, view: View) -> "SourceTable":
        """For the table of a divided source."""
        other, audiences = object.__new__(SourceTable), view.all_audiences
        vars(other).update(vars(self), columns=self.columns, boosts=self.boosts, tops=self.tops)
        other.recent_terms = view.shared(_room_for_terms)
        other.shown = other.searched = audiences.shown_names(self.part, view.admission)
        kept = [~copied for copied in audiences.copied_names(self.part, view.admission)]
        if kept or self.searched is not self.shown:
            other.searched = np.logical_and.reduce([it for it in (other.shown, self.searched, *kept) if it is not None])
        return other

    @cached_property
    def columns(self) -> dict[str, Column]:
        return columns_of(self.table, self.source_id)

    @cached_property
    def boosts(self) -> Boosts | None:
        source = self.part.source
        return Boosts(source, len(self.table.name), partial(_urls, self.table)) if boosts_of(source) else None

    @cached_property
    def searched_names(self) -> Mask | None:
        """The names that some searched entry has."""
        if self.searched is None:
            return None
        marked = np.zeros(len(self.table.names), np.bool_)
        marked[self.table.name.whole()[self.searched]] = True
        return marked

    @cached_property
    def shown_base(self) -> str:
        return readable(unquote_to_bytes(self.table.base_url), self.table.codec)

    @cached_property
    def shown_path(self) -> str:
        """Of a local folder, nothing above it is told."""
        if self._is_local:
            return "/"
        return readable(unquote_to_bytes(self.table.base_url[self._path_start :]), self.table.codec)

    @cached_property
    def origin(self) -> str:
        return "" if self._is_local else fold_text(unquote(self.table.base_url[: self._path_start]))

    @cached_property
    def path(self) -> str:
        return fold_text(self.shown_path)

    @cached_property
    def tops(self) -> Substrings:
        """What every address starts with: without the origin, and with it."""
        return Substrings.of(Strings.of([self.path, self.origin + self.path]))

    def raw_path(self, entry: int) -> tuple[bytes, bytes]:
        """Its folder and its name."""
        table = self.table
        return table.spelt_folders.raw(table.folder.item(entry)), table.spelt_names.raw(table.name.item(entry))

    def hit(self, entry: int) -> Hit:
        """Its title is its name, and its snippet its path."""
        table = self.table
        folder, name = self.raw_path(entry)
        kind, size, modified = table.kind.item(entry), table.size.item(entry), table.modified.item(entry)
        is_folder = kind == EntryKind.FOLDER
        folder_url, title = entry_url(table.base_url, folder), readable(name, table.codec)
        url = entry_url(folder_url, name) + "/" * is_folder
        path = readable(folder, table.codec) + title + "/" * is_folder
        return Hit(
            url=url,
            section_url=url,
            title=title,
            snippet=self.shown_path + path,
            highlights=[],
            kind=KIND_NAMES[kind],
            size=None if size == UNKNOWN else size,
            modified=None if modified == NO_TIME else modified,
            score=0.0,
            source=self.source_id,
            type="" if is_folder else type_name(table.type_keys.item(table.type.item(table.name.item(entry)))),
            folder_url=folder_url,
            display_url=self.shown_base + path,
        )


def _urls(table: NameTable, entries: Ints) -> list[str]:
    """Unquoted. That of a folder ends in a slash."""
    base = unquote_to_bytes(table.base_url)
    folders = map(cache(table.spelt_folders.raw), table.folder.take(entries).tolist())
    names = map(table.spelt_names.raw, table.name.take(entries).tolist())
    rows = zip(folders, names, (table.kind.take(entries) == EntryKind.FOLDER.value).tolist(), strict=True)
    return [readable(base + folder + name, table.codec) + "/" * is_folder for folder, name, is_folder in rows]


def source_tables_of(snapshot: Snapshot) -> list[SourceTable]:
    """Get it with `snapshot.cached(source_tables_of)`."""
    by_source = snapshot.shared(_by_source)
    tables = [table for source in snapshot.sources for table in by_source[source.id]]
    if isinstance(snapshot, View) and (divided := snapshot.all_audiences.divided):
        return [table.in_view(snapshot) if table.source_id in divided else table for table in tables]
    return tables


def _room_for_terms(shared: Snapshot) -> Recent[Named]:
    return Recent(_RECENT_NAMES)


def _by_source(shared: Snapshot) -> dict[str, list[SourceTable]]:
    by_source = {
        source.id: [
            SourceTable(part, shared.files[source.folder / part.name], shared.visibility)
            for part in parts_of(source.entry, names=True)
        ]
        for source in shared.sources
    }
    shared.visibility.forget_keys()
    return by_source
