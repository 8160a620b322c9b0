"""What must the client of a protocol do? Connect, list one folder and read one file, many at a time.

It reports trouble as one of these:

| PermissionError | The folder or file is closed to this login |
| FileNotFoundError | It is gone |
| ConnectionError, TimeoutError | The connection failed, and the server may be asked again |
| BusyError, ElsewhereError | See below |
| Any other OSError | Only this folder or file is at fault |
| SourceError | The owner must put something right, such as the login |
"""

from abc import ABC, abstractmethod
from typing import TypeAlias
from zlib import crc32

from scova.errors import SourceError
from scova.sources.settings.source import Source
from scova.store.privacy.access_rules import Access

# A name, an EntryKind, a size, a time in seconds since 1970, and a number that changes with the content or else is 0.
Listed: TypeAlias = tuple[bytes, int, int, int, int]

MAX_FOLDER_ENTRIES = 5_000_000


class BusyError(OSError):
    """The server asks for fewer requests, and may say how long to wait."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


class ElsewhereError(OSError):
    """It lies on another server, which must not be given the login."""


class ShareClient(ABC):
    requests_at_once = 32
    names_are_utf8 = False
    # Then a folder's version is the same under each of its names, and `.` is listed with the folder's own.
    versions_identify_folders = False

    def __init__(self, source: Source) -> None:
        self.source = source

    @abstractmethod
    async def connect(self) -> None:
        """Make sure that the server answers. It is called again after a connection has failed."""

    @abstractmethod
    async def list_folder(self, place: bytes) -> list[Listed]: ...

    @abstractmethod
    async def read(self, place: bytes, size_bytes: int) -> bytes:
        """The size is the listed one, which may be out of date."""

    async def access(self, place: bytes) -> Access:
        """Who may read a file or folder. Only a kind of source that `has_permissions` is asked."""
        raise NotImplementedError

    async def access_of_top(self) -> list[Access]:
        """The same for the top folder, and for each above it that a person must pass through."""
        raise NotImplementedError

    @abstractmethod
    async def close(self) -> None:
        """At once, without waiting for the server."""

    def check_count(self, entries: int) -> None:
        if entries > MAX_FOLDER_ENTRIES:
            raise OSError(f"its listing passed the limit of {MAX_FOLDER_ENTRIES:,} entries")

    def check_size(self, size_bytes: int) -> None:
        if size_bytes > self.source.max_body_bytes:
            raise OSError(f"over {self.source.max_body_bytes:,} bytes; raise --max-body-bytes to read it")

    def problem(self, text: str) -> SourceError:
        return SourceError(f"cannot read {self.source.location}: {text}")


def version_of(tag: str) -> int:
    return crc32(tag.encode(errors="replace"))


def shown(text: object) -> str:
    """A server's words, fit for a message."""
    return "".join(character if character.isprintable() else "?" for character in " ".join(str(text).split())[:200])
