"""Which folder does each line of a listing belong to?

One state machine reads saved files and live replies: a header sets the folder, and entry lines follow it.
"""

import re
from collections.abc import Iterator

import numpy as np

from scova.columns.spans import covered
from scova.columns.strings import Strings
from scova.crawl.ftp import bulk
from scova.crawl.ftp.lines import MAX_LINE_BYTES, LineReader
from scova.store.entry_columns import Entries, Entry, raw_strings, readable

MAX_LOGGED_LINES = 1000

# `total 52` in any language, and the sums and volume lines of Windows' `dir`.
_TOTAL = re.compile(
    rb"[^ 0-9]{1,24} \d[\d.,]*[KMGT]?|[\d,]+ (?:File|Dir)\(s\) .*|Volume (?:in drive|Serial) .*|Total Files Listed:",
    re.IGNORECASE,
)
_BROKEN_ENTRY = re.compile(rb"[-dl][-rwxsStT]{9} ")
_DOS_TOP = re.compile(rb"\.?\\|[A-Za-z]:\\")
_ABSOLUTE = re.compile(rb"/|[A-Za-z]:/")
_FULL_WIDTH_COLONS = ("：".encode(), "：".encode("gbk"))


class ListingReader:
    """Give it a listing's lines in order, without their line ends.

    `now` settles dates with no year. `top` is the path at which the listing is published: a first header that repeats
    its end is not added to it again. `codec` is only needed once `wants_codec` turns true.
    """

    def __init__(self, now: int, top: bytes = b"/", codec: str | None = None) -> None:
        self._now, self._top, self._codec = now, top, codec
        self.lines = LineReader(now)
        self.folder: bytes | None = b""  # None after a header that leads outside the listing
        self.prefix: bytes | None = None  # what the headers start with, and folders do not
        self.line_count = self.entry_count = self.unread_count = 0
        self.unread: list[tuple[int, bytes]] = []
        self.saw_dots = False
        self.wants_codec = False

    def read(self, line: bytes) -> Entry | None:
        """The line's entry, which lies in `self.folder`; None for any other line."""
        self.line_count += 1
        is_plain_header = line.startswith(b"./") and line.endswith(b":")
        entry = None if is_plain_header else self.lines.entry(line)
        if entry is None:
            self._read_other(line)
        elif entry[0] in (b".", b".."):
            self.saw_dots = True
        elif self.folder is None:
            self._note_unread(line)
        else:
            self.entry_count += 1
            return entry
        return None

    def sections(self, lines: list[bytes]) -> Iterator[tuple[bytes, list[Entry]]]:
        """Each run of entries, with its folder."""
        folder, entries = b"", list[Entry]()
        for line in lines:
            if entry := self.read(line):
                if self.folder != folder:
                    if entries:
                        yield folder, entries
                    folder, entries = self.folder or b"", []
                entries.append(entry)
        if entries:
            yield folder, entries

    def read_block(self, block: bytes) -> Entries:
        """What `sections` gives for these lines, each ended by a line feed, but quicker and in another order."""
        if b"\0" in block or self.folder is None:
            return Entries.of(list(self.sections(block.split(b"\n")[:-1])))
        data = np.frombuffer(block + bulk.PADDING, np.uint8)
        ends = np.flatnonzero(data == ord("\n"))
        starts = np.append([0], ends[:-1] + 1)
        scanned = bulk.scan(data, starts, ends, self._now)
        is_left = ends > starts
        is_left[scanned.line] = False
        left = np.flatnonzero(is_left)

        lines_before, scanned_so_far = self.line_count, 0
        folders: list[bytes | None] = [self.folder]
        header_lines: list[int] = []
        others: list[tuple[bytes, list[Entry]]] = []
        places = left.tolist(), starts[left].tolist(), ends[left].tolist(), scanned.line.searchsorted(left).tolist()
        for number, start, end, scanned_before in zip(*places, strict=True):
            self.line_count = lines_before + number
            self.entry_count += scanned_before - scanned_so_far
            scanned_so_far = scanned_before
            if entry := self.read(block[start:end]):
                if not others or others[-1][0] != self.folder:
                    others.append((self.folder or b"", []))
                others[-1][1].append(entry)
            elif self.folder is not folders[-1]:
                folders.append(self.folder)
                header_lines.append(number)
        self.line_count = lines_before + len(ends)
        self.entry_count += len(scanned.line) - scanned_so_far

        names = data[covered(scanned.name_start, ends[scanned.line] + 1, len(data))]
        names[names == ord("\n")] = 0
        folder = np.searchsorted(header_lines, scanned.line).astype(np.int32)
        paths = raw_strings(path or b"" for path in folders)
        entries = Entries(paths, Strings.split(names), folder, scanned.size, scanned.modified, scanned.kind)
        if None in folders:
            is_outside = np.array([path is None for path in folders])[folder]
            for number in scanned.line[is_outside].tolist():
                self._note_unread(block[starts[number] : ends[number]], lines_before + number + 1)
                self.entry_count -= 1
            entries = entries.where(~is_outside)
        return Entries.join([entries, Entries.of(others)]) if others else entries

    def _read_other(self, line: bytes) -> None:
        text = line.rstrip(b" \t")
        if len(text) > MAX_LINE_BYTES or b"\0" in text:
            self._note_unread(line)
        elif text.startswith(b"./") and text.endswith(b":"):
            self._enter(text[:-1], line)
        elif not text or _TOTAL.fullmatch(text.lstrip()):
            return
        elif text.endswith(b":") and not _BROKEN_ENTRY.match(text):
            self._enter(text[:-1], line)
        elif text.lstrip().startswith(b"Directory of "):
            self._enter(text.lstrip()[13:], line)
        elif text.startswith(b".") and text.endswith(_FULL_WIDTH_COLONS):
            self._enter(text.removesuffix(_FULL_WIDTH_COLONS[0]).removesuffix(_FULL_WIDTH_COLONS[1]), line)
        else:
            self._note_unread(line)

    def _enter(self, path: bytes, line: bytes) -> None:
        if path.lstrip(b" \t")[:2] in (b".", b"./", b".\\"):
            path = path.lstrip(b" \t")
        if b"\\" in path and b"/" not in path and (self.lines.saw_dos or _DOS_TOP.match(path)):
            path = self._with_slashes(path)
        path += b"/"
        if self.prefix is None:
            self.prefix = self._first_prefix(path)
        path = path.removeprefix(self.prefix).removeprefix(b"./")
        if b"./" in path or b"//" in path or path.startswith(b"/"):
            steps = [step for step in path.split(b"/") if step not in (b"", b".")]
            if b".." in steps:
                self.folder = None
                return self._note_unread(line)
            path = b"".join(step + b"/" for step in steps)
        self.folder = path
        return None

    def _first_prefix(self, path: bytes) -> bytes:
        """A listing made with `ls -lR /srv/ftp` or `ls -lR ../pub` repeats that path in every header."""
        # After entries with no header, the first header is already one level down.
        top = path[: path.rfind(b"/", 0, -1) + 1] if self.entry_count else path
        is_whole_path = _ABSOLUTE.match(top) or top.startswith(b"../") or self._top.endswith(b"/" + top)
        return top.rstrip(b"/") + b"/" if top and is_whole_path else b""

    def _with_slashes(self, path: bytes) -> bytes:
        """In GBK, Big5 and Shift_JIS the second byte of a letter may look like a backslash.

        Without a codec such a byte stays, since a broken letter would mislead the detector.
        """
        joined, *steps = path.split(b"\\")
        for step in steps:
            is_separator = joined[-1:] < b"\x80"
            if not is_separator:
                self.wants_codec = True
                is_separator = self._codec is not None and readable(joined + b"\\", self._codec).endswith("\\")
            joined += (b"/" if is_separator else b"\\") + step
        return joined

    def _note_unread(self, line: bytes, number: int | None = None) -> None:
        self.unread_count += 1
        if len(self.unread) < MAX_LOGGED_LINES:
            self.unread.append((number or self.line_count, line[:200]))
