"""How does a test get a web site on loopback that answers exactly as scripted?

with Server() as server:
    server.page("/", '<a href="a">A</a>')                   # has an ETag, and answers 304 to it
    server.file("/x.pdf", data, "application/pdf")
    server.redirect("/old", "/a")
    server.script("/a", Reply(503, headers={"Retry-After": "1"}), Reply(body="<p>up again"))  # the last repeats
    server.route("/live", lambda request: Reply(body=request.target))
    server.fallback = lambda request: Reply(body="any other path")  # 404 unless set
    crawl(server.url("/"))
    assert server.paths.count("/a") == 2
"""

import socket
import ssl
import threading
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Headers = Mapping[str, str] | Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Request:
    method: str
    target: str  # path and query, as sent
    headers: Message
    connection: int  # the client's port
    socket: socket.socket
    body: bytes = b""
    peer: str = ""  # the client's address


@dataclass(frozen=True)
class Reply:
    """`raw` replaces the whole answer with these pieces of bytes, after which the connection is closed."""

    status: int = 200
    body: str | bytes = b""
    media_type: str | None = "text/html; charset=utf-8"
    headers: Headers = ()
    raw: Iterable[bytes] | None = None


Handler = Callable[[Request], Reply]


class Server:
    """A threaded HTTP/1.1 server with keep-alive, which records what it is asked."""

    def __init__(self, tls: ssl.SSLContext | None = None, port: int = 0, host: str = "127.0.0.1") -> None:
        self.routes: dict[str, Handler] = {}
        self.fallback: Handler = lambda request: Reply(404, "<h1>Not found</h1>")
        self.requests: list[Request] = []
        self.statuses: list[tuple[str, int]] = []
        self.stopping = threading.Event()  # a handler that should hang waits for this
        self._listener = _Listener((host, port), _Exchange)
        self._listener.owner = self
        if tls:
            self._listener.socket = tls.wrap_socket(self._listener.socket, True, do_handshake_on_connect=False)
        self.port = self._listener.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.stopping.set()
        self._listener.shutdown()
        self._listener.server_close()
        for request in self.requests:
            with suppress(OSError):
                request.socket.shutdown(socket.SHUT_RDWR)

    def url(self, path: str = "/") -> str:
        return self.origin + path

    @property
    def paths(self) -> list[str]:
        return [request.target for request in self.requests]

    def forget_requests(self) -> None:
        self.requests.clear()
        self.statuses.clear()

    def route(self, path: str, handler: Handler) -> None:
        """A path without a query also answers for any query that has no route of its own."""
        self.routes[path] = handler

    def page(self, path: str, html: str | bytes, headers: Headers = ()) -> None:
        self.file(path, html, "text/html; charset=utf-8" if isinstance(html, str) else "text/html", headers)

    def file(self, path: str, body: str | bytes, media_type: str | None = "text/plain", headers: Headers = ()) -> None:
        data = body.encode() if isinstance(body, str) else body
        tag = f'"{zlib.crc32(data + repr(headers).encode()):x}"'
        lines = [("ETag", tag), *_pairs(headers)]
        full, unchanged = Reply(200, data, media_type, lines), Reply(304, b"", None, lines)
        self.route(path, lambda request: unchanged if request.headers["If-None-Match"] == tag else full)

    def redirect(self, path: str, location: str, status: int = 301) -> None:
        self.script(path, Reply(status, headers={"Location": location}))

    def fail(self, path: str, status: int) -> None:
        self.script(path, Reply(status, f"<h1>Error {status}</h1>"))

    def script(self, path: str, *replies: Reply) -> None:
        left = list(replies)
        self.route(path, lambda request: left.pop(0) if len(left) > 1 else left[0])

    def remove(self, path: str) -> None:
        del self.routes[path]

    def hang(self, request: Request) -> Reply:
        """A handler that never answers."""
        self.stopping.wait()
        return Reply(raw=[])

    def hang_at(self, path: str) -> threading.Event:
        """Never answer for this path. The event is set once it is asked for."""
        asked = threading.Event()
        self.route(path, lambda request: asked.set() or self.hang(request))
        return asked


def links(*targets: str) -> str:
    return "".join(f'<a href="{target}">link</a> ' for target in targets)


def _pairs(headers: Headers) -> list[tuple[str, str]]:
    return list(headers.items() if isinstance(headers, Mapping) else headers)


class _Listener(ThreadingHTTPServer):
    owner: Server
    request_queue_size = 256

    def server_bind(self) -> None:
        # HTTPServer's own would look the address up in the DNS.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def handle(self) -> None:
        with suppress(OSError):  # clients hang up on purpose
            super().handle()

    def answer(self) -> None:
        owner = self.server.owner
        target = self.requestline.split()[1]
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        peer, port = self.client_address
        request = Request(self.command, target, self.headers, port, self.connection, sent, peer)
        owner.requests.append(request)
        reply = (owner.routes.get(target) or owner.routes.get(target.partition("?")[0]) or owner.fallback)(request)
        owner.statuses.append((target, reply.status))
        if reply.raw is not None:
            self.close_connection = True
            for piece in reply.raw:
                self.wfile.write(piece)
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        lines = [("Content-Type", reply.media_type)] if reply.media_type else []
        lines += [("Content-Length", str(len(body)))] if reply.status != 304 else []
        head = "".join(f"{name}: {value}\r\n" for name, value in lines + _pairs(reply.headers))
        status = f"HTTP/1.1 {reply.status} {self.responses.get(reply.status, ('Unknown',))[0]}\r\n"
        self.wfile.write(f"{status}{head}\r\n".encode() + (b"" if self.command == "HEAD" else body))

    do_GET = do_POST = do_HEAD = do_CONNECT = answer

    def log_message(self, *arguments: object) -> None:
        pass
