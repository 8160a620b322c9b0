"""Where does a hit lead, and how is its address shown? A local path never is."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from scova.indexes.snapshot import Snapshot, SourceView
from scova.search.results import Hit

_WEB = ("http://", "https://")
_FTP = ("ftp://", "ftps://")
_TEXT_KINDS = ("page", "document")


@dataclass(slots=True)
class ShownHit:
    """A hit for a page of ours. Each link is safe to follow or empty; `address` is an FTP URL to copy."""

    hit: Hit
    is_text: bool
    place: str
    link: str = ""
    section: str = ""
    section_link: str = ""
    folder_link: str = ""
    address: str = ""

    @property
    def name_highlights(self) -> list[tuple[int, int]]:
        """A file's snippet is its path, so the highlights at its end belong to its name."""
        path, name = self.hit.snippet.removesuffix("/"), self.hit.title
        start = len(path) - len(name)
        return [(max(a - start, 0), b - start) for a, b in self.hit.highlights if b > start and path.endswith(name)]


class Places:
    """Cached with a snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._roots = {source.id: local_root(source) for source in snapshot.sources}
        # Empty for a source that is published nowhere.
        self.source_names = {source.id: _source_name(source) for source in snapshot.sources}

    def public_url(self, url: str, source: str, base_url: str) -> str:
        """A local file gets an address on this server."""
        if not url.startswith("file:"):
            return url
        return f"{base_url}open/{source}/{self._below_root(url, source)}"

    def place(self, hit: Hit) -> str:
        if hit.url.startswith("file:"):
            return unquote(self._below_root(hit.url, hit.source))
        return _without_web_scheme(hit.display_url or unquote(hit.url))

    def to_json(self, hit: Hit, base_url: str) -> dict[str, Any]:
        place = self.place(hit)
        if hit.url.startswith("file:"):
            url, section_url = (self.public_url(it, hit.source, base_url) for it in (hit.url, hit.section_url))
            hit = replace(hit, url=url, section_url=section_url, folder_url=None, display_url=None)
        return hit.to_json() | {"place": place}

    def shown(self, hit: Hit, link_suffix: str) -> ShownHit:
        """`link_suffix` carries the visitor's language to the folder pages."""
        shown = ShownHit(hit, hit.kind in _TEXT_KINDS, self.place(hit))
        if hit.url.startswith(_FTP):
            shown.address = hit.url
            shown.link = browse_link(hit.url) + link_suffix if hit.kind == "folder" else hit.url
            if hit.folder_url:
                shown.place = shown.place.rstrip("/").rpartition("/")[0] + "/"
                shown.folder_link = browse_link(hit.folder_url) + link_suffix
        elif hit.url.startswith(_WEB) or (shown.is_text and hit.url.startswith("file:")):
            shown.link = shown.section_link = self.public_url(hit.section_url, hit.source, "")
            if hit.section and hit.section not in hit.title:
                shown.link, shown.section = self.public_url(hit.url, hit.source, ""), hit.section
        return shown

    def _below_root(self, url: str, source: str) -> str:
        # While a crawl moves a folder to a base URL, some hits are under neither root.
        root = self._roots[source]
        return url[len(root) :] if root and url.startswith(root) else url.rpartition("/")[2]


def local_root(source: SourceView) -> str:
    """The file:// URL that a local source's pages are under."""
    if source.base_url or source.kind != "folder":
        return source.base_url or ""
    return Path(source.location).as_uri().removesuffix("/") + "/"


def browse_link(folder_url: str) -> str:
    return f"browse?url={quote(folder_url, safe=':/')}"


def _source_name(source: SourceView) -> str:
    for url in (source.base_url or "", source.location, *source.origins):
        if url.startswith(_WEB + _FTP):
            return _without_web_scheme(unquote(url.partition("?")[0].rpartition("/")[0] if url.count("/") > 2 else url))
    return ""


def _without_web_scheme(url: str) -> str:
    return url.partition("://")[2] if url.startswith(_WEB) else url
