"""Do pages in the visitor's language come first, and is a page with its translations one hit?"""

import random

import numpy as np
import pytest
from support.site import BASE_URL, paths

from scova.errors import UsageError
from scova.search.copies.translations import connected

TEXTS = {"en": "Install it with", "it": "Installalo con", "de": "Installiere es mit"}


def html(language, body, title="", alternates=None):
    links = "".join(f'<link rel=alternate hreflang={tag} href="{url}">' for tag, url in (alternates or {}).items())
    return f"<html lang={language}><meta charset=utf-8><title>{title}</title>{links}<body data-scova-body><p>{body}"


@pytest.fixture(scope="module")
def index(module_site):
    for language, text in TEXTS.items():
        for number in (1, 2):
            module_site.page(f"{language}/n{number}", html(language, f"{text} {'apt ' * number}tool. {'x ' * 9}"))
        # Each names all; only the original names the others; all name the home pages.
        everyone = {tag: f"{BASE_URL}{tag}/all.html" for tag in TEXTS} | {"x-default": BASE_URL}
        module_site.page(f"{language}/all", html(language, f"{text} snap tool", alternates=everyone))
        named = TEXTS if language == "en" else ["en"]
        anchors = "".join(f'<a rel=alternate hreflang={tag} href="../{tag}/star.html">→</a>' for tag in named) * 2
        module_site.page(f"{language}/star", html(language, f"{text} flatpak") + anchors)
        for name in ("index", "w1", "w2"):
            homes = {tag: f"/{tag}/" for tag in TEXTS}
            module_site.page(f"{language}/{name}", html(language, f"{text} cargo {name}", alternates=homes))
    module_site.page("en/best", html("en", "<h1>Library</h1><p>library " * 4, "Library"))
    module_site.page("it/aside", html("it", "library " + "altro " * 400))
    return module_site.crawl()


@pytest.mark.parametrize("query", ["apt", "apt tool", '"apt tool"'])
@pytest.mark.parametrize(("tag", "folder"), [("it", "/it/"), ("de-AT", "/de/"), ("en_GB", "/en/")])
def test_the_visitors_language_leads(index, query, tag, folder):
    found = paths(index.search(query, language=tag))
    assert sorted(found[:2]) == [folder + "n1.html", folder + "n2.html"]
    assert len([path for path in found if "/n" in path]) == 6


def test_a_passing_mention_does_not_bury_the_page_about_it(index):
    assert paths(index.search("library", language="it")) == ["/en/best.html", "/it/aside.html"]


def test_a_language_that_the_site_lacks_changes_nothing(index):
    assert paths(index.search("apt", language="fi")) == paths(index.search("apt"))
    with pytest.raises(UsageError, match="no language tag"):
        index.search("apt", language="italian")


@pytest.mark.parametrize(("word", "name"), [("snap", "all"), ("flatpak", "star")])
def test_translations_are_one_hit(index, word, name):
    for query, options, shown in (
        (word, {}, "en"),
        (word, {"language": "it"}, "it"),
        (f"{word} lang:de", {"language": "it"}, "de"),
        (word, {"language": "it", "refine": "lang:de"}, "de"),
    ):
        assert paths(index.search(query, **options)) == [f"/{shown}/{name}.html"]
    assert paths(index.search(f"installiere {word}", language="it"))[0] == f"/de/{name}.html"
    results = index.search(word, facets=True)
    assert sorted(results.hits[0].copies) == [f"{BASE_URL}{it}/{name}.html" for it in ("de", "it")]
    assert results.facets["language"] == {"de": 1, "en": 1, "it": 1}


def test_links_to_the_home_pages_group_nothing(index):
    assert index.search("cargo").total == 9


def test_connected_agrees_with_merging_sets():
    chance = random.Random(1)
    for _ in range(100):
        pairs = [(chance.randrange(30), chance.randrange(30)) for _ in range(chance.randrange(1, 40))]
        least = list(range(30))
        for one, other in pairs:
            low, high = sorted((least[one], least[other]))
            least = [low if it == high else it for it in least]
        assert connected(30, *np.array(pairs).T).tolist() == least


def test_a_long_english_listing_does_not_decide_a_pages_language(site):
    french = "<p>Le réseau est configuré par un démon qui démarre avec le système, et vous pouvez le régler là."
    english = "<p>" + "This is the part of the manual that has not been translated, and it is long. " * 9
    site.page("french", "<meta charset=utf-8>" + french * 5 + english + french * 5)
    site.page("english", "<meta charset=utf-8>" + english * 5 + french * 3 + english * 5)
    assert {hit.url: hit.language for hit in site.crawl().search("manual").hits} == {
        f"{BASE_URL}french.html": "fr",
        f"{BASE_URL}english.html": "en",
    }
