"""Does an element tell of the page itself, or of a comment, an entry of a list or something in a sidebar?"""

import re

from turbohtml import Element

from scova.pages.facts.statements import tidy
from scova.pages.facts.written_dates import has_year

_FOREIGN = re.compile(r"comment(?!s-open)|related|sidebar|recent|latest|popular|recommend|teaser|menu", re.I)
_FOREIGN_TAGS = ("nav", "aside", "table")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")
_MAX_ENTRY_CHARS, _MIN_TITLE_CHARS = 1500, 20


def is_own(element: Element, heading: Element | None) -> bool:
    """Climbs to the first element that also holds the page's heading, looking for signs of another thing's box."""
    around_heading = set() if heading is None else {heading, *heading.ancestors}
    for box in (element, *element.ancestors):
        if not isinstance(box, Element) or box in around_heading or box.tag == "body":
            break
        names = f"{box.tag} {box.attr('class')} {box.attr('id')}"
        if (
            box.tag in _FOREIGN_TAGS
            or _FOREIGN.search(names)
            or ("footer" in names and not box.closest("article, main"))
        ):
            return False
        if len(box.text) < _MAX_ENTRY_CHARS and _is_entry(box):
            return False
    return True


def _is_entry(box: Element) -> bool:
    """Does it lead to another page by that page's title?"""
    if any(map(_is_link, box.iter_elements(_HEADINGS))):
        return True
    wordings = (tidy(link.text) for link in box.select("a[href]")) if box.tag == "li" else ()
    return any(len(text) >= _MIN_TITLE_CHARS and not has_year(text) for text in wordings)


def _is_link(heading: Element) -> bool:
    """A small link within a heading, such as one to edit it, does not make it one."""
    link = heading.closest("a[href]") or heading.select_one("a[href]:not([href^='#'])")
    return link is not None and 2 * len(link.text.strip()) > len(heading.text.strip())
