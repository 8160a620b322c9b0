"""How are the parts that repeat on a result page written: hits, facets and the pager?

They are most of a page's values, and plain strings make them several times faster than a template does. The price is
that every piece of text must go through `escaped` here.
"""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache, lru_cache

from markupsafe import Markup

from scova.server.pages.addresses import ShownHit
from scova.server.pages.rendering import escaped, format_size, highlighted, render
from scova.server.pages.translations import format_count, translate

# A label, a count, a link, and whether it is chosen.
FacetValue = tuple[str, int, str, bool]

_CURRENT = ' aria-current="true"'


def hit_list(hits: Iterable[ShownHit], order: str, language: str) -> Markup:
    return Markup("\n".join([_hit(shown, order, language) for shown in hits]))


def folder_rows(entries: Iterable[ShownHit], language: str) -> Markup:
    rows = []
    for shown in entries:
        hit = shown.hit
        name = _icon("file" if shown.is_text else hit.kind) + _linked(escaped(hit.title), shown.link)
        size = "" if hit.size is None or hit.kind == "folder" else format_size(language, hit.size)
        rows.append(
            f'<tr><td>{name}</td><td class="number">{size}</td><td class="number date">{_day(hit.modified)}</td>'
            f'<td class="number">{_copy_button(shown.address, language)}</td></tr>'
        )
    return Markup("\n".join(rows))


def facet_lists(groups: Iterable[tuple[str, list[FacetValue]]], language: str) -> Markup:
    html = []
    for heading, values in groups:
        items = [
            f'<li><a href="{escaped(link)}"{_CURRENT * is_chosen}><span>{_breakable(label)}</span>'
            f" <span>{format_count(language, count)}{' ✕' * is_chosen}</span></a></li>"
            for label, count, link, is_chosen in values
        ]
        html.append(f"<h2>{escaped(heading)}</h2><ul>{''.join(items)}</ul>")
    return Markup("\n".join(html))


def order_links(orders: Iterable[tuple[str, str, bool]]) -> Markup:
    links = [
        f'<a href="{escaped(link)}"{_CURRENT * is_chosen}>{escaped(label)}</a>' for label, link, is_chosen in orders
    ]
    return Markup(" ".join(links))


def pager(link: str, page: int, last: int, language: str) -> Markup:
    """`link` ends where a parameter can be added."""
    # Pages further on than the window reaches do not change what it shows.
    return Markup(escaped(link).join(_pager_around_links(page, min(last, page + 4), language)))


@lru_cache(maxsize=256)
def _pager_around_links(page: int, last: int, language: str) -> list[str]:
    """The first page and a window of five, with None for the gap."""
    start = max(1, min(page - 2, last - 4))
    numbers = [*([1, None][: start - 1]), *range(start, min(start + 4, last) + 1)]
    return render("pager.html", language, link="\0", page=page, last=last, numbers=numbers).split("\0")


def _hit(shown: ShownHit, order: str, language: str) -> str:
    hit, snippet = shown.hit, ""
    lang = f' lang="{escaped(hit.language)}"' if hit.language else ""
    if shown.is_text:
        heading = _linked(escaped(hit.title), shown.link)
        section = (
            shown.section and f'<a class="section" href="{escaped(shown.section_link)}">{escaped(shown.section)} ›</a> '
        )
        snippet = hit.snippet and f"<p{lang}>{section}{highlighted(hit.snippet, hit.highlights)}</p>"
    else:
        heading = f"{_icon(hit.kind)} {_linked(highlighted(hit.title, shown.name_highlights), shown.link)}"
    return f'<li><h3{lang}>{heading}</h3><p class="facts">{_facts(shown, order, language)}</p>{snippet}</li>'


def _facts(shown: ShownHit, order: str, language: str) -> str:
    """A page's size and date matter only when the hits are sorted by them."""
    hit, is_page = shown.hit, shown.hit.kind == "page"
    facts = f'<span class="badge">{escaped(translate(language, "Recommended"))}</span> ' if hit.pinned else ""
    if hit.type and not is_page:
        facts += f'<span class="badge">{escaped(hit.type.upper())}</span> '
    facts += f"<span>{_linked(escaped(shown.place), shown.folder_link)}</span>"
    if (not is_page or order == "size") and hit.size is not None and hit.kind != "folder":
        facts += f" <span>{format_size(language, hit.size)}</span>"
    if not is_page or order == "date":
        facts += f" {_day(hit.modified)}"
    if shown.address:
        facts += f' {_copy_button(shown.address, language)}<span class="address">{escaped(shown.address)}</span>'
    return facts


def _breakable(text: str) -> str:
    """As HTML in which a long address wraps between its parts."""
    return escaped(text).replace(".", "<wbr>.").replace("/", "<wbr>/")


def _linked(html: str, link: str) -> str:
    return f'<a href="{escaped(link)}">{html}</a>' if link else html


def _day(seconds: int | None) -> str:
    return "" if seconds is None else f"<time>{date(1970, 1, 1) + timedelta(days=seconds // 86400)}</time>"


def _copy_button(address: str, language: str) -> str:
    label = f"{_icon('copy')} <span>{escaped(translate(language, 'Copy address'))}</span>"
    return f'<button class="copy" type="button" data-copy="{escaped(address)}">{label}</button>'


@cache
def _icon(name: str) -> str:
    return render("icons.html", "en", only=name).strip()
