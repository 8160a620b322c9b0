"""Which section does a hit link to, and what does it quote?"""

import pytest
from support.shelf import Shelf, highlighted, page

LONG = "Plain words go on and on without saying much at all. " * 12
CONTENTS = "".join(f'<li><a href="#{word}">Growing {word}</a></li>' for word in ("kale", "leeks", "okra", "yams"))

PAGES = {
    "guide": page(
        f"""<h1>Garden</h1><p>An introduction.</p><ul>{CONTENTS}</ul>
        <section id="kale"><h2>Greens<a href="#kale">¶</a></h2><p>Sow kale early.</p>
            <section id="pests"><h3>Pests</h3><p>Pigeons are pests.</p></section>
            <p>Harvest in frost.</p></section>
        <h2 id="leeks">Alliums</h2><p>Blanch the leeks.</p><h3>Soil</h3><p>They like loam.</p>
        <h2>Tools</h2><p>Keep a dibber.</p>
        <a name="old"></a><h2>Lore</h2><p>Plant by the moon.</p>
        <h2><a id="città &amp; co"></a>Town</h2><p>Use a balcony.</p>
        <dl><dt id="mulch">mulch</dt><dd>A layer of straw.</dd></dl><p>Lastly, compost.</p>""",
        "Vegetable almanac",
    ),
    "long": page(f"<p>{LONG} The heron waits. {LONG} A heron catches an eel. {LONG}</p>"),
    "chinese": page(f"<p>{'这里有很多没有意思的文字，' * 30}白鹭在等待。{'后面还有很多文字。' * 30}</p>", lang="zh"),
    "chrome": page("<nav data-scova-ignore>Home otter</nav><p>An otter <i data-scova-ignore>advert</i> dives.</p>"),
    "private": page("<p>A secret badger.</p>").replace("<title>", '<meta name="robots" content="nosnippet"><title>'),
    "partly": page(
        """<p>Ferrets are playful. <span data-nosnippet>Mink cost <b data-nosnippet>ninety</b>.</span> They sleep.</p>
        <div data-nosnippet><h2 id="offer">Polecat offer</h2><p>A sable is free.</p></div>"""
    ),
    "element": page(f"<p>A stoat is small. {LONG}</p><table><tr><td>Price of a stoat</td></tr></table>"),
    "plain": page('<div>Wombat</div><h2 id="diet">Diet</h2><p>Roots and bark.</p>', "Wombat"),
    "empty": page("", "Pine marten"),
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("snippets")).add(PAGES)
    with shelf.index:
        yield shelf


@pytest.mark.parametrize(
    ("query", "fragment", "heading", "snippet"),
    [
        ("kale", "kale", "Greens", "Sow kale early."),
        ("greens", "kale", "Greens", "Greens Sow kale early."),
        ("pests", "pests", "Pests", "Pigeons are pests. Harvest in frost."),
        ("pigeons", "pests", "Pests", "Pigeons are pests. Harvest in frost."),
        ("frost", "kale", "Greens", "Harvest in frost."),
        ("leeks", "leeks", "Alliums", "Blanch the leeks."),
        ("growing leeks", "leeks", "Alliums", "Blanch the leeks."),
        ("loam", "leeks", "Alliums", "They like loam."),
        ("dibber", "", "", "Keep a dibber."),
        ("moon", "old", "Lore", "Plant by the moon."),
        ("balcony", "citt%C3%A0%20&%20co", "Town", "Use a balcony."),
        ("straw", "mulch", "mulch", "A layer of straw. Lastly, compost."),
        ("compost", "citt%C3%A0%20&%20co", "Town", "Lastly, compost."),
        ("okra", "", "", "Growing okra Growing yams"),
        ("almanac", "", "", "Garden An introduction."),
    ],
)
def test_a_hit_links_to_the_section_that_it_quotes(shelf, query, fragment, heading, snippet):
    hit = shelf.hit(query, "guide")
    assert "#" not in hit.url
    assert (hit.section_url.partition("#")[2], hit.section, hit.snippet) == (fragment, heading, snippet)


def test_a_snippet_goes_on_after_a_line_that_repeats_the_title(shelf):
    assert shelf.hit("wombat", "plain").snippet == "Wombat Diet Roots and bark."


def test_the_snippet_is_where_the_words_meet(shelf):
    hit = shelf.hit("heron eel", "long")
    assert "A heron catches an eel." in hit.snippet
    assert highlighted(hit) == ["heron", "eel"]
    assert hit.snippet.startswith("… ") and hit.snippet.endswith(" …")
    assert len(hit.snippet) < 260


def test_a_snippet_without_spaces_is_cut_between_characters(shelf):
    hit = shelf.hit("白鹭", "chinese")
    assert highlighted(hit) == ["白鹭"]
    assert 40 < len(hit.snippet) < 100


@pytest.mark.parametrize("query", ["otter", "advert in:all", "home in:all"])
def test_chrome_is_never_quoted(shelf, query):
    assert shelf.hit(query, "chrome").snippet == "An otter dives."


@pytest.mark.parametrize("query", ["ferrets", "mink", "ninety", '"sable is"', "*olecat", "span:mink", "h2:polecat"])
def test_text_marked_nosnippet_is_found_but_never_quoted(shelf, query):
    (hit,) = shelf.index.search(query).hits
    assert (hit.snippet, hit.section) == ("Ferrets are playful. They sleep.", "")


def test_nosnippet_is_obeyed(shelf):
    hit = shelf.hit("badger", "private")
    assert (hit.snippet, hit.highlights) == ("", [])


def test_an_element_query_quotes_the_element(shelf):
    assert shelf.hit("td:stoat", "element").snippet == "Price of a stoat"


def test_a_page_with_only_a_title_is_a_hit(shelf):
    assert shelf.hit("marten", "empty").snippet == ""
