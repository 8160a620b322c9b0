"""Are sources added, refreshed, removed and rebuilt without touching one another?"""

import asyncio
import json
import random
import shutil
import threading

import pytest
from support.http import Reply, Server, links
from support.site import BASE_URL, paths

import scova
from scova.indexing import indexer, plan
from scova.indexing.reading import new_part_name
from scova.store.writer import Writer


def files_of(folder):
    return {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}


def test_each_source_is_refreshed_and_removed_alone(site, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    (other / "coffee.html").write_text("<p>black coffee")
    site.page("/tea", "<p>black tea")
    index = site.crawl()
    index.crawl(other)
    (other / "coffee.html").write_text("<p>white coffee")
    site.page("/tea", "<p>green tea")
    site.crawl()
    assert [hit.snippet for hit in index.search("black").hits] == ["black coffee"]
    index.remove(other)
    assert (index.search("coffee").total, paths(index.search("green"))) == (0, ["/tea.html"])
    assert len(list((index.folder / "sources").iterdir())) == 1


def test_a_removed_page_is_gone_until_the_next_crawl(site):
    site.page("/index.html", "<p>green tea")
    site.page("/black", "<p>black tea")
    index = site.crawl()
    assert site.run("remove", BASE_URL).returncode == 0
    assert paths(index.search("tea")) == ["/black.html"]
    assert site.crawl().search("tea").total == 2
    with pytest.raises(scova.UsageError, match="neither a source nor a URL"):
        index.remove(BASE_URL + "white.html")


def test_reindex_needs_neither_the_source_nor_any_derived_file(site):
    site.page("/tea", "<title>Tea</title><p>green tea")
    site.page("/tea-list.zip", b"")
    before = site.crawl().search("tea").hits
    shutil.rmtree(site.root)
    for path in [*site.index.folder.rglob("*.columns"), site.index.folder / "manifest.json"]:
        path.unlink()
    assert "scova reindex" in site.run("search", "tea").stderr
    assert site.run("reindex").returncode == 0
    assert len(before) == 2
    assert site.index.search("tea").hits == before


def test_links_on_a_page_that_is_not_kept_raise_nothing(site):
    for number in range(10):
        site.page(f"/{number}", f"<p>green tea of lot {number}")
    before = site.crawl().search("green").hits
    site.page("/hidden", '<meta name=robots content=noindex><a href="7.html">green</a>')
    site.index.remove(site.root)
    assert site.crawl().search("green").hits == before


def test_a_held_snapshot_outlives_the_commits_after_it(site):
    from scova.search.engine import search

    site.page("/tea", "<p>green tea")
    held = site.crawl().snapshot()
    site.page("/tea", "<p>black tea")
    site.crawl()
    assert (search(held, "green").total, site.index.search("green").total) == (1, 0)


def test_a_search_sees_early_pages_while_a_crawl_runs_and_a_second_writer_is_refused(site):
    seen = {}

    def look_meanwhile(request):
        for _ in range(400):
            if site.index.search("early").total:
                break
            server.stopping.wait(0.025)
        seen["total"], seen["second"] = site.index.search("early").total, site.run("reindex")
        return Reply(body="<p>late page")

    with Server() as server:
        server.page("/", "<p>early page</p>" + links("/late"))
        server.route("/late", look_meanwhile)
        site.index.crawl(server.url(), publish_seconds=0.05)
    assert (seen["total"], seen["second"].returncode) == (1, 2)
    assert "is being written by `scova crawl` (process" in seen["second"].stderr
    assert site.index.search("page").total == 2
    assert len(site.index.snapshot().segments) == 1


def test_early_publishing_goes_in_bounded_steps_and_never_hides_a_replaced_page(site, monkeypatch):
    monkeypatch.setattr(plan, "MAX_EARLY_BULK", 30)
    totals, publish = [], Writer.publish

    def publish_and_count(writer, entries):
        publish(writer, entries)
        totals.append(site.index.search("tea").total)

    def wait_for_all(request):
        for _ in range(800):
            if site.index.search(f'"{word} tea"').total == 12:
                break
            server.stopping.wait(0.025)
        return Reply(404)

    monkeypatch.setattr(Writer, "publish", publish_and_count)
    with Server() as server:
        server.page("/", links("/last", *(f"/{number}" for number in range(12))))
        server.route("/last", wait_for_all)
        for word in ("green", "black"):
            for number in range(12):
                server.page(f"/{number}", f"<title>Lot {number}</title><p>Lot {number} is {word} tea.")
            site.index.crawl(server.url(), publish_seconds=0.5)
    assert totals == sorted(totals)
    assert len(set(totals) - {0, 12}) >= 2


def test_an_early_update_that_the_crawl_overtakes_weighs_nothing_twice(site, monkeypatch):
    is_building, finals = threading.Event(), []
    add_segments, weigh = indexer._add_segments, indexer._weigh

    async def add_once_collected(work, *arguments):
        is_building.set()
        while work.workers._reservations:
            await asyncio.sleep(0.01)
        return await add_segments(work, *arguments)

    def weigh_and_note(work, segments, final, is_isolated):
        finals.append(final)
        return weigh(work, segments, final, is_isolated)

    monkeypatch.setattr(indexer, "_add_segments", add_once_collected)
    monkeypatch.setattr(indexer, "_weigh", weigh_and_note)
    with Server() as server:
        server.page("/", "<p>early page</p>" + links("/late"))
        server.route("/late", lambda request: is_building.wait(30) and Reply(body="<p>late page"))
        site.index.crawl(server.url(), publish_seconds=0.05)
    assert finals == [True]
    assert site.index.search("page").total == 2


def test_machines_take_turns_in_the_segments_to_build():
    rows = [(page, 10, new_part_name("ab"[page // 4])) for page in range(8)]
    assert [hand[0] // 4 for hand in plan.deal(rows, 10)] == [0, 1] * 4


def test_a_stopped_crawl_is_resumed(site):
    with Server() as server:
        server.page("/", "<p>first page</p>" + links("/second"))
        stop = server.hang_at("/second")
        site.index.crawl(server.url(), stop=stop)
        server.page("/second", "<p>second page")
        assert site.index.crawl().pages == 2


def test_many_refreshes_end_as_a_clean_crawl_and_do_not_grow_the_index(site, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "MIN_CAP", 500)
    chance, words = random.Random(3), ["green", "black", "white", "tea", "leaf", "cup"]

    def write(number):
        text = " ".join(chance.choices(words, k=chance.randint(5, 30)))
        site.page(f"/{number}", f"<nav><a href=/>Menu</a></nav><main><p>Lot {number} is {text}.</main>")

    for number in range(40):
        write(number)
        if number % 10 == 9:
            site.crawl()
    first_size = sum(files_of(site.index.folder).values())
    assert len(site.index.snapshot().segments) > 2
    for _ in range(12):
        for number in chance.sample(range(40), 6):
            write(number)
        chance.choice(sorted(site.root.iterdir())).unlink()
        site.crawl()
    clean = scova.Index(tmp_path / "clean")
    clean.crawl(site.root, base_url=BASE_URL)
    for query in ("green", '"black tea"', "leaf cup -white", "menu", "in:all menu"):
        ours, theirs = (index.search(query, limit=50).hits for index in (site.index, clean))
        assert {hit.url: hit.snippet for hit in ours} == {hit.url: hit.snippet for hit in theirs}
        assert [hit.score for hit in ours] == pytest.approx([hit.score for hit in theirs], rel=0.02)
    assert site.index.status().sources[0].words == clean.status().sources[0].words
    assert sum(files_of(site.index.folder).values()) < 1.5 * first_size


def test_status_counts_pages_words_and_links(site):
    site.page("/a", "<p>green <a href=b.html>tea</a>")
    site.page("/b", "<p>black")
    site.crawl()
    source = json.loads(site.run("status", "--json").stdout)["sources"][0]
    assert (source["pages"], source["words"], source["links"]) == (2, 3, 1)
    assert "2 pages, 3 words, 1 link" in site.run("status").stdout
