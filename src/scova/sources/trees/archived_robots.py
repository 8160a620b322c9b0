"""What do the robots.txt files that an archive recorded ban?"""

from typing import NamedTuple

from scova.sources.outcomes import MAX_REDIRECTS, Skipped
from scova.sources.urls import origin_of
from scova.sources.web.http.robots import Robots, stored_robots


class _Capture(NamedTuple):
    date: str
    robots: Robots
    location: str | None


class ArchivedRobots:
    """Each origin's newest capture counts, unless it is a passing failure. An origin with none bans nothing."""

    def __init__(self, token: str) -> None:
        self._token = token
        self._newest: dict[str, _Capture] = {}

    def add(self, url: str, date: str, status: int, body: bytes | None, location: str | None) -> None:
        robots = stored_robots(status, body, self._token)
        if not robots.failure and (url not in self._newest or date >= self._newest[url].date):
            self._newest[url] = _Capture(date, robots, location)

    def refusal(self, url: str) -> Skipped | None:
        capture = self._newest.get(origin_of(url) + "/robots.txt")
        for _ in range(MAX_REDIRECTS):
            if not (capture and capture.location):
                break
            capture = self._newest.get(capture.location)
        return capture.robots.refusal(url) if capture else None
