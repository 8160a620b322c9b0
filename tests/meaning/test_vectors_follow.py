"""Do the larger model's vectors follow every change of the index, and does search go on whatever befalls them?"""

import contextlib
import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
import threading

import pytest
from support.http import Server
from support.served import Served, wait_until
from support.site import BASE_URL, Site, paths, scova_command

import scova
from scova.index.larger_model import larger_model
from scova.store.writer import exclusive

PAGES = {
    "dump": "<title>SQL dump</title><p>The tool writes every table to a file, from which they can be restored.",
    "tea": "<title>Sencha</title><nav><a href=/>Zebra menu</a></nav><main><p>Steep the leaves for two minutes.</main>",
    "bus": "<title>Line 14</title><p>Coaches leave the station for the airport every twenty minutes.",
}


def closest(index, query):
    """The name of the page that the larger model alone puts first."""
    snapshot = index.snapshot()
    model = snapshot.cached(larger_model)
    wanted = model.query(query).packed.astype(int)
    scores = {
        url: score
        for segment, vectors in zip(snapshot.segments, model.vectors, strict=True)
        for page, (url, score) in enumerate(
            zip(segment.facts.url.tolist(), vectors.pages.whole() @ wanted, strict=True)
        )
        if segment.live is None or segment.live[page]
    }
    return max(scores, key=scores.get).removeprefix(BASE_URL).removesuffix(".html")


def cache_of(site):
    return contextlib.closing(sqlite3.connect(next(site.index.folder.glob("sources/*/vectors-by-text-*.sqlite"))))


def cached(site):
    with cache_of(site) as db:
        return [vector for (vector,) in db.execute("SELECT vector FROM vectors")]


def mark_cached(site):
    """Swap each kept vector for one that no model gives, to see which are read again."""
    with cache_of(site) as db, db:
        db.execute("UPDATE vectors SET vector = ?", (b"\1" * 384,))


def marked(site):
    vectors = site.index.snapshot().cached(larger_model).vectors
    return sum(int((it.chunks.whole() == 1).all(axis=1).sum()) for it in vectors)


def filled(site):
    for name, html in PAGES.items():
        site.page(name, html)
    site.crawl()
    return site


@pytest.fixture(scope="module")
def built(tmp_path_factory, minilm):
    site = filled(Site(tmp_path_factory.mktemp("built")))
    site.index.meaning_on()
    return site


@pytest.fixture
def on(site, built):
    """A site with the model on, which is copied to save converting it again."""
    filled(site)
    for file in built.index.folder.glob("meaning*"):
        shutil.copy2(file, site.index.folder)
    site.index.meaning_on()
    return site


def test_the_commands_turn_it_on_and_off(site, minilm):
    before = {path.name for path in filled(site).index.folder.rglob("*")}
    assert site.index.status().meaning is None and site.index.snapshot().cached(larger_model) is None
    done = site.run("meaning on")
    assert done.stdout == "Larger model: sentence-transformers/all-MiniLM-L6-v2, 3 pages read\n", done.stderr
    assert done.stdout in site.run("status").stdout
    assert json.loads(site.run("status", "--json").stdout)["meaning"]["waiting_pages"] == 0
    assert closest(site.index, "how do I back up my database") == "dump"
    assert closest(site.index, "getting to my flight") == "bus"
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in site.index.folder.rglob("*"))
    assert site.run("meaning off").stdout == "Larger model: off\n"
    assert site.index.snapshot().cached(larger_model) is None
    assert {path.name for path in site.index.folder.rglob("*")} - before <= {"meaning.lock"}


def test_it_reads_the_title_and_heading_and_no_menu(site):
    from scova.indexing.chunk_texts import ChunkTexts

    site.page("tea", PAGES["tea"].replace("<main>", "<main><h2>Brewing</h2><p>" + "Warm the pot, then wait. " * 40))
    texts = ChunkTexts(site.crawl().snapshot().segments[0])
    first, second = (texts.get(0, chunk) for chunk in range(len(texts)))
    assert first.startswith("Sencha\nBrewing Warm the pot, then wait. Warm") and "Zebra" not in first
    assert second.startswith("Sencha\nBrewing\n") and second.endswith("for two minutes")


def test_a_crawl_publishes_words_first_and_reads_only_changed_text(on):
    mark_cached(on)
    on.page("bus", "<title>Line 14</title><p>The ferry sails to the island at noon.")
    on.page("cat", "<title>Pets</title><p>Kittens purr and chase mice.")
    found = []

    def watch(sources):
        if any(source.phase == "vectors" for source in sources) and not found:
            found.append(paths(on.index.search('"kittens"')))

    on.crawl(progress=watch)
    assert found == [["/cat.html"]]
    assert on.index.status().meaning.pages == 4
    assert marked(on) == 2 and len(cached(on)) == 4
    assert closest(on.index, "boat timetable") == "bus"
    on.index.reindex()
    assert marked(on) == 2 and on.index.status().meaning.waiting_pages == 0


def test_a_removed_page_or_source_takes_its_vectors_along(on):
    on.index.remove(BASE_URL + "tea.html")
    assert len(cached(on)) == 2 and on.index.status().meaning.waiting_pages == 0
    on.index.remove(on.root)
    assert list(on.index.folder.rglob("vectors*")) == []


def test_new_selectors_make_new_vectors(on):
    on.page("bus", PAGES["bus"] + "<p class=ad>Kittens purr and chase mice, and need a basket.")
    before = set(on.crawl() and cached(on))
    on.crawl(drop=[".ad"])
    assert len(set(cached(on)) - before) == 1 and len(cached(on)) == 3


def test_an_upgrade_keeps_the_model_and_what_it_read(on):
    mark_cached(on)
    manifest, model = on.index.folder / "manifest.json", next(on.index.folder.glob("meaning-model-*"))
    stored = json.loads(manifest.read_text())
    stored["sources"][0]["layout"] = 1
    manifest.write_text(json.dumps(stored))
    with model.open("r+b") as file:
        file.seek(8)
        file.write((1).to_bytes(4, "little"))
    assert "The index is upgraded" in on.run("status").stderr
    assert marked(on) == 3 and on.index.status().meaning.error is None


def add_many(site):
    for number in range(12):
        site.page(f"n{number}", "".join(f"<h2>Part {number}.{at}</h2><p>{'Some words. ' * 15}" for at in range(25)))


def test_a_killed_build_goes_on_and_no_crawl_waits_for_one(on):
    add_many(on)
    command = scova_command("crawl", "--index", on.index.folder)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as crawl:
        try:
            wait_until(lambda: len(cached(on)) > 3)
        finally:
            crawl.kill()
    assert on.index.status().meaning.waiting_pages and on.index.search('"some words"').total == 12
    mark_cached(on)
    kept, crawled = len(cached(on)), []

    def crawl_meanwhile(sources):
        if sources and not crawled:
            on.page("cat", "<title>Pets</title><p>Kittens purr and chase mice.")
            crawled.append(on.run("crawl").returncode)

    status = on.index.meaning_on(progress=crawl_meanwhile).meaning
    assert crawled == [0] and (status.pages, status.waiting_pages) == (16, 0)
    assert kept - 3 <= marked(on) <= kept


def test_it_can_be_stopped_while_it_waits_for_a_writer(on):
    next(on.index.folder.glob("sources/*/vectors-*.columns")).unlink()
    stop = threading.Event()
    with exclusive(on.index.folder, "crawl"):
        on.index.meaning_on(progress=lambda sources: any(it.done for it in sources) and stop.set(), stop=stop)
    assert stop.is_set() and list(on.index.folder.glob("sources/*/vectors.new")) == []


@pytest.mark.parametrize("pattern", ["meaning-model-*", "sources/*/vectors-*.columns"])
def test_search_goes_on_past_damage_which_turning_on_mends(on, pattern):
    with next(on.index.folder.glob(pattern)).open("r+b") as file:
        file.seek(500)
        file.write(b"damage")
    assert "dump.html" in on.run("search", "how can the tables be restored").stdout
    assert "missing or damaged" in on.run("status").stderr
    assert on.run("meaning on").returncode == 0
    assert on.run("status").stderr == "" and closest(on.index, "how do I back up my database") == "dump"


def test_a_crawl_warns_of_a_lost_model_and_outlives_a_damaged_cache(on):
    next(on.index.folder.glob("sources/*/*by-text*.sqlite")).write_bytes(b"damage" * 1000)
    on.page("cat", "<title>Pets</title><p>Kittens purr and chase mice.")
    assert closest(on.crawl(), "feline") == "cat"
    next(on.index.folder.glob("meaning-model-*")).unlink()
    on.page("dog", "<title>Pets</title><p>Puppies bark.")
    done = on.run("crawl")
    assert done.returncode == 0 and "search goes on without the larger model" in done.stderr
    assert paths(on.index.search('"puppies"')) == ["/dog.html"]


def test_a_model_that_cannot_be_had_changes_nothing_and_tells_the_hub_only_its_name(on, tmp_path):
    with Server() as hub:
        env = os.environ | {"HF_ENDPOINT": hub.url(""), "HF_HOME": str(tmp_path / "cache"), "NO_PROXY": "127.0.0.1"}
        for mistyped in ("./no-such-folder", str(tmp_path / "none")):
            assert "there is no folder" in on.run("meaning on", "--model", mistyped, env=env).stderr
        on.page("cat", "<title>Pets</title><p>Kittens purr and chase mice.")
        for command in ("crawl", "meaning on", "search pets"):
            assert on.run(command, env=env).returncode == 0
        assert hub.requests == []
        done = on.run("meaning on", "--model", "nobody/nothing", env=env)
        assert done.returncode == 2 and "could not be fetched" in done.stderr and "Traceback" not in done.stderr
        assert hub.requests and all("nobody/nothing" in request.target for request in hub.requests)
    assert closest(on.index, "feline") == "cat"


def test_a_folder_replaces_the_model_and_is_not_needed_afterwards(on, own_model):
    before = cached(on)
    (own_model / "1_Pooling/config.json").unlink()
    (own_model / "1_Pooling/config.json").write_text('{"pooling_mode_max_tokens": true}')
    assert on.index.meaning_on(own_model).meaning.model == str(own_model)
    shutil.rmtree(own_model)
    assert len(cached(on)) == 3 and set(cached(on)).isdisjoint(before)
    assert len(list(on.index.folder.glob("meaning-model-*"))) == 1
    assert on.index.meaning_on().meaning.error is None and closest(on.index, "tables in a file") == "dump"


def test_without_the_extra_it_says_what_to_install_and_search_goes_on(built):
    def run(*arguments):
        program = "import sys; sys.modules['onnxruntime'] = None; from scova.cli.app import main; main()"
        command = [sys.executable, "-c", program, *arguments, "--index", built.index.folder]
        return subprocess.run(command, capture_output=True, text=True)

    assert ".[meaning]" in run("meaning", "on").stderr and ".[meaning]" in run("status").stderr
    assert "dump.html" in run("search", "how can the tables be restored").stdout


def test_an_exact_search_does_not_load_the_model(built):
    program = (
        "import sys, scova; scova.Index(sys.argv[1]).search('\"every table\"'); print('onnxruntime' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, built.index.folder], text=True) == "False\n"


def test_a_site_that_is_mostly_not_english_gets_the_multilingual_model(site):
    site.page("treno", "<html lang=it><title>Orari</title><p>Il treno per Roma parte dal binario tre alle otto.")
    site.page("torta", "<html lang=it><title>Dolci</title><p>Cuocere la torta in forno per quaranta minuti.")
    site.page("dump", PAGES["dump"])
    assert "multilingual" in site.crawl().meaning_on().meaning.model
    assert closest(site.index, "Kuchen backen") == "torta" and closest(site.index, "火车几点开") == "treno"


def test_the_console_turns_it_on_and_off(site, minilm):
    with Served(filled(site).index.folder) as served:
        assert "The larger model is off." in served.console("meaning").text
        assert served.submit("meaning", model="/etc").status == 400
        assert served.submit("meaning", model="auto").status == 303
        wait_until(lambda: "3 done, 0 to go" in served.console("meaning").text and site.index.status().meaning)
        served.wait_for_jobs()
        assert site.index.status().meaning.pages == 3
        assert served.submit("meaning", off="1").status == 303
    assert site.index.status().meaning is None


def test_there_must_be_an_index(tmp_path):
    with pytest.raises(scova.StorageError, match="there is no index"):
        scova.Index(tmp_path / "none").meaning_on()


def test_vectors_make_way_for_the_servers_next_job_and_go_on_after_it(on):
    add_many(on)
    with Served(on.index.folder) as served:
        served.submit("refresh")
        wait_until(lambda: len(cached(on)) > 3)
        on.page("cat", "<title>Pets</title><p>Kittens purr and chase mice.")
        served.submit("refresh")
        wait_until(lambda: on.index.search('"kittens"').total)
        assert on.index.status().meaning.waiting_pages > 1
        served.wait_for_jobs()
    assert on.index.status().meaning.waiting_pages == 0
