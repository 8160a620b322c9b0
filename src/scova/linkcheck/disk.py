"""Are the targets of a folder's links on the disk?"""

import os
import stat
from urllib.parse import unquote_to_bytes

from scova.errors import SourceError
from scova.indexing.fetched import Fetched, FilePath
from scova.linkcheck.lines import STYLE_SHEET
from scova.linkcheck.tally import ReferrerTally
from scova.linkcheck.verdicts import Broken, Present, Unchecked, Verdict
from scova.pages.documents.kinds import HTML, Kind, kind_of, media_type_of_name
from scova.processes.tasks import all_of
from scova.sources.outcomes import Reason
from scova.sources.settings.source import Source
from scova.sources.trees.folder.tree import LocalTree
from scova.sources.trees.refresh import batches, within_bounds
from scova.store.catalogs.ledger import NAME_ONLY, TO_READ, Item

_INDEX_PAGES = (b"index.html", b"index.htm", b"index.xhtml", b"index.php")
_NO_FILE = Broken("not found (no such file)")
_NO_FILE_AT_ROOT = Broken("not found (no such file); a link that starts with / needs --base-url")


class Disk:
    """With a base URL the folder stands for a server; without one, links are opened as `file:` URLs."""

    def __init__(self, source: Source, tally: ReferrerTally) -> None:
        self._source, self._tally = source, tally
        self._tree = LocalTree(source, for_owner=True)
        self._root = os.fsencode(self._tree.root.as_posix().removesuffix("/") + "/")
        self._base = unquote_to_bytes(self._tree.base_url)
        self._read_as: dict[bytes, str] = {}
        self.is_served = not self._tree.base_url.startswith("file:")

    async def crawl(self) -> None:
        """Read every page and style sheet in the folder, linked or not."""
        items = filter(None, map(_to_check, self._tree.list_files()))
        waiting = batches(filter(self._is_readable, within_bounds(items, self._source)))

        async def lane() -> None:
            for batch in waiting:
                await self._tally.read([self._fetched(item) for item in batch])

        await all_of(lane() for _ in range(self._tally.workers.count + 1))
        if not self._tally.pages:
            raise SourceError(f"there are no HTML pages to check in {self._tree.root}; check the path and the patterns")

    def _is_readable(self, item: Item) -> bool:
        if item.state in (Reason.UNREADABLE, Reason.TOO_LARGE):
            self._tally.verdicts[item.url] = Unchecked(item.detail)
            self._tally.mention(item.url)
        return item.state == TO_READ

    def _fetched(self, item: Item) -> Fetched:
        self._read_as[self._root + item.place] = item.url
        return Fetched(
            item.url, self._tree.open(item.place), STYLE_SHEET if _is_style_sheet(item) else HTML, self._source.encoding
        )

    def covers(self, url: str) -> bool:
        return self._path(url) is not None

    async def test(self, url: str, wants_anchors: bool) -> Verdict:
        path = self._path(url)
        assert path is not None
        is_inside = path.startswith(self._root)
        if is_inside and self._tree.matches_exclude(path[len(self._root) :]):
            return Unchecked("matches an exclude pattern")
        try:
            path = _as_hosts_serve(path)
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                if (index := _index_page(path)) is None:
                    return Broken("not found (a folder with no index page)") if self.is_served else Present()
                path, status = index, os.stat(index)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            is_meant_for_root = not is_inside and os.path.exists(_as_hosts_serve(self._root + path.lstrip(b"/")))
            return _NO_FILE_AT_ROOT if is_meant_for_root else _NO_FILE
        except OSError as error:
            return Broken(f"cannot be opened ({error.strerror})")
        is_page = stat.S_ISREG(status.st_mode) and kind_of(media_type_of_name(os.fsdecode(path))) is Kind.PAGE
        if path not in self._read_as and wants_anchors and is_page and status.st_size <= self._source.max_body_bytes:
            await self._tally.read(
                [Fetched(url, FilePath(os.fsdecode(path)), HTML, self._source.encoding)], with_links=False
            )
            self._read_as[path] = url
        return self._tally.verdicts.get(self._read_as.get(path, ""), Present())

    def _path(self, url: str) -> bytes | None:
        """Where on this disk the URL leads; None if it leads elsewhere."""
        address = unquote_to_bytes(url.partition("?")[0])
        if (address + b"/").startswith(self._base):
            place = address[len(self._base) :]
            # A browser has already resolved every `..` that was not disguised with an escaped slash.
            return self._root + (b"\0" if b".." in place.replace(b"\\", b"/").split(b"/") else place)
        # Windows would take two slashes of either kind for another machine, and log in to it.
        if self.is_served or not address.startswith(b"file:///") or address.startswith((b"file:////", b"file:///\\")):
            return None
        return address.removeprefix(b"file:///" if os.name == "nt" else b"file://")


def _index_page(folder: bytes) -> bytes | None:
    return next(filter(os.path.isfile, (folder.removesuffix(b"/") + b"/" + name for name in _INDEX_PAGES)), None)


def _as_hosts_serve(path: bytes) -> bytes:
    """Static hosts answer `/fees` with `fees.html`, if no file or index page has that address."""
    if os.path.isfile(path) or not os.path.isfile(path + b".html") or _index_page(path):
        return path
    return path + b".html"


def _is_style_sheet(item: Item) -> bool:
    return item.place[-4:].lower() == b".css"


def _to_check(item: Item) -> Item | None:
    """None for a file that has no links to read."""
    if item.state == NAME_ONLY or (item.state == TO_READ and _is_style_sheet(item)):
        return item._replace(state=TO_READ) if _is_style_sheet(item) else None
    return None if item.state == TO_READ and kind_of(media_type_of_name(item.url)) is not Kind.PAGE else item
