"""How are the streams and properties of a compound file read, the container of Office's older formats?"""

import io
import struct
from contextlib import suppress
from datetime import datetime, timedelta

import olefile  # type: ignore[import-untyped]

from scova.pages.documents.legacy.code_pages import codec_of
from scova.pages.documents.writer import HtmlWriter, UnreadableDocument

# What reading past the end of a structure, or by a wrong offset, raises.
DAMAGE = (OSError, struct.error, LookupError, ValueError, OverflowError, RecursionError)

_SUMMARY = "\x05SummaryInformation"
_CODE_PAGE, _TITLE, _LAST_SAVED = 1, 2, 13
_PROPERTIES = {3: "description", 4: "author", 5: "keywords"}


def u16(data: bytes, at: int = 0) -> int:
    return struct.unpack_from("<H", data, at)[0]


def u32(data: bytes, at: int = 0) -> int:
    return struct.unpack_from("<I", data, at)[0]


def day_of(file_time: int) -> str:
    """Windows counts tenths of a microsecond from 1601. Empty for a time that was never set."""
    with suppress(OverflowError):
        if (moment := datetime(1601, 1, 1) + timedelta(microseconds=file_time // 10)).year > 1970:
            return moment.date().isoformat()
    return ""


class Storage:
    """A folder of a compound file. Names are in lower case."""

    def __init__(self, file: olefile.OleFileIO, entry: olefile.olefile.OleDirectoryEntry, path: list[str]) -> None:
        self._file, self._path = file, path
        self.entries = entry.kids_dict

    @classmethod
    def open(cls, body: bytes) -> "Storage":
        file = olefile.OleFileIO(io.BytesIO(body))
        return cls(file, file.root, [])

    def folder(self, name: str) -> "Storage":
        return Storage(self._file, self.entries[name], [*self._path, name])

    def stream(self, name: str) -> bytes:
        """Empty if there is none."""
        entry = self.entries.get(name)
        if entry is None or entry.entry_type != olefile.STGTY_STREAM:
            return b""
        if entry.size > self._file.nb_sect * self._file.sectorsize:  # Its chain of sectors may be a loop.
            raise UnreadableDocument("it is damaged: a part of it is larger than the whole")
        return self._file.openstream([*self._path, name]).read()

    def give_properties(self, writer: HtmlWriter) -> None:
        """Damaged ones do not keep the text from being read."""
        with suppress(*DAMAGE):
            data = self.stream(_SUMMARY.lower())
            section = data[u32(data, 44) :]
            places = dict(struct.iter_unpack("<II", section[8 : 8 + 8 * u32(section, 4)]))
            codec = codec_of(u16(section, places[_CODE_PAGE] + 4) if _CODE_PAGE in places else 0)
            writer.title = _text(section, places[_TITLE], codec) if _TITLE in places else ""
            writer.properties = {
                name: _text(section, places[it], codec) for it, name in _PROPERTIES.items() if it in places
            }
            writer.properties["date"] = day_of(struct.unpack_from("<Q", section, places[_LAST_SAVED] + 4)[0])


def _text(section: bytes, at: int, codec: str) -> str:
    kind, length = u16(section, at), u32(section, at + 4)
    if kind not in (0x1E, 0x1F):
        return ""
    length, codec = (2 * length, "utf-16-le") if kind == 0x1F else (length, codec)
    return section[at + 8 : at + 8 + length].decode(codec, "replace").partition("\0")[0]
