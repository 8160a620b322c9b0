"""What is the quickest way to list this server's folders, and was a listing whole?

Quickest is STAT, which needs no data connection, so that many folders can be asked for in one round trip. Next is one
`LIST -R`; then MLSD or LIST, a folder at a time. A quick method is used only if it gives the same top folder as a
careful one, and whenever it gives something doubtful, the careful one is asked too.

Every method enters the folder first. Only CWD fails reliably on an unreadable folder, and it does not read spaces,
brackets or a leading dash in a name as anything else.
"""

import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from zlib import crc32

from scova.sources.trees.ftp.listings.lines import LineReader
from scova.sources.trees.ftp.listings.listing import ListingReader
from scova.sources.trees.ftp.live.connection import Connection, FtpError, GarbledError, Reply, split_lines
from scova.store.catalogs.entry_columns import UNKNOWN, Entry, EntryKind

_CUT_SHORT = re.compile(rb"(?i)truncat|unable to|failed|denied|too many")
# Some servers report a folder that they may not read with a code of success.
_DENIED = re.compile(rb"(?i)denied|failed to open|unable to read")
_NO_FILES = re.compile(rb"(?i)no files|is empty")
_REFUSALS = (530, 532, 550, 553)
# How long a server gets to show that it answers a second command sent ahead, or a kind of command at all.
_PROBE_SECONDS = 5.0
# This many empty folders are checked with the careful method before a quick method's empty reply is believed.
_EMPTY_CHECKS = 3


@dataclass
class Listing:
    """One folder's entries. With a `problem`, they may be only some of them, or none."""

    entries: list[Entry] = field(default_factory=list)
    problem: str | None = None
    is_closed: bool = False  # the problem is that the server refuses this folder
    saw_dots: bool = False
    unread: list[tuple[int, bytes]] = field(default_factory=list)
    uniques: dict[bytes, bytes] = field(default_factory=dict)  # by name, what the server calls each subfolder
    # By name, a number that changes with a file's mode or owners. A file is fetched again then, as it may be closed.
    versions: dict[bytes, int] = field(default_factory=dict)

    def add(self, entry: Entry, lines: LineReader) -> None:
        """The entry is the one that `lines` read last."""
        name, kind, _, modified = entry
        self.entries.append(entry)
        if kind == EntryKind.FOLDER and lines.unique:
            self.uniques[name] = lines.unique
        elif kind == EntryKind.FILE and modified != UNKNOWN:  # One with no time is fetched at every crawl anyway.
            self.versions[name] = _version(lines.access)

    def names(self) -> set[bytes]:
        """Links are left out, since a server may show one with one method and hide it with another."""
        return {name for name, kind, _, _ in self.entries if kind != EntryKind.LINK}

    def covers(self, other: "Listing") -> bool:
        return other.names() <= {entry[0] for entry in self.entries}


@lru_cache(1024)
def _version(access: bytes) -> int:
    """The padding depends on the folder's other entries, so it is left out."""
    return crc32(b" ".join(access.split()))


def refused(connection: Connection, reply: Reply) -> Listing:
    """For a folder that cannot be entered. Its parent has just listed it, so a 550 does not mean that it is gone."""
    return Listing(problem=connection.shown(reply.text), is_closed=reply.code in _REFUSALS)


def read_listing(lines: list[bytes], reader: ListingReader) -> Listing:
    """A reply about one folder. It has no headers, so whatever looks like one is a piece of a broken name."""
    listing = Listing()
    reader.saw_dots, reader.unread, reader.line_count = False, [], 0
    for line in lines:
        if entry := reader.read(line):
            listing.add(entry, reader.lines)
        reader.folder = b""
    listing.saw_dots, listing.unread = reader.saw_dots, reader.unread
    return listing


class Methods:
    """What was learned of one server. All connections share it; each brings its own reader."""

    def __init__(self, top: bytes) -> None:
        self.top = top  # absolute, with a closing slash
        self.careful = b"LIST"
        self.stat: bytes | None = None
        self.sends_ahead = False
        self.tree: dict[bytes, Listing] | None = None  # the answer to LIST -R
        self.top_unique: tuple[bytes, ...] = ()  # what the server calls the top folder, if it says
        self._second_opinion: bytes | None = None
        self._shows_dots: dict[bytes, bool] = {}
        self._largest_whole = 0
        self._empty_checks_left = _EMPTY_CHECKS

    @property
    def name(self) -> str:
        return "STAT" if self.stat else "LIST -R" if self.tree is not None else self.careful.split()[0].decode()

    def list_top(self, connection: Connection, reader: ListingReader) -> Listing:
        """Settle the careful method on the top folder, which the connection is in."""
        has_mlsd = b"MLS" in connection.ask(b"FEAT").text.upper()
        tried = []
        for command in [b"MLSD"] * has_mlsd + [b"LIST -a", b"LIST"]:
            tried.append((command, self._transfer(connection, command, reader)))
            if tried[-1][1].entries or tried[-1][1].saw_dots:
                break
        self.careful, listing = max(tried, key=lambda it: (bool(it[1].entries), it[1].saw_dots, not it[1].problem))
        if not listing.entries and not listing.saw_dots:
            # A server that knows no options takes `-a` for a name, and refuses that.
            listing = next((it for command, it in tried if it.is_closed and command != b"LIST -a"), listing)
        self._shows_dots[self.careful] = listing.saw_dots
        self._second_opinion = b"LIST -a" if self.careful == b"MLSD" else None
        if listing.uniques:
            self.top_unique = tuple(re.findall(rb"(?i)unique=([^;]+);", connection.ask(b"MLST").text)[:1])
        if listing.unread and not listing.entries and not listing.saw_dots:
            listing.problem = f"its listings are of an unknown kind: {connection.shown(listing.unread[0][1])}"
        return listing

    def try_stat(self, connection: Connection, reader: ListingReader, top: Listing) -> Listing:
        """Choose STAT if it agrees with the top folder's listing. Gives the fuller of the two."""
        connection.timeout_seconds = min(_PROBE_SECONDS, connection.timeout_seconds)
        for command in (b"STAT -a", b"STAT ."):
            listing = _stat_listing(connection, reader, command)
            agrees = listing.covers(top) or (top.problem and len(listing.entries) >= len(top.entries))
            if listing.entries and agrees:
                self.stat, self._shows_dots[command] = command, listing.saw_dots
                top = self._reconcile(listing, top)
                break
        if self.stat:
            connection.send([b"NOOP", b"PWD"])
            self.sends_ahead = [connection.reply().code, connection.reply().code] == [200, 257]
        connection.timeout_seconds = connection.server.timeout_seconds
        return top

    def try_recursion(self, connection: Connection, top: Listing, on_lines: Callable[[int], None]) -> None:
        """Keep the answer to LIST -R, if it goes below the top. Folders that it lacks or leaves empty are not in it."""
        connection.ask(b"CWD " + self.top)
        lines = 0

        def count(data: bytes) -> None:
            nonlocal lines
            on_lines(lines := lines + data.count(b"\n"))

        data, reply = connection.transfer(b"LIST -aR" if self.careful != b"LIST" else b"LIST -R", on_data=count)
        reader, tree = ListingReader(int(time.time()), self.top), defaultdict[bytes, Listing](Listing)
        for line in split_lines(data):
            if entry := reader.read(line):
                tree[reader.folder or b""].add(entry, reader.lines)
        if tree and (not reply.is_good or _CUT_SHORT.search(reply.text)):
            tree.popitem()
        if len(tree) > 1 and tree.pop(b"", Listing()).covers(top):
            self.tree = tree

    def list_quickly(
        self, connection: Connection, reader: ListingReader, folders: Sequence[bytes]
    ) -> Iterator[Listing | None]:
        """Each folder's listing in turn, or None where the quick method has none. After a GarbledError, trust none."""
        if self.stat is None:
            for folder in folders:
                yield self.tree.pop(folder, None) if self.tree else None
            return
        if self.sends_ahead:
            commands = (command for folder in folders for command in (b"CWD " + self.top + folder, self.stat))
            connection.send([*commands, b"NOOP"])
        for folder in folders:
            entered = connection.reply() if self.sends_ahead else connection.ask(b"CWD " + self.top + folder)
            _expect(entered, 200, 250, 257)
            listing = _stat_listing(connection, reader, None if self.sends_ahead else self.stat)
            if entered.code >= 500:
                yield refused(connection, entered)
            else:
                is_clean = entered.is_good and not listing.problem and not listing.unread
                yield listing if is_clean and listing.saw_dots >= self._shows_dots[self.stat] else None
        # A name with a line break can end a reply early, and shift all later ones to the wrong folders.
        if (connection.reply() if self.sends_ahead else connection.ask(b"NOOP")).code in range(211, 260):
            raise GarbledError("the server's replies are out of step")

    def is_sure(self, quick: Listing) -> bool:
        """A server that cuts listings does so at some length, so only those longer than any whole one are in doubt."""
        if quick.entries:
            return len(quick.entries) <= self._largest_whole
        return bool(quick.problem) or quick.saw_dots or self._empty_checks_left <= 0

    def complete(self, connection: Connection, reader: ListingReader, folder: bytes, quick: Listing | None) -> Listing:
        """The folder's listing, asking the server again if `quick` is missing or doubtful."""
        if quick and self.is_sure(quick):
            return quick
        entered = connection.ask(b"CWD " + self.top + folder)
        if entered.code >= 500:
            return refused(connection, entered)
        if not entered.is_good:
            raise FtpError(connection.shown(entered.text))
        careful = self._transfer(connection, self.careful, reader)
        if not careful.problem and not careful.entries and careful.saw_dots < self._shows_dots[self.careful]:
            careful.problem = "the server sent nothing, not even `.`, so it cannot read the folder"
            careful.is_closed = True
        if not quick and self._second_opinion and len(careful.entries) > self._largest_whole:
            second = self._transfer(connection, self._second_opinion, reader)
            if second.problem:
                self._second_opinion = self._second_opinion if second.entries else None
            else:
                quick = second
        return self._reconcile(quick, careful) if quick else careful

    def _reconcile(self, quick: Listing, careful: Listing) -> Listing:
        # The usual method is preferred, so that a folder reads the same whether or not it was checked.
        usual, other = (quick, careful) if self.stat or self.tree is not None else (careful, quick)
        usual.uniques = careful.uniques
        if not careful.problem and usual.covers(other):
            self._largest_whole = max(self._largest_whole, len(usual.entries))
            self._empty_checks_left -= not usual.entries
            return usual
        if not usual.entries:
            self._empty_checks_left = sys.maxsize
        if not careful.problem and other.covers(usual):
            return other
        known = {entry[0] for entry in careful.entries}
        careful.entries += [entry for entry in quick.entries if entry[0] not in known]
        careful.versions = quick.versions | careful.versions
        careful.problem = careful.problem or "two ways of listing it gave different names, so both may be cut short"
        return careful

    def _transfer(self, connection: Connection, command: bytes, reader: ListingReader) -> Listing:
        data, reply = connection.transfer(command)
        if reply.code in (425, 426):
            raise FtpError(f"the data connection failed: {connection.shown(reply.text)}")
        listing = read_listing(split_lines(data), reader)
        # A path in the reply is no verdict, though it may hold any word.
        verdict = re.sub(rb'"[^\n]*"|/[^\n]*', b"", reply.text)
        if not data and _NO_FILES.search(verdict):
            return listing
        if not reply.is_good or _CUT_SHORT.search(verdict):
            listing.problem = connection.shown(reply.text)
            listing.is_closed = not listing.entries and (reply.code in _REFUSALS or bool(_DENIED.search(reply.text)))
        return listing


def _stat_listing(connection: Connection, reader: ListingReader, command: bytes | None) -> Listing:
    if command:
        connection.send([command])
    reply = connection.reply(is_listing=True)
    _expect(reply, 211, 212, 213)
    if not reply.is_good:
        return Listing(problem=connection.shown(reply.text))
    code = b"%d-" % reply.code
    return read_listing([line.removeprefix(code) for line in split_lines(reply.body)], reader)


def _expect(reply: Reply, *codes: int) -> None:
    if reply.code < 400 and reply.code not in codes:
        raise GarbledError("the server's replies are out of step")
