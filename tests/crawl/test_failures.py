"""Does each failure give one message and leave the last good snapshot?"""

import asyncio
import errno
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support.http import Server, links
from support.site import BASE_URL, paths, scova_command, system_program

import scova
from scova.indexing import attempts
from scova.processes.workers import WorkerDiedError, Workers

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

# Crawls, and dies without cleaning up at the Nth step that changes what is on the disk.
DIE_AT_STEP = """
import os, sys, pathlib, scova
from scova.store.catalogs.catalog import Catalog
steps = iter(range(int(sys.argv[1]), -1, -1))
def fatal(owner, name):
    real = getattr(owner, name)
    setattr(owner, name, lambda *given, **named: real(*given, **named) if next(steps) else os._exit(9))
for owner, name in [(os, "fsync"), (os, "replace"), (pathlib.Path, "unlink"), (Catalog, "commit"), (Catalog, "flush")]:
    fatal(owner, name)
scova.Index(sys.argv[2]).crawl()
"""


def refused(done, *fragments, code=2):
    assert (done.returncode, done.stdout) == (code, ""), done.stderr
    assert "Traceback" not in done.stderr
    for fragment in fragments:
        assert fragment in done.stderr


@pytest.mark.parametrize("command", [["search", "tea"], ["status"], ["reindex"], ["remove", "x"], ["select", "p"]])
def test_a_missing_index_is_named_and_not_made(site, command):
    refused(site.run(*command), f"no index in {site.index.folder}", "scova crawl")
    assert not site.index.folder.exists()


def test_a_source_that_cannot_be_read_leaves_no_trace(site):
    refused(site.run("crawl", site.root / "missing"), "there is no folder", code=1)
    with Server() as server:
        server.fail("/", 404)
        refused(site.run("crawl", server.url()), "404", code=1)
        assert not site.index.folder.exists()
        site.page("/tea", "<p>tea")
        with pytest.raises(scova.CrawlError, match="404"):
            site.index.crawl(server.url(), site.root)
    assert [source.kind for source in site.index.status().sources] == ["folder"]
    assert site.index.search("tea").total == 1


def test_a_newer_index_is_refused_and_left_alone(site):
    site.page("/tea", "<p>tea")
    manifest = site.crawl().folder / "manifest.json"
    manifest.write_text(newer := json.dumps({"format": 99}))
    for command in (["search", "tea"], ["crawl"], ["reindex"]):
        refused(site.run(*command), "has format 99", "upgrade Scova")
    assert manifest.read_text() == newer


def test_a_damaged_file_is_detected_and_rebuilt(site):
    site.page("/tea", "<p>tea")
    body = next(site.crawl().folder.rglob("body-*"))
    body.write_bytes(body.read_bytes().replace(b"tea\0", b"sea\0"))
    refused(site.run("search", "tea"), body.name, "scova reindex")
    assert body.name in site.run("status").stderr
    site.index.reindex()
    assert (site.index.verify(), site.index.search("tea").total) == ([], 1)


def test_a_damaged_catalog_is_named_and_its_source_can_be_removed(site):
    site.page("/tea", "<p>tea")
    next(site.crawl().folder.rglob("catalog.sqlite")).write_bytes(b"junk" * 1000)
    refused(site.run("crawl"), "damaged", "scova status")
    assert f"the catalog of {site.root} is damaged" in site.run("status").stderr
    site.index.remove(site.root)
    assert site.crawl().search("tea").total == 1


def test_dying_at_each_step_of_a_commit_loses_nothing(site):
    site.page("/kept", "<p>kept tea")
    site.page("/changing", "<p>tea of round0")
    index = site.crawl()
    for step in range(1, 60):
        site.page("/changing", f"<p>tea of round{step}")
        code = subprocess.run([sys.executable, "-c", DIE_AT_STEP, str(step - 1), index.folder]).returncode
        snippets = sorted(hit.snippet for hit in index.search("tea").hits)
        assert snippets in [["kept tea", f"tea of round{number}"] for number in (step - 1, step)]
        assert paths(site.crawl().search(f"round{step}")) == ["/changing.html"]
        assert (index.search("tea").total, index.verify()) == (2, [])
        if code != 9:
            break
    assert (code, step > 8) == (0, True)
    published = set(index.snapshot().manifest.sources[0].files)
    assert {path.name for path in index.folder.rglob("*.columns")} == published


def test_a_full_disk_is_named(site, monkeypatch):
    site.page("/tea", "<p>green tea")
    site.crawl()
    site.page("/tea", "<p>black tea")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(scova.StorageError, match="is full"):
        patch.setattr(os, "fsync", full)
        site.crawl()
    assert (site.index.search("green").total, site.crawl().search("black").total) == (1, 1)


@posix_only
def test_a_write_that_fails_in_a_worker_keeps_the_last_snapshot(site):
    import resource

    site.page("/tea", "<p>green tea")
    site.crawl()
    site.page("/long", "<p>" + "black tea " * 100_000)
    done = site.run("crawl", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    refused(done, "File too large")
    assert (site.index.search("tea").total, site.crawl().search("tea").total) == (1, 2)


def test_a_page_of_too_many_tags_costs_only_itself(site):
    site.page("/tags", "<p>" * 4_000_001)
    site.page("/tea", "<p>tea")
    assert site.crawl().search("tea").total == 1
    assert [entry.detail for entry in site.index.log()] == [
        "the page has more than 4,000,000 tags; split it into several"
    ]


def test_a_worker_that_dies_or_hangs_is_replaced():
    async def calls():
        with Workers(1) as workers:
            with pytest.raises(WorkerDiedError, match="died"):
                await workers.run(os._exit, 3)
            with pytest.raises(WorkerDiedError, match=r"after 0\.2 seconds"):
                await workers.run(time.sleep, 60, seconds=0.2)
            return await workers.run(abs, -4)

    assert asyncio.run(calls()) == 4


@posix_only
@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_stops_a_crawl_and_leaves_no_process(site, sent):
    with Server() as server:
        server.page("/", "<p>tea</p>" + links("/slow"))
        asked = server.hang_at("/slow")
        command = scova_command("crawl", "--index", site.index.folder, server.url())
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as crawl:
            assert asked.wait(30)
            workers = psutil.Process(crawl.pid).children()
            crawl.send_signal(getattr(signal, sent))
            assert "Traceback" not in crawl.communicate(timeout=10)[1]
        assert workers
        assert all(it.status() == psutil.STATUS_ZOMBIE for it in psutil.wait_procs(workers, timeout=3)[1])
        assert site.index.search("tea").total == 0
        server.page("/slow", "<p>more tea")
        site.index.crawl()
    assert site.index.search("tea").total == 2


def test_a_fetched_document_that_hung_its_reader_waits_for_a_change_or_force(site, monkeypatch):
    with Server() as server:
        server.file("/notes.txt", "green tea")
        with monkeypatch.context() as patch:
            patch.setattr(attempts, "MAX_READ_SECONDS", 0)
            site.index.crawl(server.url("/notes.txt"))
        assert site.index.crawl().pages == 0
        assert [(entry.reason, "--force" in entry.detail) for entry in site.index.log()] == [("unreadable", True)]
        assert site.index.crawl(force=True).pages == 1


@pytest.mark.skipif(os.name != "posix", reason="Windows has no read-only folders")
def test_an_index_on_a_read_only_disk_can_be_read(site):
    site.page("/tea", "<p>green tea")
    site.page("/hidden", "<meta name=robots content=noindex><p>secret")
    folder = site.crawl().folder
    as_user = [system_program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*arguments):
        done = subprocess.run([*as_user, *scova_command(*arguments, "--index", folder)], capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o500 if path.is_dir() else 0o400)
    try:
        assert run("extract", BASE_URL + "tea.html") == (0, "green tea\n")
        assert run("log", "--count")[1].split() == ["1", "noindex"]
        assert run("status", "--verify")[0] == 0
        code, message = run("reindex")
        assert (code, "check its path and permissions" in message) == (2, True)
    finally:
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o700)
