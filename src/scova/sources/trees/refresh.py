"""How is a source that can be listed whole, a folder or an archive, brought up to date?"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from itertools import islice

from scova.indexing.fetched import BATCH_BYTES, BATCH_PAGES, Fetched, ReadPage, Unreadable
from scova.indexing.reading import digest
from scova.pages.copy_marks import version_names
from scova.pages.directives import OWN_ROBOT_NAME
from scova.pages.documents.choice import why_name_only
from scova.pages.documents.kinds import Kind, file_name_of
from scova.processes.tasks import all_of
from scova.sources.job import Job
from scova.sources.outcomes import Reason, Skipped
from scova.sources.policy import decisions, hits, losses
from scova.sources.settings.source import Source
from scova.sources.trees.absences import settle_absences
from scova.sources.trees.holder import Holder
from scova.sources.trees.replacements import Replacements
from scova.store.catalogs.ledger import KEPT, NAME_ONLY, TO_READ, Item, Ledger, Likeness

# Failures that say nothing about the page, so that what was read before stays.
MAY_PASS = (Reason.UNREADABLE, Reason.CUT_SHORT, Reason.HTTP_ERROR)

_LISTED_AT_ONCE = 2000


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


def batches(items: Iterable[Item], unsized_bytes: int = 0) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += item.size or unsized_bytes
        if size >= BATCH_BYTES or len(batch) == BATCH_PAGES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class TreeRefresh:
    """Reads what is new or changed, and removes what is gone. An interrupted run loses none of its finished work."""

    def __init__(self, job: Job, holder: Holder, ledger: Ledger) -> None:
        self._job, self._holder, self._ledger = job, holder, ledger

    async def list_items(self) -> None:
        job, items = self._job, within_bounds(self._holder.items(), self._job.source)
        while chunk := await asyncio.to_thread(list, islice(items, _LISTED_AT_ONCE)):
            self._ledger.add_listed(chunk)
            job.progress.found += sum(item.state == TO_READ for item in chunk)

    async def read_changes(self, before_reading: Callable[[], Awaitable[None]] | None = None) -> None:
        """`before_reading` is called once the ledger holds all that the listing alone decides."""
        job = self._job
        held_pages, held_items = self._ledger.count_withheld()
        pages_before = self._ledger.count_stored(KEPT) + held_pages
        items_before = self._ledger.count_stored(KEPT, NAME_ONLY) + held_items
        settle_absences(job, self._holder, self._ledger)
        if job.source.force:
            for item in list(self._ledger.stored_as(Reason.UNREADABLE)):
                self._ledger.record(item._replace(stamp=""))
        self._ledger.read_again(job.deadlines.take_passed(time.time()))
        if job.source.permissions:
            self._ledger.read_again([item.url for item in self._ledger.stored_as(Reason.DUPLICATE)])
        if job.catalog.get("robot name", OWN_ROBOT_NAME) != job.robot_name:
            self._ledger.read_again(item.url for item in self._ledger.stored_as(KEPT, Reason.NOINDEX))
            job.catalog.set("robot name", job.robot_name)
        job.progress.done = job.progress.found - sum(item.state == TO_READ for item in self._ledger.changed())
        replacements = Replacements(job, self._holder, self._ledger)
        if before_reading:
            deque(self._settle_unread(self._ledger.changed()), maxlen=0)
            await before_reading()
        await self._read(self._ledger.changed(), replacements)
        for item, outcome in replacements.judge(pages_before):
            self._settle(item, outcome)
        await self._read(self._ledger.orphans(Reason.DUPLICATE))
        self._judge_errors(pages_before)
        self._judge_withheld(pages_before, items_before)
        self._write_log()

    def _judge_errors(self, pages_before: int) -> None:
        """An archive may have been recorded while its site was down."""
        job = self._job
        failed = [item.url for item in self._ledger.stored_as(Reason.HTTP_ERROR) if job.catalog.page(item.url)]
        cause = f"{len(failed):,} of {pages_before:,} pages were recorded with an error"
        if decisions.looks_like_maintenance(len(failed), pages_before) and not job.alarms.outage("errors", cause):
            for url in failed:
                job.catalog.drop(url)

    def _judge_withheld(self, pages_before: int, items_before: int) -> None:
        job, ledger = self._job, self._ledger
        ledger.keep_withheld(*decisions.CLOSED)
        if first := next(ledger.withheld(), None):
            pages, items = ledger.count_withheld()
            is_of_pages = decisions.is_much(pages, pages_before)
            counts = (pages, pages_before, "pages") if is_of_pages else (items, max(items, items_before), "files")
            if not losses.stores_closed(job.alarms, *counts, f"{first.url} ({first.detail})"):
                ledger.keep_withheld()
        for url in job.withheld:
            if not ledger.is_withheld(url):
                job.withheld.discard(url)

    async def _read(self, items: Iterator[Item], replacements: Replacements | None = None) -> None:
        """More batches than there are workers are under way, so that none of them waits."""
        waiting = batches(self._settle_unread(items), self._holder.unsized_bytes)
        turn = asyncio.Semaphore(self._holder.batches_at_once)

        async def lane() -> None:
            while True:
                async with turn:
                    if not (batch := next(waiting, None)):
                        return
                    loaded = await self._holder.fetch(batch)
                pages = iter(await self._read_or_name([it for it in loaded if isinstance(it, Fetched)]))
                outcomes = [
                    (item, next(pages) if isinstance(it, Fetched) else it)
                    for item, it in zip(batch, loaded, strict=True)
                ]
                if replacements:
                    read = [(item, it) for item, it in outcomes if isinstance(it, ReadPage)]
                    outcomes = [pair for pair in outcomes if not isinstance(pair[1], ReadPage)]
                    outcomes += await replacements.sift(read)
                for item, outcome in outcomes:
                    self._settle(item, outcome)
                self._count_and_commit(len(batch))

        await all_of(lane() for _ in range(self._job.workers.count + self._holder.batches_at_once))

    async def _read_or_name(self, files: list[Fetched]) -> list[ReadPage | Unreadable]:
        pages = await self._job.read(files)
        for at, (file, page) in enumerate(zip(files, pages, strict=True)):
            if not isinstance(page, Unreadable):
                continue
            old = self._job.stored_page(file.url)
            is_named = hits.is_found_by_name(file.media_type, page, has_old_text=bool(old and old.kind != Kind.UNREAD))
            if is_named and (stand_in := self._holder.stand_in(file, hits.why_unread(page))):
                (pages[at],) = await self._job.read([stand_in])
        return pages

    def _settle_unread(self, items: Iterator[Item]) -> Iterator[Item]:
        for item in items:
            if item.state == TO_READ:
                yield item
                continue
            if item.state not in MAY_PASS:
                self._take_away(item.url, item.state)
            self._ledger.record(item)

    def _settle(self, item: Item, outcome: ReadPage | Unreadable | Skipped) -> None:
        if isinstance(outcome, Unreadable) and outcome.stopped_reader:
            detail = f"{outcome.detail}; it is read again when it changes, or with --force"
            self._ledger.record(item._replace(state=Reason.UNREADABLE.value, detail=detail))
        elif isinstance(outcome, Unreadable):
            self._skip(item, hits.why_unread(outcome), is_lasting=outcome.is_lasting)
        elif isinstance(outcome, Skipped):
            self._skip(item, outcome)
        elif skipped := hits.why_left_out(outcome, hits.refresh_target(outcome)):
            self._skip(item, skipped)
        else:
            self._keep_best_twin(item, outcome)

    def _skip(self, item: Item, skipped: Skipped, *, is_lasting: bool = False) -> None:
        if skipped.reason in MAY_PASS:
            # Its last good version stays searchable, and with no stamp it is tried again next time.
            item = item if is_lasting else item._replace(stamp="")
        else:
            self._take_away(item.url, skipped.reason)
        self._ledger.record(item._replace(state=skipped.reason.value, detail=skipped.detail))

    def _take_away(self, url: str, reason: str) -> None:
        if decisions.is_closed(reason):
            self._ledger.mark_withheld(url)
            self._job.withheld.add(url)
        self._job.catalog.drop(url)

    def _keep_best_twin(self, item: Item, page: ReadPage) -> None:
        canonical = page.canonical or item.url
        rank = hits.copy_rank(item.url, canonical, is_alias=self._holder.is_alias(item))
        likeness = Likeness()
        # Where each file has its own permissions, one cannot stand for another.
        if page.stored.kind != Kind.UNREAD and not self._job.source.permissions:
            # A document's digests are of the text got from it, which two scans would share.
            size = b"%d" % page.stored.size if page.stored.kind == Kind.DOCUMENT else b""
            version = version_names(item.url).encode()
            likeness = Likeness(
                page.digest + size + version, digest(page.text_digest + canonical.encode()) + version, rank
            )
        twins = self._ledger.twins(item.url, likeness)
        if twins and min(twins) < (rank, item.url):
            self._job.catalog.drop(item.url)
            self._ledger.record(item._replace(state=Reason.DUPLICATE.value), likeness)
            return
        for _, url in twins:
            self._job.catalog.drop(url)
            self._ledger.restate(url, Reason.DUPLICATE.value)
        self._job.keep(page)
        self._ledger.record(item._replace(state=KEPT), likeness)

    def _count_and_commit(self, count: int) -> None:
        progress = self._job.progress
        progress.done = min(progress.done + count, progress.found)
        self._job.commit_if_due()

    def _write_log(self) -> None:
        self._job.catalog.clear_log()
        for item in self._ledger.stored():
            if item.state == NAME_ONLY and not item.detail:
                item = item._replace(detail=why_name_only(file_name_of(item.url)))
            if item.state != KEPT:
                detail = self._ledger.kept_twin(item.url) if item.state == Reason.DUPLICATE else item.detail
                self._job.catalog.log(item.url, item.state, detail)
                self._job.progress.skipped += 1
