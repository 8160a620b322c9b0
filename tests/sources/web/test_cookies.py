"""Are cookies kept for a crawl as a browser keeps them, and only for those whom they belong to?"""

import itertools

import pytest
from support.http import Reply, Server, links

import scova


def gate(web, *paths, check="/check", status=302):
    """Without its cookie, each page redirects to `check`, which sets it and redirects back."""

    def page(request):
        if "seen=1" in request.headers.get("Cookie", ""):
            return Reply(body=f"<title>Page {request.target}</title><p>All about {request.target}")
        return Reply(status, headers={"Location": check.format(request.target)})

    def hand_out(request):
        back = request.target.partition("?to=")[2] or paths[0]
        return Reply(302, headers={"Location": back, "Set-Cookie": "seen=1; Path=/"})

    for path in paths:
        web.route(path, page)
    web.route("/check", hand_out)


@pytest.mark.parametrize("check", ["/check", "/check?to={}"])
@pytest.mark.parametrize("status", [302, 307])
def test_pages_behind_a_cookie_check_are_read_at_every_crawl(web, check, status):
    inner = [f"/docs/{letter}" for letter in "abcdef"]
    web.article("/docs/", *inner)
    gate(web, *inner, check=check, status=status)
    for _ in range(2):
        assert not web.crawl("/docs/").private
        assert (web.indexed, web.log) == (["/docs/", *inner], {})
    assert not any(b"seen=1" in path.read_bytes() for path in web.index.folder.rglob("*") if path.is_file())


def test_start_page_behind_a_cookie_check(web):
    gate(web, "/")
    web.crawl()
    assert web.indexed == ["/"]


def test_link_check_passes_a_cookie_check(web):
    web.article("/", "/a")
    gate(web, "/a")
    assert scova.check(web.url("/")).broken == ()
    assert "/check" in web.paths


def test_a_check_that_is_excluded_or_banned_is_not_asked(web):
    web.article("/", "/a")
    gate(web, "/a")
    web.crawl(exclude="/check")
    assert "/check" not in web.paths
    web.file("/robots.txt", "User-agent: *\nDisallow: /check")
    web.crawl(exclude="")
    assert "/check" not in web.paths


def test_a_true_loop_is_still_one(web):
    web.article("/", "/a")
    numbers = itertools.count()
    web.redirect("/a", "/b", 302)
    web.route("/b", lambda request: Reply(302, headers={"Location": "/a", "Set-Cookie": f"n={next(numbers)}"}))
    web.crawl()
    assert web.log == {"/a": "bad-redirect", "/b": "bad-redirect"}


def test_a_redirect_to_another_spelling_costs_no_further_request(web):
    web.article("/", "/fees.html")
    web.redirect("/fees.html", "/fees", 307)
    web.article("/fees")
    web.crawl()
    assert web.fetched == ["/", "/fees", "/fees.html"]


def test_cookies_are_renewed_scoped_and_dropped_by_pages(web):
    web.article("/", "/1", headers=[("Set-Cookie", "id=a=b/c"), ("Set-Cookie", "shop=1; Path=/shop/")])
    web.article("/1", "/shop/2", headers=[("Set-Cookie", "id=new"), ("Set-Cookie", "tls=1; Secure")])
    web.article("/shop/2", "/3", headers={"Set-Cookie": "id=; Max-Age=0; Path=/"})
    web.article("/3")
    web.crawl()
    sent = {request.target: sorted(request.headers.get("Cookie", "").split("; ")) for request in web.requests}
    assert [sent[path] for path in ("/1", "/shop/2", "/3")] == [["id=a=b/c"], ["id=new", "shop=1"], [""]]


def test_a_renewed_login_replaces_the_given_one_and_goes_to_no_other_origin(web):
    with Server() as other:
        web.article("/", "/a", other.url("/b"), headers={"Set-Cookie": "id=renewed"})
        web.article("/a")
        other.page("/b", links("/c"), {"Set-Cookie": "own=1"})
        web.crawl(cookie="id=given; theme=dark", hosts=f"127.0.0.1:{other.port}")
    assert {it.headers["Cookie"] for it in web.requests if it.target == "/a"} == {"theme=dark; id=renewed"}
    assert {it.headers["Cookie"] for it in other.requests} == {None, "own=1"}


def test_a_flood_of_cookies_is_not_sent_back_whole(web):
    for page in range(8):
        flood = [("Set-Cookie", f"c{page}-{number}={'x' * 100}") for number in range(50)]
        web.article(f"/{page or ''}", f"/{page + 1}", headers=flood)
    web.crawl()
    assert len(web.indexed) == 8
    assert 1000 < max(len(request.headers.get("Cookie", "")) for request in web.requests) <= 8190
