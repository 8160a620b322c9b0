"""Do joined, spaced and hyphenated spellings find each other, and is an unfinished word completed?"""

import random
import re

import pytest
from support.site import BASE_URL, paths

from scova.index.reader.spellings import Spellings
from scova.query.parser import parse
from scova.query.tree import Or, walk
from scova.search.rewriting.spellings import expand

SPELLINGS = [
    ("login", "log in", "log-in"),
    ("nodejs", "Node.js", "node js"),
    ("wifi", "Wi-Fi", "Wi‑Fi", "wi fi"),
    ("CS101", "CS 101", "cs-101", "CS\u00a0101"),
    ("email", "e-mail"),
    ("AB12X", "AB-12-X"),
    ("Straßenbahn", "Straßen-Bahn"),
]
BY_CHANCE = {"therapist": "the rapist", "another": "an other", "into": "in to", "format": "for mat"}
BY_CHANCE |= {"notable": "not able", "stop": "it's top", "research": "re.search", "311": "3.11"}
PAGES = {
    "chance-apart": f"<p>{', '.join(BY_CHANCE.values())}, --no-table-data. A car<p>pet, or a rain, bow.",
    "chance-joined": f"<p>{', '.join(BY_CHANCE)}",
    "menu": "<nav><a href=/>Web shop, giftbox, wholesale</a></nav><main><p>Our color and our pg_stat_activity</main>",
    "gone": "<p>Air ship, hovercraft, zeppelin",
    "note": "<p>The templ variable is gone, and the temple too. A car.",
    **{f"template-{number}": f"<p>A template for {number} cards" for number in range(5)},
    "guide.txt": "Temporary tables",
}


@pytest.fixture(scope="module")
def index(module_site):
    for name, html in PAGES.items():
        module_site.page(name, html)
    for group, spellings in enumerate(SPELLINGS):
        for number, spelling in enumerate(spellings):
            module_site.page(f"s{group}-{number}", f"<meta charset=utf-8><title>.</title><p>See {spelling} here")
    module_site.crawl().remove(BASE_URL + "gone.html")
    return module_site.index


@pytest.fixture
def snapshot(index):
    return index.snapshot()


def choices(snapshot, text, **options):
    root = expand(snapshot, parse(text).root, **options)
    return [other.text for node in walk(root) if isinstance(node, Or) for other in node.children[1:]]


@pytest.mark.parametrize(("group", "typed"), [(n, it) for n, spellings in enumerate(SPELLINGS) for it in spellings])
def test_each_spelling_finds_all(index, group, typed):
    results = index.search(typed)
    holders = [f"/s{group}-{number}.html" for number in range(len(SPELLINGS[group]))]
    assert (sorted(paths(results)[: len(holders)]), results.corrected) == (holders, None)


def test_an_unfinished_word_finds_the_pages_of_its_completion(index):
    assert {f"/template-{number}.html" for number in range(5)} <= set(paths(index.search("templ")))


@pytest.mark.parametrize("typed", [*BY_CHANCE, *BY_CHANCE.values(), "carpet", "rainbow", '"log in"'])
def test_words_that_stand_side_by_side_by_chance_are_not_one_word(snapshot, typed):
    root = parse(typed).root
    assert expand(snapshot, root) is root


@pytest.mark.parametrize("typed", ["webshop", "gift box", "wholes", "airship", "hover-craft", "zeppel"])
def test_menus_and_dead_pages_lend_no_choice(snapshot, typed):
    assert choices(snapshot, typed) == choices(snapshot, typed, typing=True) == []


def test_a_british_spelling_finds_the_american(snapshot):
    assert choices(snapshot, "colour") == ["color"]


@pytest.mark.parametrize(
    ("typed", "unfinished", "typing"),
    [
        ("templ", ["template"], ["template", "temple"]),
        ("templa", ["template"], ["template"]),
        ("car", [], ["cards"]),
        ("te", [], ["template", "templ", "temple"]),
        ("variable t", [], ["templ", "temple", "too"]),
        ("templa cards", [], []),
        ("templa type:html", ["template"], ["template"]),
        ("type:txt tem", ["temporary"], ["temporary"]),
        ("pg_stat_activ", ["pg_stat_activity"], ["pg_stat_activity"]),
    ],
)
def test_the_last_word_is_a_prefix(snapshot, typed, unfinished, typing):
    assert (choices(snapshot, typed), choices(snapshot, typed, typing=True)) == (unfinished, typing)


def test_filters_chosen_apart_hold_for_a_prefix(snapshot):
    assert choices(snapshot, "te", typing=True, refine="type:txt") == ["temporary"]


def test_the_table_of_neighbours_agrees_with_reading_the_text(site, monkeypatch):
    monkeypatch.setattr("scova.index.postings.neighbours.CHUNK", 7)
    chance = random.Random(4)
    words = ["".join(chance.choices("abя1", k=chance.randint(1, 4))) for _ in range(30)]
    text = "".join(chance.choice(words) + chance.choice([" ", " ", "-", ".", "_", ", ", "/"]) for _ in range(400))
    site.page("text", f"<meta charset=utf-8><title>.</title><p>{text}")
    spellings = Spellings(site.crawl().snapshot())
    pairs = set(re.findall(r"(?<![^\W_])(?=([^\W_]+)[ ._-]([^\W_]+))", text))
    for first in words:
        for second in words:
            found = {pair for _, pair, _ in spellings.apart(first + second)}
            assert ((first, second) in found) == ((first, second) in pairs), (first, second)
