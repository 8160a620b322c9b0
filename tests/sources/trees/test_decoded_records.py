"""Is a body read that its archiver stored decoded, under the headers that it was sent with?"""

import gzip

import pytest
from support.warc import record

PAGE = b"<p>" + b"green tea " * 20_000 + b"sencha"
CHUNKED, GZIP = "Transfer-Encoding: chunked", "Content-Encoding: gzip"


def chunks(data):
    return b"%x\r\n%s\r\n0\r\n\r\n" % (len(data), data)


def crawl(site, tmp_path, body, headers, media_type="text/html"):
    (tmp_path / "a.warc").write_bytes(record("/a", body, headers=headers, media_type=media_type) + record("/b", "<p>b"))
    site.index.crawl(tmp_path / "a.warc")
    return len(site.index.search("sencha").hits), [entry.reason for entry in site.index.log()]


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (PAGE, [CHUNKED]),
        (PAGE, [GZIP, f"Content-Length: {len(gzip.compress(PAGE))}"]),
        (b"<p>sencha", [GZIP, "Content-Length: 29"]),
        (PAGE, [GZIP, CHUNKED]),
        (gzip.compress(PAGE), [GZIP, CHUNKED]),
        (chunks(PAGE), [GZIP, CHUNKED]),
        (chunks(gzip.compress(PAGE)), [GZIP, CHUNKED]),
        (PAGE, ["Content-Encoding: br"]),
    ],
    ids=range(8),
)
def test_the_whole_body_is_read(site, tmp_path, body, headers):
    assert crawl(site, tmp_path, body, headers) == (1, [])


def test_a_text_that_starts_like_a_chunk(site, tmp_path):
    assert crawl(site, tmp_path, b"2024\nsencha", [CHUNKED], "text/plain") == (1, [])


@pytest.mark.parametrize(
    ("body", "header"),
    [(chunks(PAGE)[:-500], CHUNKED), (gzip.compress(PAGE)[:-20], GZIP), (b"", CHUNKED)],
    ids=range(3),
)
def test_half_a_body_is_still_cut_short(site, tmp_path, body, header):
    assert crawl(site, tmp_path, body, [header]) == (0, ["cut-short"])
