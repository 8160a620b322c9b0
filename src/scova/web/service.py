"""What does a running server hold, and what does it do between requests?"""

import asyncio
import logging
import time
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any

from aiohttp import web

from scova.crawl.workers import WorkerDiedError, Workers
from scova.errors import StorageError
from scova.web import schedules, statistics
from scova.web.admins import Admins
from scova.web.appearance import Appearance, logo_type
from scova.web.calls import UnavailableError, call
from scova.web.guard import RateLimit
from scova.web.jobs import Job, Jobs
from scova.web.metrics import RequestMetrics
from scova.web.options import Options
from scova.web.records import read_settings
from scova.web.searchers import Searchers
from scova.web.summaries import source_summaries

TOOL_SECONDS = 60
_BURST_SECONDS = 10
_UPKEEP_SECONDS = 10
_BUSY_RETRY_SECONDS = 120

log = logging.getLogger("scova")


class Service:
    """This process only routes requests. Queries run in workers, so a slow one stalls no other and can be killed."""

    def __init__(
        self, folder: Path, options: Options, secret: str, searchers: Searchers, on_job_end: Callable[[Job], None]
    ) -> None:
        self.folder, self.folder_name, self.options, self.searchers = folder, str(folder), options, searchers
        self.admins = Admins(secret)
        self.rate_limit = RateLimit(options.rate_limit, max(options.rate_limit * _BURST_SECONDS, 1))
        self.guess_limit = RateLimit(per_second=0.2, burst=10)
        self.metrics = RequestMetrics()
        self.tally = statistics.Tally()
        self.jobs = Jobs(folder, self._after_job)
        self.load_appearance()
        self._on_job_end = on_job_end
        self._tools = Workers(2)  # apart, so that the admin's programs never hold up a visitor
        self._next_try_at = 0.0
        self._stored_size: tuple[int, int, date] | None = None

    def load_appearance(self) -> None:
        stored = read_settings(self.folder)
        self.appearance = Appearance(**{name: stored[name] for name in ("name", "colour") if name in stored})
        self.has_logo = bool(stored.get("logo"))
        self.logo: bytes = stored.get("logo") or self.appearance.default_logo()
        self.logo_type = logo_type(self.logo)

    async def tool(self, name: str, *arguments: object) -> Any:
        """Call a function of `tools` on this index."""
        try:
            return await self._tools.run(
                call, f"scova.web.tools:{name}", self.folder_name, *arguments, seconds=TOOL_SECONDS
            )
        except WorkerDiedError as error:
            raise UnavailableError(f"the request did not finish: {error}") from None

    async def store_statistics(self) -> None:
        await asyncio.to_thread(self._store_statistics, self.tally.take(), date.today())

    async def keep_up(self) -> None:
        """For as long as the server runs: write the statistics, and start the crawls that are due."""
        while True:
            try:
                await self._start_due_crawls()
                await self.store_statistics()
            except StorageError as error:
                log.warning("%s", error)
            except Exception:  # were this loop to end, every schedule would stop in silence
                log.exception("the server's upkeep failed, and will be tried again")
            await asyncio.sleep(_UPKEEP_SECONDS)

    async def close(self) -> None:
        try:
            await self.jobs.close()
            await self.store_statistics()
        finally:
            self._tools.close()

    def _store_statistics(self, counts: dict[str, tuple[int, int]], today: date) -> None:
        statistics.store_searches(self.folder, counts, today)
        sources = source_summaries(self.folder)
        size = (sum(it.pages + it.files for it in sources), sum(it.errors for it in sources), today)
        if size != self._stored_size:
            statistics.store_size(self.folder, *size)
            statistics.forget_old_queries(self.folder, today)
            self._stored_size = size

    async def _start_due_crawls(self) -> None:
        due = await asyncio.to_thread(schedules.due_locations, self.folder, datetime.now())
        # A source removed from the command line must not come back by its schedule.
        known = {source.location for source in source_summaries(self.folder)} if due else set()
        locations = tuple(location for location in due if location in known and not self.jobs.has_crawl_of(location))
        if locations and time.monotonic() >= self._next_try_at:
            self.jobs.add(Job("crawl", locations))

    def _after_job(self, job: Job) -> None:
        # A crawl cut short by a shutdown, or turned away by another writer, stays due.
        if job.was_turned_away:
            self._next_try_at = time.monotonic() + _BUSY_RETRY_SECONDS
        elif job.action == "crawl" and not self.jobs.is_closing:
            try:
                for location in job.locations:
                    schedules.mark_refreshed(self.folder, location, datetime.now())
            except StorageError as error:
                log.warning("%s", error)
        self._on_job_end(job)


SERVICE = web.AppKey("service", Service)
