"""Does the check of a folder find what a browser would fail to open, and only that?"""

import csv
import json
import random
from urllib.parse import unquote, urldefrag, urljoin

import pytest
import turbohtml
from support.site import BASE_URL, run_scova

import scova


def broken(site, **settings):
    """Each broken target's referrers, without the base URL."""
    report = scova.check(site.root, **{"base_url": BASE_URL} | settings)
    return {it.url.removeprefix(BASE_URL): [url.removeprefix(BASE_URL) for url in it.referrers] for it in report.broken}


def test_every_kind_of_reference_is_checked(site):
    site.page(
        "/index.html",
        """<link rel="stylesheet" href="1"><link rel="preconnect" href="no"><script src="2">x = "<a href=no>"</script>
        <style>/* url(no) */ @import "3"; p { background: URL( '4' ); content: "url(no)"; fill: url(#no) }</style>
        <meta http-equiv="refresh" content="60; url=5"><a href=" 6 ">a</a><img src="7" srcset="8 2x, 9,a 3x,10">
        <video poster="11"><source src="12"><track src="13"></video><iframe src="14"></iframe>
        <object data="15"></object><map><area href="16"></map><p style="background: url(17)">
        <svg><use xlink:href="18#x"/></svg><!-- <a href=no> -->
        <noscript><img src="19"></noscript><a href="mailto:a@b">m</a><a href="javascript:no()">j</a><a href="">s</a>
        <img src="data:image/png;base64,AA" srcset="data:image/png;base64,AA 2x"><a href="http://[bad">b</a>""",
    )
    site.page("/css/site.css", "@font-face { src: url(../20?#iefix) }")
    expected = {str(number): ["index.html"] for number in (*range(1, 9), "9,a", *range(10, 20), "http://[bad")}
    assert broken(site) == expected | {"20?": ["css/site.css"]}


def test_fragments_are_found_as_a_browser_finds_them(site):
    site.page("/guide/index.html", '<h2 id="città"></h2><a name="old"></a><p id="a b"><p id="x%20y"><p id="<i>&amp;">')
    site.page("/guide/forms.html", '<input name="field"><template><p id="unused"></template>')
    site.page("/notes.pdf", b"")
    good = ["città", "citt%C3%A0", "old", "a b", "a%20b", "x%20y", "%3Ci%3E&amp;", "", "TOP", "old:~:text=x", "!/route"]
    hrefs = [f"guide/#{name}" for name in [*good, "Old"]] + ["guide?x=1#old", "notes.pdf#page=2", "#nowhere"]
    hrefs += ["guide/forms.html#field", "guide/forms.html#unused", "gone.html#one", "gone.html#two"]
    site.page("/index.html", "".join(f'<a href="{href}">x</a>' for href in hrefs))
    missing = ["gone.html", "guide/#Old", "guide/forms.html#field", "guide/forms.html#unused", "index.html#nowhere"]
    assert list(broken(site)) == missing


def test_a_base_url_makes_the_folder_a_server(site):
    site.page("/a b/é.html", '<base href="/docs/"><a href="a b/é.html">ok</a><a href="files/">x</a><a href="/up">y</a>')
    site.page("/files/data.zip", b"")
    site.page("/disk.html", f'<a href="{(site.root / "disk.html").as_uri()}">x</a>')
    report = scova.check(site.root, base_url=BASE_URL + "docs/")
    assert [it.reason for it in report.broken] == [
        "a file: address, which a visitor's browser will not open",
        "not found (a folder with no index page)",
    ]
    assert report.external == 1


def test_a_file_outside_the_folder_is_tested_but_not_crawled(site, tmp_path):
    (tmp_path / "outside.html").write_text('<p id="here"><a href="its-own-fault.html">x</a>')
    hrefs = ["../outside.html#here", "../outside.html#away", "../gone.html", "../", "/index.html"]
    site.page("/index.html", "".join(f'<a href="{href}">x</a>' for href in hrefs))
    report = scova.check(site.root)
    assert {it.url.removeprefix(tmp_path.as_uri()): it.reason for it in report.broken} == {
        "/gone.html": "not found (no such file)",
        "/outside.html#away": "the page has no such anchor",
        "file:///index.html": "not found (no such file); a link that starts with / needs --base-url",
    }
    assert report.pages == 1


def test_an_escaped_slash_does_not_lead_out_of_a_served_folder(site, tmp_path):
    (tmp_path / "outside.html").write_text("<p>tea")
    site.page("/index.html", '<a href="..%2Foutside.html">out</a>')
    report = scova.check(site.root, base_url="https://site.test/")
    assert [finding.url for finding in report.broken] == ["https://site.test/..%2Foutside.html"]


def test_what_is_excluded_is_unchecked(site):
    site.page("/index.html", '<a href="api/generated.html">x</a>')
    site.page("/api/index.html", '<a href="missing.html">x</a>')
    report = scova.check(site.root, base_url=BASE_URL, exclude=["/api/"])
    assert (report.broken, [it.url for it in report.unchecked]) == ((), [BASE_URL + "api/generated.html"])


def test_a_folder_with_no_pages_is_not_passed_as_sound(site):
    with pytest.raises(scova.SourceError, match="no HTML pages"):
        scova.check(site.root)


def test_random_sites_agree_with_opening_each_link_in_turn(site):
    chance = random.Random(5)
    names = [f"{folder}{number}.html" for folder in ("", "a/", "a/b/") for number in range(200)]
    anchors = {name: chance.sample(["x", "y", "é", "z"], 2) for name in names if chance.random() < 0.9}
    expected = {}
    for name, ids in anchors.items():
        hrefs = [
            chance.choice(["", "../", "/", "b/", "/a/"]) + f"{chance.randrange(200)}.html"
            if chance.random() < 0.8
            else ""
            for _ in range(8)
        ]
        hrefs = [href + chance.choice(["", "#x", "#y", "#%C3%A9"]) for href in hrefs]
        site.page(name, "".join([*(f'<p id="{it}">' for it in ids), *(f'<a href="{it}">x</a>' for it in hrefs)]))
        for href in hrefs:
            page, fragment = urldefrag(urljoin(BASE_URL + name, href).removeprefix(BASE_URL))
            if page not in anchors or (fragment and unquote(fragment) not in anchors[page]):
                expected.setdefault(f"{page}#{fragment}" if page in anchors else page, set()).add(name)
    assert broken(site) == {url: sorted(pages) for url, pages in expected.items()}


def test_each_output_names_the_target_once_and_keeps_its_text_inert(site, tmp_path):
    hostile = "http://[<script>\x1b[2J"
    for name in ("/a.html", "/b.html"):
        site.page(name, f'<a href="gone.html">x</a><a href="gone.html#y">x</a><a href="{hostile}">x</a>')

    def run(*options):
        done = run_scova("check", site.root, "--base-url", BASE_URL, *options, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (1, "")
        assert "\x1b" not in done.stdout
        return done.stdout

    referrers = [BASE_URL + "a.html", BASE_URL + "b.html"]
    finding = {"url": BASE_URL + "gone.html", "reason": "not found (no such file)", "referrers": referrers}
    assert json.loads(run("--json"))["broken"][1:] == [finding | {"lines": {page: [1] for page in referrers}}]
    rows = list(csv.DictReader(run("--csv").splitlines()))
    assert rows[1:] == [finding | {"status": "broken", "referrers": " ".join(referrers), "lines": "1 1"}]
    assert run("--html", "report.html").count("gone.html") == 1
    page = turbohtml.parse((tmp_path / "report.html").read_bytes())
    assert not page.select("script")
    assert [link.text for link in page.select("tr:last-child a")] == [finding["url"], *referrers]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.html", "site"]


def test_exit_codes(site):
    site.page("/index.html", '<a href="index.html">x</a>')
    assert run_scova("check", site.root).returncode == 0
    assert run_scova("check", site.root / "missing").returncode == 1
    assert run_scova("check", site.root, "--json", "--csv").returncode == 2
