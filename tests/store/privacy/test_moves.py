"""Patterns and pins follow a site that moves to https, or to or from www."""

import pytest
from support.http import Reply, Server, links
from support.visitor import names, write_files

import scova
from scova.store.lists.pins import add_pin
from scova.store.privacy.patterns import Patterns


@pytest.mark.parametrize(
    ("pattern", "landing", "follows"),
    [
        ("http://tea.test/drafts/", "https://tea.test/", True),
        ("http://tea.test/drafts/", "https://www.tea.test/", True),
        ("https://www.tea.test/dr*/", "https://tea.test/", True),
        ("http://tea.test:81/drafts/", "https://tea.test/", False),
        ("http://old.tea.test/drafts/", "https://tea.test/", False),
        ("http://tea.test/", "https://tea.test/", False),
    ],
)
def test_which_excludes_follow(pattern, landing, follows):
    patterns = Patterns(exclude=[pattern], start="http://tea.test/", landing=landing)
    assert patterns.excludes(landing + "drafts/plan") == follows


@pytest.mark.parametrize("setting", ["exclude", "include"])
def test_a_site_that_moves_to_another_origin_of_its_host(tmp_path, setting):
    index = scova.Index(tmp_path / "index")
    with Server() as old, Server() as new:
        for server in (old, new):
            server.page("/", "<p>home " + links("/menu", "/plan"))
            server.page("/menu", "<p>tea for all")
            server.page("/plan", "<p>tea in secret")
        index.crawl(old.url("/"), **{setting: old.url("/plan" if setting == "exclude" else "/menu")})
        add_pin(index.folder, "drinks", old.url("/menu"))
        old.routes.clear()
        old.fallback = lambda request: Reply(301, headers={"Location": new.url(request.target)})
        index.crawl()
        assert [hit.url for hit in index.search("tea").hits] == [new.url("/menu")]
        assert [(hit.url, hit.pinned) for hit in index.search("drinks").hits] == [(new.url("/menu"), True)]
    index.save(old.url("/"), exclude=old.url("/menu"))
    assert index.search("tea").total == 0


def test_a_folder_whose_base_url_moves_to_https(site):
    write_files(site.root, {"menu.html": "<p>tea for all", "plan.html": "<p>tea in secret"})
    site.crawl(base_url="http://site.test/", exclude="http://site.test/plan")
    add_pin(site.index.folder, "drinks", "http://site.test/menu.html")
    index = site.crawl(base_url="https://www.site.test/")
    assert names(index.snapshot(), "tea") == ["menu.html"]
    assert [hit.url for hit in index.search("drinks").hits] == ["https://www.site.test/menu.html"]
