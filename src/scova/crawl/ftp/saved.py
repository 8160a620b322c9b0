"""How is a saved listing imported?"""

import bz2
import codecs
import gzip
import io
import lzma
import os
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from scova.crawl.ftp.dates import ambiguous_months
from scova.crawl.ftp.intake import Intake
from scova.crawl.ftp.lines import MAX_LINE_BYTES
from scova.crawl.ftp.listing import ListingReader
from scova.crawl.ftp.style import style_of, tidied
from scova.crawl.job import Job
from scova.errors import SourceError
from scova.store.entry_columns import readable

_BLOCK_BYTES = 2 << 20
# A file that has this many other lines before its first entry is no listing.
_MAX_LINES_BEFORE_ENTRY = 1000
_DECOMPRESSORS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_YEAR_2000 = 946_684_800


def import_listing(job: Job, stop: threading.Event) -> None:
    base_url = job.source.base_url or ""
    intake = Intake(job.catalog, job.source, base_url)
    try:
        codec = job.source.encoding
        reader = _read(job, intake, stop, codec)
        if reader.wants_codec and not codec:
            codec = intake.encoding()[1]
            reader = _read(job, intake, stop, codec)
        if reader.wider_prefix is not None:
            reader = _read(job, intake, stop, codec, reader.wider_prefix)
        words = reader.style.month_words | reader.lines.month_words
        if words & (ambiguous_months(words) ^ reader.style.ambiguous_months):
            reader = _read(job, intake, stop, codec, reader.prefix, words)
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
    if reader.style.is_date_order_guessed:
        order = "day" if reader.style.day_first else "month"
        job.notes.append(f"its dates could be read either way round; the {order} is taken to come first")


def _read(
    job: Job,
    intake: Intake,
    stop: threading.Event,
    codec: str | None,
    prefix: bytes | None = None,
    month_words: frozenset[bytes] = frozenset(),
) -> ListingReader:
    """Read the whole listing into the intake, in place of any earlier reading."""
    intake.discard()
    path = Path(job.source.location)
    try:
        # A date without a year lies before the listing was saved, however long ago that was.
        saved = os.path.getmtime(path)
        now = min(saved, time.time()) if saved > _YEAR_2000 else time.time()
        tidy = tidied(blocks(path))
        first, top = next(tidy, b"\n"), unquote_to_bytes(urlsplit(intake.base_url).path)
        style = style_of(first)
        style = replace(style, month_words=style.month_words | month_words)
        reader = ListingReader(int(now), top, style, codec, prefix)
        for block in chain([first], tidy):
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
    return f"{path} is not an FTP listing: {why}; Scova reads the output of ls -lR, find -ls, dir /s, lftp and MLSD"
