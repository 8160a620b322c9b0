"""What goes into the parts that repeat on a page: hits, a folder's rows and the pager?

They are most of a page's values, so their templates are compiled. Those are in templates/parts.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from scova.search.presentation.headings import repeated_heading
from scova.server.http.addresses import ShownHit
from scova.server.languages.formats import direction_of, format_day, format_size
from scova.server.templating.compiling import compiled
from scova.server.templating.rendering import Html, highlighted, joined, render


def hit_list(hits: Iterable[ShownHit], order: str, language: str) -> Html:
    write = compiled("parts/hit.html", language)
    return joined([_hit(write, shown, order, language) for shown in hits])


def folder_rows(entries: Iterable[ShownHit], language: str) -> Html:
    return joined([_folder_row(shown, language) for shown in entries])


def order_links(orders: Iterable[tuple[str, str, bool]], language: str) -> Html:
    write = compiled("parts/order.html", language)
    return joined([write(label=label, link=link, is_chosen=is_chosen) for label, link, is_chosen in orders])


def hidden_fields(values: Mapping[str, str]) -> Html:
    return joined([compiled("parts/hidden_field.html", "en")(name=name, value=value) for name, value in values.items()])


def pager(link: str, page: int, last: int, language: str) -> Html:
    """`link` ends where a parameter can be added."""
    # Pages further on than the window reaches do not change what it shows.
    last = min(last, page + 4)
    start = max(1, min(page - 2, last - 4))
    # The first page and a window of five, with None for the gap.
    numbers = (*(1, None)[: start - 1], *range(start, min(start + 4, last) + 1))
    return compiled("parts/pager.html", language, page=page, last=last, numbers=numbers)(link=link)


def _hit(write: Callable[..., Html], shown: ShownHit, order: str, language: str) -> Html:
    hit, is_text = shown.hit, shown.is_text
    is_plain = (
        hit.kind == "page" and hit.exact and order == "relevance" and not (hit.pinned or shown.address or hit.dated_by)
    )
    section, snippet = _section_and_snippet(shown) if is_text else ("", "")
    return write(
        lang=hit.language,
        direction=is_text and hit.snippet and direction_of(hit.snippet, hit.language),
        title_direction=direction_of(hit.title, hit.language),
        icon=not is_text and _icon(hit.kind),
        title=hit.title if is_text else highlighted(hit.title, shown.name_highlights),
        link=shown.link,
        place=shown.place,
        facts=not is_plain and _facts(shown, order, language),
        section=section,
        section_link=shown.section_link,
        snippet=snippet,
        sections=bool(shown.section_links) and _sections(shown, language),
        is_page=hit.kind == "page",
        copies=bool(shown.copies) and _copies(shown, language),
    )


def _section_and_snippet(shown: ShownHit) -> tuple[str, Html]:
    """Where the snippet starts with its section's heading, that is shown once, with the snippet's marks."""
    text, spans = shown.hit.snippet, shown.hit.highlights
    if not (cut := shown.section and repeated_heading(text, shown.section)):
        return shown.section, highlighted(text, spans)
    heading = highlighted(text[:cut], [(start, min(end, cut)) for start, end in spans if start < cut])
    return heading, highlighted(text[cut:], [(max(start - cut, 0), end - cut) for start, end in spans if end > cut])


def _sections(shown: ShownHit, language: str) -> Html:
    write, items = compiled("parts/hit_section.html", language), []
    for link, (_, heading, text, spans) in zip(shown.section_links, shown.hit.sections, strict=True):
        direction = direction_of(text or heading, shown.hit.language)
        items.append(write(link=link, heading=heading, snippet=highlighted(text, spans), direction=direction))
    return joined(items)


def _copies(shown: ShownHit, language: str) -> Html:
    write = compiled("parts/copy_link.html", language)
    links = joined([write(link=link, place=place) for link, place in shown.copies])
    return compiled("parts/copies.html", language)(count=str(len(shown.copies)), links=links)


def _facts(shown: ShownHit, order: str, language: str) -> Html:
    """What is shown in place of a bare address. A page's size and its file's time show only when sorted by."""
    hit, is_page = shown.hit, shown.hit.kind == "page"
    return compiled("parts/facts.html", language)(
        is_pinned=hit.pinned,
        is_related=not (hit.exact or hit.pinned),
        is_unpublished=not (shown.link or shown.address),
        type=not is_page and hit.type.upper(),
        place=shown.place,
        folder_link=shown.folder_link,
        size=(not is_page or order == "size") and _size(shown, language),
        day=(not is_page or order == "date" or hit.dated_by) and _day(hit.modified, language),
        address=shown.address,
    )


def _folder_row(shown: ShownHit, language: str) -> Html:
    hit = shown.hit
    return compiled("parts/folder_row.html", language)(
        icon=_icon("file" if shown.is_text else hit.kind),
        name=hit.title,
        link=shown.link,
        size=_size(shown, language),
        day=_day(hit.modified, language),
        address=shown.address,
    )


def _size(shown: ShownHit, language: str) -> str:
    hit = shown.hit
    return "" if hit.size is None or hit.kind == "folder" else format_size(language, hit.size)


def _day(seconds: int | None, language: str) -> str:
    return "" if seconds is None else format_day(language, seconds // 86400)


@cache
def _icon(name: str) -> Html:
    return render("icons.html", "en", only=name)
