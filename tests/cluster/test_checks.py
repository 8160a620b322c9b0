"""Is a cluster that cannot do the work refused before the start, and by name?"""

import os

import pytest
from support.cluster import Cluster
from support.ftp_servers import free_port
from support.http import Server
from support.site import run_scova

import scova
from scova.cluster.needs import Needs


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


def test_no_worker_or_one_with_another_version_is_refused(site, started, tmp_path):
    site.page("/tea", "<p>tea")
    with pytest.raises(scova.UsageError, match="has no workers"):
        site.crawl(cluster=started.address)
    older = tmp_path / "older" / "scova-0.0.1.dist-info"
    older.mkdir(parents=True)
    (older / "METADATA").write_text("Metadata-Version: 2.1\nName: scova\nVersion: 0.0.1\n")
    worker = started.add_worker(PYTHONPATH=str(older.parent))
    with pytest.raises(scova.UsageError, match=rf"{worker.address} has Scova 0\.0\.1"):
        site.crawl(cluster=started.address)
    started.kill(worker)
    assert not site.index.folder.exists()


def test_all_that_a_worker_lacks_is_named_and_losing_the_last_worker_is_too(index, started, tmp_path, monkeypatch):
    (tmp_path / "asyncssh.py").write_text("raise ModuleNotFoundError(name='asyncssh')")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    worker = started.add_worker(PATH="", PYTHONPATH=path, TEA_PASSWORD="secret")
    with Server() as server:
        with pytest.raises(scova.UsageError) as refusal:
            index.crawl(
                server.url(), f"sftp://me@127.0.0.1:{free_port()}/", ocr="eng", render="always", cluster=started.address
            )
        lines = str(refusal.value).splitlines()
        assert all(line.startswith(f"the worker {worker.address} is not ready") for line in lines)
        assert [sum(word in line for line in lines) for word in ("tesseract", "no browser", ".[shares]")] == [1, 1, 1]
        assert (server.requests, index.folder.exists()) == ([], False)

        monkeypatch.setattr("scova.cluster.machines.WAIT_FOR_WORKERS_SECONDS", 0)
        server.route("/", lambda request: worker.kill() or server.hang(request))
        with pytest.raises(scova.UsageError, match="has no workers left"):
            index.crawl(server.url(), headers=["X-Key: ${TEA_PASSWORD}"], cluster=started.address)
        assert server.requests[-1].headers["X-Key"] == "secret"


def test_a_scheduler_without_scova_is_named(site, tmp_path, monkeypatch):
    (tmp_path / "scova.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Cluster(tmp_path) as bare, pytest.raises(scova.UsageError, match=f"scheduler at {bare.address} has no Scova"):
        site.crawl(cluster=bare.address)


def test_a_lost_scheduler_stops_the_crawl_and_blames_no_page(index, tmp_path, monkeypatch):
    monkeypatch.setattr("scova.cluster.workers.CONNECT_SECONDS", 3)
    with Cluster(tmp_path) as cluster, Server() as server:
        cluster.add_worker()
        server.page("/", "<p>Green tea <a href=/black>and more</a>")
        server.route("/black", lambda request: cluster.scheduler.kill() or server.hang(request))
        with pytest.raises(scova.UsageError, match=f"the scheduler at {cluster.address} was lost"):
            index.crawl(server.url(), cluster=cluster.address)
        server.page("/black", "<p>Black tea")
        index.crawl(server.url())
    assert (index.search("tea").total, list(index.log())) == (2, [])


def test_a_worker_without_the_models_packages_is_unfit(monkeypatch):
    monkeypatch.setattr("scova.meaning.model.find_spec", lambda name: None)
    assert ["[meaning]" in lack for lack in Needs(model=True).fitness_here().lacks] == [True]
    assert Needs().fitness_here().lacks == []


def test_a_folder_that_the_caller_cannot_read_is_named_before_the_cluster_is_asked(index, tmp_path):
    with pytest.raises(scova.ScovaError, match="elsewhere"):
        index.crawl(tmp_path / "elsewhere", cluster=f"tcp://127.0.0.1:{free_port()}")


def test_an_unreachable_scheduler_is_named(site, monkeypatch):
    monkeypatch.setattr("scova.cluster.workers.CONNECT_SECONDS", 0.3)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(scova.UsageError, match=f"cannot reach a Dask scheduler at {address}"):
        site.crawl(cluster=address)


def test_the_missing_extra_is_named(site, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError")
    arguments = ("--index", site.index.folder, "--cluster", "tcp://127.0.0.1:1", site.root)
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done = run_scova("crawl", *arguments, env=os.environ | {"PYTHONPATH": path})
    assert done.returncode == 2
    assert ".[cluster]" in done.stderr
