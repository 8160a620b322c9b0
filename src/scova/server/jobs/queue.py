"""Which crawls and link checks are running or waiting?

The index takes one writer, so they run in turn, each in a process of its own where it cannot starve requests. They are
stored, so that a restart takes up those that had not ended.
"""

import asyncio
import json
import logging
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from secrets import token_hex
from typing import Any, Literal

from scova.errors import StorageError
from scova.processes.by_name import call_by_name
from scova.processes.messages import NEWS, RETURNED, Reply
from scova.processes.parent import StreamingWorker
from scova.server.records.database import read_settings, write_settings

_STOP_SECONDS = 10
_FIRST_PUBLISH_SECONDS = 2.0  # so that a new source has hits to show early
_STORED = ("action", "locations", "urls", "adds_source", "force", "retry_login")
_NICENESS = 10  # visitors come first
_RUN_JOB = "scova.server.jobs.job_process:run_job"

log = logging.getLogger("scova")


@dataclass
class QueuedJob:
    action: Literal["crawl", "check", "meaning", "reindex"]
    locations: tuple[str, ...]  # they hold no secret; for "meaning", the model or "resume"
    # These two are for the crawl that the command line asks for. All others take the saved settings.
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    typed: tuple[str, ...] = field(default=(), repr=False)  # the locations as the admin gave them, with any login
    urls: list[str] = field(default_factory=list, repr=False)  # if any, only these of its one site are crawled
    adds_source: bool = False
    force: bool = False  # accepts a change that was held back
    retry_login: bool = False
    id: str = field(default_factory=lambda: token_hex(6), compare=False)
    started: float = field(default=0, compare=False)  # in seconds since 1970
    done: int = field(default=0, compare=False)
    waiting: int = field(default=0, compare=False)
    error: str = field(default="", compare=False)
    was_stopped: bool = field(default=False, compare=False)
    is_held_up: bool = field(default=False, compare=False)  # it waits for another writer to let go of the index
    is_on_vectors: bool = field(default=False, compare=False)  # only the larger model's work is left

    @property
    def is_whole_crawl(self) -> bool:
        return self.action == "crawl" and not self.urls

    @property
    def ending(self) -> str:
        return "failed" if self.error else "stopped" if self.was_stopped else "done"

    @property
    def label(self) -> str:
        return ", ".join(self.locations)


class Jobs:
    """`on_end` is called with each job that ran or was cancelled. A failure stays until its places get a new job."""

    def __init__(self, folder: Path, on_end: Callable[[QueuedJob], None]) -> None:
        self._folder, self._on_end = folder, on_end
        self.running: QueuedJob | None = None
        self.waiting: deque[QueuedJob] = deque()
        self.failures: deque[QueuedJob] = deque(maxlen=5)
        # By location: when the crawl began that the admin stopped.
        self.stopped: dict[str, float] = {}
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.is_closing = False
        self._process: StreamingWorker | None = None
        self._runner: asyncio.Task[None] | None = None

    def resume(self, first: QueuedJob | None) -> None:
        """Start with `first`, and go on with the jobs that the last server left."""
        settings = read_settings(self._folder)
        stored, self.stopped = json.loads(settings.get("jobs", "[]")), json.loads(settings.get("stopped", "{}"))
        left = [QueuedJob(**it | {"locations": tuple(it["locations"])}) for it in stored]
        for job in [first, *left] if first else left:
            self.add(job)

    def add(self, job: QueuedJob) -> QueuedJob:
        """Gives the job that will do the work. One that waits already takes it on, if it differs only in its URLs."""
        alike = (it for it in self.waiting if bool(it.urls) == bool(job.urls) and it == replace(job, urls=it.urls))
        if not (waiting := next(alike, None)):
            self.waiting.append(job)
            self._store()
        elif len(urls := list(dict.fromkeys(waiting.urls + job.urls))) > len(waiting.urls):
            waiting.urls = urls
            self._store()
        self._clear_failures(job.locations)
        if not self._runner or self._runner.done():
            self._runner = asyncio.create_task(self._run_all())
        return waiting or job

    def forget(self, location: str) -> None:
        """Do no more for a source that is removed. A running job is stopped, and resumed for its other sources."""
        jobs = list(self.waiting)
        running = self.running
        can_stop = running and not running.was_stopped and (len(running.locations) == 1 or not running.typed)
        if running and can_stop and location in running.locations:
            jobs.insert(0, replace(running))
            self.stop_running()
        others = [replace(job, locations=tuple(it for it in job.locations if it != location)) for job in jobs]
        self.waiting = deque(job for job in others if job.locations)
        self._clear_failures((location,))
        self.stopped.pop(location, None)
        self._store()

    def cancel(self, job_id: str) -> None:
        """Stop the job, take it out of the line, or dismiss its failure. One that is over by now harms no other."""
        self.failures = deque((it for it in self.failures if it.id != job_id), self.failures.maxlen)
        if (running := self.running) and running.id == job_id:
            if running.is_whole_crawl:
                self.stopped |= dict.fromkeys(running.locations, running.started)
            self.stop_running()
        for job in [it for it in self.waiting if it.id == job_id]:
            self.waiting.remove(job)
            job.was_stopped = True
            self._end(job)
        self._store()

    @property
    def is_filling_index(self) -> bool:
        return bool(self.running and self.running.adds_source)

    def has_crawl_of(self, location: str) -> bool:
        return any(job and job.is_whole_crawl and location in job.locations for job in (self.running, *self.waiting))

    def stop_running(self) -> None:
        """A crawl publishes what it has, and the next one resumes."""
        if self.running:
            self.running.was_stopped = True
        if self._process:
            self._process.ask_to_stop()
            asyncio.get_running_loop().call_later(_STOP_SECONDS, self._process.kill)

    async def close(self) -> None:
        self.is_closing = True
        self.stop_running()
        if self._runner:
            await self._runner

    def _clear_failures(self, locations: tuple[str, ...]) -> None:
        for failure in [it for it in self.failures if set(it.locations) & set(locations)]:
            self.failures.remove(failure)

    def _store(self) -> None:
        """A job with settings of its own comes from the command line, which the next start reads again."""
        unfinished = [self.running, *self.waiting] if self.running and not self.running.was_stopped else self.waiting
        jobs = [{name: getattr(job, name) for name in _STORED} for job in unfinished if not job.settings]
        try:
            write_settings(self._folder, jobs=json.dumps(jobs), stopped=json.dumps(self.stopped))
        except StorageError as error:  # on a full disk they still run
            log.warning("the waiting jobs will not outlast a restart: %s", error)

    async def _run_all(self) -> None:
        while self.waiting and not self.is_closing:
            job = self.running = self.waiting.popleft()
            job.started = time.time()
            if job.is_whole_crawl:
                self.stopped = {place: at for place, at in self.stopped.items() if place not in job.locations}
            try:
                await self._run(job)
            except OSError as error:
                job.error = f"cannot start the {job.action} of {job.label}: {error}"
            self.running = self._process = None
            if not (self.is_closing and job.was_stopped):
                self._store()
            self._end(job)

    def _end(self, job: QueuedJob) -> None:
        self.outcomes[job.action, job.ending] += 1
        if job.error:
            self.failures.append(job)
        self._on_end(job)

    async def _run(self, job: QueuedJob) -> None:
        has_answered = False

        def take_replies(replies: list[Reply]) -> None:
            nonlocal has_answered
            for kind, value in replies:
                _take_note(job, kind, value)
                if kind != NEWS:
                    has_answered = True
                    process.ask_to_stop()
            resume = QueuedJob("meaning", ("resume",))
            if job.is_on_vectors and not has_answered and any(it != resume for it in self.waiting):
                process.ask_to_stop()  # Vectors can take hours, so they make way.
                self.add(resume)

        process = StreamingWorker(take_replies, niceness=_NICENESS)
        await process.connect()
        # Without `only_saved`, a source removed while its job waited would come back with no settings, and so public.
        settings = job.settings or {"only_saved": True, "force": job.force, "retry_login": job.retry_login}
        if job.urls:
            settings = settings | {"only": job.urls}
        if job.adds_source:
            settings = settings | {"publish_seconds": _FIRST_PUBLISH_SECONDS}
        process.send([(call_by_name, (_RUN_JOB, self._folder, job.action, job.typed or job.locations, settings))])
        self._process = process
        if job.was_stopped:
            self.stop_running()
        how = await process.ended
        if not has_answered and not job.was_stopped:
            job.error = f"the {job.action} of {job.label} did not finish: {how}; see the server's log"


def _take_note(job: QueuedJob, kind: int, value: Any) -> None:
    """Of one reply from `job_process.run_job`."""
    job.is_held_up = kind == NEWS and value is None
    if kind == RETURNED:
        job.error = value
    elif kind != NEWS:
        log.error("the %s of %s failed", job.action, job.label, exc_info=value)
        job.error = f"the {job.action} of {job.label} failed; see the server's log"
    elif value:
        done, found, job.is_on_vectors = value
        job.done, job.waiting = done, max(found - done, 0)
