"""How is a source that can be listed whole, a folder or an archive, brought up to date?"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice

from scova.crawl.fetched import BATCH_BYTES, BATCH_PAGES, Fetched, ReadPage, Unreadable
from scova.crawl.job import Job
from scova.crawl.reading import digest
from scova.crawl.sources import Source
from scova.crawl.stand_ins import is_only_a_redirect
from scova.crawl.tasks import all_of
from scova.crawl.web.outcomes import Reason, Skipped
from scova.pages.documents.kinds import Kind
from scova.store.ledger import KEPT, NAME_ONLY, TO_READ, Item, Ledger, Likeness

# Losing fewer than this is an edit, whatever share of the source they are.
MIN_VANISHED = 5
# Failures that say nothing about the page, so that what was read before stays.
MAY_PASS = (Reason.UNREADABLE, Reason.CUT_SHORT, Reason.HTTP_ERROR)

_LISTED_AT_ONCE = 2000
_COMMIT_SECONDS = 0.5


class Holder(ABC):
    """A folder or an archive. `items` and `load` may block: they are run in a thread."""

    @abstractmethod
    def items(self) -> Iterator[Item]:
        """All that it holds now. Raises SourceError if nothing can be read."""

    @abstractmethod
    def load(self, items: list[Item]) -> list[Fetched | Skipped]:
        """Items are asked for in the order listed, though a second round may start over."""

    @abstractmethod
    def is_excluded(self, item: Item) -> bool:
        """Is this stored item unlisted only because the owner's settings now leave it out?"""

    @abstractmethod
    def is_out_of_sight(self, item: Item) -> bool:
        """Does this stored item lie in a part that could not be listed?"""

    def is_alias(self, item: Item) -> bool:
        """Is this listed item only another name for something, as a symbolic link is?"""
        return False


def within_bounds(items: Iterable[Item], source: Source) -> Iterator[Item]:
    """The same items, with those past the source's limits marked as skipped."""
    count = 0
    for item in items:
        if item.state == TO_READ and item.size > source.max_body_bytes:
            detail = f"over {source.max_body_bytes:,} bytes; raise --max-body-bytes to read it"
            item = item._replace(state=Reason.TOO_LARGE.value, detail=detail)
        elif item.state == TO_READ and source.max_pages and (count := count + 1) > source.max_pages:
            item = item._replace(state=Reason.PAGE_LIMIT.value, detail=f"past the limit of {source.max_pages}")
        yield item._replace(stamp=f"{item.stamp} {item.state}") if item.state else item


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += item.size
        if size >= BATCH_BYTES or len(batch) == BATCH_PAGES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Refresh:
    """Reads what is new or changed, and removes what is gone. An interrupted run loses none of its finished work."""

    def __init__(self, job: Job, holder: Holder) -> None:
        self._job, self._holder = job, holder
        self.ledger = Ledger(job.catalog.db)
        self._committed = time.monotonic()

    async def run(self) -> None:
        job, items = self._job, within_bounds(self._holder.items(), self._job.source)
        while chunk := await asyncio.to_thread(list, islice(items, _LISTED_AT_ONCE)):
            self.ledger.add_listed(chunk)
            job.progress.found += sum(item.state == TO_READ for item in chunk)
        self._remove_what_is_gone()
        if job.source.force:
            for item in [it for it in self.ledger.stored() if it.state == Reason.UNREADABLE]:
                self.ledger.record(item._replace(stamp=""))
        job.progress.done = job.progress.found - sum(item.state == TO_READ for item in self.ledger.changed())
        await self._read(self.ledger.changed())
        await self._read(self.ledger.orphans(Reason.DUPLICATE))
        self._write_log()

    def _remove_what_is_gone(self) -> None:
        job, ledger, holder = self._job, self.ledger, self._holder
        is_sudden = not job.source.force and self._mostly_vanished()
        for item in ledger.unlisted():
            was_shown = item.state in (KEPT, NAME_ONLY, Reason.DUPLICATE) or job.catalog.page(item.url)
            if not was_shown or holder.is_excluded(item) or not (is_sudden or holder.is_out_of_sight(item)):
                job.catalog.drop(item.url)
                ledger.forget(item.url)

    def _mostly_vanished(self) -> bool:
        """As when a disk is not mounted, or a site is half built. Pages that only moved are listed elsewhere."""
        ledger, holder = self.ledger, self._holder
        gone = [it.state for it in ledger.unlisted() if not (holder.is_excluded(it) or holder.is_out_of_sight(it))]
        for noun, stored_state, listed_state in (("pages", KEPT, TO_READ), ("files", NAME_ONLY, NAME_ONLY)):
            before, now, lost = (
                ledger.count_stored(stored_state),
                ledger.count_listed(listed_state),
                gone.count(stored_state),
            )
            if 2 * now < before < 2 * lost and (lost >= MIN_VANISHED or not ledger.count_listed(TO_READ, NAME_ONLY)):
                self._job.notes.append(
                    f"{lost:,} of {before:,} {noun} vanished at once, so all were kept; if they are really gone, "
                    "crawl again with --force"
                )
                return True
            if before:
                break  # Where there are pages, the other files do not decide.
        return False

    async def _read(self, items: Iterator[Item]) -> None:
        """One batch more than there are workers is under way, so that none of them waits."""
        waiting, turn = batches(self._settle_unread(items)), asyncio.Lock()

        async def lane() -> None:
            while True:
                async with turn:
                    if not (batch := next(waiting, None)):
                        return
                    loaded = await asyncio.to_thread(self._holder.load, batch)
                pages = iter(await self._job.read([it for it in loaded if isinstance(it, Fetched)]))
                for item, outcome in zip(batch, loaded, strict=True):
                    self._settle(item, next(pages) if isinstance(outcome, Fetched) else outcome)
                self._count_and_commit(len(batch))

        await all_of(lane() for _ in range(self._job.workers.count + 1))

    def _settle_unread(self, items: Iterator[Item]) -> Iterator[Item]:
        for item in items:
            if item.state == TO_READ:
                yield item
                continue
            if item.state not in MAY_PASS:
                self._job.catalog.drop(item.url)
            self.ledger.record(item)

    def _settle(self, item: Item, outcome: ReadPage | Unreadable | Skipped) -> None:
        if isinstance(outcome, Unreadable) and outcome.stopped_reader:
            detail = f"{outcome.detail}; it is read again when it changes, or with --force"
            self.ledger.record(item._replace(state=Reason.UNREADABLE.value, detail=detail))
        elif isinstance(outcome, Unreadable):
            self._skip(item, Skipped(Reason.UNREADABLE, outcome.detail))
        elif isinstance(outcome, Skipped):
            self._skip(item, outcome)
        elif outcome.noindex:
            self._skip(item, Skipped(Reason.NOINDEX, "its robots meta tag says so"))
        elif outcome.refresh and outcome.refresh[1] != item.url and is_only_a_redirect(outcome):
            self._skip(item, Skipped(Reason.REDIRECT, outcome.refresh[1]))
        else:
            self._keep_best_twin(item, outcome)

    def _skip(self, item: Item, skipped: Skipped) -> None:
        if skipped.reason in MAY_PASS:
            # Its last good version stays searchable, and with no stamp it is tried again next time.
            item = item._replace(stamp="")
        else:
            self._job.catalog.drop(item.url)
        self.ledger.record(item._replace(state=skipped.reason.value, detail=skipped.detail))

    def _keep_best_twin(self, item: Item, page: ReadPage) -> None:
        """The hit is the canonical URL, else no alias, else the shortest, in whatever order they are read."""
        canonical = page.canonical or item.url
        rank = len(item.url) + ((canonical != item.url) << 20) + (self._holder.is_alias(item) << 19)
        likeness = Likeness()
        if page.stored.kind != Kind.UNREAD:
            # A document's digests are of the text got from it, which two scans would share.
            size = b"%d" % page.stored.size if page.stored.kind == Kind.DOCUMENT else b""
            likeness = Likeness(page.digest + size, digest(page.text_digest + canonical.encode()), rank)
        twins = self.ledger.twins(item.url, likeness)
        if twins and min(twins) < (rank, item.url):
            self._job.catalog.drop(item.url)
            self.ledger.record(item._replace(state=Reason.DUPLICATE.value), likeness)
            return
        for _, url in twins:
            self._job.catalog.drop(url)
            self.ledger.restate(url, Reason.DUPLICATE.value)
        self._job.keep(page)
        self.ledger.record(item._replace(state=KEPT), likeness)

    def _count_and_commit(self, count: int) -> None:
        progress = self._job.progress
        progress.done = min(progress.done + count, progress.found)
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self._job.catalog.commit()
            self._committed = time.monotonic()

    def _write_log(self) -> None:
        self._job.catalog.clear_log()
        for item in self.ledger.stored():
            if item.state not in (KEPT, NAME_ONLY):
                detail = self.ledger.kept_twin(item.url) if item.state == Reason.DUPLICATE else item.detail
                self._job.catalog.log(item.url, item.state, detail)
                self._job.progress.skipped += 1
