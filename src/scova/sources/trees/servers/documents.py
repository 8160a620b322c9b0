"""How are a file server's documents brought up to date? It is walked, its names are published, and then it is read."""

import asyncio
import os
from collections.abc import Iterable, Iterator

from scova.errors import SourceError
from scova.indexing.fetched import Fetched
from scova.pages.documents.kinds import MARKDOWN, Kind, kind_of
from scova.processes.tasks import all_of
from scova.sources.job import Job
from scova.sources.kinds import KINDS
from scova.sources.outcomes import Reason, Skipped
from scova.sources.trees.contents import NamedFile, TreeHolder, media_type_of_item, named_files, why_unopened
from scova.sources.trees.file_tree import TopError
from scova.sources.trees.names.collect import run_in_own_thread
from scova.sources.trees.names.encoding import NameEncoding, is_utf8
from scova.sources.trees.refresh import TreeRefresh
from scova.sources.trees.servers.journal import Journal
from scova.sources.trees.servers.permissions import refresh_permissions
from scova.sources.trees.servers.tree import ListedFolder, ServerTree
from scova.store.catalogs.entries import EntryState, entry_state, store_folder_files
from scova.store.catalogs.entry_columns import UNKNOWN, readable
from scova.store.catalogs.ledger import TO_READ, Item, Ledger


async def collect_documents(job: Job, tree: ServerTree) -> None:
    try:
        await _DocumentsRefresh(job, tree).run()
    finally:
        tree.stop()
        tree.close()
    if tree.lost:
        raise SourceError(f"cannot finish {job.source.location}: {tree.lost}; the next crawl reads the rest")


def forget_documents(job: Job) -> None:
    for (url,) in job.catalog.db.execute("SELECT url FROM pages").fetchall():
        job.catalog.drop(url)
    Ledger(job.catalog.db).clear()


class _DocumentsRefresh:
    def __init__(self, job: Job, tree: ServerTree) -> None:
        self._job, self._tree, self._ledger = job, tree, Ledger(job.catalog.db)
        self._old = entry_state(job.catalog)
        self._encoding = NameEncoding("utf-8" if tree.names_are_utf8 else job.source.encoding, tree.base_url)
        self._utf8_lead = 0  # how many more names are in UTF-8 than are not
        self._journal = Journal(job, tree, tree.enters, self._note_names)

    async def run(self) -> None:
        job, tree, ledger = self._job, self._tree, self._ledger
        tree.codec = self._encoding.given or self._old.codec
        await run_in_own_thread(job, self._walk, tree.stop)
        if tree.gaps and self._encoding.is_ascii:  # The names that told the encoding may lie in a gap.
            self._encoding.settle_on(self._old.encoding, self._old.codec)
        elif self._utf8_lead > 0:  # A few old files must not garble the names of all the others.
            self._encoding.settle_on("UTF-8", "utf-8")
        tree.listing, tree.codec = self._journal.folders(), self._encoding.settled()[1]
        if self._old.had_login and not job.source.private:
            forget_documents(job)  # What a login showed must not live on in a source that has become public.
        holder = _ServerHolder(tree)
        refresh = TreeRefresh(job, holder, ledger)
        job.progress.done = job.progress.found = 0
        await refresh.list_items()
        if job.source.permissions and KINDS[job.source.kind].has_permissions:
            await refresh_permissions(job, tree, self._journal.folders())
        self._journal.clear()
        job.progress.entries = 0
        # A listing seldom shows that a file has been opened to us again.
        ledger.read_again([item.url for item in ledger.stored_as(Reason.FORBIDDEN)])
        await refresh.read_changes(before_reading=self._publish_names)
        self._store_names(named_files(job, ledger))
        if holder.trouble and not tree.lost:
            job.notes.append(holder.trouble)
        if count := len(tree.elsewhere):
            place, gap = min(tree.elsewhere.items())
            job.notes.append(f"{tree.url(place)}{f' and {count - 1:,} more' * (count > 1)} not read: {gap.detail}")
        job.catalog.commit()

    def _walk(self) -> None:
        try:
            self._tree.connect(lambda count: setattr(self._job.progress, "entries", count))
            self._journal.run()
        except TopError as error:
            if not self._ledger.has_items():
                raise
            self._tree.gaps[b""] = error.gap

    def _note_names(self, folder: ListedFolder) -> None:
        if names := [entry[0] for entry in folder.entries if not entry[0].isascii()]:
            self._encoding.feed(b"\n".join(names))
            self._utf8_lead += sum(1 if is_utf8(name) else -1 for name in names)

    async def _publish_names(self) -> None:
        """Pages and Markdown wait, since they may ask not to be found."""
        waiting = [
            (os.fsdecode(item.place), item.size, item.modified, Kind.DOCUMENT.value)
            for item in self._ledger.arrived()
            if item.state == TO_READ
            and kind_of(media_type := media_type_of_item(item)) is not Kind.PAGE
            and media_type != MARKDOWN
        ]
        if waiting and self._job.publish_names:
            self._store_names([*named_files(self._job, self._ledger), *waiting])
            await self._job.publish_names()

    def _store_names(self, files: Iterable[NamedFile]) -> None:
        encoding, codec = self._encoding.settled()
        had_login = self._job.source.has_login or (self._old.had_login and self._job.source.private)
        state = EntryState(
            base_url=self._tree.base_url, encoding=encoding, codec=codec, had_login=had_login, method=self._tree.method
        )
        store_folder_files(self._job.catalog, state, self._with_folders(files))

    def _with_folders(self, files: Iterable[NamedFile]) -> Iterator[NamedFile]:
        """Those that were listed, and any others on the way to a file, such as one that is kept through an outage."""
        times = {os.fsdecode(place[:-1]): modified for place, modified in self._tree.folder_times.items()}
        for file in files:
            folder = file[0]
            while (folder := folder.rpartition("/")[0]) and folder not in times:
                times[folder] = UNKNOWN
            yield file
        yield from ((folder, UNKNOWN, modified, "folder") for folder, modified in times.items())


class _ServerHolder(TreeHolder):
    # Enough to hide the wait for the last file of each batch. Each may hold one file of the largest size.
    batches_at_once = 4
    unsized_bytes = 256 << 10

    def __init__(self, tree: ServerTree) -> None:
        super().__init__(tree, has_items=True)
        self._server = tree

    async def fetch(self, items: list[Item]) -> list[Fetched | Skipped]:
        return await all_of(map(self._fetch, items))

    async def _fetch(self, item: Item) -> Fetched | Skipped:
        tree = self._server
        try:
            body = await asyncio.wrap_future(tree.fetch(item.place, item.size))
        except OSError as error:
            return why_unopened(error)
        name = "" if tree.codec == "utf-8" else readable(item.place.rpartition(b"/")[2], tree.codec)
        return Fetched(item.url, body, media_type_of_item(item), tree.source.encoding, item.modified, file_name=name)
