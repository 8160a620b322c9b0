"""What can a visitor, another site or a crawled page not do?"""

import ipaddress
import os
from itertools import product
from urllib.parse import urlsplit

import pytest
from support.documents import pdf
from support.served import Served

import scova
from scova.server.http.guard import RateLimit, client_of


def test_a_private_source_leaves_no_trace(server, world):
    assert server.search("xylophonist", server.bearer)["total"] == 1
    assert server.search("xylohponist", server.bearer)["corrected"] == "xylophonist"
    for query in (
        "xylophonist",
        "xylo*",
        "p:xylophonist",
        "in:all xylophonist",
        f"source:{world.private_id}",
        "pay.html",
    ):
        assert "intranet" not in str(server.search(query)["hits"])
    asked = [{}, {"typing": 1}, {"exact": 1}, {"sources": world.private_id}]
    for typed, parameters in product(["xylophonis", "xylohponist"], asked):
        answer = server.search(typed, **parameters)
        assert (answer["total"], answer["suggestion"], answer["corrected"]) == (0, None, None)
    assert server.get("/api/complete", q="xyloph").json["completions"] == []
    assert server.get("/opensearch/suggestions", q="xyloph").json[1] == []
    public, everything = (server.search("kettle", headers, facets=1) for headers in (None, server.bearer))
    assert public["total"] == everything["total"] - 1
    assert world.private_id not in public["facets"]["source"] and "de" not in public["facets"]["language"]
    assert "intranet" not in server.get("/", server.bearer, q="kettle").text
    assert server.get(f"/open/{world.private_id}/pay.html").status == 404


def test_a_crawled_origin_reads_only_its_own_source(server, world):
    own = {"Origin": world.shop.origin}
    reply = server.get("/api/search", own, q="kettle", limit=100)
    assert reply.headers["Access-Control-Allow-Origin"] == world.shop.origin and reply.headers["Vary"] == "Origin"
    assert {urlsplit(hit["url"]).port for hit in reply.json["hits"]} == {world.shop.port}
    assert server.search("samovar", own, source=world.local_id)["total"] == 0
    assert server.get("/api/complete", own, q="samov").json["completions"] == []
    assert server.get("/api/browse", own, url="ftp://files.test/pub/").status == 404
    assert "Access-Control-Allow-Origin" not in server.get("/", own, q="samovar").headers


@pytest.mark.parametrize("origin", ["https://stranger.test", "null", "https://intranet.test", "http://friend.test"])
def test_other_origins_are_refused(server, origin):
    reply = server.get("/api/search", {"Origin": origin}, q="kettle")
    assert reply.status == 403 and list(reply.json) == ["error"] and f"--allow-origin {origin}" in reply.json["error"]


def test_a_listed_origin_reads_all_public_sources(server):
    assert server.search("kettle", {"Origin": "https://friend.test"})["total"] == server.search("kettle")["total"]


@pytest.mark.parametrize("host", ["stranger.test", "127.0.0.1.stranger.test", "stranger.test@localhost", "localhost/x"])
def test_a_foreign_host_header_is_refused(server, host):
    cookie, _ = server.sign_in()
    for path in ("/", "/api/search?q=tea", "/console/", "/console/login"):
        assert server.get(path, cookie | {"Host": host}).status == 403
    assert server.get("/console/sources", cookie | {"Host": "localhost:9000"}).status == 200


def test_the_admins_addresses_need_the_secret(server):
    stranger = {"X-Forwarded-For": "192.0.2.10"}
    for method, path in (("POST", "/api/select"), ("POST", "/api/scheme"), ("GET", "/metrics")):
        for headers in ({}, {"Authorization": "Bearer wrong"} | stranger, server.sign_in()[0]):
            assert server.request(method, path, headers).status == 401
    for page in ("", "sources", "log.csv", "queries.csv", "inspector", "workbench"):
        assert server.get(f"/console/{page}", {"Cookie": "scova-0=made-up"}).headers["Location"].startswith("login")
    assert os.name != "posix" or (server.index / "console-secret").stat().st_mode & 0o077 == 0


def test_forged_forms_are_refused(server):
    cookie, token = server.sign_in()

    def post(headers, **fields):
        return server.post_form("/console/stop", cookie | headers, **fields).status

    assert post({"Origin": server.url[:-1]}, token=token) == 303
    assert post({}) == post({}, token="è") == post({}, token=server.sign_in()[1]) == 403
    assert post({"Origin": "https://stranger.test"}, token=token) == 403
    assert post({"Sec-Fetch-Site": "same-site"}, token=token) == 403
    assert server.post_form("/console/login", {"Origin": "https://stranger.test"}, secret=server.secret).status == 403


def test_signing_out_ends_the_session_on_the_server(server):
    cookie, token = server.sign_in()
    server.post_form("/console/logout", cookie, token=token)
    assert server.get("/console/", cookie).status == 303


def test_guessing_the_secret_is_slowed_down(server):
    guesser = {"X-Forwarded-For": "192.0.2.20"}
    replies = [server.post_form("/console/login", guesser, secret="wrong") for _ in range(14)]
    assert replies[0].status == 403 and replies[-1].status == 429
    assert server.post_form("/console/login", guesser, secret=server.secret).status == 429


def test_one_busy_visitor_is_limited_and_others_are_not(server):
    replies = [server.get("/api/openapi.json", {"X-Forwarded-For": "192.0.2.30"}) for _ in range(30)]
    assert all(reply.status == 200 for reply in replies[:10])
    assert next(reply for reply in replies if reply.status == 429).headers["Retry-After"] == "1"
    assert server.get("/api/openapi.json", {"X-Forwarded-For": "192.0.2.31"}).status == 200


def test_tokens_come_back_with_time():
    now = [0.0]
    limit = RateLimit(per_second=2, burst=3, clock=lambda: now[0])
    assert [limit.wait_seconds("a") for _ in range(4)] == [0, 0, 0, 0.5]
    now[0] = 1000
    assert [limit.wait_seconds("a") for _ in range(4)] == [0, 0, 0, 0.5]


def test_only_a_trusted_proxy_can_name_the_client():
    proxies = (ipaddress.ip_network("10.0.0.0/8"),)
    visitor = client_of("192.0.2.1", "", proxies)
    assert client_of("192.0.2.1", "127.0.0.1", proxies) == visitor
    assert client_of("127.0.0.1", "192.0.2.9, 192.0.2.1, 10.1.1.1", proxies) == visitor
    assert client_of("::ffff:192.0.2.1", "", proxies) == visitor != client_of("192.0.2.2", "", proxies)
    assert client_of("2001:db8::1", "", ()) == client_of("2001:db8::2", "", ())
    assert client_of("::1", "", ()) is None
    assert client_of("127.0.0.1", "192.0.2.1:50123", ()) == visitor
    assert client_of("127.0.0.1", "[2001:db8::1]:50123", ()) == client_of("2001:db8::2", "", ())


def test_no_local_path_is_shown(server, world):
    texts = [server.get(path, q="samovar OR kettle OR tea", facets=1, limit=100).text for path in ("/", "/api/search")]
    for text in [*texts, server.get("/").text]:
        assert "hush-hush" not in text and str(world.root) not in text and "file:" not in text
    assert server.search("url:hush-hush")["total"] == server.search("path:hush-hush")["total"] == 0


def test_local_hits_open_sandboxed_and_nothing_else_does(server, world):
    hit = server.search("samovar perché")["hits"][0]
    reply = server.get(hit["url"].removeprefix(server.url[:-1]))
    assert "perché" in reply.body.decode(reply.headers.get_content_charset())
    assert reply.headers["Content-Security-Policy"].startswith("sandbox")
    for path in ("draft.html", "samovar.zip", "../private/pay.html", "%2e%2e/private/pay.html", "..%2Flisting.txt"):
        assert server.get(f"/open/{world.local_id}/{path}").status == 404


def test_a_document_is_served_from_disk_only_as_it_was_indexed(server, world):
    target = server.search("urn cleaning")["hits"][0]["url"].removeprefix(server.url[:-1])
    file = world.root / "hush-hush" / "care.pdf"
    assert server.get(target).body == file.read_bytes()
    file.write_bytes(b"%PDF-1.4 never indexed")
    assert "urn cleaning" in server.get(target).text


@pytest.mark.parametrize(
    ("typed", "written"), [('a" autofocus', "a&#34; autofocus"), ("&lt", "&amp;lt"), ("<b", "&lt;b")]
)
def test_each_mark_is_escaped_even_when_it_is_the_only_one(server, typed, written):
    assert f'name="q" value="{written}"' in server.get("/", q=typed, count=0).text


def test_crawled_and_typed_text_stays_text(server, world):
    pages = [
        server.get("/", q="trickster"),
        server.get("/", q="onerror"),
        server.get("/", q=f'">{world.hostile}', type=world.hostile),
        server.get("/", q=f"size:{world.hostile} size:>lots"),
        server.get("/browse", url="ftp://files.test/pub/"),
        server.console("inspector", page=world.shop.url("/hostile")),
        server.submit("workbench?tool=select", text="h2:contains(onerror)"),
    ]
    for page in pages:
        assert "onerror" in page.text and "<img src=x" not in page.text and '"><b>' not in page.text
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        assert "unsafe" not in page.headers["Content-Security-Policy"]


@pytest.mark.skipif(os.name != "posix", reason="making a symbolic link needs rights on Windows")
def test_a_document_swapped_for_a_link_out_of_its_folder_is_not_served(tmp_path):
    document, outside = tmp_path / "site" / "care.pdf", tmp_path / "outside.pdf"
    document.parent.mkdir()
    document.write_bytes(pdf([["urn cleaning"]]))
    with scova.Index(tmp_path / "index") as index:
        source = index.crawl(document.parent).sources[0].id
    with Served(tmp_path / "index") as server:
        assert server.get(f"/open/{source}/care.pdf").body == document.read_bytes()
        document.rename(outside)
        document.symlink_to(outside)
        assert not server.get(f"/open/{source}/care.pdf").body.startswith(b"%PDF")
