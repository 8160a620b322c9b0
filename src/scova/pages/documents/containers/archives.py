"""What do the members of a zip or tar file say? Nothing is unpacked to disk, and links are not followed."""

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from turbohtml.detect import detect

from scova.pages.documents import kinds
from scova.pages.documents.choice import why_name_only
from scova.pages.documents.containers.members import MAX_INFLATED_BYTES, MAX_MEMBER_BYTES, Members
from scova.pages.documents.convert import read_into
from scova.pages.documents.findings import TOO_LARGE, UNREADABLE
from scova.pages.documents.office.package import ZIP_ERRORS
from scova.pages.documents.sniffing import sniff
from scova.pages.documents.writer import ClosedDocument, HtmlWriter, NoDocument, UnreadableDocument

_IS_ENCRYPTED, _HAS_UTF8_NAME = 0x0001, 0x0800
_CHUNK_BYTES = 1 << 20
# By the first byte of what they open.
_OPENERS: dict[int, Callable[..., Any]] = {0x1F: gzip.open, ord("B"): bz2.open, 0xFD: lzma.open}
_TAR_ENDINGS = (".tar", ".tgz", ".tbz", ".tbz2", ".txz")


def read_zip(body: bytes, writer: HtmlWriter) -> None:
    try:
        archive = zipfile.ZipFile(io.BytesIO(body))
    except ZIP_ERRORS as error:
        raise UnreadableDocument(f"it is damaged or not a zip file: {error}") from error
    members, entries = Members(writer), archive.infolist()
    # zipfile takes every name that is not marked as UTF-8 for the American code page.
    unmarked = {it: it.filename.encode("cp437", "replace") for it in entries if not it.flag_bits & _HAS_UTF8_NAME}
    codec = _codec_of_names(b"\n".join(unmarked.values()))
    for entry in entries:
        name = unmarked[entry].decode(codec, "replace") if entry in unmarked else entry.filename
        if not (name.endswith(("/", "\\")) or stat.S_ISLNK(entry.external_attr >> 16) or members.is_full):
            members.read(name, entry.file_size, partial(_unzipped, archive, entry))


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & _IS_ENCRYPTED:
        raise ClosedDocument("it needs a password")
    # With another method, zipfile puts no bound on what a few bytes inflate to.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableDocument("it is compressed by another method than Deflate; unpack it to have it read")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)


def _codec_of_names(names: bytes) -> str:
    """Windows writes them in its country's DOS code page, where Western letters with accents mostly stand alone."""
    found = detect(names)
    is_western = not re.search(rb"[\x80-\xff]{3}", names)
    return "cp850" if is_western and found.encoding != "UTF-8" else found.codec or "cp850"


def read_tar(body: bytes, writer: HtmlWriter, *, is_cut: bool = False) -> None:
    """`is_cut` says that `body` is only as much as may be inflated."""
    try:
        archive = tarfile.open(fileobj=io.BytesIO(body), mode="r:", errors="replace")  # noqa: SIM115 (it is in memory)
    except (tarfile.TarError, ValueError) as error:
        raise UnreadableDocument(f"it is damaged or not a tar file: {error}") from error
    members = Members(writer)
    try:
        while not members.is_full and (entry := archive.next()):
            if entry.isreg() and (stream := archive.extractfile(entry)):
                members.read(entry.name, entry.size, stream.read)
    except (tarfile.TarError, ValueError) as error:
        if not is_cut:
            members.stop(f"it is damaged ({error})", UNREADABLE)
    if is_cut:
        members.stop(f"it inflates to more than {MAX_INFLATED_BYTES >> 20} MB", TOO_LARGE)


def read_compressed(body: bytes, name: str, charset: str | None, writer: HtmlWriter) -> None:
    """One file under gzip, bzip2 or xz is read as that file."""
    findings, inner_name = writer.findings, _inner_name(name)
    is_tar = inner_name.lower().endswith(".tar") or name.lower().endswith(_TAR_ENDINGS)
    room = MAX_INFLATED_BYTES - findings.inflated_bytes
    room = room if is_tar else min(room, MAX_MEMBER_BYTES)
    # A web server may have declared the compression, which its client then undid.
    inflated = _inflated(body, room + 1) if sniff(body, kinds.UNKNOWN, name) == kinds.COMPRESSED else body
    named = kinds.TAR if is_tar else kinds.media_type_of_name(inner_name)
    found = sniff(inflated, named, inner_name)
    if found == kinds.TAR:
        # Its members count as they are read, and the rest of it afterwards.
        before = findings.inflated_bytes
        read_tar(inflated, writer, is_cut=len(inflated) > room)
        findings.inflated_bytes = max(findings.inflated_bytes, min(before + len(inflated), MAX_INFLATED_BYTES))
        return
    findings.inflated_bytes += min(len(inflated), room)
    if found == kinds.COMPRESSED or not (findings.choice.reads(named, inner_name) or findings.choice.asks_for(name)):
        raise NoDocument(why_name_only(inner_name, named))
    if len(inflated) > room:
        raise UnreadableDocument(f"it inflates to more than {room >> 20} MB; unpack it to have it read")
    is_asked_for = named == kinds.CODE and findings.choice.asks_for(name)
    read_into(writer, inflated, kinds.PLAIN_TEXT if is_asked_for else named, inner_name, charset)


def _inner_name(name: str) -> str:
    """Some programs compress their own files. Then the only extension names the format, as in `a.gnumeric`."""
    stem = name.rpartition(".")[0] or name
    return name if kinds.media_type_of_name(name) == kinds.UNTOLD and not kinds.extension_of(stem) else stem


def _inflated(body: bytes, most_bytes: int) -> bytes:
    packed, out = io.BytesIO(body), io.BytesIO()
    stream = _OPENERS[body[0]](packed)
    try:
        while chunk := stream.read(min(_CHUNK_BYTES, most_bytes - out.tell())):
            out.write(chunk)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UnreadableDocument(f"it is damaged: {error}") from error
    return out.getvalue()
