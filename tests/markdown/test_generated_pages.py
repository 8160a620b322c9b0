"""On any markup, does the Markdown say just what the page may show, and do its parts add up to it?"""

import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from scova.markdown.parts import MAX_OUTLINE_ENTRIES, in_parts, outline
from scova.markdown.pruning import shown_text
from scova.markdown.results import PageSection
from scova.markdown.sections import convert
from scova.pages.content.verdicts import Verdicts
from scova.pages.markup import Markup, tree_of
from scova.pages.model import Zone
from scova.pages.parse import parse

URL = "https://site.test/page"
# fmt: off
TAGS = [
    "p", "div", "span", "b", "em", "code", "pre", "a href=x", "h2", "h3 id=a", "section id=b", "ul", "ol", "li", "dl",
    "dt id=c", "dd", "table", "tr", "td", "th", "td colspan=2 rowspan=2", "caption", "blockquote", "br", "hr", "sup",
    "details", "summary", "noscript", "font", "center", "form", "!-- --",
]
# fmt: on
PIECES = st.one_of(
    st.just("WORD"),
    st.just("WORD"),
    st.sampled_from(TAGS).map("<{}>".format),
    st.sampled_from(TAGS).map(lambda tag: f"</{tag.split()[0]}>"),
    st.sampled_from(TAGS[:-1]).map("<{} data-nosnippet>".format),
    st.sampled_from(["<template><p>x</template>", "<script>x</script>", "<svg><g/></svg>", " &lt;i&gt; "]),
)
READER = MarkdownIt("commonmark").enable("table")


def words(text):
    return re.findall(r"w\d+", text)


@settings(max_examples=400)
@given(st.lists(PIECES, max_size=40), st.randoms())
def test_the_markdown_has_the_words_that_a_walk_of_the_tree_would_show(pieces, random):
    html = "".join(f" w{at} " if piece == "WORD" else piece for at, piece in enumerate(pieces))
    tree = tree_of(Markup(f"<body>{html}"))
    unquotable = {word for element in tree.select("[data-nosnippet]") for word in words(element.text)}
    pages = parse([tree])
    zones = np.array([random.choice([Zone.CHROME, Zone.PROSE, Zone.PROSE]) for _ in pages.block_start], np.uint8)
    blocks = zip(pages.block_start[zones > 0], pages.block_end[zones > 0], strict=True)
    wanted = {word for start, end in blocks for word in words(pages.text_between(start, end))} - unquotable

    verdicts = Verdicts(zones, zones, *np.empty((2, 0), np.int64))
    sections = convert(tree, pages, verdicts, shown_text(pages, verdicts, None), URL, URL).sections
    rendered = READER.render("\n\n".join(it.markdown for it in sections))
    assert set(words(rendered)) == wanted
    assert {word for it in sections for word in words(it.heading)} <= wanted
    assert "<i>" not in rendered


BLOCKS = st.sampled_from(
    [
        lambda rows: " ".join(rows),
        lambda rows: "".join(rows),
        lambda rows: "\n".join(f"- {row}" for row in rows),
        lambda rows: "\n".join(["```sh", *(f"code {row}" for row in rows), "```"]),
        lambda rows: "\n".join(["- ```", *(f"  code {row}" for row in rows), "  ```"]),
        lambda rows: "\n".join(["| A | B |", "| --- | --- |", *(f"| cell | {row} |" for row in rows)]),
    ]
)


@given(st.lists(st.lists(st.tuples(BLOCKS, st.integers(1, 120)), min_size=1, max_size=4), max_size=5))
def test_parts_are_bounded_lose_nothing_and_can_each_be_read_alone(shapes):
    texts = ["\n\nx\n\n".join(block(["w1"] * count) for block, count in blocks) for blocks in shapes]
    parts = in_parts([PageSection(f"S{at}", 2, f"{URL}#{at}", text) for at, text in enumerate(texts)], 400)
    pieces = [section.markdown for part in parts for section in part]
    assert all(sum(len(section.markdown) for section in part) <= 400 for part in parts)
    assert "".join(pieces).count("1") == "".join(texts).count("1")
    assert [section.heading for section, _ in outline(parts)] == [f"S{at}" for at in range(len(texts))]
    for piece in pieces:
        tokens = READER.parse(piece)
        assert sum(it.content.count("code") for it in tokens if it.type == "fence") == piece.count("code")
        assert sum(it.content == "cell" for it in tokens) == piece.count("cell")


def test_a_long_outline_loses_its_deepest_headings_first():
    sections = [PageSection(f"S{at}", 3 if at % 50 else 2, URL, "x") for at in range(MAX_OUTLINE_ENTRIES + 1)]
    assert [section.heading for section, _ in outline(in_parts(sections))] == ["S0", "S50", "S100", "S150", "S200"]
