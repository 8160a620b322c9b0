"""What does a crawl do when a notice in words that it does not know stands in the way in to a site?"""

import pytest
from support.http import links

from scova.crawl.run import CrawlError

PAGES = [f"/p{number}" for number in range(4)]
ALL = ["/", *PAGES]
NOTICE = "<title>Pahoittelut</title><p>Huoltokatko"


def redirect_all(web):
    web.page("/sorry", NOTICE)
    for path in ALL:
        web.redirect(path, "/sorry", 302)


def redirect_the_start_page_to_a_folder(web):
    web.page("/sorry/", NOTICE)
    web.redirect("/", "/sorry/", 302)


def refresh_to_the_notice(web):
    web.page("/sorry", NOTICE)
    web.page("/", '<meta http-equiv="refresh" content="0;url=/sorry">')


def show_the_notice_with_one_link(web):
    web.page("/", NOTICE + links(PAGES[0]))


@pytest.mark.parametrize(
    "begin", [redirect_all, redirect_the_start_page_to_a_folder, refresh_to_the_notice, show_the_notice_with_one_link]
)
def test_small_site_is_kept_and_the_notice_is_not_indexed(web, begin):
    web.star(*PAGES)
    web.crawl()
    begin(web)
    for _ in range(2):
        with pytest.raises(CrawlError, match="outage"):
            web.crawl()
        assert web.find("about") == web.indexed == ALL
    web.star(*PAGES)
    assert web.crawl().notes == []
    assert web.find("about") == web.indexed == ALL


def test_small_site_that_deletes_pages_and_their_links_raises_no_alarm(web):
    web.star(*PAGES)
    web.crawl()
    web.page("/", "<title>Tea</title><p>Less to read." + links(PAGES[0]))
    for path in PAGES[1:]:
        web.remove(path)
    assert web.crawl().notes == []
    assert web.indexed == ["/", PAGES[0]]


def test_start_page_that_answers_does_not_hide_that_the_rest_is_down(web):
    pages = [f"/p{number}" for number in range(6)]
    web.star(*pages)
    web.crawl()
    for path in pages:
        web.fail(path, 500)
    with pytest.raises(CrawlError, match="6 of 7 pages could not be fetched"):
        web.crawl()
    assert web.indexed == ["/", *pages]
    web.crawl(force=True)
    assert web.indexed == ["/"]
