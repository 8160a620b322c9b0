"""What does a selector give, and which selectors are refused?"""

import csv
import io
import json
import random

import pytest
from selectolax.lexbor import LexborHTMLParser
from support.site import BASE_URL, paths

import scova
from scova.errors import QueryError
from scova.search.retrievers.structure import matches
from scova.search.retrievers.structure.select import first_matches

TEA = """<!doctype html><html lang="EN-gb"><head><title>Ueda on tea</title><script>let secret = 1</script></head><body>
<nav><a href="index.html">Home</a></nav>
<h1>Notes</h1><h2 id="first" class="big  name">Ue<b>da</b> speaks</h2><p>Ueda wrote of C++ and città.<p> </p>
<h2>Others</h2><table><td>price<td>=1+1</table>
<img src="a.png"><img src="b.png" alt="" title="a\tb"><a name="x" title='say "hi" &amp; go'>\u202eevil</a>
<svg viewBox="0 0 1 1"><linearGradient id="g"/></svg><p>一段简单的文字</p></body></html>"""


@pytest.fixture(scope="module")
def index(module_site):
    module_site.page("tea", TEA)
    module_site.page("index", "<title>Home</title><h2>Brewing</h2><p>Ueda is in no heading. Error code 404.")
    module_site.page("notes.md", "## Ueda in a document\n\nText.\n")
    return module_site.crawl()


def test_a_match_has_its_url_number_attributes_and_text(index):
    selection = index.select('h2:contains("ueda")')
    assert selection.to_json() | {"took_ms": 0} == {
        "total": 1,
        "took_ms": 0,
        "matches": [
            {
                "url": f"{BASE_URL}tea.html",
                "element": 9,
                "tag": "h2",
                "attributes": {"id": "first", "class": "big  name"},
                "text": "Ueda speaks",
            }
        ],
    }


@pytest.mark.parametrize(
    ("selector", "count"),
    [
        ('b:contains("ueda"), b:contains("da")', 0),
        ('body:contains("notes ueda")', 0),
        ('p:contains("CITTA")', 1),
        ('p:contains("c++")', 1),
        ('p:contains("c#")', 0),
        ('p:contains("段简")', 1),
        ('script:contains("secret")', 0),
        ('nav:contains("home")', 1),
        ("p:empty", 1),
        ("h2", 3),
        ("[viewBox] > linearGradient", 1),
        ("""[title='say "hi" & go']""", 1),
        ("[title*=amp]", 0),
        ('[title="a\tb"]', 1),
    ],
)
def test_count(index, selector, count):
    assert index.select(selector, 0).total == count


@pytest.mark.parametrize(
    "selector",
    [
        *("*", "H2#first.name", "#\\66 irst", ".Big", "table > tbody > tr > td", "img:not([alt])", '[alt=""]', ":root"),
        *(
            "[lang|=en]",
            "[lang|=en s]",
            ":any-link",
            "* :only-child",
            ":only-of-type",
            ":last-of-type",
            "h2 ~ :not(p, h2)",
        ),
        *(
            ":is(h1, nav > a)",
            ":where(h2) + p",
            "body > :nth-child(odd)",
            ":nth-last-child(-n + 2)",
            ":has(> b, + img)",
        ),
    ],
)
def test_count_equals_an_independent_engine(index, module_site, selector):
    trees = [LexborHTMLParser(page.read_bytes()) for page in module_site.root.glob("*.html")]
    assert index.select(selector).total == sum(len({node.mem_id for node in tree.css(selector)}) for tree in trees)


@pytest.mark.parametrize(
    ("selector", "column", "message"),
    [
        ("a:hover", 2, "the pseudo-class :hover is not supported"),
        ("p:lang(en)", 2, "the pseudo-class :lang is not supported"),
        ("p::first-line", 2, "the pseudo-element ::first-line is not supported"),
        ("svg|a", 4, "namespaces are not supported"),
        ("ul >", 4, "> needs a selector on its right"),
        ("> li", 1, "> needs a selector on its left"),
        ("a,,b", 4, "a selector is missing"),
        ("", 1, "a selector is missing"),
        ("img:not([alt]", 5, "never closed"),
        ('a[href="x]', 2, "never closed"),
        ("a[href=/x]", 8, "put this attribute's value in quotes"),
        ("a[href!=x]", 2, "an attribute test is"),
        ("li:nth-child(2n+)", 4, "takes a place such as"),
        ("li:nth-child", 3, "takes an argument"),
        ("p:contains(green tea)", 3, "one text in quotes"),
        ("//a", 1, "cannot have '//a' here"),
    ],
)
def test_a_selector_is_refused_by_name_and_column(index, selector, column, message):
    with pytest.raises(QueryError) as raised:
        index.select(selector)
    assert message in str(raised.value)
    assert raised.value.column == column


@pytest.mark.parametrize("selector", ["a " * 100, ":not(" * 1000 + "a" + ")" * 1000, "a," * 10_000 + "a"], ids=len)
def test_a_huge_selector_is_refused(index, selector):
    with pytest.raises(QueryError, match="than the limit"):
        index.select(selector)


def test_a_selector_past_its_time_is_stopped(index):
    with pytest.raises(QueryError, match="time limit"):
        index.select("body p", seconds=-1)


def test_any_text_is_a_selector_or_a_query_error(index):
    chance = random.Random(2)
    pieces = [*"ap*.#[]():,>+~ =|\"'\\-1n\0\ud800", ":not(", ":has(", ":nth-child(", ":contains(", " of ", "url(", "/*"]
    accepted = 0
    for _ in range(5000):
        try:
            accepted += index.select("".join(chance.choices(pieces, k=chance.randint(1, 6)))).total >= 0
        except QueryError as error:
            assert error.column <= max(len(error.query), 1)
    assert accepted > 100


def test_the_search_box_finds_text_in_an_element(index):
    assert sorted(paths(index.search("h2:ueda"))) == ["/notes.md", "/tea.html"]
    assert paths(index.search("head/title:ueda kind:page")) == ["/tea.html"]
    assert paths(index.search("table:(price OR cost)")) == ["/tea.html"]
    assert paths(index.search("nav:home")) == ["/tea.html"]
    assert paths(index.search("ueda -h2:ueda")) == ["/index.html"]
    assert paths(index.search("h2:brew*")) == ["/index.html"]


def test_the_snippet_comes_from_the_element(index):
    (hit,) = index.search('p:"ueda wrote"').hits
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["Ueda wrote"]


def test_an_element_query_that_finds_nothing_is_tried_as_text(index):
    results = index.search("code:404")
    assert (paths(results), results.relaxed) == (["/index.html"], True)


def test_the_command_prints_lines_counts_json_and_csv(index, module_site):
    url = f"{BASE_URL}tea.html"
    assert module_site.run("select", "--count", "--limit", "1", "h2").stdout == "3\n"
    assert module_site.run("select", "#first, [name]").stdout.splitlines() == [
        f'{url}\t9\t<h2 id="first" class="big  name">\tUeda speaks',
        f'{url}\t21\t<a name="x" title="say \\"hi\\" & go">\t\ufffdevil',
    ]
    printed = json.loads(module_site.run("select", "--json", "--limit", "2", "h2").stdout)
    assert (printed["total"], [match["text"] for match in printed["matches"]]) == (3, ["Brewing", "Ueda speaks"])
    assert list(csv.reader(io.StringIO(module_site.run("select", "--csv", "td + td").stdout))) == [
        ["url", "element", "tag", "attributes", "text"],
        [url, "18", "td", "{}", "'=1+1"],
    ]


def test_the_command_points_at_what_it_refuses(index, module_site):
    finished = module_site.run("select", "a:hover")
    assert finished.returncode == 2
    assert finished.stderr.endswith("  a:hover\n   ^\n")


def test_any_stretch_of_many_matches_comes_in_order(site):
    """The matches crowd on a few pages, so the first pages put in order hold hardly any."""
    counts = {f"p{number:03}": 400 if number in (340, 341, 690) else int(not 9 < number < 650) for number in range(700)}
    for names in (list(counts)[::2], list(counts)[1::2]):
        for name in names:
            site.page(name, f"<p>{name}</p>" + "<hr>" * counts[name])
        index = site.crawl()
    expected = [(f"{BASE_URL}{name}.html", place) for name, count in counts.items() for place in range(count)]
    first = index.select("hr", 1).matches[0].element
    for offset in (0, 1, 20, 399, 400, 810, len(expected) - 1, len(expected), 10**30):
        matches = index.select("hr", None, offset=offset).matches
        assert [(match.url, match.element - first) for match in matches] == expected[offset:]
    assert [match.text for match in index.select("p", None, offset=5).matches] == list(counts)[5:]
    assert len(json.loads(site.run("select", "--json", "hr").stdout)["matches"]) == len(expected)


def test_a_url_that_several_sources_hold_is_selected_once_from_the_page_that_is_the_hit(tmp_path):
    with scova.Index(tmp_path / "index") as index:
        for name in "bca":
            (tmp_path / name).mkdir()
            (tmp_path / name / "page.html").write_text(f"<title>{name}</title><h1>{name}</h1>")
            index.crawl(tmp_path / name, base_url=BASE_URL)
        assert [match.text for match in index.select("h1").matches] == [index.search("kind:page").hits[0].title]


def test_a_removed_page_never_matches(site):
    for name in "abcde":
        site.page(name, f"<h2>{name}</h2>")
    index = site.crawl()
    index.remove(f"{BASE_URL}b.html")
    assert [match.text for match in index.select("h2").matches] == list("acde")
    assert index.scheme('(sdb:count (search "html" (search "h2")))').value == "4"
    assert index.search("h2:b").total == 0


def test_the_first_matches_of_many_segments_are_those_of_a_whole_search(tmp_path, monkeypatch):
    monkeypatch.setattr(matches, "_FEW_RANKS", 4)
    monkeypatch.setattr(matches, "_SORT_ALL_FROM", 2)
    chance, folders = random.Random(1), [tmp_path / f"site{number}" for number in range(20)]
    for folder in folders:
        folder.mkdir()
        for page in range(4):
            rare = "<h3>rare</h3>" * (chance.random() < 0.1)
            (folder / f"{page}.html").write_text(
                f"<p>{folder.name} {page}" + "<h2>tea</h2>" * chance.randrange(3) + rare
            )
    (index := scova.Index(tmp_path / "index")).crawl(*folders)
    for selector in ("h2", "h3", "h4"):
        every = index.select(selector, None).matches
        assert every == sorted(every, key=lambda it: (it.url, it.element))
        for limit in (1, 5, 40):
            with scova.Index(index.folder) as fresh:
                assert list(first_matches(fresh.snapshot(), selector, limit, None)) == every[:limit]
