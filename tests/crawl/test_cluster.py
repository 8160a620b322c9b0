"""Does a crawl on a real Dask cluster equal one without?"""

import contextlib
import os
import re
import subprocess
import sys
import threading

import psutil
import pytest
from support.ftp_servers import free_port
from support.http import Reply, Server, links
from support.manual import DOCS
from support.site import run_scova

import scova
from scova.crawl.cluster import by_host
from scova.crawl.run import CrawlError
from scova.sources.settings.source import Source

distributed = pytest.importorskip("distributed")

TEAS = ["green", "black", "white", "oolong", "jasmine"]


@contextlib.contextmanager
def dask(*arguments, env=None):
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen(command, env=os.environ | (env or {}), stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def workers(address, count, env=None):
    with contextlib.ExitStack() as stack, distributed.Client(address, set_as_default=False) as client:
        before = len(client.nthreads())
        arguments = ("worker", address, "--nthreads", "1", "--no-nanny")
        started = [stack.enter_context(dask(*arguments, env=env)) for _ in range(count)]
        client.wait_for_workers(before + count, timeout=60)
        yield started


@pytest.fixture
def scheduler():
    port = free_port()
    with dask("scheduler", "--port", str(port)):
        yield f"tcp://127.0.0.1:{port}"


def prose(number):
    words = " ".join(TEAS[number * step % 5] for step in range(number % 7 + 1))
    return f"<title>Note {number}</title><nav><a href=0.html>Menu</a></nav><main><p>Lot {number} of tea is {words}."


def outcome(index, query):
    results = index.search(query)
    return results.total, [(hit.url, hit.snippet, round(hit.score, 4)) for hit in results.hits]


def test_a_cluster_gives_the_same_index_although_a_worker_is_killed(tmp_path, scheduler):
    folders = [tmp_path / name for name in "abc"]
    for shift, folder in enumerate(folders):
        folder.mkdir()
        for number in range(12):
            (folder / f"{number}.html").write_text(prose(number + 20 * shift))
    killed = threading.Event()

    with Server() as server, workers(scheduler, 2) as started:

        def kill_the_asker(request):
            if not killed.is_set():
                killed.set()
                for worker in started:
                    peers = psutil.Process(worker.pid).net_connections()
                    if any(peer.raddr and peer.raddr.port == server.port for peer in peers):
                        worker.kill()
            return Reply(body=prose(99))

        for number in range(12):
            server.page(f"/{number}.html", prose(100 + number))
        server.page("/", links(*(f"/{number}.html" for number in range(12)), "/last.html"))
        server.route("/last.html", kill_the_asker)
        clustered, embedded = scova.Index(tmp_path / "clustered"), scova.Index(tmp_path / "embedded")
        clustered.crawl(server.url(), *folders, cluster=scheduler)
        embedded.crawl(server.url(), *folders)
        assert sorted(worker.poll() is None for worker in started) == [False, True]

    assert clustered.status().pages == embedded.status().pages == 50
    for query in ("tea", "green", "oolong jasmine", '"of tea"', "menu"):
        assert outcome(clustered, query) == outcome(embedded, query)


def test_alarm_on_a_cluster_fails_the_crawl_and_withholds_the_pages(tmp_path, scheduler):
    index = scova.Index(tmp_path / "index")
    with Server() as server, workers(scheduler, 1):
        server.page("/", prose(1))
        index.crawl(server.url(), cluster=scheduler)
        server.fail("/", 403)
        with pytest.raises(CrawlError, match="the start URL is closed"):
            index.crawl(cluster=scheduler)
    assert index.search("tea").total == 0
    assert index.status().sources[0].has_alarm


def test_no_worker_or_one_with_another_version_is_refused(site, scheduler, tmp_path):
    site.page("/tea", "<p>tea")
    with pytest.raises(scova.UsageError, match="has no workers"):
        site.crawl(cluster=scheduler)
    older = tmp_path / "older" / "scova-0.0.1.dist-info"
    older.mkdir(parents=True)
    (older / "METADATA").write_text("Metadata-Version: 2.1\nName: scova\nVersion: 0.0.1\n")
    with workers(scheduler, 1, {"PYTHONPATH": str(older.parent)}), pytest.raises(scova.UsageError, match=r"0\.0\.1"):
        site.crawl(cluster=scheduler)
    assert not site.index.folder.exists()


def test_storage_that_a_worker_cannot_see_is_named(tmp_path):
    from scova.crawl import cluster

    needs = cluster._Needs(cluster.importlib.metadata.version("scova"), tmp_path / "index" / "token", ())
    with pytest.raises(scova.UsageError, match=f"cannot see {tmp_path / 'index'};"):
        cluster._check_here(needs)


def test_an_unreachable_scheduler_is_named(site, monkeypatch):
    monkeypatch.setattr("scova.crawl.cluster.CONNECT_SECONDS", 0.3)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(scova.UsageError, match=f"cannot reach a Dask scheduler at {address}"):
        site.crawl(cluster=address)


def test_the_missing_extra_is_named(site, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError")
    arguments = ("--index", site.index.folder, "--cluster", "tcp://127.0.0.1:1", site.root)
    done = run_scova("crawl", *arguments, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 2
    assert ".[cluster]" in done.stderr


def test_sources_that_may_reach_one_host_share_a_task():
    sources = {
        "docs": Source("https://example.org/docs/", "web"),
        "folder": Source("/srv/a", "folder"),
        "physics": Source("https://physics.example.edu/", "web"),
        "news": Source("https://www.example.org/news/", "web"),
        "campus": Source("https://example.edu/", "web", hosts=("*.example.edu",)),
    }
    assert by_host(sources) == [["folder"], ["docs", "news"], ["physics", "campus"]]


def test_a_cluster_works_over_tls_with_the_documented_settings(site, tmp_path):
    keys = distributed.Security.temporary()
    (tmp_path / "cert.pem").write_text(keys.tls_ca_file)
    (tmp_path / "key.pem").write_text(keys.tls_client_key)
    manual = (DOCS / "scale.md").read_text("utf-8")
    settings = re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "dask.yaml").write_text(settings.replace("/etc/scova", str(tmp_path)).replace("ca.pem", "cert.pem"))
    env, port = {"DASK_CONFIG": str(tmp_path / "dask.yaml")}, free_port()
    address = f"tls://127.0.0.1:{port}"
    site.page("/tea", "<p>green tea")
    with (
        dask("scheduler", "--protocol", "tls", "--port", str(port), env=env),
        dask("worker", address, "--no-nanny", env=env),
        distributed.Client(address, security=keys, set_as_default=False) as client,
    ):
        client.wait_for_workers(1, timeout=60)
        done = site.run("crawl", "--cluster", address, site.root, env=os.environ | env)
    assert done.returncode == 0, done.stderr
    assert site.index.search("tea").total == 1
