"""On a disk with no byte free, can the owner still look, search, serve, and free some space?"""

import subprocess
import sys

import pytest
from support.disks import small_disk
from support.formats import unpacked
from support.served import Served
from support.site import BASE_URL, run_scova

import scova

# Leaves a committed change in the catalog's log, as a crawl that filled the disk does.
DIE_AFTER_COMMIT = """
import os, pathlib, sys
from scova.store.catalogs.catalog import Catalog
catalog = Catalog(pathlib.Path(sys.argv[1]))
catalog.log("https://site.test/late", "not-found")
catalog.commit()
os._exit(0)
"""


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        yield disk


@pytest.fixture
def index(site, disk):
    site.page("/tea", "<p>green tea")
    site.index = scova.Index(disk.path / "index")
    return site.crawl()


def test_what_reads_works_and_a_source_can_be_removed(site, disk, index):
    (other := site.root.with_name("other")).mkdir()
    (other / "cocoa.html").write_text("<p>cocoa")
    index.crawl(other)
    disk.fill()
    for command in (
        ["status", "--verify"],
        ["search", "tea"],
        ["log"],
        ["queries"],
        ["extract", BASE_URL + "tea.html"],
    ):
        done = site.run(*command)
        assert (done.returncode, done.stderr.count("error")) == (0, 0), done.stderr
    for command in (["crawl"], ["reindex"], ["remove", BASE_URL + "tea.html"]):
        done = site.run(*command)
        assert (done.returncode, "is full" in done.stderr) == (2, True), done.stderr
    disk.fill()
    assert site.run("remove", other).returncode == 0
    assert (index.search("tea").total, len(index.status().sources), index.verify()) == (1, 1, [])


@pytest.mark.parametrize("has_served", [False, True])
def test_a_server_starts_and_answers(disk, index, has_served):
    if has_served:
        with Served(index.folder):
            pass
    disk.fill()
    with Served(index.folder) as server:
        assert (server.search("tea")["total"], server.get("/", q="tea").status) == (1, 200)
    assert server.process.returncode == 0
    disk.free()
    with Served(index.folder) as server:
        assert server.console("sources").status == 200


def test_changes_that_are_still_in_the_log_are_seen(disk, index):
    (folder,) = (index.folder / "sources").iterdir()
    subprocess.run([sys.executable, "-c", DIE_AFTER_COMMIT, folder], check=True)
    (folder / "catalog.sqlite-shm").unlink()
    disk.fill()
    assert [entry.url for entry in index.log()] == ["https://site.test/late"]


def test_an_upgrade_that_runs_out_of_room_goes_on_later(disk):
    index = unpacked(1, disk.path / "index")
    for room in range(0, 1 << 20, 32 << 10):
        disk.fill(but_for=room)
        try:
            index.status()
            break
        except scova.StorageError as error:
            assert "too full to upgrade" in str(error)
    disk.free()
    assert (room > 64 << 10, index.search("roll").total, index.search("必读").total, index.verify()) == (True, 5, 1, [])


def test_a_source_can_be_removed_to_make_room_for_an_upgrade(disk):
    index = unpacked(1, disk.path / "index")
    disk.fill()
    done = run_scova("remove", "http://127.0.0.1:48211/", "--index", index.folder)
    assert done.returncode == 0, done.stderr
    assert (index.search("必读").total, len(index.status().sources)) == (1, 1)
