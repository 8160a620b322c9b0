"""Is a row in the table of fields, with an attribute of Hit, all that a new field needs?

Crawls and searches run in processes of their own, so the two files are edited in a copy of the package.
"""

import json
import os
import shutil
from pathlib import Path

import pytest
from support.served import Served

import scova

ROWS = """
    Field(
        "office",
        Holds.LABEL,
        lambda page: page.meta("office"),
        filters={"office": any_of(readers.label)},
        facet=Facet("office", "office", "Office"),
        order="office",
        meaning="Who keeps the page.",
    ),
    Field(
        "credits",
        Holds.NUMBER,
        lambda page: int(page.meta("credits")) if page.meta("credits") else None,
        filters={"credits": readers.size},
        facet=Facet("credits", "credits", "Credits"),
        order="credits",
    ),
"""
ATTRIBUTES = """
    office: str = ""
    credits: int | None = None
"""
COURSES = {"a": ("Registry", 6), "b": ("bursary", 12), "c": ("Registry", 0), "d": ("Él Archivo", 6)}
# A page that states neither, and a file that is found by its name.
WITHOUT = {"e.html", "course.zip"}


def insert_after(file, line, text):
    before, found, after = file.read_text(encoding="utf-8").partition(line)
    assert found
    file.write_text(before + line + text + after, encoding="utf-8")


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    package = shutil.copytree(Path(scova.__file__).parent, tmp_path_factory.mktemp("copy") / "scova")
    insert_after(package / "fields" / "table.py", "\nFIELDS = (", ROWS)
    insert_after(package / "search" / "results.py", "    display_url: str | None = None", ATTRIBUTES)
    return os.environ | {"PYTHONPATH": str(package.parent)}


@pytest.fixture(scope="module")
def server(module_site, environment):
    for name, (office, credits) in COURSES.items():
        module_site.page(
            name, f'<meta name=Office content=" {office} "><meta name=credits content={credits}><p>course {name}'
        )
    module_site.page("e", "<p>course e")
    module_site.page("course.zip", b"PK")
    # The index is made without the fields, which then come from its stored pages.
    module_site.crawl()
    rebuilt = module_site.run("reindex", env=environment)
    assert rebuilt.returncode == 0, rebuilt.stderr
    with Served(module_site.index.folder, env=environment) as served:
        yield served


def search(server, query, **parameters):
    return server.get("/api/search", q=query, **parameters).json


def names(answer):
    return [hit["url"].rpartition("/")[2] for hit in answer["hits"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("office:registry", {"a.html", "c.html"}),
        ('course office:"el archivo,BURSARY"', {"b.html", "d.html"}),
        ("course -office:registry", {"b.html", "d.html", *WITHOUT}),
        ("course credits:<7", {"a.html", "c.html", "d.html"}),
    ],
)
def test_it_filters(server, query, expected):
    assert set(names(search(server, query))) == expected


def test_it_is_a_facet_whose_values_can_be_chosen(server):
    facets = search(server, "course", facets="true")["facets"]
    assert list(facets["office"].items()) == [("Registry", 2), ("bursary", 1), ("Él Archivo", 1)]
    assert facets["credits"] == {"6": 2, "0": 1, "12": 1}
    for facet in ("office", "credits"):
        for value, count in facets[facet].items():
            assert search(server, "course", **{facet: value})["total"] == count


def test_the_search_page_offers_its_facet(server):
    html = server.get("/", q="course").text
    assert ">Office</h2>" in html
    assert "office=Registry" in html


@pytest.mark.parametrize(
    ("order", "field", "expected"),
    [
        ("office", "office", ["bursary", "Él Archivo", "Registry", "Registry", "", ""]),
        ("office-desc", "office", ["Registry", "Registry", "Él Archivo", "bursary", "", ""]),
        ("credits", "credits", [12, 6, 6, 0, None, None]),
        ("credits-asc", "credits", [0, 6, 6, 12, None, None]),
    ],
)
def test_it_sorts_with_unknown_values_last(server, order, field, expected):
    answer = search(server, f"course sort:{order}")
    assert [hit[field] for hit in answer["hits"]] == expected
    assert set(names(answer)[-2:]) == WITHOUT


def test_the_command_prints_it(module_site, server, environment):
    (hit,) = json.loads(module_site.run("search", "office:bursary", "--json", env=environment).stdout)["hits"]
    assert (hit["office"], hit["credits"]) == ("bursary", 12)


def test_the_api_describes_it(server):
    description = server.get("/api/openapi.json").json
    hit = description["components"]["schemas"]["Hit"]["properties"]
    assert hit["office"] == {"type": "string", "description": "Who keeps the page."}
    assert hit["credits"] == {"type": ["integer", "null"]}
    parameters = {it["name"]: it for it in description["paths"]["/api/search"]["get"]["parameters"]}
    assert {"office", "credits"} <= parameters.keys() & set(parameters["sort"]["schema"]["enum"])
