"""What is particular to Windows shares: their addresses, guests, links and DFS referrals?"""

import os
import sys

import pytest
from support.served import Served
from support.share_servers import SHARE, USER, require, share_server
from support.visitor import names, urls, visitors_view, write_files

import scova
from scova.sources.settings.source import resolve

on_samba = pytest.mark.parametrize("office", ["smb"], indirect=True)


@pytest.mark.parametrize(
    ("typed", "location"),
    [
        (r"\\Files\office\Year 2020 #1", "smb://files/office/Year%202020%20%231/"),
        (r'"\\files\c$\50%"', "smb://files/c$/50%25/"),
        (r"smb://files:445\office\a#b", "smb://files/office/a%23b/"),
        ("sftp://reader@files:21/srv", "sftp://files:21/srv/"),
        ("davs://files:443/dav", "davs://files/dav/"),
    ],
)
def test_an_address_may_be_typed_as_people_copy_it(typed, location):
    assert resolve(typed, {}).location == location


def test_a_guests_share_is_public_and_its_hits_have_windows_paths(root, index):
    require("smb")
    write_files(root, {"a b/tea.txt": "sencha", "hr/pay.txt": "sencha pay"})
    with share_server("smb", root, ["guest ok = yes"]) as server:
        assert not index.crawl(server.location).sources[0].private
        assert names(visitors_view(index), "sencha") == ["pay.txt", "tea.txt"]
        index.crawl(f"smb://127.0.0.1:{server.port}/OFFICE/HR", **server.settings)
    assert names(visitors_view(index), "sencha OR pay") == ["tea.txt"]
    path = r"\\127.0.0.1\office\a b\tea.txt"
    assert path in [hit.address for hit in index.search("sencha").hits]
    with Served(index.folder) as served:
        assert [hit["address"] for hit in served.get("/api/search", q="sencha").json["hits"]] == [path]
        assert f'data-copy="{path}"' in served.get("/", q="sencha").text
        assert f"browse?url={server.url}" in served.get("/").text
        assert f'data-copy="{path}"' in served.get("/browse", url=server.url + "a%20b/").text
        assert served.get("/api/browse", url=server.url + "hr/").status == 404


def test_a_private_folder_is_closed_under_the_base_url_of_its_share_too(root, index):
    require("smb")
    write_files(root, {"tea.txt": "sencha", "hr/pay.txt": "sencha pay"})
    with share_server("smb", root, ["guest ok = yes"]) as server:
        index.crawl(server.location, base_url="https://files.test/")
        index.save(server.location + "hr/", **server.settings)
    assert urls(visitors_view(index), "sencha OR pay") == ["https://files.test/tea.txt"]


@on_samba
@pytest.mark.parametrize(
    ("path", "login", "cause"),
    [
        (SHARE, f"{USER}:wrong", r"refused the login \(logon failure\)"),
        (SHARE, "stranger:wrong", r"refused the login \(unknown user\)"),
        (SHARE, "", "access denied; give a login with --login"),
        ("other", None, "no share of that name"),
        ("", None, "names no share"),
    ],
)
def test_a_refusal_names_its_cause(office, path, login, cause):
    login = office.server.settings["login"] if login is None else login
    with pytest.raises(scova.SourceError, match=cause) as error:
        office.index.crawl(f"smb://127.0.0.1:{office.server.port}/{path}", login=login, contents=False)
    assert "wrong" not in str(error.value)


@on_samba
def test_a_pattern_ignores_capitals_as_windows_does(office):
    office.write({"a.txt": "tea", "HR/b.txt": "tea two", "Pay.TXT": "tea three", "Büro/d.txt": "tea four"})
    office.crawl(exclude=["/hr/"])
    assert office.find("tea") == ["Büro/d.txt", "Pay.TXT", "a.txt"]
    office.index.save(office.server.location, exclude=["/hr/", "pay.txt", "/BÜRO/"])
    assert office.find("tea OR pay") == ["a.txt"]


@on_samba
def test_a_link_back_up_is_not_followed(office):
    office.write({"a/b/tea.iso": ""})
    os.symlink("..", office.root / "a/b/up")
    os.symlink("../..", office.root / "a/b/top")
    office.crawl(contents=False)
    assert office.find("tea") == ["a/b/tea.iso"]


def test_a_dfs_link_gets_the_login_only_on_the_same_host_or_a_named_one(root, index, monkeypatch):
    require("smb")
    from scova.sources.trees.shares.smb_session import SmbSession

    write_files(root, {"top.txt": "tea top", ".data/near/in/a.txt": "tea near", ".data/far/b.txt": "tea far"})
    os.symlink(r"msdfs:127.0.0.1\data\near", root / "near")
    os.symlink(r"msdfs:localhost\data\far", root / "far")
    proxy = ["[moved]", "msdfs root = yes", r"msdfs proxy = \localhost\data"]
    hosts, start = set(), SmbSession.__init__
    monkeypatch.setattr(SmbSession, "__init__", lambda it, host, *rest: hosts.add(host) or start(it, host, *rest))
    with share_server("smb", root, ["msdfs root = yes", "[data]", f"path = {root}/.data", *proxy]) as server:
        (source,) = index.crawl(server.location, **server.settings).sources
        assert hosts == {"127.0.0.1"}
        assert urls(index.snapshot(), "tea") == [server.url + "near/in/a.txt", server.url + "top.txt"]
        assert source.skipped == {"outside": 1}
        assert "add --hosts localhost" in source.notes[0]
        index.crawl(server.location, hosts=["localhost"])
        assert urls(index.snapshot(), "tea far") == [server.url + "far/b.txt"]
        moved, settings = server.location.replace(SHARE, "moved"), server.settings | {"contents": False}
        with pytest.raises(scova.SourceError, match="add --hosts localhost"):
            index.crawl(moved, **settings)
        assert index.crawl(moved, hosts=["localhost"], **settings).entries == 5


def test_a_missing_extra_is_named(index, monkeypatch):
    for name in [it for it in sys.modules if it.startswith(("smbclient", "scova.sources.trees.shares.smb"))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "smbclient", None)
    with pytest.raises(scova.SourceError, match=r'pip install ".\[shares\]"'):
        index.crawl("smb://127.0.0.1:1/office/", contents=False)
