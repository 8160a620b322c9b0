"""Each cluster is started once for a test file. A test that takes a worker away gets it replaced."""

import pytest

import scova


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    from support.cluster import Isolated

    with Isolated(tmp_path_factory.mktemp("cluster"), tmp_path_factory.getbasetemp()) as cluster:
        yield cluster


@pytest.fixture
def isolated(started, monkeypatch):
    import dask

    monkeypatch.setenv("no_proxy", "*")
    while len(started.workers) < 2:
        started.add_worker()
    with dask.config.set(started.settings):
        yield started


@pytest.fixture
def index(tmp_path):
    with scova.Index(tmp_path / "index") as index:
        yield index


@pytest.fixture
def embedded(tmp_path):
    """For the same crawl on one machine."""
    with scova.Index(tmp_path / "embedded") as index:
        yield index
