"""Does the check of a live site ask for the right URLs, and tell broken from unchecked?"""

import socket
from functools import partial

import aiohttp
import pytest
from aiohttp.abc import AbstractResolver
from support.crawling import WebSite
from support.http import Reply, Server, links

import scova
from scova.sources.web.http import client
from scova.sources.web.http.network import Network


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "BACK_OFF_SECONDS", (0.001,) * len(client.BACK_OFF_SECONDS))
    with WebSite(tmp_path / "index") as site:
        yield site


def reasons(findings, origin):
    return {it.url.removeprefix(origin): it.reason.replace(origin, "") for it in findings}


def test_a_missing_page_is_reported_once_with_the_pages_that_link_to_it(web):
    web.article("/", "a", "b")
    web.article("/a", "missing", "missing#x")
    web.page("/b", '<link rel="stylesheet" href="s.css"><img src="ok.png"><a href="missing">x</a><a href="a#no">y</a>')
    web.file("/s.css", "p { background: url(gone.png) }", "text/css")
    web.file("/ok.png", b"png", "image/png")
    report = scova.check(web.url("/"))
    assert [(it.url, it.referrers) for it in report.broken] == [
        (web.url("/a#no"), (web.url("/b"),)),
        (web.url("/gone.png"), (web.url("/s.css"),)),
        (web.url("/missing"), (web.url("/a"), web.url("/b"))),
    ]
    assert web.fetched == ["/", "/a", "/b", "/gone.png", "/missing", "/ok.png", "/s.css"]


def test_redirects_are_followed_with_their_fragments(web):
    web.article("/", "old#here", "old#away", "pinned#away", "dead", "ping", "busy", "error")
    web.page("/new", '<p id="here">')
    web.redirect("/old", "/new")
    web.redirect("/pinned", "/new#here")
    web.redirect("/dead", "/nothing")
    web.redirect("/ping", "/pong")
    web.redirect("/pong", "/ping")
    web.script("/busy", Reply(503), Reply(body="<p>up again"))
    web.fail("/error", 500)
    assert reasons(scova.check(web.url("/")).broken, web.origin) == {
        "/dead": "redirects to /nothing: not found (HTTP 404)",
        "/error": "HTTP 500",
        "/old#away": "the page has no such anchor",
        "/ping": "a redirect loop, or more than 10 redirects",
    }


def test_what_we_may_not_ask_for_is_unchecked(web):
    web.file("/robots.txt", "User-agent: *\nDisallow: /*banned")
    web.article("/docs/", "banned", "/banned", "/skipped", "staff", "/logout")
    web.fail("/docs/staff", 401)
    report = scova.check(web.url("/docs/"), exclude=["skipped"], cookie="session=1")
    assert not report.broken
    assert set(reasons(report.unchecked, web.origin)) == {
        "/docs/banned",
        "/banned",
        "/skipped",
        "/docs/staff",
        "/logout",
    }
    assert web.fetched == ["/docs/", "/docs/staff"]


def test_outside_the_start_folder_a_target_is_tested_but_not_crawled(web):
    web.article("/docs/", "/about#team", "/about#nobody", "/gone", "file:///nothing.html")
    web.page("/about", '<p id="team">' + links("/its-own-fault"))
    report = scova.check(web.url("/docs/"))
    assert list(reasons(report.broken, web.origin)) == ["file:///nothing.html", "/about#nobody", "/gone"]
    assert web.fetched == ["/about", "/docs/", "/gone"]


def test_a_sitemap_brings_in_pages_that_nothing_links_to(web):
    entries = "".join(f"<url><loc>{web.url(path)}</loc></url>" for path in ("/orphan", "/stale"))
    web.file("/sitemap.xml", f"<urlset>{entries}</urlset>", "application/xml")
    web.article("/")
    web.article("/orphan", "gone")
    report = scova.check(web.url("/"))
    assert [it.referrers for it in report.broken] == [(web.url("/orphan"),), (web.url("/sitemap.xml"),)]


def test_what_lies_past_a_limit_is_not_passed_as_sound(web):
    web.star("/a", "/b", "/c")
    report = scova.check(web.url("/"), max_pages=2)
    assert (report.pages, len(report.unchecked)) == (2, 2)


def test_other_hosts_are_counted_and_asked_only_on_request(web, site):
    with Server() as other:
        other.page("/fine", links("/its-own-fault"))
        web.article("/", other.url("/fine"), other.url("/gone"), "away")
        web.redirect("/away", other.url("/moved"))
        site.page("/index.html", links(other.url("/gone")))
        report = scova.check(web.url("/"), login="user:secret")
        assert (report.broken, report.external, scova.check(site.root).external, other.paths) == ((), 3, 1, [])

        report = scova.check(web.url("/"), external=True, login="user:secret")
        assert {it.url for it in report.broken} == {other.url("/gone"), web.url("/away")}
        assert sorted(other.paths) == ["/fine", "/gone", "/moved", "/robots.txt"]
        assert not any(request.headers["Authorization"] for request in other.requests)
        assert [it.url for it in scova.check(site.root, external=True).broken] == [other.url("/gone")]


def test_a_start_page_that_fails_is_an_error(web):
    with pytest.raises(scova.SourceError, match="HTTP 404"):
        scova.check(web.url("/"))


PUBLIC = "93.184.216.34"
NAMES = {"www.test": PUBLIC, "partner.test": PUBLIC, "intranet.test": "10.0.0.5"}


def pretend_network(server, dialled):
    """Names come from NAMES, and whatever address is dialled, the test's own server answers."""

    class Resolver(AbstractResolver):
        async def resolve(self, host, port=0, family=socket.AF_INET):
            if host not in NAMES:
                raise socket.gaierror(socket.EAI_NONAME, "unknown")
            return [
                {"hostname": host, "host": NAMES[host], "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
            ]

        async def close(self):
            pass

    class Connector(aiohttp.TCPConnector):
        async def _wrap_create_connection(self, *arguments, addr_infos, **options):
            dialled.update(info[4][0] for info in addr_infos)
            own = [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", server.port))]
            return await super()._wrap_create_connection(*arguments, addr_infos=own, **options)

    def own_socket(address):
        """Should aiohttp stop calling the method above, still nothing leaves this machine."""
        assert address[4] == ("127.0.0.1", server.port)
        return socket.socket(*address[:3])

    return Network(Resolver, partial(Connector, socket_factory=own_socket))


@pytest.mark.parametrize("from_folder", [False, True])
def test_a_public_site_cannot_send_the_check_to_a_private_address(web, site, from_folder):
    private = ["http://intranet.test/x", "http://10.0.0.5/x", "http://[::1]/x", "http://2130706433/x"]
    html = links(*private, "http://partner.test/in", "http://partner.test/gone", "http://unknown.test/")
    web.page("/", html)
    site.page("/index.html", html)
    web.redirect("/in", web.url("/x"))
    dialled = set()
    start, settings = (site.root, {"base_url": "http://www.test/"}) if from_folder else ("http://www.test/", {})
    report = scova.check(start, external=True, proxy="none", network=pretend_network(web, dialled), **settings)
    assert dialled == {PUBLIC}
    assert "/x" not in web.paths
    assert ["private address" in it.reason for it in report.unchecked] == [True] * 5
    assert [it.url for it in report.broken] == ["http://partner.test/gone", "http://unknown.test/"]
