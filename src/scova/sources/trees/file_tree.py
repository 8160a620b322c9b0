"""What must a tree of files be able to do, to be a source? List its files, and open one.

A *place* is a path from the tree's top, with slashes. A folder's ends in one, and the top's is empty.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from scova.errors import SourceError
from scova.indexing.fetched import FilePath
from scova.pages.documents.choice import ReadingChoice
from scova.pages.documents.kinds import media_type_of_name
from scova.sources.outcomes import Reason
from scova.sources.settings.source import Source
from scova.store.catalogs.ledger import NAME_ONLY, TO_READ, Item

# Microsoft Office keeps a lock file, with the name of its user inside, beside each open document.
HIDDEN_PREFIXES = (".", "~$")

_YEAR_10000_SECONDS = 253_402_300_800  # no later date can be shown


@dataclass(frozen=True)
class Gap:
    """A folder that was not read whole. `seen` names what was found in it all the same."""

    reason: str
    detail: str
    seen: frozenset[bytes] = frozenset()


class TopError(SourceError):
    """The tree's disk or server answers, but its top folder `is_closed`, or else is gone."""

    def __init__(self, message: str, *, is_closed: bool) -> None:
        super().__init__(message)
        self.gap = Gap((Reason.FORBIDDEN if is_closed else Reason.NOT_FOUND).value, message)


class FileTree(ABC):
    """`list_files` and `open` block, and are called from one thread at a time. Listing fills in the attributes."""

    def __init__(self, source: Source, base_url: str) -> None:
        self.source, self.base_url = source, base_url
        self._choice = ReadingChoice(source.also_read, source.ocr)
        self.gaps: dict[bytes, Gap] = {}
        self.linked_files: set[bytes] = set()  # those that were reached through a symbolic link
        self.symlinks: dict[bytes, bytes] = {}  # the target of each that leads to a folder, or into another

    @abstractmethod
    def list_files(self) -> Iterator[Item]:
        """Each file, and what is skipped with the reason. Raises SourceError if nothing can be listed."""

    @abstractmethod
    def open(self, place: bytes) -> bytes | FilePath:
        """A file's content, or a path at which a worker finds it. Raises OSError: PermissionError if it is closed."""

    @abstractmethod
    def url(self, place: bytes) -> str: ...

    @abstractmethod
    def is_excluded(self, place: bytes) -> bool:
        """Do the owner's include and exclude patterns leave this file out?"""

    @abstractmethod
    def has_folder(self, place: bytes) -> bool: ...

    def stop(self) -> None:  # noqa: B027 (nothing local blocks for long)
        """Make whatever another thread is waiting for end soon."""

    def close(self) -> None:  # noqa: B027 (nor holds a connection)
        """Let go of its connections."""

    def shown_name(self, place: bytes) -> str:
        """For a message to the owner."""
        return self.url(place)

    def is_too_deep(self, place: bytes) -> bool:
        return self.source.depth is not None and place.count(b"/") > self.source.depth

    def file_item(self, place: bytes, url: str, name: str, size: int, modified: float, version: str) -> Item:
        """`version` must change whenever the content may have."""
        stamp = f"{size} {version} {self.source.encoding or ''}"
        state = TO_READ if self._choice.reads(media_type_of_name(name, size), name) else NAME_ONLY
        return Item(url, place, stamp, size, modified if 0 <= modified < _YEAR_10000_SECONDS else 0, state)

    def skipped_item(self, place: bytes, reason: str, detail: str) -> Item:
        return Item(self.url(place), place, state=str(reason), detail=detail)

    def excluded_item(self, place: bytes) -> Item:
        return self.skipped_item(place, Reason.EXCLUDED, "left out by the include and exclude patterns")
