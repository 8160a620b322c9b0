"""Which folder does each line of a listing belong to?

One state machine reads saved files and live replies: a header sets the folder, and entry lines follow it.
"""

import re
from collections.abc import Iterator

import numpy as np

from scova.columns.spans import covered
from scova.columns.strings import Strings
from scova.sources.trees.ftp.listings import bulk
from scova.sources.trees.ftp.listings.lines import MAX_LINE_BYTES, LineReader, spellings
from scova.sources.trees.ftp.listings.style import PLAIN, ListingStyle
from scova.store.catalogs.entry_columns import Entries, Entry, EntryKind, raw_strings, readable

MAX_LOGGED_LINES = 1000

# `total 52` and the sums of Windows' `dir` in any language, and its volume lines in English.
_TOTAL = re.compile(
    rb"[^ 0-9]{1,24} \d[\d.,]*[KMGT]?|\d+ [^-\d]{3,24} \d[^ ]* [^\d]{3,30}|Volume (?:in drive|Serial) .*", re.IGNORECASE
)
# `Directory of D:\ftp` in any language. Some put their words after the path.
_DIR_HEADER = re.compile(
    rb"\s*+(?:[^\\:]+ )?((?:[A-Za-z]:|\\)\\[^>]*?)(?: (?:%b))?"
    % b"|".join(map(re.escape, spellings("的目录", "的目錄", "のディレクトリ", "디렉터리")))
)
_BROKEN_ENTRY = re.compile(rb"[-dl][-rwxsStT]{9} ")
_DOS_TOP = re.compile(rb"\.?\\|[A-Za-z]:\\")
_ABSOLUTE = re.compile(rb"/|[A-Za-z]:/|\.\./")
_FULL_WIDTH_COLONS = ("：".encode(), "：".encode("gbk"))


class ListingReader:
    """Give it a listing's lines in order, without their line ends.

    `now` settles dates with no year. `top` is the path at which the listing is published: a first header that ends in
    the same folder is not added to it again. `codec` and `prefix` are for a second reading, which is needed if the
    first leaves `wants_codec` true or `wider_prefix` set.
    """

    def __init__(
        self,
        now: int,
        top: bytes = b"/",
        style: ListingStyle = PLAIN,
        codec: str | None = None,
        prefix: bytes | None = None,
    ) -> None:
        self._now, self._top, self.style, self._codec = now, top, style, codec
        self._has_paths = style.has_paths
        self.lines = LineReader(now, style.day_first, style.ambiguous_months)
        # The quick reader takes names as they are written, and months to be English.
        self._is_plain = not style.unquote and b"Jan" not in style.ambiguous_months
        self.folder: bytes | None = b""  # None after a header that leads outside the listing
        self.prefix = prefix  # what the headers start with, and folders do not
        self.wider_prefix: bytes | None = None  # what they all start with, if some lie outside `prefix`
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
            return None
        name, is_folder = entry[0], entry[1] == EntryKind.FOLDER
        if self.style.unquote:
            name = self.style.unquote(name)
        if is_folder:
            name = name.removesuffix(b"/")
        if self._has_paths and b"\0" not in name:
            name = self._enter_parent(name, is_folder)
        if name in (b".", b".."):
            self.saw_dots = True
        elif self.folder is None or not name or b"/" in name or b"\0" in name:
            self._note_unread(line)
        else:
            self.entry_count += 1
            return (name, *entry[1:])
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
        if b"\0" in block or self.folder is None or self._has_paths or not self._is_plain:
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
            self._read_header(text[:-1], line)
        elif not text or _TOTAL.fullmatch(text.lstrip()):
            return
        elif text.endswith(b":") and not _BROKEN_ENTRY.match(text):
            self._read_header(text[:-1], line)
        elif header := _DIR_HEADER.fullmatch(text):
            self._read_header(header[1], line)
        elif text.startswith(b".") and text.endswith(_FULL_WIDTH_COLONS):
            self._read_header(text.removesuffix(_FULL_WIDTH_COLONS[0]).removesuffix(_FULL_WIDTH_COLONS[1]), line)
        else:
            self._note_unread(line)

    def _read_header(self, path: bytes, line: bytes) -> None:
        self._has_paths = False
        if self.style.unquote:
            path = self.style.unquote(path)
        if path.lstrip(b" \t")[:2] in (b".", b"./", b".\\"):
            path = path.lstrip(b" \t")
        if b"\\" in path and b"/" not in path and (self.lines.saw_dos or _DOS_TOP.match(path)):
            path = self._with_slashes(path)
        path += b"/"
        # What came before, if it gave neither a prefix nor an entry, was a title.
        if self.prefix is None or not (self.prefix or self.entry_count):
            # After entries with no header, the first header is already one level down.
            self.prefix = self._prefix_of(_parent(path) if self.entry_count else path)
        self.folder = self._folder_at(path)
        if self.folder is None:
            self._note_unread(line)

    def _enter_parent(self, path: bytes, is_folder: bool) -> bytes:
        """Go to the folder that a whole path lies in, and give the path's last step; `.` for the top itself."""
        parent = _parent(path + b"/")
        if self.prefix is None:
            self.prefix = self._prefix_of(path + b"/" if is_folder else parent)
        if path + b"/" == self.prefix:
            return b"."
        self.folder = self._folder_at(parent)
        return path[len(parent) :]

    def _prefix_of(self, first: bytes) -> bytes:
        """A listing made with `ls -lR /srv/ftp` or `ls -lR ../pub` repeats that path in every header."""
        is_top = _ABSOLUTE.match(first) or self._top.endswith(b"/" + first[len(_parent(first)) :])
        return first.rstrip(b"/") + b"/" if first and is_top else b""

    def _folder_at(self, path: bytes) -> bytes | None:
        prefix = self.prefix or b""
        if not path.startswith(prefix) and _ABSOLUTE.match(path) and _ABSOLUTE.match(prefix):
            shared = prefix if self.wider_prefix is None else self.wider_prefix
            while not path.startswith(shared):
                shared = _parent(shared)
            self.wider_prefix = shared
        path = path.removeprefix(prefix).removeprefix(b"./")
        if b"./" in path or b"//" in path or path.startswith(b"/") or b"\0" in path:
            steps = [step for step in path.split(b"/") if step not in (b"", b".")]
            return None if b".." in steps or b"\0" in path else b"".join(step + b"/" for step in steps)
        return path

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


def _parent(folder: bytes) -> bytes:
    return folder[: folder.rfind(b"/", 0, -1) + 1]
