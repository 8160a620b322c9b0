"""Does the text of a page that is gone leave the disk by the next crawl, and is nothing else left lying there?"""

import random
import sqlite3
import time
from contextlib import closing

import pytest
from support.http import Server, links
from support.remains import holders
from support.site import BASE_URL

import scova
from scova.indexing import erasing
from scova.store.manifest import read_manifest

WORD = "zqxjvault"
SECRET = f"<title>The {WORD} plan</title><h1>{WORD}</h1><p>Our {WORD} is <a href=/1.html>{WORD} tea</a>."


@pytest.fixture(autouse=True)
def as_on_a_large_site(monkeypatch):
    monkeypatch.setattr(erasing, "CHEAP_BULK", 0)


def lot(number):
    return f"<title>Lot {number}</title><h1>Lot {number}</h1><p>Green tea, picked on day {number * 7}."


@pytest.fixture
def crawled(site):
    for number in range(40):
        site.page(f"/{number}", lot(number))
    site.secret = site.page("/20-plan", SECRET)
    assert {name.partition("-")[0] for name in holders(site.crawl(), WORD)} >= {"catalog.sqlite", "body"}
    return site


def segments(index):
    return [segment for source in read_manifest(index.folder).sources for segment in source.segments]


def assert_erased(index, pages):
    assert (holders(index, WORD), index.verify(), index.search("green").total) == ([], [], pages)
    assert all(segment.live_pages == segment.pages for segment in segments(index))


def test_a_deleted_file_is_erased_by_the_crawl_that_misses_it(crawled):
    crawled.secret.unlink()
    assert_erased(crawled.crawl(), 40)


def test_a_page_removed_by_hand_is_erased_by_the_next_crawl(crawled):
    crawled.index.remove(BASE_URL + "20-plan.html")
    assert_erased(crawled.crawl(exclude=["*plan*"]), 40)


def test_an_open_connection_keeps_nothing_in_the_log(crawled):
    with closing(sqlite3.connect(next(crawled.index.folder.rglob("catalog.sqlite")))) as other:
        other.execute("SELECT count(*) FROM pages").fetchall()
        crawled.page("/20-plan", SECRET + "<p>More")
        crawled.crawl()
        crawled.secret.unlink()
        assert_erased(crawled.crawl(), 40)


def test_an_old_version_is_erased_by_a_later_crawl(crawled, monkeypatch):
    crawled.page("/20-plan", lot(99))
    (old,) = segments(crawled.index)
    crawled.crawl()
    assert old.body in [segment.body for segment in segments(crawled.crawl())]
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + erasing.OLD_VERSION_SECONDS + 1)
    assert_erased(crawled.crawl(), 41)


def test_on_a_small_site_an_old_version_goes_at_once(crawled, monkeypatch):
    monkeypatch.undo()
    crawled.page("/20-plan", lot(99))
    assert_erased(crawled.crawl(), 41)


def test_a_page_that_asks_not_to_be_indexed_is_erased_though_read_with_others(crawled):
    for number in range(40):
        crawled.page(f"/{number}", lot(number) + "<p>Revised.")
    crawled.page("/20-plan", '<meta name="robots" content="noindex">' + SECRET)
    assert_erased(crawled.crawl(), 40)


def test_crawls_that_find_nothing_new_rewrite_nothing(crawled):
    crawled.secret.unlink()
    before = segments(crawled.crawl())
    assert segments(crawled.crawl()) == before


def test_the_refresh_of_a_site_does_not_build_a_segment_again_for_an_edit(site):
    with Server() as server:
        server.page("/", "<p>Our teas" + links(*(f"/{number}" for number in range(20))))
        for number in range(20):
            server.page(f"/{number}", lot(number))
        site.index.crawl(server.url())
        (old,) = segments(site.index)
        server.page("/3", lot(3) + "<p>Revised.")
        site.index.crawl()
    assert [(it.body == old.body, it.live_pages) for it in segments(site.index)] == [(True, 20), (False, 1)]


@pytest.mark.parametrize("way", ["withheld first", "only", "by hand"])
def test_a_web_page_is_erased_with_the_text_of_its_links_to_files(site, way):
    with Server() as server:
        server.page("/", "<p>Our teas" + links("/plan", "/leaves.zip", *(f"/{number}.html" for number in range(20))))
        for number in range(20):
            server.page(f"/{number}.html", lot(number))
        server.page("/plan", f"{SECRET}<a href=/leaves.zip>{WORD} leaves</a>")
        server.file("/leaves.zip", b"PK", "application/zip")
        site.index.crawl(server.url())
        assert site.index.search(WORD).total >= 2
        if way == "withheld first":
            routes, server.routes = dict(server.routes), {}
            server.fail("/", 403)
            with pytest.raises(scova.CrawlError):
                site.index.crawl()
            assert holders(site.index, WORD) == ["catalog.sqlite"]
            server.routes = routes
        server.remove("/plan")
        if way == "only":
            site.index.crawl(server.url("/plan"), only=True)
        elif way == "by hand":
            site.index.remove(server.url("/plan"))
        site.index.crawl()
    assert_erased(site.index, 20)


def test_pages_stay_whole_and_nothing_else_stays_through_many_changes(site):
    chance, pages, gone = random.Random(1), {}, []
    for edition in range(5):
        for number in chance.sample(range(150), 60 if edition else 150):
            if number in pages:
                gone.append(pages.pop(number)[0])
                (site.root / f"{number}.html").unlink()
            if not edition or chance.random() < 0.7:
                word = f"zq{edition}x{number}v"
                pages[number] = word, f"<title>{word * 9}</title><p>tea {word}<!--{'x' * chance.randrange(30_000)}-->"
                site.page(f"/{number}", pages[number][1])
        index = site.crawl()
    assert [index.page(f"{BASE_URL}{number}.html").body.decode() for number in pages] == [
        it for _, it in pages.values()
    ]
    assert [word for word in chance.sample(gone, 30) if holders(index, word)] == []
    assert {path.name for path in index.folder.glob("sources/*/*") if path.suffix != ".columns"} <= {
        "catalog.sqlite",
        "writer.lock",
    }
    with closing(sqlite3.connect(next(index.folder.rglob("catalog.sqlite")))) as db:
        assert db.execute("PRAGMA freelist_count").fetchone() == (0,)
        assert db.execute("SELECT sum(size) FROM packs").fetchone() == (sum(len(it) for _, it in pages.values()),)
