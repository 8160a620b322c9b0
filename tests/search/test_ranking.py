"""Which page comes first, and in what other orders can hits come?"""

import os

import pytest
from support.shelf import Shelf, page

FILLER = "Some other words follow here so that every page is about as long as its rival is. "


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("ranking"))
    links = f'<p>{FILLER} Read on <a href="{shelf.file_name("linked")}">quince marmalade</a>. {FILLER}</p>'
    contents = "".join(f'<li><a href="#{word}">{word} papaya</a></li>' for word in ("ripe", "raw", "dried"))
    shelf.add(
        {
            "untitled": page(f"<p>An apricot. {FILLER}</p>", "Stone fruit"),
            "titled": page(f"<p>A fruit. {FILLER}</p>", "Apricot"),
            "unheaded": page(f"<h2>Kinds</h2><p>A banana. {FILLER}</p>"),
            "headed": page(f"<h2>Banana</h2><p>A kind. {FILLER}</p>"),
            "apart": page(f"<p>A sour one. {FILLER} A cherry too.</p>"),
            "together": page(f"<p>A sour cherry. {FILLER} A one too.</p>"),
            "one order": page(f"<p>The plum jam. {FILLER}</p>"),
            "other order": page(f"<p>The jam plum. {FILLER}</p>"),
            "under heading": page(f"<h2>Medlar</h2><p>{FILLER * 2} They ripen. {FILLER * 2}</p>"),
            "over heading": page(f"<p>{FILLER} They ripen. {FILLER * 2}</p><h2>Medlar</h2><p>{FILLER[:-5]}</p>"),
            "long": page(f"<p>A damson. {FILLER * 9}</p>"),
            "short": page(f"<p>A damson. {FILLER}</p>"),
            "stemmed": page(f"<p>On pruned trees. {FILLER}</p>"),
            "exact": page(f"<p>On pruning trees. {FILLER}</p>"),
            "unlinked": page(f"<p>A quince. {FILLER}</p>"),
            "linked": page(f"<p>A quince too. {FILLER}</p>"),
            "linking": page(links),
            "listed": page(f"<p>{FILLER}</p><ul>{contents}</ul>"),
            "prose": page(f"<p>A papaya. {FILLER}</p>"),
            "uses join": page(f"<p>Call os.path.join(a, b), or os.path.join(c, d). {FILLER}</p>", "Tutorial"),
            "defines join": page(f'<dl><dt id="j">os.path.join(path)</dt><dd>{FILLER}</dd></dl>', "Paths"),
            "uses format": page(f"<p>As if by String.format(text). {FILLER}</p>", "Class Console"),
            "defines format": page(f"<h1>Class String</h1><p>{FILLER}</p><h3>format</h3><p>Formats.</p>", "String"),
            "uses map": page(f"<p>We hash each key of the map. {FILLER}</p>", "Class Cache"),
            "defines map": page(f"<h1>Class HashMap</h1><p>{FILLER}</p>", "HashMap"),
            "basket": page(
                f'<h3 id="new">Basket</h3><p>Weave a Basket. {FILLER}</p><h3 id="weave">weave</h3><p>Go.</p>', "Basket"
            ),
            "unstressed": page(f"<p>A graft joins two trees. {FILLER}</p>"),
            "stressed": page(f"<p>A <dfn>graft</dfn> joins two trees. {FILLER}</p>"),
            "longer operator": page(f"<p>One ::= two ::= three. {FILLER}</p>"),
            "whole operator": page(f"<p>One := two and three. {FILLER}</p>"),
            "longer name": page(f"<p>Call lo_open_all or lo_open_any. {FILLER}</p>"),
            "whole name": page(f"<p>Call lo_open or another. {FILLER}</p>"),
        }
    )
    with shelf.index:
        yield shelf


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("apricot", "titled", "untitled"),
        ("banana", "headed", "unheaded"),
        ("sour cherry", "together", "apart"),
        ("plum jam", "one order", "other order"),
        ("jam plum", "other order", "one order"),
        ("medlar ripen", "under heading", "over heading"),
        ("damson", "short", "long"),
        ("pruning", "exact", "stemmed"),
        ("pruned", "stemmed", "exact"),
        ("quince", "linked", "unlinked"),
        ("papaya", "prose", "listed"),
        ("os.path.join", "defines join", "uses join"),
        ("String.format", "defines format", "uses format"),
        ("hash map", "defines map", "uses map"),
        ("graft", "stressed", "unstressed"),
        (":=", "whole operator", "longer operator"),
        ("lo_open", "whole name", "longer name"),
    ],
)
def test_the_better_page_ranks_higher(shelf, query, better, worse):
    assert shelf.ranked(query)[0] == better
    assert shelf.hit(query, better).score > shelf.hit(query, worse).score + 0.001


@pytest.mark.parametrize(("lang", "first"), [("en", "asking"), ("fr", "other")])
def test_a_question_word_counts_little_only_in_its_language(tmp_path, lang, first):
    texts = {"asking": "comment", "other": "python", "another": "python zz zz zz", "neither": "zz"}
    shelf = Shelf(tmp_path).add({name: page(f"<p>{text}</p>", lang=lang) for name, text in texts.items()})
    with shelf.index:
        assert shelf.ranked("comment python", any_word=True)[0] == first


def test_a_dotted_name_leads_to_its_last_part(shelf):
    assert shelf.hit("Basket.weave", "basket").section_url.endswith("#weave")


def test_link_text_makes_no_hit_of_its_target(shelf):
    assert shelf.found("marmalade") == {"linking"}


@pytest.mark.parametrize(
    ("order", "expected"), [("date", "b c a"), ("size", "c a b"), ("name", "a b c"), ("date-asc", "a c b")]
)
def test_hits_can_be_sorted(sorted_shelf, order, expected):
    assert sorted_shelf.ranked(f"pear sort:{order}") == expected.split()
    assert sorted_shelf.ranked(f"pear sort:{order}", limit=1, page=2) == expected.split()[1:2]


@pytest.fixture(scope="module")
def sorted_shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("sorting"))
    (shelf.folder / "0").mkdir()
    for name, length, year in (("a", 2, 2001), ("b", 1, 2021), ("c", 3, 2011)):
        shelf.path(name).write_text(page(f"<p>pear {FILLER * length}</p>", name))
        os.utime(shelf.path(name), ((year - 1970) * 365 * 86400,) * 2)
    with shelf.add({}).index:
        yield shelf
