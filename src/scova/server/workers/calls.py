"""What does the server send to a worker process, and what comes back?

A function is named as `module:function`, so that the server starts without importing the search.
"""

import time
from pathlib import Path
from typing import Any, Literal, NamedTuple

from scova.access.asker import Asker
from scova.errors import ScovaError
from scova.processes.by_name import function_named

# What a page offers: nothing where there is no sign-in, and only the name where there is no way to sign out.
SignInControl = Literal["", "sign in", "sign in again", "sign out", "name"]


class ForbiddenError(ScovaError):
    """The page that sent the request may not read the answer."""


class NotFoundError(ScovaError):
    """There is no such thing, or none that this visitor may see."""


class UnavailableError(ScovaError):
    """The server cannot answer this now."""


class VisitorRequest(NamedTuple):
    """A request, as a worker process gets it."""

    folder: str
    parameters: dict[str, str]
    base_url: str = ""
    foreign_origin: str | None = None  # set when another site's page asks, and the admin has not listed that site
    asker: Asker | None = None  # None for an anonymous visitor, which costs least to send
    control: SignInControl = ""
    language: str = "en"
    site_name: str = ""
    is_crawling: bool = False
    wished_language: str = ""  # its pages come first, whether or not the server speaks it
    widget_origin: str | None = (
        None  # set when a widget asks from the server's own origin, which may be a crawled site's
    )


class Answer(NamedTuple):
    """`total` and what follows it are set when a search was run, for the statistics."""

    body: bytes
    media_type: str = "application/json"
    status: int = 200
    total: int | None = None
    relaxed: bool = False
    corrected: str | None = None


class Original(NamedTuple):
    """A document to send from disk piece by piece, since many visitors may be fetching large ones."""

    path: Path
    media_type: str


def call_before(deadline: float, function: str, argument: object) -> list[Any]:
    """The result in a list, which is empty if it was too late to begin. All processes share the monotonic clock."""
    return [function_named(function)(argument)] if time.monotonic() < deadline else []
