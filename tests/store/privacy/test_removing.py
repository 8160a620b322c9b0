"""Removing a source shows visitors nothing that they could not find before."""

import pytest
from support.disks import small_disk
from support.http import Server, links
from support.served import Served
from support.site import run_scova
from support.visitor import names, visitors_view, write_files
from support.warc import record

import scova
from scova.store.writer import exclusive

FILES = {"menu.html": "<p>tea for all", "hr/pay.html": "<p>tea money", "hr/tea-bonuses.zip": "PK"}
EVERYTHING = ["menu.html", "pay.html", "tea-bonuses.zip"]


@pytest.fixture
def share(tmp_path):
    return write_files(tmp_path / "share", FILES)


def with_private_hr(folder, share):
    index = scova.Index(folder)
    index.crawl(share)
    index.crawl(share / "hr", private=True)
    return index


def found(index):
    return names(visitors_view(index), "tea")


def test_the_place_stays_closed_until_it_is_reopened(tmp_path, share):
    index = with_private_hr(tmp_path / "index", share)
    done = run_scova("remove", share / "hr", "--index", index.folder)
    assert (done.returncode, "scova remove --reopen" in done.stderr, found(index)) == (0, True, ["menu.html"])
    assert "stays closed" in run_scova("status", "--index", index.folder).stdout
    (share / "hr/new.html").write_text("<p>tea")
    assert not index.crawl(share, exclude="*.tmp", base_url="https://site.test/").sources[0].notes
    index.reindex()
    assert (found(index), len(index.status().sources)) == (["menu.html"], 1)
    assert run_scova("remove", "--reopen", share / "hr", "--index", index.folder).returncode == 0
    assert found(index) == sorted([*EVERYTHING, "new.html"])
    with pytest.raises(scova.UsageError, match="nor one that stays closed"):
        index.remove(share / "hr", reopen=True)


def test_adding_it_again_as_a_public_source_opens_it(tmp_path, share):
    index = with_private_hr(tmp_path / "index", share)
    index.remove(share / "hr")
    index.crawl(share / "hr")
    assert found(index) == EVERYTHING
    index.remove(share / "hr")
    assert found(index) == EVERYTHING


def test_a_source_that_was_only_saved(tmp_path, share):
    index = scova.Index(tmp_path / "index")
    index.crawl(share)
    index.save(share / "hr", private=True)
    index.remove(share / "hr")
    assert (found(index), len(index.status().sources)) == (["menu.html"], 1)


def test_while_another_process_writes(tmp_path, share):
    index = with_private_hr(tmp_path / "index", share)
    with exclusive(index.folder, "crawl"):
        assert run_scova("remove", share / "hr", "--index", index.folder).returncode == 0
        assert found(index) == ["menu.html"]
    index.crawl()
    assert (found(index), len(index.status().sources)) == (["menu.html"], 1)


def test_on_a_full_disk(tmp_path, share):
    with small_disk(tmp_path / "disk") as disk:
        index = with_private_hr(disk.path / "index", share)
        disk.fill()
        done = run_scova("remove", share / "hr", "--index", index.folder)
        assert (done.returncode, found(index), len(index.status().sources)) == (0, ["menu.html"], 1), done.stderr


def test_in_the_console(tmp_path, share):
    index = with_private_hr(tmp_path / "index", share)
    with Served(index.folder) as server:
        server.submit("remove", source=index.status().sources[1].id)
        assert "Open again" in server.console("sources").text
        assert server.search("tea")["total"] == 1


@pytest.fixture
def web():
    with Server() as server:
        server.page("/", links("/menu.html", "/hr/pay.html"))
        for path in ("menu.html", "hr/pay.html"):
            server.page("/" + path, FILES[path])
        yield server


def test_the_public_folder_that_tied_a_private_one_to_a_site(tmp_path, share, web):
    index = with_private_hr(tmp_path / "index", share)
    index.crawl(share, base_url=web.url("/"))
    index.crawl(web.url("/"))
    index.remove(share)
    assert found(index) == ["menu.html"]


def test_the_urls_that_a_private_archive_held(tmp_path, web):
    (tmp_path / "hr.warc").write_bytes(record("/hr/pay.html", "<p>tea money", host=web.url("")))
    index = scova.Index(tmp_path / "index")
    index.crawl(web.url("/"))
    index.crawl(tmp_path / "hr.warc", private=True)
    index.remove(tmp_path / "hr.warc")
    assert (found(index), names(index.snapshot(), "tea")) == (["menu.html"], ["menu.html", "pay.html"])


def test_a_source_that_closed_nothing_leaves_nothing(tmp_path, share):
    index = scova.Index(tmp_path / "index")
    index.crawl(write_files(tmp_path / "other", FILES))
    index.crawl(share, private=True)
    assert "stays closed" not in run_scova("remove", share, "--index", index.folder).stderr
