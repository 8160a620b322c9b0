"""What does a running server hold, and what does it do between requests?"""

import asyncio
import logging
import time
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any

from aiohttp import web

from scova.errors import StorageError
from scova.processes.by_name import call_by_name
from scova.processes.workers import WorkerDiedError, Workers
from scova.server.http.guard import RateLimit
from scova.server.jobs import schedules
from scova.server.jobs.queue import Jobs, QueuedJob
from scova.server.jobs.refreshes import Refreshes
from scova.server.options import Options
from scova.server.records import statistics
from scova.server.records.appearance import Appearance
from scova.server.records.database import read_settings
from scova.server.records.logos import logo_type
from scova.server.records.metrics import RequestMetrics
from scova.server.records.summaries import source_summaries
from scova.server.records.tally import Counts, QueryTally
from scova.server.workers.calls import UnavailableError
from scova.server.workers.searchers import Searchers

TOOL_SECONDS = 60
_BURST_SECONDS = 10
_UPKEEP_SECONDS = 10

log = logging.getLogger("scova")


class Service:
    """This process only routes requests. Queries run in workers, so a slow one stalls no other and can be killed."""

    def __init__(
        self,
        folder: Path,
        options: Options,
        searchers: Searchers,
        on_job_end: Callable[[QueuedJob], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.folder, self.folder_name, self.options, self.searchers = folder, str(folder), options, searchers
        self.rate_limit = RateLimit(options.rate_limit, max(options.rate_limit * _BURST_SECONDS, 1))
        self.metrics = RequestMetrics()
        self.tally = QueryTally()
        self.jobs = Jobs(folder, self._after_job)
        self.refreshes = Refreshes(self.jobs)
        self.load_appearance()
        self._on_job_end, self._clock = on_job_end, clock
        self._tools = Workers(2)  # apart, so that the admin's programs never hold up a visitor
        self._refreshed_at: dict[str, datetime] = {}  # by location, until its schedule has been moved on
        self._last_warning = ""
        self._stored_size: tuple[int, int, date] | None = None

    def now(self) -> datetime:
        """On the server's wall clock."""
        return datetime.fromtimestamp(self._clock())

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
                call_by_name, f"scova.server.console.tools:{name}", self.folder_name, *arguments, seconds=TOOL_SECONDS
            )
        except WorkerDiedError as error:
            raise UnavailableError(f"the request did not finish: {error}") from None

    async def store_statistics(self) -> None:
        """If they cannot be written, as on a full disk, the counts wait in memory."""
        counts, today = self.tally.take(), self.now().date()
        try:
            await asyncio.to_thread(statistics.store_counts, self.folder, counts, today)
            counts = Counts()
            await asyncio.to_thread(self._store_size, today)
        except StorageError as error:
            self.tally.put_back(counts)
            self._warn_once(error)

    async def keep_up(self) -> None:
        """For as long as the server runs: write the statistics, and start the crawls that are due."""
        while True:
            try:
                await self.do_what_is_due()
            except StorageError as error:
                self._warn_once(error)
            except Exception:  # were this loop to end, every schedule would stop in silence
                log.exception("the server's upkeep failed, and will be tried again")
            await asyncio.sleep(_UPKEEP_SECONDS)

    async def do_what_is_due(self) -> None:
        await self._start_due_crawls()
        await self.store_statistics()

    async def close(self) -> None:
        try:
            await self.jobs.close()
            await self.store_statistics()
        finally:
            self._tools.close()

    def _warn_once(self, error: StorageError) -> None:
        if str(error) != self._last_warning:
            self._last_warning = str(error)
            log.warning("%s", error)

    def _store_size(self, today: date) -> None:
        sources = source_summaries(self.folder)
        size = (sum(it.pages + it.files for it in sources), sum(it.errors for it in sources), today)
        if size != self._stored_size:
            statistics.store_size(self.folder, *size)
            statistics.forget_old_queries(self.folder, today)
            self._stored_size = size

    async def _start_due_crawls(self) -> None:
        self._move_schedules_on()  # while that fails, a crawl that has run is not started again and again
        due = await asyncio.to_thread(schedules.due_locations, self.folder, self.now())
        # A source removed from the command line must not come back by its schedule.
        known = {source.location for source in source_summaries(self.folder)} if due else set()
        locations = tuple(location for location in due if location in known and not self.jobs.has_crawl_of(location))
        if locations:
            self.jobs.add(QueuedJob("crawl", locations))

    def _move_schedules_on(self) -> None:
        for location, moment in list(self._refreshed_at.items()):
            schedules.mark_refreshed(self.folder, location, moment)
            del self._refreshed_at[location]

    def _after_job(self, job: QueuedJob) -> None:
        self.refreshes.note_end(job)
        if job.is_whole_crawl and not self.jobs.is_closing:  # one that a shutdown cut short stays due
            self._refreshed_at |= dict.fromkeys(job.locations, self.now())
            try:
                self._move_schedules_on()
            except StorageError as error:
                self._warn_once(error)
        self._on_job_end(job)


SERVICE = web.AppKey("service", Service)
