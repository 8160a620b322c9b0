"""Which pages are taken for empty shells, and what happens to them without a browser?"""

import pytest
from support.apps import SHELL, prose, serve_app

import scova
from scova.sources.web.rendering.shells import is_shell

SCRIPT = '<script src="app.js"></script>'
MENU = "<nav>" + "".join(f'<a href="/{number}">Part number {number}</a>' for number in range(300)) + "</nav>"


@pytest.mark.parametrize(
    "html",
    [
        SHELL,
        f'<div id="app">Loading…</div>{SCRIPT}',
        f"<div id=app>加载中</div>{SCRIPT}",
        f'<div id="swagger-ui"></div>{SCRIPT}',
        f'<redoc spec-url="api.json"></redoc>{SCRIPT}',
        f'<app-root><div class="spinner"><img src="wait.gif"></div></app-root>{SCRIPT}',
        '<course-list></course-list><script type="module">import "./list.js"</script>',
        f"<body>{SCRIPT}",
        f'{MENU}<div id="__next"></div><footer>{prose("us")}</footer>{SCRIPT}',
        f'<h1>Timetable</h1><div id="out"></div>{SCRIPT}',
        f"{MENU}<main></main>{SCRIPT}",
        f'<h1>Courses</h1>{prose("courses")}<div id="catalog-app"></div>{SCRIPT}',
        f'<div id="root"></div><script>{"let a = `<p>text</p>`;" * 5000}</script>',
    ],
    ids=lambda html: html[-70:],
)
def test_shell(html):
    assert is_shell(html.encode(), "utf-8")


@pytest.mark.parametrize(
    "html",
    [
        '<div id="root"></div>',
        '<div id="root"></div><script type="application/ld+json">{}</script>',
        f"<p>Closed today.</p>{SCRIPT}",
        f'<div id="app"><p>Closed today.</p></div>{SCRIPT}',
        f'{prose("tea") * 4}<div id="app"></div>{SCRIPT}',
        f'<h1>Tea</h1><div id="comments"></div>{SCRIPT}',
        f'<img src="photo.jpg">{SCRIPT}',
        f'{SCRIPT}<frameset><frame src="a.html"></frameset>',
        f'<h1>Search</h1><form><input name="q"></form><div id="results"></div>{SCRIPT}',
        '<meta http-equiv="Refresh" content="0; url=/new"><script>location.replace("/new")</script>',
        f'<div id="root"></div><noscript>{prose("tea") * 4}</noscript>{SCRIPT}',
    ],
    ids=lambda html: html[-70:],
)
def test_no_shell(html):
    assert not is_shell(html.encode(), "utf-8")


@pytest.fixture
def no_browser(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SCOVA_BROWSER", raising=False)


def test_site_that_needs_a_browser_fails_and_says_how_to_get_one(web, no_browser):
    serve_app(web, "#/", "tea")
    with pytest.raises(scova.CrawlError, match=r'made by JavaScript.*pip install "\.\[browser\]".*apt install'):
        web.crawl()
    assert "cannot be read without a browser" in web.index.status().sources[0].error
    assert web.find("enable") == []
    assert "made by JavaScript" in scova.check(web.url()).unchecked[0].reason

    assert not web.crawl(render="never").notes
    assert web.fetched == ["/"]


def test_one_shell_in_a_static_site_is_a_warning(web, no_browser):
    web.star("/a", "/b", "/app")
    web.page("/app", SHELL)
    for _ in range(2):
        assert [note.split(",")[0] for note in web.crawl().notes] == [f"{web.url('/app')} is made by JavaScript"]


def test_static_site_starts_no_browser_and_a_broken_one_is_named(web, monkeypatch, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f"#!/bin/sh\ntouch {tmp_path}/started; echo libnss3.so is missing >&2")
    browser.chmod(0o755)
    monkeypatch.setenv("SCOVA_BROWSER", str(browser))
    web.article("/", head=SCRIPT)
    web.crawl()
    assert not (tmp_path / "started").exists()
    with pytest.raises(scova.CrawlError, match=r"did not start: libnss3\.so is missing"):
        web.crawl(render="always")
    assert web.indexed == ["/"]
