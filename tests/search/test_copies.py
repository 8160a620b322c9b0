"""Versions, print views and sources of a page are one hit, and pages that only look alike are not."""

import random

import pytest
from support.site import BASE_URL, paths

import scova
from scova.search.engine import exact_pages, search


def prose(seed, count=60):
    """Sentences of made-up words, which no other seed has."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("bcdfgklmnprt", k=3)) + "o" + chance.choice("klmnp") + "a" for _ in range(count)]
    return " ".join(f"{' '.join(words[at : at + 10]).capitalize()}." for at in range(0, count, 10))


def html(heading, text, site_name="Tea"):
    return f"<html lang=en><title>{heading} — {site_name}</title><main><h1>{heading}</h1><p>{text}</p></main>"


def grouped(results):
    return {hit.url.removeprefix(BASE_URL): [url.removeprefix(BASE_URL) for url in hit.copies] for hit in results.hits}


@pytest.fixture(scope="module")
def manual(module_site):
    site = module_site
    for version, extra in (("v1", "samovar"), ("v2", "thermos"), ("v10", "thermos"), ("latest", "thermos")):
        site.page(f"/{version}/install", html("Install", f"{prose(1)} Fill the kettle {extra}.", f"Tea {version}"))
        site.page(f"/{version}/same", html("Licence", f"{prose(2)} Warranty."))
    site.page("/guide/brewing", html("Brewing", f"{prose(3)} Steep the leaves."))
    site.page("/guide/print/brewing", html("Brewing", f"{prose(3)} Steep the leaves. Printed."))
    site.page("/_sources/guide/brewing.rst.txt", f"Brewing\n=======\n\n{prose(3)} Steep the leaves. :ref:`toctree`")
    site.page("/serving", html("Serving", f"{prose(4)} Pouring."))
    site.page("/serving.md", f"# At the table\n\n{prose(4)}")
    return site.crawl()


def test_the_current_version_is_the_hit_and_the_others_follow_from_the_newest(manual):
    results = manual.search("kettle", facets=True)
    assert grouped(results) == {"latest/install.html": ["v10/install.html", "v2/install.html", "v1/install.html"]}
    assert (results.total, results.facets["kind"]) == (1, {"page": 1})
    assert results.to_json()["hits"][0]["copies"] == results.hits[0].copies


@pytest.mark.parametrize("query", ["samovar", "kettle samovar", "kettle -thermos", "kettle path:/v1/"])
@pytest.mark.parametrize("exact", [False, True])
def test_what_only_an_old_version_has_finds_that_one(manual, query, exact):
    assert grouped(manual.search(query, exact=exact)) == {"v1/install.html": []}


def test_of_close_matches_the_copy_with_most_of_the_words_is_shown(manual):
    for options in ({}, {"any_word": True}):
        assert {*grouped(manual.search("kettle samovar warranty", **options))} == {
            "v1/install.html",
            "latest/same.html",
        }


def test_a_refinement_picks_its_copy(manual):
    for query in ("kettle", "kettle thermos unheardof"):
        assert grouped(search(manual.snapshot(), query, refine="path:/v2/")) == {"v2/install.html": []}


def test_an_identical_page_is_found_in_each_version(manual):
    assert grouped(manual.search("warranty")) == {"latest/same.html": ["v10/same.html", "v2/same.html", "v1/same.html"]}
    assert paths(manual.search("warranty path:/v1/")) == ["/v1/same.html"]


def test_print_views_and_sources_come_under_the_page(manual):
    expected = {"guide/brewing.html": ["guide/print/brewing.html", "_sources/guide/brewing.rst.txt"]}
    assert grouped(manual.search("steep")) == grouped(manual.search("brewing")) == expected
    assert (
        paths(manual.search("toctree")) == paths(manual.search("steep type:txt")) == ["/_sources/guide/brewing.rst.txt"]
    )


def test_a_twin_that_is_found_by_its_file_name_comes_under_the_page(manual):
    results = manual.search("serving")
    assert (grouped(results), results.total) == ({"serving.html": ["serving.md"]}, 1)
    assert paths(manual.search("serving.md")) == ["/serving.md"]


def test_versions_that_are_found_by_file_name_are_one_hit(manual):
    assert grouped(manual.search("same*.html")) == {
        "latest/same.html": ["v10/same.html", "v2/same.html", "v1/same.html"]
    }


def test_programs_and_selectors_see_every_copy(manual):
    pages, first = exact_pages(manual.snapshot(), "kettle")
    assert len(pages) == len(first(10)) == 4
    assert manual.select('p:contains("kettle")').total == 4


def test_the_terminal_names_the_copies(manual, module_site):
    assert f"Also at {BASE_URL}v10/install.html, {BASE_URL}v2/" in module_site.run("search", "kettle").stdout


def test_a_pinned_copy_is_the_hit(manual, module_site):
    module_site.run("pins add", "fill", f"{BASE_URL}v2/install.html", check=True)
    results = manual.search("fill")
    assert grouped(results) == {"v2/install.html": ["latest/install.html", "v10/install.html", "v1/install.html"]}
    assert results.hits[0].pinned and results.total == 1


def test_a_boosted_version_is_the_hit(site):
    for version in ("v1", "v2", "latest"):
        site.page(f"/{version}/install", html("Install", f"{prose(1)} Kettle."))
    index = site.crawl(boost=["/v1/=2"])
    for query in ("kettle", '"kettle"', "install kettle"):
        assert grouped(index.search(query)) == {"v1/install.html": ["latest/install.html", "v2/install.html"]}


def test_pages_that_only_look_alike_stay_apart(site):
    text = f"{prose(5)} Oolong."
    pages = {
        "2021/fees": html("Fees", f"{text} 900"),
        "2025/fees": html("Fees", f"{text} 1200"),
        "news/2025/10/fees": html("Fees", f"{text} October"),
        "news/2025/11/fees": html("Fees", f"{text} November"),
        "en/v1/start": html("Start", f"{text} English"),
        "it/v2/start": html("Start", f"{text} Italiano"),
        "chapter/1/exercises": html("Exercises", f"{text} One"),
        "chapter/2/exercises": html("Exercises", f"{text} Two"),
        "releases/1.2/index": html("Release 1.2", text),
        "releases/1.3/index": html("Release 1.3", text),
        "news/1.2/index": f"<title>Tea 1.2 released</title><h1>Released</h1><p>{text}",
        "news/1.3/index": f"<title>Tea 1.3 released</title><h1>Released</h1><p>{text}",
        "releases/notes-1.2": html("Notes", f"{text} Early"),
        "releases/notes-1.3": html("Notes", f"{text} Late"),
        "v1/IntBuffer": html("IntBuffer", text),
        "v2/LongBuffer": html("LongBuffer", text),
        "v1/changes": html("Changes", f"{prose(6)} Oolong."),
        "v2/changes": html("Changes", f"{prose(7)} Oolong."),
        "prices": html("Prices", f"{prose(8)} Oolong."),
        "print/prices": html("Prices", f"{prose(9)} Oolong."),
        "prices.md": f"# Prices\n\n{prose(10)} Oolong.",
    }
    for path, content in pages.items():
        site.page(path if path.endswith(".md") else f"{path}.html", content)
    results = site.crawl().search("oolong", limit=50)
    assert results.total == len(pages)
    assert not any(hit.copies for hit in results.hits)


def test_bare_numbers_and_renumbered_chapters_are_versions_in_a_whole_manual(site):
    for version in (9, 15):
        for number in range(5):
            site.page(
                f"/docs/{version}/p{number}", html(f"Part {number}", f"{prose(number)} Sencha.", f"Tea {version}")
            )
        site.page(f"/docs/{version}/moved", html(f"{version}.1. Cups", f"{prose(20)} Sencha."))
    names = ["moved", *(f"p{number}" for number in range(5))]
    expected = {f"docs/15/{name}.html": [f"docs/9/{name}.html"] for name in names}
    assert grouped(site.crawl().search("sencha")) == expected


def test_of_identical_pages_in_numbered_folders_the_highest_is_kept(site):
    for version in (9, 15, 14):
        site.page(f"/docs/{version}/tea", html("Tea", "Sencha."))
    assert paths(site.crawl().search("sencha")) == ["/docs/15/tea.html"]


def test_private_and_removed_copies_are_never_named(tmp_path):
    index = scova.Index(tmp_path / "index")
    for version in ("1.0", "2.0", "3.0"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "a.html").write_text(html("Install", f"{prose(1)} Kettle.", version))
        index.crawl(tmp_path / version, base_url=f"{BASE_URL}{version}/", private=version == "3.0")
    assert grouped(index.search("kettle")) == {"3.0/a.html": ["2.0/a.html", "1.0/a.html"]}
    assert grouped(search(index.snapshot().public(), "kettle")) == {"2.0/a.html": ["1.0/a.html"]}
    index.remove(f"{BASE_URL}2.0/a.html")
    assert grouped(index.search("kettle")) == {"3.0/a.html": ["1.0/a.html"]}
    assert grouped(search(index.snapshot().public(), "kettle")) == {"1.0/a.html": []}


@pytest.mark.parametrize("seed", range(3))
def test_hits_agree_with_grouping_every_match_by_hand(site, seed):
    chance, words = random.Random(seed), ["assam", "matcha", "rooibos", "jasmine"]
    versions = ["stable", "latest", "3.11", "3.9", "v2", "4.0rc1", "dev"]  # from the best down
    held = {}
    for topic in range(14):
        for version in chance.sample(versions, chance.randint(1, 5)):
            own = held[topic, version] = {word for word in words if chance.random() < 0.6}
            text = f"{prose(100 * seed + topic, 60 + 10 * topic)} {' '.join(sorted(own))}."
            site.page(f"/{version}/t{topic}", html(f"Topic {topic}", text))
    index = site.crawl()
    for _ in range(25):
        wanted, unwanted = set(chance.sample(words, chance.randint(1, 2))), chance.choice([None, *words])
        only, order = chance.choice([None, None, *versions]), chance.choice(["", "sort:size", "sort:name"])
        expected = {}
        for topic in range(14):
            found = [
                f"{version}/t{topic}.html"
                for version in versions
                if wanted <= (own := held.get((topic, version), set())) and unwanted not in own
                if only in (None, version)
            ]
            if found:
                expected[found[0]] = found[1:]
        query = " ".join([*sorted(wanted), f"-{unwanted}" * bool(unwanted), f"path:/{only}/" * bool(only), order])
        whole = index.search(query, limit=100, exact=True, facets=True)
        assert grouped(whole) == expected, query
        assert whole.total == sum(whole.facets["kind"].values()) == len(expected)
        paged = [index.search(query, limit=4, page=page, exact=True) for page in range(1, 5)]
        assert [path for results in paged for path in paths(results)] == paths(whole)
        loose = index.search(query, limit=100)
        assert expected.items() <= grouped(loose).items(), query
        assert len({path.rpartition("/")[2] for path in paths(loose)}) == loose.total
