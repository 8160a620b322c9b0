"""Does a cluster whose machines share nothing give the index of one machine, whatever is killed or cut meanwhile?"""

import gc
import os
import subprocess
import threading
import time
from functools import partial

import psutil
import pytest
from support.apps import need_browser, serve_app
from support.campus import Campus, outcome
from support.cluster import distributed
from support.documents import pdf, scan, zipped
from support.http import Reply, Server
from support.site import BASE_URL, scova_command, system_program

import scova
from scova.indexing import plan


def askers(server):
    return {request.peer for request in server.requests}


def files_with(word, cluster):
    """On the disks and in the logs of all machines that ever were."""
    files = (path for path in cluster.folder.rglob("*") if path.is_file())
    return [path for path in files if word.encode() in path.read_bytes()]


def unnamed_files(worker):
    links = (os.readlink(it.path) for it in os.scandir(f"/proc/{worker.process.pid}/fd") if os.path.lexists(it.path))
    return [link for link in links if link.endswith("(deleted)") and "dask" in link]


def steps_in_memory(cluster):
    """Of the scheduler and of each worker. The scheduler lets go of a worker's last step at the next heartbeat."""
    count = "sum(type(it).__name__ == 'Step' and bool(getattr(it, 'call', 0)) for it in __import__('gc').get_objects())"
    with distributed.Client(cluster.address, set_as_default=False) as client:
        ask, deadline = partial(eval, count, {}), time.monotonic() + 20
        while True:
            client.run(gc.collect), client.run_on_scheduler(gc.collect)
            counts = [client.run_on_scheduler(ask), *client.run(ask).values()]
            if not any(counts) or time.monotonic() > deadline:
                return counts


def test_one_source_is_split_by_host_and_a_refresh_sends_what_changed(isolated, index, embedded, monkeypatch):
    with Campus(isolated.hosts, 60, words=600) as campus:
        embedded.crawl(campus.url, **campus.settings)
        for server in campus.servers:
            server.forget_requests()
        monkeypatch.setattr(plan, "MAX_CAP", 30_000)
        monkeypatch.setattr("scova.sources.web.walking.walk.BATCH_BYTES", 100_000)
        before = isolated.bytes_sent_to_the_caller()
        index.crawl(campus.url, cluster=isolated.address, **campus.settings)
        first_bytes = isolated.bytes_sent_to_the_caller() - before
        assert len(index.snapshot().segments) > 4
        assert outcome(index) == outcome(embedded)
        assert index.search("poured").total == 0
        assert [len(askers(server)) for server in campus.servers] == [1] * 4
        assert set.union(*map(askers, campus.servers)) == {worker.host for worker in isolated.workers}

        monkeypatch.setattr("scova.indexing.erasing.CHEAP_BULK", 0)
        bodies, before = set(index.folder.rglob("body-*")), isolated.bytes_sent_to_the_caller()
        campus.write(2, 5, "A narwhal now lives here.")
        assert index.crawl(cluster=isolated.address).sources[0].changed == 1
        assert isolated.bytes_sent_to_the_caller() - before < first_bytes / 4
        assert len(bodies - set(index.folder.rglob("body-*"))) <= 1
        assert [hit.url for hit in index.search("narwhal").hits] == [campus.servers[2].url("/5.html")]

        campus.servers[2].fail("/5.html", 403)
        index.crawl(cluster=isolated.address)
        assert index.search("narwhal").total == 0
    assert steps_in_memory(isolated) == [0, 0, 0]
    assert [(worker.children, unnamed_files(worker)) for worker in isolated.workers] == [([], [])] * 2


def test_a_closed_site_fails_the_crawl_and_is_withheld(isolated, index):
    with Server(host=isolated.hosts[0]) as server:
        server.page("/", "<p>Green tea is picked in spring.")
        index.crawl(server.url(), cluster=isolated.address)
        server.fail("/", 403)
        with pytest.raises(scova.CrawlError, match="the start URL is closed"):
            index.crawl(cluster=isolated.address)
    assert (index.search("tea").total, index.status().sources[0].has_alarm) == (0, True)


def test_a_killed_worker_and_a_cut_one_cost_no_page_and_keep_no_text(isolated, index, embedded):
    mishaps = []
    with Campus(isolated.hosts, 30) as campus:
        embedded.crawl(campus.url, **campus.settings)
        server = campus.servers[1]
        last, is_searchable = server.routes["/29.html"], threading.Event()

        def befall_the_asker(request):
            assert is_searchable.wait(100)
            worker = next((it for it in isolated.workers if it.host == request.peer), None)
            if worker and len(mishaps) < 2:
                mishaps.append(worker)
                if len(mishaps) == 1:
                    isolated.kill(worker)
                else:
                    isolated.cut_off(worker)
                    isolated.add_worker()
            return last(request)

        def look(progress):
            if not is_searchable.is_set() and index.search("tea").total:
                is_searchable.set()

        server.route("/29.html", befall_the_asker)
        settings = campus.settings | {"private": True, "timeout_seconds": 100}
        index.crawl(campus.url, cluster=isolated.address, progress=look, publish_seconds=0.2, **settings)
    assert psutil.wait_procs(mishaps[1].children, 60)[1] == []  # Cut off from its scheduler, it lets the crawl go.
    isolated.kill(mishaps[1])
    assert outcome(index) == outcome(embedded)
    assert files_with("rooibos", isolated) == []


def test_a_killed_caller_leaves_nothing_on_the_workers_and_goes_on_later(isolated, index, embedded):
    with Campus(isolated.hosts[:2], 20) as campus:
        embedded.crawl(campus.url, **campus.settings)
        last = (server := campus.servers[1]).routes["/19.html"]
        asked = server.hang_at("/19.html")
        hosts = [word for host in campus.settings["hosts"] for word in ("--hosts", host)]
        command = scova_command("crawl", "--index", index.folder, "--cluster", isolated.address, campus.url, *hosts)
        with subprocess.Popen(command, env=os.environ | {"DASK_CONFIG": str(isolated.settings_file)}) as caller:
            assert asked.wait(100)
            children = [child for worker in isolated.workers for child in worker.children]
            caller.kill()
        assert children
        assert psutil.wait_procs(children, 60)[1] == []
        server.route("/19.html", last)
        index.crawl(cluster=isolated.address)
    assert outcome(index) == outcome(embedded)
    assert [unnamed_files(worker) for worker in isolated.workers] == [[], []]


def test_a_folders_documents_and_scans_are_read_though_only_the_caller_has_them(isolated, site, monkeypatch):
    system_program("tesseract")
    large = scan("Assam tea garden") + b"%" + b" padding" * 2000
    monkeypatch.setattr("scova.cluster.steps.models.PIECE_BYTES", len(large) - 1)
    monkeypatch.setattr("scova.cluster.line.PIECE_BYTES", len(large) // 3)
    monkeypatch.setenv("PATH", "")  # The caller needs no Tesseract.
    site.page("/a.pdf", scan("Oolong tea leaves"))
    site.page("/b.zip", zipped({"inner.pdf": scan("Jasmine tea blossom")}))
    site.page("/c.pdf", large)
    site.page("/d.pdf", pdf([["Sencha is steamed"]]))
    site.page("/broken.pdf", "%PDF-1.4 rooibos")
    index = site.crawl(ocr="eng", cluster=isolated.address)
    found = [hit.url for word in ("oolong", "jasmine", "assam", "steamed") for hit in index.search(word).hits]
    assert found == [BASE_URL + name for name in ("a.pdf", "b.zip", "c.pdf", "d.pdf")]
    assert [(entry.url, entry.reason) for entry in index.log()] == [(BASE_URL + "broken.pdf", "unreadable")]
    assert files_with("rooibos", isolated) == []


def test_the_larger_model_is_sent_to_the_workers(isolated, site, embedded):
    pytest.importorskip("onnxruntime")
    for number, text in enumerate(["Tuition is paid each term.", "Bicycles stand by the gate.", "The choir sings."]):
        site.page(f"/{number}", f"<html lang=en><main><p>{text}</main>")
    embedded.crawl(site.root, base_url=BASE_URL)
    embedded.meaning_on()
    embedded.backup(site.index.folder)
    site.page("/3", "<html lang=en><main><p>Honey comes from the hives on the roof.</main>")
    embedded.crawl()
    assert site.index.crawl(cluster=isolated.address).meaning.pages == 4
    queries = ["who keeps the bees here", "how much does it cost to study"]
    assert outcome(site.index, queries) == outcome(embedded, queries)
    assert list(isolated.folder.rglob("meaning-model-*"))


def test_one_hosts_pages_are_rendered_on_all_workers(isolated, index):
    need_browser()
    names, browsers = ["green", "black", "white", "oolong", "jasmine"], set()

    def look(progress):
        browsers.update(it.host for it in isolated.workers if any(map(_is_browser, it.children)))

    with Server(host=isolated.hosts[0]) as server:
        serve_app(server, "/", *names)
        index.crawl(server.url(), cluster=isolated.address, progress=look)
        assert len(askers(server)) == 1
    assert len(browsers) == 2
    assert [index.search(f'"{name} things"').hits[0].url for name in names] == [server.url(f"/{it}") for it in names]


def _is_browser(process):
    try:
        return "chrom" in process.name()
    except psutil.Error:
        return False


def test_a_login_and_its_files_reach_the_owner_and_a_refused_password_is_not_tried_again(isolated, index, tmp_path):
    def guarded(request):
        if request.headers["Authorization"] == "Basic bWU6cmlnaHQ=" and request.headers["Cookie"] == "id=7":
            return Reply(body="<p>Salaries of the tea tasters")
        return Reply(401, headers={"WWW-Authenticate": 'Basic realm="staff"'})

    def tries():
        return sum("Authorization" in request.headers for request in server.requests)

    (cookies := tmp_path / "cookies.txt").write_text(f"{isolated.hosts[0]}\tFALSE\t/\tFALSE\t0\tid\t7\n")
    with Server(host=isolated.hosts[0]) as server:
        server.route("/", guarded)
        index.crawl(server.url(), login="me:right", cookie_file=str(cookies), cluster=isolated.address)
        assert index.search("salaries").total == 1
        for expected_tries in (1, 0):
            server.forget_requests()
            with pytest.raises(scova.SourceError, match="the login was refused"):
                index.crawl(server.url(), login="me:wrong", cluster=isolated.address)
            assert tries() == expected_tries
