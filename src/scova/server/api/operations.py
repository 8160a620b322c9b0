"""What can the owner's programs ask: health, metrics, selectors and Scheme?"""

import asyncio
from collections.abc import Callable
from typing import Any

import orjson
from aiohttp import web

from scova.access.asker import Role
from scova.errors import UsageError
from scova.server.edge import ask_tool, json_response
from scova.server.gate import ASKER, needs, same_for_all
from scova.server.http.choices import MAX_DEPTH, PAGE_SIZE, whole_number
from scova.server.records import metrics
from scova.server.records.summaries import SourceSummary, source_summaries
from scova.server.service import SERVICE

_SOURCE_GAUGES: list[tuple[str, str, Callable[[SourceSummary], float]]] = [
    ("pages", "Pages and documents in the index.", lambda it: it.pages),
    ("files", "Files and folders known by name.", lambda it: it.files),
    ("errors", "URLs that could not be read.", lambda it: it.errors),
    (
        "failing",
        "1 if the last crawl could not read the source, or held back a change.",
        lambda it: int(bool(it.error)),
    ),
    (
        "crawled_seconds",
        "When the last good crawl began.",
        lambda it: it.crawled_at.timestamp() if it.crawled_at else 0,
    ),
]


def routes() -> list[web.RouteDef]:
    return [
        web.get("/health", same_for_all(_health)),
        web.get("/metrics", needs(Role.VIEWER, _metrics)),
        web.post("/api/select", needs(Role.VIEWER, _select)),
        web.post("/api/scheme", needs(Role.VIEWER, _scheme)),
    ]


async def _health(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    await service.searchers.ask("scova.server.http.audience:check_health", service.folder_name)
    return json_response({"status": "ok"})


async def _metrics(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    sources, jobs = await asyncio.to_thread(source_summaries, service.folder, request[ASKER]), service.jobs
    lines = list(service.metrics.lines())
    for name, meaning, measure in _SOURCE_GAUGES:
        samples = [({"source": source.location}, measure(source)) for source in sources]
        lines += metrics.family(f"scova_source_{name}", "gauge", meaning, samples)
    outcomes = [({"action": action, "outcome": outcome}, count) for (action, outcome), count in jobs.outcomes.items()]
    lines += metrics.family("scova_jobs_total", "counter", "Crawls and link checks that ended.", outcomes)
    active: list[metrics.Sample] = [({}, len(jobs.waiting) + bool(jobs.running))]
    lines += metrics.family("scova_jobs_active", "gauge", "Jobs running or waiting.", active)
    return web.Response(body="".join(lines).encode(errors="replace"), headers={"Content-Type": metrics.CONTENT_TYPE})


async def _select(request: web.Request) -> web.Response:
    body = await _json_body(request, "selector")
    limit = whole_number({"limit": str(body.get("limit", ""))}, "limit", PAGE_SIZE, 1, MAX_DEPTH)
    return json_response(await ask_tool(request, "select", body["selector"], limit))


async def _scheme(request: web.Request) -> web.Response:
    body = await _json_body(request, "program")
    return json_response(await ask_tool(request, "scheme", body["program"]))


async def _json_body(request: web.Request, required: str) -> dict[str, Any]:
    try:
        body = orjson.loads(await request.read())
    except orjson.JSONDecodeError:
        body = None
    if not isinstance(body, dict) or not isinstance(body.get(required), str):
        raise UsageError(f'send a JSON object such as {{"{required}": "..."}}')
    return body
