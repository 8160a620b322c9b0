"""What must a file server's tree add? A walk that hands over whole folders, at whatever pace its protocol allows.

A kind of server implements `walk` and `fetch`. Its collector gives the tree to `names.collect.collect_names`, to have
its files found by name, or to `documents.collect_documents`, to have them read as well.
"""

import os
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple, Protocol

from scova.sources.settings.source import Source
from scova.sources.trees.file_tree import HIDDEN_PREFIXES, FileTree, Gap
from scova.store.catalogs.entry_columns import UNKNOWN, Entry, EntryKind, entry_url, readable
from scova.store.catalogs.ledger import NAME_ONLY, TO_READ, Item
from scova.store.privacy.access_rules import Access
from scova.store.privacy.patterns import ServerPatterns

# The waits before each try to reach a server again.
RECONNECT_SECONDS = (0, 0.1, 0.4, 1.5, 4)

# The bins, snapshots and thumbnails that Windows and network drives keep beside their users' files.
_SERVERS_OWN = frozenset(
    (b"$RECYCLE.BIN", b"System Volume Information", b"DfsrPrivate", b"#recycle", b"#snapshot", b"~snapshot")
) | {b"@eaDir", b"@Recycle", b"@Recently-Snapshot"}


class ListedFolder(NamedTuple):
    """`versions` has a 64-bit number for each entry, if the server tells of changes more finely than by its time."""

    place: bytes
    entries: list[Entry]
    versions: Sequence[int] = ()


class Walker(Protocol):
    """Who a walk reports to. It is called from one thread at a time."""

    def enters(self, place: bytes) -> bool:
        """Do the owner's patterns allow this folder?"""

    def recall(self, place: bytes) -> ListedFolder | None:
        """What a stopped walk found there. It is reported as found, and the server is not asked."""

    def found(self, folder: ListedFolder) -> None: ...


class ServerTree(FileTree):
    names_are_utf8 = False  # by its protocol

    def __init__(self, source: Source, base_url: str | None = None) -> None:
        super().__init__(source, base_url or source.location)
        self.method = ""  # how it was listed, if there are several ways
        self.stopped = threading.Event()  # A walk should end soon after it is set.
        self.lost = ""  # why nothing more can be fetched, once the server has gone away
        self.elsewhere: dict[bytes, Gap] = {}  # the folders that lie on other servers
        # What was walked, and how its names are encoded. They are set before `list_files`.
        self.listing: Iterable[ListedFolder] = ()
        self.codec = "utf-8"
        self.folder_times: dict[bytes, int] = {}  # of those that `list_files` met and may be shown
        self._patterns = ServerPatterns(source.location, source.base_url, source.include, source.exclude)

    def connect(self, on_entries: Callable[[int], None]) -> None:
        """Comes before `walk`, and may settle `base_url`. Raises SourceError, or TopError.

        If it takes long, it tells `on_entries` about how many it has met so far.
        """

    @abstractmethod
    def walk(self, walker: Walker) -> None:
        """Report the top, and each folder that the walker and the depth allow.

        A folder that cannot be listed whole goes into `gaps`, before what it has is reported.
        """

    @abstractmethod
    def fetch(self, place: bytes, size_bytes: int) -> Future[bytes]:
        """Start on a file that was listed with this size. Any number may be asked for; they take turns."""

    def access(self, places: Sequence[bytes]) -> Future[list[Access | OSError]]:
        """Who may read each file or folder, or why that is not known. It is for a kind that `has_permissions`."""
        raise NotImplementedError

    def access_of_top(self) -> Future[Sequence[Access | OSError]]:
        """The same for the top folder, and for those above it."""
        raise NotImplementedError

    def open(self, place: bytes) -> bytes:
        return self.fetch(place, 0).result()

    def stop(self) -> None:
        self.stopped.set()

    def list_files(self) -> Iterator[Item]:
        for folder in self.listing:
            for entry, version in sorted(zip(folder.entries, folder.versions, strict=True)):
                place = folder.place + entry[0]
                if is_hidden(entry[0]):
                    continue
                if entry[1] != EntryKind.FOLDER:
                    yield self.excluded_item(place) if self.is_excluded(place) else self._item(place, entry, version)
                elif not self.is_excluded(place + b"/"):
                    self.folder_times[place + b"/"] = entry[3]
        for place, gap in (self.gaps | self.elsewhere).items():
            yield self.skipped_item(place, gap.reason, gap.detail)

    def url(self, place: bytes) -> str:
        return entry_url(self.base_url, place)

    def is_excluded(self, place: bytes) -> bool:
        if not (self.source.include or self.source.exclude):
            return False
        paths = self._spellings(place)
        return any(map(self._patterns.excludes, paths)) or not any(map(self._patterns.allows, paths))

    def has_folder(self, place: bytes) -> bool:
        return place in self.folder_times

    def enters(self, place: bytes) -> bool:
        if is_hidden(place.split(b"/")[-2]):
            return False
        return not (self.source.exclude and any(map(self._patterns.excludes, self._spellings(place))))

    def _item(self, place: bytes, entry: Entry, version: int) -> Item:
        name, kind, size, modified = entry
        # With nothing to go by, it is read at every crawl.
        stamp = f"{modified} {version}" if version or modified != UNKNOWN else str(time.time())
        item = self.file_item(place, self.url(place), os.fsdecode(name), max(size, 0), modified, stamp)
        if kind == EntryKind.LINK:  # Nothing tells whether it leads out of the source.
            return item._replace(
                state=NAME_ONLY, detail="links, and files that are not on the server's disk, are not opened"
            )
        if item.state == TO_READ and not self.source.has_pages:
            return item._replace(state=NAME_ONLY, detail="give --contents to read it")
        return item

    def _spellings(self, place: bytes) -> set[str]:
        """For the patterns. A server may mix its encodings."""
        return {"/" + readable(place, codec).replace("%", "%25") for codec in (self.codec, "utf-8")}


def describe(error: OSError) -> str:
    return "the server did not answer in time" if isinstance(error, TimeoutError) else error.strerror or str(error)


def is_hidden(name: bytes) -> bool:
    return name in _SERVERS_OWN or os.fsdecode(name).startswith(HIDDEN_PREFIXES)
