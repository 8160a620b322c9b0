"""How do bytes get to and from an FTP server?

ftplib cannot send several commands ahead of their replies, decodes what it reads, and bounds no reply, so this speaks
the few commands that a crawl needs.
"""

import re
import socket
import ssl
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

MAX_REPLY_BYTES = 1 << 20
MAX_LISTING_BYTES = 128 << 20
# The wait for a port to answer, if there is another to try.
FIRST_TRY_SECONDS = 5.0
# A listing may take this many times as long as any other reply.
_LISTING_PATIENCE = 20

_FIRST_LINE = re.compile(rb"([1-5]\d\d)(?:(-)| |\r?$)")
_LINE_BREAK = re.compile(rb"[\r\n\0]")
_EXTENDED_PORT = re.compile(rb"\((.)\1\1(\d{1,5})\1\)")
_CLASSIC_PORT = re.compile(rb"\d+,\d+,\d+,\d+,(\d{1,3}),(\d{1,3})")


class FtpError(OSError):
    """The connection cannot be used any longer. The message holds no secret."""


class GarbledError(FtpError):
    """What came is not the reply that was due."""


class EndlessError(FtpError):
    """A reply passed its bound on size or time."""


class FtpLoginError(FtpError):
    """The server refused the user or the password."""


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    user: str = field(default="anonymous", repr=False)
    password: str = field(default="scova@", repr=False)
    tls: ssl.SSLContext | None = None
    tls_from_start: bool = False  # "implicit" TLS, as against AUTH TLS
    timeout_seconds: float = 30.0
    codec: str = "utf-8"  # of the user and password
    asks_for_utf8: bool = True
    epsv_failed: threading.Event = field(default_factory=threading.Event)  # so no other connection waits for that
    connector: "Callable[[Server], Connection] | None" = None  # for connections that another machine makes

    def new_connection(self) -> "Connection":
        return (self.connector or Connection)(self)

    def without_secrets(self, text: str) -> str:
        secrets = () if self.user == "anonymous" else filter(None, (self.password, self.user))
        for secret in secrets:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
        return text


@dataclass(frozen=True)
class Reply:
    """`body` is the lines between the first and the last; `text` is all of it."""

    code: int
    text: bytes
    body: bytes = b""

    @property
    def is_good(self) -> bool:
        return 200 <= self.code < 300


def can_be_sent(path: bytes) -> bool:
    """A line break would end the command, and make the rest of the name a second one."""
    return not _LINE_BREAK.search(path)


def split_lines(data: bytes) -> list[bytes]:
    return data.replace(b"\r\n", b"\n").split(b"\n")


class Connection:
    """One control connection. Any OSError leaves it unusable."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.timeout_seconds = server.timeout_seconds
        self._buffer = bytearray()
        self._passive = b"PASV" if server.epsv_failed.is_set() else b"EPSV"
        self._data: socket.socket | None = None
        self._socket = socket.socket()
        self._is_interrupted = False

    def open(self, connect_seconds: float | None = None) -> None:
        """Connect and log in. `socket.create_connection` would hide its socket from `interrupt`."""
        addresses = socket.getaddrinfo(self.server.host, self.server.port, type=socket.SOCK_STREAM)
        for family, kind, protocol, _, address in addresses:
            try:
                self._socket.close()
                self._socket = socket.socket(family, kind, protocol)
                self._socket.settimeout(connect_seconds or self.timeout_seconds)
                if self._is_interrupted:
                    raise FtpError("the crawl was stopped")
                self._socket.connect(address)
                break
            except OSError:
                if address == addresses[-1][4]:
                    raise
        self._socket.settimeout(self.timeout_seconds)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._log_in()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.settimeout(0)
            self._socket.send(b"QUIT\r\n")
        self._socket.close()

    def interrupt(self) -> None:
        """Make whatever another thread is waiting for fail at once."""
        self._is_interrupted = True
        for channel in filter(None, (self._socket, self._data)):
            with suppress(OSError):
                socket.socket.shutdown(channel, socket.SHUT_RDWR)

    def send(self, commands: Sequence[bytes]) -> None:
        if not all(map(can_be_sent, commands)):
            raise FtpError("a name or login holds a line break, which no FTP command can carry")
        self._socket.settimeout(self.timeout_seconds)
        self._socket.sendall(b"\r\n".join([*commands, b""]))

    def ask(self, command: bytes) -> Reply:
        self.send([command])
        return self.reply()

    def reply(self, *, is_listing: bool = False) -> Reply:
        limit = MAX_LISTING_BYTES if is_listing else MAX_REPLY_BYTES
        deadline = time.monotonic() + self.timeout_seconds * (_LISTING_PATIENCE if is_listing else 1)
        first_end = end = self._wait_for(b"\n", 0, MAX_REPLY_BYTES, deadline)
        first = _FIRST_LINE.match(bytes(self._buffer[: min(end, 5)]))
        if first is None:
            raise GarbledError(f"the server's answer is not FTP: {self.shown(bytes(self._buffer[:end]))}")
        body = b""
        if first[2]:
            last = self._wait_for(b"\n" + first[1] + b" ", first_end, limit, deadline)
            end = self._wait_for(b"\n", last + 1, limit, deadline)
            body = bytes(self._buffer[first_end + 1 : last + 1])
        reply = Reply(int(first[1]), bytes(self._buffer[:end]), body)
        del self._buffer[: end + 1]
        if reply.code == 421:
            raise FtpError(f"the server hung up: {self.shown(reply.text)}")
        return reply

    def transfer(
        self, command: bytes, max_bytes: int | None = None, on_data: Callable[[bytes], None] | None = None
    ) -> tuple[bytes, Reply]:
        """What the command sends over a data connection, and its final reply."""
        self._data = self._connect_data()
        try:
            reply = self.ask(command)
            if reply.code >= 300:
                return b"", reply
            if self.server.tls and isinstance(self._socket, ssl.SSLSocket):
                # Servers commonly insist on the control connection's session.
                session = self._socket.session
                self._data = self.server.tls.wrap_socket(self._data, server_hostname=self.server.host, session=session)
            data = self._receive_all(self._data, max_bytes or MAX_LISTING_BYTES, on_data)
        finally:
            self._data.close()
        while reply.code < 200:
            reply = self.reply()
        return data, reply

    def shown(self, text: bytes) -> str:
        """The server's words, fit for a message."""
        words = " ".join(self.server.without_secrets(text[:2000].decode(errors="replace")).split())
        return "".join(character if character.isprintable() else "?" for character in words[:200])

    def _log_in(self) -> None:
        server = self.server
        if server.tls_from_start:
            self._secure()
        greeting = self.reply()
        if greeting.code == 120:  # "ready in a moment"
            greeting = self.reply()
        self._require(greeting, "the server turned us away")
        if server.tls and not server.tls_from_start:
            self._require(self.ask(b"AUTH TLS"), "the server offers no TLS, so try ftp://")
            self._buffer.clear()  # Nothing that came in the clear may pass for a protected reply.
            self._secure()
        reply = self.ask(b"USER " + server.user.encode(server.codec, "replace"))
        if reply.code == 331:
            reply = self.ask(b"PASS " + server.password.encode(server.codec, "replace"))
        if reply.code >= 500 and not re.search(rb"(?i)too many|maximum|limit", reply.text):
            raise FtpLoginError(self.shown(reply.text))
        self._require(reply, "the server turned us away")
        if server.tls:
            self.ask(b"PBSZ 0")
            self._require(self.ask(b"PROT P"), "the server will not protect its listings")
        if server.asks_for_utf8:
            self.ask(b"OPTS UTF8 ON")  # Until then, IIS writes `?` for whatever its code page lacks.

    def _secure(self) -> None:
        assert self.server.tls
        tls, host = self.server.tls, self.server.host
        self._socket = secured = tls.wrap_socket(self._socket, server_hostname=host, do_handshake_on_connect=False)
        secured.do_handshake()

    def _require(self, reply: Reply, problem: str) -> None:
        if not reply.is_good:
            raise FtpError(f"{problem}: {self.shown(reply.text)}")

    def _connect_data(self) -> socket.socket:
        """Whatever address the server names, data comes only from the host that we are already talking to."""
        port = self._data_port()
        if self._passive == b"EPSV":
            try:
                return socket.create_connection((self._host(), port), min(self.timeout_seconds, FIRST_TRY_SECONDS))
            except OSError:  # Many firewalls open a data port only when they see it in the reply to PASV.
                reply = self.ask(b"PASV")
                if reply.is_good:
                    self._passive, port = b"PASV", self._port_in(reply)
                    self.server.epsv_failed.set()
        return socket.create_connection((self._host(), port), self.timeout_seconds)

    def _host(self) -> str:
        return self._socket.getpeername()[0]

    def _data_port(self) -> int:
        reply = self.ask(self._passive)
        if reply.code >= 500 and self._passive == b"EPSV":
            self._passive = b"PASV"
            reply = self.ask(self._passive)
        self._require(reply, "the server offers no passive data connection")
        return self._port_in(reply)

    def _port_in(self, reply: Reply) -> int:
        extended, classic = _EXTENDED_PORT.search(reply.text), _CLASSIC_PORT.search(reply.text)
        port = int(extended[2]) if extended else int(classic[1]) * 256 + int(classic[2]) if classic else 0
        if not 1024 <= port < 65536:
            raise GarbledError(f"the server named no usable data port: {self.shown(reply.text)}")
        return port

    def _wait_for(self, mark: bytes, start: int, limit: int, deadline: float) -> int:
        while (place := self._buffer.find(mark, start)) < 0:
            start = max(start, len(self._buffer) - len(mark))
            _check_bounds(len(self._buffer), limit, deadline)
            received = self._socket.recv(1 << 16)
            if not received:
                raise FtpError("the server closed the connection")
            self._buffer += received
        return place

    def _receive_all(self, channel: socket.socket, max_bytes: int, on_data: Callable[[bytes], None] | None) -> bytes:
        deadline = time.monotonic() + self.timeout_seconds * _LISTING_PATIENCE
        data = bytearray()
        while received := channel.recv(1 << 16):
            data += received
            if on_data:
                on_data(received)
            _check_bounds(len(data), max_bytes, deadline)
        if isinstance(channel, ssl.SSLSocket):
            with suppress(OSError):  # Some servers report a failure unless TLS is shut down in form.
                channel.settimeout(0)
                channel.unwrap()
        return bytes(data)


def _check_bounds(size: int, limit: int, deadline: float) -> None:
    if size > limit:
        raise EndlessError(f"the server's reply is endless: it passed the limit of {limit >> 20} MB")
    if time.monotonic() > deadline:
        raise EndlessError("the server's reply is endless: it was still arriving when its time ran out")
