"""Which stored page does a typed URL name, and what of it counts as content?"""

import contextlib
from collections.abc import Collection
from pathlib import Path

from ada_url import normalize_url
from turbohtml import Document

from scova.errors import UsageError
from scova.indexing.reading import Selectors
from scova.pages.content.classify import classify
from scova.pages.extract import Content, Extraction, describe
from scova.pages.parse import Markup
from scova.pages.routes import page_address
from scova.sources.settings.source import Source
from scova.sources.urls import Speller
from scova.store.catalogs.catalog import Catalog, StoredPage
from scova.store.catalogs.families import load_templates
from scova.store.manifest import source_folder
from scova.store.privacy.hiding import is_hidden
from scova.store.privacy.overlaps import precedence
from scova.store.privacy.pending import read_pending, stored_sources
from scova.store.web.known_urls import final_url


def indexed_url(catalog: Catalog, typed: str) -> str | None:
    """The URL that a page is stored under, given any of its URLs."""
    url = page_address(typed.strip())
    with contextlib.suppress(ValueError):
        url = normalize_url(url)
    folder = url.removesuffix("/") + "/"
    spellings = [url, Speller().page(url), folder, f"{folder}index.html", f"{folder}index.htm"]
    if url.endswith(("/index.html", "/index.htm")):
        spellings.append(url[: url.rindex("/") + 1])
    for spelling in spellings:
        # A folder or an archive logs a copy of a page with the URL of the page that stands for it.
        logged = catalog.logged(spelling)
        for candidate in (spelling, final_url(catalog.db, spelling), logged and logged.detail):
            if candidate and catalog.db.execute("SELECT 1 FROM pages WHERE url = ?", (candidate,)).fetchone():
                return candidate
    return None


def landing_of(catalog: Catalog) -> str | None:
    """Where a web source's start URL led."""
    return catalog.get("web", {}).get("landing") or None


def stored_page(index: Path, typed: str, sources: Collection[str] | None = None) -> tuple[Path, StoredPage] | None:
    """The folder of the source whose copy of the page is the hit, and the page."""
    pending = read_pending(index)
    for entry in sorted(stored_sources(index), key=precedence):
        if sources is None or entry.id in sources:
            folder = source_folder(index, entry.id)
            with Catalog(folder) as catalog:
                url = indexed_url(catalog, typed)
                if url and not is_hidden(entry, pending.get(entry.id), url) and (page := catalog.page(url)):
                    return folder, page
    return None


def extract_stored(index: Path, typed: str, sources: Collection[str] | None = None) -> Extraction:
    if not (found := stored_page(index, typed, sources)):
        raise UsageError(f"{typed} is not a page of this index; `scova log` tells which URLs were left out, and why")
    folder, page = found
    with Catalog(folder) as catalog:
        source = Source.from_json(catalog.get("source"))
        template = load_templates(catalog, [page.family]).get(page.family)

    def judge(tree: Document) -> Content:
        pages = Selectors(source.keep, source.drop).parse([tree])
        return describe(pages, classify(pages, [template]), 0)

    return Extraction(Markup(page.body, page.charset), judge)
