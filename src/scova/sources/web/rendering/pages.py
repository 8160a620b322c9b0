"""What does a visitor see at this URL: what the server sends, or what scripts make of it?

This is all of rendering that the crawl of a static site loads.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from scova.pages.documents.kinds import HTML, XHTML
from scova.sources.outcomes import Response, Skipped
from scova.sources.settings.source import Source
from scova.sources.web.http.client import WantsBody
from scova.sources.web.http.fetcher import Fetcher
from scova.sources.web.rendering.shells import is_shell
from scova.store.web.renderings import Renderings

if TYPE_CHECKING:
    from scova.sources.web.rendering.browser.orders import Renders
    from scova.sources.web.rendering.renderer import Renderer


@dataclass(frozen=True)
class Memory:
    """What earlier crawls rendered. `holds` says whether the page at a URL is still stored with this digest."""

    renderings: Renderings
    holds: Callable[[str, bytes], bool]


@dataclass
class Unrendered:
    """The shells that were passed on as they are, for want of a browser, and what to do about that."""

    urls: list[str] = field(default_factory=list)
    advice: str = ""


class ShownPages:
    """A fetcher of pages that renders those that need it. Use it as an async context manager.

    Set `folder` to the site's own, and `memory` to spare what has not changed. A page that is rendered comes as a
    `RenderedPage`, as a 304 if nothing that it loaded has changed, or as a 302 if its script leads elsewhere.
    """

    def __init__(self, source: Source, fetcher: Fetcher, wants_body: WantsBody, folder: str = "") -> None:
        self.source, self.fetcher, self.wants_body, self.folder = source, fetcher, wants_body, folder
        self.memory: Memory | None = None
        self.open_browser: Callable[[], Renders] | None = None  # in place of this machine's
        self.unrendered = Unrendered()
        self._renderer: Renderer | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        if self._renderer:
            await self._renderer.close()

    async def get(self, url: str, conditions: Mapping[str, str], at_hand: Response | None = None) -> Response | Skipped:
        """`url` may have a hash route. `at_hand` is the server's answer, if it was fetched already."""
        old = self.memory.renderings.get(url) if self.memory else None
        if not old and "#" not in url:
            answer = at_hand or await self.fetcher.get(url, self.wants_body, conditions)
            if isinstance(answer, Skipped) or not self.needs_browser(answer):
                return answer
            at_hand = answer
        if not self._renderer:
            from scova.sources.web.rendering.renderer import Renderer

            self._renderer = Renderer(self)
        return await self._renderer.get(url, old, at_hand)

    def needs_browser(self, answer: Response) -> bool:
        return needs_browser(self.source, answer)


def needs_browser(source: Source, answer: Response) -> bool:
    if not answer.body or answer.media_type not in (HTML, XHTML) or source.render == "never":
        return False
    return source.render == "always" or is_shell(answer.body, source.encoding or answer.charset)
