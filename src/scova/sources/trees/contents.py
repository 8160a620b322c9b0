"""How are the pages and documents of a tree of files read, and its other files named?"""

import asyncio
import os
from collections.abc import Iterator
from itertools import chain
from urllib.parse import quote

from scova.indexing.fetched import Fetched
from scova.pages.documents.kinds import Kind, kind_of, media_type_of_name
from scova.sources.job import Job
from scova.sources.outcomes import Reason, Skipped
from scova.sources.policy import decisions
from scova.sources.trees.file_tree import FileTree, TopError
from scova.sources.trees.holder import Holder
from scova.sources.trees.refresh import TreeRefresh
from scova.store.catalogs.entries import EntryState, store_folder_files
from scova.store.catalogs.ledger import KEPT, NAME_ONLY, Item, Ledger

# Its path from the top, size, time, and kind of entry.
NamedFile = tuple[str, int, float, str]

# Their text is not known, but they are documents that anybody may see to be there.
_NAMED = (Reason.UNREADABLE, Reason.TOO_LARGE, Reason.DUPLICATE, Reason.PASSWORD)


async def collect_contents(job: Job, tree: FileTree) -> None:
    ledger = Ledger(job.catalog.db)
    holder = TreeHolder(tree, has_items=ledger.has_items())
    refresh = TreeRefresh(job, holder, ledger)
    try:
        await refresh.list_items()
        # A link is on record before anything is stored under its path, and until nothing read through it is left.
        listed = {(quote(link), quote(target)) for link, target in tree.symlinks.items()}
        earlier = {(link, target) for link, target in job.catalog.get("symlinks", [])} - listed
        job.catalog.set("symlinks", sorted(listed | earlier))
        await refresh.read_changes()
    except asyncio.CancelledError:
        tree.stop()
        raise
    finally:
        tree.close()
    store_folder_files(job.catalog, EntryState(base_url=tree.base_url), named_files(job, ledger))
    if earlier:
        job.catalog.set("symlinks", sorted(listed | _still_in_use(earlier, ledger)))
    if holder.trouble:
        job.notes.append(holder.trouble)
    job.catalog.commit()


class TreeHolder(Holder):
    def __init__(self, tree: FileTree, *, has_items: bool) -> None:
        self._tree, self._has_items = tree, has_items
        self._closed: tuple[bytes, ...] = ()
        self._unread: tuple[bytes, ...] = ()
        self._filled = {b""}  # the folders in which or below which something is listed

    def items(self) -> Iterator[Item]:
        gaps = self._tree.gaps
        try:
            for item in self._tree.list_files():
                folder = item.place
                while (folder := folder[: folder.rfind(b"/", 0, -1) + 1]) not in self._filled:
                    self._filled.add(folder)
                yield item
        except TopError as error:
            if not self._has_items:
                raise
            gaps[b""] = error.gap
        # A folder whose status could not be read is noted without its slash.
        self._closed = tuple(
            place and place.removesuffix(b"/") + b"/" for place, gap in gaps.items() if decisions.is_closed(gap.reason)
        )
        self._unread = tuple(place for place, gap in gaps.items() if not decisions.is_closed(gap.reason))
        if count := len(self._unread):
            others = f" and {count - 1:,} more" if count > 1 else ""
            self.trouble = f"{self._tree.shown_name(self._unread[0])}{others} could not be read"

    def load(self, items: list[Item]) -> list[Fetched | Skipped]:
        return list(map(self._fetched, items))

    def _fetched(self, item: Item) -> Fetched | Skipped:
        try:
            body = self._tree.open(item.place)
        except OSError as error:
            return why_unopened(error)
        return Fetched(
            item.url, body, media_type_of_item(item), self._tree.source.encoding, item.modified, size=item.size
        )

    def is_excluded(self, item: Item) -> bool:
        return self._tree.is_excluded(item.place) or self._tree.is_too_deep(item.place)

    def is_alias(self, item: Item) -> bool:
        return item.place in self._tree.linked_files

    def is_out_of_sight(self, item: Item) -> bool:
        return item.place.startswith(self._unread)

    def closure_of(self, item: Item) -> Skipped | None:
        return Skipped(Reason.FORBIDDEN, "its folder may not be read") if item.place.startswith(self._closed) else None

    def is_home(self, item: Item) -> bool:
        return item.place in (b"index.html", b"index.htm")

    def emptied_folder(self, item: Item) -> str | None:
        folder = b""
        for name in item.place.split(b"/")[:-1]:
            folder += name + b"/"
            if folder not in self._filled:
                return "/" + folder.decode(errors="replace") if self._tree.has_folder(folder) else None
        return None


def _still_in_use(symlinks: set[tuple[str, str]], ledger: Ledger) -> set[tuple[str, str]]:
    """Those at or under which an old copy is kept, as in an outage."""
    places: set[str] = set()
    for item in chain(ledger.unlisted(), ledger.changed()):
        place = quote(item.place)
        while place and place not in places:
            places.add(place)
            place = place.rpartition("/")[0]
    return {(link, target) for link, target in symlinks if link in places}


def why_unopened(error: OSError) -> Skipped:
    reason = Reason.FORBIDDEN if isinstance(error, PermissionError) else Reason.UNREADABLE
    return Skipped(reason, error.strerror or str(error))


def media_type_of_item(item: Item) -> str:
    return media_type_of_name(os.fsdecode(item.place), item.size)


def named_files(job: Job, ledger: Ledger) -> Iterator[NamedFile]:
    """Every file that may be found by name. A page that was not read may be asking not to be found."""
    for item in ledger.stored():
        if not item.place.rpartition(b"/")[2]:
            continue  # a folder that could not be listed
        kind = Kind.PAGE if kind_of(media_type_of_item(item)) is Kind.PAGE else Kind.DOCUMENT
        if item.state == KEPT or (item.state == Reason.UNREADABLE and job.catalog.page(item.url)):
            yield os.fsdecode(item.place), item.size, item.modified, kind.value
        elif item.state == NAME_ONLY or (kind is Kind.DOCUMENT and item.state in _NAMED):
            yield os.fsdecode(item.place), item.size, item.modified, Kind.UNREAD.value
