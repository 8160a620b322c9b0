"""Does a search of a sports portal find only the pages that are about a player?"""

import pytest
from support.portal import STYLES, indexed, portal
from support.site import Site, paths

import scova


@pytest.fixture(scope="module", params=[3, 300])
def crawled(request, tmp_path_factory):
    site, pages = Site(tmp_path_factory.mktemp("portal")), portal(request.param, "classes")
    for path, (_, html) in pages.items():
        site.page(path, html)
    return site.crawl(), pages


@pytest.mark.parametrize("player", ["姚明", "莎娃"])
def test_only_pages_about_the_player_are_hits(crawled, player):
    index, pages = crawled
    about = {path for path, (name, _) in pages.items() if name == player}
    assert sum(player in html for _, html in pages.values()) > len(about) > 0
    assert set(paths(index.search(player, limit=300))) == about


def test_in_all_searches_the_chrome_too(crawled):
    index, pages = crawled
    assert index.search("姚明 in:all").total == len(pages)


def test_the_sites_name_in_titles_and_footers_makes_no_hit(crawled):
    assert crawled[0].search('"飞鹰体育"').total == 0


def test_snippets_hold_no_chrome(crawled):
    snippets = [hit.snippet for hit in crawled[0].search("姚明", limit=50).hits]
    assert snippets
    assert not any(word in snippet for snippet in snippets for word in ("彩票", "热点新闻", "版权所有", "莎娃", "┊"))


@pytest.mark.parametrize("paragraphs", [(1, 1), (1, 6)], ids=["briefs", "stories"])
@pytest.mark.parametrize("count", [3, 8, 100])
@pytest.mark.parametrize("style", STYLES)
def test_any_style_of_markup_keeps_the_story_and_nothing_else(style, count, paragraphs):
    pages = portal(count, style, paragraphs).values()
    for (player, html), page in zip(pages, indexed([html for _, html in pages]), strict=True):
        assert {name for name in ("姚明", "莎娃") if name in page.text} == {player} & {"姚明", "莎娃"}
        assert page.text.count("。") == html.count("。")
        assert page.text.startswith(page.title)
        assert not any(word in page.text for word in ("飞鹰体育", "当前位置", "热点新闻"))


@pytest.mark.parametrize("style", STYLES)
def test_one_page_with_no_site_loses_its_menu_and_side_box(style):
    _, html = portal(3, style, paragraphs=(3, 3))["/news/2.html"]
    for page in (scova.extract(html), *indexed([html])):
        assert page.text.count("。") == html.count("。")
        assert "姚明" not in page.text
        assert "莎娃" not in page.text or style == "inside"  # Alone, it could be the page's own list.
