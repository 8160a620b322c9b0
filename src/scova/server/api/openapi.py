"""How is the JSON API described to other programs?"""

from typing import Any

from scova.fields.field import Field, Holds
from scova.fields.table import ORDERS
from scova.server.http.choices import FACETS, MAX_DEPTH, MAX_LIMIT, PAGE_SIZE

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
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
    403: "The request's origin may not read this.",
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
    select = _object(selector=_TEXT) | {"properties": {"selector": _TEXT, "limit": limit | {"maximum": MAX_DEPTH}}}
    return {
        "/api/search": _get(
            "search", "Search; with a key, its groups' private sources too.", search, "Results", 400, 401
        ),
        "/api/complete": _get("complete", "Finish a query from the index's words.", complete, "Completions", 400),
        "/api/browse": _get("browse", "List a folder of a file server.", browse, "Folder", 400, 404),
        "/api/select": _admin_post("select", "Find the elements that match a CSS selector.", select, "Selection"),
        "/api/scheme": _admin_post("scheme", "Run a Scheme search program.", _object(program=_TEXT), "Output"),
        "/api/me": _get("me", "Say who is asking, with their role and groups.", [], "Asker", 401),
        "/health": _get("health", "Say whether the index can be searched.", [], "Health"),
    }


def _schemas() -> Schema:
    from scova.search.results import HIT_FIELDS

    maybe_text = {"type": ["string", "null"]}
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
        suggestion=maybe_text,
        corrected=_described(maybe_text, "The respelt query that was run."),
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
        "Folder": _object(url=_TEXT, parent_url=maybe_text, total=_INTEGER, entries=_list(_named("Hit"))),
        "Selection": _object(total=_INTEGER, matches=_list(match), took_ms=_NUMBER),
        "Output": _object(output=_TEXT, value=maybe_text, took_ms=_NUMBER),
        "Asker": _object(name=_TEXT, role=_TEXT, groups=_list(_TEXT)),
        "Health": _object(status={"const": "ok"}),
        "Error": error,
    }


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
