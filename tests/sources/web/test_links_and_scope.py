"""Which URLs does a crawl ask for?"""

import gzip
import re
from urllib.parse import parse_qsl, unquote, urlencode

import pytest
from support.http import Reply, Server, links

from scova.sources.web.walking import sitemaps


def test_links_are_resolved_as_a_browser_does_and_fetched_once(web):
    web.article("/", "test.php", "a b.html#x", "a b.html#y", "find?q=%2F&r=%7e", "based", "sjis", "frames")
    web.article("/test.php", "?year=2016", "mailto:a@example.org", "javascript:go()", "/")
    web.page("/based", f'<head><title>b</title><base href="/one/"><base href="/two/"></head>{links("leaf")}')
    web.file("/sjis", links("資料.html?語=1").encode("shift_jis"), "text/html; charset=Shift_JIS")
    web.page("/frames", '<frameset><frame src="left"></frameset>')
    web.page("/left", '<iframe src="inner"></iframe>')
    japanese = "/%E8%B3%87%E6%96%99.html?%8C%EA=1"
    leaves = ["/test.php?year=2016", "/a%20b.html", "/find?q=%2F&r=%7e", "/one/leaf", japanese, "/inner"]
    for path in leaves:
        web.page(path, f"<p>leaf {path}")

    web.crawl()

    assert web.fetched == web.indexed == sorted(["/", "/test.php", "/based", "/sjis", "/frames", "/left", *leaves])
    assert any("/資料.html" in unquote(hit.url) for hit in web.index.search("leaf").hits)


def test_scope_is_where_the_start_url_lands_and_is_checked_at_each_hop(web):
    with Server() as other:
        web.file("/robots.txt", "User-agent: *\nDisallow: /v2/secret")
        web.redirect("/docs", "/v2/")
        web.article("/v2/", "a", "/v1/a", "/v2x/a", other.url("/v2/a"), "away", "hop", "mail")
        web.article("/v2/a", "missing")
        web.redirect("/v2/away", other.url("/v2/b"))
        web.redirect("/v2/hop", "hop2")
        web.redirect("/v2/hop2", "secret")
        web.redirect("/v2/mail", "file:///nowhere")
        web.crawl("/docs")
        assert other.paths == []

    assert web.indexed == ["/v2/", "/v2/a"]
    assert "/v2/secret" not in web.paths
    log = web.log
    assert {log[url] for url in ("/v1/a", "/v2x/a", other.url("/v2/a"), other.url("/v2/b"))} == {"outside"}
    assert (log["/v2/secret"], log["/v2/mail"]) == ("robots", "bad-redirect")
    assert [it.referrer for it in web.index.log() if it.reason == "not-found"] == [web.url("/v2/a")]
    assert web.index.page(web.url("/docs")).url == web.url("/v2/")


def test_further_hosts_take_wildcards_and_patterns_narrow_the_crawl(web):
    with Server() as other:
        web.article("/", "/guide/a", "/guide/old/b", "/guide/c.zip", "/blog/d", other.url("/guide/e"))
        web.article("/guide/a")
        other.page("/guide/e", "<p>elsewhere")
        web.crawl(hosts="127.0.0.1:*", include="/guide/", exclude=["/guide/old/", "*.zip"])
    assert web.indexed == ["/", "/guide/a", other.url("/guide/e")]
    assert web.fetched == ["/", "/guide/a"]
    assert set(web.log.values()) == {"excluded"}


def test_depth_is_the_shortest_way_even_if_a_longer_one_answers_first(web):
    web.article("/", "slow", "quick", "moved")
    web.route("/slow", lambda request: web.stopping.wait(0.2) or Reply(body=links("near")))
    web.article("/quick", "via")
    web.article("/via", "near", "far")
    web.article("/near")
    web.redirect("/moved", "/new")
    web.article("/new", "child")
    web.article("/child")
    web.crawl(depth=2)
    assert web.indexed == ["/", "/child", "/near", "/new", "/quick", "/slow", "/via"]
    assert web.log["/far"] == "too-deep"


def test_page_limit_counts_pages_and_not_failures(web):
    web.star(*(f"/p{number}" for number in range(20)))
    web.remove("/p0")
    status = web.crawl(max_pages=5)
    assert len(web.indexed) == 5
    assert len(web.fetched) == 6
    assert status.skipped == {"page-limit": 15, "not-found": 1}
    assert "max_pages" in status.notes[0]


@pytest.mark.parametrize(
    ("listing", "article"),
    [
        ("?m=content&c=index&a=lists&catid=2&page={}", "?m=content&c=index&a=show&catid=2&id={}"),
        ("?option=content&view=category&id=2&start={}", "?option=content&view=article&id={}:news&catid=2"),
    ],
)
def test_one_script_may_serve_more_articles_than_a_series_may_have(web, listing, article):
    pages = {"": links(listing.format(0))}
    for page in range(8):
        numbers = range(100 + 6 * page, 106 + 6 * page)
        pages[listing.format(page)] = links(*map(article.format, numbers), listing.format(page + 1))
        pages |= {article.format(it): links(f"{article.format(it)}&print=1") for it in numbers}
    web.route("/", lambda it: Reply(body=f"<p>{it.target}" + pages.get(it.target[1:], "")))
    web.crawl(max_variants=10)
    assert {f"/{query}" for query in pages} <= set(web.indexed)


def test_filters_and_views_that_lead_to_each_other_end(web):
    def shop(request):
        chosen = dict(parse_qsl(request.target.partition("?")[2]))
        changes = [{name: value} for name in "abcde" for value in range(5)]
        narrowed = ["?" + urlencode(sorted((chosen | change).items())) for change in changes]
        widened = ["?" + urlencode([pair for pair in chosen.items() if pair[0] != name]) for name in chosen]
        return Reply(body=f"<p>{request.target}" + links(*narrowed, *widened))

    def agenda(request):
        view, number = re.findall(r"view=(\w+)&lang=en&n=(\d+)", request.target)[0]
        other = "list" if view == "grid" else "grid"
        return Reply(body=f"<p>{request.target}" + links(f"?view={other}&lang=en&n={int(number) + 1}"))

    web.article("/", "/shop?a=0&b=0&c=0", "/agenda?view=grid&lang=en&n=1")
    web.route("/shop", shop)
    web.route("/agenda", agenda)
    web.crawl(max_variants=10)
    # Of 7,500 with three filters or more: those one link from the start, one for each value, and the two bounds.
    assert sum("/shop" in path and path.count("&") >= 2 for path in web.indexed) <= 23 + 25 + 2 * 10
    assert sum("/agenda" in path for path in web.indexed) == 3 + 10


def test_endless_spaces_end_but_a_long_listed_series_does_not(web):
    def month(request):
        number = int(request.target.partition("=")[2])
        return Reply(body=f"<p>events of {number}" + links(f"?month={number + 1}", f"?month={number - 1}"))

    items = [f"/item?id={number}" for number in range(40)]
    web.article("/", "/calendar?month=100", "/loop/", "/" + "x" * 3000, "/r0", "/ping", *items)
    web.route("/calendar", month)
    web.route("/item", lambda request: Reply(body=request.target + links(*items[:3])))
    web.redirect("/ping", "/pong")
    web.redirect("/pong", "/ping")
    for number in range(30):
        web.redirect(f"/r{number}", f"/r{number + 1}")
    missing = web.fallback
    web.fallback = lambda it: Reply(body=it.target + links("loop/")) if "/loop/" in it.target else missing(it)

    status = web.crawl(max_variants=10)

    indexed, log = web.indexed, web.log
    assert sum("calendar" in path for path in indexed) == 10 + 5
    assert set(items) <= set(indexed)
    assert log["/loop" * 5 + "/"] == "endless"
    assert log["/r10"] == log["/ping"] == "bad-redirect"
    assert "/r11" not in web.paths
    assert status.skipped["url-too-long"] == 1
    assert any("endless" in note for note in status.notes)


def urlset(*entries):
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</urlset>'


def test_sitemaps_bring_in_unlinked_pages_and_tell_of_changed_ones(web):
    def listed(lastmod):
        entries = [f"<url><loc> {web.url('/dated')} </loc><lastmod>{lastmod}</lastmod></url>"]
        web.file("/one.xml.gz", gzip.compress(urlset(*entries).encode()), "application/gzip")

    with Server() as other:
        children = (web.url("/one.xml.gz"), web.url("/two.txt"), other.url("/three.xml"), web.url("/map.xml"))
        index = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in children)
        web.file("/robots.txt", f"Sitemap: {web.url('/map.xml')}")
        web.file("/map.xml", f'\ufeff\r\n<?xml version="1.0"?><sitemapindex>{index}</sitemapindex>', "text/xml")
        web.file("/two.txt", f"Our pages\r\n\r\n {web.url('/plain')} \r\n{other.url('/page')}\r\n")
        listed("2020-01-01")
        for path in ("/", "/dated", "/plain"):
            web.article(path)
        web.crawl()
        assert web.indexed == ["/", "/dated", "/plain"]
        assert other.paths == []

    web.crawl()
    assert web.indexed == ["/", "/dated", "/plain"]

    web.article("/dated", text="revised")
    listed("2021-01-01")
    web.fail("/two.txt", 500)
    assert "sitemap" in web.crawl().notes[0]
    assert web.find("revised") == ["/dated"]
    assert "/plain" in web.indexed

    web.file("/two.txt", "")
    web.crawl()
    assert web.indexed == ["/", "/dated"]


@pytest.mark.parametrize("start", ["/docs/", "/"])
def test_sitemap_is_looked_for_in_the_start_folder(web, start):
    web.file(f"{start}sitemap.xml", urlset(f"<url><loc>{web.url(start + 'lone')}</loc></url>"))
    web.article(start)
    web.article(start + "lone")
    web.crawl(start)
    assert web.indexed == [start, start + "lone"]
    assert web.log == {}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<!DOCTYPE urlset [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><urlset>&b;</urlset>', "entities"),
        (gzip.compress(bytes(2 << 20)), "over 1,048,576 bytes"),
        (b"<urlset><url><loc>http://a.test/?a&b</loc>", "not valid XML"),
        (b"<html><p>Not found</p></html>", "not a sitemap"),
    ],
    ids=["entities", "bomb", "malformed", "html"],
)
def test_bad_sitemap_is_refused_with_its_cause(data, cause, monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_SITEMAP_BYTES", 1 << 20)
    with pytest.raises(ValueError, match=cause):
        sitemaps.parse_sitemap(data, "http://a.test/sitemap.xml")


def test_start_folder_is_known_however_a_link_escapes_it(web):
    inside = ["/%7Eanna/citt%C3%A0/b", "/~anna/citt%c3%a0/a"]
    web.article("/~anna/citt%C3%A0/", *inside, "/~anna/citt%c3%a8/c")
    for path in inside:
        web.article(path)
    web.crawl("/~anna/città/")
    assert web.indexed == sorted(["/~anna/citt%C3%A0/", *inside])
    assert web.log == {"/~anna/citt%c3%a8/c": "outside"}
