"""What comes of slow, broken and oversized answers, and how hard is a host pressed?"""

import asyncio
import gzip
import itertools
import threading
import time
import tracemalloc
import zlib
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.http import Reply, Server

from scova.crawl.run import CrawlError
from scova.sources.settings.source import resolve
from scova.sources.web.http import client
from scova.sources.web.http.body import BadBody, ResponseBody
from scova.sources.web.http.fetcher import Fetcher
from scova.sources.web.http.pace import Window

TEXT = b"<p>" + b" ".join(b"word%d" % number for number in range(3000))
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def fetch(server, *paths, **settings):
    async def all_at_once():
        async with Fetcher(resolve(server.url(), settings)) as fetcher:
            return await asyncio.gather(*(fetcher.get(server.url(path)) for path in paths))

    return asyncio.run(all_at_once())


def encoded(body, coding="gzip"):
    return Reply(body=body, headers={"Content-Encoding": coding})


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(raw=[HEAD + b"Content-Length: 9999\r\n\r\n<p>half"]), "cut-short"),
        (Reply(raw=[HEAD + b"Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"]), "cut-short"),
        (Reply(raw=[]), "cut-short"),
        (encoded(gzip.compress(TEXT)[:-200]), "cut-short"),
        (encoded(b"not gzip at all"), "cut-short"),
        (encoded(b"?", "br"), "unreadable"),
        (Reply(raw=[b"220 this is no web server\r\n\r\n"]), "unreadable"),
        (Reply(raw=[HEAD + b"X-Long: " + b"x" * 200_000 + b"\r\n\r\n"]), "unreadable"),
        (Reply(raw=[HEAD + b"Content-Length: 99999999999\r\n\r\n"]), "too-large"),
        (Reply(raw=itertools.chain([HEAD + b"\r\n"], itertools.repeat(b"x" * 65536))), "too-large"),
    ],
)
def test_bad_body_is_a_failure(web, reply, reason):
    web.script("/bad", reply)
    assert fetch(web, "/bad", max_body_bytes="1MB")[0].reason == reason


def test_gzip_bomb_is_stopped_at_the_limit(web):
    web.script("/bomb", encoded(gzip.compress(bytes(10 << 20)) * 100))
    tracemalloc.start()
    try:
        assert fetch(web, "/bomb", max_body_bytes="1MB")[0].reason == "too-large"
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


@given(st.lists(st.binary(max_size=300), min_size=1, max_size=3), st.integers(1, 50), st.integers(1, 700))
def test_body_inflates_as_gzip_does_however_it_is_split(members, piece_bytes, max_bytes):
    data, body = b"".join(map(gzip.compress, members)), ResponseBody("gzip", max_bytes)
    try:
        for start in range(0, len(data), piece_bytes):
            body.add(data[start : start + piece_bytes])
        got = body.whole()
    except BadBody:
        got = None
    whole = gzip.decompress(data)
    assert got == (whole if len(whole) <= max_bytes else None)


def test_codings_that_servers_really_send(web):
    replies = [gzip.compress(TEXT), zlib.compress(TEXT), zlib.compress(TEXT, wbits=-15), TEXT]
    for path, (body, coding) in enumerate(zip(replies, ("gzip", "deflate", "deflate", "UTF-8"), strict=True)):
        web.script(f"/{path}", encoded(body, coding))
    assert [answer.body for answer in fetch(web, "/0", "/1", "/2", "/3")] == [TEXT] * 4


def test_trickle_runs_out_of_time(web):
    def trickle():
        yield HEAD + b"\r\n"
        while not web.stopping.wait(0.02):
            yield b"x"

    web.route("/drip", lambda request: Reply(raw=trickle()))
    assert fetch(web, "/drip", timeout_seconds=0.3)[0].reason == "timeout"


def test_waiting_for_a_connection_is_no_timeout_and_connections_are_reused(web):
    web.fallback = lambda request: Reply(404) if web.stopping.wait(0.04) or "robots" in request.target else Reply()
    answers = fetch(web, *(f"/{number}" for number in range(40)), connections=1, timeout_seconds=1)
    assert [answer.status for answer in answers] == [200] * 40
    assert len({request.connection for request in web.requests}) == 1


@pytest.mark.parametrize(
    ("status", "headers"),
    [(429, {"Retry-After": "1"}), (503, {"Retry-After": formatdate(1001, usegmt=True), "Date": formatdate(1000)})],
)
def test_retry_after_pauses_the_whole_host(web, status, headers):
    times = []
    web.article("/", "/busy", "/next")
    web.script("/busy", Reply(status, headers=headers), Reply(body="<p>served"))
    busy = web.routes["/busy"]
    web.route("/busy", lambda request: times.append(time.monotonic()) or busy(request))
    web.route("/next", lambda request: times.append(time.monotonic()) or Reply(body="<p>next"))
    web.crawl(connections=1, rate=20)
    assert web.indexed == ["/", "/busy", "/next"]
    assert min(times[1:]) - times[0] >= 0.99


def test_passing_errors_are_retried_and_a_very_long_pause_ends_the_visit(web):
    web.script("/flaky", Reply(500), Reply(raw=[HEAD + b"Content-Length: 9\r\n\r\n"]), Reply(body="fine"))
    web.fail("/broken", 500)
    assert [answer.status for answer in fetch(web, "/flaky", "/broken")] == [200, 500]
    assert web.paths.count("/broken") == 3

    web.script("/closed", Reply(503, headers={"Retry-After": "86400"}))
    assert "86,400 seconds" in fetch(web, "/closed", "/a", connections=1, rate=20)[1].detail
    assert "/a" not in web.paths


def test_host_that_stops_answering_is_given_up(web, monkeypatch):
    monkeypatch.setattr(client, "MAX_SILENCES_IN_A_ROW", 2)
    web.star(*(f"/{number}" for number in range(30)))
    web.crawl()
    for number in range(30):
        web.route(f"/{number}", web.hang)
    with pytest.raises(CrawlError, match="30 of 31 pages could not be fetched"):
        web.crawl(timeout_seconds=0.2)
    assert len(web.fetched) < 20
    assert len(web.indexed) == 31


def test_crawl_delay_holds_across_the_sources_of_one_run(web):
    times = []
    web.file("/robots.txt", "User-agent: *\nCrawl-delay: 0.1")
    for folder in ("/a/", "/b/"):
        web.article(folder, "1", "2")
    web.fallback = lambda request: times.append(time.monotonic()) or Reply(404)
    web.index.crawl(web.url("/a/"), web.url("/b/"))
    assert len(times) == 10
    assert times[-1] - times[0] > 0.85


def test_slow_host_holds_up_no_other(web):
    quick_is_done, waited = threading.Event(), []
    with Server() as slow:
        for number in range(300):
            slow.route(f"/{number}", lambda request: waited.append(quick_is_done.wait(20)) or Reply(404))
        web.article("/", *(slow.url(f"/{number}") for number in range(300)), "/a")
        web.article("/a", "/b")
        web.route("/b", lambda request: quick_is_done.set() or Reply(404))
        web.crawl(hosts=f"127.0.0.1:{slow.port}")
    assert waited == [True] * 300


def sizes_against(latency_at):
    window, sizes = Window(16), []
    for _ in range(600):
        window.answered(latency_at(window.size))
        sizes.append(window.size)
    return sizes


def test_window_opens_for_a_strong_host_however_far_and_stays_small_for_a_weak_one():
    assert sizes_against(lambda size: 0.3)[20:] == [16] * 580
    assert max(sizes_against(lambda size: 0.05 * size)[100:]) <= 4


def test_window_halves_once_for_a_burst_of_errors_and_recovers():
    window = Window(16)
    for _ in range(20):
        window.answered(0.01)
    for _ in range(16):
        window.failed()
    assert window.size == 8
    for _ in range(200):
        window.answered(0.01)
    assert window.size == 16
