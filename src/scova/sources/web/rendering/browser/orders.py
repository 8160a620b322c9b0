"""What is a browser asked to render, and what comes back? All of it can be pickled, and sent to another machine."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

Headers = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Resource:
    """An answer, as a page gets it. The body is not compressed."""

    status: int
    headers: Headers
    body: bytes


@dataclass(frozen=True)
class Order:
    """`url` may have a hash route. Pages of different owners never share a tab."""

    url: str
    document: Resource
    owner: str
    user_agent: str
    max_seconds: float
    seconds_per_request: float  # that it may take besides, where a host is asked slowly
    max_bytes: int


@dataclass(frozen=True)
class Wish:
    """A script, a style sheet or data that a page asks for. `headers` are those that its own code chose."""

    url: str
    method: str
    headers: Headers
    is_data: bool


@dataclass(frozen=True)
class Rendering:
    """`url` is where the page ended up. `routes` are its links that have a hash route.

    `scripts` are the URLs of its scripts and style sheets. For one that the tab already had, there was no wish.
    """

    url: str
    html: str = ""
    routes: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()


class RenderFailure(Exception):
    """Of one page. The text completes "the page ..."."""


class NoBrowser(Exception):
    """Nothing can be rendered. The text says what to do about it."""


# None refuses the wish.
Load = Callable[[Wish], Awaitable[Resource | None]]


class Renders(Protocol):
    """This machine's `Browser`, or those of a cluster."""

    async def render(self, order: Order, load: Load) -> Rendering: ...

    async def release(self) -> None: ...
