"""What does an indexed page say, as far as its owner lets it be quoted?"""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from scova.index.parsed.facts import NO_NUMBER
from scova.index.snapshot import Snapshot
from scova.indexing.reading import Selectors
from scova.markdown.finding import find_page
from scova.markdown.pruning import shown_text
from scova.markdown.results import PageContent
from scova.markdown.sections import Outlined, convert
from scova.pages.content.classify import classify
from scova.pages.directives import max_snippet, robot_name_of
from scova.pages.head import read_declarations
from scova.pages.markup import Markup, tree_of
from scova.pages.routes import split_route
from scova.store.catalogs.catalog import Catalog, StoredPage, storage_errors
from scova.store.catalogs.families import load_templates
from scova.store.web.known_urls import directives_of

_NOTHING = Outlined((), {})


def read_page(
    snapshot: Snapshot, url: str, shown_url: Callable[[str, str], str] = lambda url, source: url
) -> PageContent | None:
    """None for whatever is no page of this snapshot. If `url` leads to a section, only that and its subsections.

    `shown_url` turns the page's URL and its source's id into the URL that the reader knows it by.
    """
    with storage_errors(snapshot.folder):
        if not (page := find_page(snapshot, url)):
            return None
        with Catalog(page.folder) as catalog:
            if not (stored := page.stored(catalog)):
                return None
        facts, row, source = page.segment.facts, page.row, page.segment.source
        address = shown_url(page.url, source.id)
        if stored.nosnippet or facts.nosnippet[row]:
            outlined, is_limited = _NOTHING, True
        else:
            outlined, is_limited = _converted(page.folder, snapshot.generation, stored, address)
    _, _, place = split_route(url.strip())
    place = place.partition(":~:")[0]  # a text fragment
    wanted = outlined.by_fragment.get(unquote(place)) or outlined.by_fragment.get(place) or slice(None)
    modified = facts.numbers["modified"].item(row)
    return PageContent(
        url=address,
        title=facts.title[row],
        source=source.id,
        kind=stored.kind,
        type=stored.type,
        language=facts.labels["language"][row],
        modified=None if modified == NO_NUMBER else modified,
        nosnippet=is_limited,
        sections=outlined.sections[wanted],
    )


@lru_cache(maxsize=2)
def _converted(folder: Path, generation: int, stored: StoredPage, url: str) -> tuple[Outlined, bool]:
    """Also whether the page forbids quoting any of it. Kept, since a long page is asked for a part at a time."""
    with Catalog(folder) as catalog:
        settings, template = catalog.get("source"), load_templates(catalog, [stored.family]).get(stored.family)
        in_headers = directives_of(catalog.db, stored.url)
    tree = tree_of(Markup(stored.body, stored.charset))
    pages = Selectors(tuple(settings["keep"]), tuple(settings["drop"])).parse([tree])
    (head,) = read_declarations(pages, pages.attributes, [url], robot_name_of(settings["user_agent"]))
    max_characters = max_snippet([*head.robots, *in_headers])
    is_limited = max_characters is not None or bool(tree.select_one("[data-nosnippet]"))
    verdicts = classify(pages, [template])
    shown = shown_text(pages, verdicts, max_characters)
    return convert(tree, pages, verdicts, shown, url, head.base), is_limited
