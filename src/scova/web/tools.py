"""What do the admin's tools find? These functions run in worker processes, and see private sources too."""

from dataclasses import dataclass
from typing import Any

from scova.errors import UsageError
from scova.web.audience import newest_snapshot, open_index
from scova.web.local_pages import indexed_url

_SCHEME_SECONDS = 30
_MAX_OUTPUT_CHARACTERS = 1_000_000
_MAX_BLOCKS = 2000
_MAX_TEXT_CHARACTERS = 1000


@dataclass(frozen=True)
class Inspection:
    url: str
    title: str
    kept: int
    total: int
    blocks: list[tuple[bool, str, str]]  # whether it is kept, why, and its text


def check_health(folder: str) -> None:
    newest_snapshot(folder)


def search(folder: str, query: str, limit: int) -> dict[str, Any]:
    return open_index(folder).search(query, limit).to_json()


def select(folder: str, selector: str, limit: int) -> dict[str, Any]:
    from scova.search.structure.select import select

    return select(newest_snapshot(folder), selector, limit, max_text_characters=_MAX_TEXT_CHARACTERS).to_json()


def scheme(folder: str, program: str) -> dict[str, Any]:
    from scova.scheme.run import run
    from scova.scheme.runtime import Limits

    limits = Limits(seconds=_SCHEME_SECONDS, output_characters=_MAX_OUTPUT_CHARACTERS)
    return run(newest_snapshot(folder), program, limits=limits).to_json()


def inspect(folder: str, wanted: str) -> Inspection:
    """`wanted` is a page's URL, or else a query whose first hit is taken."""
    index = open_index(folder)
    if "://" in wanted:
        url = indexed_url(folder, wanted)
    elif hits := index.search(wanted, 1, refine="kind:page,document").hits:
        url = hits[0].url
    else:
        raise UsageError(f"no page matches {wanted!r}")
    page = index.extract(url)
    blocks = [(it.kept, it.reason.explanation, it.text[:_MAX_TEXT_CHARACTERS]) for it in page.blocks[:_MAX_BLOCKS]]
    return Inspection(url, page.title or url, sum(it.kept for it in page.blocks), len(page.blocks), blocks)
