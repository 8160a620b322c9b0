"""Are links and a page's own declarations read as a browser reads them?"""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scova
from scova.pages.attributes import AttributeTable
from scova.pages.head import read_heads
from scova.pages.links import find_links, resolve
from scova.pages.parse import Markup, parse


def read(bodies, urls):
    pages = parse([Markup(body) for body in bodies])
    attributes = AttributeTable(pages.openings)
    heads = read_heads(pages, attributes, urls)
    links = find_links(pages, attributes, [head.base for head in heads])
    return heads, [links.targets[target] for target in links.target]


@pytest.mark.parametrize(
    ("html", "targets"),
    [
        ('<a href="?year=2016&amp;m=1">', ["http://h/d/test.php?year=2016&m=1"]),
        ('<a href=" a b.html#top ">', ["http://h/d/a%20b.html"]),
        ('<a href="#top"></a><a href="mailto:a@h"></a><a href="javascript:go()"></a><a href="http://[">', []),
        ('<link href=s.css><base href="/x/"><base href="/y/"><a href="..\\a">', ["http://h/a"]),
        ('<a title="see href=" data-href="no" href="yes"">', ["http://h/d/yes"]),
        ("<frameset><frame src=menu></frameset>", ["http://h/d/menu"]),
        ('<meta charset=shift_jis><a href="茶?q=茶">'.encode("cp932"), ["http://h/d/%E8%8C%B6?q=%92%83"]),
    ],
)
def test_targets(html, targets):
    assert read([html], ["http://h/d/test.php?old"])[1] == targets


@given(
    st.sampled_from(["http://h", "http://h/a/b/c?d/e", "https://h/a%20b/", "file:///C:/a/b", "file:///a", "data:a/b"]),
    st.lists(st.sampled_from(["../", "./", "/", ".", "..", "a", "B-1_", "x.html", "%2e", "c:", "|", "é"]), min_size=1),
)
def test_any_path_leads_where_the_url_standard_says(base, pieces):
    target = resolve(resolve(base, "") or base, reference := "".join(pieces))
    expected = [target] if target and target.startswith(("http://", "https://", "file://")) else []
    assert read([f'<base href="{base}"><a href="{reference}">'], ["http://h/"])[1] == expected


def test_the_same_reference_on_two_pages_of_a_folder_may_differ():
    targets = read(["<a href=?p=2></a><a href=' ?p=3'>"] * 2, ["http://h/a", "http://h/b"])[1]
    assert targets == ["http://h/a?p=2", "http://h/a?p=3", "http://h/b?p=2", "http://h/b?p=3"]


def test_a_head_tells_of_robots_canonical_refresh_and_language():
    html = """<html lang=it-IT><meta name=ROBOTS content="NoIndex,follow"><link rel=Canonical href="/c#x">
        <meta http-equiv=Refresh content="0; URL='next.html'"><title> Tè\n verde </title>"""
    head = read([html], ["http://h/d/"])[0][0]
    assert (head.robots, head.canonical) == ({"noindex", "follow"}, "http://h/c")
    assert (head.refresh, head.title, head.language) == ((0, "http://h/d/next.html"), "Tè verde", "it")


def test_a_page_without_a_title_takes_its_heading_and_not_a_drawings_title():
    assert read(["<svg><title>Icon</title></svg><h1>Green <b>tea</b></h1>"], ["http://h/"])[0][0].title == "Green tea"


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<center><title>Tea</title><h1>Heading</h1>", "Tea"),
        ("<svg><rect><title>Icon</title></rect></svg><p><title>Tea</title>", "Tea"),
        ("<svg><use><title>Icon</title></use></svg><p>Text", ""),
    ],
)
def test_a_title_counts_anywhere_but_in_a_drawing(html, title):
    assert read([html], ["http://example.org/"])[0][0].title == scova.extract(html).title == title
