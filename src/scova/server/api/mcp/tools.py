"""What do the assistant's tools answer? They run in worker processes, and give the JSON API's answers, shortened."""

from typing import Any

import orjson

from scova.server.api import answers
from scova.server.api.page_content import part_of_page
from scova.server.workers.calls import VisitorRequest

_HIT_FIELDS = ("title", "url", "section", "section_url", "snippet", "kind", "type", "modified", "source_name")
_NOT_ALL_QUOTED = "The page's owner does not allow some or all of its text to be quoted. That text is left out."


def search(visit: VisitorRequest) -> str:
    parameters = {"q" if name == "query" else name: value for name, value in visit.parameters.items()}
    found = orjson.loads(answers.search(visit._replace(parameters=parameters)).body)
    notes = {name: found[name] for name in ("corrected", "suggestion") if found[name]}
    return orjson.dumps({"total": found["total"], **notes, "hits": list(map(_brief, found["hits"]))}).decode()


def _brief(hit: dict[str, Any]) -> dict[str, Any]:
    brief = {name: hit[name] for name in _HIT_FIELDS if hit.get(name)}
    if hit["section_url"] == hit["url"]:
        del brief["section_url"]
    return brief if hit["exact"] else brief | {"lacks_some_words": True}


def read_page(visit: VisitorRequest) -> str:
    page = part_of_page(visit)
    lines = [f"Title: {page['title']}", f"URL: {page['url']}"]
    if page["modified"]:
        lines.append(f"Modified: {page['modified'][:10]}")
    if page["nosnippet"]:
        lines.append(_NOT_ALL_QUOTED)
    if page["parts"] > 1:
        more = f" For the next, call again with part={page['part'] + 1}." * (page["part"] < page["parts"])
        lines.append(f"Part {page['part']} of {page['parts']}.{more}")
    if entries := page.get("outline"):
        lines.append("Sections, each with its part and with what to add to the URL to read only that section:")
        top = min(entry["level"] for entry in entries)
        for entry in entries:
            place = entry["url"].removeprefix(page["url"])
            lines.append(f"{'  ' * (entry['level'] - top)}- {entry['heading']} ({entry['part']}) {place}".rstrip())
    return "\n\n".join(["\n".join(lines), *(section["markdown"] for section in page["sections"])])
