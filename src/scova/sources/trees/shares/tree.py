"""How is a share walked and its files fetched, given a client for its protocol?

Requests run on an event loop of the tree's own, so that a slow server holds up no other source.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from scova.errors import SourceError
from scova.sources.job import Job
from scova.sources.outcomes import Reason
from scova.sources.trees.file_tree import Gap, TopError
from scova.sources.trees.names.missing import UNREADABLE
from scova.sources.trees.servers.documents import collect_documents
from scova.sources.trees.servers.frontier import MAX_ENTRIES, TOO_DEEP, TOO_MANY, FolderFrontier, WaitingFolder
from scova.sources.trees.servers.tree import ListedFolder, ServerTree, Walker, describe
from scova.sources.trees.shares.client import ElsewhereError, Listed, ShareClient, shown
from scova.sources.trees.shares.link import Link, LostError
from scova.store.catalogs.entry_columns import EntryKind
from scova.store.privacy.access_rules import Access
from scova.store.privacy.addresses import share_url

Result = TypeVar("Result")


async def collect_share(job: Job, kind: type[ShareClient]) -> None:
    client = job.cluster.share_client(kind, job.source) if job.cluster else kind(job.source)
    await collect_documents(job, ShareTree(client))


class ShareTree(ServerTree):
    def __init__(self, client: ShareClient) -> None:
        source = client.source
        super().__init__(source, source.base_url or share_url(source.location))
        self.names_are_utf8 = client.names_are_utf8
        self._client, self._link = client, Link(client)
        self._frontier, self._entries = FolderFrontier(), 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="scova-share", daemon=True)
        self._requests: set[asyncio.Task[Any]] = set()

    def connect(self, on_entries: Callable[[int], None]) -> None:
        self._thread.start()
        try:
            with suppress(CancelledError):
                self._start(self._client.connect()).result()
                self._top = self._start(self._link.call(partial(self._client.list_folder, b""))).result()
        except OSError as error:
            raise self._unreadable_top(error) from None

    def walk(self, walker: Walker) -> None:
        with suppress(CancelledError):
            self._start(self._walk(walker)).result()

    def fetch(self, place: bytes, size_bytes: int) -> Future[bytes]:
        return self._start(self._fetch(place, size_bytes))

    def access(self, places: Sequence[bytes]) -> Future[list[Access | OSError]]:
        async def of_all() -> list[Access | OSError]:
            return await asyncio.gather(*(self._answer(partial(self._client.access, place)) for place in places))

        return self._start(of_all())

    def access_of_top(self) -> Future[Sequence[Access | OSError]]:
        async def of_all() -> Sequence[Access | OSError]:
            answer = await self._answer(self._client.access_of_top)
            return [answer] if isinstance(answer, OSError) else answer

        return self._start(of_all())

    def stop(self) -> None:
        super().stop()
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._cancel_requests)

    def close(self) -> None:
        if self._thread.is_alive():
            asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
        self._loop.close()

    def _start(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        async def unless_stopped() -> Result:
            if self.stopped.is_set():
                work.close()
                raise asyncio.CancelledError
            self._requests.add(task := asyncio.create_task(work))
            task.add_done_callback(self._requests.discard)
            return await task

        return asyncio.run_coroutine_threadsafe(unless_stopped(), self._loop)

    def _cancel_requests(self) -> None:
        for task in self._requests:
            task.cancel()
        # A request may want a last word with a server that is silent.
        self._requests.add(self._loop.create_task(self._client.close()))

    async def _close(self) -> None:
        await self._client.close()
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

    def _unreadable_top(self, error: OSError) -> SourceError:
        start = f"cannot read {self.source.location}: {describe(error)}"
        if isinstance(error, PermissionError) and self.source.has_login:
            return SourceError(f"{start}; check that the login may read it")
        if isinstance(error, PermissionError):
            return TopError(f"{start}; give a login with --login", is_closed=True)
        if isinstance(error, FileNotFoundError):
            return TopError(f"{start}; check the path", is_closed=False)
        is_silent = isinstance(error, ConnectionError | TimeoutError)
        return SourceError(f"{start}; check the address, and that the server is running" if is_silent else start)

    async def _fetch(self, place: bytes, size_bytes: int) -> bytes:
        try:
            return await self._link.call(partial(self._client.read, place, size_bytes))
        except TimeoutError as error:
            raise OSError(describe(error)) from None
        finally:
            self.lost = self._link.lost

    async def _answer(self, request: Callable[[], Awaitable[Result]]) -> Result | OSError:
        try:
            return await self._link.call(request)
        except OSError as error:
            return error
        finally:
            self.lost = self._link.lost

    async def _walk(self, walker: Walker) -> None:
        """Each lane lists one folder after another, and starts more lanes while folders wait."""
        lanes: set[asyncio.Task[None]] = set()

        async def lane() -> None:
            while self._frontier and self._entries <= MAX_ENTRIES and not self.stopped.is_set():
                (folder,) = self._frontier.take(1, 0)
                await self._list(walker, folder)
                add_lanes()
            lanes.discard(asyncio.current_task())

        def add_lanes() -> None:
            for _ in range(min(len(self._frontier), self._link.width - len(lanes))):
                lanes.add(asyncio.create_task(lane()))

        self._accept(walker, WaitingFolder(b""), self._top)
        add_lanes()
        try:
            while lanes:
                done, _ = await asyncio.wait(lanes, return_when=asyncio.FIRST_EXCEPTION)
                for task in done:
                    task.result()
        finally:
            self.lost = self._link.lost
            for task in lanes:
                task.cancel()
        self.gaps |= dict.fromkeys(self._frontier.given_up, TOO_DEEP)
        self.gaps |= {folder.path: TOO_MANY for folder in self._frontier.drain()}

    async def _list(self, walker: Walker, folder: WaitingFolder) -> None:
        place = folder.path
        try:
            listed = await self._link.call(partial(self._client.list_folder, place))
        except FileNotFoundError:
            pass  # It has gone since its parent was listed.
        except ElsewhereError as error:
            self.elsewhere[place] = Gap(Reason.OUTSIDE.value, str(error))
        except PermissionError as error:
            self.gaps[place] = Gap(Reason.FORBIDDEN.value, describe(error))
        except OSError as error:
            self.gaps[place] = Gap("connection lost" if isinstance(error, LostError) else UNREADABLE, describe(error))
        else:
            if not self.stopped.is_set():
                self._accept(walker, folder, listed)

    def _accept(self, walker: Walker, folder: WaitingFolder, listed: list[Listed]) -> None:
        by_name = {entry[0]: entry for entry in listed}
        own, _ = by_name.pop(b".", None), by_name.pop(b"..", None)
        lineage = (*folder.lineage, b"%d" % own[4]) if own and own[4] and self._client.versions_identify_folders else ()
        if lineage and lineage[-1] in folder.lineage:
            return  # a junction that leads back up
        entries, versions = [], []
        for name, kind, size, modified, version in by_name.values():
            if not name or b"/" in name or b"\0" in name:
                detail = f"it has a name that no address can hold: {shown(name.decode(errors='replace'))!r}"
                self.elsewhere[folder.path + name.replace(b"\0", b"") + b"/"] = Gap(Reason.UNREADABLE.value, detail)
                continue
            if kind == EntryKind.FOLDER and lineage and b"%d" % version in lineage:
                kind = EntryKind.LINK  # a link back up, which the server shows as a folder
            entries.append((name, kind, size, modified))
            versions.append(version)
        self._report(walker, ListedFolder(folder.path, entries, versions), lineage)

    def _report(self, walker: Walker, folder: ListedFolder, lineage: tuple[bytes, ...]) -> None:
        walker.found(folder)
        self._entries += len(folder.entries)
        for name, kind, _, _ in folder.entries:
            if kind == EntryKind.FOLDER and not self.is_too_deep(place := folder.place + name + b"/"):
                if not walker.enters(place):
                    continue
                if known := walker.recall(place):
                    self._report(walker, known, lineage)
                else:
                    self._frontier.add(WaitingFolder(place, lineage))
