"""Which files of a folder may be shown, and at which URLs?"""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from scova.crawl.fetched import FilePath
from scova.crawl.patterns import Patterns
from scova.crawl.sources import Source
from scova.crawl.web.outcomes import Reason
from scova.errors import SourceError
from scova.pages.documents.kinds import UNKNOWN, media_type_of_name
from scova.store.ledger import NAME_ONLY, TO_READ, Item

# What a browser leaves as it is in a path, so that a file's URL is spelled as the links to it are.
_URL_SAFE = "/!$&'()*+,;=:@[]"
# Microsoft Office keeps a lock file, with the name of its user inside, beside each open document.
_HIDDEN = (".", "~$")
_YEAR_10000_SECONDS = 253_402_300_800  # no later date can be shown


class Tree:
    """An item's place is its path under the folder, with slashes; a folder's ends in one.

    Hidden names, the `unseen` folder and links to either are passed over in silence.
    """

    def __init__(self, source: Source, unseen: Path | None = None) -> None:
        self.root = Path(source.location)
        own_url = self.root.as_uri().removesuffix("/") + "/"
        self.base_url = source.base_url or own_url
        self.unlisted_folders: list[bytes] = []
        self.linked_files: set[bytes] = set()  # Those listed so far that a symbolic link leads to.
        self._source = source
        self._prefix = os.path.join(self.root, "")
        self._unseen = unseen and unseen.resolve()
        # The folder's own path is no part of what a pattern is held against, but a pattern may start with it.
        prefixes = (own_url, self.root.as_posix() + "/")
        self._patterns = Patterns(
            *([_from_root(pattern, prefixes) for pattern in group] for group in (source.include, source.exclude))
        )

    def url(self, place: bytes) -> str:
        return self.base_url + quote(place, _URL_SAFE)

    def path(self, place: bytes) -> FilePath:
        return FilePath(self._prefix + os.fsdecode(place))

    def is_excluded(self, place: bytes) -> bool:
        if not (self._source.include or self._source.exclude):
            return False
        return self.matches_exclude(place) or not any(map(self._patterns.includes, self._spellings(place)))

    def matches_exclude(self, place: bytes) -> bool:
        return bool(self._source.exclude) and any(map(self._patterns.excludes, self._spellings(place)))

    def is_too_deep(self, place: bytes) -> bool:
        return self._source.depth is not None and place.count(b"/") > self._source.depth

    def _spellings(self, place: bytes) -> list[str]:
        return ["/" + quote(place, _URL_SAFE), *([self.url(place)] if self._source.base_url else [])]

    def items(self) -> Iterator[Item]:
        """In order of name, a folder's files before its subfolders. Raises SourceError if the root is unreadable."""
        if self._unseen == self.root:
            raise SourceError(f"{self.root} is the index itself; keep the index in another folder with --index")
        waiting = [(b"", str(self.root), False)]
        while waiting:
            folder, real_path, is_linked = waiting.pop()
            try:
                with os.scandir(real_path) as scan:
                    entries = sorted(scan, key=lambda entry: entry.name)
            except OSError as error:
                if not folder:
                    raise SourceError(f"cannot read {self.root}: {error.strerror}; check that it is there") from error
                self.unlisted_folders.append(folder)
                yield self._skipped(folder, Reason.UNREADABLE, str(error.strerror))
                continue
            subfolders: list[tuple[bytes, str, bool]] = []
            for entry in entries:
                if not entry.name.startswith(_HIDDEN) and (item := self._item(folder, entry, is_linked, subfolders)):
                    yield item
            waiting += reversed(subfolders)

    def _item(
        self, folder: bytes, entry: os.DirEntry[str], is_linked: bool, subfolders: list[tuple[bytes, str, bool]]
    ) -> Item | None:
        place, real_path = folder + os.fsencode(entry.name), entry.path
        try:
            # A Windows junction does not count as a symbolic link, but leads elsewhere all the same.
            if entry.is_symlink() or (entry.is_dir() and os.name == "nt"):
                real_path = os.path.realpath(entry.path)
                if not Path(real_path).is_relative_to(self.root):
                    return self._skipped(place, Reason.OUTSIDE, "a symbolic link that leads out of the folder")
                if self._is_hidden(Path(real_path)):
                    return None
            status = entry.stat()
        except FileNotFoundError:
            return self._skipped(place, Reason.NOT_FOUND, "a symbolic link to nothing") if entry.is_symlink() else None
        except OSError as error:
            self.unlisted_folders.append(place)
            return self._skipped(place, Reason.UNREADABLE, str(error.strerror))
        if stat.S_ISDIR(status.st_mode):
            is_link = real_path != entry.path
            if is_link and (is_linked or Path(entry.path).is_relative_to(real_path)):
                return None  # What it leads to is listed under its own name, and following it might never end.
            if self.matches_exclude(place + b"/") and self.matches_exclude(place + b"/any name"):
                return self._skipped(place + b"/", Reason.EXCLUDED, "matches an exclude pattern")
            if self.is_too_deep(place + b"/"):
                return self._skipped(place + b"/", Reason.TOO_DEEP, f"past the depth limit of {self._source.depth}")
            if Path(real_path) != self._unseen:
                subfolders.append((place + b"/", real_path, is_linked or is_link))
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        if self.is_excluded(place):
            return self._skipped(place, Reason.EXCLUDED, "left out by the include and exclude patterns")
        if is_linked or real_path != entry.path:
            self.linked_files.add(place)
        # The time of the last change of status gives away an edit that put the modification time back.
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {self._source.encoding or ''}"
        state = NAME_ONLY if media_type_of_name(entry.name) == UNKNOWN else TO_READ
        modified = status.st_mtime if 0 <= status.st_mtime < _YEAR_10000_SECONDS else 0
        return Item(self.url(place), place, stamp, status.st_size, modified, state)

    def _is_hidden(self, path: Path) -> bool:
        in_unseen = self._unseen and self._unseen.is_relative_to(self.root) and path.is_relative_to(self._unseen)
        return bool(in_unseen) or any(part.startswith(_HIDDEN) for part in path.relative_to(self.root).parts)

    def _skipped(self, place: bytes, reason: Reason, detail: str) -> Item:
        return Item(self.url(place), place, state=reason.value, detail=detail)


def _from_root(pattern: str, prefixes: tuple[str, ...]) -> str:
    return next(("/" + pattern[len(prefix) :] for prefix in prefixes if pattern.startswith(prefix)), pattern)
