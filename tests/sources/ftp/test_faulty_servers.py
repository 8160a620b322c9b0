"""Does a server that misbehaves get a quick message, and cost nothing that was known?"""

import itertools
import socket
import threading

import pytest
from support.ftp_index import rows
from support.ftp_script import Script, line, scripted

from scova.errors import SourceError
from scova.sources.trees.ftp.live import connection

WHOLE = [b"a", b"a/in.txt", b"top.txt"]


def paths(index):
    return [path for path, _, _ in rows(index)]


def refreshed(index, script, **settings):
    """Crawl a sound server, and then the faulty one in its place."""
    with scripted(Script) as server:
        index.crawl(server.url)
    with scripted(script, server.port):
        index.crawl(**settings)


class EndlessGreeting(Script):
    def greet(self):
        while True:
            self.say(b"220-" + b"welcome " * 1000)


class EndlessLine(Script):
    def PASS(self, _):
        while True:
            self.wfile.write(b"230" * 5000)


class EndlessListing(Script):
    def LIST(self, _):
        self.send_data(itertools.repeat(line(b"again") * 1000))


class Silent(Script):
    def greet(self):
        pass


class NotFtp(Script):
    greeting = b"SSH-2.0-OpenSSH \x1b[31m"


class UnknownListings(Script):
    def LIST(self, _):
        self.send_data([b"NOTES.TXT;1  2/3  5-MAR-2019 10:20 [FTP] (RWED,RWED,,)\r\n"])


class LowDataPort(Script):
    def EPSV(self, _):
        self.say(b"229 Passive (|||0|)")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (EndlessGreeting, "reply is endless"),
        (EndlessLine, "reply is endless"),
        (EndlessListing, "reply is endless"),
        (Silent, "did not answer in time"),
        (NotFtp, r"not FTP: SSH-2.0-OpenSSH \?"),
        (UnknownListings, "unknown kind: NOTES.TXT"),
        (LowDataPort, "no usable data port"),
    ],
)
def test_a_server_that_cannot_be_read_is_named_and_keeps_its_entries(index, script, cause):
    with pytest.raises(SourceError, match=cause):
        refreshed(index, script, timeout_seconds=0.3 if script is Silent else 30)
    assert paths(index) == WHOLE


def test_an_endless_reply_costs_only_its_folder(index, monkeypatch):
    class EndlessStatus(Script):
        def STAT(self, argument):
            while self.folder == b"/a/":
                self.wfile.write(b"213-Status\r\n" + line(b"again") * 1000)
            super().STAT(argument)

    monkeypatch.setattr(connection, "MAX_LISTING_BYTES", 1 << 20)
    refreshed(index, EndlessStatus)
    assert paths(index) == WHOLE
    assert "endless" in index.status().sources[0].notes[0]


@pytest.mark.parametrize("children", [[b"x/"], [b"x/", b"y/", b"z/"]])
def test_an_endless_tree_ends_and_the_rest_is_indexed(index, children):
    class EndlessTree(Script):
        def names(self, folder):
            return {b"/": [b"a/", b"loop/", b"z/"], b"/a/": [b"in.txt"], b"/z/": [b"last.txt"]}.get(folder, children)

    with scripted(EndlessTree) as server:
        index.crawl(server.url)
    assert index.search("*.txt").total == 2
    assert "seems to be endless" in index.status().sources[0].notes[0]
    assert len(server.commands) < 20_000


def test_a_listing_that_stat_cuts_without_a_word_is_completed(index):
    class CutStatus(Script):
        def names(self, folder):
            return [b"a/", b"b/", b"c/"] if folder == b"/" else [b"%d.txt" % number for number in range(30)]

        def STAT(self, _):
            self.say(b"213-Status\r\n%b213 End" % b"".join(map(line, self.names(self.folder)[:10])))

    with scripted(CutStatus) as server:
        index.crawl(server.url)
    assert index.search("*.txt").total == 90


def test_stat_that_is_wrongly_empty_is_not_believed(index):
    class EmptyStatus(Script):
        def STAT(self, argument):
            return super().STAT(argument) if self.folder == b"/" else self.say(b"213-Status\r\n213 End")

    refreshed(index, EmptyStatus)
    assert paths(index) == WHOLE


def test_recursion_that_stops_early_is_finished_folder_by_folder(index):
    class Shallow(Script):
        def names(self, folder):
            return [b"d/", b"f.txt"] if folder.count(b"/") < 12 else []

        def STAT(self, _):
            self.say(b"502 No")

        def LIST(self, options):
            if b"R" not in options:
                return super().LIST(options)
            section = b"".join(map(line, self.names(b"/")))
            sections = [b"\r\n.%b:\r\n" % (b"/d" * depth) + section * (depth < 5) for depth in range(6)]
            return self.send_data(sections)

    with scripted(Shallow) as server:
        index.crawl(server.url)
    assert index.status().sources[0].files["method"] == "LIST -R"
    assert index.search("f.txt").total == 11


def test_a_server_that_drops_commands_sent_ahead_is_asked_one_at_a_time(index):
    class Forgetful(Script):
        def NOOP(self, _):
            self.connection.setblocking(False)
            self.rfile.read1()
            self.connection.setblocking(True)
            self.say(b"200 Fine")

    with scripted(Forgetful) as server:
        index.crawl(server.url, timeout_seconds=0.5)
    assert paths(index) == WHOLE


def test_the_other_connections_finish_when_the_first_is_lost_for_good(index):
    arrivals, second_is_in, refused = itertools.count(), threading.Event(), threading.Event()

    class Unwelcoming(Script):
        def greet(self):
            self.number = next(arrivals)
            self.say(b"220 Hello" if self.number < 2 else b"421 Too many users")
            if self.number >= 2:
                refused.set()

        def names(self, folder):
            return [b"%d/" % number for number in range(400)] if folder == b"/" else [b"in.txt"]

        def CWD(self, path):
            if self.number == 0:
                second_is_in.wait()
                raise ConnectionAbortedError
            second_is_in.set()
            refused.wait()
            super().CWD(path)

    with scripted(Unwelcoming) as server:
        index.crawl(server.url, connections=2)
    assert index.search("in.txt").total == 400


def test_data_comes_only_from_the_host_of_the_control_connection(index):
    class Redirecting(Script):
        def EPSV(self, _):
            self.say(b"500 Unknown")

        def PASV(self, _):
            # Another loopback address, at which this test's own port is not open.
            self.passive = socket.create_server(("127.0.0.1", 0))
            self.say(b"227 Passive (127,0,0,2,%d,%d)" % divmod(self.passive.getsockname()[1], 256))

    with scripted(Redirecting) as server:
        index.crawl(server.url)
    assert paths(index) == WHOLE


def test_a_password_that_the_server_repeats_is_hidden(index):
    class Echoing(Script):
        def PASS(self, password):
            self.say(b"530 %b is wrong for search" % password)

    with scripted(Echoing) as server, pytest.raises(SourceError, match=r"\*\*\* is wrong for \*\*\*"):
        index.crawl(server.url, login="search:open-sesame")


def test_what_only_a_login_could_read_is_not_kept_when_the_source_turns_public(index):
    class Guarded(Script):
        def USER(self, user):
            self.user = user
            super().USER(user)

        def CWD(self, path):
            return self.say(b"502 Not now") if (path, self.user) == (b"/a/", b"anonymous") else super().CWD(path)

    with scripted(Guarded) as server:
        index.crawl(server.url, login="search:open-sesame")
        index.crawl(server.url, login="")
        assert (paths(index), index.status().sources[0].private) == (WHOLE, True)
        index.crawl(server.url, private=False)
    assert (paths(index), index.status().sources[0].private) == ([b"a", b"top.txt"], False)


def test_a_server_that_is_suddenly_empty_keeps_its_entries_unless_forced(index):
    names = [b"%d.txt" % number for number in range(50)]
    with scripted(type("Changing", (Script,), {"names": lambda *_: names})) as server:
        index.crawl(server.url)
        names.clear()
        with pytest.raises(SourceError, match="--force"):
            index.crawl()
        assert index.status().entries == 50
        index.crawl(force=True)
    assert index.status().entries == 0


@pytest.mark.parametrize("last_words", [b"230 Welcome", b"250 Fine"])
def test_stopping_a_refresh_ends_its_wait_and_loses_nothing(index, last_words):
    stop, released = threading.Event(), threading.Event()

    class Hanging(Script):
        def say(self, text):
            if text == last_words:
                stop.set()
                released.wait()
            super().say(text)

    refreshed(index, Hanging, stop=stop, timeout_seconds=600)
    released.set()
    assert paths(index) == WHOLE
    index.reindex()
    assert paths(index) == WHOLE
