"""What has changed in this folder since it was last read?"""

import os
from collections.abc import Iterator

from scova.errors import SourceError
from scova.indexing.fetched import Fetched
from scova.pages.documents.kinds import Kind, kind_of, media_type_of_name
from scova.sources.job import Job
from scova.sources.outcomes import Reason, Skipped
from scova.sources.trees.folder.tree import Tree
from scova.sources.trees.holder import Holder
from scova.sources.trees.refresh import TreeRefresh
from scova.store.catalogs.entries import store_folder_files
from scova.store.catalogs.ledger import KEPT, NAME_ONLY, Item, Ledger

# Their text is not known, but they are documents that anybody may see to be there.
_NAMED = (Reason.UNREADABLE, Reason.TOO_LARGE, Reason.DUPLICATE, Reason.PASSWORD)


async def collect(job: Job) -> None:
    tree, ledger = Tree(job.source, job.index_folder), Ledger(job.catalog.db)
    has_items = bool(ledger.count_stored(KEPT, NAME_ONLY) or ledger.count_withheld()[1])
    folder = _Folder(tree, job.source.encoding, has_items)
    await TreeRefresh(job, folder, ledger).run()
    store_folder_files(job.catalog, tree.base_url, _names(job, ledger))
    if folder.trouble:
        job.notes.append(folder.trouble)
    job.catalog.commit()


class _Folder(Holder):
    def __init__(self, tree: Tree, encoding: str | None, has_items: bool) -> None:
        self._tree, self._encoding, self._has_items = tree, encoding, has_items
        self._closed: tuple[bytes, ...] = ()
        self._filled = {b""}  # the folders in which or below which something is listed

    def items(self) -> Iterator[Item]:
        try:
            for item in self._tree.items():
                folder = item.place
                while (folder := folder[: folder.rfind(b"/", 0, -1) + 1]) not in self._filled:
                    self._filled.add(folder)
                yield item
            self._closed = tuple(self._tree.closed_folders)
        except SourceError as error:
            if not (self._has_items and isinstance(error.__cause__, PermissionError)):
                raise
            self._closed = (b"",)
        if count := len(self._tree.unlisted_folders):
            first = os.path.normpath(self._tree.path(self._tree.unlisted_folders[0]))
            self.trouble = f"{first}{f' and {count - 1:,} more' if count > 1 else ''} could not be read"

    def load(self, items: list[Item]) -> list[Fetched | Skipped]:
        return [
            Fetched(it.url, self._tree.path(it.place), _media_type(it), self._encoding, it.modified, size=it.size)
            for it in items
        ]

    def is_excluded(self, item: Item) -> bool:
        return self._tree.is_excluded(item.place) or self._tree.is_too_deep(item.place)

    def is_alias(self, item: Item) -> bool:
        return item.place in self._tree.linked_files

    def is_out_of_sight(self, item: Item) -> bool:
        return item.place.startswith(tuple(self._tree.unlisted_folders))

    def closure_of(self, item: Item) -> Skipped | None:
        # A folder whose status could not be read is noted without its slash.
        is_closed = any(item.place.startswith(it and it.removesuffix(b"/") + b"/") for it in self._closed)
        return Skipped(Reason.FORBIDDEN, "its folder may not be read") if is_closed else None

    def is_home(self, item: Item) -> bool:
        return item.place in (b"index.html", b"index.htm")

    def emptied_folder(self, item: Item) -> str | None:
        folder = b""
        for name in item.place.split(b"/")[:-1]:
            folder += name + b"/"
            if folder not in self._filled:
                is_there = os.path.isdir(self._tree.path(folder))
                return "/" + folder.decode(errors="replace") if is_there else None
        return None


def _media_type(item: Item) -> str:
    return media_type_of_name(os.fsdecode(item.place))


def _names(job: Job, ledger: Ledger) -> Iterator[tuple[str, int, float, str]]:
    """Every file that may be found by name. A page that was not read may be asking not to be found."""
    for item in ledger.stored():
        kind = kind_of(_media_type(item))
        if item.state == KEPT or (item.state == Reason.UNREADABLE and job.catalog.page(item.url)):
            yield os.fsdecode(item.place), item.size, item.modified, kind.value
        elif item.state == NAME_ONLY or (kind is Kind.DOCUMENT and item.state in _NAMED):
            yield os.fsdecode(item.place), item.size, item.modified, Kind.UNREAD.value
