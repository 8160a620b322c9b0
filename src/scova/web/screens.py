"""What do visitors see? These functions run in worker processes."""

from functools import partial
from math import ceil

from markupsafe import Markup

from scova.errors import UsageError
from scova.indexes.snapshot import Snapshot
from scova.search import files
from scova.search.results import Facets
from scova.web.answers import FOLDER_PAGE_SIZE, Answer, find, find_folder
from scova.web.audience import Visit, visible_snapshot
from scova.web.choices import FACETS, MAX_DEPTH, Choices, page_numbers
from scova.web.places import Places, browse_link
from scova.web.rendering import marked_query, render
from scova.web.translations import LANGUAGE_NAMES, LANGUAGES, translate

_MAX_FACET_VALUES = 8

# A label, a count, a link, and whether it is chosen.
FacetValue = tuple[str, int, str, bool]


def search_page(visit: Visit) -> Answer:
    """With `part=results`, only what the page's script puts in place."""
    snapshot, choices = visible_snapshot(visit), Choices(visit.parameters)
    title = f"{choices.query} · {visit.site_name}" if choices.query.strip() else visit.site_name
    status, total = 200, None
    try:
        if choices.query.strip() or choices.facets:
            html, total = _results(snapshot, visit, choices, title)
        else:
            html = _welcome(snapshot, visit, title)
    except UsageError as error:
        values = {
            "message": str(error),
            "marked": marked_query(error),
            "title": title,
            "ui": _language_link(visit, "?"),
        }
        html, status = render("problem.html", visit.language, **values), 400
    if visit.parameters.get("part") != "results":
        html = _page("search.html", visit, title, _open_ended(choices.link(ui="")), results=Markup(html))
    return Answer(html.encode(), "text/html", status, total)


def help_page(visit: Visit) -> Answer:
    title = f"{translate(visit.language, 'Search tips')} · {visit.site_name}"
    return Answer(_page("help.html", visit, title, "help?").encode(), "text/html")


def folder_page(visit: Visit) -> Answer:
    snapshot, suffix = visible_snapshot(visit), _language_link(visit, "&")
    folder, page = find_folder(snapshot, visit)
    root = max((url for _, url, _ in files.roots(snapshot) if folder.url.startswith(url)), key=len, default=folder.url)
    steps, labels = (url.rstrip("/").split("/") for url in (folder.url, folder.display_url))
    first = root.rstrip("/").count("/") + 1
    crumbs = [
        ("/".join(labels[:end]) if end == first else labels[end - 1], browse_link("/".join(steps[:end]) + "/") + suffix)
        for end in range(first, len(steps) + 1)
    ]
    last_page = ceil(folder.total / FOLDER_PAGE_SIZE)
    html = _page(
        "folder.html",
        visit,
        f"{folder.display_url} · {visit.site_name}",
        browse_link(folder.url) + "&",
        crumbs=[*crumbs[:-1], (crumbs[-1][0], "")],
        entries=[snapshot.cached(Places).shown(hit, suffix) for hit in folder.entries],
        page_link=f"{browse_link(folder.url)}{suffix}&",
        page=page,
        last_page=last_page,
        page_numbers=page_numbers(page, last_page),
    )
    return Answer(html.encode(), "text/html")


def _page(template: str, visit: Visit, title: str, here: str, **values: object) -> str:
    """`here` is the page's own address, ready for a language to be added."""
    common = {"name": visit.site_name, "choices": Choices(visit.parameters), "ui": _language_link(visit, "?")}
    return render(template, visit.language, title=title, here=here, **common, **values)


def _welcome(snapshot: Snapshot, visit: Visit, title: str) -> str:
    suffix = _language_link(visit, "&")
    servers = [(browse_link(url) + suffix, shown) for _, url, shown in files.roots(snapshot) if url.startswith("ftp")]
    state = {"is_crawling": visit.is_crawling, "is_empty": not snapshot.sources}
    return render("welcome.html", visit.language, title=title, servers=servers, **state)


def _results(snapshot: Snapshot, visit: Visit, choices: Choices, title: str) -> tuple[str, int]:
    _ = partial(translate, visit.language)
    results, is_prefix = find(snapshot, choices, facets=True, prefix=True)
    places, suffix, counts = snapshot.cached(Places), _language_link(visit, "&"), results.facets or {}
    orders = [("", _("Best match")), ("date", _("Newest"))]
    if choices.order == "size" or counts.get("kind", {}).keys() - {"page"}:
        orders.append(("size", _("Largest")))
    last_page = ceil(min(results.total, MAX_DEPTH) / choices.limit)
    html = render(
        "results.html",
        visit.language,
        title=title,
        choices=choices,
        total=results.total,
        hits=[places.shown(hit, suffix) for hit in results.hits],
        suggestion=results.suggestion,
        is_relaxed=results.relaxed and results.total,
        is_prefix=is_prefix,
        is_crawling=visit.is_crawling,
        order=choices.order,
        orders=[(label, choices.link(sort=order), (order or "relevance") == choices.order) for order, label in orders],
        facets=_facets(counts, choices, places, visit.language),
        page_link=_open_ended(choices.link()),
        page=choices.page,
        last_page=last_page,
        page_numbers=page_numbers(choices.page, last_page),
    )
    return html, results.total


def _facets(counts: Facets, choices: Choices, places: Places, language: str) -> list[tuple[str, list[FacetValue]]]:
    """A facet is shown if it can narrow the results or has been used to. A chosen value's link undoes the choice."""
    groups = []
    for facet, values in counts.items():
        chosen = choices.facets.get(facet)
        if len(values) > (0 if chosen else 1):
            heading, labels = _facet_words(facet, places, language)
            rows = []
            for value, count in list(values.items())[:_MAX_FACET_VALUES]:
                link = choices.link(**{FACETS[facet]: "" if chosen else value})
                rows.append((labels.get(value) or value.upper(), count, link, chosen is not None))
            groups.append((heading, rows))
    return groups


def _facet_words(facet: str, places: Places, language: str) -> tuple[str, dict[str, str]]:
    """A facet's heading, and the labels of its values."""
    _ = partial(translate, language)
    if facet == "source":
        unnamed = [source for source, name in places.source_names.items() if not name]
        numbered = {source: f"{_('Local files')} {number}" for number, source in enumerate(unnamed, 1)}
        return _("Source"), places.source_names | (
            numbered if len(unnamed) > 1 else dict.fromkeys(unnamed, _("Local files"))
        )
    if facet == "kind":
        named = {"file": _("Files"), "folder": _("Folders"), "link": _("Links")}
        return _("Kind"), {"page": _("Pages"), "document": _("Documents"), **named}
    if facet == "language":
        return _("Language"), LANGUAGE_NAMES
    return _("File type") if facet == "type" else _("Year"), {}


def _language_link(visit: Visit, separator: str) -> str:
    """What keeps the language that the visitor picked, if any, in a link."""
    return f"{separator}ui={visit.language}" if visit.parameters.get("ui") in LANGUAGES else ""


def _open_ended(link: str) -> str:
    return link if link.endswith("?") else link + "&"
