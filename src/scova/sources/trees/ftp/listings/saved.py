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
from collections.abc import Iterator, Set
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

import numpy as np

from scova.errors import SourceError
from scova.sources.job import Job
from scova.sources.outcomes import Reason
from scova.sources.trees.file_tree import Gap
from scova.sources.trees.ftp.listings.closed_folders import closed_folder_names, denied_name
from scova.sources.trees.ftp.listings.dates import ambiguous_months
from scova.sources.trees.ftp.listings.lines import MAX_LINE_BYTES
from scova.sources.trees.ftp.listings.listing import ListingReader
from scova.sources.trees.ftp.listings.style import style_of, tidied
from scova.sources.trees.names.intake import Intake
from scova.sources.trees.names.missing import paths_in, split_path
from scova.sources.trees.names.settle import Settling
from scova.store.catalogs.entry_columns import entry_url, readable

_BLOCK_BYTES = 2 << 20
# A file that has this many other lines before its first entry is no listing.
_MAX_LINES_BEFORE_ENTRY = 1000
_DECOMPRESSORS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_YEAR_2000 = 946_684_800
# How an entry, a header or a total starts, unlike a prompt or a signature after the listing.
_BEGUN = re.compile(rb"\s*(?:[-dl](?:[-r]|$)|[\d./]|\w+=|total)")


@dataclass
class _Ending:
    """A listing's last line if it has no line end, and the path that this line gave, if any."""

    line: bytes = b""
    path: bytes = b""


def import_listing(job: Job, stop: threading.Event) -> None:
    base_url = job.source.base_url or ""
    intake = Intake(job.catalog, job.source, base_url)
    try:
        codec = job.source.encoding
        reader, ending = _read(job, intake, stop, codec)
        if reader.wants_codec and not codec:
            codec = intake.encoding()[1]
            reader, ending = _read(job, intake, stop, codec)
        if reader.wider_prefix is not None:
            reader, ending = _read(job, intake, stop, codec, reader.wider_prefix)
        words = reader.style.month_words | reader.lines.month_words
        if words & (ambiguous_months(words) ^ reader.style.ambiguous_months):
            reader, ending = _read(job, intake, stop, codec, reader.prefix, words)
    except BaseException:
        intake.discard()
        raise
    if stop.is_set():
        intake.discard()
        return
    job.progress.entries = _settle(job, intake, reader, ending)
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


def _settle(job: Job, intake: Intake, reader: ListingReader, ending: _Ending) -> int:
    """Put the new entries in place of the old, as far as they can be believed, and give their number."""

    def closed_among(folders: Set[bytes]) -> set[bytes]:
        names = closed_folder_names(tidied(blocks(Path(job.source.location))), reader.style)
        return {folder for folder in folders if split_path(folder)[1] in names}

    intake.narrow()
    gaps = {b"": Gap(Reason.FORBIDDEN.value, "permission denied")} if _is_all_denied(reader) else {}
    settling = Settling(job, intake, gaps, closed_among)
    last_url = entry_url(intake.base_url, ending.path) if ending.path else ""
    was_cut = bool(last_url) and last_url == intake.old.cut_url
    is_cut = bool(ending.line and intake.old.count) and _is_cut(intake, settling, reader, ending)
    if last_url and (is_cut or was_cut):
        intake.writer.narrow(lambda entries: np.array([path != ending.path for path in entries.paths()]))
    settling.run(f"the listing stops in the middle of line {reader.line_count:,}" if is_cut else None)
    return intake.finish(cut_url=last_url if is_cut or was_cut else "")


def _is_cut(intake: Intake, settling: Settling, reader: ListingReader, ending: _Ending) -> bool:
    """Editors too leave off the last line end, so it takes more: half a line, half a name or a folder left empty."""
    if not ending.path:
        is_unread = bool(reader.unread) and reader.unread[-1][0] == reader.line_count
        is_begun = _BEGUN.match(ending.line) is not None
        return is_begun and (bool(settling.emptied) or (is_unread and intake.writer.count() < intake.old.count))
    folder = [split_path(ending.path)[0]]
    old = {path for path in paths_in(intake.old_entries(), folder) if path.startswith(ending.path.removesuffix(b"/"))}
    if ending.path in old:
        return False
    return bool(old.difference(paths_in(intake.writer.added(), folder)) or settling.emptied)


def _is_all_denied(reader: ListingReader) -> bool:
    return not reader.entry_count and any(denied_name(line) for _, line in reader.unread)


def _read(
    job: Job,
    intake: Intake,
    stop: threading.Event,
    codec: str | None,
    prefix: bytes | None = None,
    month_words: frozenset[bytes] = frozenset(),
) -> tuple[ListingReader, _Ending]:
    """Read the whole listing into the intake, in place of any earlier reading."""
    intake.discard()
    path, ending = Path(job.source.location), _Ending()
    try:
        # A date without a year lies before the listing was saved, however long ago that was.
        saved = os.path.getmtime(path)
        now = min(saved, time.time()) if saved > _YEAR_2000 else time.time()
        tidy = tidied(blocks(path, ending))
        first, top = next(tidy, b"\n"), unquote_to_bytes(urlsplit(intake.base_url).path)
        style = style_of(first)
        style = replace(style, month_words=style.month_words | month_words)
        reader = ListingReader(int(now), top, style, codec, prefix)
        for block in chain([first], tidy):
            intake.add(entries := reader.read_block(block))
            if ending.line and len(entries):
                ending.path = entries.paths()[-1]
            job.progress.entries = job.progress.done = job.progress.found = reader.entry_count
            if stop.is_set() or (not reader.entry_count and reader.unread_count >= _MAX_LINES_BEFORE_ENTRY):
                break
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, UnicodeDecodeError):
        raise SourceError(f"{path} is cut short or damaged; fetch the listing again") from None
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror or error}") from None
    # A listing that once had files may now say that its folder is empty, or closed.
    says_why = (reader.line_count > 1 and not reader.unread) or _is_all_denied(reader)
    if not (reader.entry_count or stop.is_set() or (says_why and intake.old.generation)):
        raise SourceError(
            _no_listing(path, "none of its lines describes a file" if reader.unread else "it lists nothing")
        )
    return reader, ending


def blocks(path: Path, ending: _Ending | None = None) -> Iterator[bytes]:
    """The file in runs of whole lines, each ended by a line feed. A last line that had none comes alone."""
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
        if ending:
            ending.line = rest.strip(b"\r\x1a")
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
