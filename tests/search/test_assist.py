"""Do suggestions, completions, synonyms, pins, filters and facets use what the visitor may see, and no more?"""

import os
import random
from datetime import UTC, datetime

import pytest
from rapidfuzz.distance import OSA
from support.site import BASE_URL, paths

from scova.errors import UsageError
from scova.search.assist.lexicon import lexicons
from scova.search.presentation.facets import filter_text
from scova.store.lists.pins import add_pin, list_pins, remove_pins
from scova.store.lists.synonyms import Synonyms, add_synonyms, list_synonyms, remove_group, synonyms_in

PAGES = {
    "tea": "<nav><a href=/>Wholesale</a></nav><main><p>Green tea and green tisane. Tea, tea! Tastes vary.</main>",
    "docs/tables": "<p>Tables, tables and tables of tables hold a ConcurrentHashMap or pg_stat_activity.",
    "docs/città": "<html lang=it><p>La città ha un'automobile.",
    "car": "<p>A car for C++ programmers in New York.",
    "plain-c": "<p>A bus for C programmers in NYC.",
    "cells": "<html lang=zh><p>单元格。选取单元格区域。插入单位。电脑",
    "computer": "<html lang=zh><p>选取计算机",
    "gone": "<p>Zeppelin",
}


@pytest.fixture(scope="module")
def index(module_site, tmp_path_factory):
    for number, (name, html) in enumerate(PAGES.items()):
        seconds = datetime(2020 + number % 3, 6, 1, tzinfo=UTC).timestamp()
        os.utime(module_site.page(name, html), (seconds, seconds))
    for name in ("Tisaner_2.0.zip", "高等数学_习题.zip"):
        module_site.page(name, b"PK")
    module_site.crawl().remove(BASE_URL + "gone.html")
    staff = tmp_path_factory.mktemp("hideaway")
    (staff / "pay.html").write_text("<p>Salaries for green staff")
    module_site.index.crawl(staff, private=True)
    return module_site.index


@pytest.fixture
def public(index):
    return [source.id for source in index.snapshot().sources if not source.private]


@pytest.fixture
def folder(index):
    yield index.folder
    for name in ("synonyms.json", "pins.json"):
        (index.folder / name).unlink(missing_ok=True)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("grene tisnae", "green tisane"),
        ('Gren -tablez title:"TISAEN" type:html', 'Green -tablez title:"TISANE" type:html'),
        ("cittta", "città"),
        ("concurenthashmp", "ConcurrentHashMap"),
        ("pg_stat_activty", "pg_stat_activity"),
        ("greentea", "green tea"),
        ("table concurrent", None),
        ("tisan*", None),
        ("tisaner", None),
        ("xylophone", None),
        ("wholesael", None),
        ("zepelin", None),
    ],
)
def test_suggestion(index, typed, meant):
    assert index.search(typed, exact=True).suggestion == meant


def test_the_quick_filter_keeps_every_near_word(index):
    lexicon, chance = lexicons(index.snapshot())[0], random.Random(3)
    words = lexicon.words.tolist()
    for word in words * 10:
        letters = list(word)
        for _ in range(2):
            at = chance.randrange(len(letters) + 1)
            letters[at : at + chance.randrange(2)] = chance.choices("aetй1", k=chance.randrange(2))
        typed = "".join(letters)
        assert {other for other in words if OSA.distance(typed, other) <= 2} <= set(lexicon.maybe_within(typed, 2))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("ta", ["tables", "tastes"]),
        ("Green t", ["Green tea", "Green tisane", "Green tastes"]),
        ('type:html "green t', ['type:html "green tea', 'type:html "green tisane']),
        ("concurrenth", ["ConcurrentHashMap"]),
        ("pg_stat_a", ["pg_stat_activity"]),
        ("tisa", ["tisane", "tisaner"]),
        ("高等", ["高等数学"]),
        ("citt", ["città"]),
        ("单", ["单元格", "单位"]),
        ("選取单", ["選取单元格"]),
        *[(typed, []) for typed in ("", "tea ", "type:ta", "size:>ta", "whole", "zepp", "ta" * 999)],
    ],
)
def test_completions(index, typed, expected):
    assert index.complete(typed) == expected


def test_a_source_left_out_lends_no_word(index, public):
    def offered(sources):
        return index.complete("sal", sources=sources), index.search("salraies", exact=True, sources=sources).suggestion

    assert (offered(None), offered(public)) == ((["salaries"], "salaries"), ([], None))


@pytest.mark.parametrize(
    ("query", "total"),
    [
        ("site:site.test", 7),
        ("site:test:443/DOCS/", 2),
        ("site:ite.test", 0),
        ("site:site.test:8080", 0),
        ("url:citta", 1),
        ("url:site.*/docs/t?bles", 1),
        ("path:site", 0),
        ("path:/pay", 1),
        ("url:hideaway", 0),
        ("path:hideaway", 0),
        ("url:gone", 0),
        ("lang:it,zh", 3),
        ("year:2021", 2),
        ("after:2021 before:2023", 2),
        ("size:>1mb", 0),
        ("type:html -site:site.test", 1),
    ],
)
def test_filters(index, query, total):
    assert index.search(f"kind:page {query}").total == total


def test_each_facet_value_selects_what_it_counts(index):
    results = index.search("kind:page", facets=True)
    assert sorted(results.facets["source"].values()) == [1, 7]
    assert list(results.facets["year"])[1:] == ["2022", "2021", "2020"]
    for facet, counts in results.facets.items():
        for value, count in counts.items():
            assert index.search(f"kind:page {filter_text(facet, value)}").total == count


def test_synonyms(index, folder):
    def found(query):
        return sorted(path[1:-5].rpartition("/")[2][:4] for path in paths(index.search(query)))

    assert found("car") == ["car"]
    add_synonyms(
        folder, synonyms_in("# Solr\r\nCar, automobile\n\nnew york\tNYC\n电脑，计算机\nC++ => tastes\nvan => bus, car")
    )
    assert found("car") == found("AUTOMOBILE") == ["car", "citt"]
    assert found('"car"') == ["car"]
    assert found("programmers new york") == found("nyc") == ["car", "plai"]
    assert found("选取电脑") == ["cell", "comp"]
    assert (found("C++"), found("C"), found("tastes")) == (["car", "tea"], ["car", "plai"], ["tea"])
    assert found("van") == ["car", "plai"]
    assert found("programmers -automobile") == ["plai"]
    add_synonyms(folder, [Synonyms(("rock and roll", "bus"))])
    assert found("Rock and Roll") == found("programmers rock and roll") == ["plai"]
    assert remove_group(folder, Synonyms(("automobile", "car"))) == 1
    assert found("car") == ["car"]


@pytest.mark.parametrize("title", ["# Ours, 2027", "Term,Synonyms", "word1;word2", "Ours, 2027\n,,\nTerm,Alias", ","])
def test_what_plainly_heads_a_list_of_synonyms_is_passed_over(title):
    assert [str(group) for group in synonyms_in(f"{title}\nterm, word\nbus => van")] == ["term, word", "bus => van"]


@pytest.mark.parametrize("title", ["Ours", "Ours, 2027\n", "Ours, 2027\n,,", "Synonyms, 2027", "Cars, buses:"])
def test_what_may_be_a_title_is_named(title):
    with pytest.raises(UsageError, match=r"line 1 .* title"):
        synonyms_in(f"{title}\ncar, auto\nbus => van")


@pytest.mark.parametrize("terms", [("tea",), ("tea", "TEA"), ("tea", "++"), ("tea", " ")])
def test_a_bad_group_is_refused_with_its_batch(folder, terms):
    with pytest.raises(UsageError):
        add_synonyms(folder, [Synonyms(("a", "b")), Synonyms(terms)])
    assert list_synonyms(folder) == []


def test_pins_come_first_in_order_and_obey_filters(index, folder):
    for name in ("docs/città.html#top", "car.html", "car.html", "gone.html", "never.html"):
        add_pin(folder, "Green  Tea", BASE_URL + name)
    results = index.search("green TEA")
    assert (paths(results), results.total) == (["/docs/citt%C3%A0.html", "/car.html", "/tea.html"], 3)
    assert [hit.pinned for hit in results.hits] == [True, True, False]
    assert paths(index.search("green tea -lang:it")) == ["/car.html", "/tea.html"]
    assert paths(index.search("green tea -programmers")) == paths(index.search("tea")) == ["/tea.html"]
    assert remove_pins(folder, "green tea", BASE_URL + "car.html") == 1
    assert remove_pins(folder, "green tea") == 3
    assert paths(index.search("green tea")) == ["/tea.html"]


def test_and_is_a_word_in_a_pin(index, folder):
    add_pin(folder, "terms and conditions", BASE_URL + "car.html")
    assert paths(index.search("Terms and Conditions type:html")) == ["/car.html"]
    assert paths(index.search("terms and conditions", any_word=True))[0] == "/car.html"


def test_a_pin_shows_no_page_of_a_source_left_out(index, folder, public):
    (private,) = index.search("salaries").hits
    add_pin(folder, "tisane", private.url)
    assert index.search("tisane").hits[0].url == private.url
    assert paths(index.search("tisane kind:page", sources=public)) == ["/tea.html"]


@pytest.mark.parametrize(("query", "url"), [("tea*", BASE_URL), ("type:pdf", BASE_URL), ("", BASE_URL), ("tea", "tea")])
def test_a_bad_pin_is_refused(folder, query, url):
    with pytest.raises(UsageError):
        add_pin(folder, query, url)
    assert list_pins(folder) == []
