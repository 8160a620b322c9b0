"""What does the JSON API answer? These functions run in worker processes."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import orjson

from scova.errors import Message, QueryError, QueryTimeoutError, UsageError, message_of
from scova.index.snapshot import Snapshot
from scova.search import engine
from scova.search.assist.complete import completions
from scova.search.assist.limits import is_limit
from scova.search.presentation.facets import filter_text
from scova.search.results import Results
from scova.search.retrievers import names
from scova.search.rewriting.parsing import own_fields, parse_in
from scova.server.http.addresses import Places
from scova.server.http.audience import visible_snapshot
from scova.server.http.choices import Choices, switch, whole_number
from scova.server.http.menus import menus
from scova.server.languages.phrases import spoken
from scova.server.workers.calls import Answer, NotFoundError, VisitorRequest

FOLDER_PAGE_SIZE = 100
MAX_FOLDER_PAGES = 100_000
# A longer query is a question, whose close matches are better than pages that hold each of its little words.
_MAX_KEYWORDS = 3


def choices_in(snapshot: Snapshot, parameters: Mapping[str, str]) -> Choices:
    return Choices(parameters, snapshot.cached(own_fields))


def faulty_parameters(snapshot: Snapshot, parameters: Mapping[str, str]) -> dict[str, str]:
    """The parameters that no query can be searched with, each with the reason."""
    kept: dict[str, str] = {}
    faults = {}
    for name in [*choices_in(snapshot, parameters).lasting, *(it for it in ("page", "any") if it in parameters)]:
        choices = choices_in(snapshot, kept | {name: parameters[name]})
        try:
            _ = choices.page, choices.order, switch(choices.parameters, "any"), _checked_scope(snapshot, choices.scope)
            parse_in(snapshot, " ".join(_chosen_filters(choices)))
            kept[name] = parameters[name]
        except UsageError as error:
            faults[name] = message_of(error)
    return faults


def find(
    snapshot: Snapshot, choices: Choices, *, facets: bool, prefix: bool, language: str, sections: bool = False
) -> tuple[Results, bool]:
    """The results, and whether the last word had to be taken as unfinished to get them."""
    any_word, limit, page = switch(choices.parameters, "any"), choices.limit, choices.page
    terms = _chosen_filters(choices)
    refine = " ".join([*terms, f"sort:{choices.order}"] if choices.parameters.get("sort") else terms)

    typing = "typing" in choices.matching
    search = partial(
        engine.search,
        snapshot,
        limit=limit,
        page=page,
        any_word=any_word,
        facets=facets,
        refine=refine,
        language=language,
        sections=sections,
    )
    if choices.scope:
        search = partial(search, scope=_checked_scope(snapshot, choices.scope))
    results = search(choices.query, exact="exact" in choices.matching, typing=typing)
    if not prefix or typing or not choices.query[-1:].isalnum() or _is_answered(choices.query, results):
        return results, False
    # A facet narrows the list that was shown, even if it leaves only that list's close matches.
    unnarrowed = partial(search, limit=0, facets=False, refine="", exact="exact" in choices.matching)
    if terms and results.total and _is_answered(choices.query, unnarrowed(choices.query)):
        return results, False
    try:
        begun = search(choices.query + "*", exact=not any_word)
    except QueryTimeoutError:
        raise
    except QueryError:  # the last term is a filter, which takes no wildcard
        return results, False
    if not begun.total or begun.relaxed:
        return results, False
    return replace(begun, took_ms=results.took_ms + begun.took_ms), True


def _is_answered(query: str, results: Results) -> bool:
    is_guess = results.relaxed or results.corrected is not None
    return results.total > 0 and not (is_guess and len(query.split()) <= _MAX_KEYWORDS)


def search(visit: VisitorRequest) -> Answer:
    snapshot, wanted = visible_snapshot(visit), visit.parameters
    choices, has_facets, has_menus = choices_in(snapshot, wanted), switch(wanted, "facets"), switch(wanted, "menus")
    results, is_prefix = find(
        snapshot,
        choices,
        facets=has_facets or has_menus,
        sections=switch(wanted, "sections"),
        prefix=switch(wanted, "prefix"),
        language=visit.wished_language,
    )
    places = snapshot.cached(Places)
    hits = [places.to_json(hit, visit.base_url) for hit in results.hits]
    answer = replace(results, hits=[]).to_json() | {"hits": hits, "prefix": is_prefix}
    if has_menus:
        answer["menus"] = [
            it.to_json() for it in menus(results, choices, places, spoken(visit.wished_language) or "en")
        ]
        if not has_facets:
            del answer["facets"]
    return Answer(orjson.dumps(answer), total=results.total, relaxed=results.relaxed, corrected=results.corrected)


def complete(visit: VisitorRequest) -> Answer:
    return Answer(orjson.dumps({"completions": _completions(visit)}))


def browser_suggestions(visit: VisitorRequest) -> Answer:
    body = orjson.dumps([visit.parameters.get("q", ""), _completions(visit)])
    return Answer(body, "application/x-suggestions+json")


def browse(visit: VisitorRequest) -> Answer:
    snapshot = visible_snapshot(visit)
    folder, _ = find_folder(snapshot, visit)
    entries = [snapshot.cached(Places).to_json(hit, visit.base_url) for hit in folder.entries]
    answer = {"url": folder.url, "parent_url": folder.parent_url, "total": folder.total, "entries": entries}
    return Answer(orjson.dumps(answer))


def find_folder(snapshot: Snapshot, visit: VisitorRequest) -> tuple[names.Folder, int]:
    """A page of a file server's folder, and its number."""
    url, page = visit.parameters.get("url", ""), whole_number(visit.parameters, "page", 1, 1, MAX_FOLDER_PAGES)
    if url.startswith("file:") or not (folder := names.browse(snapshot, url, limit=FOLDER_PAGE_SIZE, page=page)):
        raise NotFoundError(Message("the index has no folder at this address"))
    return folder, page


def _completions(visit: VisitorRequest) -> list[str]:
    snapshot = visible_snapshot(visit)
    choices = choices_in(snapshot, visit.parameters)
    filters = [*_chosen_filters(choices), *([f"({_checked_scope(snapshot, choices.scope)})"] if choices.scope else [])]
    return completions(snapshot, choices.query, choices.limit, refine=" ".join(filters))


def _checked_scope(snapshot: Snapshot, scope: str) -> str:
    """A mistyped filter would be a word that every hit needs."""
    try:
        root = parse_in(snapshot, scope).root
    except QueryError as error:
        raise UsageError(Message("in the filter, {problem}", problem=message_of(error))) from None
    if root is not None and not is_limit(root):
        raise UsageError(
            Message("filter must hold only filters, such as path:/v2/ lang:it, not {text}", text=repr(scope[:80]))
        )
    return scope


def _chosen_filters(choices: Choices) -> list[str]:
    return [filter_text(facet, value) for facet, value in choices.facets.items()]
