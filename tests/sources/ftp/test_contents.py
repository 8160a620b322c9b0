"""Are the documents on an FTP server read with `contents`, and only then?"""

import pytest
from support.ftp_index import require
from support.ftp_relay import FtpRelay
from support.ftp_script import Script, scripted
from support.ftp_servers import ftp_server
from support.visitor import names, urls, visitors_view, write_files

import scova


def downloads(relay):
    return sorted(command.rpartition(b"/")[2] for command in relay.commands if command.startswith(b"RETR"))


def test_documents_are_read_when_asked_for_and_only_changes_are_fetched(index, root, server_name):
    write_files(
        root, {"a b/uji.md": "# Uji\nsencha", "index.html": "<p>sencha", "sencha.iso": "", ".sencha.txt": "tea"}
    )
    with ftp_server(server_name, root) as server, FtpRelay(server.port) as relay:
        source = relay.url.replace("//", "//" + server.login)
        index.crawl(source)
        assert (names(index.snapshot(), "sencha"), downloads(relay)) == ([".sencha.txt", "sencha.iso"], [])
        index.crawl(source, contents=True)
        assert names(index.snapshot(), "sencha") == ["index.html", "sencha.iso", "uji.md"]
        write_files(root, {"a b/uji.md": "# Uji\nmatcha powder"})
        assert index.crawl().sources[0].changed == 1
        assert urls(index.snapshot(), "matcha") == [relay.url + "a b/uji.md"]
        assert downloads(relay) == [b"index.html", b"uji.md", b"uji.md"]
        index.crawl(source, contents=False)
        assert (names(index.snapshot(), "matcha"), names(index.snapshot(), "uji")) == ([], ["uji.md"])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, []) for name in ("pyftpdlib", "vsftpd", "proftpd", "pure-ftpd")),
        ("vsftpd", ["cmds_denied=STAT"]),
        ("vsftpd", ["cmds_denied=STAT", "ls_recurse_enable=YES"]),
        ("proftpd", ["<Limit STAT>", "DenyAll", "</Limit>"]),
        ("proftpd", ["<Limit STAT LIST>", "DenyAll", "</Limit>"]),
    ],
)
def test_a_file_whose_mode_closes_it_loses_its_text(index, root, name, options):
    require(name)
    write_files(root, {path: f"sencha {path}" for path in ("top.txt", "a/pay.txt", "a/menu.txt", "b/tea.txt")})
    with ftp_server(name, root, options) as server, FtpRelay(server.port) as relay:
        index.crawl(relay.url.replace("//", "//" + server.login), contents=True)
        relay.commands.clear()
        (root / "a/pay.txt").chmod(0)
        (root / "a/wide.iso").write_bytes(bytes(1 << 20))  # Its size may move the columns of its neighbours.
        index.crawl()
        assert names(index.snapshot(), "sencha") == ["menu.txt", "tea.txt", "top.txt"]
        assert downloads(relay) == [b"pay.txt"]
        (root / "a/pay.txt").chmod(0o644)
        index.crawl()
    assert "pay.txt" in names(index.snapshot(), "sencha")


def test_names_in_gbk_are_readable_and_patterns_match_them(index, root):
    for path in ("课程/高等数学习题答案.txt", "课程/线性代数讲义.txt", "人事/工资.txt"):
        write_files(root, {path: f"sencha {len(path)}"})
    with ftp_server("pyftpdlib", root, ["gbk"]) as server:
        index.crawl(server.source, contents=True, exclude=["/人事/"])
    titles = sorted(hit.title.removesuffix(".txt") for hit in index.search("sencha").hits)
    assert titles == ["线性代数讲义", "高等数学习题答案"]


def test_a_dropped_download_is_tried_again_and_a_lost_server_is_an_error(index):
    drops = [1]

    class Dropping(Script):
        def RETR(self, path):
            if drops and drops.pop():
                raise OSError
            self.send_data([b"sencha " + path])

        def names(self, folder):
            return [b"%d.txt" % number for number in range(count)]

    with scripted(Dropping) as server:
        count = 2
        index.crawl(server.url, contents=True)
        assert names(visitors_view(index), "sencha") == ["0.txt", "1.txt"]
        count, drops[:] = 9, [1] * 99
        with pytest.raises(scova.SourceError, match="the server went away"):
            index.crawl()
        assert len(names(visitors_view(index), "type:txt")) == 9
        drops.clear()
        index.crawl()
        assert len(names(visitors_view(index), "sencha")) == 9
