"""Does the OpenAPI description have every route of the API, and what reading and refreshing really answer?"""

from jsonschema import validate

from scova.server.startup import routes


def test_it_names_every_route_of_the_api(campus):
    served = {it.path for it in routes() if it.path.startswith("/api/")} - {"/api/click", "/api/openapi.json"}
    assert served <= campus.server.get("/api/openapi.json").json["paths"].keys()


def test_it_matches_a_page_and_a_refresh(campus):
    schemas, url = campus.server.get("/api/openapi.json").json["components"]["schemas"], campus.site.url("/www/long")
    answers = {"Page": campus.server.get("/api/page", url=url), "Refresh": campus.refresh(url=url, wait=60)}
    for name, answer in answers.items():
        validate(answer.json, schemas[name])
        assert answer.json.keys() == schemas[name]["properties"].keys()
