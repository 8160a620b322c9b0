"""How is a live FTP server listed, and a file of it fetched?"""

import re
import ssl
import time
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote_to_bytes, urlsplit

from scova.errors import SourceError
from scova.sources.authorities import tls_context
from scova.sources.outcomes import Reason
from scova.sources.policy import decisions
from scova.sources.settings.source import Source
from scova.sources.trees.file_tree import TopError
from scova.sources.trees.ftp.listings.listing import ListingReader
from scova.sources.trees.ftp.live.connection import Connection, EndlessError, FtpError, GarbledError, LoginError, Server
from scova.sources.trees.ftp.live.methods import Listing, Methods, refused
from scova.sources.trees.ftp.live.walk import ServerWalk, WalkLimits, describe
from scova.sources.trees.names.missing import split_path
from scova.sources.trees.server_tree import OnFolder, ServerTree
from scova.store.catalogs.entry_columns import EntryKind, entry_url, readable

_CONNECTIONS = 3
_RETRY_SECONDS = (0.2, 1.0)
_WANTS_TLS = re.compile(r"(?i)\b(ssl|tls|encrypt)")
_NOT_FOR_NOW = re.compile(r"(?i)maintenance|later|temporar|busy")
_QUOTED_PATH = re.compile(rb'"((?:[^"]|"")*)"')


class FtpTree(ServerTree):
    def __init__(self, source: Source) -> None:
        super().__init__(source, _in_own_encoding(source))
        self._server = _server_of(source)
        self._connection: Connection | None = None
        self._walk: ServerWalk | None = None
        self._unread_lines: list[tuple[bytes, int, bytes]] = []

    def connect(self) -> None:
        try:
            self._methods, self._top = self._start()
        finally:
            # curl reads ftps:// as TLS from the first byte, and reaches an AUTH TLS server through ftp://.
            if self._server.tls and not self._server.tls_from_start:
                self.base_url = "ftp" + self.base_url.removeprefix("ftps")

    def walk(self, found: OnFolder, enters: Callable[[bytes], bool]) -> None:
        source = self.source
        limits = WalkLimits(source.connections or _CONNECTIONS, source.rate, source.depth, enters)
        self._walk = ServerWalk(self._server, self._methods, limits, found)
        if not self.stopped.is_set():
            connection, self._connection = self._connection, None
            outcome = self._walk.run(connection, self._top)
            self.gaps.update(outcome.gaps)
            self.method, self._unread_lines = self._methods.name, outcome.unread_lines

    def open(self, place: bytes) -> bytes:
        if self.stopped.is_set():
            raise FtpError("the crawl was stopped")
        try:
            if not (connection := self._connection):
                connection = self._connect()
                connection.ask(b"TYPE I")
            body, reply = connection.transfer(b"RETR " + self._methods.top + place, self.source.max_body_bytes)
        except OSError:
            self._hang_up()
            raise
        if not reply.is_good:
            refusal = refused(connection, reply)
            raise (PermissionError if refusal.is_closed else OSError)(refusal.problem)
        return body

    def stop(self) -> None:
        super().stop()
        if self._walk:
            self._walk.halt()
        if connection := self._connection:
            connection.interrupt()

    def close(self) -> None:
        self._hang_up()

    def lines_not_understood(self, codec: str) -> list[tuple[str, str]]:
        """The URL and the detail to log for each."""
        return [
            (f"{self.url(folder)}#{number}", f"line {number}: {self._server.without_secrets(readable(line, codec))}")
            for folder, number, line in self._unread_lines
        ]

    def _start(self) -> tuple[Methods, Listing]:
        """Log in, list the top folder and choose how to list the rest."""
        waits = iter(_RETRY_SECONDS)
        while True:
            try:
                return self._survey()
            except OSError as error:
                self._hang_up()
                may_pass = type(error) in (FtpError, ConnectionResetError, BrokenPipeError)
                wait = next(waits, None) if may_pass else None
                if wait is None or self.stopped.wait(wait):
                    message = f"cannot read {self.source.location}: {self._explain(error)}"
                    if self._is_shut_out(error):
                        raise TopError(message, is_closed=True) from None
                    raise SourceError(message) from None

    def _is_shut_out(self, error: OSError) -> bool:
        """Does the server now ask for a password, which this source's visitors are not known to have?"""
        text, has_private_login = str(error), self.source.private and self.source.has_login
        return (
            isinstance(error, LoginError)
            and text.startswith("530")
            and not (_WANTS_TLS.search(text) or _NOT_FOR_NOW.search(text))
            and not decisions.may_be_expired_login(Reason.FORBIDDEN, has_private_login=has_private_login)
        )

    def _survey(self) -> tuple[Methods, Listing]:
        connection, reader = self._connect(), ListingReader(int(time.time()))
        methods = Methods(self._enter_top(connection))
        top = methods.list_top(connection, reader)
        if top.problem and not top.entries:
            message = f"cannot list {self.source.location}: {top.problem}"
            raise TopError(message, is_closed=True) if top.is_closed else SourceError(message)
        has_folders = any(entry[1] == EntryKind.FOLDER for entry in top.entries)
        if not top.entries:
            return methods, top
        try:
            top = methods.try_stat(connection, reader, top)
        except OSError:  # The server took it badly; the next connection does without.
            self._hang_up()
        if not methods.stat and has_folders and not self.source.exclude and self.source.depth is None:
            try:
                methods.try_recursion(self._connection or self._connect(), top)
            except OSError:
                self._hang_up()
        return methods, top

    def _connect(self) -> Connection:
        try:
            return self._open()
        except (ssl.SSLError, ConnectionRefusedError) as error:
            # ftps:// names two things. A server that greets us in the clear, or is not on port 990, wants AUTH TLS.
            port = urlsplit(self.source.location).port
            is_plain = isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLCertVerificationError)
            if not self._server.tls_from_start or not (
                is_plain or (port is None and isinstance(error, ConnectionError))
            ):
                raise
            self._server = replace(self._server, tls_from_start=False, port=port or 21)
            return self._open()

    def _open(self) -> Connection:
        self._hang_up()
        self._connection = connection = Connection(self._server)
        if self.stopped.is_set():
            connection.interrupt()
        connection.open()
        return connection

    def _hang_up(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _enter_top(self, connection: Connection) -> bytes:
        """The absolute path of the source's folder. As for curl, a URL's path starts at the login's own folder."""
        path = unquote_to_bytes(urlsplit(self.base_url).path[1:])
        reply = connection.ask(b"CWD " + (path if path.startswith(b"/") else b"./" + path)) if path else None
        if reply and not reply.is_good:
            hint = "" if path.isascii() else "; if the server's names are not in UTF-8, give --encoding"
            refusal = refused(connection, reply)
            message = f"cannot open the folder {self.source.location}: {refusal.problem}{hint}"
            if refusal.is_closed:
                raise TopError(message, is_closed=b"denied" in reply.text.lower() or not _is_gone(connection, path))
            raise SourceError(message)
        quoted = _QUOTED_PATH.search(connection.ask(b"PWD").text)
        top = quoted[1].replace(b'""', b'"') if quoted else b"/" + path.lstrip(b"/")
        return top.removesuffix(b"/") + b"/"

    def _explain(self, error: OSError) -> str:
        if isinstance(error, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted ({error.verify_message}); name its authority with --ca-file"
        if isinstance(error, LoginError):
            if not self._server.tls and _WANTS_TLS.search(str(error)):
                return f"the server insists on TLS ({error}); use ftps://"
            if self.source.login:
                return f"the server refused the login ({error}); check the user and password"
            return f"the server takes no anonymous login ({error}); give one with --login USER:PASSWORD"
        if isinstance(error, FtpError) and not isinstance(error, GarbledError | EndlessError):
            return str(error)
        return f"{describe(error)}; check the address, and that the server is running"


def _is_gone(connection: Connection, folder: bytes) -> bool:
    """550 may mean closed or gone. A folder is gone if the nearest one above it that can be listed lacks it."""
    while folder.strip(b"/"):
        folder, name = split_path(folder)
        if connection.ask(b"CWD " + (folder if folder.startswith(b"/") else b"./" + folder)).is_good:
            listing = Methods(folder).list_top(connection, ListingReader(int(time.time())))
            return not listing.problem and all(entry[0] != name for entry in listing.entries)
    return False


def _in_own_encoding(source: Source) -> str:
    """A folder typed in Chinese arrives here in UTF-8, which is not what a GBK server calls it."""
    path = urlsplit(source.location).path
    try:
        raw = unquote_to_bytes(path).decode().encode(source.encoding or "utf-8")
    except UnicodeError:
        return source.location
    return source.location if raw == unquote_to_bytes(path) else entry_url(source.location.removesuffix(path), raw)


def _server_of(source: Source) -> Server:
    url = urlsplit(source.location)
    server = Server(url.hostname or "", url.port or 21, timeout_seconds=source.timeout_seconds)
    if credentials := source.credentials():
        user, password = credentials
        server = replace(server, user=user, password=password or server.password, codec=source.encoding or "utf-8")
    if url.scheme != "ftps":
        return server
    return replace(server, tls=tls_context(source.ca_file), tls_from_start=True, port=url.port or 990)
