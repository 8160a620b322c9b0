"""Does a walk get past firewalls and the ways of Windows servers, and go on after it was stopped?"""

import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest
from support.ftp_script import Script, line, scripted
from support.ftp_servers import free_port, ftp_server, make_certificate
from support.visitor import names

import scova
from scova.sources.trees.ftp.live import connection, tree


@contextmanager
def dropping_port():
    """A port that answers no attempt to connect, as behind a firewall: its queue is full."""
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
        for _ in range(3):
            waiting = stack.enter_context(socket.socket())
            waiting.setblocking(False)
            waiting.connect_ex(listener.getsockname())
        yield listener.getsockname()[1]


@pytest.mark.parametrize("is_dropped", [False, True])
def test_pasv_is_used_when_the_port_of_epsv_is_unreachable(index, monkeypatch, is_dropped):
    monkeypatch.setattr(connection, "FIRST_TRY_SECONDS", 0.2)

    class Firewalled(Script):
        def EPSV(self, _):
            self.say(b"229 Passive (|||%d|)" % (dropped if is_dropped else free_port()))

        def PASV(self, _):
            self.passive = socket.create_server(("127.0.0.1", 0))
            self.say(b"227 Passive (127,0,0,1,%d,%d)" % divmod(self.passive.getsockname()[1], 256))

    with dropping_port() as dropped, scripted(Firewalled) as server:
        assert index.crawl(server.url).entries == 3
        assert server.commands.count(b"EPSV") == 1


def test_ftps_goes_on_to_port_21_when_990_is_dropped(index, root, tmp_path, monkeypatch):
    certificate = make_certificate(tmp_path)
    (root / "tea.iso").touch()
    with dropping_port() as dropped, ftp_server("pyftpdlib", root, certificate=certificate) as server:
        monkeypatch.setattr(tree, "FIRST_TRY_SECONDS", 0.2)
        monkeypatch.setattr(tree, "_TLS_PORT", dropped)
        monkeypatch.setattr(tree, "_PLAIN_PORT", server.port)
        assert index.crawl("ftps://127.0.0.1/", ca_file=certificate).entries == 1


@pytest.mark.parametrize("answer", [b"503 Use AUTH first.", b"534 Policy requires SSL.", b"530 Please use FTPS"])
def test_a_server_that_wants_tls_is_told_from_a_wrong_password(index, answer):
    class WantsTls(Script):
        def USER(self, _):
            self.say(answer)

    with scripted(WantsTls) as server, pytest.raises(scova.SourceError, match="use ftps://"):
        index.crawl(server.url, login="reader:word")


def test_names_outside_a_windows_code_page_arrive_whole(index):
    class Iis(Script):
        codec = "cp1252"

        def OPTS(self, _):
            self.codec = "utf-8"
            self.say(b"200 OPTS UTF8 command successful - UTF8 encoding now ON.")

        def names(self, folder):
            return [name.encode(self.codec, "replace") for name in ("tea 课程.iso", "tea caffè.iso")]

    with scripted(Iis) as server:
        index.crawl(server.url)
        assert names(index.snapshot(), "tea") == ["tea caffè.iso", "tea 课程.iso"]
        index.crawl(server.url, encoding="cp1252")
        assert server.url + "tea%20caff%E8.iso" in [hit.url for hit in index.search("tea").hits]


@pytest.mark.parametrize("contents", [False, True])
def test_a_stopped_walk_resumes_and_progress_moves_within_a_batch(index, contents):
    stop, listed, seen_to_move = threading.Event(), [], threading.Event()

    class Careful(Script):
        """STAT gives nothing below the top, so each folder of a batch is listed singly."""

        def names(self, folder):
            return [b"f%d/" % number for number in range(20)] if folder == b"/" else [b"in.iso"]

        def STAT(self, _):
            lines = b"".join(map(line, self.names(b"/")))
            self.say(b"213-Status\r\n%b213 End" % lines if self.folder == b"/" else b"450 No")

        def LIST(self, argument):
            if len(listed) == 12 and not stop.is_set():
                seen_to_move.wait(60)
                stop.set()
                self.rfile.read()
                return
            listed.extend([self.folder] * (self.folder != b"/"))
            super().LIST(argument)

    def on_progress(sources):
        if sources[0].done == 13:
            seen_to_move.set()

    with scripted(Careful) as server:
        index.crawl(server.url, connections=1, contents=contents, stop=stop, progress=on_progress)
        assert seen_to_move.is_set()
        assert index.crawl().entries == 40
        assert len(listed) == len(set(listed)) == 20
        index.crawl()
        assert len(listed) == 40
