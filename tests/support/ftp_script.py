"""A small FTP server whose faults a test chooses, for what no real server can be made to do."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


def line(name: bytes) -> bytes:
    """A name that ends in a slash is a folder."""
    mode = b"drwxr-xr-x" if name.endswith(b"/") else b"-rw-r--r--"
    return b"%b 1 ftp ftp 7 Mar  5  2019 %b\r\n" % (mode, name.removesuffix(b"/"))


class Script(socketserver.StreamRequestHandler):
    """Subclass it: `names(folder)` gives the tree, and each method in capitals answers its command."""

    greeting = b"220 Hello"
    disable_nagle_algorithm = True

    def names(self, folder: bytes) -> list[bytes]:
        return {b"/": [b"a/", b"top.txt"], b"/a/": [b"in.txt"]}[folder]

    def say(self, text: bytes) -> None:
        self.wfile.write(text + b"\r\n")

    def greet(self) -> None:
        self.say(self.greeting)

    def handle(self) -> None:
        self.folder = b"/"
        with suppress(OSError):
            self.greet()
            for text in self.rfile:
                self.server.commands.append(text.rstrip(b"\r\n"))
                command, _, argument = text.rstrip(b"\r\n").partition(b" ")
                getattr(self, command.decode("latin-1"), lambda _: self.say(b"500 Unknown"))(argument)

    def USER(self, _):
        self.say(b"331 Password")

    def PASS(self, _):
        self.say(b"230 Welcome")

    def NOOP(self, _):
        self.say(b"200 Fine")

    def PWD(self, _):
        self.say(b'257 "%b"' % self.folder)

    def CWD(self, path):
        self.folder = path
        self.say(b"250 Fine")

    def STAT(self, _):
        self.say(b"213-Status\r\n%b213 End" % b"".join(map(line, self.names(self.folder))))

    def EPSV(self, _):
        self.passive = socket.create_server(("127.0.0.1", 0))
        self.say(b"229 Passive (|||%d|)" % self.passive.getsockname()[1])

    def LIST(self, _):
        self.send_data(map(line, self.names(self.folder)))

    def send_data(self, pieces, verdict=b"226 Done"):
        self.say(b"150 Here")
        with self.passive, self.passive.accept()[0] as data:
            for piece in pieces:
                data.sendall(piece)
        self.say(verdict)


@contextmanager
def scripted(script, port=0):
    """The server has `url`, `port` and the `commands` that it received."""

    class Server(socketserver.ThreadingTCPServer):
        allow_reuse_address = daemon_threads = True

    with Server(("127.0.0.1", port), script) as server:
        server.commands, server.port = [], server.server_address[1]
        server.url = f"ftp://127.0.0.1:{server.port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
