"""How is the JSON API described to other programs?"""

from typing import Any

from scova.fields.field import Field, Holds
from scova.fields.table import ORDERS
from scova.server.http.choices import FACETS, MAX_DEPTH, MAX_LIMIT, PAGE_SIZE

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_MAYBE_TEXT: Schema = {"type": ["string", "null"]}
_INTEGER: Schema = {"type": "integer"}
_NUMBER: Schema = {"type": "number"}
_FLAG: Schema = {"type": "boolean"}
_BY_NAME: Schema = {"type": "object", "additionalProperties": _TEXT}
_VALUES: dict[Holds, Schema] = {
    Holds.LABEL: _TEXT,
    Holds.LABELS: _TEXT,
    Holds.TEXT: _TEXT,
    Holds.NUMBER: {"type": ["integer", "null"]},
    Holds.TIME: {"type": ["string", "null"], "format": "date-time"},
}
_ERRORS = {
    400: "A malformed query or parameter.",
    401: "The key or the console's secret is missing or wrong.",
    403: "The request's origin may not read this, or its key has too low a role.",
    404: "There is no such thing.",
    429: "Too many requests; see Retry-After.",
    503: "The query took too long, the server is overloaded, or the index cannot be read.",
}


def description(base_url: str) -> Schema:
    return {
        "openapi": "3.1.0",
        "info": {"title": "Scova", "version": "1", "description": "Search an organisation's sites and file servers."},
        "servers": [{"url": base_url.removesuffix("/")}],
        "paths": _paths(),
        "components": {
            "schemas": _schemas(),
            "securitySchemes": {"secret": {"type": "http", "scheme": "bearer", "description": "A key, or the secret."}},
        },
    }


def _paths() -> Schema:
    query = _parameter("q", "What was typed.", _TEXT)
    page = _parameter("page", f"From 1; up to {MAX_DEPTH} hits can be reached.", {**_INTEGER, "minimum": 1})
    limit = {**_INTEGER, "minimum": 1, "maximum": MAX_LIMIT, "default": PAGE_SIZE}
    off, on = ({"type": "boolean", "default": default} for default in (False, True))
    sources = _parameter("sources", "Source ids, with commas between: search as if the index held no other.", _TEXT)
    narrowing = [
        _parameter("filter", "Filters as in a query, such as `path:/v2/ lang:it`, applied before ranking.", _TEXT),
        *(_parameter(it, f"Keep one value of the {name} facet.", _TEXT) for name, it in FACETS.items()),
        _parameter("fields", "Keep one value of each of the owner's fields: `dept=Physics`.", _BY_NAME)
        | {"style": "form", "explode": True},
    ]
    search = [
        query,
        _parameter("limit", "Hits on a page.", limit),
        page,
        _parameter("any", "Accept pages that have only some of the words.", off),
        _parameter("exact", "Only hits that have every word as typed, with no correction.", off),
        _parameter("typing", "The last word may be unfinished. Then the query is not counted by default.", off),
        sources,
        _parameter("facets", f"Add counts by {', '.join(FACETS)} and the owner's fields.", off),
        _parameter("menus", "Add the facets that can narrow these hits, labelled in the language of `ui`.", off),
        _parameter("sections", "Add the other matching sections of long pages among the first hits.", off),
        _parameter("sort", "The order of the hits.", {"enum": list(ORDERS)}),
        *narrowing,
        _parameter("prefix", "If nothing matches, take the last word as unfinished.", off),
        _parameter("count", "Count this query in the admin's statistics.", on),
        _parameter("ui", "The visitor's language, such as `pt-BR`. Its pages come first, and errors are in it.", _TEXT),
    ]
    complete = [query, _parameter("limit", "The most completions to give.", limit), sources, *narrowing]
    browse = [_parameter("url", "The folder's URL.", _TEXT) | {"required": True}, page]
    reading = [
        _parameter("url", "A hit's url, or its section_url for that section alone.", _TEXT) | {"required": True},
        _parameter("part", "Which part of a long page, from 1.", {**_INTEGER, "minimum": 1}),
    ]
    select = _object(selector=_TEXT) | {"properties": {"selector": _TEXT, "limit": limit | {"maximum": MAX_DEPTH}}}
    return {
        "/api/search": _get(
            "search", "Search; with a key, its groups' private sources too.", search, "Results", 400, 401
        ),
        "/api/complete": _get("complete", "Finish a query from the index's words.", complete, "Completions", 400),
        "/api/browse": _get("browse", "List a folder of a file server.", browse, "Folder", 400, 404),
        "/api/page": _get("page", "Read an indexed page as Markdown.", reading, "Page", 400, 401, 404),
        **_refresh_paths(),
        "/api/select": _admin_post("select", "Find the elements that match a CSS selector.", select, "Selection"),
        "/api/scheme": _admin_post("scheme", "Run a Scheme search program.", _object(program=_TEXT), "Output"),
        "/api/me": _get("me", "Say who is asking, with their role and groups.", [], "Asker", 401),
        "/health": _get("health", "Say whether the index can be searched.", [], "Health"),
    }


def _refresh_paths() -> Schema:
    wait = _described({**_INTEGER, "minimum": 0}, "The most seconds to wait for the end.")
    body = {"type": "object", "properties": {"urls": _list(_TEXT), "sources": _list(_TEXT), "wait": wait}}
    own_id = _parameter("id", "As the request to refresh was answered.", _TEXT) | {"in": "path", "required": True}
    start = _admin_post("refresh", "Read URLs or sources again; it needs an editor's key.", body, "Refresh")
    look = _get("outcome", "Learn what came of a refresh.", [own_id, _parameter("wait", "", wait)], "Refresh")
    responses = _responses("Refresh", 400, 401, 403, 404, 429, 503)
    responses["202"] = responses["200"] | {"description": "It is waiting or running; ask its status_url."}
    own = {"responses": responses, "security": [{"secret": []}]}
    return {"/api/refresh": {"post": start["post"] | own}, "/api/refresh/{id}": {"get": look["get"] | own}}


def _schemas() -> Schema:
    from scova.search.results import HIT_FIELDS

    hit = _object(
        **{field.name: _field(field) for field in HIT_FIELDS},
        section_url=_TEXT,
        snippet=_described(_TEXT, "Plain text, never HTML."),
        highlights=_described(_list(_list(_INTEGER)), "Half-open ranges of the snippet, in Unicode code points."),
        score=_NUMBER,
        section=_described(_TEXT, "The heading that section_url leads to."),
        pinned=_FLAG,
        exact=_described(_FLAG, "It has every word of the query that was run."),
        copies=_described(_list(_TEXT), "The URLs of its other versions, print views and sources that were found."),
        place=_described(_TEXT, "Where the hit is, for a person to read."),
    )
    hit["properties"] |= {
        "sections": _list(_object(url=_TEXT, heading=_TEXT, snippet=_TEXT, highlights=_list(_list(_INTEGER)))),
        "source_name": _described(_TEXT, "What the owner calls its source, if the owner has named it."),
        "folder_url": _described(_TEXT, "For a file: the folder that holds it."),
        "address": _described(_TEXT, "On an SMB, SFTP or S3 server: what opens it, such as a Windows path."),
        "display_url": _described(_TEXT, "For a file: its URL, decoded as its server spells names."),
    }
    results = _object(
        total=_INTEGER,
        relaxed=_described(_FLAG, "No hit is exact."),
        prefix=_described(_FLAG, "The last word was taken as unfinished."),
        suggestion=_MAYBE_TEXT,
        corrected=_described(_MAYBE_TEXT, "The respelt query that was run."),
        took_ms=_NUMBER,
        hits=_list(_named("Hit")),
    )
    counts = {"type": "object", "additionalProperties": _INTEGER}
    results["properties"]["facets"] = {"type": "object", "additionalProperties": counts}
    values = _list(_object(value=_TEXT, label=_TEXT, count=_INTEGER))
    results["properties"]["menus"] = _list(_object(parameter=_TEXT, heading=_TEXT, chosen=_FLAG, values=values))
    error = _object(error=_TEXT)
    error["properties"]["column"] = _described(_INTEGER, "Where a query is malformed, from 1.")
    match = _object(url=_TEXT, element=_INTEGER, tag=_TEXT, attributes={"type": "object"}, text=_TEXT)
    return {
        "Hit": hit,
        "Results": results,
        "Completions": _object(completions=_list(_TEXT)),
        "Folder": _object(url=_TEXT, parent_url=_MAYBE_TEXT, total=_INTEGER, entries=_list(_named("Hit"))),
        "Page": _page(),
        "Refresh": _refresh(),
        "Selection": _object(total=_INTEGER, matches=_list(match), took_ms=_NUMBER),
        "Output": _object(output=_TEXT, value=_MAYBE_TEXT, took_ms=_NUMBER),
        "Asker": _object(name=_TEXT, role=_TEXT, groups=_list(_TEXT)),
        "Health": _object(status={"const": "ok"}),
        "Error": error,
    }


def _page() -> Schema:
    heading = {"heading": _TEXT, "level": _INTEGER, "url": _TEXT}
    page = _object(
        **dict.fromkeys(("url", "title", "source", "kind", "type", "language"), _TEXT),
        modified=_VALUES[Holds.TIME],
        nosnippet=_described(_FLAG, "Its owner keeps some or all of its text from programs."),
        part=_INTEGER,
        parts=_INTEGER,
        sections=_list(_object(**heading, markdown=_TEXT)),
    )
    page["properties"]["outline"] = _described(_list(_object(**heading, part=_INTEGER)), "In the first of many parts.")
    return page


def _refresh() -> Schema:
    ending = ["done", "failed", "stopped"]
    refresh = _object(id=_TEXT, status_url=_TEXT, state={"enum": ["waiting", "running", *ending]})
    outcome = {"enum": ["indexed", "not-indexed", "failed"]}
    refresh["properties"] |= {
        "sources": _list(_object(source=_TEXT, outcome={"enum": ending}, error=_MAYBE_TEXT)),
        "urls": _list(_object(url=_TEXT, outcome=outcome, reason=_MAYBE_TEXT, detail=_MAYBE_TEXT)),
    }
    return refresh


def _field(field: Field) -> Schema:
    schema = {"enum": list(field.choices)} if field.choices else _VALUES[field.holds]
    return _described(schema, field.meaning) if field.meaning else schema


def _get(name: str, summary: str, parameters: list[Schema], answer: str, *errors: int) -> Schema:
    responses = _responses(answer, *errors, 403, 429, 503)
    return {"get": {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses}}


def _admin_post(name: str, summary: str, body: Schema, answer: str) -> Schema:
    operation = {"operationId": name, "summary": summary, "security": [{"secret": []}]}
    request = {"required": True, "content": {"application/json": {"schema": body}}}
    return {"post": operation | {"requestBody": request, "responses": _responses(answer, 400, 401, 429, 503)}}


def _responses(answer: str, *errors: int) -> Schema:
    outcomes = [(200, "Success.", answer), *((status, _ERRORS[status], "Error") for status in sorted(errors))]
    return {
        str(status): {"description": meaning, "content": {"application/json": {"schema": _named(schema)}}}
        for status, meaning, schema in outcomes
    }


def _parameter(name: str, meaning: str, schema: Schema) -> Schema:
    return {"name": name, "in": "query", "description": meaning, "schema": schema}


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "required": list(properties), "properties": properties}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _described(schema: Schema, meaning: str) -> Schema:
    return schema | {"description": meaning}
