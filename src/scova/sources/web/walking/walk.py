"""In which order are a site's URLs fetched, and how many at once?

Each origin has its own queue and its own lanes, so a slow host holds up no other. What a page means is the visitor's
business: the indexer and the link checker walk the same way.
"""

import asyncio
from collections import deque
from collections.abc import Coroutine, Iterable
from dataclasses import dataclass, field
from typing import Any

from scova.indexing.fetched import BATCH_BYTES, BATCH_PAGES
from scova.sources.outcomes import MAX_REDIRECTS, TOO_MANY_REDIRECTS, Reason, Response, SameResponse, Skipped, refusal
from scova.sources.scope import MAX_DEPTH, Scope
from scova.sources.settings.source import Source
from scova.sources.urls import origin_of, resolve_location
from scova.sources.web.http.fetcher import is_web, not_web
from scova.sources.web.http.pace import Pace
from scova.sources.web.rendering.pages import ShownPages
from scova.sources.web.walking.admission import Admission
from scova.sources.web.walking.sitemaps import Sitemaps
from scova.sources.web.walking.visitor import Visitor
from scova.store.web.frontier import Frontier, State, Visit

_TICK_SECONDS = 0.25
_TAKEN_AT_ONCE = 32
_SHORT_FRONTIER = 64
_MIN_PAGE_BYTES = BATCH_BYTES // BATCH_PAGES


@dataclass
class _Host:
    origin: str
    pace: Pace
    queue: deque[Visit] = field(default_factory=deque)
    last_id: int = 0
    may_have_more: bool = True
    is_ready: bool = False
    lanes: int = 0


class Walk:
    """Give it a first visit with `begin` or `resume`, then await `run`; more can be added and run after that."""

    def __init__(
        self, source: Source, pages: ShownPages, scope: Scope, frontier: Frontier, visitor: Visitor, *, sitemaps: bool
    ) -> None:
        self._pages, fetcher = pages, pages.fetcher
        self._source, self._fetcher, self._scope, self._frontier = source, fetcher, scope, frontier
        self._visitor, self._reads_sitemaps = visitor, sitemaps
        self.links = Admission(source, scope, fetcher.spell, frontier, visitor.refused, self._wake)
        self.sitemaps = Sitemaps(fetcher, self._judge_sitemap, self.links.listed, visitor.refused)
        self._hosts: dict[str, _Host] = {}
        self._answers: dict[str, Response] = {}
        # A depth limit is exact only if each level is done before the next.
        self._level = MAX_DEPTH if source.depth is None else 0
        self._max_pages = source.max_pages
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed, self._backlog = asyncio.Event(), fetcher.client.backlog
        self._error: BaseException | None = None
        self._batch: list[tuple[Visit, Response]] = []
        self._batch_bytes = self._batches_out = self._lanes = self._unfinished = 0

    def begin(self, url: str, answer: Response | None = None) -> None:
        """Start from this URL, whose answer may be at hand already."""
        if answer:
            self._answers[url] = answer
        self.links.add(Visit(url))

    def resume(self) -> None:
        for origin in self._frontier.resume():
            self._wake(origin)

    def revisit(self, visits: Iterable[Visit]) -> None:
        """Fetch finished visits again; the page limit no longer holds."""
        self._max_pages = None
        for visit in visits:
            self._host(origin_of(visit.url)).queue.append(visit)
            self._wake(origin_of(visit.url))

    async def run(self) -> None:
        try:
            await self._until_idle()
            while self._frontier.waiting and self._level < (self._source.depth or 0) and not self._is_at_limit():
                self._level += 1
                for host in self._hosts.values():
                    host.last_id = 0
                    self._wake(host.origin)
                await self._until_idle()
        finally:
            await self.stop()

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def give_up_the_rest(self) -> None:
        """After `run`: report the URLs that the page limit left."""
        skipped = Skipped(Reason.PAGE_LIMIT, f"past the limit of {self._source.max_pages} pages")
        for visit in self._frontier.still_waiting():
            self._visitor.refused(visit.url, skipped, visit.referrer)
            self._frontier.finish(visit, State.MISSED)
        for host in self._hosts.values():
            host.queue.clear()

    async def _until_idle(self) -> None:
        loop = asyncio.get_running_loop()
        while self._tasks and not self._error:
            self._changed.clear()
            timer = loop.call_later(_TICK_SECONDS, self._changed.set)
            await self._changed.wait()
            timer.cancel()
            if not self._error:
                if not self._batches_out:
                    self._send_batch()
                self._visitor.checkpoint()
        if self._error:
            raise self._error

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            self._error = self._error or task.exception()
        if self._error or not self._tasks:
            self._changed.set()

    def _host(self, origin: str) -> _Host:
        if origin not in self._hosts:
            self._hosts[origin] = _Host(origin, self._fetcher.client.pace(origin))
            self._spawn(self._prepare(self._hosts[origin]))
        return self._hosts[origin]

    async def _prepare(self, host: _Host) -> None:
        origin = host.origin
        robots = await self._fetcher.robots(origin)
        if robots.failure:
            self.sitemaps.failed.add(origin + "/")
        else:
            probing = self._spawn(self._visitor.prepare(origin))
            await self._read_sitemaps(origin, robots.sitemaps)
            await probing
        host.is_ready = True
        self._wake(origin)

    async def _read_sitemaps(self, origin: str, declared: list[str]) -> None:
        if not self._reads_sitemaps:
            return
        scope, is_first = self._scope, origin == origin_of(self._scope.landing)
        if is_first:
            await self.sitemaps.explore(_resolved(scope.folder, self._source.sitemaps), "")
        # Under a depth limit the owner asked for what is near the start page, which a sitemap cannot tell.
        if self._source.depth is None and scope.covers_host(origin + "/"):
            await self.sitemaps.explore(_resolved(origin + "/", declared), origin + "/robots.txt")
            guesses = [] if declared else [origin + "/sitemap.xml"]
            folders = [folder for folder in (scope.top, scope.folder) if is_first and folder != origin + "/"]
            await self.sitemaps.explore(guesses + [folder + "sitemap.xml" for folder in folders], None)

    def _judge_sitemap(self, url: str) -> Skipped | None:
        if self._scope.covers_host(url) or url in _resolved(self._scope.folder, self._source.sitemaps):
            return None
        return Skipped(Reason.OUTSIDE, "it is on another host; name it in the sitemaps setting to allow that")

    def _wake(self, origin: str) -> None:
        host = self._host(origin)
        host.may_have_more = True
        self._add_lane(host)

    def _add_lane(self, host: _Host) -> None:
        # One more than may be in flight, so that a request is ready when a connection comes free.
        if host.is_ready and host.lanes <= host.pace.allowed:
            host.lanes += 1
            self._lanes += 1
            self._spawn(self._lane(host))

    async def _lane(self, host: _Host) -> None:
        while True:
            while self._batches_out >= self._backlog.max_batches or self._backlog.is_full:
                await self._backlog.until_it_shrinks()
            if not (visit := self._next(host)):
                break
            if host.queue or host.may_have_more:
                self._add_lane(host)
            self._unfinished += 1
            await self._visit(visit)
        host.lanes -= 1
        self._lanes -= 1
        self._send_batch_if_due()

    def _next(self, host: _Host) -> Visit | None:
        if self._is_at_limit():
            return None
        if not host.queue and host.may_have_more:
            visits = self._frontier.take(host.origin, host.last_id, self._level, _TAKEN_AT_ONCE)
            host.may_have_more = len(visits) == _TAKEN_AT_ONCE
            host.last_id = visits[-1].id if visits else host.last_id
            host.queue.extend(visits)
        return host.queue.popleft() if host.queue else None

    def _is_at_limit(self) -> bool:
        return self._max_pages is not None and self._frontier.found + self._unfinished >= self._max_pages

    async def _visit(self, visit: Visit) -> None:
        visitor = self._visitor
        answer = await self._fetch(visit, self._answers.pop(visit.url, None))
        if isinstance(answer, Skipped):
            visitor.failed(visit, answer)
        elif answer is None or answer.status == 304 or isinstance(answer, SameResponse):
            visitor.unchanged(visit, answer)
            return self._finish(visit, State.FOUND)
        elif answer.body is not None:
            self._batch.append((visit, answer))
            size = max(len(answer.body), _MIN_PAGE_BYTES)
            self._batch_bytes += size
            self._backlog.add(size)
            return self._send_batch_if_due()
        elif answer.is_success:
            visitor.found(visit, answer)
            return self._finish(visit, State.FOUND)
        elif not answer.location:
            visitor.failed(visit, refusal(answer.status))
        elif not is_web(answer.location) or visit.redirects >= MAX_REDIRECTS:
            visitor.failed(visit, TOO_MANY_REDIRECTS if is_web(answer.location) else not_web(answer.location))
        else:
            self.links.redirect(visit, answer.location)
            (visitor.redirected_for_now if answer.is_temporary else visitor.redirected)(visit, answer.location)
        return self._finish(visit, State.MISSED)

    async def _fetch(self, visit: Visit, at_hand: Response | None) -> Response | Skipped | None:
        conditions = {} if at_hand else self._visitor.conditions(visit)
        answer: Response | Skipped | None
        if conditions is None:
            answer = (await self._fetcher.robots(origin_of(visit.url))).refusal(visit.url)
        else:
            answer = await self._pages.get(visit.url, conditions, at_hand)
            if isinstance(answer, Response) and "#" not in visit.url:
                return answer
        await asyncio.sleep(0)  # nothing may have waited for the network, and others need their turn
        return answer

    def _finish(self, visit: Visit, state: State) -> None:
        was_at_limit = self._is_at_limit()
        self._frontier.finish(visit, state)
        self._unfinished -= 1
        if was_at_limit and not self._is_at_limit():
            for host in self._hosts.values():
                self._add_lane(host)

    def _send_batch_if_due(self) -> None:
        """Large batches are cheaper to read, but a short frontier needs the links now."""
        is_starved = not self._lanes or self._frontier.waiting - self._unfinished < _SHORT_FRONTIER
        if self._batch_bytes >= BATCH_BYTES or (is_starved and not self._batches_out):
            self._send_batch()

    def _send_batch(self) -> None:
        if self._batch:
            self._batches_out += 1
            self._spawn(self._read(self._batch, self._batch_bytes))
            self._batch, self._batch_bytes = [], 0

    async def _read(self, batch: list[tuple[Visit, Response]], size: int) -> None:
        await self._visitor.read(batch)
        for visit, _ in batch:
            self._finish(visit, State.FOUND)
        self._batches_out -= 1
        self._backlog.remove(size)
        self._send_batch_if_due()


def _resolved(base: str, texts: Iterable[str]) -> list[str]:
    return [url for text in texts if (url := resolve_location(base, text)) and is_web(url)]
