"""What do visitors see? These functions run in worker processes."""

from functools import partial
from math import ceil

from scova.errors import QueryTimeoutError, UsageError, message_of
from scova.index.snapshot import Snapshot
from scova.search.results import Results
from scova.search.retrievers import names
from scova.search.time_limit import query_seconds
from scova.server.api.answers import FOLDER_PAGE_SIZE, choices_in, faulty_parameters, find, find_folder
from scova.server.http.addresses import Places, browse_link
from scova.server.http.audience import visible_snapshot
from scova.server.http.choices import MAX_DEPTH, Choices, open_ended
from scova.server.languages.phrases import plural, translate, translate_message
from scova.server.pages.facets import facet_lists
from scova.server.pages.fragments import (
    folder_rows,
    hidden_fields,
    hit_list,
    order_links,
    pager,
)
from scova.server.pages.orders import offered_orders, true_order
from scova.server.templating.account import account_control, with_notice
from scova.server.templating.compiling import compiled
from scova.server.templating.rendering import Html, joined, marked_query, problem_values, render
from scova.server.workers.calls import Answer, VisitorRequest


def search_page(visit: VisitorRequest) -> Answer:
    """With `part=results`, only what the page's script puts in place."""
    snapshot = visible_snapshot(visit)
    query = visit.parameters.get("q", "")
    title = f"{query} · {visit.site_name}" if query.strip() else visit.site_name
    html, choices, results, status = _contents(snapshot, visit, title)
    if visit.control:
        html = with_notice(html, visit.control, visit.language, is_closed=not snapshot.sources)
    if visit.parameters.get("part") != "results":
        frame = _frame(visit, choices, title, open_ended(choices.link(ui="")))
        html = compiled("search.html", visit.language)(**frame, results=html, query_seconds=f"{query_seconds():g}")
    if results is None or choices.own:  # With no total, a narrowed search is not counted again.
        return Answer(html.encode(), "text/html", status)
    return Answer(html.encode(), "text/html", status, results.total, results.relaxed, results.corrected)


def _contents(snapshot: Snapshot, visit: VisitorRequest, title: str) -> tuple[Html, Choices, Results | None, int]:
    """What is under the search box, the choices that it follows, and the status."""
    choices = choices_in(snapshot, visit.parameters)
    try:
        if choices.query.strip() or choices.facets:
            html, results = _results(snapshot, visit, choices, title)
            return html, choices, results, 200
        return _welcome(snapshot, visit, title), choices, None, 200
    except UsageError as error:
        if faults := faulty_parameters(snapshot, visit.parameters):
            # They would come back with every new query, and nothing on the page could remove them.
            kept = {name: value for name, value in visit.parameters.items() if name not in faults}
            html, choices, _, _ = _contents(snapshot, visit._replace(parameters=kept), title)
            return joined([*(_ignored(visit, *fault) for fault in faults.items()), html]), choices, None, 400
        values = problem_values(visit.language, message_of(error)) | {"title": title, "ui": _language_link(visit, "?")}
        html = render("problem.html", visit.language, **values, marked=marked_query(error))
        return html, choices, None, 503 if isinstance(error, QueryTimeoutError) else 400


def _ignored(visit: VisitorRequest, name: str, reason: str) -> Html:
    message = translate_message(visit.language, reason)
    return render("parts/ignored.html", visit.language, name=name, value=visit.parameters[name][:80], message=message)


def help_page(visit: VisitorRequest) -> Answer:
    title = f"{translate(visit.language, 'Search tips')} · {visit.site_name}"
    html = compiled("help.html", visit.language)(**_frame(visit, Choices(visit.parameters), title, "help?"))
    return Answer(html.encode(), "text/html")


def folder_page(visit: VisitorRequest) -> Answer:
    snapshot, suffix = visible_snapshot(visit), _language_link(visit, "&")
    folder, page = find_folder(snapshot, visit)
    if page > (last_page := ceil(folder.total / FOLDER_PAGE_SIZE)) > 0:  # a bookmark from when there were more
        return folder_page(visit._replace(parameters=visit.parameters | {"page": str(last_page)}))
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
        pager=pager(f"{here}{suffix}&", page, last_page, visit.language),
    )
    return Answer(html.encode(), "text/html")


def _frame(visit: VisitorRequest, choices: Choices, title: str, here: str) -> dict[str, str]:
    """What base.html needs. `here` is the page's own address, ready for a language to be added."""
    return {
        "name": visit.site_name,
        "title": title,
        "here": joined([here]),  # escaped once, and not for each language
        "query": choices.query,
        "hidden_fields": hidden_fields(choices.lasting),
        "ui": (ui := _language_link(visit, "?")),
        "account": account_control(visit.control, visit.asker, visit.language, ui),
    }


def _welcome(snapshot: Snapshot, visit: VisitorRequest, title: str) -> Html:
    suffix = _language_link(visit, "&")
    named = snapshot.cached(Places).given_names
    roots = [root for root in names.roots(snapshot) if not root[1].startswith("file:")]
    servers = [(browse_link(url) + suffix, named.get(source, shown)) for source, url, shown in roots]
    state = {
        "is_crawling": visit.is_crawling,
        "is_empty": not snapshot.sources and not visit.control.startswith("sign in"),
    }
    return render("welcome.html", visit.language, title=title, servers=servers, **state)


def _results(snapshot: Snapshot, visit: VisitorRequest, choices: Choices, title: str) -> tuple[Html, Results]:
    language, _ = visit.language, partial(translate, visit.language)
    is_exact = "exact" in choices.matching
    results, is_prefix = find(
        snapshot, choices, facets=True, prefix=not is_exact, language=visit.wished_language, sections=True
    )
    limit, page = choices.limit, choices.page
    last_page = min(ceil(results.total / limit), MAX_DEPTH // limit)
    if page > last_page > 0:  # a bookmark from when there were more
        return _results(snapshot, visit, choices_in(snapshot, {**choices.parameters, "page": str(last_page)}), title)
    places, suffix = snapshot.cached(Places), _language_link(visit, "&")
    total, counts, order = results.total, results.facets or {}, true_order(snapshot, choices)
    summary = plural(language, "{count} result", "{count} results", total) if total else _("No results")
    chosen_facets, facets = facet_lists(results, choices, places, language)
    html = compiled("results.html", language)(
        title=title,
        summary=summary,
        orders=order_links(offered_orders(snapshot, choices, order, counts, language), language) if total > 1 else "",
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
        nothing="" if total else _nothing(choices.query, language),
        unfiltered_link=choices.unfiltered_link() if choices.facets or choices.scope else "",
        first_rank=str((page - 1) * limit + 1),
        hits=hit_list([places.shown(hit, suffix) for hit in results.hits], order[0], language),
        pager=pager(open_ended(choices.link()), page, last_page, language),
        chosen_facets=chosen_facets,
        facets=facets,
    )
    return html, results


def _exact_link(results: Results, choices: Choices) -> str:
    """Empty if it would leave nothing, or is known to leave everything."""
    if results.relaxed or (results.total == len(results.hits) and all(hit.exact for hit in results.hits)):
        return ""
    return choices.link(q=results.corrected or choices.query, **choices.matching, exact="true")


def _nothing(query: str, language: str) -> str:
    _ = partial(translate, language)
    return _("Nothing matches “{query}”", query=query) if query.strip() else _("Nothing matches these filters")


def _language_link(visit: VisitorRequest, separator: str) -> str:
    """What keeps the language that the visitor picked, if any, in a link."""
    return f"{separator}ui={visit.language}" if visit.parameters.get("ui") else ""
