"""Where does a hit lead, and how is its address shown? A local path never is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from scova.index.snapshot import Snapshot, SourceView
from scova.search.results import Hit
from scova.search.retrievers import names
from scova.store.privacy.addresses import SHARE_SCHEMES, share_url

_WEB = ("http://", "https://")
_FILE_SERVERS = ("ftp://", "ftps://", "smb://", "sftp://", "s3://")
_TEXT_KINDS = ("page", "document")


@dataclass(slots=True)
class ShownHit:
    """A hit for a page of ours. Each link is safe to follow or empty; `address` is for copying, on a file server."""

    hit: Hit
    is_text: bool
    place: str
    link: str = ""
    section: str = ""
    section_link: str = ""
    folder_link: str = ""
    address: str = ""
    # The link and place of each copy.
    copies: Sequence[tuple[str, str]] = ()
    # The link of each of the hit's `sections`, if browsers can open them.
    section_links: Sequence[str] = ()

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
        self._shares = {source.id for source in snapshot.sources if source.location.startswith(SHARE_SCHEMES)}
        self.given_names = {source.id: source.entry.name for source in snapshot.sources if source.entry.name}
        # Only a server's own table knows its encoding.
        readable = {source: shown for source, url, shown in names.roots(snapshot) if "%" in url}
        # Empty for a source that has no name and is published nowhere.
        self.source_names = {
            it.id: it.entry.name or _source_name(it, readable.get(it.id, "")) for it in snapshot.sources
        }

    def _address(self, url: str, source: str, base_url: str, display_url: str | None = None) -> tuple[str, str]:
        """Its URL for visitors, and that as they read it. A local file gets an address on this server."""
        if not url.startswith("file:"):
            return url, _without_web_scheme(display_url or (unquote(url) if "%" in url else url))
        # While a crawl moves a folder to a base URL, some hits are under neither root.
        root = self._roots[source]
        path = url[len(root) :] if root and url.startswith(root) else url.rpartition("/")[2]
        return f"{base_url}open/{source}/{path}", unquote(path)

    def _copies(self, hit: Hit, base_url: str) -> list[tuple[str, str]]:
        return [self._address(url, source, base_url) for url, source in zip(hit.copies, hit.copy_sources, strict=True)]

    def to_json(self, hit: Hit, base_url: str) -> dict[str, Any]:
        url, place = self._address(hit.url, hit.source, base_url, hit.display_url)
        answer = hit.to_json()
        answer["place"] = place
        if hit.source in self.given_names:
            answer["source_name"] = self.given_names[hit.source]
        if hit.copies:
            answer["copies"] = [address for address, _ in self._copies(hit, base_url)]
        if url != hit.url:
            answer |= {"url": url, "section_url": url + hit.section_url[len(hit.url) :]}
            for name in ("folder_url", "display_url"):
                answer.pop(name, None)
            for section in answer.get("sections", ()):
                section["url"] = url + section["url"][len(hit.url) :]
        return answer

    def shown(self, hit: Hit, link_suffix: str) -> ShownHit:
        """`link_suffix` carries the visitor's language to the folder pages."""
        shown = self._linked(hit, link_suffix)
        shown.place = self._with_source_name(shown.place, hit.source)
        if hit.copies:
            shown.copies = [
                (url if url.startswith((*_WEB, "open/")) else "", self._with_source_name(place, source))
                for (url, place), source in zip(self._copies(hit, ""), hit.copy_sources, strict=True)
            ]
        if hit.sections and shown.link.startswith((*_WEB, "open/")):
            url = self._address(hit.url, hit.source, "")[0]
            shown.section_links = [url + section.url[len(hit.url) :] for section in hit.sections]
        return shown

    def _with_source_name(self, place: str, source: str) -> str:
        return f"{self.given_names[source]} · {place}" if source in self.given_names else place

    def _linked(self, hit: Hit, link_suffix: str) -> ShownHit:
        url, place = self._address(hit.url, hit.source, "", hit.display_url)
        is_text = hit.kind in _TEXT_KINDS
        if hit.source not in self._shares and (url.startswith(_WEB) or (is_text and url != hit.url)):
            section_link = url + hit.section_url[len(hit.url) :]
            if hit.section and hit.section not in hit.title:
                return ShownHit(hit, is_text, place, url, hit.section, section_link)
            return ShownHit(hit, is_text, place, section_link)
        shown = ShownHit(hit, is_text, place)
        if url.startswith(_WEB + _FILE_SERVERS):
            shown.address = hit.address
            # No program opens an s3:// link.
            shown.link = "" if url.startswith("s3:") else hit.section_url if url.startswith(_WEB) else url
            if hit.kind == "folder":
                shown.link = browse_link(url) + link_suffix
            if hit.folder_url or hit.source in self._shares:
                shown.place = place.rstrip("/").rpartition("/")[0] + "/"
                shown.folder_link = browse_link(hit.folder_url or url.rpartition("/")[0] + "/") + link_suffix
        return shown


def local_root(source: SourceView) -> str:
    """The file:// URL that a local source's pages are under."""
    if source.base_url or not source.entry.is_local_folder:
        return source.base_url or ""
    return Path(source.location).as_uri().removesuffix("/") + "/"


def browse_link(folder_url: str) -> str:
    return f"browse?url={quote(folder_url, safe=':/')}"


def _source_name(source: SourceView, readable_root: str) -> str:
    if readable_root.startswith(_WEB + _FILE_SERVERS):
        return _without_web_scheme(readable_root.removesuffix("/"))
    for url in (source.base_url or "", share_url(source.location), *source.origins):
        if url.startswith(_WEB + _FILE_SERVERS):
            return _without_web_scheme(unquote(url.partition("?")[0].rpartition("/")[0] if url.count("/") > 2 else url))
    return ""


def _without_web_scheme(url: str) -> str:
    return url.partition("://")[2] if url.startswith(_WEB) else url
