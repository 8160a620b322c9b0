"""What does a collector hand over to be read, and what does it get back?"""

from dataclasses import dataclass, replace
from typing import NewType

from scova.pages.documents.findings import Scan, UnreadPart
from scova.store.catalogs.catalog import StoredPage

# What a worker is given at once.
BATCH_BYTES = 1500 << 10
BATCH_PAGES = 400

# Not a Path, which costs as much to make and pickle as a small file does to read.
FilePath = NewType("FilePath", str)


@dataclass(frozen=True)
class HeaderLinks:
    """What the Link and Refresh headers say. The URLs are http(s) ones without fragments."""

    canonical: str | None
    refresh: tuple[int, str] | None
    pages: list[str]

    @property
    def urls(self) -> list[str]:
        return [url for url in (*self.pages, self.canonical, self.refresh and self.refresh[1]) if url]

    def added_to(self, page: "ReadPage") -> "ReadPage":
        """Where the page names a canonical URL or a refresh of its own, that one stays."""
        links = page.links.split("\n") if page.links else []
        texts = page.link_texts.split("\n") if page.links else []
        links = list(dict.fromkeys(links + self.pages))
        return replace(
            page,
            links="\n".join(links),
            link_texts="\n".join(texts + [""] * (len(links) - len(texts))),
            canonical=page.canonical or self.canonical,
            refresh=page.refresh or self.refresh,
        )


@dataclass(frozen=True)
class Fetched:
    """A page or document. A path is read by the worker. `modified` is in seconds since 1970.

    `kind`, `type` and `size` are for HTML that only stands for a file; otherwise they follow from the rest. The path of
    a document comes with its `size`. `file_name` is the one that a server gave for a download, if it gave one.
    `unread` and `scans` are what converting a document found.
    """

    url: str
    body: bytes | FilePath
    media_type: str = "text/html"
    charset: str | None = None
    modified: float | None = None
    nosnippet: bool = False
    kind: str | None = None
    type: str | None = None
    size: int | None = None
    file_name: str = ""
    header_links: HeaderLinks | None = None
    unread: tuple[UnreadPart, ...] = ()
    scans: tuple[Scan, ...] = ()

    @property
    def size_bytes(self) -> int:
        return len(self.body) if isinstance(self.body, bytes) else self.size or 0

    def read(self) -> bytes:
        if isinstance(self.body, bytes):
            return self.body
        try:
            with open(self.body, "rb", buffering=0) as file:
                return file.read()
        except OSError as error:
            error.filename = self.body  # A failed read, unlike a failed open, names no file.
            raise


@dataclass(frozen=True)
class ReadPage:
    """A parsed page, not yet kept.

    `links` are its distinct http(s) targets without fragments, a line each, and `link_texts` their wording (left empty
    for a link to a name that ends in .htm, .html or /); both are filled in for a web source only. `digest` is of the
    body and `text_digest` of the text. `refresh` is a meta refresh's delay in seconds and its URL.
    """

    stored: StoredPage
    digest: bytes
    text_digest: bytes
    links: str
    link_texts: str
    canonical: str | None
    refresh: tuple[int, str] | None
    noindex: bool
    nofollow: bool
    unavailable_after: int | None = None  # in seconds since 1970
    unread: tuple[UnreadPart, ...] = ()
    scans: tuple[Scan, ...] = ()

    @property
    def url(self) -> str:
        return self.stored.url

    @property
    def title(self) -> str:
        return self.stored.title

    def unpacked(self) -> "ReadPage":
        return replace(self, stored=self.stored.unpacked())


@dataclass(frozen=True)
class Unreadable:
    """`stopped_reader` says that it hung or killed a worker, and so is costly to try again.

    `closed` says that its owner closed it, so that no earlier copy may be shown: with a password or, if `noindex`, in
    its own words, as Markdown does with `draft: true`. `is_lasting` says that the same bytes would fail again, and
    `is_no_document` that they are of a kind that is found by name alone.
    """

    url: str
    detail: str
    stopped_reader: bool = False
    closed: bool = False
    noindex: bool = False
    is_lasting: bool = False
    is_no_document: bool = False
