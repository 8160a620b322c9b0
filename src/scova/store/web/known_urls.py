"""What was each URL of a site when it was last fetched, and where did it link?"""

import sqlite3
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import zstandard

_MAX_ALIAS_HOPS = 24


class UrlRole(IntEnum):
    PAGE = 1  # searchable
    FILE = 2  # searchable by its name and by the text of links to it
    COPY = 3  # `same_as` is the hit
    REDIRECT = 4  # to `same_as`
    IGNORED = 5  # `title` is the reason
    WITHHELD = 6  # a page or file that its owner has closed

    @property
    def is_stored(self) -> bool:
        return self in (UrlRole.PAGE, UrlRole.FILE, UrlRole.WITHHELD)


class Todo(IntEnum):
    """Work left for the end of a pass. It is stored, so that a kill does not lose it."""

    COMPARE = 1  # a page that may be a copy
    REFETCH = 2
    DESCRIBE = 3  # a file that is new or changed


class Known(NamedTuple):
    """A page's `same_as` is the canonical URL that it claims. `links` is made by `pack_links`."""

    url: str
    role: int
    etag: str | None = None
    last_modified: str | None = None
    lastmod: str = ""  # what the sitemap said at `checked`
    checked: int = 0
    directives: str = ""  # of X-Robots-Tag
    digest: bytes | None = None
    title: str = ""
    size: int = 0
    same_as: str | None = None
    todo: int | None = None
    links: bytes | None = None

    @property
    def is_searchable(self) -> bool:
        return self.role <= UrlRole.FILE

    @property
    def is_stored(self) -> bool:
        return UrlRole(self.role).is_stored


_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS web_urls (
        url TEXT NOT NULL UNIQUE, role INTEGER NOT NULL, etag TEXT, last_modified TEXT, lastmod TEXT, checked INTEGER,
        directives TEXT, digest BLOB, title TEXT, size INTEGER, same_as TEXT, todo INTEGER, links BLOB)""",
    "CREATE INDEX IF NOT EXISTS web_pages_by_digest ON web_urls (digest) WHERE role = 1",
    "CREATE INDEX IF NOT EXISTS web_files ON web_urls (url) WHERE role = 2",
    "CREATE INDEX IF NOT EXISTS web_withheld ON web_urls (url) WHERE role = 6",
    "CREATE INDEX IF NOT EXISTS web_urls_by_same_as ON web_urls (same_as) WHERE same_as IS NOT NULL",
    "CREATE INDEX IF NOT EXISTS web_urls_by_todo ON web_urls (todo) WHERE todo IS NOT NULL",
    # Whoever drops or replaces a page, its validators go with it, and its copies may have to take its place.
    """CREATE TRIGGER IF NOT EXISTS web_page_dropped AFTER DELETE ON pages BEGIN
        DELETE FROM web_urls WHERE url = old.url;
        UPDATE web_urls SET todo = 2 WHERE same_as = old.url AND role = 3;
    END""",
)
_PUT = f"INSERT OR REPLACE INTO web_urls VALUES ({', '.join('?' * len(Known._fields))})"


class KnownUrls:
    """Lives in a source's catalog, beside its pages."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        for statement in _SCHEMA:
            db.execute(statement)
        self._compressor, self._decompressor = zstandard.ZstdCompressor(level=1), zstandard.ZstdDecompressor()

    def get(self, url: str) -> Known | None:
        row = self._db.execute("SELECT * FROM web_urls WHERE url = ?", (url,)).fetchone()
        return Known._make(row) if row else None

    def put(self, known: Known) -> None:
        self._db.execute(_PUT, known)

    def forget(self, url: str) -> None:
        self._db.execute("DELETE FROM web_urls WHERE url = ?", (url,))

    def forget_all(self) -> None:
        self._db.execute("DELETE FROM pages")
        self._db.execute("DELETE FROM web_urls")

    def forget_ignored(self, reason: str) -> None:
        self._db.execute("DELETE FROM web_urls WHERE role = 5 AND title = ?", (str(reason),))

    def refetch_all(self, *, even_unread: bool = False) -> None:
        self._db.execute("UPDATE web_urls SET todo = 2 WHERE role IN (1, 3, 6)")
        if even_unread:
            self._db.execute("UPDATE web_urls SET todo = 2 WHERE role = 2 OR (role = 5 AND title = 'noindex')")

    def count_searchable(self) -> int:
        count = "SELECT count(*) FROM web_urls WHERE role ="
        return self._db.execute(f"SELECT ({count} 1) + ({count} 2)").fetchone()[0]

    def count_withheld(self) -> int:
        return self._db.execute("SELECT count(*) FROM web_urls WHERE role = 6").fetchone()[0]

    def count_stored(self) -> int:
        return self.count_searchable() + self.count_withheld()

    def count_stored_under(self, folder: str) -> int:
        """`folder` ends with a slash."""
        query = "SELECT count(*) FROM web_urls WHERE url >= ? AND url < ? AND role IN (1, 2, 6)"
        return self._db.execute(query, (folder, folder[:-1] + "0")).fetchone()[0]

    def urls_of(self, *roles: UrlRole) -> Iterator[str]:
        """The caller may change or remove each as it comes."""
        return (url for role in roles for url, _ in self._rows(f"role = {role:d}"))

    def vouched_before(self, moment: int) -> Iterator[str]:
        """What is searchable on a sitemap's word, and was last asked for no later than this moment."""
        return (url for url, _ in self._rows(f"role <= 2 AND lastmod != '' AND checked <= {moment:d}"))

    def set_checked(self, url: str, lastmod: str, checked: int) -> None:
        self._db.execute("UPDATE web_urls SET lastmod = ?, checked = ? WHERE url = ?", (lastmod, checked, url))

    def set_todo(self, url: str, todo: Todo | None) -> None:
        self._db.execute("UPDATE web_urls SET todo = ? WHERE url = ?", (todo, url))

    def compare_claimants(self, url: str) -> None:
        """Have each page compared again whose canonical URL is this one, or leads here through redirects."""
        query = "UPDATE web_urls SET todo = coalesce(todo, 1) WHERE same_as = ? AND role = 1"
        targets = [url]
        for _ in range(_MAX_ALIAS_HOPS):
            self._db.executemany(query, [(target,) for target in targets])
            if not (targets := [alias for target in targets for alias in self.redirects_to(target)]):
                break

    def to_do(self, todo: Todo) -> list[str]:
        return sorted(url for (url,) in self._db.execute("SELECT url FROM web_urls WHERE todo = ?", (todo,)))

    def has_page_with(self, digest: bytes) -> bool:
        query = "SELECT 1 FROM web_urls WHERE digest = ? AND role = 1 LIMIT 1"
        return self._db.execute(query, (digest,)).fetchone() is not None

    def pages_with(self, digest: bytes | None) -> list[str]:
        return [url for (url,) in self._db.execute("SELECT url FROM web_urls WHERE digest = ? AND role = 1", (digest,))]

    def hand_over_copies(self, url: str, heir: str) -> None:
        self._db.execute("UPDATE web_urls SET same_as = ? WHERE same_as = ? AND role = 3", (heir, url))

    def files_after(self, url: str, count: int) -> list[str]:
        query = "SELECT url FROM web_urls WHERE role = 2 AND url > ? ORDER BY url LIMIT ?"
        return [url for (url,) in self._db.execute(query, (url, count))]

    def redirects_to(self, url: str) -> list[str]:
        return [url for (url,) in self._db.execute("SELECT url FROM web_urls WHERE same_as = ? AND role = 4", (url,))]

    def not_in(self, visits_table: str) -> Iterator[tuple[str, int]]:
        """The URL and role of all that a pass did not meet. The caller may remove each as it comes."""
        return self._rows(f"url NOT IN (SELECT url FROM {visits_table})")

    def _rows(self, condition: str) -> Iterator[tuple[str, int]]:
        query, last = f"SELECT url, role FROM web_urls WHERE url > ? AND {condition} ORDER BY url LIMIT 1000", ""
        while rows := self._db.execute(query, (last,)).fetchall():
            yield from rows
            last = rows[-1][0]

    def links_of_pages(self) -> Iterator[bytes]:
        return (links for (links,) in self._db.execute("SELECT links FROM web_urls WHERE role = 1 AND links NOT NULL"))

    def pack_links(self, links: str, texts: str) -> bytes | None:
        """Both have a line for each link."""
        return self._compressor.compress(f"{links}\0{texts}".encode()) if links else None

    def unpack_links(self, packed: bytes | None) -> tuple[list[str], str]:
        """The links, and their texts still as lines."""
        if not packed:
            return [], ""
        links, _, texts = self._decompressor.decompress(packed).decode().partition("\0")
        return links.split("\n"), texts


def directives_of(db: sqlite3.Connection, url: str) -> list[str]:
    """What its X-Robots-Tag headers said, if it was fetched from a site."""
    row = _has_urls(db) and db.execute("SELECT directives FROM web_urls WHERE url = ?", (url,)).fetchone()
    return (row[0] or "").split() if row else []


def _has_urls(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'web_urls'").fetchone())


def final_url(db: sqlite3.Connection, url: str) -> str | None:
    """Where a URL's redirects and copies end, which is the URL itself if it has none; None for a loop."""
    if not _has_urls(db):
        return url
    for _ in range(_MAX_ALIAS_HOPS):
        row = db.execute("SELECT same_as FROM web_urls WHERE url = ? AND role IN (3, 4)", (url,)).fetchone()
        if not row:
            return url
        url = row[0]
    return None
