"""What must a file server's tree add? A walk that hands over whole folders, at whatever pace its protocol allows.

A kind of server implements `walk` and `open`. Its collector gives the tree to `names.collect.collect_names`, to have
its files found by name, or to `contents.collect_contents`, to have them read as well.
"""

import os
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator

from scova.sources.settings.source import Source
from scova.sources.trees.file_tree import HIDDEN_PREFIXES, FileTree
from scova.store.catalogs.entry_columns import UNKNOWN, Entry, EntryKind, entry_url
from scova.store.catalogs.ledger import NAME_ONLY, Item
from scova.store.privacy.patterns import Patterns

OnFolder = Callable[[bytes, list[Entry]], None]


class ServerTree(FileTree):
    def __init__(self, source: Source, base_url: str | None = None) -> None:
        super().__init__(source, base_url or source.location)
        self.method = ""  # how it was listed, if there are several ways
        self.stopped = threading.Event()  # A walk should end soon after it is set.
        self._patterns = Patterns(source.include, source.exclude)
        self._folders: dict[bytes, list[Entry]] = {}

    def connect(self) -> None:
        """Comes before `walk`, and may settle `base_url`. Raises SourceError, or TopError."""

    @abstractmethod
    def walk(self, found: OnFolder, enters: Callable[[bytes], bool]) -> None:
        """Call `found`, from one thread at a time, for the top and each folder that `enters` and the depth allow.

        A folder that cannot be listed whole goes into `gaps`.
        """

    def stop(self) -> None:
        self.stopped.set()

    def list_files(self) -> Iterator[Item]:
        self.connect()
        self.walk(self._folders.__setitem__, self._enters)
        for folder, entries in sorted(self._folders.items()):
            for raw_name, kind, size, modified in sorted(entries):
                place, name = folder + raw_name, os.fsdecode(raw_name)
                if kind == EntryKind.FOLDER or name.startswith(HIDDEN_PREFIXES):
                    continue
                if self.is_excluded(place):
                    yield self.excluded_item(place)
                    continue
                # With no time to go by, it is read at every crawl.
                version = str(time.time() if modified == UNKNOWN else modified)
                item = self.file_item(place, self.url(place), name, max(size, 0), modified, version)
                # Nothing tells whether a link leads out of the source.
                yield item._replace(state=NAME_ONLY) if kind == EntryKind.LINK else item
            entries.clear()
        yield from (self.skipped_item(place, gap.reason, gap.detail) for place, gap in self.gaps.items())

    def url(self, place: bytes) -> str:
        return entry_url(self.base_url, place)

    def is_excluded(self, place: bytes) -> bool:
        return not self._patterns.allows(self.url(place))

    def has_folder(self, place: bytes) -> bool:
        return place in self._folders

    def _enters(self, folder: bytes) -> bool:
        is_hidden = os.fsdecode(folder.split(b"/")[-2]).startswith(HIDDEN_PREFIXES)
        return not (is_hidden or self._patterns.excludes(self.url(folder)))
