"""A symbolic link does not show what a private source closes."""

import pytest
from support.visitor import urls, visitors_view, write_files

import scova
from scova.sources.settings.saving import save_source

FILES = {
    "menu.html": "<title>Menu</title><p>tea for all",
    "staff/rota.html": "<title>Rota</title><p>tea duty",
    "staff/hr/pay.html": "<title>Pay</title><p>tea xylophonist",
    "staff/hr/tea-bonuses.zip": "PK",
}
LINKS = {
    "people": "staff/hr",
    "all": "staff",
    "salaries é.html": "staff/hr/pay.html",
    "tea-extra.zip": "staff/hr/tea-bonuses.zip",
    "tea-again.zip": "tea-extra.zip",
}


@pytest.fixture
def index(tmp_path):
    return scova.Index(tmp_path / "index")


@pytest.fixture
def share(tmp_path):
    share = write_files(tmp_path / "share", FILES)
    for link, target in LINKS.items():
        (share / link).symlink_to(target)
    return share


def shown(index, query="tea"):
    return [url.partition("/share/")[2] for url in urls(visitors_view(index), query)]


@pytest.mark.parametrize("base_url", [None, "https://example.org/share/"])
@pytest.mark.parametrize("exclude", [[], ["/staff/hr/"]])
def test_links_into_a_private_subfolder_are_closed_once_that_is_saved(index, share, exclude, base_url):
    index.crawl(share, exclude=exclude, base_url=base_url)
    assert {"people/tea-bonuses.zip", "all/hr/tea-bonuses.zip", "tea-again.zip"} <= set(shown(index))
    save_source(index.folder, share / "staff/hr", {"private": True})
    assert shown(index) == ["menu.html", "staff/rota.html"]
    assert shown(index, "xylophonist") == shown(index, "salaries") == []
    index.crawl()
    index.reindex()
    assert shown(index) == ["menu.html", "staff/rota.html"]


def test_a_link_that_is_replaced_by_a_file_is_open_again(index, share):
    index.crawl(share / "staff/hr", private=True)
    index.crawl(share)
    (share / "tea-extra.zip").unlink()
    write_files(share, {"tea-extra.zip": "PK"})
    index.crawl(share)
    assert shown(index) == ["menu.html", "staff/rota.html", "tea-again.zip", "tea-extra.zip"]


def test_a_link_that_vanishes_in_an_outage_stays_closed(index, share, tmp_path):
    index.crawl(share / "staff/hr", private=True)
    index.crawl(share)
    share.rename(tmp_path / "unmounted")
    share.mkdir()
    with pytest.raises(scova.CrawlError, match="outage"):
        index.crawl(share)
    assert shown(index) == ["menu.html", "staff/rota.html"]
