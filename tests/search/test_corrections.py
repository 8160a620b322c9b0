"""Are sure slips corrected, and is everything else left as it was typed?"""

import random
from string import ascii_lowercase

import pytest
from rapidfuzz.distance import OSA
from support.site import BASE_URL

from scova.search.assist.complete import completions
from scova.search.assist.correct import correction
from scova.search.assist.languages import is_real_word
from scova.search.assist.suggest import suggestion
from scova.store.lists.synonyms import Synonyms, add_synonyms
from scova.text.slips import slip_cost

LONG_WORDS = ["middleware", "authentication", "replication", "timetable", "scholarship", "ConcurrentHashMap"]
PAGES = {
    "home": "<nav><a href=/>Wholesale</a></nav><main><p>These pages have the Wi-Fi code and green tea.</main>",
    "long": f"<p>{', '.join(LONG_WORDS)}",
    "tools": "<p>Run pg_dump, then call os.path.join or to_char. A pth file. Take CS101 on the net. H2O.",
    "bread": "<p>Bake the bread in an oven. Bread, bread and more bread.",
    "more-bread": "<p>Bread again, and a healthy meal.",
    "brake": "<p>A bicycle has a brake, and it may break.",
    "guide.txt": "Installation of the broadband router",
    "gone": "<p>Zeppelin",
}


@pytest.fixture(scope="module")
def index(module_site, tmp_path_factory):
    for name, html in PAGES.items():
        module_site.page(name, html)
    module_site.page("midlware-kubernetes.zip", b"PK")
    module_site.crawl().remove(BASE_URL + "gone.html")
    staff = tmp_path_factory.mktemp("staff")
    (staff / "pay.html").write_text("<p>Salaries")
    module_site.index.crawl(staff, private=True)
    add_synonyms(module_site.index.folder, [Synonyms(("oven", "timetabel"), one_way=True)])
    return module_site.index


@pytest.fixture
def snapshot(index):
    return index.snapshot().public()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("midleware", "middleware"),
        ("How do I use Midleware?", "How do I use Middleware?"),
        ("autentification", None),
        ("authentacaton", "authentication"),
        ("concurenthashmap", "ConcurrentHashMap"),
        ("green tae", "green tea"),
        ("gree ntea", "green tea"),
        ("thebread", "the bread"),
        ("kuberentes", "kubernetes"),
        ("pg_dupm", "pg_dump"),
        ("pg_dumb", "pg_dump"),
        ("ti_char", "to_char"),
        ("os.pth.join()", "os.path.join()"),
        ("os.path.jion", "os.path.join"),
        ("breaf", "bread"),
        ("bicycle breaj", "bicycle break"),
        ("oven breaj", "oven bread"),
        ("url:breaf breaf", None),
        ("-breaf midleware", "-breaf middleware"),
    ],
)
def test_correction(snapshot, typed, meant):
    assert correction(snapshot, typed) == meant


@pytest.mark.parametrize(
    "typed",
    ["wages", "wealthy", "childcare", "bead", "midlware", "timetabel", "wifi", "CS102", "H2O2", "NEF", "middlew", ""],
)
def test_a_word_that_may_be_meant_is_not_changed(snapshot, typed):
    assert correction(snapshot, typed) is None


@pytest.mark.parametrize("typed", ["wholesael", "zepelin", "salraies"])
def test_menus_and_dead_and_private_pages_lend_no_word(snapshot, typed):
    assert correction(snapshot, typed) is None


@pytest.mark.parametrize(
    ("typed", "meant"), [("midleware", "middleware"), ("pg_dupm", "pg_dump"), ("os.path.jion", "os.path.join")]
)
def test_a_correction_is_searched_at_once(index, typed, meant):
    results = index.search(typed)
    assert (results.corrected, results.hits[0].url) == (meant, index.search(meant).hits[0].url)


def test_the_owner_is_lent_private_words(index):
    assert correction(index.snapshot(), "salraies") == "salaries"


def test_nonsense_is_not_corrected(snapshot):
    chance = random.Random(1)
    words = ["".join(chance.choices(ascii_lowercase, k=chance.randint(4, 10))) for _ in range(300)]
    assert [word for word in [*words, "asdfgh qwrtz breaf"] if correction(snapshot, word)] == []


def test_any_one_slip_in_a_long_word_is_corrected(snapshot):
    chance = random.Random(2)
    for word in LONG_WORDS * 30:
        at, letter = chance.randrange(1, len(word) - 4), chance.choice(ascii_lowercase)
        middle = chance.choice(["", letter, letter + word[at], word[at + 1] + word[at]])
        typed = (word[:at] + middle + word[at + (2 if middle == word[at + 1] + word[at] else 1) :]).lower()
        if typed not in (word.lower(), "midlware"):
            assert correction(snapshot, typed) == word, typed


def test_a_slip_has_a_cost_if_two_edits_explain_it():
    chance = random.Random(3)
    for _ in range(2000):
        typed, meant = ("".join(chance.choices("abdm", k=chance.randint(1, 5))) for _ in range(2))
        assert (slip_cost(typed, meant) < float("inf")) == (OSA.distance(typed, meant) <= 2), (typed, meant)


def test_corrections_suggestions_and_completions_obey_filters(index, snapshot):
    assert correction(snapshot, "type:txt instalaltion") == "type:txt installation"
    assert correction(snapshot, "type:html instalaltion") is None
    assert correction(snapshot, "instalaltion", refine="type:html") is None
    assert correction(snapshot, "type:txt kuberentes") is None
    assert correction(snapshot, "url:brake breaf") == "url:brake break"
    assert index.search('type:txt "instalaltion"').suggestion == 'type:txt "installation"'
    assert index.search('type:html "instalaltion"').suggestion is None
    assert suggestion(snapshot, '"instalaltion"', refine="type:html") is None
    assert index.complete("type:txt br") == ["type:txt broadband"]
    assert index.complete("(type:txt OR type:pdf) br") == ["(type:txt OR type:pdf) broadband"]
    assert index.complete("type:pdf br") == []
    assert completions(snapshot, "br", refine="type:txt") == ["broadband"]
    assert index.complete("-oven -healthy -router br") == [f"-oven -healthy -router {it}" for it in ("brake", "break")]


def test_the_last_word_is_not_corrected_while_it_begins_another(snapshot):
    assert correction(snapshot, "pg_dum") == "pg_dump"
    assert correction(snapshot, "pg_dum", typing=True) is None
    assert correction(snapshot, "midleware", typing=True) == "middleware"


def test_real_words(snapshot):
    real = ["wages", "childcare", "favourite", "centre", "webinar", "smartphone", "unstage", "whats"]
    assert [word for word in real if not is_real_word(snapshot, word)] == []
    assert [word for word in ["templ", "recieve", "xqzzt", "asdfgh", "stipendio"] if is_real_word(snapshot, word)] == []


def test_real_words_are_those_of_the_sites_language(site):
    site.page("orari", "<html lang=it><p>Il conto della biblioteca e gli orari della città")
    snapshot = site.crawl().snapshot()
    assert is_real_word(snapshot, "stipendi")
    assert [correction(snapshot, word) for word in ("bibloiteca", "cittta", "canto")] == ["biblioteca", "città", None]
