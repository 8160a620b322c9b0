"""What has changed in this folder since it was last read?"""

import os
from collections.abc import Iterator

from scova.crawl.fetched import Fetched
from scova.crawl.job import Job
from scova.crawl.local import Holder, Refresh
from scova.crawl.tree import Tree
from scova.crawl.web.outcomes import Reason, Skipped
from scova.pages.documents.kinds import Kind, kind_of, media_type_of_name
from scova.store.entries import store_folder_files
from scova.store.ledger import KEPT, NAME_ONLY, Item, Ledger


async def collect(job: Job) -> None:
    tree = Tree(job.source, job.index_folder)
    refresh = Refresh(job, _Folder(tree, job.source.encoding))
    await refresh.run()
    store_folder_files(job.catalog, tree.base_url, _names(job, refresh.ledger))
    if count := len(tree.unlisted_folders):
        first = os.path.normpath(tree.path(tree.unlisted_folders[0]))
        others = f" and {count - 1:,} more" if count > 1 else ""
        job.notes.append(f"{first}{others} could not be read; what was indexed from there is kept")
    job.catalog.commit()


class _Folder(Holder):
    def __init__(self, tree: Tree, encoding: str | None) -> None:
        self._tree, self._encoding = tree, encoding

    def items(self) -> Iterator[Item]:
        return self._tree.items()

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


def _media_type(item: Item) -> str:
    return media_type_of_name(os.fsdecode(item.place))


def _names(job: Job, ledger: Ledger) -> Iterator[tuple[str, int, float, str]]:
    """Every file that may be found by name. A page that was not read may be asking not to be found."""
    for item in ledger.stored():
        kind = kind_of(_media_type(item))
        if item.state == KEPT or (item.state == Reason.UNREADABLE and job.catalog.page(item.url)):
            yield os.fsdecode(item.place), item.size, item.modified, kind.value
        elif item.state == NAME_ONLY or (
            kind is Kind.DOCUMENT and item.state in (Reason.UNREADABLE, Reason.TOO_LARGE, Reason.DUPLICATE)
        ):
            yield os.fsdecode(item.place), item.size, item.modified, Kind.UNREAD.value
