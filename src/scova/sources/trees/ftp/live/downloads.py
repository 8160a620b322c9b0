"""How are files fetched from an FTP server, on few connections that may drop?"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from scova.sources.trees.ftp.live.connection import Connection, EndlessError, FtpError, Server, can_be_sent
from scova.sources.trees.ftp.live.methods import refused
from scova.sources.trees.ftp.live.walk import WalkLimits
from scova.sources.trees.servers.tree import RECONNECT_SECONDS, describe

_TRIES_PER_FILE = 2
_MAX_FAILURES_IN_A_ROW = 6


class Downloads:
    """`on_lost` is told why, if the server goes away. After that every file fails at once."""

    def __init__(self, server: Server, limits: WalkLimits, max_bytes: int, on_lost: Callable[[str], None]) -> None:
        self._server, self._rate, self._max_bytes, self._on_lost = server, limits.per_second, max_bytes, on_lost
        self._threads = ThreadPoolExecutor(limits.connections)
        self._changed = threading.Condition()
        self._halted, self._why_halted = threading.Event(), "the crawl was stopped"
        self._most = limits.connections
        self._open: set[Connection] = set()
        self._idle: list[Connection] = []
        self._failures_in_a_row, self._next_turn = 0, 0.0

    def start(self, path: bytes) -> Future[bytes]:
        return self._threads.submit(self._download, path)

    def halt(self) -> None:
        with self._changed:
            self._halted.set()
            for connection in self._open.difference(self._idle):
                connection.interrupt()
            self._changed.notify_all()

    def close(self) -> None:
        self.halt()
        self._threads.shutdown(cancel_futures=True)
        for connection in self._open:
            connection.close()

    def _download(self, path: bytes, tries_left: int = _TRIES_PER_FILE) -> bytes:
        if not can_be_sent(path):
            raise OSError("its name holds a line break")
        connection = self._take()
        try:
            body, reply = connection.transfer(b"RETR " + path, self._max_bytes)
            if reply.code in (425, 426):
                raise FtpError(f"the data connection failed: {connection.shown(reply.text)}")
        except OSError as error:
            self._drop(connection)
            self._failures_in_a_row += not isinstance(error, EndlessError)
            if self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW:
                self._give_up(error)
            if tries_left == 1 or isinstance(error, EndlessError):
                raise OSError(describe(error)) from None
            return self._download(path, tries_left - 1)
        with self._changed:
            self._failures_in_a_row = 0
            self._idle.append(connection)
            self._changed.notify()
        if not reply.is_good:
            refusal = refused(connection, reply)
            raise (PermissionError if refusal.is_closed else OSError)(refusal.problem)
        return body

    def _take(self) -> Connection:
        """A server that refuses one more connection is left with fewer; only the last one keeps trying."""
        with self._changed:
            turn = self._next_turn = max(self._next_turn + (1 / self._rate if self._rate else 0), time.monotonic())
        self._halted.wait(turn - time.monotonic())
        waits = iter(RECONNECT_SECONDS[1:])
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._idle or len(self._open) < self._most or self._halted.is_set())
                if self._halted.is_set():
                    raise OSError(self._why_halted)
                if self._idle:
                    return self._idle.pop()
                self._open.add(connection := self._server.new_connection())
            try:
                connection.open()
                connection.ask(b"TYPE I")
                return connection
            except OSError as error:
                with self._changed:
                    is_last, self._most = self._most == 1, max(self._most - 1, 1)
                self._drop(connection)
                if is_last and (isinstance(error, TimeoutError) or (wait := next(waits, None)) is None):
                    self._give_up(error)
                elif is_last:
                    self._halted.wait(wait)

    def _drop(self, connection: Connection) -> None:
        with self._changed:
            self._open.discard(connection)
            self._changed.notify()
        connection.close()

    def _give_up(self, error: OSError) -> None:
        if not self._halted.is_set():
            self._why_halted = f"the server went away: {describe(error)}"
            self._on_lost(self._why_halted)
            self.halt()
