"""Is a plain query ranked as a whole, with each hit that lacks a word marked, counted and filtered?"""

import random

import pytest
from support.college import college, judged
from support.shelf import Shelf, page

from scova.errors import UsageError
from scova.search.ranking.whole_query import LEADERS

FILLER = "Some other words follow here so that the page has a paragraph of ordinary length to it. "


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = college(tmp_path_factory.mktemp("plain"))
    chapters = [
        ("rules", "Rules", "Every member signs the register and wears a badge in the building."),
        ("pets", "Animals", "Dogs and cats may not be kept in bedrooms. A guide dog is welcome."),
        ("noise", "Quiet hours", "Music and parties must stop at midnight, so that neighbours can sleep."),
    ]
    sections = "".join(f"<h2 id={name}>{title}</h2><p>{f'{text} ' * 3}</p>" for name, title, text in chapters)
    menu = "<nav data-scova-ignore><a href=/shop>Souvenirs</a></nav>"
    shelf.add(
        {
            "handbook": page(f"{menu}<h1>Handbook</h1>{sections}", "Handbook"),
            "diary": page("<p>How do I know that I will send no email? I do not.</p>", "Diary"),
            "migrations": page(
                f"<p>{FILLER} Birds make migrations.</p><h2 id=a>Routes</h2><p>{FILLER * 9}</p>"
                "<h2 id=b>Migrations</h2><p>Migrations and more migrations.</p>",
                "Migrations",
            ),
            "help desk": page("<p>The IT desk mends computers.</p>", "IT desk"),
            "desks": page("<p>A desk stands in every study, and a desk lamp on each desk.</p>", "Desk"),
        },
        "1",
    )
    shelf.add({"cafe": page("<p>Lunch and dinner are served to guests.</p>", "Café", "en")}, "2")
    with shelf.index:
        yield shelf


@pytest.mark.parametrize(
    "opening", ["how do I", "where can I find", "I am looking for", "please tell me about", "What's the best way to"]
)
def test_the_opening_of_a_question_changes_neither_the_first_hit_nor_the_matches(shelf, opening):
    for query, right in judged("own-terms"):
        assert shelf.ranked(f"{opening} {query}?")[0] == right, query
        assert set(shelf.ranked(f"{opening} {query}")) >= shelf.found(query), query


def test_a_page_that_happens_to_hold_the_fillers_hides_no_other(shelf):
    results = shelf.index.search("how do I send email")
    assert [shelf.name(hit) for hit in results.hits if hit.exact] == ["diary"]
    assert "email" in shelf.ranked("how do I send email")[:3]
    assert not results.relaxed


def test_a_page_that_lacks_a_minor_word_can_come_first(shelf):
    first = shelf.index.search("library opening hours spring loans").hits[0]
    assert (shelf.name(first), first.exact) == ("library", False)


@pytest.mark.parametrize(
    ("query", "right"), [("childcare", "nursery"), ("physician", "health"), ("puppy kitten", "handbook")]
)
def test_meaning_finds_a_page_with_none_of_the_words(shelf, query, right):
    results = shelf.index.search(query)
    assert (shelf.name(results.hits[0]), results.relaxed, results.corrected) == (right, True, None)
    assert not any(hit.exact for hit in results.hits)
    assert shelf.index.search(query, exact=True).total == 0


def test_the_link_and_snippet_lead_to_the_section_that_answers(shelf):
    hit = shelf.hit("can I bring my puppy", "handbook")
    assert (hit.section_url.partition("#")[2], hit.section) == ("pets", "Animals")
    assert "Dogs and cats" in hit.snippet


def test_a_title_leads_to_the_top_of_its_page(shelf):
    hit = shelf.hit("migrations", "migrations")
    assert (hit.section_url, hit.section) == (hit.url, "")
    assert "Birds make migrations" in hit.snippet


def test_nonsense_finds_nothing(shelf):
    chance = random.Random(1)
    for _ in range(150):
        words = ["".join(chance.choices("bcdfghjklmnpqrstvwxz" + "aeiou", k=chance.randint(7, 11))) for _ in range(3)]
        query = chance.choice(["", "how do I ", "the "]) + " ".join(words[: chance.randint(1, 3)])
        assert shelf.index.search(query).total == 0, query


@pytest.mark.parametrize("query", ["volcano eruption", "saxophone", "penguins"])
def test_a_subject_that_the_site_lacks_finds_nothing(shelf, query):
    assert shelf.ranked(query) == []


def test_a_word_of_a_menu_makes_no_hit(shelf):
    assert "handbook" not in shelf.ranked("souvenirs")
    assert shelf.found("souvenirs in:all") == {"handbook"}


def test_capitals_make_a_name_of_a_filler(shelf):
    assert shelf.ranked("IT desk")[0] == "help desk"


@pytest.mark.parametrize(
    "query",
    [
        '"student card"',
        "student AND card",
        "student and card",
        "student card -lost",
        "title:student card",
        "stud* card",
    ],
)
def test_syntax_adds_no_other_hits(shelf, query):
    assert shelf.ranked(query) == shelf.ranked(query, exact=True) != []


def test_a_small_and_is_a_word_of_a_sentence_too(shelf):
    assert shelf.ranked("what should I do if my card is lost or was stolen")[0] == "card"
    assert shelf.ranked("wages and payslips")[0] == "payroll"


def test_totals_facets_pages_and_orders_agree_with_one_list(shelf):
    for query, _ in judged("own-words"):
        whole = shelf.index.search(query, limit=100, facets=True)
        names = [shelf.name(hit) for hit in whole.hits]
        assert whole.total == len(set(names)) == sum(whole.facets["source"].values()), query
        assert [hit.score for hit in whole.hits] == sorted((hit.score for hit in whole.hits), reverse=True)
        assert whole.relaxed == (whole.total > 0 and not any(hit.exact for hit in whole.hits))
        assert [name for number in range(1, 15) for name in shelf.ranked(query, limit=4, page=number)] == names
        assert sorted(shelf.ranked(query, refine="sort:size")) == sorted(names)
        for source, count in whole.facets["source"].items():
            assert shelf.index.search(query, refine=f"source:{source}").total == count, query


def test_only_a_few_others_join_the_matches(tmp_path):
    many = Shelf(tmp_path).add({f"p{n}": page(f"<p>Green leaves, batch b{n}x.</p>") for n in range(100)})
    assert many.index.search("green parrots").total == LEADERS


def test_filters_and_privacy_apply_before_ranking(tmp_path):
    shelf = Shelf(tmp_path).add({f"p{n}": page(f"<p>Physicians treat the sick, ward w{n}x.</p>") for n in range(60)})
    shelf.add({"annex": page("<p>A doctor sees patients in the clinic.</p>")}, "1")
    annex = shelf.index.status().sources[1].id
    assert "annex" not in shelf.ranked("sick physician")
    assert shelf.ranked(f"sick physician source:{annex}") == ["annex"]
    assert shelf.ranked("sick physician", refine=f"source:{annex}") == ["annex"]
    assert shelf.ranked("sick physician", sources=[annex]) == ["annex"]


def test_a_removed_page_is_not_found_by_its_meaning(tmp_path):
    shelf = college(tmp_path)
    shelf.index.remove(shelf.hit("childcare", "nursery").url)
    assert "nursery" not in shelf.ranked("childcare")


def test_fillers_are_those_of_the_pages_language(tmp_path):
    shelf = Shelf(tmp_path / "fr").add(
        {
            "network": page("<p>Le réseau se configure avec une adresse.</p>", "Configuration du réseau", "fr"),
            "questions": page("<p>Comment lire le manuel, et comment poser une question.</p>", "Questions", "fr"),
        }
    )
    assert shelf.ranked("comment configurer le réseau")[0] == "network"
    english = Shelf(tmp_path / "en").add(
        {"with": page("<p>Add a comment to a post.</p>"), "without": page("<p>A post.</p>")}
    )
    assert english.ranked("comment post")[0] == "with"


def test_a_search_cannot_be_exact_and_for_any_word(shelf):
    with pytest.raises(UsageError, match="choose one"):
        shelf.index.search("student card", exact=True, any_word=True)


@pytest.mark.parametrize("query", ["必读", "火山", "3.12"])
def test_half_a_word_or_number_makes_no_close_match(tmp_path, query):
    pages = {"zh": page("<p>绿茶必须用温水，读书时喝。</p>", lang="zh"), "en": page("<p>Version 3 has 12 parts.</p>")}
    assert Shelf(tmp_path).add(pages).ranked(query) == []
