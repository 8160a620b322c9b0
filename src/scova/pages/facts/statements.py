"""What does a page declare for programs, in `meta` elements, JSON-LD and microdata?"""

import html
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import orjson
from turbohtml import Document, Element

_GATHERED = ("meta", "title", "h1", "time", "script")
# These tell of the site, or of something that the page only mentions.
_NOT_THE_PAGE = frozenset({
    "WebSite", "Organization", "Person", "ImageObject", "BreadcrumbList", "ItemList", "ListItem", "Comment", "Answer",
    "Review", "SiteNavigationElement", "LocalBusiness", "Corporation", "Blog",
})  # fmt: skip
_LIST_TYPES = frozenset({"CollectionPage", "SearchResultsPage", "ProfilePage"})
_WHAT_TELLS_APART = (("headline", None), ("datePublished", len("2021-03-15")))

Item = dict[str, Any]


class Statements:
    """One walk over a page's tree, which must still have its scripts.

    `metas` has the contents of `meta` elements by lower-case name, and `items` the outermost objects of JSON-LD.
    """

    def __init__(self, document: Document) -> None:
        assert document.root is not None
        self.root = document.root
        self.title = ""
        self.metas: dict[str, list[str]] = {}
        self.items: list[Item] = []
        self.headings: list[Element] = []
        self.times: list[Element] = []
        for element in self.root.iter_elements(_GATHERED):
            tag = element.tag
            if tag == "meta":
                name = element.attr("name") or element.attr("property")
                if name and (content := element.attr("content")):
                    self.metas.setdefault(name.strip().lower(), []).append(content)
            elif tag == "script":
                if "ld+json" in (element.attr("type") or "").lower():
                    self.items += _items_in(element.text)
            elif tag == "title":
                if not self.title and not element.closest("svg"):
                    self.title = tidy(element.text)
            elif not element.closest("template"):
                (self.headings if tag == "h1" else self.times).append(element)

    def meta(self, *names: str) -> str:
        """The content under the first of these names that the page has; "" if it has none."""
        for name in names:
            if name in self.metas and (content := tidy(self.metas[name][0])):
                return content
        return ""

    @cached_property
    def microdata(self) -> dict[str, list[Element]]:
        """Elements by each lower-case name in their `itemprop`."""
        found: dict[str, list[Element]] = {}
        for element in self.root.select("[itemprop]"):
            for name in (element.attr("itemprop") or "").lower().split():
                found.setdefault(name, []).append(element)
        return found

    @cached_property
    def own_items(self) -> list[Item]:
        """The items that stand for this page, its article first. Several articles are the entries of a list."""
        items = [item for item in self.items if not types_of(item) & _NOT_THE_PAGE]
        articles = [item for item in items if "headline" in item]
        others = [item for item in items if "headline" not in item]
        # Two programs may each describe the one article, in their own words.
        headlines, days = ({str(item.get(key))[:size] for item in articles} for key, size in _WHAT_TELLS_APART)
        return others if len(headlines) > 1 and len(days) > 1 else articles + others

    @property
    def is_list(self) -> bool:
        return any(types_of(item) & _LIST_TYPES for item in self.items)

    def linked(self, key: str) -> list[str]:
        """The values of a JSON-LD property of the page. An object counts as its name."""
        for item in self.own_items if self.items else ():
            if texts := [text for value in _as_list(item.get(key)) if (text := self._text_of(value))]:
                return texts
        return []

    def _text_of(self, value: object) -> str:
        if isinstance(value, dict):
            if "name" not in value and (reference := value.get("@id")):
                value = next((item for item in self.items if item.get("@id") == reference), value)
            value = value.get("name") or value.get("@value")
        return tidy(html.unescape(value)) if isinstance(value, str) else ""


def tidy(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def value_of(element: Element) -> str:
    """What an element means as a property."""
    return tidy(element.attr("content") or element.attr("datetime") or element.text)


def types_of(item: Item) -> set[str]:
    return {name for name in _as_list(item.get("@type")) if isinstance(name, str)}


def _items_in(script: str) -> Iterator[Item]:
    """A malformed block has none. A raw line end within a string, the commonest slip, is forgiven."""
    try:
        data = orjson.loads(tidy(script))
    except orjson.JSONDecodeError:
        return
    for outer in _as_list(data):
        if isinstance(outer, dict):
            inner = [*_as_list(outer.get("@graph")), outer.get("mainEntity")]
            yield from (item for item in (outer, *inner) if isinstance(item, dict))


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
