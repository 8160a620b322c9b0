"""What does a folder of an indexed file server hold?"""

from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

import numpy as np

from scova.columns.types import Ints
from scova.errors import UsageError
from scova.index.snapshot import Snapshot
from scova.search.results import Hit
from scova.search.retrievers.names.columns import first_by_name
from scova.search.retrievers.names.tables import SourceTable, source_tables_of
from scova.store.catalogs.entry_columns import EntryKind, entry_url, readable
from scova.store.privacy.addresses import address_of
from scova.text.fold import fold_text


@dataclass(frozen=True)
class Folder:
    """One page of a folder's entries: its folders first, then the rest, each by name."""

    url: str
    display_url: str
    parent_url: str | None
    total: int
    entries: list[Hit]


def roots(snapshot: Snapshot) -> list[tuple[str, str, str]]:
    """The source id, URL and readable URL of the top folder of each server and listing."""
    return list(dict.fromkeys((it.source_id, it.table.base_url, it.shown_base) for it in _servers(snapshot)))


def browse(snapshot: Snapshot, folder_url: str, *, limit: int = 200, page: int = 1) -> Folder | None:
    """None if no server or listing has this folder."""
    if limit < 1 or page < 1:
        raise UsageError("a folder's limit and page must be at least 1")
    address = unquote_to_bytes(folder_url.encode(errors="replace")).removesuffix(b"/") + b"/"
    covering = [it for it in _servers(snapshot) if address.startswith(unquote_to_bytes(it.table.base_url))]
    # Of sources that overlap, the one that starts nearest answers.
    nearest = max(covering, key=lambda it: len(it.table.base_url), default=None)
    if nearest is None:
        return None
    source_tables, base_url = [it for it in covering if it.source_id == nearest.source_id], nearest.table.base_url
    path = address[len(unquote_to_bytes(base_url)) :]
    parent, slash, name = path[:-1].rpartition(b"/")
    parts = [(source_table, _entries_in(source_table, path)) for source_table in source_tables]
    total = sum(len(entries) for _, entries in parts)
    if not total and not any(_has_folder(source_table, parent + slash, name) for source_table in source_tables):
        return None
    rows = [row for source_table, entries in parts for row in _first_rows(source_table, entries, limit * page)]
    rows.sort(key=lambda row: row[:2])
    hits = [source_table.hit(entry) for _, _, source_table, entry in rows[limit * (page - 1) : limit * page]]
    parent_url = entry_url(base_url, parent + slash) if path else None
    shown = nearest.shown_base + readable(path, nearest.table.codec)
    return Folder(entry_url(base_url, path), shown, parent_url, total, hits)


def entry_at(snapshot: Snapshot, url: str) -> tuple[SourceTable, int] | None:
    """The file or folder that a search would give for this URL, spelt as in a hit or as people read it."""
    address = address_of(url).removesuffix(b"/")
    for source_table in snapshot.cached(source_tables_of):
        base, searched = address_of(source_table.table.base_url), source_table.searched
        path = address[len(base) :]
        paths = {path, path.decode(errors="replace").encode(source_table.table.codec, "replace")}
        for parent, slash, name in (it.rpartition(b"/") for it in paths if address.startswith(base)):
            for entry in _entries_in(source_table, parent + slash).tolist():
                if source_table.raw_path(entry)[1] == name and (searched is None or searched[entry]):
                    return source_table, entry
    return None


def _servers(snapshot: Snapshot) -> list[SourceTable]:
    return [source_table for source_table in snapshot.cached(source_tables_of) if not source_table.is_crawled_folder]


def _entries_in(source_table: SourceTable, path: bytes) -> Ints:
    table = source_table.table
    needle = f"\0{fold_text(readable(path, table.codec))}\0".encode(errors="replace")
    for number in table.folders.owners(table.folders.find(needle) + np.int32(1)).tolist():
        if table.spelt_folders.raw(number) == path:
            entries = np.flatnonzero(table.folder.whole() == number)
            return entries if source_table.shown is None else entries[source_table.shown[entries]]
    return np.empty(0, np.int64)


def _has_folder(source_table: SourceTable, parent: bytes, name: bytes) -> bool:
    entries = _entries_in(source_table, parent)
    folders = entries[source_table.table.kind.take(entries) == EntryKind.FOLDER.value]
    return any(source_table.raw_path(entry)[1] == name for entry in folders.tolist())


def _first_rows(source_table: SourceTable, entries: Ints, count: int) -> list[tuple[bool, str, SourceTable, int]]:
    table, rows = source_table.table, []
    for is_file in (False, True):
        some = entries[(table.kind.take(entries) != EntryKind.FOLDER.value) == is_file]
        some = some[first_by_name(table.names, table.name.take(some), count)]
        names = table.names.take(table.name.take(some))
        rows += [(is_file, name, source_table, entry) for name, entry in zip(names, some.tolist(), strict=True)]
    return rows
