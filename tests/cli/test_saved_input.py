"""Do files, as editors and spreadsheets save them, give what the clean file gives?"""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from multidict import CIMultiDict, CIMultiDictProxy

from scova.sources.outcomes import Response
from scova.sources.web.http.robots import robots_policy
from scova.sources.web.walking.sitemaps import parse_sitemap
from scova.store.lists.synonyms import Synonyms, synonyms_in

SAVED_AS = {
    "notepad's unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "files joined": lambda text: b"".join(line.encode("utf-8-sig") for line in text.splitlines(keepends=True)),
    "pasted": lambda text: text.replace("\n", "\xa0\n\xa0").encode(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_robots_txt(way):
    body = SAVED_AS[way]("User-agent: *\nDisallow: /città\n")
    answer = Response("http://a.test/robots.txt", 200, CIMultiDictProxy(CIMultiDict()), "text/plain", body)
    robots = robots_policy(answer, "scova")
    assert robots.refusal("http://a.test/citt%C3%A0/map.html")
    assert not robots.refusal("http://a.test/tea.html")


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_plain_sitemap(way):
    found = parse_sitemap(SAVED_AS[way]("http://a.test/tea\nhttp://a.test/città\n"), "http://a.test/map.txt")
    assert list(found.pages) == ["http://a.test/tea", "http://a.test/citt%C3%A0"]


@pytest.mark.parametrize("way", ["notepad's unicode", "big-endian"])
def test_an_xml_sitemap_in_utf_16(way):
    body = SAVED_AS[way]("<urlset>\n<url><loc>http://a.test/tea</loc></url>\n</urlset>")
    assert list(parse_sitemap(body, "http://a.test/map.xml").pages) == ["http://a.test/tea"]


@pytest.mark.parametrize(
    "text",
    [
        "Smith\\, John, JS\nC#, csharp",
        '"Smith, John",JS,,\r\n"C#","csharp",,',
        'Term;Synonym 1;Synonym 2\n"Smith, John";JS;\nC#;csharp;',
        '词语\t同义词\n"Smith, John"\tJS\nC#\tcsharp',
        '# People\n"Smith, John" , JS  # our founder\nC#, csharp',
    ],
)
def test_synonyms(text):
    assert synonyms_in(text) == [Synonyms(("Smith, John", "JS")), Synonyms(("C#", "csharp"))]


def test_a_first_group_is_not_taken_for_a_header():
    assert synonyms_in("term, word") == [Synonyms(("term", "word"))]


TERMS = st.text('ab ,;、\\"#=>', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(TERMS, min_size=2, max_size=4, unique=True), st.booleans())
def test_listed_synonyms_are_read_back(terms, one_way):
    group = Synonyms(tuple(terms), one_way)
    assert synonyms_in(str(group)) == [group]


def test_a_batch_of_queries(site, tmp_path):
    site.page("tea", "<p>Green tea")
    site.crawl()

    def answer(saved):
        (tmp_path / "queries.txt").write_bytes(saved)
        with (tmp_path / "queries.txt").open("rb") as queries:
            return site.run("search", "--batch", stdin=queries)

    lines = answer("\ufefftea\rcoffee\r\n\n green \r".encode()).stdout.splitlines()
    assert [json.loads(line)["total"] for line in lines] == [1, 0, 0, 1]
    wide = answer("tea\r\ngreen\r\n".encode("utf-16"))
    assert (wide.returncode, wide.stdout) == (2, "")
    assert "UTF-16" in wide.stderr
