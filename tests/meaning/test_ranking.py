"""Does the larger model find pages that the default vectors miss, and no more than it should?"""

import pytest
from support.site import Site, paths

PAGES = {
    "dump": "<title>SQL dump</title><p>The tool writes every table to a file, from which they can be restored.",
    "tea": "<title>Sencha</title><p>Steep the leaves for two minutes in water at 70 degrees.",
    "bus": "<title>Line 14</title><p>Coaches leave the station for the airport every twenty minutes.",
    "quit": "<title>Resignation</title><p>Employees who wish to leave the company must give four weeks of notice.",
    "locked": "<title>Account recovery</title><p>A link that resets the password is sent by email.",
}
QUESTIONS = {"how do I quit my job": "/quit.html", "how do I back up my database": "/dump.html"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory, minilm):
    site = Site(tmp_path_factory.mktemp("shop"))
    for name, html in PAGES.items():
        site.page(name, html)
    site.crawl()
    site.default_scores = {query: scores(site, query) for query in (*QUESTIONS, "SQL", '"every table"')}
    site.index.meaning_on()
    return site


def scores(site, query):
    return [(hit.url, hit.score) for hit in site.index.search(query).hits]


@pytest.mark.parametrize(("question", "page"), QUESTIONS.items())
def test_a_page_with_none_of_the_words_comes_first(shop, question, page):
    results = shop.index.search(question)
    assert paths(results)[0] == page and not results.hits[0].exact
    assert scores(shop, question) != shop.default_scores[question]


@pytest.mark.parametrize("query", ["xqzvw bnmpt", "how do I xqzvw", "volcanic eruptions in Iceland"])
def test_nonsense_and_other_subjects_find_nothing(shop, query):
    assert shop.index.search(query).total == 0


@pytest.mark.parametrize("query", ["SQL", '"every table"'])
def test_names_and_exact_queries_rank_as_before(shop, query):
    assert scores(shop, query) == shop.default_scores[query] != []


def test_filters_apply(shop):
    assert "/quit.html" not in paths(shop.index.search("how do I quit my job -url:quit"))


def test_a_page_that_is_not_read_yet_competes_with_those_that_are(shop, tmp_path):
    from scova.crawl.run import crawl

    (tmp_path / "pets").mkdir()
    (tmp_path / "pets/cat.html").write_text("<title>Kittens</title><p>Young cats need food four times a day.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("scova.crawl.run.follow", lambda *arguments, **options: None)
        crawl(shop.index.folder, [tmp_path / "pets"], {"base_url": "https://pets.test/"})
    try:
        assert shop.index.status().meaning.waiting_pages == 1
        assert paths(shop.index.search("how often do I feed young kittens"))[0] == "/cat.html"
        assert paths(shop.index.search("how do I quit my job"))[0] == "/quit.html"
    finally:
        shop.index.remove(tmp_path / "pets")
