"""Fixtures for shares. Each kind of server is started once, and serves a folder that every test fills anew."""

import os
import shutil
from contextlib import ExitStack

import pytest
from support.ftp_servers import public_folder
from support.share_servers import SHARES, require, share_server, upload
from support.visitor import urls, write_files

import scova
from scova.sources.trees.shares.tree import ShareTree


class Office:
    def __init__(self, server, root, index):
        self.server, self.root, self.index = server, root, index

    def write(self, files):
        write_files(self.root, files)
        upload(self.server, self.root)

    def crawl(self, below="", **settings):
        return self.index.crawl(self.server.location + below, **self.server.settings | settings).sources[0]

    def find(self, query):
        return [url.removeprefix(self.server.url) for url in urls(self.index.snapshot(), query)]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test finds the keys, agent or settings of the account that runs it."""
    for name in [it for it in os.environ if it.startswith(("AWS_", "SSH_AUTH"))]:
        if name != "AWS_EC2_METADATA_DISABLED":
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def index(tmp_path):
    with scova.Index(tmp_path / "index") as index:
        yield index


@pytest.fixture
def root():
    with public_folder() as folder:
        yield folder


@pytest.fixture(scope="session")
def running():
    started = {}
    with ExitStack() as stack:

        def server_of(name):
            require(name)
            if name not in started:
                root = stack.enter_context(public_folder())
                started[name] = stack.enter_context(share_server(name, root)), root
            return started[name]

        yield server_of


@pytest.fixture(params=SHARES)
def office(request, running, index):
    server, root = running(request.param)
    for path in [root, *root.rglob("*")]:
        if path.is_dir() and not path.is_symlink():
            path.chmod(0o755)
    for path in root.iterdir():
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    return Office(server, root, index)


@pytest.fixture
def fetched(monkeypatch):
    """The places of the files that were asked for."""
    places, fetch = [], ShareTree.fetch
    monkeypatch.setattr(ShareTree, "fetch", lambda tree, place, size: places.append(place) or fetch(tree, place, size))
    return places
