"""How is a live server refreshed?"""

import re
import ssl
import threading
import time
from collections import Counter
from dataclasses import replace
from urllib.parse import unquote_to_bytes, urlsplit

from scova.errors import SourceError
from scova.sources.authorities import tls_context
from scova.sources.job import Job
from scova.sources.outcomes import Reason
from scova.sources.policy import decisions
from scova.sources.settings.source import Source
from scova.sources.trees.ftp.intake import Intake
from scova.sources.trees.ftp.listings.listing import ListingReader
from scova.sources.trees.ftp.live.connection import Connection, EndlessError, FtpError, GarbledError, LoginError, Server
from scova.sources.trees.ftp.live.methods import Listing, Methods, refused
from scova.sources.trees.ftp.live.walk import ServerWalk, WalkLimits, WalkOutcome, describe
from scova.sources.trees.ftp.missing import Gap, split_path
from scova.sources.trees.ftp.settle import Settling
from scova.store.catalogs.entries import CHUNK_ENTRIES, timestamp
from scova.store.catalogs.entry_columns import Entries, Entry, EntryKind, entry_url, readable

_CONNECTIONS = 3
_RETRY_SECONDS = (0.2, 1.0)
_WANTS_TLS = re.compile(r"(?i)\b(ssl|tls|encrypt)")
_NOT_FOR_NOW = re.compile(r"(?i)maintenance|later|temporar|busy")
_QUOTED_PATH = re.compile(rb'"((?:[^"]|"")*)"')


class _TopError(SourceError):
    """The server answers, but the source's folder `is_closed`, or else is gone."""

    def __init__(self, message: str, *, is_closed: bool) -> None:
        super().__init__(message)
        self.is_closed = is_closed


class ServerRefresh:
    """`run` blocks; `stop` may be called from another thread, and leaves the old entries as they were."""

    def __init__(self, job: Job) -> None:
        self._job, self._source = job, job.source
        self._server = _server_of(job.source)
        self._base_url = _in_own_encoding(job.source)
        self._stopped = threading.Event()
        self._connection: Connection | None = None
        self._walk: ServerWalk | None = None
        self._waiting: list[tuple[bytes, list[Entry]]] = []
        self._waiting_entries = 0

    def stop(self) -> None:
        self._stopped.set()
        if self._walk:
            self._walk.halt()
        elif self._connection:
            self._connection.interrupt()

    def run(self) -> None:
        source = self._source
        try:
            methods, top = self._start()
            self._intake = self._new_intake()
            limits = WalkLimits(source.connections or _CONNECTIONS, source.rate, source.depth, self._intake.enters)
            self._walk = ServerWalk(self._server, methods, limits, self._found)
            if self._stopped.is_set():
                return
            outcome, method = self._walk.run(self._connection, top), methods.name
        except _TopError as error:
            self._intake = self._new_intake()
            if not (self._intake.old.count or self._intake.old.withheld):
                raise
            reason = Reason.FORBIDDEN if error.is_closed else Reason.NOT_FOUND
            outcome, method = WalkOutcome({b"": Gap(reason.value, str(error))}), self._intake.old.method
        finally:
            self._hang_up()
        if self._stopped.is_set():
            self._intake.discard()
            return
        self._flush()
        self._intake.narrow()
        Settling(self._job, self._intake, outcome.gaps).run()
        urls = (entry_url(self._intake.base_url, path) for path in outcome.gaps)
        since = {url: self._intake.old.unread_since.get(url, int(time.time())) for url in urls}
        self._job.progress.entries = self._intake.finish(method, since)
        self._report(outcome, since)

    def _new_intake(self) -> Intake:
        # curl reads ftps:// as TLS from the first byte, and reaches an AUTH TLS server through ftp://.
        is_explicit = self._server.tls and not self._server.tls_from_start
        return Intake(self._job.catalog, self._source, "ftp" + self._base_url[4:] if is_explicit else self._base_url)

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
                if wait is None or self._stopped.wait(wait):
                    message = f"cannot read {self._source.location}: {self._explain(error)}"
                    if self._is_shut_out(error):
                        raise _TopError(message, is_closed=True) from None
                    raise SourceError(message) from None

    def _is_shut_out(self, error: OSError) -> bool:
        """Does the server now ask for a password, which this source's visitors are not known to have?"""
        text, has_private_login = str(error), self._source.private and self._source.has_login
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
            message = f"cannot list {self._source.location}: {top.problem}"
            raise _TopError(message, is_closed=True) if top.is_closed else SourceError(message)
        has_folders = any(entry[1] == EntryKind.FOLDER for entry in top.entries)
        if not top.entries:
            return methods, top
        try:
            top = methods.try_stat(connection, reader, top)
        except OSError:  # The server took it badly; the next connection does without.
            self._hang_up()
        if not methods.stat and has_folders and not self._source.exclude and self._source.depth is None:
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
            port = urlsplit(self._source.location).port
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
        if self._stopped.is_set():
            connection.interrupt()
        connection.open()
        return connection

    def _hang_up(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _enter_top(self, connection: Connection) -> bytes:
        """The absolute path of the source's folder. As for curl, a URL's path starts at the login's own folder."""
        path = unquote_to_bytes(urlsplit(self._base_url).path[1:])
        reply = connection.ask(b"CWD " + (path if path.startswith(b"/") else b"./" + path)) if path else None
        if reply and not reply.is_good:
            hint = "" if path.isascii() else "; if the server's names are not in UTF-8, give --encoding"
            refusal = refused(connection, reply)
            message = f"cannot open the folder {self._source.location}: {refusal.problem}{hint}"
            if refusal.is_closed:
                raise _TopError(message, is_closed=b"denied" in reply.text.lower() or not _is_gone(connection, path))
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
            if self._source.login:
                return f"the server refused the login ({error}); check the user and password"
            return f"the server takes no anonymous login ({error}); give one with --login USER:PASSWORD"
        if isinstance(error, FtpError) and not isinstance(error, GarbledError | EndlessError):
            return str(error)
        return f"{describe(error)}; check the address, and that the server is running"

    def _found(self, folder: bytes, entries: list[Entry]) -> None:
        progress = self._job.progress
        progress.done += 1
        progress.found = max(progress.found, 1) + sum(entry[1] == EntryKind.FOLDER for entry in entries)
        progress.entries += len(entries)
        self._waiting.append((folder, sorted(entries)))
        self._waiting_entries += len(entries) + 1
        if self._waiting_entries >= CHUNK_ENTRIES:
            self._flush()

    def _flush(self) -> None:
        # Sorted, so that an unchanged small server gives the same chunk, and its name index is not built again.
        self._intake.add(Entries.of(sorted(self._waiting)))
        self._waiting, self._waiting_entries = [], 0

    def _report(self, outcome: WalkOutcome, since: dict[str, int]) -> None:
        job, base_url, codec = self._job, self._intake.base_url, self._intake.encoding()[1]
        job.catalog.clear_log()
        job.progress.skipped = len(outcome.gaps)
        examples: dict[str, tuple[int, bytes]] = {}
        for path, gap in outcome.gaps.items():
            url = entry_url(base_url, path)
            job.catalog.log(url, gap.reason, f"{gap.detail} (since {timestamp(since[url])})")
            examples[gap.reason] = min(examples.get(gap.reason, (since[url], path)), (since[url], path))
        for reason, count in Counter(gap.reason for gap in outcome.gaps.values()).items():
            first, path = examples[reason]
            folders = f"{count:,} folders were" if count > 1 else "1 folder was"
            shown = readable(path, codec)
            job.notes.append(
                f"{reason}: {folders} not read whole, /{shown if len(shown) < 80 else shown[:77] + '...'} "
                f"since {timestamp(first)} ({outcome.gaps[path].detail}); see scova log"
            )
        for path, number, line in outcome.unread_lines:
            detail = f"line {number}: {self._server.without_secrets(readable(line, codec))}"
            job.catalog.log(f"{entry_url(base_url, path)}#{number}", "unreadable line", detail)
        if outcome.unread_lines:
            job.notes.append(f"{len(outcome.unread_lines):,} lines of listings were not understood; see scova log")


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
