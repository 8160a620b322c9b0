"""What are one page's own facts?"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from turbohtml import Document, Element

from scova.pages.facts.belonging import is_own
from scova.pages.facts.dates import find_dates
from scova.pages.facts.statements import Statements, tidy, value_of
from scova.pages.facts.titles import find_title

MAX_DESCRIPTION_CHARS, MAX_NAME_CHARS, MAX_CATEGORIES = 500, 100, 20

_NAMED_LINKS = "a:is([rel~=author], [rel~=tag], [rel~=category], [href*='/author/'], [href*='categor' i])"
_NAMED_ADDRESS = re.compile(r"(?P<author>/author/.)|(?P<category>[/=]categor(?:y|ies|i[ae])[/:].)", re.IGNORECASE)
_MAX_LINKS = 30
_AUTHOR_METAS = ("author", "dc.creator", "dcterms.creator", "citation_author", "article:author")
_BYLINE_METAS = frozenset({*_AUTHOR_METAS, "article:section"})
_BY = re.compile(r"^(?:written |posted )?by:? ", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|@\w+$")


class PageFacts(NamedTuple):
    """`date` and `saved` are as in `Dates`. What the page does not state is empty, or None."""

    title: str = ""
    date: int | None = None
    saved: int | None = None
    author: str = ""
    description: str = ""
    keywords: str = ""
    categories: tuple[str, ...] = ()

    @property
    def notes(self) -> list[tuple[str, bool]]:
        """What is searched besides the text, and whether a snippet may quote it."""
        return [(self.description, True), (self.keywords, False)]


def read_facts(document: Document, markup: bytes | str) -> PageFacts:
    """`markup` is what the tree was built from. The tree must still have its scripts. It is not changed."""
    page = Statements(document)
    title, heading = find_title(page)
    date, saved = find_dates(page, heading, markup)
    description = page.meta("description", "og:description", "twitter:description", "dc.description")
    description = description or "".join(page.linked("description")[:1])
    keywords = page.meta("keywords", "news_keywords", "dc.subject") or ", ".join(page.linked("keywords"))
    description, keywords = description[:MAX_DESCRIPTION_CHARS], keywords[:MAX_DESCRIPTION_CHARS]
    if not (date or page.items or page.metas.keys() & _BYLINE_METAS):
        return PageFacts(title, None, saved, "", description, keywords)
    # On a list, which has no date, the links to authors and categories are those of its entries.
    links = _links_by_relation(page, heading) if date else {}
    return PageFacts(
        title,
        date,
        saved,
        _author(page, links.get("author", []), is_dated=date is not None),
        description,
        keywords,
        _categories(page, links),
    )


def _links_by_relation(page: Statements, heading: Element | None) -> dict[str, list[str]]:
    """The wording of the page's own links to its author, categories and tags, known by `rel` or by their address."""
    article = None if heading is None else heading.closest("article, main")
    found: dict[str, list[str]] = {}
    for link in (page.root if article is None else article).select(_NAMED_LINKS)[:_MAX_LINKS]:
        if is_own(link, heading) and (article is not None or not link.closest("header")):
            address = _NAMED_ADDRESS.search(link.attr("href") or "")
            for relation in {*(link.attr("rel") or "").split(), address and address.lastgroup} - {None}:
                found.setdefault(str(relation), []).append(tidy(link.text))
    return found


def _author(page: Statements, linked: list[str], is_dated: bool) -> str:
    marked = page.microdata.get("author", [])[:1] if is_dated else []
    for names in (
        page.linked("author"),
        [page.meta(*_AUTHOR_METAS)],
        [value_of(it.select_one("[itemprop~=name]") or it) for it in marked],
        linked[:1],
    ):
        if real := [_BY.sub("", name) for name in _distinct(names) if not _ADDRESS.match(name)]:
            return ", ".join(real)
    return ""


def _categories(page: Statements, links: dict[str, list[str]]) -> tuple[str, ...]:
    declared = page.linked("articleSection") or [*map(tidy, page.metas.get("article:section", ()))]
    return tuple(_distinct(declared or links.get("category") or links.get("tag", [])))


def _distinct(names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if 0 < len(name) <= MAX_NAME_CHARS][:MAX_CATEGORIES]
