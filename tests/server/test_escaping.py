"""Does every text stay text in the parts of a page, whatever field it comes from?"""

from dataclasses import fields
from importlib.resources import files
from itertools import product
from pathlib import Path

import pytest
import turbohtml

from scova.search.results import Hit
from scova.server.http.addresses import ShownHit
from scova.server.pages import facets, fragments
from scova.server.templating.compiling import compiled
from scova.server.templating.rendering import Html, highlighted, joined, variables_of

# In capitals, since a file's type is shown so. Each mark also comes alone, as does what the compiler gives a meaning.
HOSTILE = ['"><IMG SRC=X ONERROR=ALERT(1)>', '" ONCLICK="X', "<IMG ", "&LT;", "'+{X}\\"]
SERVER = Path(str(files("scova.server")))


def shape_and_texts(html, text):
    """The elements with their attributes, and the text of the whole, with `text` replaced by a mark."""
    body = turbohtml.parse(f"<body><table>{html}</table>" if "<tr>" in html else f"<body>{html}").select_one("body")
    elements = [
        (it.tag, {name: str(value).replace(text, "§") for name, value in it.attrs.items()}) for it in body.select("*")
    ]
    return elements, body.text.replace(text, "§")


def assert_stays_text(write):
    """Hostile text gives the same page as harmless text does."""
    expected = shape_and_texts(write("HARMLESS"), "HARMLESS")
    assert "§" in str(expected)
    for text in HOSTILE:
        assert shape_and_texts(write(text), text) == expected


def filled(record, text, **others):
    """With `text` in every field that can hold one, so that a new field is tested too."""
    return record(**{it.name: text for it in fields(record) if it.type in (str, str | None)} | others)


@pytest.mark.parametrize(
    ("kind", "order", "is_exact", "address"),
    list(product(["page", "document", "file"], ["relevance", "date"], [True, False], [{}, {"address": ""}])),
)
def test_every_field_of_a_hit(kind, order, is_exact, address):
    def shown(text):
        facts = {"size": 5, "modified": 0, "score": 1.0, "exact": is_exact}
        hit = filled(Hit, text, kind=kind, snippet=text * 3, highlights=[(len(text), 2 * len(text))], **facts)
        if kind == "file":
            hit.highlights = [(2 * len(text), 3 * len(text))]
        return filled(ShownHit, text, hit=hit, is_text=kind != "file", **address)

    assert_stays_text(lambda text: fragments.hit_list([shown(text)], order, "en"))
    assert_stays_text(lambda text: fragments.folder_rows([shown(text)], "en"))


@pytest.mark.parametrize("is_chosen", [True, False])
def test_every_field_of_a_facet_or_link(is_chosen):
    assert_stays_text(lambda text: facets._list(text, [facets._item(text, 3, text, is_chosen, "en")], "en"))
    assert_stays_text(lambda text: fragments.order_links([(text, text, is_chosen)], "en"))
    assert_stays_text(lambda text: fragments.pager(text, 4, 9, "en"))
    assert_stays_text(lambda text: fragments.hidden_fields({text: text}))


@pytest.mark.parametrize("template", ["results.html", "search.html", "help.html"])
def test_every_variable_of_a_compiled_page(template):
    names = sorted(variables_of(template))
    for empty in [None, *names]:
        assert_stays_text(
            lambda text, empty=empty: compiled(template, "en")(**{it: "" if it == empty else text for it in names})
        )


def test_markup_that_is_put_together_by_hand_is_shown_as_text():
    marked = highlighted("tea", [(0, 3)])
    assert joined([marked]) == "<mark>tea</mark>"
    for by_hand in (marked + "<b>", f"{marked}<b>"):
        assert "<" not in joined([by_hand])
    assert isinstance(marked, Html)


def test_only_the_renderer_can_declare_a_text_to_be_markup():
    sources = [path for path in SERVER.rglob("*") if path.suffix in (".py", ".html", ".xml", ".svg")]
    declaring = ("Html(", "Markup(", "|safe", "| safe", "autoescape false")
    found = {path.name for path in sources if any(mark in path.read_text("utf-8") for mark in declaring)}
    # The Markup of local_pages.py is the parser's input, which is served in a sandbox.
    assert found - {"local_pages.py"} == {"rendering.py", "compiling.py"}
