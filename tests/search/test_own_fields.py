"""Do the owner's fields, sections, categories and names filter and count as the manual says?"""

import json
import random
from collections import Counter

import pytest
from support.http import Server, links
from support.site import paths

import scova
from scova.errors import UsageError
from scova.search.presentation.facets import filter_text

FIELDS = {"dept": ".dept", "Study-level": "meta[name=level]"}


def course(*departments, level=""):
    spans = "".join(f"<li class=dept>{name}</li>" for name in departments)
    return f'<meta name=level content="{level}"><title>Course</title><section>An exam intro</section><ul>{spans}</ul>'


@pytest.fixture(scope="module")
def college(module_site):
    module_site.page("/science/a", course("Physics", " Società \n e <b>storia</b>", level="First year"))
    module_site.page("/science/b", course("PHYSICS", "physics", 'The "Old" Hall'))
    module_site.page("/arts/c", course("Smith, Jane", "歷史", level="first YEAR"))
    module_site.page("/arts/d", course("Smith", "OR", "long " * 30))
    module_site.page("/exam.zip", b"PK")
    return module_site.crawl(field=FIELDS, name="Main Campus")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("dept:physics", "ab"),
        ('exam DEPT:"societa e storia"', "a"),
        ("dept:societa", ""),
        ('dept:"Smith, Jane"', "c"),
        ("dept:历史", "c"),
        ("dept:(smith OR physics)", "abd"),
        ("intro -dept:physics", "cd"),
        ('study-level:"first year"', "ac"),
        ("exam and intro dept:smith", "d"),
        ("under:arts", "cd"),
        ("section:intro", "abcd"),
        ('intro source:"main campus"', "abcd"),
    ],
)
def test_filters(college, query, expected):
    assert sorted(path[-6] for path in paths(college.search(query))) == list(expected)


def test_every_count_is_what_its_filter_finds(college):
    facets = college.search("exam", facets=True).facets
    assert sorted(facets["dept"].values()) == [1, 1, 1, 1, 1, 1, 2]
    assert list(facets["study-level"].values()) == [2]
    for facet, counts in facets.items():
        for value, count in counts.items():
            assert college.search("exam", refine=filter_text(facet, value)).total == count, (facet, value)


def test_counts_agree_with_a_tally(site):
    chance, tags = random.Random(1), [f"t{number}" for number in range(12)]
    pages = [(chance.choice(["red", "blue"]), chance.sample(tags, chance.randrange(4))) for _ in range(60)]
    for number, (word, own) in enumerate(pages):
        site.page(f"/p{number}", f"<main><p>{word} {number}</p>" + "".join(f"<i>{tag}</i>" for tag in own))
    index = site.crawl(field="tag=i")
    for word in ("red", "blue"):
        tally = Counter(tag for colour, own in pages if colour == word for tag in own)
        assert index.search(word, facets=True).facets["tag"] == tally
        assert {tag: index.search(f"{word} tag:{tag}", exact=True).total for tag in tally} == tally


def test_a_changed_field_is_read_from_the_stored_pages(site):
    with Server() as server:
        server.page("/", course("Physics") + links("/b"))
        server.page("/b", course("History"))
        location = server.url("/")
        site.index.crawl(location)
    # The site is down by now.
    site.index.save(location, field="dept=.dept")
    site.index.reindex()
    assert paths(site.index.search("dept:history")) == ["/b"]


def test_a_field_can_be_added_and_cleared(site):
    site.page("/a", course("Physics"))
    site.crawl()
    assert site.crawl(field="dept=.dept").search("exam", facets=True).facets["dept"] == {"Physics": 1}
    assert "dept" not in site.crawl(field="").search("exam", facets=True).facets


@pytest.mark.parametrize(
    ("field", "named"),
    [
        ("dept", "NAME=SELECTOR"),
        ("my dept=.a", "my dept"),
        ("dept=p[", r"'p\[' is not a CSS selector"),
        ("Type=.a", "type is built in"),
        ("code=.a", "inside <code>"),
        ("page=.a", "page is a parameter"),
    ],
)
def test_a_bad_field_is_refused_by_name(site, field, named):
    with pytest.raises(UsageError, match=named):
        site.crawl(field=field)


def test_categories_need_no_setting_and_the_owner_can_overrule_them(site):
    for name, categories in {"a": ["News", "Student life"], "b": ["News"]}.items():
        data = json.dumps({"@type": "Article", "articleSection": categories})
        site.page(name, f"<script type=application/ld+json>{data}</script>" + course("Physics"))
    index = site.crawl()
    assert index.search("exam", facets=True).facets["category"] == {"News": 2, "Student life": 1}
    assert paths(index.search('category:"student life"')) == ["/a.html"]
    assert site.crawl(field="category=.dept").search("exam", facets=True).facets["category"] == {"Physics": 2}


@pytest.mark.parametrize("base_url", ["https://site.test/in/here/", ""])
@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ("a b c", {}),
        ("a news/b news/old/c città/d città/e lone/f", {"news": 2, "città": 2}),
        ("index en/news/a en/news/b en/shop/c en/shop/d", {"news": 2, "shop": 2}),
        ("a b news/c news/d", {"news": 2}),
        ("2023/05/a 2023/05/b 2024/01/c 2024/01/d first-post/index second-post/index", {}),
    ],
)
def test_sections_are_the_folders_that_divide_a_site(site, base_url, pages, expected):
    for number, path in enumerate(pages.split()):
        site.page(path, f"<p>exam {number}")
    assert site.crawl(base_url=base_url).search("exam", facets=True).facets["section"] == expected


def test_category_is_a_word_where_no_page_has_one(site):
    site.page("/wiki", "<title>Category:Fees</title><p>Pages in this category")
    assert paths(site.crawl().search("Category:Fees")) == ["/wiki.html"]


def test_a_folder_of_lists_is_no_section(site):
    titles = {f"/news/n{number}.html": f"Story number {number} of the year" for number in range(8)}
    for path, title in titles.items():
        site.page(path, f"<title>{title}</title><h1>{title}</h1><p>What the exam in {path} was about, at some length.")
    for number in range(4):
        site.page(f"/shop/s{number}", f"<p>exam paper {number}")
        teasers = [f"<h2><a href={url}>{title}</a></h2><p>What the exam in {url} was" for url, title in titles.items()]
        site.page(f"/tag/t{number}", f"<title>Tag {number}</title>" + "".join(teasers[number : number + 5]))
    assert site.crawl().search("kind:page", facets=True).facets["section"] == {"news": 8, "shop": 4}


def test_a_hidden_page_lends_nothing_to_a_facet(site):
    for path, department in {"hr/a": "PHYSICS", "hr/b": "Payroll", "z": "Physics"}.items():
        site.page(path, course(department))
    index = site.crawl(field=FIELDS)
    index.save(site.root, exclude="hr/")
    facets = scova.Index(index.folder).search("exam", facets=True).facets
    assert (facets["dept"], facets["section"]) == ({"Physics": 1}, {})


def test_a_section_counts_what_a_click_gives_where_versions_are_one_hit(site):
    words = [f"word{number}" for number in range(400)]
    for number in range(4):
        text = " ".join(random.Random(number).sample(words, 80))
        for version in ("v1", "v2", "v3"):
            site.page(f"/{version}/p{number}", f"<title>Topic {number}</title><p>exam {text} since {version}")
    index = site.crawl()
    results = index.search("exam", facets=True)
    clicked = {it: index.search("exam", refine=f"under:{it}").total for it in ("v1", "v2", "v3")}
    assert results.total == 4
    assert results.facets["section"] == clicked == {"v1": 4, "v2": 4, "v3": 4}
