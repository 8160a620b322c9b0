"""What does a second crawl fetch, keep and remove?"""

import threading

import pytest
from support.http import Reply, links

from scova.errors import SourceError, UsageError

PAGES = [f"/p{number:02}" for number in range(12)]
LOGIN = '<title>Sign in</title><form><input name="u"><input type="password"><input type=hidden value="{}"></form>'


def test_only_what_changed_is_sent_or_parsed_and_stored_links_are_followed(web):
    stamp = "Wed, 01 Jan 2020 00:00:00 GMT"
    dated = Reply(body="<p>dated", headers={"Last-Modified": stamp})
    web.article("/", "hub", "bare", "dated")
    web.article("/hub", "leaf")
    web.article("/leaf", text="before")
    web.script("/bare", Reply(body="<p>no validator"))
    web.route("/dated", lambda request: Reply(304) if request.headers["If-Modified-Since"] == stamp else dated)
    web.crawl()
    web.article("/leaf", text="after")

    assert web.crawl().changed == 1

    assert sorted(path for path, status in web.statuses if status == 200) == ["/bare", "/leaf"]
    assert (web.find("before"), web.find("after")) == ([], ["/leaf"])
    assert web.index.search("dated -link").hits[0].to_json()["modified"] == "2020-01-01T00:00:00Z"


def test_what_removes_a_page_and_what_does_not(web):
    doomed = ["/404", "/410", "/noindex", "/banned", "/unlinked", "/locked", "/moved"]
    web.star(*PAGES, *doomed, "/500", "/slow")
    web.article("/500", "/child")
    web.article("/child")
    web.crawl()

    web.article("/", *PAGES, *(path for path in doomed if path != "/unlinked"), "/500", "/slow")
    for status in (404, 410, 500):
        web.fail(f"/{status}", status)
    web.article("/noindex", head='<meta name="robots" content="noindex">')
    web.file("/robots.txt", "User-agent: *\nDisallow: /banned")
    web.page("/locked", LOGIN)
    web.redirect("/moved", "/p00")
    web.route("/slow", web.hang)
    web.crawl(timeout_seconds=1)

    assert web.indexed == sorted(["/", *PAGES, "/500", "/slow", "/child"])
    reasons = ["not-found", "not-found", "noindex", "robots", "unlinked", "login-page", "redirect"]
    assert web.log == dict(zip(doomed, reasons, strict=True)) | {"/500": "http-error", "/slow": "timeout"}
    assert web.index.page(web.url("/moved")).url == web.url("/p00")

    web.star(*PAGES, *doomed)
    web.remove("/robots.txt")
    web.crawl()
    assert web.indexed == sorted(["/", *PAGES, *doomed])


def test_start_url_that_fails_changes_nothing(web):
    web.article("/docs/", "a")
    web.article("/docs/a")
    web.crawl("/docs/")
    web.fail("/docs/", 404)
    with pytest.raises(SourceError, match="404"):
        web.crawl("/docs/")
    assert web.indexed == ["/docs/", "/docs/a"]


def test_moved_retitled_or_narrowed_site_is_no_accident(web):
    web.star(*PAGES)
    web.crawl()

    moved = ["/new" + path for path in PAGES]
    for old, new in zip(PAGES, moved, strict=True):
        web.routes[new] = web.routes[old]
        web.redirect(old, new)
    assert web.crawl().notes == []
    assert web.indexed == ["/", *moved]

    for path in moved:
        web.page(path, f'<title>Renamed {path}</title><input type="search"><p>rewritten {path}')
    assert web.crawl().notes == []
    assert web.find("rewritten") == moved
    assert len(web.fetched) == len(set(web.fetched))

    assert web.crawl(exclude="/new/").notes == []
    assert web.indexed == ["/"]


def test_crawl_cut_by_the_page_limit_removes_nothing_as_unlinked(web):
    web.star(*PAGES)
    web.crawl()
    web.crawl(max_pages=2)
    assert web.indexed == ["/", *PAGES]


def test_new_encoding_applies_to_unchanged_pages(web):
    web.file("/", "<p>чайник".encode(), "text/html; charset=iso-8859-1")
    web.crawl()
    assert web.find("чайник") == []
    web.crawl(encoding="utf-8")
    assert web.find("чайник") == ["/"]


def test_named_pages_are_refreshed_alone(web):
    web.star(*PAGES)
    web.crawl()
    for path in ("/p00", "/p01", "/fresh"):
        web.article(path, "/p05", text="updated")
    web.remove("/p02")
    web.forget_requests()

    web.index.crawl(*map(web.url, ("/p00", "/p02", "/fresh")), only=True)

    assert web.fetched == ["/fresh", "/p00", "/p02"]
    assert web.find("updated") == ["/fresh", "/p00"]
    assert len(web.indexed) == len(PAGES) + 1
    assert len(web.index.status().sources) == 1
    with pytest.raises(UsageError, match="no web site of this index"):
        web.index.crawl("http://127.0.0.1:1/a", only=True)


def test_stopped_crawl_goes_on_where_it_was(web):
    stop, release = threading.Event(), threading.Event()

    def last(request):
        stop.set()
        release.wait(30)
        return Reply(body="<p>last" + links("/after"))

    web.article("/", "/first")
    web.article("/first", "/second")
    web.article("/second", "/last")
    web.article("/after")
    web.route("/last", last)
    web.index.crawl(web.url(), stop=stop)
    release.set()

    web.crawl()

    assert web.fetched == ["/after", "/last"]
    assert web.indexed == ["/", "/after", "/first", "/last", "/second"]


def test_tag_that_apache_changed_for_gzip_still_earns_a_304(web):
    def apache(request):
        if '"7-a1"' in request.headers.get("If-None-Match", "").split(", "):
            return Reply(304)
        return Reply(body="<p>tea", headers={"ETag": '"7-a1-gzip"'})

    web.route("/", apache)
    web.crawl()
    web.crawl()
    assert ("/", 304) in web.statuses


def test_page_sent_to_a_failing_address_is_kept_with_its_links(web):
    web.star("/a", "/b", "/hub")
    web.article("/hub", "/inner")
    web.article("/inner", "/leaf")
    web.article("/leaf")
    web.crawl()
    web.redirect("/hub", "/down", 302)
    web.redirect("/inner", "/down", 302)
    web.redirect("/down", "/maintenance", 302)
    web.fail("/maintenance", 503)
    web.redirect("/b", "/a")
    web.fail("/a", 500)
    web.crawl()
    assert web.indexed == ["/", "/a", "/hub", "/inner", "/leaf"]
    assert web.log["/hub"] == "http-error"
    web.index.crawl(web.url("/hub"), only=True)
    assert "/hub" in web.indexed
    web.fail("/maintenance", 404)
    web.crawl(force=True)
    assert web.indexed == ["/", "/a"]


def test_page_that_only_tells_of_password_fields_is_no_login_page(web):
    web.star("/a", "/forms")
    web.crawl()
    web.page("/forms", '<title>Forms</title><p>Write <code>&lt;input type="password"&gt;</code> for secrets.')
    web.crawl()
    assert web.find("secrets") == ["/forms"]


def test_force_overrules_a_sitemap_that_is_stale_or_stays_down(web):
    web.star("/a")
    web.article("/listed")
    entry = f"<url><loc>{web.url('/listed')}</loc><lastmod>2020-01-01</lastmod></url>"
    web.file("/sitemap.xml", f"<urlset>{entry}</urlset>", "application/xml")
    web.crawl()
    web.article("/listed", text="oolong")
    web.crawl(force=True)
    assert web.find("oolong") == ["/listed"]
    web.page("/sitemap.xml", "<html><p>No such page")
    assert "--force" in web.crawl().notes[0]
    assert web.indexed == ["/", "/a", "/listed"]
    web.crawl(force=True)
    assert web.indexed == ["/", "/a"]
    assert not web.crawl().notes


def test_source_that_cannot_be_read_without_its_login_keeps_its_pages_and_its_privacy(web):
    web.star("/a")
    web.crawl(login="anna:secret")
    with pytest.raises(SourceError, match="crawl it whole"):
        web.index.crawl(web.url("/a"), only=True, login="", private=False)
    web.fail("/", 401)
    with pytest.raises(SourceError, match="401"):
        web.crawl(login="", private=False)
    assert web.indexed == ["/", "/a"]
    assert web.index.status().sources[0].private
    web.article("/", "/a")
    web.fail("/a", 500)
    assert not web.crawl().private
    assert web.indexed == ["/"]


def test_crawl_stopped_after_the_page_limit_cut_it_removes_nothing_when_resumed(web, monkeypatch):
    async def stopped(*arguments, **options):
        raise SourceError("stopped")

    web.article("/", "/a")
    web.article("/a", "/b")
    web.article("/b", "/c")
    web.article("/c")
    web.crawl()
    with monkeypatch.context() as patch, pytest.raises(SourceError):
        patch.setattr("scova.sources.web.collect.settle", stopped)
        web.crawl(max_pages=2)
    web.crawl()
    assert web.indexed == ["/", "/a", "/b", "/c"]
