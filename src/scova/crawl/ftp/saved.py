"""How is a saved listing imported?"""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from scova.crawl.ftp.intake import Intake
from scova.crawl.ftp.lines import MAX_LINE_BYTES
from scova.crawl.ftp.listing import ListingReader
from scova.crawl.job import Job
from scova.errors import SourceError
from scova.store.entry_columns import readable

_BLOCK_BYTES = 2 << 20
# A file that has this many other lines before its first entry is no listing.
_MAX_LINES_BEFORE_ENTRY = 1000
_DECOMPRESSORS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_YEAR_2000 = 946_684_800
# What an editor or a terminal does to a listing: how to tell, what to replace, and with what. A name may end in a
# space or hold a no-break one, so only a place where no name can be is proof.
_DAMAGE = [
    (re.compile(rb"\x1b\[[\d;]*m"), re.compile(rb"\x1b\[[\d;]*[mK]"), b""),
    (re.compile(rb"(?m)^(?:[-dl][-rwxsStT]{9}|\d\d-\d\d-\d+) ?\xc2\xa0"), re.compile(rb"\xc2\xa0"), b" "),
    (re.compile(rb"(?m)^(?:\.(?:[/\\].*)?:|total \d+)[ \t]+$"), re.compile(rb"(?<![ \t])[ \t]++\n"), b"\n"),
]
_EVIDENCE_BYTES = 1 << 16


def import_listing(job: Job, stop: threading.Event) -> None:
    base_url = job.source.base_url or ""
    intake = Intake(job.catalog, job.source, base_url)
    try:
        reader = _read(job, intake, stop, job.source.encoding)
        if reader.wants_codec and not job.source.encoding:
            codec = intake.encoding()[1]
            intake.discard()
            reader = _read(job, intake, stop, codec)
    except BaseException:
        intake.discard()
        raise
    if stop.is_set():
        intake.discard()
        return
    job.progress.entries = intake.finish()
    job.progress.skipped = reader.unread_count
    job.catalog.clear_log()
    for number, line in reader.unread:
        detail = f"line {number}: {readable(line, intake.encoding()[1])}"
        job.catalog.log(f"{job.source.location}:{number}", "unreadable line", detail)
    if count := reader.unread_count:
        lines = f"{count:,} lines were" if count > 1 else "1 line was"
        job.notes.append(f"{lines} not understood, the first being line {reader.unread[0][0]}; see scova log")
    if reader.prefix and reader.prefix != b"/":
        job.notes.append(f"the listing's {readable(reader.prefix, intake.encoding()[1])} is taken to be {base_url}")


def _read(job: Job, intake: Intake, stop: threading.Event, codec: str | None) -> ListingReader:
    path = Path(job.source.location)
    try:
        # A date without a year lies before the listing was saved, however long ago that was.
        saved = os.path.getmtime(path)
        now = min(saved, time.time()) if saved > _YEAR_2000 else time.time()
        reader = ListingReader(int(now), unquote_to_bytes(urlsplit(intake.base_url).path), codec)
        for block in _tidied(blocks(path)):
            intake.add(reader.read_block(block))
            job.progress.entries = job.progress.done = job.progress.found = reader.entry_count
            if stop.is_set() or (not reader.entry_count and reader.unread_count >= _MAX_LINES_BEFORE_ENTRY):
                break
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, UnicodeDecodeError):
        raise SourceError(f"{path} is cut short or damaged; fetch the listing again") from None
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror or error}") from None
    if not reader.entry_count and not stop.is_set():
        raise SourceError(
            _no_listing(path, "none of its lines describes a file" if reader.unread else "it lists nothing")
        )
    return reader


def _tidied(blocks: Iterator[bytes]) -> Iterator[bytes]:
    repairs = None
    for block in blocks:
        if repairs is None:
            start = block[: block.rfind(b"\n", 0, _EVIDENCE_BYTES) + 1]
            repairs = [(damage, repair) for evidence, damage, repair in _DAMAGE if evidence.search(start)]
        for damage, repair in repairs:
            block = damage.sub(repair, block)
        yield block


def blocks(path: Path) -> Iterator[bytes]:
    """The file in runs of whole lines, each ended by a line feed."""
    rest, ends_with_return = b"", None
    for data in _contents(path):
        if ends_with_return is None:
            data, ends_with_return = data.removeprefix(codecs.BOM_UTF8), b"\n" not in data
        # Where line feeds end the lines, a return on its own is part of a name.
        data = rest + (data.replace(b"\r", b"\n") if ends_with_return else data)
        end = data.rfind(b"\n") + 1
        block, rest = data[:end], data[end:]
        if len(rest) > 16 * MAX_LINE_BYTES:
            raise SourceError(_no_listing(path, f"it has a line of over {16 * MAX_LINE_BYTES >> 10} KB"))
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")
        if block:
            yield block
    if rest:
        yield rest.rstrip(b"\r\x1a") + b"\n"


def _contents(path: Path) -> Iterator[bytes]:
    with ExitStack() as files:
        file: io.BufferedIOBase = files.enter_context(path.open("rb"))
        magic = file.read(8)
        file.seek(0)
        for mark, decompress in _DECOMPRESSORS.items():
            if magic.startswith(mark):
                file = files.enter_context(decompress(file))  # type: ignore[operator]
        data = file.read(_BLOCK_BYTES)
        # PowerShell redirects into UTF-16.
        wide = codecs.getincrementaldecoder("utf-16")() if data[:2] in (b"\xff\xfe", b"\xfe\xff") else None
        while data:
            yield wide.decode(data).encode() if wide else data
            data = file.read(_BLOCK_BYTES)


def _no_listing(path: Path, why: str) -> str:
    return f"{path} is not an FTP listing: {why}; Scova reads the output of ls -lR, ncftpls -R, lftp and MLSD"
