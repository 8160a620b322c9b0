"""What is known of a file, folder or link, and how are many of them packed into one chunk?

A chunk is one zstd frame: the entry count and the bytes of the two string tables (3 x u64), then each column in turn.
Numbers lie in planes, and folder numbers are stored as steps.
"""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias
from urllib.parse import quote

import numpy as np
import zstandard

from scova.columns.blocked import from_planes, to_planes
from scova.columns.spans import join_shifted
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints, Mask


class EntryKind(IntEnum):
    FILE = 0
    FOLDER = 1
    LINK = 2
    # Files of a crawled folder whose text is indexed too.
    DOCUMENT = 3
    PAGE = 4


UNKNOWN = -1
DAY_SECONDS = 86400
# A name as the server has it, a kind, a size, and a time in seconds since 1970 UTC. The last two may be UNKNOWN.
Entry: TypeAlias = tuple[bytes, int, int, int]

_HEADER = struct.Struct("<QQQ")


@dataclass(frozen=True)
class Entries:
    """Strings are bytes in the server's encoding. A folder is a path from the source's top: `a/b/`, or empty."""

    folders: Strings
    names: Strings
    folder: Ints
    size: Ints
    modified: Ints
    kind: Ints

    @staticmethod
    def of(listings: Sequence[tuple[bytes, Sequence[Entry]]]) -> "Entries":
        """From pairs of a folder and its entries."""
        entries = [entry for _, listed in listings for entry in listed]
        names, kinds, sizes, times = zip(*entries, strict=True) if entries else ((), (), (), ())
        return Entries(
            raw_strings(folder for folder, _ in listings),
            raw_strings(names),
            np.repeat(np.arange(len(listings), dtype=np.int32), [len(listed) for _, listed in listings]),
            np.array(sizes, np.int64),
            np.array(times, np.int64),
            np.array(kinds, np.uint8),
        )

    @staticmethod
    def join(parts: Sequence["Entries"]) -> "Entries":
        return Entries(
            Strings.join([part.folders for part in parts]),
            Strings.join([part.names for part in parts]),
            join_shifted([part.folder for part in parts], [len(part.folders) for part in parts]),
            np.concatenate([part.size for part in parts]),
            np.concatenate([part.modified for part in parts]),
            np.concatenate([part.kind for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.kind)

    def where(self, kept: Mask) -> "Entries":
        if kept.all():
            return self
        used, folder = np.unique(self.folder[kept], return_inverse=True)
        names = Strings.split(self.names.data[np.repeat(kept, np.diff(self.names.offsets))])
        return Entries(self.folders.take(used), names, folder, self.size[kept], self.modified[kept], self.kind[kept])

    def paths(self) -> list[bytes]:
        """Each entry's path from the top. A folder's ends in a slash."""
        folders = raw_list(self.folders)
        rows = zip(self.folder.tolist(), raw_list(self.names), self.kind.tolist(), strict=True)
        return [folders[folder] + name + b"/" * (kind == EntryKind.FOLDER) for folder, name, kind in rows]

    def pack(self) -> bytes:
        header = _HEADER.pack(len(self), len(self.folders.data), len(self.names.data))
        numbers = [
            to_planes(np.asarray(self.size, "<i8")),
            to_planes(np.asarray(self.modified, "<i8"), DAY_SECONDS),
            to_planes(np.diff(self.folder, prepend=0).astype("<i4")),
        ]
        texts = [self.kind.data, self.folders.data.data, self.names.data.data]
        return zstandard.ZstdCompressor(level=3, write_checksum=True).compress(b"".join([header, *numbers, *texts]))

    @staticmethod
    def unpack(chunk: bytes) -> "Entries":
        size, modified, steps, kind, folders, names = chunk_columns(chunk, (8, 16, 4, 1))
        return Entries(
            Strings.split(folders),
            Strings.split(names),
            from_planes(steps.data, np.dtype("<i4")).cumsum(dtype=np.int32),
            from_planes(size.data, np.dtype("<i8")),
            from_planes(modified.data, np.dtype("<i8"), DAY_SECONDS),
            kind,
        )


def chunk_columns(chunk: bytes, entry_bytes: Sequence[int]) -> list[Bytes]:
    """The columns that take so many bytes for each entry, and then the two string tables."""
    data = zstandard.decompress(chunk)
    count, *text_bytes = _HEADER.unpack_from(data)
    ends = np.cumsum([*(count * width for width in entry_bytes), *text_bytes])
    return np.split(np.frombuffer(data, np.uint8)[_HEADER.size :], ends)[:-1]


def raw_strings(strings: Iterable[bytes]) -> Strings:
    return Strings.split(np.frombuffer(b"\0".join([*strings, b""]), np.uint8))


def raw_list(strings: Strings) -> list[bytes]:
    return strings.data.tobytes().split(b"\0")[:-1]


def entry_url(base_url: str, path: bytes) -> str:
    """The URL that puts exactly these bytes on the wire."""
    return base_url + quote(path)


def readable(raw: bytes, codec: str) -> str:
    if codec.startswith("whatwg-"):
        import turbohtml.detect  # noqa: F401 (registers the browsers' codecs)

    return raw.decode(codec, "replace")
