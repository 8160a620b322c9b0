"""Is every file of a real server found, and is nothing lost when part of it cannot be read?"""

import shutil
import subprocess
from pathlib import Path

import pytest
from support.ftp_index import everything, make_files, require, rows, rows_on_disk
from support.ftp_relay import FtpRelay
from support.ftp_servers import PASSWORD, USER, ftp_server, make_certificate
from support.site import run_scova, system_program

from scova.errors import SourceError

AWKWARD = [
    *(
        f"{folder}/in.txt"
        for folder in (" lead", "trail ", "-la", "[2020] album", "q?#%", "a*b", "~home", 'say "x"', "colon:")
    ),
    *(" leading.txt", "trailing.txt ", "a -> b.txt", "semi;type=dir; x.txt", "c#1 what? 100%.txt", "a%20b.zip"),
    *(".hidden/.too", "empty/", "中文目录/全角　空格.txt", "/".join(f"d{depth}" for depth in range(30)) + "/deep.txt"),
]
GBK = [
    path.encode("gbk")
    for path in ("目录/学习.txt", "图片/联通.txt", "誠實/許功蓋.txt", "办公软件/使用说明和搜索引擎.pdf")
]
METHODS = [
    ("pyftpdlib", ["no-STAT"], "MLSD"),
    ("vsftpd", ["cmds_denied=STAT"], "LIST"),
    ("vsftpd", ["cmds_denied=STAT", "ls_recurse_enable=YES"], "LIST -R"),
    ("proftpd", ["<Limit STAT>", "DenyAll", "</Limit>"], "LIST -R"),
]


def download(url, login, *options):
    user = ["--user", login.removesuffix("@")] if login else []
    return subprocess.run(
        [system_program("curl"), "-sS", "--noproxy", "*", *user, *options, url], capture_output=True, check=True
    ).stdout


def source_status(index):
    return index.status().sources[0]


def test_awkward_names_are_listed_whole_and_download_with_curl(index, root, server_name):
    make_files(root, *AWKWARD)
    with ftp_server(server_name, root) as server:
        index.crawl(server.source)
        assert rows(index) == rows_on_disk(root)
        for name in ("*what*", "*20b.zip", "*semi*", "全角"):
            hit = index.search(name).hits[0]
            assert download(hit.url, server.login) == hit.snippet[1:].encode()
    assert source_status(index).files["method"] == "STAT"
    assert not source_status(index).notes


def test_gbk_names_are_readable_and_download(index, root, server_name):
    # pure-ftpd refuses the byte of a backslash even within a letter, and pyftpdlib converts names itself.
    paths = [path for path in GBK if b"\\" not in path or server_name != "pure-ftpd"]
    converts = server_name == "pyftpdlib"
    make_files(root, *(path.decode("gbk") if converts else path for path in paths))
    with ftp_server(server_name, root, ["gbk"] * converts) as server:
        index.crawl(server.source)
        assert [path for path, kind, _ in rows(index) if kind == "file"] == sorted(paths)
        (hit,) = index.search("学习").hits
        assert download(hit.url, server.login) == "目录/学习.txt".encode("utf-8" if converts else "gbk")
    assert (hit.display_url, hit.folder_url) == (server.url + "目录/学习.txt", server.url + "%C4%BF%C2%BC/")
    assert source_status(index).files["encoding"] == "GBK"


@pytest.mark.parametrize(("name", "options", "method"), METHODS)
def test_without_stat_another_method_gives_the_whole_tree(index, root, name, options, method):
    require(name)
    make_files(root, *AWKWARD)
    with ftp_server(name, root, options) as server:
        index.crawl(server.source)
    assert rows(index) == rows_on_disk(root)
    assert source_status(index).files["method"] == method


def test_refresh_shows_changes_and_a_closed_folder_loses_its_names(index, root, server_name):
    make_files(root, "gone/old.txt", "grown.txt", "locked/deep/kept.txt", "blind/kept.txt", "emptied/old.txt")
    with ftp_server(server_name, root) as server:
        index.crawl(server.source)
        shutil.rmtree(root / "gone")
        (root / "emptied/old.txt").unlink()
        (root / "grown.txt").write_text("x" * 500)
        make_files(root, "new/new.txt")
        whole = rows_on_disk(root)
        expected = [row for row in whole if not row[0].startswith((b"locked/", b"blind/"))]
        (root / "locked").chmod(0)
        (root / "blind").chmod(0o111)
        index.crawl()
        assert rows(index) == expected
        assert [(it.url, it.reason) for it in index.log()] == [
            (server.url + folder, "forbidden") for folder in ("blind/", "locked/")
        ]
        status = source_status(index)
        assert status.files["unread_folders"] == 2
        assert "3 of 10 files and folders are now closed" in status.notes[0]
        assert "2 folders were not read whole" in status.notes[1]
        assert (index.crawl().sources[0].notes, len(list(index.log()))) == ([], 2)
        for folder in ("locked", "blind"):
            (root / folder).chmod(0o755)
        index.crawl()
    assert rows(index) == whole
    assert "stale_since" not in source_status(index).files
    assert not list(index.log())


def test_a_folder_that_pure_ftpd_cuts_is_reported_and_loses_nothing(index, root):
    require("pure-ftpd")
    make_files(root, *(f"big/{number}.txt" for number in range(60)), "big/z/deep.txt", "small/a.txt")
    with ftp_server("pure-ftpd", root) as server:
        index.crawl(server.source)
    make_files(root, "big/0000 new.txt")
    with ftp_server("pure-ftpd", root, ["-L", "20:5"], port=server.port), pytest.raises(SourceError, match="outage"):
        index.crawl()
    assert rows(index) == rows_on_disk(root)
    (entry,) = index.log()
    assert (entry.url, entry.reason) == (server.url + "big/", "incomplete folder")
    assert "truncated" in entry.detail


@pytest.mark.parametrize("options", [[], ["no-STAT"]])
def test_a_link_back_up_is_not_followed_for_ever(index, root, options):
    make_files(root, "sub/deep/leaf.txt")
    (root / "sub/deep/loop").symlink_to("..")
    (root / "sub/here").symlink_to(".")
    (root / "sub/top").symlink_to("..")
    with ftp_server("pyftpdlib", root, options) as server:
        index.crawl(server.source)
    assert rows(index) == rows_on_disk(root)


def test_a_name_with_a_line_break_is_no_command_and_shifts_no_listing(index, root):
    require("vsftpd")
    make_files(root, *(f"d{number}/in{number}.txt" for number in range(20)), "d7/x\n213 End", "a\rDELE b/in.txt")
    with ftp_server("vsftpd", root) as server, FtpRelay(server.port) as relay:
        index.crawl(relay.url)
    assert not any(b"DELE" in command for command in relay.commands)
    found = {path for path, _, _ in rows(index) if b".txt" in path}
    assert found == {b"d%d/in%d.txt" % (number, number) for number in range(20)}
    assert "line break" in " ".join(entry.detail for entry in index.log())


def test_the_walk_goes_on_when_connections_keep_dropping(index, root):
    make_files(root, *(f"d{number // 10}/e{number}/f.txt" for number in range(60)))
    with ftp_server("pyftpdlib", root) as server, FtpRelay(server.port, drop_after=3000) as relay:
        index.crawl(relay.url)
    assert relay.connections > 3
    assert rows(index) == rows_on_disk(root)


def test_a_server_that_allows_one_connection_gets_one(index, root):
    require("vsftpd")
    make_files(root, *(f"d{number}/f.txt" for number in range(40)))
    with ftp_server("vsftpd", root, ["max_per_ip=1", "cmds_denied=STAT"]) as server, FtpRelay(server.port) as relay:
        index.crawl(relay.url)
    assert rows(index) == rows_on_disk(root)
    assert relay.connections <= 5


def test_a_server_that_is_down_keeps_its_entries_and_others_are_untouched(index, root):
    make_files(root, "one/a.txt", "two/b.txt")
    with ftp_server("pyftpdlib", root / "one") as one:
        with ftp_server("pyftpdlib", root / "two") as two:
            index.crawl(one.source, two.source)
        make_files(root, "one/c.txt")
        with pytest.raises(SourceError, match=r"(?i)refused.*old entries are kept"):
            index.crawl()
    assert {hit.url for hit in everything(index)} == {one.url + "a.txt", one.url + "c.txt", two.url + "b.txt"}
    assert [bool(it.failing_since) for it in index.status().sources] == [
        it.location == two.url for it in index.status().sources
    ]


def test_a_login_never_shows(index, root):
    make_files(root, "a.txt", "locked/")
    (root / "locked").chmod(0)
    with ftp_server("pyftpdlib", root) as server:
        wrong = run_scova("crawl", f"ftp://{USER}:wrong-word@127.0.0.1:{server.port}/", "--index", index.folder)
        index.crawl(f"ftp://{USER}:{PASSWORD}@127.0.0.1:{server.port}/")
    assert wrong.returncode == 1
    assert "refused the login" in wrong.stderr
    shown = [wrong.stderr, index.status().to_json(), list(index.log()), index.search("a.txt").to_json()]
    assert not any(secret in str(shown) for secret in (USER, PASSWORD, "wrong-word"))
    assert source_status(index).private


@pytest.mark.parametrize(
    ("name", "options", "scheme"),
    [("pyftpdlib", [], "ftp"), ("vsftpd", ["cmds_denied=STAT"], "ftp"), ("vsftpd", ["implicit_ssl=YES"], "ftps")],
)
def test_tls_checks_the_certificate(index, root, tmp_path, name, options, scheme):
    require(name)
    system_program("openssl")
    make_files(root, "a/b.txt")
    certificate = shutil.copy(make_certificate(tmp_path), root / "a")
    with ftp_server(name, root, options, certificate=Path(certificate)) as server:
        with pytest.raises(SourceError, match="certificate is not trusted"):
            index.crawl(f"ftps://127.0.0.1:{server.port}/")
        saved = tmp_path / "autorità.pem"
        saved.write_text(Path(certificate).read_text(), "utf-8-sig", newline="\r\n")
        index.crawl(f"ftps://127.0.0.1:{server.port}/", ca_file=saved)
        url = index.search("b.txt").hits[0].url
        assert url == f"{scheme}://127.0.0.1:{server.port}/a/b.txt"
        assert download(url, "", "--ssl-reqd", "--cacert", certificate) == b"a/b.txt"
    assert rows(index) == rows_on_disk(root)


def test_a_source_may_be_one_folder_named_in_any_encoding(index, root):
    make_files(root, "a b/in.zip", "other.txt", GBK[0])
    with ftp_server("pyftpdlib", root) as server:
        index.crawl(server.url + "a%20b")
        with pytest.raises(SourceError, match=r"cannot open the folder.*--encoding"):
            index.crawl(server.url + "目录")
        index.crawl(server.url + "目录", encoding="gbk")
    assert [path for path, _, _ in rows(index)] == [b"a b/in.zip", GBK[0]]


def test_excluded_and_deep_folders_are_not_entered(index, root):
    make_files(root, "keep/a.txt", "keep/a.tmp", "keep/deep/b.txt", "incoming/c.txt")
    with ftp_server("pyftpdlib", root) as server, FtpRelay(server.port) as relay:
        index.crawl(relay.url, exclude=["/incoming/", "*.tmp"], depth=1)
    assert [path for path, _, _ in rows(index)] == [b"keep", b"keep/a.txt", b"keep/deep"]
    assert not [command for command in relay.commands if b"incoming" in command or b"deep" in command]


def test_an_unchanged_server_keeps_its_name_table(index, root):
    make_files(root, *(f"d{number}/f.txt" for number in range(30)))
    with ftp_server("pyftpdlib", root) as server:
        index.crawl(server.source)
        tables = list(index.folder.rglob("names-*"))
        index.crawl()
    assert tables
    assert list(index.folder.rglob("names-*")) == tables
