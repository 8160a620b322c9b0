"""What does `/api/page` answer? These functions run in worker processes."""

import re
from dataclasses import asdict
from typing import Any
from urllib.parse import unquote

import orjson

from scova.errors import UsageError
from scova.index.snapshot import Snapshot
from scova.markdown.parts import in_parts, outline
from scova.markdown.reading import read_page
from scova.server.http.addresses import local_root
from scova.server.http.audience import visible_snapshot
from scova.server.http.choices import whole_number
from scova.server.workers.calls import Answer, NotFoundError, VisitorRequest


def page(visit: VisitorRequest) -> Answer:
    return Answer(orjson.dumps(part_of_page(visit)))


def part_of_page(visit: VisitorRequest) -> dict[str, Any]:
    """A page that the visitor may not find gets the same error as one that was never there."""
    snapshot, typed = visible_snapshot(visit), visit.parameters.get("url", "").strip()
    if not typed:
        raise UsageError("url is missing; give the url or section_url of a hit")
    local = _local_roots(snapshot)

    def shown_url(url: str, source_id: str) -> str:
        if not url.startswith("file:"):
            return url
        root = local.get(source_id, "")
        # While a crawl moves a folder to a base URL, some pages are under neither root.
        path = url.removeprefix(root) if root and url.startswith(root) else url.rpartition("/")[2]
        return f"{visit.base_url}open/{source_id}/{path}"

    url = _stored_url(typed, local, visit.base_url)
    if not url or not (content := read_page(snapshot, url, shown_url)):
        raise NotFoundError("this page is not in the index")
    parts = in_parts(content.sections)
    number = whole_number(visit.parameters, "part", 1, 1, len(parts))
    answer = content.facts_to_json() | {"part": number, "parts": len(parts)}
    if number == 1 and len(parts) > 1:
        answer["outline"] = [
            {"heading": it.heading, "level": it.level, "url": it.url, "part": at} for it, at in outline(parts)
        ]
    return answer | {"sections": list(map(asdict, parts[number - 1]))}


def _local_roots(snapshot: Snapshot) -> dict[str, str]:
    """By source id, for the folders that are published nowhere."""
    return {source.id: root for source in snapshot.sources if (root := local_root(source)).startswith("file:")}


def _stored_url(typed: str, local_roots: dict[str, str], base_url: str) -> str | None:
    """A local file is named only by its address on this server. Its path would tell a guesser where the folder is."""
    if typed.startswith(opened := f"{base_url}open/"):
        source_id, _, path = typed.removeprefix(opened).partition("/")
        if source_id in local_roots:
            is_climbing = ".." in re.split(r"[/\\]", unquote(re.sub(r"[\t\r\n]", "", path)))
            return None if is_climbing else local_roots[source_id] + path
    return typed if re.match(r"(?!file:)[a-z][a-z0-9]*://", typed, re.IGNORECASE) else None
