"""Can other local accounts read nothing of an index, and can two that were meant to share one?"""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support.formats import unpacked
from support.served import Served
from support.site import Site, scova_command, system_program

from scova.store.lists.pins import add_pin

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has other permissions")
needs_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can be other accounts")

CRAWLER, SERVER, STRANGER, GROUP = 61001, 61002, 61003, 61010


def open_to(folder, rights):
    return [path.name for path in folder.rglob("*") if path.is_file() and path.stat().st_mode & rights]


def as_account(user, *groups):
    """It may read any file, since Python and Scova may lie in root's home; it may write only as that account."""
    ids = [f"--reuid={user}", f"--regid={user}", f"--groups={','.join(map(str, groups or [user]))}"]
    return [system_program("setpriv"), *ids, "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]


def readable_by(folder, user, *groups):
    def can_read(path):
        options = {"user": user, "group": user, "extra_groups": groups, "cwd": "/", "capture_output": True}
        return subprocess.run(["cat", path], **options).returncode == 0

    return {path for path in folder.rglob("*") if path.is_file() and can_read(path)}


@pytest.fixture
def top():
    """A folder that every account can enter, which pytest's own is not."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.mark.parametrize("is_there", [False, True], ids=["a new folder", "the owner's folder"])
def test_a_new_index_is_its_owners_alone(site, is_there):
    site.page("/tea", "<p>secret tea")
    if is_there:
        site.index.folder.mkdir()
        site.index.folder.chmod(0o755)
        (site.index.folder / "theirs.txt").touch()
        (site.index.folder / "theirs.txt").chmod(0o644)
    assert site.run("crawl", site.root, "--private", umask=0).returncode == 0
    add_pin(site.index.folder, "tea", "https://site.test/tea.html")
    with Served(site.index.folder, umask=0) as server:
        server.search("tea")
    assert open_to(site.index.folder, 0o077) == (["theirs.txt"] if is_there else [])
    assert stat.S_IMODE(site.index.folder.stat().st_mode) == (0o755 if is_there else 0o700)


@pytest.mark.parametrize("sample", [1, "1-busy"])
def test_an_existing_index_is_closed_by_the_first_call(top, sample):
    index = unpacked(sample, top)
    for path in top.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    index.status()
    assert open_to(top, 0o077) == []


@needs_root
def test_root_leaves_an_index_to_its_owner(top):
    index = unpacked(1, top)
    for path in [top, *top.rglob("*")]:
        os.chown(path, CRAWLER, CRAWLER)
    index.status()
    add_pin(top, "tea", "https://site.test/")
    assert {path.stat().st_uid for path in top.rglob("*")} == {CRAWLER}


@needs_root
@pytest.mark.parametrize("is_old", [False, True], ids=["new", "shared before its upgrade"])
def test_a_crawl_and_a_server_share_an_index_by_its_group(top, is_old):
    site = Site(top)
    site.root.chmod(0o755)
    site.page("/tea", "<p>pale oolong").chmod(0o644)
    top = site.index.folder
    top.mkdir()
    if is_old:
        unpacked(1, top)
    for path in [top, *top.rglob("*")]:
        os.chown(path, CRAWLER, GROUP)
        path.chmod(0o2775 if path.is_dir() else 0o664)

    def run(user, *arguments):
        command = [*as_account(user, GROUP), *scova_command(*arguments, "--index", top)]
        done = subprocess.run(command, capture_output=True, text=True, umask=0o077)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(CRAWLER, "crawl", site.root)
    run(SERVER, "queries", "--keep-days", 30)
    run(SERVER, "synonyms", "add", "oolong", "wulong")
    run(CRAWLER, "synonyms", "add", "pale", "light")
    run(CRAWLER, "queries", "--keep-days", 20)
    site.page("/tea", "<p>dark oolong")
    run(SERVER, "crawl", site.root)
    assert "dark oolong" in run(CRAWLER, "search", "wulong")
    files = {path for path in top.rglob("*") if path.is_file()}
    assert [readable_by(top, user, GROUP) for user in (CRAWLER, SERVER)] == [files, files]
    assert readable_by(top, STRANGER) == set()
    run(SERVER, "remove", site.root)
    assert not any(b"dark oolong" in path.read_bytes() for path in top.rglob("*.columns"))
