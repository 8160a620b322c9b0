"""Which pages and documents does a page lead to without a link in its text?

They are crawled, but are no links for ranking or for `link:`: no reader sees words on them.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from scova.pages.attributes import attributes_of, escape
from scova.pages.documents.kinds import HTML, PDF, XHTML, extension_of
from scova.pages.links import MAX_LINKS_PER_PAGE, resolve_references
from scova.pages.model import Pages

# fmt: off
_RELATIONS_TO_PAGES = frozenset({
    "alternate", "appendix", "author", "chapter", "contents", "copyright", "first", "glossary", "help", "home", "index",
    "last", "license", "next", "prev", "previous", "privacy-policy", "section", "start", "subsection",
    "terms-of-service", "toc", "top", "up",
})
# fmt: on
_MEDIA = ("image/", "audio/", "video/")
_MEDIA_EXTENSIONS = frozenset({"svg", "svgz", "png", "jpg", "jpeg", "gif", "webp", "swf", "mp3", "mp4", "webm", "wav"})


def leads_to_page(link: Mapping[str, str]) -> bool:
    """Given the attributes of a `link` element or a Link header. A style sheet, an icon or a feed is no page."""
    relations = link.get("rel", "").lower().split()
    if _RELATIONS_TO_PAGES.isdisjoint(relations) or "nofollow" in relations or "stylesheet" in relations:
        return False
    return link.get("type", "").partition(";")[0].strip().lower() in ("", HTML, XHTML, PDF)


def further_links(pages: Pages, bases: Sequence[str]) -> list[list[str]]:
    """Per page: the http(s) targets of its `link`, `object` and `embed` elements, without fragments."""
    openings = np.flatnonzero(pages.openings_named({"link", "object", "embed"}))
    references = [_reference(pages.openings[opening]) for opening in openings.tolist()]
    opening_reference = np.full(len(pages.openings), -1, np.int32)
    opening_reference[openings] = [number if text else -1 for number, text in enumerate(references)]
    found: list[list[str]] = [[] for _ in bases]
    if any(references):
        element_reference = opening_reference.take(pages.opening)
        elements = np.flatnonzero(element_reference >= 0)
        owners = pages.page_of_elements(elements)
        numbers, targets = resolve_references(pages, bases, references, owners, element_reference.take(elements))
        for page, number in zip(owners.tolist(), numbers.tolist(), strict=True):
            if number >= 0 and targets[number].startswith("http") and len(found[page]) < MAX_LINKS_PER_PAGE:
                found[page].append(targets[number])
    return found


def _reference(opening: str) -> str:
    """As it is stored, or empty if it is not followed. What is embedded as a picture or a film is part of its page."""
    attributes = attributes_of(opening)
    if opening.startswith("link"):
        return escape(attributes.get("href", "").partition("#")[0]) if leads_to_page(attributes) else ""
    reference = attributes.get("data" if opening.startswith("object") else "src", "").partition("#")[0]
    is_media = attributes.get("type", "").lower().startswith(_MEDIA)
    return "" if is_media or extension_of(reference.partition("?")[0]) in _MEDIA_EXTENSIONS else escape(reference)
