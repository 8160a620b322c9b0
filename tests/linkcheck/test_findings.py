"""Does the check raise no false alarm, miss nothing that a page loads, and say where each link is?"""

import csv
import json
import random

import pytest
from support.http import Reply, Server, links
from support.served import Served
from support.site import BASE_URL, run_scova

import scova
from scova.sources.web.http import client


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setattr(client, "BACK_OFF_SECONDS", (0.001,) * len(client.BACK_OFF_SECONDS))
    with Server() as server:
        yield server


def paths(findings, top=BASE_URL):
    return [it.url.removeprefix(top) for it in findings]


def test_clean_urls_of_a_folder(site):
    site.page("/index.html", links("/fees", "fees#sum", "fees#no", "news", "fees/", "gone"))
    for path in ("/fees.html", "/news.html", "/news/one.html"):
        site.page(path, '<p id="sum">')
    assert paths(scova.check(site.root, base_url=BASE_URL).broken) == ["fees#no", "fees/", "gone"]


def test_what_loads_lazily(site):
    site.page(
        "/index.html",
        """<img data-src="1.png" data-srcset="2.png 2x, 3.png 3x"><iframe data-lazy-src="/4"></iframe>
        <div data-bg="5.jpg"></div><p data-background-image="url('6.jpg')"><noscript><img src="7.png"></noscript>
        <img data-src="a-{width}.png" data-lazy="true"><p data-bg="dark" data-background="rgba(0,0,0,.5)">""",
    )
    broken = scova.check(site.root, base_url=BASE_URL).broken
    assert paths(broken) == ["1.png", "2.png", "3.png", "4", "5.jpg", "6.jpg", "7.png"]
    assert [it.lines[BASE_URL + "index.html"] for it in broken] == [(1,)] * 4 + [(2,)] * 3


def test_bot_challenges_are_unchecked(web):
    challenges = {
        "a": Reply(403, headers={"cf-mitigated": "challenge"}),
        "b": Reply(503, headers={"cf-mitigated": "challenge"}),
        "c": Reply(202, "<p>wait", headers={"x-amzn-waf-action": "challenge"}),
        "d": Reply(405, headers={"x-amzn-waf-action": "captcha"}),
        "e": Reply(999),
    }
    with Server() as other:
        for server in (web, other):
            for name, reply in challenges.items():
                server.script(f"/{name}", reply)
        web.script("/closed", Reply(403, headers={"cf-ray": "1"}))
        outside = [other.url(f"/{name}") for name in challenges]
        web.page("/", links(*challenges, *outside, "closed"))
        report = scova.check(web.url("/"), external=True)
    assert paths(report.broken, web.url("/")) == ["closed"]
    assert set(paths(report.unchecked, web.url("/"))) == {*challenges, *outside}


def test_an_error_page_with_status_200(web):
    error = "<title>Sorry</title><p>We could not find that page. <a href='more/'>More</a>"
    web.page("/docs/", links("real", "gone", "/elsewhere", "/about") + '<img src="lost.png">')
    for path in ("/docs/real", "/about"):
        web.page(path, "<p>Green tea is steamed, and then it is rolled and dried.")
    web.fallback = lambda request: Reply(200, error)
    report = scova.check(web.url("/docs/"))
    assert (paths(report.broken, web.url("/")), report.pages) == (["docs/gone", "docs/lost.png", "elsewhere"], 2)


def test_permanent_redirects_are_listed_apart_in_every_output(web, tmp_path):
    web.page("/", "<p>\n" + links("old", "now") + "\n" + links("./old#top"))
    web.page("/new", "<p>new")
    web.redirect("/old", "/older", 301)
    web.redirect("/older", "/new", 308)
    web.redirect("/now", "/new", 302)
    home, old, new = web.url("/"), web.url("/old"), web.url("/new")
    done = run_scova("check", home, "--html", tmp_path / "report.html")
    assert (done.returncode, done.stdout.splitlines()[:2]) == (
        0,
        [f"moved {old}: now at {new}", f"  from {home}, lines 2, 3"],
    )
    assert "lines 2, 3" in (tmp_path / "report.html").read_text()
    assert json.loads(run_scova("check", home, "--json").stdout)["moved"] == [
        {"url": old, "reason": f"now at {new}", "referrers": [home], "lines": {home: [2, 3]}, "location": new}
    ]
    rows = list(csv.reader(run_scova("check", home, "--csv").stdout.splitlines()))
    assert rows[1:] == [["moved", old, f"now at {new}", home, "2+3"]]
    scova.Index(tmp_path / "index").crawl(home)
    with Served(tmp_path / "index") as server:
        source = scova.Index(tmp_path / "index").status().sources[0].id
        server.submit("links", source=source)
        server.wait_for_jobs()
        assert "line 2, 3" in server.console("links").text
        assert ",moved,2 3" in server.console("links.csv", source=source).text


WRITTEN = [
    '<a href="{}">x</a>',
    "<A class=x HREF={}>x</A>",
    "<img alt='a > b' src='{}'>",
    '<img srcset="index.html 1x, {} 2x">',
    '<script src="{}"></script>',
    "<style>p {{ background: url({}) }}</style>",
    '<p style="background: url(&quot;{}&quot;)">',
]
MENTIONED = ['<!-- <a href="{}"> -->', "<script>x = '<a href=\"{}\">'</script>", '<p>href="{}"', '<p title="{}">']


def test_lines_are_those_that_the_links_were_written_on(site):
    chooser, expected = random.Random(5), {}
    for number in range(60):
        lines = []
        for line in range(1, chooser.choice([3, 6, 60])):
            name = chooser.choice(["a.png", "aa.png", "b?x=1", "tè.png"])
            form = chooser.choice(WRITTEN + MENTIONED)
            lines.append(form.format(name))
            if form in WRITTEN:
                url = BASE_URL + name.replace("è", "%C3%A8")
                expected.setdefault(url, {}).setdefault(f"{BASE_URL}{number}.html", []).append(line)
        text = '<meta charset="windows-1252">' + chooser.choice(["\n", "\r\n"]).join(lines)
        (site.root / f"{number}.html").write_bytes(text.encode("cp1252"))
    site.page(
        "/index.html", '<meta http-equiv="refresh" content="9; url=c">\n<a\nhref="d?a&amp;b">\n<a href="0.html#e">'
    )
    site.page("/s.css", "/* url(f) */\np { background: url(f) }")
    for url, line in {"c": 1, "d?a&b": 3, "0.html#e": 4}.items():
        expected[BASE_URL + url] = {BASE_URL + "index.html": [line]}
    expected[BASE_URL + "f"] = {BASE_URL + "s.css": [2]}
    assert {it["url"]: it["lines"] for it in scova.check(site.root, base_url=BASE_URL).to_json()["broken"]} == expected
