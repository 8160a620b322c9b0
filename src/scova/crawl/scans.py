"""How are a crawl's scans read, once all else that it found is searchable?

A page's text is stored as soon as it is read, so a crawl that is stopped loses at most the pages under way.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from scova.crawl.publishing import Run
from scova.crawl.refresh import reporting, with_counts
from scova.errors import SourceError
from scova.indexing.fetched import Fetched, ReadPage
from scova.indexing.indexer import update
from scova.pages.documents import ocr
from scova.pages.documents.findings import Scan
from scova.processes.tasks import all_of
from scova.processes.workers import Workers
from scova.sources.documents import scan_folder, with_scan_texts
from scova.sources.job import Job
from scova.sources.kinds import KINDS
from scova.store.catalogs.catalog import Catalog
from scova.store.manifest import source_folder
from scova.store.web.known_urls import KnownUrls

_PUBLISH_SECONDS = 60
_RENDERING_SECONDS = 120


async def read_scans(run: Run, workers: Workers) -> None:
    async def each_source() -> None:
        for key, source in run.sources.items():
            if not source.ocr or source.only or key not in run.writer.entries:
                continue
            if workers.is_cluster or _is_installed(source.ocr):
                with Catalog(source_folder(run.writer.index, key), write=True) as catalog:
                    job = Job(source, catalog, workers, run.progress[key])
                    await _SourceScans(job, source.ocr, key, run).read()

    await reporting(each_source(), run.progress, run.on_progress)


def _is_installed(languages: str) -> bool:
    """If not, the source's refresh has already failed with the cause."""
    with suppress(SourceError):
        ocr.check_tesseract(languages)
        return True
    return False


class _SourceScans:
    def __init__(self, job: Job, languages: str, key: str, run: Run) -> None:
        self._job, self._languages, self._key, self._run = job, languages, key, run
        self._waiting = job.unread.waiting_scans()
        self._began = time.time() - run.entries[key].status.get("seconds", 0)

    async def read(self) -> None:
        job = self._job
        # A page of a file that is stored twice is read once for both.
        pages = {(it.digest, it.page): it for scans in self._waiting.values() for it in scans if it.file}
        due = [scan for scan in pages.values() if job.unread.text_of(scan, self._languages) is None]
        job.progress.done, job.progress.found = 0, len(due)
        try:
            queue = iter(due)
            while self._waiting:
                job.progress.phase, until = "scans", time.monotonic() + _PUBLISH_SECONDS
                await all_of(self._recognise(queue, until) for _ in range(job.workers.count))
                await self._publish(is_last=job.progress.done == len(due))
        finally:
            shutil.rmtree(job.spool, ignore_errors=True)
        shutil.rmtree(scan_folder(job.catalog), ignore_errors=True)

    async def _recognise(self, queue: Iterator[Scan], until: float) -> None:
        job, languages = self._job, self._languages
        while time.monotonic() < until and (scan := next(queue, None)):
            arguments = (scan.file, scan.digest, scan.page, languages)
            try:
                text = await job.workers.run(ocr.recognise, *arguments, seconds=ocr.MAX_SECONDS + _RENDERING_SECONDS)
            except OSError:
                raise  # The fault is this machine's, and not the scan's.
            except Exception as error:
                job.unread.put_text(scan, languages, "", f"OCR failed: {error}; --force tries again")
            else:
                if text is not None:
                    job.unread.put_text(scan, languages, text)
            job.catalog.commit()
            job.progress.done += 1

    async def _publish(self, *, is_last: bool) -> None:
        """Before the last time, only the documents whose scans have all been read."""
        job = self._job
        for url, scans in list(self._waiting.items()):
            if is_last or all(job.unread.text_of(scan, self._languages) is not None for scan in scans):
                await self._store_text(url, self._waiting.pop(url))
        job.unread.write_log(has_ocr=True)
        entry = with_counts(job, await update(job, self._run.writer.entries[self._key], final=True))
        self._run.finish([replace(entry, status=entry.status | {"seconds": time.time() - self._began})])

    async def _store_text(self, url: str, scans: list[Scan]) -> None:
        job = self._job
        if not (old := job.catalog.page(url)):
            return
        stored = Fetched(
            url, old.body, old.media_type, old.charset, old.modified, old.nosnippet, old.kind, old.type, old.size
        )
        document = with_scan_texts(stored, scans, job.unread, self._languages)
        (page,) = await job.read([document])
        if isinstance(page, ReadPage):
            # A site forgets what it knew of a URL whose page is replaced.
            urls = KnownUrls(job.catalog.db) if KINDS[job.source.kind].follows_links else None
            known = urls.get(url) if urls else None
            job.catalog.put(page.stored)
            if urls and known:
                urls.put(known)
            # One that is still unread has lost its file, so the next crawl fetches it again.
            job.unread.restate(url, [scan._replace(file="") for scan in document.scans])
