"""Which pages has their owner closed, so that they stay stored where no search or other reader looks?"""

import json
from collections.abc import Iterator
from dataclasses import asdict

import zstandard

from scova.store.catalogs.catalog import Catalog, StoredPage
from scova.store.catalogs.checksums import checksum_of

_SCHEMA = """CREATE TABLE IF NOT EXISTS withheld (
    url TEXT NOT NULL UNIQUE, facts BLOB NOT NULL, zstd BLOB NOT NULL, checksum NOT NULL)"""


class Withheld:
    """A table of its own in a source's catalog. To everything else, a withheld page has been dropped."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._db = catalog, catalog.db
        self._db.execute(_SCHEMA)

    def add(self, url: str) -> None:
        """Move the page at this URL here, if there is one."""
        if page := self._catalog.page(url):
            facts = asdict(page)
            zstd = zstandard.compress(facts.pop("html"))
            written = json.dumps(facts).encode()
            row = (url, written, zstd, checksum_of(written, zstd))
            self._db.execute("INSERT OR REPLACE INTO withheld VALUES (?, ?, ?, ?)", row)
        self._catalog.drop(url)

    def page(self, url: str) -> StoredPage | None:
        """None also if it is damaged, so that it is read from its source again."""
        row = self._db.execute("SELECT facts, zstd, checksum FROM withheld WHERE url = ?", (url,)).fetchone()
        if not row or checksum_of(row[0], row[1]) != row[2]:
            return None
        return StoredPage(**json.loads(row[0]), html=zstandard.decompress(row[1]))

    def restore(self, url: str) -> bool:
        """Make it searchable again, as it was. Was it here?"""
        if page := self.page(url):
            self._catalog.put(page)
        self.discard(url)
        return page is not None

    def discard(self, url: str) -> None:
        if self._db.execute("DELETE FROM withheld WHERE url = ?", (url,)).rowcount:
            self._catalog.erase_soon()

    def clear(self) -> None:
        if self._db.execute("DELETE FROM withheld").rowcount:
            self._catalog.erase_soon()

    def __len__(self) -> int:
        return self._db.execute("SELECT count(*) FROM withheld").fetchone()[0]

    def __iter__(self) -> Iterator[str]:
        """The URLs. The caller may restore or discard each as it comes."""
        query, last = "SELECT url FROM withheld WHERE url > ? ORDER BY url LIMIT 1000", ""
        while urls := [url for (url,) in self._db.execute(query, (last,))]:
            yield from urls
            last = urls[-1]
