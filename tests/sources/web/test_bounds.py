"""Does what a server or an archive sends cost a bounded amount of memory, and never a later search?"""

import gzip
import random
import tracemalloc

import pytest
from support.http import Reply

import scova
from scova.sources.web.http import backlog, body
from scova.store.web import met_urls

BODY_BYTES = 4 << 20
PADDED = b"<p>oolong<script>" + b" " * BODY_BYTES


def peak_bytes(work):
    """Of this process, which fetches; the workers parse."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def packed(number):
    return gzip.compress(b"<title>%d</title>" % number + PADDED, 1)


def test_large_bodies_on_many_connections_are_not_all_held_at_once(web, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_BACKLOG_BYTES", 1 << 20)
    small, large = [f"/small{number}" for number in range(60)], [f"/large{number}" for number in range(16)]
    web.star(*small)  # These open the window.
    web.crawl()
    web.article("/", *small, *large)
    for number, path in enumerate(large):
        web.page(path, packed(number), {"Content-Encoding": "gzip"})
    assert peak_bytes(web.crawl) < 6 * BODY_BYTES
    assert web.find("oolong") == sorted(large)


def test_compressed_bodies_of_an_archive_are_not_all_held_at_once(tmp_path):
    with (tmp_path / "site.warc").open("wb") as file:
        for number in range(20):
            block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n" + packed(number)
            head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://archived.test/{number}\r\n"
            file.write(f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n")
    index = scova.Index(tmp_path / "index")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("scova.processes.workers.usable_cores", lambda: 2)
        assert peak_bytes(lambda: index.crawl(tmp_path / "site.warc")) < 14 * BODY_BYTES
    assert index.search("oolong").total == 20


def test_a_large_body_with_no_room_on_disk_costs_only_itself(web, monkeypatch, tmp_path):
    web.star("/a", "/large")
    web.page("/large", PADDED)
    monkeypatch.setattr(body.tempfile, "tempdir", str(tmp_path / "missing"))
    web.crawl()
    assert web.indexed == ["/", "/a"]
    assert "temporary folder" in next(iter(web.index.log())).detail


@pytest.mark.parametrize("date", ["Fri, 31 Dec 9999 23:59:59 -2300", "Mon, 01 Jan 99999 00:00:00 GMT"])
def test_a_date_that_cannot_be_shown_is_dropped(web, date):
    web.script("/", Reply(body="<p>oolong", headers={"Last-Modified": date}))
    web.crawl()
    assert web.index.search("oolong").to_json()["hits"][0]["modified"] is None


def test_met_urls_agree_with_a_set_however_often_they_are_set_aside(monkeypatch):
    monkeypatch.setattr(met_urls, "MAX_RECENT", 7)
    chance, met, twin = random.Random(3), met_urls.MetUrls(), set()
    for _ in range(500):
        links = [f"http://h/{chance.randrange(600)}" for _ in range(5)]
        assert met.unmet(links) == [link for link in links if link not in twin]
        met.add(links[0])
        twin.add(links[0])


def test_a_crawl_that_forgets_which_urls_it_met_fetches_each_once(web, monkeypatch):
    monkeypatch.setattr(met_urls, "MAX_RECENT", 3)
    monkeypatch.setattr(met_urls, "MAX_OLDER", 6)
    paths = ["/", *(f"/{letter}" for letter in "abcdefghijklmnopqrst")]
    for path in paths:
        web.article(path, *paths)
    web.crawl()
    assert web.fetched == web.indexed == paths
