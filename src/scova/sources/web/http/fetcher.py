"""What does this URL answer, if robots.txt lets us ask?"""

import asyncio
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Self

from scova.pages.directives import robot_name_of
from scova.sources.outcomes import MAX_REDIRECTS, TOO_MANY_REDIRECTS, Reason, Response, Skipped
from scova.sources.scope import HostScopes
from scova.sources.settings.source import Source
from scova.sources.urls import Speller, origin_of, without_login
from scova.sources.web.http.client import Client, WantsBody, any_body
from scova.sources.web.http.network import Network
from scova.sources.web.http.robots import MAX_ROBOTS_BYTES, Robots, robots_policy

_ROBOTS_LIFE_SECONDS = 24 * 3600
_MAX_HOPS_FOR_A_COOKIE = 5
_MAX_DEAD_ENDS = 10_000
_QUERY_VALUE = re.compile(r"=[^&]*")
_PAGE_ENDING = re.compile(r"(?:/index)?\.html?$|/$")


class Fetcher:
    """A Client that obeys robots.txt. Use it as an async context manager.

    With `may_leave_host`, it fetches a cookie from a host that is no part of the source, if a page redirects there.
    A password that the site refuses is noted in `index`. With a login, any request may raise LoginError.
    A `client` takes the place of the one that `client_for` would make.
    """

    def __init__(
        self,
        source: Source,
        network: Network | None = None,
        *,
        may_leave_host: bool = False,
        index: Path | None = None,
        client: Client | None = None,
    ) -> None:
        self.host_scopes, self._may_leave_host = HostScopes(source), may_leave_host
        self._dead_ends: set[str] = set()  # targets that redirected no further, without their queries' values
        self.client = client or client_for(source, network, index)
        self.spell = Speller(source.ignore_parameters)
        self.token = robot_name_of(source.user_agent)
        self._robots: dict[str, tuple[float, asyncio.Task[Robots]]] = {}

    async def __aenter__(self) -> Self:
        await self.client.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        tasks = [task for _, task in self._robots.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.client.__aexit__()

    async def robots(self, origin: str) -> Robots:
        expires, task = self._robots.get(origin, (0, None))
        if task is None or expires < monotonic():
            task = asyncio.create_task(self._read_robots(origin))
            self._robots[origin] = monotonic() + _ROBOTS_LIFE_SECONDS, task
        return task.result() if task.done() else await asyncio.shield(task)

    async def get(
        self, url: str, wants_body: WantsBody = any_body, headers: Mapping[str, str] | None = None
    ) -> Response | Skipped:
        """A redirect comes back with its `location`, unless it only led to a cookie that the page needs."""
        cookies = self.client.cookies_for(url)
        answer = await self.get_hop(url, wants_body, headers)
        if isinstance(answer, Skipped) or not answer.location or not answer.is_temporary:
            return answer
        await self._look_for_cookie(url, answer.location)
        return answer if self.client.cookies_for(url) == cookies else await self.get_hop(url, wants_body, headers)

    async def get_hop(
        self, url: str, wants_body: WantsBody = any_body, headers: Mapping[str, str] | None = None
    ) -> Response | Skipped:
        """For a caller that follows redirects itself. One to the same page, as for a session's id, is followed here."""
        asked = url
        for _ in range(MAX_REDIRECTS):
            if refusal := (await self.robots(origin_of(asked))).refusal(asked):
                return refusal
            answer = await self.client.get(asked, wants_body, {} if headers is None else headers)
            if isinstance(answer, Skipped):
                return answer
            if not answer.location or self.spell(answer.location) != self.spell(url):
                return answer if asked is url else replace(answer, url=url)
            asked = _fetchable(answer.location)
        return TOO_MANY_REDIRECTS

    async def follow(
        self,
        url: str,
        wants_body: WantsBody = any_body,
        judge: Callable[[str], Skipped | None] = lambda url: None,
    ) -> Response | Skipped:
        """The end of a chain of redirects, with `judge` and robots.txt asked at each hop."""
        for _ in range(MAX_REDIRECTS + 1):
            answer = judge(url) or await self.get_hop(url, wants_body)
            if isinstance(answer, Skipped) or not answer.location:
                return answer
            if not is_web(url := _fetchable(answer.location)):
                return not_web(url)
        return TOO_MANY_REDIRECTS

    async def _look_for_cookie(self, url: str, location: str) -> None:
        """Follow the redirects from `url` until they come back or end, for the cookies that they set."""
        # Static hosts send /fees.html to /fees for the time being, and hand out nothing there.
        seen = {_PAGE_ENDING.sub("", self.spell(url))}
        for _ in range(_MAX_HOPS_FOR_A_COOKIE):
            target = _fetchable(location)
            place, pattern = _PAGE_ENDING.sub("", self.spell(target)), _QUERY_VALUE.sub("", target)
            if not is_web(target) or place in seen or pattern in self._dead_ends:
                return
            if self.host_scopes.judge(target, beside=target if self._may_leave_host else url):
                return
            seen.add(place)
            hop = await self.get_hop(target, _no_body)
            if isinstance(hop, Skipped) or not hop.location:
                if len(self._dead_ends) < _MAX_DEAD_ENDS:
                    self._dead_ends.add(pattern)
                return
            location = hop.location

    async def _read_robots(self, origin: str) -> Robots:
        url, answer = origin + "/robots.txt", TOO_MANY_REDIRECTS
        for _ in range(MAX_REDIRECTS + 1):
            hop = await self.client.get(url, cut_at_bytes=MAX_ROBOTS_BYTES)
            if isinstance(hop, Skipped) or not hop.location or not is_web(hop.location):
                return self._obeyed(origin, hop)
            url = _fetchable(hop.location)
        return self._obeyed(origin, answer)

    def _obeyed(self, origin: str, answer: Response | Skipped) -> Robots:
        robots, pace = robots_policy(answer, self.token), self.client.pace(origin)
        pace.gap_seconds = max(pace.gap_seconds, robots.delay_seconds)
        return robots


def client_for(source: Source, network: Network | None, index: Path | None) -> Client:
    if not source.has_login:
        return Client(source, network)
    from scova.sources.web.logins.client import SignedInClient

    return SignedInClient(source, network, index)


def _no_body(url: str, media_type: str) -> bool:
    return False


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def not_web(url: str) -> Skipped:
    return Skipped(Reason.BAD_REDIRECT, f"redirects to a {url.partition(':')[0]}: address")


def _fetchable(url: str) -> str:
    return without_login(url.partition("#")[0])
