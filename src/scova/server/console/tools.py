"""What do the console's tools find? These functions run in worker processes, and see what the asker may search."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from scova.crawl.lookup import extract_stored
from scova.crawl.meaning import meaning_status
from scova.errors import UsageError
from scova.search import engine
from scova.search.boosts import boosts_of
from scova.search.retrievers.pin_targets import can_show, pin_for
from scova.server.api.answers import choices_in, find
from scova.server.console.typed_addresses import file_at, is_address, page_at
from scova.server.http.addresses import Places
from scova.server.http.audience import newest_snapshot, visible_snapshot
from scova.server.records.tally import link_key
from scova.server.workers.calls import VisitorRequest
from scova.sources.settings.values import split_boost
from scova.store.catalogs.catalog import storage_errors
from scova.store.lists.pins import add_pin, list_pins

_SCHEME_SECONDS = 30
_MAX_OUTPUT_CHARACTERS = 1_000_000
_MAX_BLOCKS = 2000
_MAX_TEXT_CHARACTERS = 1000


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
    url, snapshot = _wanted_url(visit, wanted), visible_snapshot(visit)
    with storage_errors(snapshot.folder):
        page = extract_stored(snapshot.folder, url, [source.id for source in snapshot.sources])
    blocks = [(it.kept, it.reason.explanation, it.text[:_MAX_TEXT_CHARACTERS]) for it in page.blocks[:_MAX_BLOCKS]]
    kept = sum(it.kept for it in page.blocks)
    return {"url": url, "title": page.title or url, "kept": kept, "total": len(page.blocks), "blocks": blocks}


def explain(visit: VisitorRequest, wanted: str, query: str) -> dict[str, Any]:
    """The rank is the one that visitors see, unless the page or file is private."""
    from scova.search.explaining import explain

    try:
        url, is_page = _wanted_url(visit, wanted), True
    except UsageError:
        if not is_address(wanted):
            raise
        url, is_page = file_at(visible_snapshot(visit), wanted) or wanted, False
    snapshot, public = visible_snapshot(visit), newest_snapshot(visit.folder).public()
    explanation = explain(public, query, url)
    if explanation.absence and not explanation.absence.is_page and public is not snapshot:
        explanation = explain(snapshot, query, url)
    return asdict(explanation) | {"is_page": is_page}


def _wanted_url(visit: VisitorRequest, wanted: str) -> str:
    """`wanted` is a page's address, or else a query whose first hit is taken."""
    if url := page_at(visible_snapshot(visit), wanted):
        return url
    if is_address(wanted):
        raise UsageError(f"{wanted} is not a page of this index; `scova log` tells which URLs were left out, and why")
    if not (hits := engine.search(visible_snapshot(visit), wanted, limit=1, refine="kind:page,document").hits):
        raise UsageError(f"no page matches {wanted!r}")
    return hits[0].url


def larger_model(visit: VisitorRequest) -> dict[str, Any] | None:
    status = meaning_status(Path(visit.folder))
    return asdict(status) if status else None


def hits(visit: VisitorRequest, query: str, limit: int) -> dict[str, Any]:
    """As the search page finds them, each with what it takes to pin or boost it, and to find its clicks."""
    snapshot = visible_snapshot(visit)
    choices = choices_in(snapshot, {"q": query, "limit": str(limit)})
    results, _ = find(snapshot, choices, facets=False, prefix=True, language="")
    places, sources = snapshot.cached(Places), {source.id: source.entry for source in snapshot.sources}
    rows = []
    for rank, hit in enumerate(results.hits, 1):
        served, source, pattern = places.to_json(hit, ""), sources.get(hit.source), f"{hit.url}$"
        rows.append(
            {
                "rank": rank,
                "title": hit.title,
                "url": hit.url,
                "place": served["place"],
                "is_pinned": hit.pinned,
                "is_private": bool(source and source.private),
                "source": source and source.id,
                "boost_pattern": pattern,
                "is_boosted": source is not None and any(split_boost(it)[0] == pattern for it in boosts_of(source)),
                "link_keys": {link_key(url) for url in (served["url"], *served.get("copies", ()))},
            }
        )
    return {"total": results.total, "hits": rows}


def pin(visit: VisitorRequest, query: str, typed: str, title: str, description: str) -> None:
    snapshot = visible_snapshot(visit)
    url = page_at(snapshot, typed) or file_at(snapshot, typed)
    advice = f"{typed} is not a page of this index, nor a file; copy its address from a result, or give a title"
    if not (url or title or "://" in typed):
        raise UsageError(advice)
    chosen = pin_for(snapshot, query, url or typed, title, description)
    if not (chosen.title or can_show(snapshot, chosen)):
        raise UsageError(advice)
    add_pin(Path(visit.folder), *astuple(chosen))


def pins(visit: VisitorRequest, every: bool) -> list[tuple[dict[str, str], bool]]:
    """Each pin that the asker's own searches show, or `every` pin, and whether visitors see it."""
    own, public = visible_snapshot(visit), newest_snapshot(visit.folder).public()
    return [(asdict(it), can_show(public, it)) for it in list_pins(Path(visit.folder)) if every or can_show(own, it)]
