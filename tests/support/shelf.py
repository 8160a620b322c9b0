"""How does a test search a few named pages, and get their names back?"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

import scova
from scova.search.results import Hit

BASE_URL = "https://shelf.example/"
_ALL = 10_000


def page(body: str, title: str = "", lang: str = "en") -> str:
    """All of the body is content, whatever the classifier would make of so short a page."""
    head = f'<!doctype html><html lang="{lang}"><meta charset="utf-8"><title>{title}</title>'
    return f"{head}<body data-scova-body>{body}</body></html>"


class Shelf:
    """An index of folders of pages. The files get names of no meaning, since a file is found by its name too."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = scova.Index(folder / "index")
        self._numbers: dict[str, int] = {}
        self._names: list[str] = []

    def file_name(self, name: str) -> str:
        if name not in self._numbers:
            self._numbers[name] = len(self._names)
            self._names.append(name)
        return f"zq{self._numbers[name]:04}.html"

    def path(self, name: str, source: str = "0") -> Path:
        return self.folder / source / self.file_name(name)

    def add(self, pages: Mapping[str, str | bytes], source: str = "0") -> "Shelf":
        (self.folder / source).mkdir(parents=True, exist_ok=True)
        for name, markup in pages.items():
            self.path(name, source).write_bytes(markup.encode() if isinstance(markup, str) else markup)
        with patch("scova.indexing.erasing.CHEAP_BULK", 0):  # Replaced pages stay dead, as on a large site.
            self.index.crawl(self.folder / source, base_url=BASE_URL)
        return self

    def name(self, hit: Hit) -> str:
        return self._names[int(hit.url[-9:-5])]

    def ranked(self, query: str, **options: Any) -> list[str]:
        return [self.name(hit) for hit in self.index.search(query, **{"limit": _ALL, **options}).hits]

    def found(self, query: str, **options: Any) -> set[str]:
        """The pages that match as the query was typed. The default search must mark just those as exact."""
        results = self.index.search(query, limit=_ALL, **options)
        assert results.total == len(results.hits)
        if options.get("any_word"):
            return set() if results.relaxed else {self.name(hit) for hit in results.hits}
        exact = {self.name(hit) for hit in self.index.search(query, limit=_ALL, exact=True, **options).hits}
        if not results.corrected:
            assert {self.name(hit) for hit in results.hits if hit.exact} == exact
            assert results.relaxed == (bool(results.hits) and not exact)
        return exact

    def hit(self, query: str, name: str) -> Hit:
        return next(hit for hit in self.index.search(query, limit=_ALL).hits if self.name(hit) == name)


def highlighted(hit: Hit) -> list[str]:
    return [hit.snippet[start:end] for start, end in hit.highlights]
