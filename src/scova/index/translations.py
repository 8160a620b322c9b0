"""What does a segment store of the translations that its pages link to with `rel="alternate"` and `hreflang`?"""

from dataclasses import dataclass

import numpy as np

from scova.columns.runs import run_starts
from scova.columns.spans import intern_keys, intern_pairs
from scova.columns.types import Ints, Keys
from scova.index.parsed.body import Body
from scova.pages.attributes import attributes_of, escape
from scova.pages.links import resolve_references, url_keys


@dataclass(frozen=True, eq=False, repr=False)
class Translations:
    """One row for each page that names any: how many, and the least of their URL keys.

    That one is enough to link up all the pages of a set, whether each names all or only the original does.
    """

    page: Ints
    count: Ints
    least_key: Keys


def find_translations(body: Body) -> Translations:
    pages = body.pages
    links = pages.attributes.named("hreflang").owner
    if not len(links):
        return Translations(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.uint64))
    references = list(map(_reference, pages.openings.take(links).tolist()))
    opening_reference = np.full(len(pages.openings), -1, np.int32)
    opening_reference[links] = np.where(list(map(bool, references)), np.arange(len(links)), -1)
    element_reference = opening_reference.take(pages.opening)
    elements = np.flatnonzero(element_reference >= 0)
    page = pages.page_of_elements(elements)
    target, urls = resolve_references(pages, body.facts.url.tolist(), references, page, element_reference[elements])
    page, keys = page[target >= 0], url_keys(urls).take(target[target >= 0])
    is_other = keys != body.facts.url_key.take(page)
    # A page may have its row of languages twice.
    once = intern_pairs(page[is_other], intern_keys(keys[is_other])[0])[1]
    page, keys = page[is_other][once].astype(np.int32), keys[is_other][once]
    firsts = run_starts(page)
    counts = np.diff(firsts, append=len(page)).astype(np.int32)
    return Translations(page.take(firsts), counts, np.minimum.reduceat(keys, firsts))


def _reference(opening: str) -> str:
    """As stored, or "" if it is no translation. `x-default` is often one page for the whole site."""
    link = attributes_of(opening)
    is_alternate = link.get("rel", "").strip().lower() == "alternate" and link.get("type", "text/html") == "text/html"
    return escape(link.get("href", "")) if is_alternate and link.get("hreflang", "").lower() != "x-default" else ""
