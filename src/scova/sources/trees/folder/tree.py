"""Which files of a folder may be shown, and at which URLs?"""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from scova.errors import SourceError
from scova.indexing.fetched import FilePath
from scova.sources.outcomes import Reason
from scova.sources.settings.source import Source
from scova.sources.trees.file_tree import HIDDEN_PREFIXES, FileTree, Gap, TopError
from scova.sources.trees.folder.closed.gate import FolderGate, Way
from scova.store.catalogs.ledger import Item
from scova.store.privacy.addresses import folder_url
from scova.store.privacy.patterns import FolderPatterns

# What a browser leaves as it is in a path, so that a file's URL is spelled as the links to it are.
_URL_SAFE = "/!$&'()*+,;=:@[]"


class _Folder(NamedTuple):
    place: bytes
    real_path: str
    is_linked: bool
    way: Way


class LocalTree(FileTree):
    """Hidden names, the `unseen` folder and links to either are passed over in silence. A file that a visitor may not
    have is listed as skipped, unless the tree is `for_owner`.
    """

    def __init__(self, source: Source, unseen: Path | None = None, *, for_owner: bool = False) -> None:
        super().__init__(source, source.base_url or folder_url(source.location))
        self.root, self._for_owner = Path(source.location), for_owner
        self._gate: FolderGate | None = None
        self._prefix = os.path.join(self.root, "")
        self._unseen = unseen and unseen.resolve()
        self._patterns = FolderPatterns(source.location, source.base_url, source.include, source.exclude)

    def url(self, place: bytes) -> str:
        return self.base_url + quote(place, _URL_SAFE)

    def open(self, place: bytes) -> FilePath:
        return FilePath(self._prefix + os.fsdecode(place))

    def is_excluded(self, place: bytes) -> bool:
        if not (self.source.include or self.source.exclude):
            return False
        return not self._patterns.allows("/" + quote(place, _URL_SAFE))

    def matches_exclude(self, place: bytes) -> bool:
        return bool(self.source.exclude) and self._patterns.excludes("/" + quote(place, _URL_SAFE))

    def has_folder(self, place: bytes) -> bool:
        return os.path.isdir(self.open(place))

    def shown_name(self, place: bytes) -> str:
        return os.path.normpath(self.open(place))

    def list_files(self) -> Iterator[Item]:
        """In order of name, a folder's files before its subfolders. Raises SourceError if the root is unreadable."""
        if self._unseen == self.root:
            raise SourceError(f"{self.root} is the index itself; keep the index in another folder with --index")
        try:
            self._gate = None if self._for_owner else FolderGate(self.source)
        except OSError as error:
            raise self._unreadable_root(error) from error
        waiting = [_Folder(b"", str(self.root), False, self._gate.start if self._gate else Way())]
        while waiting:
            folder = waiting.pop()
            try:
                with os.scandir(folder.real_path) as scan:
                    entries = sorted(scan, key=lambda entry: entry.name)
            except OSError as error:
                if not folder.place:
                    raise self._unreadable_root(error) from error
                yield self._unlisted(folder.place, error)
                continue
            subfolders: list[_Folder] = []
            for entry in entries:
                if not entry.name.startswith(HIDDEN_PREFIXES) and (item := self._item(folder, entry, subfolders)):
                    yield item
            waiting += reversed(subfolders)

    def _unreadable_root(self, error: OSError) -> SourceError:
        message = f"cannot read {self.root}: {error.strerror}; check that it is there"
        return TopError(message, is_closed=True) if isinstance(error, PermissionError) else SourceError(message)

    def _unlisted(self, place: bytes, error: OSError) -> Item:
        is_closed = isinstance(error, PermissionError) and not self._for_owner
        self.gaps[place] = gap = Gap((Reason.FORBIDDEN if is_closed else Reason.UNREADABLE).value, str(error.strerror))
        return self.skipped_item(place, gap.reason, gap.detail)

    def _item(self, folder: _Folder, entry: os.DirEntry[str], subfolders: list[_Folder]) -> Item | None:
        place, real_path = folder.place + os.fsencode(entry.name), entry.path
        is_linked, way, gate = folder.is_linked, folder.way, self._gate
        try:
            # A Windows junction does not count as a symbolic link, but leads elsewhere all the same.
            if entry.is_symlink() or (entry.is_dir() and os.name == "nt"):
                real_path = os.path.realpath(entry.path)
                if not Path(real_path).is_relative_to(self.root):
                    return self.skipped_item(place, Reason.OUTSIDE, "a symbolic link that leads out of the folder")
                if self._is_hidden(Path(real_path)):
                    return None
                if gate and real_path != entry.path:
                    way = gate.follow(way, real_path)
            status = entry.stat()
        except FileNotFoundError:
            is_link = entry.is_symlink()
            return self.skipped_item(place, Reason.NOT_FOUND, "a symbolic link to nothing") if is_link else None
        except OSError as error:
            return self._unlisted(place, error)
        if stat.S_ISDIR(status.st_mode):
            is_link = real_path != entry.path
            if is_link and (is_linked or Path(entry.path).is_relative_to(real_path)):
                return None  # What it leads to is listed under its own name, and following it might never end.
            if self.matches_exclude(place + b"/") and self.matches_exclude(place + b"/any name"):
                return self.skipped_item(place + b"/", Reason.EXCLUDED, "matches an exclude pattern")
            if self.is_too_deep(place + b"/"):
                return self.skipped_item(place + b"/", Reason.TOO_DEEP, f"past the depth limit of {self.source.depth}")
            if Path(real_path) != self._unseen:
                if is_link:
                    self._note_link(place, real_path)
                way = gate.enter(way, place + b"/", real_path, status) if gate else way
                subfolders.append(_Folder(place + b"/", real_path, is_linked or is_link, way))
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        if self.is_excluded(place):
            return self.excluded_item(place)
        url = self.url(place)
        if gate and (closed := gate.refusal(way, place, url, real_path, status)):
            return Item(url, place, closed.detail, state=closed.reason.value, detail=closed.detail)
        if is_linked or real_path != entry.path:
            self.linked_files.add(place)
            if os.path.dirname(real_path) != folder.real_path:
                self._note_link(place, real_path)
        # The time of the last change of status gives away an edit that put the modification time back.
        version = f"{status.st_mtime_ns} {status.st_ctime_ns}"
        return self.file_item(place, url, entry.name, status.st_size, status.st_mtime, version)

    def _is_hidden(self, path: Path) -> bool:
        in_unseen = self._unseen and self._unseen.is_relative_to(self.root) and path.is_relative_to(self._unseen)
        return bool(in_unseen) or any(part.startswith(HIDDEN_PREFIXES) for part in path.relative_to(self.root).parts)

    def _note_link(self, place: bytes, target: str) -> None:
        self.symlinks[place] = os.fsencode(Path(target).relative_to(self.root).as_posix())
