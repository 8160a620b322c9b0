"""What must a user of the walk do with the answers?"""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from scova.sources.outcomes import Response, Skipped
from scova.store.web.frontier import Visit


class Visitor(ABC):
    """Each visit ends in one call of `read`, `found`, `unchanged`, `redirected` or `failed`.

    A visit is marked finished as soon as that call returns, so whatever was written since its last await is stored
    together with that mark. The walk follows redirects; links are followed by calling `walk.links.follow`.
    """

    @abstractmethod
    async def read(self, batch: list[tuple[Visit, Response]]) -> None:
        """Successes with their bodies. Several batches may be out at once; fetching waits if too many are."""

    @abstractmethod
    def found(self, visit: Visit, response: Response) -> None:
        """A success whose body was not wanted."""

    @abstractmethod
    def redirected(self, visit: Visit, target: str) -> None:
        """`target` is as the server gave it, fragment included. A loop of redirects just ends, with no failure."""

    @abstractmethod
    def failed(self, visit: Visit, skipped: Skipped) -> None:
        """An error status, a network failure, or a ban by robots.txt."""

    @abstractmethod
    def refused(self, url: str, skipped: Skipped, referrer: str) -> None:
        """A URL that is never visited, being out of scope or past a bound. It may be reported more than once."""

    def redirected_for_now(self, visit: Visit, target: str) -> None:
        """In place of `redirected`, when the status is not that of a permanent move."""
        self.redirected(visit, target)

    def conditions(self, visit: Visit) -> Mapping[str, str] | None:
        """Headers for a conditional request, or None to take the URL as unchanged without asking."""
        return {}

    def unchanged(self, visit: Visit, response: Response | None) -> None:
        """A 304, or a visit that `conditions` spared."""
        return

    async def prepare(self, origin: str) -> None:
        """Awaited before an origin's first visit."""
        return

    def checkpoint(self) -> None:
        """Called a few times a second, between visits."""
        return
