"""Is an index of an earlier format or another layout upgraded whole, whatever happens meanwhile?"""

import base64
import itertools
import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import date

import pytest
import zstandard
from support.formats import BUSY_PORT, publish_staff_site, unpacked
from support.http import Server
from support.served import Served
from support.site import paths, run_scova, scova_command, system_program

import scova
from scova.columns.layout import LAYOUT
from scova.server.jobs import schedules
from scova.server.records import database, link_reports
from scova.server.records.query_lists import counted_queries
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.migrations import STEPS
from scova.store.manifest import FORMAT, read_manifest
from scova.store.writer import exclusive

# Upgrades, and dies without cleaning up at the Nth step that changes what is on the disk.
DIE_AT_STEP = """
import os, sys, scova
from scova.store import writer
from scova.store.catalogs import catalog, migrations
steps = iter(range(int(sys.argv[1]), -1, -1))
def fatal(real):
    return lambda *given, **named: real(*given, **named) if next(steps) else os._exit(9)
for owner, name in [(os, "replace"), (writer.Writer, "discard_unpublished"), (catalog.Catalog, "flush")]:
    setattr(owner, name, fatal(getattr(owner, name)))
migrations.STEPS[:] = [(leads_to, fatal(step)) for leads_to, step in migrations.STEPS]
scova.Index(sys.argv[2]).status()
"""
WEB_CATALOG = "sources/dffc14d799ab/catalog.sqlite"


def stored_manifest(index):
    return json.loads((index.folder / "manifest.json").read_text())


def assert_whole(index):
    assert [index.search(query).total for query in ("roll", "matcha", "offer", "必读")] == [5, 1, 1, 1]
    assert ([source.private for source in index.status().sources], index.verify()) == ([False, True], [])
    published = {name for source in read_manifest(index.folder).sources for name in source.files}
    assert {path.name for path in index.folder.rglob("*.columns")} == published


def test_the_steps_end_at_the_schema_of_a_new_catalog(tmp_path):
    def shape(catalog):
        columns = [row[1:3] for row in catalog.db.execute("PRAGMA table_info(pages)")]
        return columns, catalog.db.execute("SELECT sql FROM sqlite_master WHERE name = 'page_added'").fetchone()

    unpacked(1, tmp_path)
    with Catalog((tmp_path / WEB_CATALOG).parent) as old, Catalog(tmp_path / "sources" / "new", write=True) as new:
        assert (shape(old), STEPS[-1][0]) == (shape(new), FORMAT)


@pytest.mark.parametrize("command", ["search tea", "status", "pins list", "log", "remove ftp://files.test/pub/"])
def test_the_first_command_upgrades_and_says_so(tmp_path, command):
    index = unpacked(1, tmp_path)
    old_files = set(tmp_path.rglob("*.columns"))
    done = run_scova(*command.split(), "--index", tmp_path)
    assert (done.returncode, "(2 of 2)" in done.stderr, "Upgrading" in done.stdout) == (0, True, False), done.stderr
    assert (stored_manifest(index)["format"], old_files & set(tmp_path.rglob("*.columns"))) == (FORMAT, set())
    assert run_scova("status", "--index", tmp_path).stderr == ""


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.search("tea"),
        lambda index: index.verify(),
        lambda index: list(index.log()),
        lambda index: index.page("https://nowhere.test/"),
        lambda index: index.save("ftp://127.0.0.1:1/", private=True) or index.remove("ftp://127.0.0.1:1/"),
    ],
)
def test_the_first_call_upgrades(tmp_path, call):
    index = unpacked(1, tmp_path)
    call(index)
    assert stored_manifest(index)["format"] == FORMAT
    assert_whole(index)


def test_a_server_upgrades_and_keeps_private_sources_and_its_records(tmp_path):
    folder = unpacked("1-busy", tmp_path).folder
    with Served(folder) as server:
        assert [server.search(query)["total"] for query in ("kettle", "samovar", "salaries")] == [1, 1, 0]
        assert server.search("salaries", server.bearer)["total"] == 1
    assert database.read_settings(folder)["name"] == "Leaf search"
    queries = counted_queries(folder, 9, date(2030, 1, 1), with_private=False)
    assert ("oolong", 3) in [(it.query, it.searches) for it in queries]
    assert [it.every_hours for it in schedules.read_schedules(folder).values()] == [24]
    assert [it.broken for it in link_reports.read_reports(folder).values()] == [[{"url": "gone"}]]


def test_the_next_crawl_has_its_login_resumes_and_reads_a_site_again_once(tmp_path, monkeypatch):
    # The sample grows old, and its crawl must still count as recent.
    monkeypatch.setattr("scova.sources.web.collect.MAX_RESUME_AGE_SECONDS", time.time() / 2)
    index = unpacked("1-busy", tmp_path)
    with Server(port=BUSY_PORT) as server:
        publish_staff_site(server)
        server.page("/shop/slow", "<title>Cups</title><p>Saucers too.")
        index.crawl(server.url("/staff/"), server.url("/shop/"))
        first = set(server.statuses)
        index.crawl(server.url("/staff/"))
    assert {("/staff/plan.md", 200), ("/staff/leave", 200)} <= first
    assert ("/staff/leave", 304) in set(server.statuses) - first
    login = [it.headers["Authorization"] for it in server.requests if it.target == "/staff/leave"][-1]
    assert (base64.b64decode(login.split()[1]), "/shop/" in server.paths) == (b"ann:swordfish", False)
    assert [index.search(query).total for query in ("teapots", "saucers", "holidays", "merger")] == [1, 1, 1, 0]
    share = index.status().sources[0]
    assert share.settings["exclude"] == ["/old/*"]
    with Catalog(tmp_path / "sources" / share.id) as catalog:
        assert catalog.db.execute("SELECT url FROM ledger WHERE stamp = ''").fetchall() == [
            ("https://share.test/memo.md",)
        ]


def test_dying_at_each_step_loses_nothing(tmp_path):
    for step in itertools.count():
        index = unpacked(1, tmp_path / str(step))
        code = subprocess.run([sys.executable, "-c", DIE_AT_STEP, str(step), index.folder]).returncode
        assert_whole(index)
        if code != 9:
            break
    assert (code, step > 10) == (0, True)


def test_commands_that_meet_it_together_all_answer_and_one_upgrades(tmp_path):
    index = unpacked(1, tmp_path)
    command = scova_command("search", "sencha", "--index", tmp_path)
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(3)]
    outputs = [process.communicate() for process in running]
    assert [("Sencha" in out, "error" in err) for out, err in outputs] == [(True, False)] * 3
    assert sum("(1 of 2)" in err for _, err in outputs) == 1
    assert_whole(index)


def test_it_is_left_alone_while_another_version_writes_it(tmp_path):
    index = unpacked(1, tmp_path)
    with exclusive(tmp_path, "crawl"), pytest.raises(scova.StorageError, match=r"must be upgraded.*`scova crawl`"):
        index.search("tea")
    assert stored_manifest(index)["format"] == 1


@pytest.mark.skipif(os.name != "posix", reason="Windows has no read-only folders")
@pytest.mark.parametrize("closed", [".", WEB_CATALOG])
def test_one_that_cannot_be_written_is_left_alone_with_advice(tmp_path, closed):
    index = unpacked(1, tmp_path)
    as_user = [system_program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    (tmp_path / closed).chmod(0o500)
    done = subprocess.run([*as_user, *scova_command("search", "tea", "--index", tmp_path)], capture_output=True)
    (tmp_path / closed).chmod(0o700)
    assert (done.returncode, b"as the index's owner" in done.stderr) == (2, True)
    assert stored_manifest(index)["format"] == 1


def test_a_lost_manifest_is_rebuilt_from_old_catalogs(tmp_path):
    index = unpacked(1, tmp_path)
    (tmp_path / "manifest.json").unlink()
    index.reindex()
    assert (index.search("roll").total, index.verify()) == (5, [])


@pytest.mark.parametrize("accident", [os.unlink, lambda path: path.write_bytes(b"junk" * 1000)])
def test_a_damaged_catalog_costs_only_its_source(tmp_path, accident):
    index = unpacked(1, tmp_path)
    accident(tmp_path / WEB_CATALOG)
    web = index.status().sources[0]
    assert (f"scova remove {web.id}" in web.error, index.search("必读").total) == (True, 1)
    index.remove(web.id)
    assert index.verify() == []


def test_a_page_that_was_damaged_before_gets_no_checksum(tmp_path):
    index = unpacked(1, tmp_path)
    with closing(sqlite3.connect(tmp_path / WEB_CATALOG)) as db, db:
        db.execute("PRAGMA writable_schema = ON")  # So that SQLite 3.34 opens it.
        for ending, zstd in [("green", zstandard.compress(b"<p>Green sea")), ("lot1", b"junk")]:
            db.execute(
                "UPDATE bodies SET zstd = ? WHERE id = (SELECT id FROM pages WHERE url LIKE ?)", (zstd, f"%{ending}")
            )
    assert sorted(message.split()[4].rpartition("/")[2] for message in index.verify()) == ["green", "lot1"]
    assert (index.search("sea").total, index.status().pages) == (0, 6)


def change_layout(source, folder):
    source["layout"] = LAYOUT + 1


def add_to_segments(source, folder):
    source["segments"][0]["pictures"] = "pictures-1.columns"


def change_a_file(source, folder):
    path = folder / "sources" / source["id"] / source["segments"][0]["body"]
    path.write_bytes(path.read_bytes().replace(b"scovacol" + bytes([LAYOUT]), b"scovacol" + bytes([LAYOUT + 1])))


@pytest.mark.parametrize("change", [change_layout, add_to_segments, change_a_file])
def test_another_layout_is_rebuilt_and_not_called_damaged(site, change):
    site.page("/tea", "<p>green tea")
    manifest = stored_manifest(site.crawl(private=True))
    change(manifest["sources"][0], site.index.folder)
    (site.index.folder / "manifest.json").write_text(json.dumps(manifest))
    assert paths(site.index.search("tea")) == ["/tea.html"]
    assert (site.index.verify(), site.index.status().sources[0].private) == ([], True)


def test_too_old_a_sqlite_is_refused_by_name_before_anything_is_changed(site, tmp_path, monkeypatch):
    site.page("/tea", "<p>tea")
    old = unpacked(1, tmp_path / "old")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.26.0")
    for call in (site.crawl, old.status):
        with pytest.raises(scova.StorageError, match=r"SQLite 3\.26\.0, and Scova needs 3\.34"):
            call()
    assert (site.index.folder.exists(), stored_manifest(old)["format"]) == (False, 1)
