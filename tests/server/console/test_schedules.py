"""Does a server crawl on time over midnight and over both changes of summer time? Only its clock is not real."""

import asyncio
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from datetime import time as time_of_day

import pytest

from scova.server.jobs.queue import QueuedJob
from scova.server.jobs.schedules import read_schedules, set_schedule
from scova.server.options import Options
from scova.server.records import statistics
from scova.server.service import Service
from scova.sources.settings.saving import save_source

ROME = "CET-1CEST,M3.5.0,M10.5.0/3"  # In 2030 its clocks change on 31 March and 27 October.


@pytest.fixture(autouse=True)
def in_rome():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", ROME)
        time.tzset()
        yield
    time.tzset()


class Run:
    """A server with one folder on each schedule, whose clock moves a quarter of an hour at a time."""

    def __init__(self, root, start, **schedules):
        self.moment, self.crawls, self.ended = start, defaultdict(list), asyncio.Event()
        self.index = root / "index"
        for name, (every_hours, at, weekday) in schedules.items():
            (root / name).mkdir()
            (root / name / "page.html").write_text(f"<p>{name}")
            save_source(self.index, root / name, {})
            now = start.astimezone().replace(tzinfo=None)
            set_schedule(self.index, str(root / name), every_hours, time_of_day.fromisoformat(at), now, weekday)
        self.service = Service(self.index, Options(), None, self._note, lambda: self.moment.timestamp())

    def _note(self, job):
        assert not job.error
        for location in job.locations:
            self.crawls[location.rpartition("/")[2]].append(f"{self.moment.astimezone():%a %H:%M %Z}")
        self.ended.set()

    async def go_on(self, hours):
        for _ in range(hours * 4):
            self.moment += timedelta(minutes=15)
            self.ended.clear()
            self.service.tally.add("tea", 1, False, None)
            await self.service.do_what_is_due()
            if self.service.jobs.running or self.service.jobs.waiting:
                await self.ended.wait()
        await self.service.close()


def test_a_time_that_summer_time_skips_runs_late_once_and_then_on_time(tmp_path):
    start = datetime(2030, 3, 30, 22, tzinfo=UTC)  # 23:00 on Saturday
    run = Run(tmp_path, start, skipped=(24, "02:30", None), midnight=(24, "00:00", None), weekly=(168, "02:30", 0))
    asyncio.run(run.go_on(hours=28))
    assert run.crawls == {
        "midnight": ["Sun 00:00 CET", "Mon 00:00 CEST"],
        "skipped": ["Sun 03:00 CEST", "Mon 02:30 CEST"],
        "weekly": ["Mon 02:30 CEST"],
    }
    days = statistics.history(run.index, 3, run.service.now().date())
    assert [day.searches for day in days] == [3, 23 * 4, 17]
    assert days[-1].pages == 3


def test_a_time_that_comes_twice_runs_once_but_an_hourly_schedule_loses_no_hour(tmp_path):
    start = datetime(2030, 10, 27, 0, tzinfo=UTC)  # the first 02:00
    run = Run(tmp_path, start, daily=(24, "02:30", None), hourly=(1, "00:30", None))
    asyncio.run(run.go_on(hours=3))
    assert run.crawls == {"daily": ["Sun 02:30 CEST"], "hourly": ["Sun 02:30 CEST", "Sun 02:30 CET", "Sun 03:30 CET"]}
    assert read_schedules(run.index)[str(tmp_path / "daily")].next_at == datetime(2030, 10, 28, 2, 30)


def test_a_scheduled_crawl_that_is_cancelled_waits_for_its_next_turn(tmp_path):
    run = Run(tmp_path, datetime(2030, 1, 1, tzinfo=UTC), daily=(24, "03:00", None))

    async def cancel():
        run.moment += timedelta(hours=3)
        run.service.jobs.add(job := QueuedJob("crawl", (str(tmp_path / "daily"),)))
        run.service.jobs.cancel(job.id)
        await run.service.do_what_is_due()
        assert not (run.service.jobs.running or run.service.jobs.waiting)
        await run.service.close()

    asyncio.run(cancel())
    assert read_schedules(run.index)[str(tmp_path / "daily")].next_at == datetime(2030, 1, 2, 3)
