"""Does the array parse agree with a walk of the tree?"""

import dataclasses

import numpy as np
import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st

from scova.columns.strings import Strings
from scova.errors import UsageError
from scova.pages.attributes import AttributeTable, attributes_of, unescape
from scova.pages.model import join_pages
from scova.pages.parse import Markup, parse
from scova.pages.tags import VOID

# fmt: off
PIECES = [
    "<div>", "</div>", "<p>", "</p>", "<b>", "</b>", "<i class='x y'>", "</i>", "<a href=x>", "</a>", "<li>", "<table>",
    "<td>", "</table>", "<pre>", "</pre>", "<o:p>", "<a<b>", '<span title="a href=" id=k">', "<u ='\"' x\"y>", "<svg>",
    "</svg>", "<select>", "<option>", "<template><p>t</p></template>", "<script><!--<script></script>--></script>",
    "<style>a>b{}</style>", "<xmp><b>&amp;</xmp>", "<!--<p>x>-->", "<!---->", "<!--<!--a-->", "<?php a<b ?>", "<title>",
    "</title>", "<textarea><b></textarea>", "<frameset>", "</body>", "</html>", "tea", "é", "茶", " ", "\n", "&amp;",
    "&lt;", "&gt;", ">!", "&nbsp;", "&shy;", "&#13;", "\x00", "\u200b", "-->", "<i <!-- x -->",
    *[f"<{name}>" for name in sorted(VOID)],
]
# fmt: on
documents = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def blocks(html):
    pages = parse([Markup(html)])
    return [pages.text_between(start, end) for start, end in zip(pages.block_start, pages.block_end, strict=True)]


def walk(node, parent, rows):
    """Append (tag, parent, text without white space) for each element, and return the node's text."""
    if isinstance(node, turbohtml.Text):
        return "".join(node.data.replace("\xad", "").replace("\u200b", "").split())
    if not isinstance(node, turbohtml.Element):
        return ""
    number = len(rows)
    rows.append(None)
    children = [] if node.tag in ("script", "style", "template") else node.children
    text = "".join([walk(child, number, rows) for child in children])
    rows[number] = (node.tag.replace('"', "'"), parent, text)
    return text


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(documents.filter(lambda html: "<svg>" not in html), min_size=1, max_size=3))
def test_elements_agree_with_walking_the_tree(htmls):
    pages, expected = parse([Markup(html) for html in htmls]), []
    for html in htmls:
        walk(turbohtml.parse(html).root, -1, expected)
    texts = [pages.text_between(*span) for span in zip(pages.text_start, pages.text_end, strict=True)]
    tags = [pages.tag_names[tag] for tag in pages.opening_tag[pages.opening]]
    assert list(zip(tags, pages.parent.tolist(), ["".join(text.split()) for text in texts], strict=True)) == expected
    for element, parent in enumerate(pages.parent):
        assert parent < 0 or element < pages.end[element] <= pages.end[parent]
    assert "  " not in pages.text_between(0, len(pages.text)).replace("\n", " ")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(documents, min_size=2, max_size=4))
def test_a_page_is_the_same_whatever_it_is_parsed_with(htmls):
    together, apart = parse([Markup(html) for html in htmls]), join_pages([parse([Markup(html)]) for html in htmls])
    for field in dataclasses.fields(together):
        assert getattr(together, field.name).tolist() == getattr(apart, field.name).tolist(), field.name


@settings(max_examples=100, derandomize=True, deadline=None)
@given(documents)
def test_attribute_columns_agree_with_reading_each_tag(html):
    openings = parse([Markup(html)]).openings
    for name in ("href", "id", "class", "title"):
        column = [unescape(value) for value in AttributeTable(openings).column(name).tolist()]
        assert column == [attributes_of(opening).get(name, "") for opening in openings.tolist()]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<dt>Foo</dt><dd>Bar</dd>", ["Foo", "Bar"]),
        ("gre<b>en</b> matric&shy;ulation", ["green matriculation"]),
        ("<p> a &nbsp; b<br>c </p>d", ["a b\nc", "d"]),
        ("<a href=a>Home</a><a href=b>News</a>", ["Home News"]),
        ("<pre>a = 1\n  b &lt; 2</pre>", ["a = 1\nb < 2"]),
        ("<p>语\n  法 和<br>\n词</p>", ["语法 和\n词"]),
        ("<script>a<b</script><!-- <p>c --><style>d</style>", []),
        ('<a href="x" <!-- note -->a</a><p>b<!-- c --><p>d', ["a", "b", "d"]),
        ("<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</rt></ruby>を", ["漢字を"]),
        ('<html xmlns="http://www.w3.org/1999/xhtml"><title/><script src="a.js" /><p>a<iframe/>b', ["a b"]),
        ("<html xmlns='http://www.w3.org/1999/xhtml'><script>$('<script/>').run()</script>a", ["a"]),
        ("<svg><link>a</link></svg><p>b", ["a", "b"]),
    ],
)
def test_blocks_hold_the_text_that_a_reader_sees(html, expected):
    assert blocks(html) == expected


def test_stray_quotes_in_names_do_not_shift_other_values():
    openings = parse([Markup('<i a"="1" b"="2"><a href="x" c"><a href="y">')]).openings
    assert AttributeTable(openings).column("href").tolist()[-3:] == ["", "x", "y"]
    assert openings.tolist()[-3] == """i a'="1" b'="2\""""


def test_the_servers_charset_is_used_and_an_unknown_one_ignored():
    pages = parse([Markup("软件".encode("gbk"), "gb2312"), Markup("città".encode(), "no-such")])
    assert pages.text_between(0, len(pages.text)) == "软件\ncittà\n"


def test_an_unclosed_htdig_comment_hides_only_the_rest_of_its_page():
    closed = "a <!--htdig_noindex-->b<!--/htdig_noindex--> c"
    pages = parse([Markup("<p>d <!-- htdig_noindex -->e"), Markup(closed)])
    assert Strings.from_spans(pages.text, pages.hidden_start, pages.hidden_end).tolist() == ["e\n", "b"]


def test_very_deep_nesting_is_parsed():
    pages = parse([Markup("<div><b>" * 40_000 + "tea")])
    assert np.count_nonzero(pages.parent < 0) == 1
    assert pages.text_between(0, len(pages.text)) == "tea\n"


def test_a_page_that_would_take_minutes_to_nest_is_refused():
    with pytest.raises(UsageError, match="many thousands deep"):
        parse([Markup("<span>" * 300_000 + "<p></p>" * 300_000)])


@pytest.mark.parametrize(
    ("start", "encoding", "charset"),
    [("", "utf-8", None), ("<meta charset=gbk>", "gbk", None), ("", "gbk", "gb2312"), ("", "utf-16", "no-such")],
)
def test_a_page_of_very_many_tags_is_read_like_any_other(start, encoding, charset):
    pages = parse([Markup((start + "<p>a</p>" * 10_000 + "<p>软件</p>" * 10_000).encode(encoding), charset)])
    assert pages.text_between(0, len(pages.text)) == "a\n" * 10_000 + "软件\n" * 10_000
