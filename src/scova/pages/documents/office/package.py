"""How do we read the XML inside an office file, in bounded time and memory?"""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote
from xml.parsers import expat

from scova.pages.documents.office.handlers import Attributes, Handler, Skip, parser_for
from scova.pages.documents.writer import HtmlWriter, UnreadableDocument

MAX_EXPANDED_BYTES = 256 * 2**20

# The elements that hold each property in the two families of formats, the best first. The day on which a file was
# created is often that of its template, so the last change counts.
_PROPERTIES = {
    "date": ("modified", "date", "created", "creation-date"),
    "author": ("initial-creator", "creator"),
    "description": ("description", "subject"),
    "keywords": ("keywords", "keyword"),
}
_CHUNK_BYTES = 4 * 2**20
_MAX_TAG_BYTES = 200
# A zip file read from memory raises all of these when it is damaged.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OverflowError)


class PartRelation(NamedTuple):
    kind: str
    part: str


class Package:
    """A zip file of XML parts. Every read counts towards one limit, so a part listed many times costs each time."""

    def __init__(self, body: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(body))
        except ZIP_ERRORS as error:
            raise UnreadableDocument(f"it is damaged or not an office file: {error}") from error
        self._parts = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}
        self._expanded_bytes = 0

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._parts

    def read(self, part: str, handler: Handler) -> None:
        parser = parser_for(handler)
        try:
            for chunk in self._chunks(part):
                parser.Parse(chunk, False)
            parser.Parse(b"", True)
        except (*ZIP_ERRORS, expat.ExpatError, LookupError) as error:
            raise UnreadableDocument(f"it is damaged: {part}: {error}") from error

    def content(self, part: str) -> bytes:
        return b"".join(self._chunks(part))

    def find_all(self, part: str, pattern: re.Pattern[bytes]) -> set[tuple[bytes, ...]]:
        """The groups of each match within one tag. Far quicker than a `read`, which alone counts towards the limit."""
        found: set[tuple[bytes, ...]] = set()
        rest, expanded_bytes = b"", self._expanded_bytes
        for chunk in self._chunks(part):
            found.update(pattern.findall(rest + chunk))
            rest = chunk[-_MAX_TAG_BYTES:]
        self._expanded_bytes = expanded_bytes
        return found

    def _chunks(self, part: str) -> Iterator[bytes]:
        entry = self._parts.get(part.lower())
        if entry is None:
            raise UnreadableDocument(f"it is damaged: {part} is missing")
        # zipfile stops at the declared size, and inflates no more than it is asked for, but only with this method.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableDocument(f"{part} is compressed in a way that office files do not allow")
        self._expanded_bytes += entry.file_size
        if self._expanded_bytes > MAX_EXPANDED_BYTES:
            raise UnreadableDocument(f"it expands to more than {MAX_EXPANDED_BYTES >> 20} MB")
        try:
            with self._zip.open(entry) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    yield chunk
        except ZIP_ERRORS as error:
            raise UnreadableDocument(f"it is damaged: {part}: {error}") from error

    def elements(self, part: str, name: str) -> list[Attributes]:
        """The attributes of each element of this name; none if the part is missing."""
        finder = _Finder(name)
        if part in self:
            self.read(part, finder)
        return finder.found

    def relations(self, part: str) -> dict[str, PartRelation]:
        """The parts that an Office Open XML part refers to, by id. The package itself is the part ''."""
        folder, name = posixpath.split(part)
        return {
            found.get("Id", ""): PartRelation(
                found.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, unquote(found.get("Target", "")))).lstrip("/"),
            )
            for found in self.elements(posixpath.join(folder, "_rels", name + ".rels"), "Relationship")
        }

    def related(self, part: str, *kinds: str) -> list[str]:
        return [found.part for found in self.relations(part).values() if found.kind in kinds and found.part in self]

    def main_part(self) -> str:
        for part in self.related("", "officeDocument"):
            return part
        raise UnreadableDocument("it is a zip file, but not an Office document")

    def read_properties(self, part: str, writer: HtmlWriter) -> None:
        if part in self:
            self.read(part, found := Properties())
            found.give_to(writer)


class _Finder(Handler):
    def __init__(self, name: str) -> None:
        self._name = name
        self.found: list[Attributes] = []

    def method(self, event: str, name: str) -> Callable[..., None] | None:
        return self.found.append if (event, name) == ("start", self._name) else None


class Properties(Handler):
    skipped = frozenset({"body", "master-styles", "styles"})  # Of a file that is one piece of XML.

    def __init__(self) -> None:
        self.texts: dict[str, list[str]] = {}
        self._open: list[str] | None = None

    def method(self, event: str, name: str) -> Callable[..., Skip] | None:
        if name != "title" and not any(name in names for names in _PROPERTIES.values()):
            return super().method(event, name)

        def start(_: Attributes) -> None:
            self._open = self.texts.setdefault(name, [])
            self._open += [", "] if self._open else []

        def end() -> None:
            self._open = None

        return start if event == "start" else end

    def text(self, text: str) -> None:
        if self._open is not None:
            self._open.append(text)

    def give_to(self, writer: HtmlWriter) -> None:
        texts = {name: "".join(pieces) for name, pieces in self.texts.items()}
        writer.title = texts.get("title", "")
        for meta, names in _PROPERTIES.items():
            writer.properties[meta] = next(filter(None, map(texts.get, names)), "")
