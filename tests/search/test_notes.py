"""Descriptions, keywords, text alternatives and file names are searched, but are not the page's text."""

import pytest
from support.site import paths

import scova

FILLER = "<p>The library opens at nine and closes at five on working days.</p>"


def highlighted(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    "markup",
    [
        '<meta name="description" content="All about the okapi">',
        '<meta property="og:description" content="All about the okapi">',
        '<script type="application/ld+json">{"@type": "WebPage", "description": "An okapi"}</script>',
        '<meta name="keywords" content="zebra,okapi">',
        '<p>Look: <img src="a.png" alt="An okapi &amp; its calf">',
        '<figure><img src="a.png" title="An okapi"></figure>',
        '<div role="img" aria-label="An okapi"></div>',
        '<p><abbr title="Okapi Breeding Society">OBS</abbr>',
    ],
)
def test_a_word_that_stands_only_in_a_note_is_found(site, markup):
    site.page("/a", f"<title>Before</title>{FILLER}")
    site.page("/b", f"<title>Animals</title>{markup}{FILLER}")
    site.page("/c", f"<title>After</title>{FILLER}<p>The end")
    index = site.crawl()
    assert paths(index.search("okapi", exact=True)) == ["/b.html"]
    assert paths(index.search('"the end"', exact=True)) == ["/c.html"]
    assert index.search("body:okapi", exact=True).total == 0
    assert not any("okapi" in match.text.lower() for match in index.select("html").matches)
    assert "okapi" not in index.extract(index.search("okapi").hits[0].url).text.lower()
    assert "okapi" not in scova.extract(f"{markup}{FILLER}").text.lower()


def test_a_description_is_the_snippet_only_where_the_text_does_not_match(site):
    site.page("/a", f'<title>Hours</title><meta name=description content="When the library lends books">{FILLER}')
    index = site.crawl()
    hit = index.search("lends").hits[0]
    assert (hit.snippet, highlighted(hit), hit.section_url) == ("When the library lends books", ["lends"], hit.url)
    assert index.search("library").hits[0].snippet.startswith("The library opens")


def test_keywords_and_unquotable_notes_are_never_shown(site):
    site.page("/a", f'<meta name=keywords content="okapi">{FILLER}<p data-nosnippet>A <img alt="tapir">')
    site.page("/b", f'<meta name=robots content=nosnippet><meta name=description content="A gnu">{FILLER}<p>More')
    index = site.crawl()
    for word in ("okapi", "tapir", "gnu"):
        (hit,) = index.search(word, exact=True).hits
        assert word not in hit.snippet + hit.description


def test_the_text_outweighs_a_note(site):
    site.page("/a", f'<title>One</title><meta name=keywords content="okapi">{FILLER}')
    site.page("/the-longer-name", f"<title>Two</title>{FILLER}<p>See the okapi.")
    assert paths(site.crawl().search("okapi")) == ["/the-longer-name.html", "/a.html"]


def test_a_phrase_does_not_run_from_the_text_into_a_note(site):
    site.page("/a", '<meta name=description content="green tea"><meta name=keywords content="leaves"><p>Drink more')
    index = site.crawl()
    totals = [index.search(f'"{words}"', exact=True).total for words in ("green tea", "more green", "tea leaves")]
    assert totals == [1, 0, 0]


def test_what_the_site_repeats_and_what_lies_in_chrome_is_not_searched(site):
    def page(number):
        return f"""<title>Room {number}</title><meta name=description content="A college of renown">
        <header><a href="/0.html">Home</a> <a href="/1.html">Rooms</a> <img alt="banner{number}"></header>
        <main><h1>Room {number}</h1><p>Room {number} has {number + 20} seats. <img alt="plan{number}">
        <img alt="wheelchair"><p class=ad><img alt="advert{number}"></main>"""

    for number in range(8):
        site.page(f"/{number}", page(number))
    index = site.crawl(drop=[".ad"])
    words = ("plan3", "renown", "banner3", "wheelchair", "advert3")
    assert [index.search(word, exact=True).total for word in words] == [1, 0, 0, 0, 0]
    site.page("/new", page(9))
    index = site.crawl(drop=[".ad"])
    assert [index.search(word, exact=True).total for word in ("plan9", "renown")] == [1, 0]
