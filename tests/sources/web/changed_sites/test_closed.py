"""What does a crawl do with a web site that its owner closed?"""

import pytest
from sources.web.changed_sites.changes import ALL, PAGES, alarm, refuse_the_inner_pages
from support.documents import with_password
from support.http import Reply

from scova.crawl.run import CrawlError

LOGIN = '<title>Sign in</title><form><input name="u"><input type="password"><input type=hidden value="{}"></form>'
NOINDEX = '<meta name="robots" content="noindex">'


def refuse_all(status):
    def change(web):
        for path in ALL:
            web.fail(path, status)

    return change


def ban_robots(web):
    web.file("/robots.txt", "User-agent: *\nDisallow: /")


def say_noindex(web):
    for path in ALL:
        web.article(path, head='<meta name="robots" content="noindex, nofollow">')


def say_noindex_even_in_a_304(web):
    for path in ALL:
        web.script(path, Reply(304, headers={"X-Robots-Tag": "noindex"}))


def send_all_to_login(web):
    web.page("/enter", LOGIN)
    for path in ALL:
        web.redirect(path, f"/enter?next={path}", 302)


def send_the_inner_pages_to_login(web):
    web.page("/enter", NOINDEX + LOGIN)
    for path in PAGES:
        web.redirect(path, f"/enter?next={path}", 302)


def send_all_to_a_login_with_no_password_field(web):
    web.page("/sso/start", "<title>Welcome</title><input type=email>")
    for path in ALL:
        web.redirect(path, "/sso/start", 302)


def show_login_everywhere(web):
    for path in ALL:
        web.page(path, LOGIN.format(path))


def show_login_under_the_usual_titles(web):
    for path in PAGES:
        web.page(path, f"<title>Page {path}</title><p>Please sign in to read this.")


@pytest.mark.parametrize(
    "close",
    [
        *map(refuse_all, (401, 403, 451)),
        refuse_the_inner_pages,
        ban_robots,
        say_noindex,
        say_noindex_even_in_a_304,
        send_all_to_login,
        send_the_inner_pages_to_login,
        send_all_to_a_login_with_no_password_field,
        show_login_everywhere,
        show_login_under_the_usual_titles,
    ],
)
def test_closed_site_is_withheld_at_once_and_comes_back(web, close):
    web.star(*PAGES)
    web.crawl()
    routes = dict(web.routes)
    close(web)

    for _ in range(2):
        assert "closed" in alarm(web)
        assert web.find("about") in ([], ["/"])
        assert web.indexed in ([], ["/"])
    assert web.index.page(web.url("/p03")) is None

    web.routes = routes
    status = web.crawl()
    assert (status.changed, status.has_alarm, status.failing_since) == (0, False, None)
    assert web.find("about") == ALL


def test_withheld_pages_come_back_without_a_download_and_files_with_them(web):
    web.star(*PAGES, "/tea.zip")
    web.file("/tea.zip", b"PK", "application/zip")
    web.crawl()
    ban_robots(web)
    alarm(web)
    web.index.reindex()
    assert web.indexed == []
    web.remove("/robots.txt")
    web.crawl()
    assert [path for path, status in web.statuses if status == 200] == ["/tea.zip"]
    assert web.indexed == [*ALL, "/tea.zip"]


def test_login_on_another_origin_closes_the_site(web, other):
    web.star(*PAGES)
    web.crawl()
    other.page("/door", LOGIN)
    for path in PAGES:
        web.redirect(path, other.url(f"/door?back={path}"), 302)
    assert "12 of 13 pages are closed by a login page" in alarm(web)
    web.redirect("/", other.url("/door"), 302)
    assert "the start URL is closed" in alarm(web)
    assert web.indexed == []


def test_closed_pages_are_withheld_during_an_outage_even_if_nothing_links_to_them(web):
    web.star(*PAGES)
    web.crawl()
    web.page("/", "<title>Shop</title><p>Down for maintenance")
    web.fail("/p03", 403)
    assert "outage" in alarm(web)
    assert web.find("about") == [path for path in ALL if path != "/p03"]


def test_one_closed_page_ends_the_trust_in_the_sitemap(web):
    web.star(*PAGES)
    entries = "".join(f"<url><loc>{web.url(path)}</loc><lastmod>2020-01-01</lastmod></url>" for path in PAGES[1:])
    web.file("/sitemap.xml", f"<urlset>{entries}</urlset>", "application/xml")
    web.crawl()
    refuse_the_inner_pages(web)
    alarm(web)
    assert web.indexed == ["/"]


def test_page_limit_does_not_keep_closed_pages_public(web):
    web.article("/", "/p00", "/p01")
    for path, following in zip(PAGES, [*PAGES[1:], "/"], strict=True):
        web.article(path, following)
    web.crawl()
    for path in [PAGES[0], *PAGES[2:]]:
        web.fail(path, 403)
    alarm(web, max_pages=2)
    assert web.indexed == ["/", "/p01"]


@pytest.mark.parametrize("close", [refuse_all(403), ban_robots, send_all_to_login, show_login_everywhere])
@pytest.mark.parametrize("named", ["/", "/p00"])
def test_refresh_of_one_page_finds_the_site_closed(web, close, named):
    web.star(*PAGES)
    web.crawl()
    close(web)
    with pytest.raises(CrawlError, match="the start URL is closed"):
        web.index.crawl(web.url(named), only=True)
    assert web.indexed == []


def test_few_closed_pages_go_with_a_warning_and_no_alarm(web):
    web.star(*PAGES, "/a.pdf")
    web.file("/a.pdf", "<p>salaries", "text/html")
    web.crawl()
    web.file("/a.pdf", with_password("a.pdf"), "application/pdf")
    web.fail("/p00", 401)
    assert "2 of 14 pages are closed" in web.crawl().notes[0]
    assert web.find("salaries") == []
    assert web.log == {"/a.pdf": "password", "/p00": "forbidden"}
    assert web.crawl().notes == []


@pytest.mark.parametrize("expire", [refuse_all(401), refuse_the_inner_pages, send_all_to_login, show_login_everywhere])
def test_private_source_whose_login_expired_is_an_outage(web, expire):
    web.star(*PAGES)
    web.crawl(cookie="session=1")
    expire(web)
    assert "its own login may have expired" in alarm(web)
    assert web.find("about") == ALL
    assert web.index.status().sources[0].private


def test_private_source_is_still_closed_by_robots(web):
    web.star(*PAGES)
    web.crawl(cookie="session=1")
    ban_robots(web)
    assert "closed" in alarm(web)
    assert web.indexed == []


def test_site_closed_for_good_is_deleted_with_force(web):
    web.star(*PAGES)
    web.crawl()
    refuse_the_inner_pages(web)
    alarm(web)
    assert web.crawl(force=True).pages == 1
    assert not web.crawl().notes
    web.star(*PAGES)
    assert web.crawl().changed == len(PAGES)
