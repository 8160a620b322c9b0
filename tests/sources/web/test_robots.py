"""Are robots.txt, robots meta tags and X-Robots-Tag obeyed?"""

import pytest
from multidict import CIMultiDict, CIMultiDictProxy

from scova.errors import SourceError
from scova.pages.directives import robot_name_of
from scova.sources.outcomes import Response
from scova.sources.web.http.lines import text_lines
from scova.sources.web.http.robots import MAX_ROBOTS_BYTES, header_directives, robots_policy


def allows(text, path, status=200):
    answer = Response("http://a.test/robots.txt", status, CIMultiDictProxy(CIMultiDict()), "text/plain", text.encode())
    return robots_policy(answer, "scova").refusal("http://a.test" + path) is None


@pytest.mark.parametrize(
    ("text", "allowed", "banned"),
    [
        ("\ufeffUser-agent: *\nDisallow: /x", "/a", "/x"),
        ("USER-AGENT : *  \r\n\r\n  disallow:/x # why\r\n", "/a", "/x/y"),
        ("Our rules\rUser-agent: *\rDisallow: /x\r", "/X", "/x"),
        ("User-agent: *\nDisallow: /\nUser-agent: Scova\nDisallow: /*.tar.gz$", "/x/a.tar.gz.txt", "/x/a.tar.gz"),
        ("User-agent: scova/2.0\nDisallow: /x\nUser-agent: *\nDisallow: /a", "/a", "/x"),
        ("User-agent: Sco\nUser-agent: Scovabot\nDisallow: /a\nUser-agent: *\nDisallow: /x", "/a", "/x"),
        ("User-agent: scova\nAllow: /x/a\nUser-agent: b\nDisallow: /\nUser-agent: SCOVA\nDisallow: /x", "/x/a", "/x/b"),
        ("User-agent: *\nDisallow: /\nAllow: /a\nDisallow: /a", "/a", "/b"),
        ("User-agent: *\nDisallow: /città\nDisallow: /*?print", "/citta", "/citt%C3%A0"),
        ("User-agent: *\nDisallow: /%7Eanna", "/anna", "/~anna"),
    ],
)
def test_rules(text, allowed, banned):
    assert allows(text, allowed)
    assert not allows(text, banned)


@pytest.mark.parametrize(("status", "is_allowed"), [(404, True), (403, True), (429, False), (500, False), (503, False)])
def test_missing_file_allows_and_failing_one_bans(status, is_allowed):
    assert allows("", "/a", status) is is_allowed


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["index, follow", "NoIndex"], {"noindex"}),
        (["none"], {"noindex", "nofollow"}),
        (["otherbot: noindex, nofollow", "Scova: nosnippet"], {"nosnippet"}),
        (
            ["unavailable_after: Sunday, 01-Sep-2040 15:00:00 PST, nofollow"],
            {"nofollow", "unavailable_after:2230153200"},
        ),
        (["max-image-preview: none, max-snippet: 0"], {"nosnippet"}),
    ],
)
def test_header_directives(values, expected):
    assert header_directives(values, "scova") == expected


def test_robot_name_of():
    assert robot_name_of("Mozilla/5.0 (compatible; Campus-Search/2)") == "campus-search"


def test_meta_tags_and_headers_where_the_stricter_wins(web):
    def meta(content):
        return f'<meta name="ROBOTS" content="{content}">'

    web.redirect("/robots.txt", "/rules.txt")
    web.file("/rules.txt", "User-agent: *\nDisallow: /banned\n" + "# padding\n" * (MAX_ROBOTS_BYTES // 5))
    web.article("/", "noindex", "none", "nofollow", "quiet", "hushed", "headed", "banned", "file.zip")
    web.article("/noindex", "reached", head=meta("noindex"), headers={"X-Robots-Tag": "all"})
    web.article("/none", "hidden1", head=meta("none"))
    web.article("/nofollow", "hidden2", head=meta("index, nofollow"))
    web.article("/quiet", head=meta("nosnippet"), text="whisper")
    web.article("/hushed", headers={"X-Robots-Tag": "nosnippet"}, text="whisper")
    web.article(
        "/headed", "hidden3", head=meta("all"), headers=[("X-Robots-Tag", it) for it in ("nofollow", "noindex")]
    )
    web.file("/file.zip", b"PK", "application/zip", {"X-Robots-Tag": "noindex"})
    web.article("/reached")

    for _ in range(2):
        web.crawl()
        assert web.indexed == ["/", "/hushed", "/nofollow", "/quiet", "/reached"]
        assert not any("hidden" in path or "banned" in path for path in web.paths)
        assert [hit.snippet for hit in web.index.search("whisper").hits] == ["", ""]
        assert web.log == {"/banned": "robots"} | dict.fromkeys(
            ("/noindex", "/none", "/headed", "/file.zip"), "noindex"
        )


def test_nothing_is_fetched_or_lost_while_robots_txt_fails(web):
    web.star("/a")
    web.crawl()
    for handler, cause, seconds in [
        (lambda: web.fail("/robots.txt", 503), "503", 30),
        (lambda: web.route("/robots.txt", web.hang), "long", 0.2),
    ]:
        handler()
        with pytest.raises(SourceError, match=f"robots.txt.*{cause}"):
            web.crawl(timeout_seconds=seconds)
        assert set(web.paths) == {"/robots.txt"}
        assert web.indexed == ["/", "/a"]


def test_a_file_saved_in_a_legacy_encoding_bans_the_same_paths():
    text = "# Cartelle che non è necessario visitare\nUser-agent: *\nDisallow: /città\nDisallow: /università"
    assert text_lines(text.encode("cp1252")) == text_lines(text.encode("utf-16")) == text.splitlines()
