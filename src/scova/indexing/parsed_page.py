"""What can a field's value be taken from, when a page is indexed?

All of it comes back when a stored page is parsed again, so a new field needs no crawl and no change to the catalog.
"""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scova.indexing.fetched import Fetched
from scova.pages.attributes import attributes_of
from scova.pages.documents.kinds import file_name_of, kind_of, type_of
from scova.pages.documents.writer import FILE_NAME_META
from scova.pages.facts.read import PageFacts
from scova.pages.facts.written_dates import is_real
from scova.pages.head import Head
from scova.pages.model import Pages


class MetaTags:
    """The `meta` elements of a batch, read only if a field asks for one."""

    def __init__(self, pages: Pages) -> None:
        self._pages = pages

    @cached_property
    def by_page(self) -> dict[int, dict[str, str]]:
        pages, contents = self._pages, defaultdict[int, dict[str, str]](dict)
        elements = np.flatnonzero(pages.openings_named({"meta"}).take(pages.opening))
        owners, openings = pages.page_of_elements(elements).tolist(), pages.opening[elements].tolist()
        for page, opening in zip(owners, openings, strict=True):
            meta = attributes_of(pages.openings[opening])
            name = meta.get("name") or meta.get("property", "")
            contents[page].setdefault(name.strip().lower(), " ".join(meta.get("content", "").split()))
        return contents


class ParsedPage(NamedTuple):
    """`body` is its HTML, and `slot` its number in the batch."""

    fetched: Fetched
    body: bytes
    head: Head
    facts: PageFacts
    slot: int
    metas: MetaTags

    def meta(self, name: str) -> str:
        """The content of its first `meta` element with this lower-case name or property; "" if it has none."""
        return self.metas.by_page[self.slot].get(name, "")

    @property
    def title(self) -> str:
        """Without the site's name. A document's title has none."""
        return (self.kind == "page" and self.facts.title) or self.written_title

    @property
    def nosnippet(self) -> bool:
        return self.fetched.nosnippet or "nosnippet" in self.head.robots

    @property
    def shown_description(self) -> str:
        return "" if self.nosnippet else self.facts.description

    @property
    def notes(self) -> list[tuple[str, bool]]:
        """As `with_notes` takes them. A document is also found by the name of its file."""
        name = (self.meta(FILE_NAME_META) or file_name_of(self.fetched.url)) if self.kind == "document" else ""
        return [*self.facts.notes, ("" if name == self.head.title else " ".join(name.split()), False)]

    @property
    def stated_time(self) -> int | None:
        return self.facts.date or self.facts.saved

    @property
    def modified(self) -> int | None:
        """Failing a date of its own: what its sitemap, its server or its folder gave."""
        given = int(self.fetched.modified or 0)
        return self.stated_time or (given if is_real(given) else None)

    @property
    def written_title(self) -> str:
        """Failing one of its own: the name of its file, of its last folder, or of its host."""
        url = self.fetched.url
        if title := self.head.title or file_name_of(url):
            return title
        return file_name_of(url.partition("?")[0].rstrip("/")) or url.split("/", 3)[2]

    @property
    def kind(self) -> str:
        return str(self.fetched.kind or kind_of(self.fetched.media_type))

    @property
    def file_type(self) -> str:
        fetched = self.fetched
        return type_of(fetched.media_type, fetched.url) if fetched.type is None else fetched.type

    @property
    def size_bytes(self) -> int:
        return len(self.body) if self.fetched.size is None else self.fetched.size
