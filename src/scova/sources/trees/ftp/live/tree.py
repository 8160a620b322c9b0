"""How is a live FTP server listed, and a file of it fetched?"""

import codecs
import re
import ssl
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from scova.errors import SourceError
from scova.sources.authorities import tls_context
from scova.sources.outcomes import Reason
from scova.sources.policy import decisions
from scova.sources.settings.source import Source
from scova.sources.trees.file_tree import TopError
from scova.sources.trees.ftp.listings.listing import ListingReader
from scova.sources.trees.ftp.live.connection import (
    FIRST_TRY_SECONDS,
    Connection,
    EndlessError,
    FtpError,
    FtpLoginError,
    GarbledError,
    Server,
)
from scova.sources.trees.ftp.live.downloads import Downloads
from scova.sources.trees.ftp.live.methods import Listing, Methods, refused
from scova.sources.trees.ftp.live.walk import ServerWalk, WalkLimits
from scova.sources.trees.names.missing import split_path
from scova.sources.trees.servers.tree import ServerTree, Walker, describe
from scova.store.catalogs.entry_columns import EntryKind, entry_url, readable

_PLAIN_PORT, _TLS_PORT = 21, 990
_CONNECTIONS = 3
_RETRY_SECONDS = (0.2, 1.0)
_WANTS_TLS = re.compile(r"(?i)\b(ssl|tls|encrypt|ftps|secure)|\bAUTH\b")
_NOT_FOR_NOW = re.compile(r"(?i)maintenance|later|temporar|busy")
_QUOTED_PATH = re.compile(rb'"((?:[^"]|"")*)"')


class FtpTree(ServerTree):
    def __init__(self, source: Source, connector: Callable[[Server], Connection] | None = None) -> None:
        """The machine that a `connector` connects from has the login and the authorities."""
        super().__init__(source, _in_own_encoding(source))
        own = replace(source, login=None, ca_file=None) if connector else source
        self._server = replace(server_of(own), connector=connector)
        self._connection: Connection | None = None
        self._walk: ServerWalk | None = None
        self._downloads: Downloads | None = None

    def connect(self, on_entries: Callable[[int], None]) -> None:
        self._on_entries = on_entries
        try:
            self._methods, self._top = self._start()
        finally:
            # curl reads ftps:// as TLS from the first byte, and reaches an AUTH TLS server through ftp://.
            if self._server.tls and not self._server.tls_from_start:
                self.base_url = "ftp" + self.base_url.removeprefix("ftps")

    def walk(self, walker: Walker) -> None:
        source = self.source
        limits = WalkLimits(source.connections or _CONNECTIONS, source.rate, source.depth)
        self._walk = ServerWalk(self._server, self._methods, limits, walker, self.gaps)
        if not self.stopped.is_set():
            connection, self._connection = self._connection, None
            self._walk.run(connection, self._top)
            self.method = self._methods.name
        self._downloads = Downloads(self._server, limits, source.max_body_bytes, partial(setattr, self, "lost"))

    def fetch(self, place: bytes, size_bytes: int) -> Future[bytes]:
        assert self._downloads
        return self._downloads.start(self._methods.top + place)

    def stop(self) -> None:
        super().stop()
        if self._walk:
            self._walk.halt()
        if self._downloads:
            self._downloads.halt()
        if connection := self._connection:
            connection.interrupt()

    def close(self) -> None:
        self._hang_up()
        if self._downloads:
            self._downloads.close()

    def lines_not_understood(self, codec: str) -> list[tuple[str, str]]:
        """The URL and the detail to log for each."""
        return [
            (f"{self.url(folder)}#{number}", f"line {number}: {self._server.without_secrets(readable(line, codec))}")
            for folder, number, line in (self._walk.unread_lines if self._walk else ())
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
            isinstance(error, FtpLoginError)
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
                methods.try_recursion(self._connection or self._connect(), top, self._on_entries)
            except OSError:
                self._hang_up()
        return methods, top

    def _connect(self) -> Connection:
        """ftps:// names two things. A server that greets us in the clear, or is not on port 990, wants AUTH TLS."""
        port = urlsplit(self.source.location).port
        is_port_guessed = self._server.tls_from_start and port is None
        try:
            return self._open(min(FIRST_TRY_SECONDS, self._server.timeout_seconds) if is_port_guessed else None)
        except OSError as error:
            is_plain = isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLCertVerificationError)
            is_unreachable = not isinstance(error, ssl.SSLError | FtpError)  # A firewall may drop it, or reject it.
            if not self._server.tls_from_start or not (is_plain or (is_port_guessed and is_unreachable)):
                raise
            self._server = replace(self._server, tls_from_start=False, port=port or _PLAIN_PORT)
            return self._open()

    def _open(self, connect_seconds: float | None = None) -> Connection:
        self._hang_up()
        self._connection = connection = self._server.new_connection()
        if self.stopped.is_set():
            connection.interrupt()
        connection.open(connect_seconds)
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
        if isinstance(error, FtpLoginError):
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


def server_of(source: Source) -> Server:
    url = urlsplit(source.location)
    # An owner who names another encoding, or writes the path in one, means the names as the server first gives them.
    is_utf8 = codecs.lookup(source.encoding or "utf-8").name == "utf-8" and "\ufffd" not in unquote(url.path)
    server = Server(
        url.hostname or "", url.port or _PLAIN_PORT, timeout_seconds=source.timeout_seconds, asks_for_utf8=is_utf8
    )
    if credentials := source.credentials():
        user, password = credentials
        server = replace(server, user=user, password=password or server.password, codec=source.encoding or "utf-8")
    if url.scheme != "ftps":
        return server
    return replace(server, tls=tls_context(source.ca_file), tls_from_start=True, port=url.port or _TLS_PORT)
