"""How does a source's catalog hold its file entries?

As compressed chunks of columns. A refresh writes a new generation of chunks beside the old one and then switches to
it in one step, so an interrupted refresh changes nothing. Entries that their owner has closed are withheld under the
negative of the generation's number, where no search looks.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, TypeAlias
from urllib.parse import unquote_to_bytes

import numpy as np
import zstandard

from scova.columns.types import Keys, Mask
from scova.errors import StorageError
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.entry_columns import UNKNOWN, Entries, Entry, EntryKind, readable

CHUNK_ENTRIES = 100_000
_CHUNK_BYTES = 8 << 20
_SCHEMA = """CREATE TABLE IF NOT EXISTS entry_chunks (
    id INTEGER PRIMARY KEY, generation INTEGER NOT NULL, count INTEGER NOT NULL, text_bytes INTEGER NOT NULL,
    digest TEXT NOT NULL, data BLOB NOT NULL)"""

Selection: TypeAlias = Callable[[Entries], Mask]


@dataclass(frozen=True)
class EntryState:
    """What goes with the entries. Times are seconds since 1970."""

    generation: int = 0
    count: int = 0
    base_url: str = ""
    encoding: str = "UTF-8"
    codec: str = "utf-8"
    had_login: bool = False  # some of them may have been listed with a login
    method: str = ""  # how a server was listed
    unread_since: dict[str, int] = field(default_factory=dict)  # by URL, the folders that kept their old entries
    withheld: int = 0  # how many, besides `count`
    cut_url: str = ""  # what a saved listing's last line would give, if that line is known to be cut short


@dataclass(frozen=True)
class Chunk:
    id: int
    count: int
    text_bytes: int
    digest: str


def entry_state(catalog: Catalog) -> EntryState:
    return EntryState(**(catalog.get("entries") or {}))


def current_chunks(catalog: Catalog) -> tuple[EntryState, list[Chunk]]:
    state = entry_state(catalog)
    return state, _chunks(catalog, state.generation)


def _chunks(catalog: Catalog, generation: int) -> list[Chunk]:
    if not generation:
        return []
    query = "SELECT id, count, text_bytes, digest FROM entry_chunks WHERE generation = ? ORDER BY id"
    return [Chunk(*row) for row in catalog.db.execute(query, (generation,)).fetchall()]


def read_chunk(catalog: Catalog, chunk: Chunk) -> Entries:
    (data,) = catalog.db.execute("SELECT data FROM entry_chunks WHERE id = ?", (chunk.id,)).fetchone()
    try:
        return Entries.unpack(data)
    except zstandard.ZstdError:
        raise StorageError("the file entries in a catalog are damaged; crawl that source again") from None


def stored_entries(catalog: Catalog, *, withheld: bool = False) -> Iterator[Entries]:
    generation = entry_state(catalog).generation
    return (read_chunk(catalog, chunk) for chunk in _chunks(catalog, -generation if withheld else generation))


class EntryWriter:
    """The next generation of a source's entries. Nothing shows until `switch`."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._waiting: list[Entries] = []
        self._filled: dict[str, Keys] = {}  # by the digest of a chunk
        self.old = entry_state(catalog)
        self._generation = self.old.generation + 1
        catalog.db.execute(_SCHEMA)
        self._keep_only(self.old.generation)

    def add(self, entries: Entries) -> None:
        if len(entries):
            self._waiting.append(entries)
        if sum(map(len, self._waiting)) >= CHUNK_ENTRIES or sum(map(_text_bytes, self._waiting)) >= _CHUNK_BYTES:
            self.flush()

    def withhold(self, entries: Entries) -> None:
        if len(entries):
            self._insert(-self._generation, entries)

    def flush(self) -> None:
        if self._waiting:
            entries, self._waiting = Entries.join(self._waiting), []
            digest = self._insert(self._generation, entries)
            if self.old.generation:
                is_filled = np.bincount(entries.folder, minlength=len(entries.folders)) > 0
                self._filled[digest] = entries.folders.hashes()[is_filled]

    def added(self) -> Iterator[Entries]:
        return (read_chunk(self._catalog, chunk) for chunk in self._added())

    def count(self) -> int:
        return sum(chunk.count for chunk in self._added())

    def filled_folders(self) -> Keys:
        """The sorted hashes of the folders in which something was added. Not noted for a source's first entries."""
        parts = [self._filled[chunk.digest] for chunk in self._added() if chunk.digest in self._filled]
        return np.sort(np.concatenate([np.zeros(0, np.uint64), *parts]))

    def narrow(self, keep: Selection) -> None:
        """Drop what was added but is not selected."""
        for chunk in self._added():
            entries = read_chunk(self._catalog, chunk)
            self._catalog.db.execute("DELETE FROM entry_chunks WHERE id = ?", (chunk.id,))
            self.add(entries.where(keep(entries)))

    def switch(self, state: EntryState) -> int:
        """Replace the old entries, and give the number of new ones. The caller commits."""
        count, withheld = self.count(), sum(chunk.count for chunk in _chunks(self._catalog, -self._generation))
        state = replace(state, generation=self._generation, count=count, withheld=withheld)
        self._catalog.set("entries", asdict(state))
        self._keep_only(self._generation)
        return count

    def discard(self) -> None:
        """Drop what was added, but not what was withheld."""
        self._waiting, self._filled = [], {}
        self._catalog.db.execute("DELETE FROM entry_chunks WHERE generation = ?", (self._generation,))

    def _insert(self, generation: int, entries: Entries) -> str:
        data = entries.pack()
        digest = hashlib.sha256(data).hexdigest()
        row = (generation, len(entries), _text_bytes(entries), digest, data)
        self._catalog.db.execute("INSERT INTO entry_chunks VALUES (NULL, ?, ?, ?, ?, ?)", row)
        return digest

    def _keep_only(self, generation: int) -> None:
        self._catalog.db.execute("DELETE FROM entry_chunks WHERE abs(generation) != ?", (generation,))

    def _added(self) -> list[Chunk]:
        self.flush()
        return _chunks(self._catalog, self._generation)


def _text_bytes(entries: Entries) -> int:
    return len(entries.names.data) + len(entries.folders.data)


def store_folder_files(catalog: Catalog, state: EntryState, files: Iterable[tuple[str, int, float, str]]) -> None:
    """Replace a crawled folder's files: (path with slashes, size, time, an EntryKind's name) for each."""
    writer = EntryWriter(catalog)
    listings: defaultdict[bytes, list[Entry]] = defaultdict(list)
    kinds = {kind.name.lower(): int(kind) for kind in EntryKind}
    for count, (path, size, modified, kind) in enumerate(sorted(files), 1):
        folder, slash, name = os.fsencode(path).rpartition(b"/")
        listings[folder + slash].append((name, kinds[kind], size, max(int(modified), UNKNOWN)))
        if count % CHUNK_ENTRIES == 0:
            writer.add(Entries.of(list(listings.items())))
            listings.clear()
    writer.add(Entries.of(list(listings.items())))
    writer.switch(state)


def remove_under(catalog: Catalog, url: str) -> int:
    """Drop the entry with this URL and all under it, until the next refresh. Gives how many went."""
    state = entry_state(catalog)
    base, target = unquote_to_bytes(state.base_url), unquote_to_bytes(url).removesuffix(b"/") + b"/"
    if not state.count or not target.startswith(base):
        return 0
    path = target[len(base) :]
    # The URL may be the one that downloads, or the one that is shown.
    shown = path.decode(errors="replace")
    writer = EntryWriter(catalog)
    for entries in stored_entries(catalog):
        paths = (it + b"/" for it in entries.paths())
        gone = [it.startswith(path) or readable(it, state.codec).startswith(shown) for it in paths]
        writer.add(entries.where(~np.array(gone)))
    for entries in stored_entries(catalog, withheld=True):
        writer.withhold(entries)
    return state.count - writer.switch(state)


def summary(catalog: Catalog) -> dict[str, Any]:
    """What `status` shows of a source's entries; empty if it never had any."""
    state = entry_state(catalog)
    facts: dict[str, Any] = {"entries": state.count, "encoding": state.encoding} if state.generation else {}
    if state.method:
        facts["method"] = state.method
    if state.withheld:
        facts["withheld"] = state.withheld
    if state.unread_since:
        facts["unread_folders"] = len(state.unread_since)
        facts["stale_since"] = timestamp(min(state.unread_since.values()))
    return facts


def timestamp(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
