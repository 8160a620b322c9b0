"""What does the JSON API answer?"""

import re
from xml.etree import ElementTree

import orjson
import pytest


def test_search_gives_what_the_python_api_gives(server, world):
    answer, expected = server.search("copper kettle", limit=7, page=2), world.index.search("copper kettle", 7, 2)
    assert answer["total"] == expected.total == 25
    assert [hit["url"] for hit in answer["hits"]] == [hit.url for hit in expected.hits]
    hit = answer["hits"][0]
    assert {hit["snippet"][start:end].lower() for start, end in hit["highlights"]} <= {
        "copper",
        "kettle",
        "copper kettle",
    }


def test_each_facet_value_narrows_to_its_count(server):
    facets = server.search("kettle", facets="true")["facets"]
    assert facets["kind"]["file"] == 1
    for facet, counts in facets.items():
        for value, count in counts.items():
            assert server.search("kettle", **{"lang" if facet == "language" else facet: value})["total"] == count


def test_sorting_and_any_word(server):
    assert server.search("kettle", sort="size")["hits"][0]["title"] == "kettle manual.iso"
    assert server.search("m3 m4")["relaxed"]
    assert server.search("m3 m4", exact="true")["total"] == 0
    assert not server.search("m3 m4", any="true")["relaxed"]


def test_an_unfinished_word_is_searched_only_on_request(server):
    assert server.search("gaiw", exact=1)["total"] == 0
    assert server.search("gaiw", typing="true")["hits"][0]["url"].endswith("teaware.html")
    assert server.search("gaiw", prefix=1, any=1)["prefix"]
    answer = server.search("gaiw", prefix=1)
    assert answer["prefix"] and answer["hits"][0]["url"].endswith("teaware.html")
    assert not server.search("tea", prefix=1)["prefix"]
    assert server.search("nothingness size:>1mb", prefix=1)["total"] == 0


def test_exact_leaves_out_corrections_and_close_matches(server, world):
    answer = server.search("kettel for myself")
    assert answer["corrected"] == "kettle for myself" and not answer["relaxed"]
    assert [hit["title"] for hit in answer["hits"] if hit["exact"]] == ["Kettle 3"] and answer["total"] > 1
    assert server.search("kettle for myself", exact="true")["total"] == 1
    as_typed = server.search("kettel for myself", exact="true")
    assert (as_typed["total"], as_typed["corrected"]) == (0, None)
    assert world.index.search("kettle for myself", exact=True).total == 1
    assert world.index.search("m1", typing=True).total > world.index.search("m1").total


def test_sources_are_searched_as_if_there_were_no_others(server, world):
    answer = server.search("samovar copper kettle", sources=f"{world.local_id},unknown")
    expected = world.index.search("samovar copper kettle", sources=[world.local_id])
    assert [hit["title"] for hit in answer["hits"]] == [hit.title for hit in expected.hits] != []
    assert server.search("coppr", sources=world.local_id)["corrected"] is None
    assert server.get("/api/complete", q="copp", sources=world.local_id).json["completions"] == []
    assert server.search("xylophonist", sources=world.private_id)["total"] == 0


def test_completions_and_folders(server):
    assert server.get("/api/complete", q="copper ket").json["completions"][0] == "copper kettle"
    top = server.get("/api/browse", url="ftp://files.test/pub/").json
    inner = server.get("/api/browse", url=top["entries"][0]["url"]).json
    assert [entry["title"] for entry in inner["entries"]] == ["使用必读.txt"]
    assert inner["parent_url"] == top["url"]


@pytest.mark.parametrize(
    ("target", "status", "cause"),
    [
        ("/api/search?q=a&limit=101", 400, "limit must be"),
        ("/api/search?q=a&limit=%C2%B2", 400, "limit must be"),
        ("/api/search?q=a&page=1001", 400, "page must be"),
        ("/api/search?q=a&page=" + "9" * 5000, 400, "page must be"),
        ("/api/search?q=a&sort=colour", 400, "sort must be"),
        ("/api/search?q=a&any=perhaps", 400, "any must be"),
        ("/api/search?q=a&exact=perhaps", 400, "exact must be"),
        ("/api/search?q=a&typing=perhaps", 400, "typing must be"),
        ("/api/search?q=a&exact=1&any=1", 400, "choose one"),
        ("/api/search?q=" + "tea+" * 10_000, 400, "characters"),
        ("/api/browse?url=ftp://files.test/nowhere/", 404, "no folder"),
        ("/api/nothing", 404, "nothing at this address"),
        ("/api/select", 405, "method not allowed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_are_json_and_name_the_cause(server, target, status, cause):
    reply = server.get(target)
    assert reply.status == status
    assert cause in reply.json["error"]


def test_oversized_requests_are_refused(server):
    assert server.get("/api/search?q=" + "a" * 70_000).status == 400
    assert server.post_form("/console/login", secret="a" * 10_000).status == 413


def test_a_malformed_query_has_its_column(server):
    assert server.get("/api/search", q="tea size:>lots").json["column"] >= 5
    page = server.get("/", q="tea size:>lots")
    assert page.status == 400 and "<mark>" in page.text


@pytest.mark.parametrize("typed", ["", "%20", "%00", "%FF%FE", "%ED%A0%80", "%22", "((", "*", "%0D%0AX:1", "a%22%20b"])
def test_odd_text_in_any_parameter_never_fails_the_server(server, typed):
    for path in (
        "/?q=",
        "/?q=tea&type=",
        "/?q=tea&ui=",
        "/?q=tea&exact=",
        "/?q=tea&sources=",
        "/api/search?q=",
        "/api/complete?q=",
        "/browse?url=ftp://",
        "/open/a/",
    ):
        assert server.get(path + typed).status in (200, 400, 404)


def test_selectors_and_scheme_answer_the_admin(server):
    selected = server.request("POST", "/api/select", server.bearer, '{"selector": "#gaiwan h2"}').json
    assert [match["text"] for match in selected["matches"]] == ["The gaiwan"]
    program = orjson.dumps({"program": '(display "n=") (sdb:count (sdb:search "h2" "gaiwan"))'})
    ran = server.request("POST", "/api/scheme", server.bearer, program).json
    assert (ran["output"], ran["value"]) == ("n=", "1")
    for body in ("[", "[]", '{"program": 1}', '{"program": "(car 1)"}'):
        assert server.request("POST", "/api/scheme", server.bearer, body).status == 400


def test_the_openapi_description_matches_the_answers(server):
    description = server.get("/api/openapi.json").json
    schemas = description["components"]["schemas"]

    def check(value, schema):
        schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        if "properties" in schema:
            assert set(schema["required"]) <= set(value) <= set(schema["properties"])
            for name in value:
                check(value[name], schema["properties"][name])
        for item in value if "items" in schema else ():
            check(item, schema["items"])

    for path, methods in description["paths"].items():
        if path.startswith(("/api/page", "/api/refresh")):  # tests/server/programs has what these need
            continue
        ((method, operation),) = methods.items()
        target = f"{path}?q=kettle&facets=true&limit=50&url=ftp://files.test/pub/"
        body = '{"selector": "h1", "program": "1"}' if method == "post" else None
        reply = server.request(method.upper(), target, server.bearer, body)
        check(reply.json, operation["responses"][str(reply.status)]["content"]["application/json"]["schema"])
        assert reply.status == 200


def test_opensearch_templates_lead_to_results_and_suggestions(server):
    urls = ElementTree.fromstring(server.get("/opensearch.xml").body).findall("{*}Url")
    filled = [it.get("template").replace("{searchTerms}", "gaiw").replace("{startPage?}", "") for it in urls]
    page, suggestions = (server.get(url.removeprefix(server.url[:-1])) for url in filled)
    assert "Pots, cups and kettles" in page.text
    assert suggestions.json == ["gaiw", ["gaiwan"]]


def test_metrics_count_requests_and_sources(server, world):
    def samples():
        lines = server.get("/metrics", server.bearer).text.splitlines()
        assert all(re.fullmatch(r"# (HELP|TYPE) .+|\w+(\{.+\})? [\d.e+-]+", line) for line in lines)
        return {line.rpartition(" ")[0]: float(line.split()[-1]) for line in lines if line[0] != "#"}

    before = samples()
    assert server.get("/health").json == {"status": "ok"}
    after = samples()
    for name in ('scova_requests_total{route="/health",status="200"}', 'scova_request_seconds_count{route="/health"}'):
        assert after[name] == before.get(name, 0) + 1
    assert after[f'scova_source_errors{{source="{world.shop.url("/")}"}}'] == 1
