"""How is a whole server listed, on few connections that may drop?"""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from scova.sources.outcomes import Reason
from scova.sources.trees.file_tree import Gap
from scova.sources.trees.ftp.listings.listing import MAX_LOGGED_LINES, ListingReader
from scova.sources.trees.ftp.live.connection import (
    Connection,
    EndlessError,
    FtpLoginError,
    GarbledError,
    Server,
    can_be_sent,
)
from scova.sources.trees.ftp.live.methods import Listing, Methods
from scova.sources.trees.names.missing import INCOMPLETE, UNREADABLE
from scova.sources.trees.servers.frontier import MAX_ENTRIES, TOO_DEEP, TOO_MANY, FolderFrontier, WaitingFolder
from scova.sources.trees.servers.tree import RECONNECT_SECONDS, ListedFolder, Walker, describe
from scova.store.catalogs.entry_columns import EntryKind

_BATCH_FOLDERS = 128
_TRIES_PER_FOLDER = 4
_MAX_ENDLESS_REPLIES = 3


@dataclass(frozen=True)
class WalkLimits:
    connections: int = 3
    per_second: float | None = None  # folders, or files
    depth: int | None = None


class ServerWalk:
    """Reports each folder to the walker, from one thread at a time, and fills in `gaps`."""

    def __init__(
        self, server: Server, methods: Methods, limits: WalkLimits, walker: Walker, gaps: dict[bytes, Gap]
    ) -> None:
        self._server, self._methods, self._limits, self._walker, self._gaps = server, methods, limits, walker, gaps
        self.unread_lines: list[tuple[bytes, int, bytes]] = []  # folder, number, line
        self._frontier = FolderFrontier()
        self._changed = threading.Condition()
        self._halted = threading.Event()
        self._why_halted = Gap("interrupted", "the crawl was stopped")
        self._open: set[Connection] = set()
        self._workers: list[Future[None]] = []
        self._pool = ThreadPoolExecutor(limits.connections)
        self._working = self._busy = self._entries = self._endless_replies = 0
        self._batch_folders = _BATCH_FOLDERS if methods.sends_ahead or methods.tree else 1
        self._next_turn = time.monotonic()

    def run(self, connection: Connection | None, top: Listing) -> None:
        """Walk on from the top folder's listing. The connection is closed afterwards."""
        with self._changed:
            self._working = 1
            self._open.update(filter(None, [connection]))
            self._accept(WaitingFolder(b"", self._methods.top_unique), top)
        try:
            self._work(connection)
            with self._changed:  # This thread may have lost its connection and left the rest to the others.
                self._changed.wait_for(lambda: not (self._frontier or self._busy) or self._halted.is_set())
        finally:
            self.halt()  # A connection that is still being opened has nothing left to do.
            self._pool.shutdown()
        for worker in self._workers:
            worker.result()
        self._gaps |= dict.fromkeys(self._frontier.given_up, TOO_DEEP)
        self._gaps |= {folder.path: self._why_halted for folder in self._frontier.drain()}

    def halt(self, why: Gap | None = None) -> None:
        with self._changed:
            if not self._halted.is_set():
                self._why_halted = why or self._why_halted
                self._halted.set()
            for connection in self._open:
                connection.interrupt()
            self._changed.notify_all()

    def _work(self, connection: Connection | None) -> None:
        reader = ListingReader(int(time.time()))
        try:
            while connection := connection or self._connect():
                try:
                    while batch := self._next_batch():
                        self._list(connection, reader, batch)
                    return
                except OSError:
                    pass  # `_list` has put its folders back.
                finally:
                    self._close(connection)
                    connection = None
        except BaseException:
            self.halt()
            raise

    def _connect(self) -> Connection | None:
        """A server that refuses one more connection is left with fewer; only the last one keeps trying."""
        problem = ""
        for seconds in RECONNECT_SECONDS:
            self._halted.wait(seconds)
            with self._changed:
                if self._halted.is_set():
                    return None
                self._open.add(connection := self._server.new_connection())
            try:
                connection.open()
                return connection
            except OSError as error:
                self._close(connection)
                problem = describe(error)
                with self._changed:
                    if self._working > 1:
                        self._working -= 1
                        return None
                if isinstance(error, FtpLoginError) and seconds:
                    break
        self.halt(Gap("connection lost", f"the server went away: {problem}"))
        return None

    def _close(self, connection: Connection) -> None:
        with self._changed:
            self._open.discard(connection)
        connection.close()

    def _next_batch(self) -> list[WaitingFolder]:
        with self._changed:
            self._changed.wait_for(lambda: self._frontier or not self._busy or self._halted.is_set())
            if not self._frontier or self._halted.is_set():
                return []
            rate = self._limits.per_second
            share = -(-len(self._frontier) // len(self._open))
            batch = self._frontier.take(1 if rate else min(share, self._batch_folders), len(self._methods.top) + 16)
            self._busy += 1
            if (
                len(self._frontier) + len(batch) > 4 * self._working
                and len(self._workers) + 1 < self._limits.connections
            ):
                self._working += 1
                self._workers.append(self._pool.submit(self._work, None))
            turn = self._next_turn = max(self._next_turn + (1 / rate if rate else 0), time.monotonic())
        self._halted.wait(turn - time.monotonic())
        return batch

    def _list(self, connection: Connection, reader: ListingReader, batch: list[WaitingFolder]) -> None:
        """List the batch. If the connection fails, keep what came, put the rest back and raise."""
        quick: list[Listing | None] = []
        done: dict[int, Listing] = {}
        accepted = 0
        failed = 0
        try:
            if batch[0].failures >= _TRIES_PER_FOLDER // 2:
                quick.append(None)
            else:
                quick.extend(self._methods.list_quickly(connection, reader, [folder.path for folder in batch]))
            # The longest goes first: once it is known to be whole, the others need no check.
            for failed in sorted(range(len(batch)), key=lambda it: -len((quick[it] or Listing()).entries)):
                done[failed] = self._methods.complete(connection, reader, batch[failed].path, quick[failed])
                if done[failed] is not quick[failed]:  # That took some round trips, and there may be many like it.
                    accepted = self._accept_from(accepted, done, batch)
        except OSError as error:
            if len(quick) < len(batch) and not isinstance(error, GarbledError):
                failed = len(quick)
                done = {place: it for place, it in enumerate(quick) if it and self._methods.is_sure(it)}
            self._put_back([it for place, it in enumerate(batch) if place not in done], batch[failed], error)
            raise
        finally:
            with self._changed:
                self._busy -= 1
                self._accept_from(accepted, done, batch)

    def _accept_from(self, first: int, done: dict[int, Listing], batch: list[WaitingFolder]) -> int:
        """Gives how many of those that are done have been accepted."""
        with self._changed:
            self._changed.notify_all()
            for place, listing in list(done.items())[first:]:
                self._accept(batch[place], listing)
        return len(done)

    def _put_back(self, folders: list[WaitingFolder], culprit: WaitingFolder, error: OSError) -> None:
        with self._changed:
            self._batch_folders = max(self._batch_folders // 2, 1)
            self._endless_replies += isinstance(error, EndlessError)
            for folder in folders:
                if folder is not culprit or self._halted.is_set():
                    self._frontier.add(folder)
                elif folder.failures + 1 < _TRIES_PER_FOLDER and not isinstance(error, EndlessError):
                    self._frontier.add(WaitingFolder(folder.path, folder.lineage, folder.failures + 1))
                else:
                    self._gaps[folder.path] = Gap(UNREADABLE, describe(error))
            if self._endless_replies >= _MAX_ENDLESS_REPLIES:
                self.halt(Gap(UNREADABLE, describe(error)))

    def _accept(self, folder: WaitingFolder, listing: Listing) -> None:
        self._batch_folders += (
            self._batch_folders < _BATCH_FOLDERS and self._methods.sends_ahead and not folder.failures
        )
        if listing.problem:
            reason = INCOMPLETE if listing.entries else Reason.FORBIDDEN.value if listing.is_closed else UNREADABLE
            self._gaps[folder.path] = Gap(reason, listing.problem, frozenset(it[0] for it in listing.entries))
        if len(self.unread_lines) < MAX_LOGGED_LINES:
            self.unread_lines += [(folder.path, number, line) for number, line in listing.unread]
        entries = list({entry[0]: entry for entry in listing.entries}.values())
        for place, (name, kind, size, modified) in enumerate(entries):
            if kind != EntryKind.FOLDER:
                continue
            unique = listing.uniques.get(name)
            if unique in folder.lineage:  # a link back up, which the server shows as a folder
                entries[place] = (name, EntryKind.LINK, size, modified)
            else:
                self._queue(
                    WaitingFolder(folder.path + name + b"/", (*folder.lineage, unique) if unique else folder.lineage)
                )
        self._walker.found(ListedFolder(folder.path, entries, [listing.versions.get(it[0], 0) for it in entries]))
        self._entries += len(entries)
        if self._entries > MAX_ENTRIES:
            self.halt(TOO_MANY)

    def _queue(self, folder: WaitingFolder) -> None:
        if not can_be_sent(folder.path):
            self._gaps[folder.path] = Gap(UNREADABLE, "its name holds a line break")
        elif (self._limits.depth is None or folder.depth <= self._limits.depth) and self._walker.enters(folder.path):
            if known := self._walker.recall(folder.path):
                versions = {entry[0]: it for entry, it in zip(known.entries, known.versions, strict=True)}
                self._accept(folder, Listing(known.entries, versions=versions))
            else:
                self._frontier.add(folder)
