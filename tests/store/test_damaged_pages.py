"""Is a stored page with a flipped bit named, never shown, and got again by the next crawl?"""

import random
import sqlite3
from contextlib import closing

import pytest
from support.http import Server, links
from support.served import Served
from support.site import BASE_URL, paths

import scova

TEXT = "<title>Sencha</title><p>green tea " + " ".join(f"leaf{number}" for number in range(40))


def flip(index, url, column="zstd", bit=400):
    table, key = {"zstd": ("packs", "pack"), "start": ("bodies", "id")}.get(column, ("pages", "id"))
    row = f"id = (SELECT {key} FROM pages JOIN bodies USING (id) WHERE url = ?)"
    with closing(sqlite3.connect(next(index.folder.rglob("catalog.sqlite")))) as db, db:
        (stored,) = db.execute(f"SELECT CAST({column} AS BLOB) FROM {table} WHERE {row}", (url,)).fetchone()
        data = bytearray(stored)
        data[bit // 8 % len(data)] ^= 1 << bit % 8
        kind = "BLOB" if column == "zstd" else "TEXT"
        db.execute(f"UPDATE {table} SET {column} = CAST(? AS {kind}) WHERE {row}", (data, url))


def test_any_flipped_bit_is_noticed(site):
    site.page("/green", TEXT)
    index, url, chance = site.crawl(), BASE_URL + "green.html", random.Random(1)
    for column in ["zstd"] * 30 + ["title", "media_type", "kind"] * 10:
        flip(index, url, column, bit := chance.randrange(10_000))
        assert (index.page(url), [url in message for message in index.verify()]) == (None, [True])
        flip(index, url, column, bit)
    assert (index.page(url).body.decode(), index.verify()) == (TEXT, [])


def test_it_is_named_and_left_out_until_a_crawl_reads_it_again(site):
    site.page("/green", TEXT)
    for name in "abcdefgh":
        site.page(f"/{name}", f"<p>black tea of lot {name}")
    index, url = site.crawl(), BASE_URL + "green.html"
    flip(index, url, "start", 0)
    done = site.run("status", "--verify")
    assert (done.returncode, f"{url} is damaged" in done.stderr) == (2, True)
    done = site.run("reindex")
    assert (done.returncode, f"{url} is damaged" in done.stderr) == (0, True)
    assert (index.search("tea").total, index.search("sencha").total) == (8, 0)
    assert url in site.crawl().status().sources[0].notes[0]
    assert (paths(index.search("leaf39")), index.verify()) == (["/green.html"], [])


def test_a_damaged_pack_costs_its_own_pages_until_the_next_crawl(site):
    for number in range(30):
        site.page(f"/{number}", f"<p>tea of lot {number}<!--{'padding ' * 12_000}-->")
    index = site.crawl()
    flip(index, BASE_URL + "7.html")
    lost = [number for number in range(30) if index.page(f"{BASE_URL}{number}.html") is None]
    assert (7 in lost, 1 < len(lost) < 20, len(index.verify())) == (True, True, len(lost))
    assert (site.crawl().verify(), b"lot 7<" in index.page(BASE_URL + "7.html").body) == ([], True)


def test_it_is_not_opened(site):
    page = site.page("/green", TEXT)
    index = site.crawl(base_url=None)
    with Served(index.folder) as server:
        address = f"/open/{index.status().sources[0].id}/green.html"
        assert server.get(address).text == TEXT
        flip(index, page.as_uri())
        assert server.get(address).status == 404


@pytest.mark.parametrize("path", ["/green", "/leaves.zip"])
def test_it_is_fetched_again_though_unchanged_and_after_an_outage(site, path):
    with Server() as server:
        server.page("/", "<p>Our teas" + links("/green", "/leaves.zip"))
        server.page("/green", TEXT)
        server.file("/leaves.zip", b"PK", "application/zip")
        site.index.crawl(server.url())
        flip(site.index, server.url(path))
        routes, server.routes = server.routes, {}
        with pytest.raises(scova.CrawlError):
            site.index.crawl()
        assert site.index.status().pages == 3
        server.routes = routes
        assert (site.index.crawl().pages, site.index.verify()) == (3, [])


def test_a_withheld_page_is_checked_too(site):
    with Server() as server:
        server.page("/", TEXT)
        site.index.crawl(server.url())
        server.fail("/", 403)
        with pytest.raises(scova.CrawlError):
            site.index.crawl()
        with closing(sqlite3.connect(next(site.index.folder.rglob("catalog.sqlite")))) as db, db:
            db.execute("UPDATE withheld SET zstd = substr(zstd, 2)")
        assert [server.url() in message for message in site.index.verify()] == [True]
        server.page("/", TEXT)
        site.index.crawl()
    assert (site.index.search("leaf39").total, site.index.verify()) == (1, [])
