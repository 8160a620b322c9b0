"""What do visitors see? These functions run in worker processes."""

from functools import partial
from math import ceil

from scova.errors import QueryTimeoutError, UsageError
from scova.index.snapshot import Snapshot
from scova.search.results import Facets, Results
from scova.search.retrievers import names
from scova.server.api.answers import FOLDER_PAGE_SIZE, choices_in, find, find_folder
from scova.server.http.addresses import Places, browse_link
from scova.server.http.audience import visible_snapshot
from scova.server.http.choices import MAX_DEPTH, Choices, open_ended
from scova.server.pages.facets import facet_lists
from scova.server.pages.fragments import (
    folder_rows,
    hidden_fields,
    hit_list,
    order_links,
    pager,
)
from scova.server.templating.compiling import compiled
from scova.server.templating.rendering import Html, marked_query, render
from scova.server.templating.translations import LANGUAGES, format_count, translate
from scova.server.workers.calls import Answer, VisitorRequest


def search_page(visit: VisitorRequest) -> Answer:
    """With `part=results`, only what the page's script puts in place."""
    snapshot = visible_snapshot(visit)
    choices = choices_in(snapshot, visit.parameters)
    title = f"{choices.query} · {visit.site_name}" if choices.query.strip() else visit.site_name
    status, results = 200, None
    try:
        if choices.query.strip() or choices.facets:
            html, results = _results(snapshot, visit, choices, title)
        else:
            html = _welcome(snapshot, visit, title)
    except UsageError as error:
        values = {
            "message": str(error),
            "marked": marked_query(error),
            "title": title,
            "ui": _language_link(visit, "?"),
        }
        html = render("problem.html", visit.language, **values)
        status = 503 if isinstance(error, QueryTimeoutError) else 400
    if visit.parameters.get("part") != "results":
        frame = _frame(visit, choices, title, open_ended(choices.link(ui="")))
        html = compiled("search.html", visit.language)(**frame, results=html)
    if results is None or choices.own:  # With no total, a narrowed search is not counted again.
        return Answer(html.encode(), "text/html", status)
    return Answer(html.encode(), "text/html", status, results.total, results.relaxed, results.corrected)


def help_page(visit: VisitorRequest) -> Answer:
    title = f"{translate(visit.language, 'Search tips')} · {visit.site_name}"
    html = compiled("help.html", visit.language)(**_frame(visit, Choices(visit.parameters), title, "help?"))
    return Answer(html.encode(), "text/html")


def folder_page(visit: VisitorRequest) -> Answer:
    snapshot, suffix = visible_snapshot(visit), _language_link(visit, "&")
    folder, page = find_folder(snapshot, visit)
    above = {url: source for source, url, _ in names.roots(snapshot) if folder.url.startswith(url)}
    root, places = max(above, key=len, default=folder.url), snapshot.cached(Places)
    steps, labels = (url.rstrip("/").split("/") for url in (folder.url, folder.display_url))
    first = root.rstrip("/").count("/") + 1
    top = places.given_names.get(above.get(root, "")) or "/".join(labels[:first])
    crumbs = [
        (top if end == first else labels[end - 1], browse_link("/".join(steps[:end]) + "/") + suffix)
        for end in range(first, len(steps) + 1)
    ]
    here = browse_link(folder.url)
    html = render(
        "folder.html",
        visit.language,
        **_frame(visit, Choices(visit.parameters), f"{folder.display_url} · {visit.site_name}", f"{here}&"),
        crumbs=[*crumbs[:-1], (crumbs[-1][0], "")],
        rows=folder_rows([places.shown(hit, suffix) for hit in folder.entries], visit.language),
        pager=pager(f"{here}{suffix}&", page, ceil(folder.total / FOLDER_PAGE_SIZE), visit.language),
    )
    return Answer(html.encode(), "text/html")


def _frame(visit: VisitorRequest, choices: Choices, title: str, here: str) -> dict[str, str]:
    """What base.html needs. `here` is the page's own address, ready for a language to be added."""
    return {
        "name": visit.site_name,
        "title": title,
        "here": here,
        "query": choices.query,
        "hidden_fields": hidden_fields(choices.lasting),
        "ui": _language_link(visit, "?"),
    }


def _welcome(snapshot: Snapshot, visit: VisitorRequest, title: str) -> Html:
    suffix = _language_link(visit, "&")
    named = snapshot.cached(Places).given_names
    roots = [root for root in names.roots(snapshot) if root[1].startswith("ftp")]
    servers = [(browse_link(url) + suffix, named.get(source, shown)) for source, url, shown in roots]
    state = {"is_crawling": visit.is_crawling, "is_empty": not snapshot.sources}
    return render("welcome.html", visit.language, title=title, servers=servers, **state)


def _results(snapshot: Snapshot, visit: VisitorRequest, choices: Choices, title: str) -> tuple[Html, Results]:
    language, _ = visit.language, partial(translate, visit.language)
    is_exact = "exact" in choices.matching
    results, is_prefix = find(snapshot, choices, facets=True, prefix=not is_exact)
    limit, page = choices.limit, choices.page
    last_page = min(ceil(results.total / limit), MAX_DEPTH // limit)
    if page > last_page > 0:  # a bookmark from when there were more
        return _results(snapshot, visit, choices_in(snapshot, {**choices.parameters, "page": str(last_page)}), title)
    places, suffix = snapshot.cached(Places), _language_link(visit, "&")
    total, counts, order = results.total, results.facets or {}, choices.order
    if total > 1:
        summary = _("{count} results", count=format_count(language, total))
    else:
        summary = _("1 result") if total else _("No results")
    html = compiled("results.html", language)(
        title=title,
        summary=summary,
        orders=order_links(_orders(counts, choices, language), language) if total > 1 else "",
        is_crawling=visit.is_crawling,
        is_prefix=is_prefix,
        query=choices.query,
        corrected=results.corrected or "",
        as_typed_link=choices.link(q=choices.query, exact="true") if results.corrected else "",
        exact_link="" if is_exact or is_prefix else _exact_link(results, choices),
        inexact_link=choices.link(exact="") if is_exact else "",
        # While a word is unfinished, the remark would come and go with each key.
        is_relaxed=results.relaxed and "typing" not in choices.matching,
        suggestion=results.suggestion or "",
        suggestion_link=choices.link(q=results.suggestion) if results.suggestion else "",
        nothing="" if total else _("Nothing matches “{query}”", query=choices.query),
        unfiltered_link=choices.unfiltered_link() if choices.facets or choices.scope else "",
        hits=hit_list([places.shown(hit, suffix) for hit in results.hits], order, language),
        pager=pager(open_ended(choices.link()), page, last_page, language),
        facets=facet_lists(results, choices, places, language),
    )
    return html, results


def _exact_link(results: Results, choices: Choices) -> str:
    """Empty if it would leave nothing, or is known to leave everything."""
    if results.relaxed or (results.total == len(results.hits) and all(hit.exact for hit in results.hits)):
        return ""
    return choices.link(q=results.corrected or choices.query, **choices.matching, exact="true")


def _orders(counts: Facets, choices: Choices, language: str) -> list[tuple[str, str, bool]]:
    """Each order's label and link, and whether it is chosen. Size is offered where there are files."""
    labels = {"": translate(language, "Best match"), "date": translate(language, "Newest")}
    if choices.order == "size" or counts.get("kind", {}).keys() - {"page"}:
        labels["size"] = translate(language, "Largest")
    return [
        (label, choices.link(sort=order), (order or "relevance") == choices.order) for order, label in labels.items()
    ]


def _language_link(visit: VisitorRequest, separator: str) -> str:
    """What keeps the language that the visitor picked, if any, in a link."""
    return f"{separator}ui={visit.language}" if visit.parameters.get("ui") in LANGUAGES else ""
