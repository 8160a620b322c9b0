"""What do the console's tools find? These functions run in worker processes, and see what the asker may search."""

import re
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from scova.crawl.meaning import meaning_status
from scova.errors import UsageError
from scova.search import engine
from scova.server.http.addresses import local_root
from scova.server.http.audience import newest_snapshot, open_index, visible_snapshot
from scova.server.workers.calls import VisitorRequest

_SCHEME_SECONDS = 30
_MAX_OUTPUT_CHARACTERS = 1_000_000
_MAX_BLOCKS = 2000
_MAX_TEXT_CHARACTERS = 1000
_OWN_URL = re.compile(r"/open/([0-9a-f]+)/([^?#]*)")


def call(folder: str, name: str, *arguments: object) -> Any:
    return globals()[name](*arguments)


def search(visit: VisitorRequest, query: str, limit: int) -> dict[str, Any]:
    return engine.search(visible_snapshot(visit), query, limit=limit).to_json()


def select(visit: VisitorRequest, selector: str, limit: int) -> dict[str, Any]:
    from scova.search.retrievers.structure.select import select

    return select(visible_snapshot(visit), selector, limit, max_text_characters=_MAX_TEXT_CHARACTERS).to_json()


def scheme(visit: VisitorRequest, program: str) -> dict[str, Any]:
    from scova.scheme.run import run
    from scova.scheme.runtime import Limits

    limits = Limits(seconds=_SCHEME_SECONDS, output_characters=_MAX_OUTPUT_CHARACTERS)
    return run(visible_snapshot(visit), program, limits=limits).to_json()


def inspect(visit: VisitorRequest, wanted: str) -> dict[str, Any]:
    """A block is its verdict, reason and text."""
    page = open_index(visit.folder).extract(url := _wanted_url(visit, wanted))
    blocks = [(it.kept, it.reason.explanation, it.text[:_MAX_TEXT_CHARACTERS]) for it in page.blocks[:_MAX_BLOCKS]]
    kept = sum(it.kept for it in page.blocks)
    return {"url": url, "title": page.title or url, "kept": kept, "total": len(page.blocks), "blocks": blocks}


def explain(visit: VisitorRequest, wanted: str, query: str) -> dict[str, Any]:
    """The rank is the one that visitors see, unless the page or file is private."""
    from scova.search.explaining import explain

    try:
        url, is_page = _wanted_url(visit, wanted), True
    except UsageError:
        if "://" not in wanted:
            raise
        url, is_page = wanted, False
    snapshot, public = visible_snapshot(visit), newest_snapshot(visit.folder).public()
    explanation = explain(public, query, url)
    if explanation.absence and not explanation.absence.is_page and public is not snapshot:
        explanation = explain(snapshot, query, url)
    return asdict(explanation) | {"is_page": is_page}


def _wanted_url(visit: VisitorRequest, wanted: str) -> str:
    """`wanted` is a page's URL, or else a query whose first hit is taken."""
    if "://" in wanted:
        return indexed_url(visit, wanted)
    if not (hits := engine.search(visible_snapshot(visit), wanted, limit=1, refine="kind:page,document").hits):
        raise UsageError(f"no page matches {wanted!r}")
    return hits[0].url


def larger_model(visit: VisitorRequest) -> dict[str, Any] | None:
    status = meaning_status(Path(visit.folder))
    return asdict(status) if status else None


def pin(visit: VisitorRequest, query: str, typed: str, title: str, description: str) -> None:
    from scova.search.retrievers.pin_targets import can_show, pin_for
    from scova.store.lists.pins import add_pin

    snapshot, url = visible_snapshot(visit), _stored_address(visit, typed)
    page = open_index(visit.folder).page(url) if snapshot.sources else None
    chosen = pin_for(snapshot, query, page.url if page else url, title, description)
    if not (chosen.title or can_show(snapshot, chosen)):
        raise UsageError(
            f"{typed} is not a page of this index, nor a file; copy its address from a result, or give a title"
        )
    add_pin(Path(visit.folder), *astuple(chosen))


def unseen_pins(visit: VisitorRequest) -> list[list[str]]:
    """The query and URL of each pin that visitors cannot see."""
    from scova.search.retrievers.pin_targets import can_show
    from scova.store.lists.pins import list_pins

    public = newest_snapshot(visit.folder).public()
    return [[it.query, it.url] for it in list_pins(Path(visit.folder)) if not can_show(public, it)]


def _stored_address(visit: VisitorRequest, typed: str) -> str:
    """A local file's own URL, given the address at which this server opens it."""
    own = _OWN_URL.search(typed)
    roots = [local_root(source) for source in visible_snapshot(visit).sources if own and source.id == own[1]]
    return roots[0] + own[2] if own and roots else typed


def indexed_url(visit: VisitorRequest, typed: str) -> str:
    """The URL under which a page is stored, given any of its URLs or the address at which this server opens it."""
    if not (page := open_index(visit.folder).page(_stored_address(visit, typed))):
        raise UsageError(f"{typed} is not a page of this index; copy its address from a search result")
    return page.url
