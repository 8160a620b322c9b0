"""What have programs asked to have refreshed, and how far has each request got?"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex
from typing import NamedTuple

from scova.server.jobs.queue import Jobs, QueuedJob

MAX_WAITING_URLS = 10_000  # of one source

# Of the requests that are remembered, counted in their URLs and sources.
_MAX_REMEMBERED_TARGETS = 20_000


class Target(NamedTuple):
    """`asked` is a URL or a source as the request spelt it, and `url` is empty for a source.

    With `is_whole`, all of the source is refreshed. A URL with a `refusal`, such as "excluded", is not fetched.
    """

    asked: str
    source_id: str
    location: str
    url: str = ""
    is_whole: bool = True
    refusal: str = ""


@dataclass
class Refresh:
    """One request. `endings` has "done", "failed" or "stopped" for each of its jobs that is over, by the job's id."""

    asked_by: str
    targets: Sequence[Target]
    source_of_job: dict[str, str] = field(default_factory=dict)
    endings: dict[str, str] = field(default_factory=dict)
    id: str = field(default_factory=lambda: token_hex(12))


class TooManyUrlsError(Exception):
    """A source has as many URLs waiting as it may."""


class Refreshes:
    """Requests share the jobs that have not begun, so a burst costs each source one more job, or two."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._requests: dict[str, Refresh] = {}
        self._target_count = 0
        self._job_ended = asyncio.Event()

    def start(self, asked_by: str, targets: Sequence[Target]) -> Refresh:
        urls: defaultdict[tuple[str, str, bool], list[str]] = defaultdict(list)
        for target in targets:
            if not target.refusal:
                urls[target.source_id, target.location, target.is_whole] += [] if target.is_whole else [target.url]
        for (_, location, _), own in urls.items():
            waiting = [url for job in self._jobs.waiting if location in job.locations for url in job.urls]
            if own and len({*waiting, *own}) > MAX_WAITING_URLS:
                raise TooManyUrlsError
        request = Refresh(asked_by, targets)
        for (source_id, location, _), own in urls.items():
            job = self._jobs.add(QueuedJob("crawl", (location,), urls=list(dict.fromkeys(own))))
            request.source_of_job[job.id] = source_id
        self._requests[request.id] = request
        self._target_count += len(targets)
        while self._target_count > _MAX_REMEMBERED_TARGETS and len(self._requests) > 1:
            self._target_count -= len(self._requests.pop(next(iter(self._requests))).targets)
        return request

    def find(self, request_id: str) -> Refresh | None:
        return self._requests.get(request_id)

    def note_end(self, job: QueuedJob) -> None:
        for request in self._requests.values():
            if job.id in request.source_of_job:
                request.endings[job.id] = job.ending
        self._job_ended.set()
        self._job_ended = asyncio.Event()

    def progress(self, request: Refresh) -> str | None:
        """Gives "waiting" or "running", or None once it is over."""
        running, own = self._jobs.running, request.source_of_job
        if running and running.id in own:
            return "waiting" if running.is_held_up else "running"
        return "waiting" if any(job.id in own for job in self._jobs.waiting) else None

    async def wait(self, request: Refresh, seconds: float) -> None:
        """Until it is over, at most."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.progress(request):
                    await self._job_ended.wait()
