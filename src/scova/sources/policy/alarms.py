"""Which large changes of a source wait to be accepted, and what is its owner told meanwhile?"""

import time
from dataclasses import astuple

from scova.sources.policy import decisions
from scova.sources.settings.source import Source
from scova.store.catalogs.catalog import Catalog

FORCE = 'crawl with --force ("Accept the change" in the console)'

_CLOSED = "closed"
_OR_WAIT = "or wait until it has lasted three crawls and a week"


class Alarms:
    """A collector reports what it sees in every crawl that sees it. While an alarm stands, the source is failing.

    A `cause` is a clause with its numbers, such as "200 files under /pub/ are gone".
    """

    def __init__(self, source: Source, catalog: Catalog, notes: list[str]) -> None:
        self._source, self._catalog, self._notes = source, catalog, notes
        # By key: the message, and then the fields of its streak.
        self._earlier: dict[str, list[str | float]] = catalog.get("alarms", {})
        self._raised: dict[str, list[str | float]] = {}
        self._accepted: set[str] = set()

    def outage(self, key: str, cause: str, advice: str = "check the source") -> bool:
        """Must the old copy be kept? False once the change is accepted. `key` tells it from others, as a path does."""
        message = f"{cause}. This looks like an outage, so the old copy stays searchable; {advice}. "
        return self._stands(f"outage {key}", cause, f"{message}If the change is real, {FORCE}, {_OR_WAIT}")

    def closed(self, count: int, before: int, cause: str) -> bool:
        """Must what is withheld stay stored? False if it is little, or accepted: then delete it.

        `count` includes what earlier crawls withheld and is still closed, and so does `before`.
        """
        if not decisions.is_much_closed(count, before):
            if count:
                self._notes.append(f"{cause}, so visitors no longer find {'it' if count == 1 else 'them'}")
            return False
        message = f"{cause}. Visitors no longer find them, but they stay stored and come back once they are open. "
        return self._stands(_CLOSED, cause, f"{message}If they are closed for good, {FORCE}, {_OR_WAIT}")

    def forget_earlier(self) -> None:
        """For a crawl that ends in an error with nothing left to keep."""
        self._accepted.update(self._earlier)

    def finish(self, *, is_whole: bool) -> list[str]:
        """Store the alarms that stand, and give their messages. Only a whole crawl can tell that one is over."""
        standing = self._raised if is_whole else self._earlier | self._raised
        standing = {key: alarm for key, alarm in standing.items() if key not in self._accepted}
        if standing != self._earlier:
            self._catalog.set("alarms", standing)
        return [f"{self._source.location}: {message}" for message, *_ in standing.values()]

    def _stands(self, key: str, cause: str, message: str) -> bool:
        earlier = self._earlier.get(key)
        streak = decisions.Streak(int(earlier[1]), float(earlier[2]), float(earlier[3])) if earlier else None
        # A refresh of a few URLs is not one of the three crawls.
        if not (streak and self._source.only):
            streak = decisions.seen_again(streak, time.time())
        if not decisions.is_accepted(streak, force=self._source.force):
            self._raised[key] = [message, *astuple(streak)]
            return True
        if not (self._source.force or key in self._accepted):
            self._notes.append(f"{cause}; this has lasted three crawls and a week, so it is now accepted")
        self._accepted.add(key)
        return False
