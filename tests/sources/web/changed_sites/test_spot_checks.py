"""Is a closed section noticed, though the sitemap says that nothing has changed?"""

import time

import pytest

NEWS = ["/news/a", "/news/b/", "/news/c?from=/x/"]
STAFF = ["/staff/a", "/staff/b"]


@pytest.fixture
def crawl(web, monkeypatch):
    """Crawls an hour after the last time."""
    entries = "".join(f"<url><loc>{web.url(path)}</loc><lastmod>2020-01-01</lastmod></url>" for path in NEWS + STAFF)
    web.file("/sitemap.xml", f"<urlset>{entries}</urlset>", "application/xml")
    web.star(*NEWS, *STAFF)
    web.crawl()

    def crawl_later():
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + 3600)
        web.crawl()
        return web.fetched

    return crawl_later


def test_each_crawl_asks_for_another_page_of_each_folder(crawl):
    assert [crawl() for _ in range(4)] == [["/", NEWS[turn % 3], STAFF[turn % 2]] for turn in range(4)]


def test_a_section_that_is_closed_is_gone_after_one_crawl(web, crawl):
    for path in STAFF:
        web.fail(path, 401)
    crawl()
    assert web.indexed == ["/", *NEWS]


def test_a_page_that_keeps_failing_does_not_keep_the_turn(web, crawl):
    web.fail(STAFF[0], 500)
    crawl()
    web.fail(STAFF[1], 403)
    crawl()
    assert web.indexed == ["/", *NEWS, STAFF[0]]
