"""Is a WARC file searched as the site that it recorded?"""

import gzip
import subprocess

import pytest
from support.documents import pdf
from support.http import Server, links
from support.site import paths, system_program
from support.warc import HOST, record

import scova


@pytest.fixture
def crawl(site, tmp_path):
    def write_and_crawl(data, name="site.warc", **settings):
        (tmp_path / name).write_bytes(data)
        return site.index.crawl(tmp_path / name, **settings).sources[0]

    return write_and_crawl


def found(site, query):
    return sorted(paths(site.index.search(query, limit=100)))


def log(site):
    return {entry.url.removeprefix(HOST): entry.reason for entry in site.index.log()}


def test_what_wget_recorded_is_searchable(site, tmp_path):
    with Server() as server:
        server.page("/", "<p>welcome " + links("gbk", "guide.pdf", "oolong.zip", "missing", "style.css"))
        server.file("/gbk", "<title>绿茶</title><p>绿茶很好".encode("gbk"), "text/html; charset=gb2312")
        server.file("/guide.pdf", pdf([["sencha"]]), "application/pdf")
        server.file("/oolong.zip", b"PK", "application/zip")
        server.file("/style.css", "p {}", "text/css")
        command = [system_program("wget"), "-q", "-r", "--no-proxy", "--warc-file", "site", server.url("/")]
        subprocess.run(command, cwd=tmp_path, timeout=60)
    site.index.crawl(tmp_path / "site.warc.gz")
    hits = [found(site, word) for word in ("welcome", "绿茶", "sencha", "oolong", "style", "found")]
    assert hits == [["/"], ["/gbk"], ["/guide.pdf"], ["/oolong.zip"], [], []]


def test_the_newest_capture_that_is_no_passing_failure_counts(site, crawl):
    records = [
        record("/a", "<p>new tea", day=3),
        record("/a", "<p>old tea", day=1),
        record("/a", "<p>busy", status="503 Busy", day=4),
        record("/b", "<p>withdrawn tea", day=1),
        record("/b", "<p>gone", status="410 Gone", day=2),
        record("/c", status="301 Moved", headers=["Location: /a"]),
        record("/d", "<p>unlisted tea", headers=["X-Robots-Tag: noindex"]),
        record("/private/e", "<p>private tea"),
    ]
    crawl(b"".join(records), exclude=["/private/"])
    assert (found(site, "tea"), found(site, "new"), found(site, "old")) == (["/a"], ["/a"], [])
    assert log(site) == {"/b": "not-found", "/c": "redirect", "/d": "noindex", "/private/e": "excluded"}


def test_bodies_are_decoded_and_a_bad_one_costs_only_itself(site, crawl):
    packed = gzip.compress(b"<p>packed tea")
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    records = [
        record("/cut-gzip", packed[:-9], headers=["Content-Encoding: gzip"]),
        record("/cut-chunk", b"ff\r\n<p>tea", headers=["Transfer-Encoding: chunked"]),
        record("/short", "<p>tea", headers=["Content-Length: 500"]),
        record("/swelling", gzip.compress(b"tea " * 100_000), headers=["Content-Encoding: gzip"]),
        record("/good", chunked, headers=["Transfer-Encoding: chunked", "Content-Encoding: gzip"]),
    ]
    crawl(b"".join(records), max_body_bytes=100_000)
    assert found(site, "tea") == ["/good"]
    cut = dict.fromkeys(["/cut-gzip", "/cut-chunk", "/short"], "cut-short")
    assert log(site) == cut | {"/swelling": "too-large"}


def test_a_capture_without_its_whole_body_gives_way_to_an_older_one(site, crawl):
    answer_to_head = record("/a", headers=["Content-Length: 12"], day=2)
    truncated = record("/b", "<p>bl", day=2).replace(b"WARC-Type", b"WARC-Truncated: time\r\nWARC-Type")
    crawl(
        record("/a", "<p>green tea", headers=["Content-Length: 12"])
        + record("/b", "<p>tea")
        + answer_to_head
        + truncated
    )
    assert (found(site, "tea"), log(site)) == (["/a", "/b"], {})


def test_a_body_that_inflated_past_the_limit_is_read_once_the_limit_is_raised(site, crawl):
    data = record("/a", gzip.compress(b"<p>tea" + b" " * 3_000_000), headers=["Content-Encoding: gzip"])
    crawl(data, max_body_bytes=2_000_000)
    assert log(site) == {"/a": "too-large"}
    crawl(data, max_body_bytes=4_000_000)
    assert found(site, "tea") == ["/a"]


def test_a_refresh_reads_only_new_records(site, crawl):
    kept = record("/a", "<p>green tea")
    crawl(kept + record("/b", "<p>black tea"))
    assert crawl(kept + record("/c", "<p>white tea")).changed == 1
    assert found(site, "tea") == ["/a", "/c"]


@pytest.mark.parametrize(("name", "pack"), [("a.warc", bytes), ("a.warc.gz", gzip.compress)])
def test_a_file_cut_short_gives_what_it_has_and_removes_nothing(site, crawl, name, pack):
    last = pack(record("/b", "<p>black tea"))
    crawl(last, name)
    with pytest.raises(scova.SourceError, match="cut short after record 1"):
        crawl(pack(record("/a", "<p>green tea")) + last[:-20], name)
    assert found(site, "tea") == ["/a", "/b"]


@pytest.mark.parametrize(("data", "cause"), [(b"", "is empty"), (b"<html>Not found</html>\n", "as a WARC file")])
def test_a_file_that_is_no_archive_is_refused(crawl, data, cause):
    with pytest.raises(scova.SourceError, match=cause):
        crawl(data)


def test_a_new_encoding_reads_the_archive_again(site, crawl):
    data = record("/", "<p>привет".encode("koi8-r"), media_type="text/html; charset=windows-1252")
    crawl(data)
    assert found(site, "привет") == []
    crawl(data, encoding="koi8-r")
    assert found(site, "привет") == ["/"]
