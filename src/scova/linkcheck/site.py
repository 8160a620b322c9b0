"""What do a site's pages, and the URLs that they refer to, answer over HTTP?"""

import sqlite3
from contextlib import closing

from scova.columns.spans import group
from scova.errors import SourceError
from scova.indexing.fetched import Fetched
from scova.linkcheck.lines import STYLE_SHEET
from scova.linkcheck.tally import ReferrerTally
from scova.linkcheck.verdicts import Broken, External, Moved, Present, Unchecked, Verdict, verdict_of
from scova.pages.documents.kinds import Kind, kind_of
from scova.sources.outcomes import Reason, RenderedPage, Response, Skipped, refusal
from scova.sources.policy.error_pages import ErrorPages
from scova.sources.scope import Scope
from scova.sources.settings.source import Source
from scova.sources.web.http.fetcher import Fetcher, is_web, not_web
from scova.sources.web.landing import land
from scova.sources.web.rendering.pages import ShownPages
from scova.sources.web.rendering.shells import is_shell
from scova.sources.web.walking.visitor import Visitor
from scova.sources.web.walking.walk import Walk
from scova.store.web.frontier import Frontier, Visit

_ERROR_PAGE = Broken("not found (HTTP 200, but the site's page for missing addresses)")


class Site(Visitor):
    """`crawl` walks what is in scope. `test` asks for one further URL, and follows none of its links."""

    def __init__(self, source: Source, fetcher: Fetcher, tally: ReferrerTally, *, external: bool) -> None:
        self._source, self._fetcher, self._tally, self._external = source, fetcher, tally, external
        self._scope: Scope | None = None
        self._error_pages: ErrorPages | None = None

    async def crawl(self) -> None:
        first, _ = await land(self._source, self._fetcher, self.wants_body)
        if kind_of(first.media_type) is not Kind.PAGE:
            raise SourceError(f"{first.url} is {first.media_type}, not a page with links; start from an HTML page")
        self._scope = Scope(self._source, first.url)
        self._error_pages = ErrorPages(self._fetcher, self._scope)
        async with ShownPages(self._source, self._fetcher, self.wants_body, self._scope.top) as pages:
            with closing(sqlite3.connect("")) as db:
                self._walk = Walk(self._source, pages, self._scope, Frontier(db), self, sitemaps=True)
                self._walk.begin(first.url, first)
                await self._walk.run()
                self._fetcher.client.raise_if_refused()
                self._walk.give_up_the_rest()
        for url in pages.unrendered.urls:
            self._tally.verdicts[url] = Unchecked(f"its links are made by JavaScript; {pages.unrendered.advice}")
            self._tally.mention(url)

    async def test(self, url: str, wants_anchors: bool) -> Verdict:
        url = self._fetcher.spell(url)
        if known := self._tally.verdicts.get(url):
            return known
        if not self._external and not (self._scope and self._scope.covers_host(url)):
            return External()
        if skipped := self._fetcher.host_scopes.judge(url, beside=url):
            return verdict_of(skipped)
        wants_page = wants_anchors or bool(self._error_pages and self._error_pages.are_sent_by(url))
        answer = await self._fetcher.get(url, lambda _, media_type: wants_page and kind_of(media_type) is Kind.PAGE)
        if isinstance(answer, Skipped):
            return verdict_of(answer)
        if answer.location:
            moved = Moved(answer.location, is_permanent=not answer.is_temporary)
            return moved if is_web(answer.location) else verdict_of(not_web(answer.location))
        if not answer.is_success:
            return verdict_of(refusal(answer.status))
        if answer.body and is_shell(answer.body, answer.charset):
            return Present()  # Only a browser could tell its anchors, or whether its app knows this address.
        if self._is_error_page(url, answer):
            return _ERROR_PAGE
        if answer.body is not None and wants_anchors:
            backlog = self._fetcher.client.backlog
            backlog.add(len(answer.body))
            await self._tally.read([_fetched(url, answer)], with_links=False)
            backlog.remove(len(answer.body))
        return self._tally.verdicts.get(url, Present())

    async def prepare(self, origin: str) -> None:
        assert self._error_pages
        await self._error_pages.probe(origin)

    def _is_error_page(self, url: str, answer: Response) -> bool:
        return bool(self._error_pages and answer.body and self._error_pages.matches(url, answer.body))

    def wants_body(self, url: str, media_type: str) -> bool:
        return media_type == STYLE_SHEET or kind_of(media_type) is Kind.PAGE

    async def read(self, batch: list[tuple[Visit, Response]]) -> None:
        visits = {visit.url: visit for visit, _ in batch}
        sent, rendered = list[Fetched](), list[Fetched]()
        for visit, response in batch:
            if self._is_error_page(visit.url, response):
                self._record(visit, _ERROR_PAGE)
            else:
                (rendered if isinstance(response, RenderedPage) else sent).append(_fetched(visit.url, response))
                if unsafe_links := self._fetcher.client.unsafe_links:
                    unsafe_links.note(response)
        for found in await self._tally.read(sent) + await self._tally.read(rendered, is_rendered=True):
            rows, offsets = group(found.page, len(found.pages))
            for url, start, end in zip(found.pages, offsets, offsets[1:], strict=False):
                targets = map(found.targets.__getitem__, dict.fromkeys(found.target[rows[start:end]].tolist()))
                self._walk.links.follow(visits[url], list(filter(is_web, targets)))

    def found(self, visit: Visit, response: Response) -> None:
        self._tally.verdicts[visit.url] = Present()

    def redirected(self, visit: Visit, target: str) -> None:
        self._record(visit, Moved(target, is_permanent=True))

    def redirected_for_now(self, visit: Visit, target: str) -> None:
        self._record(visit, Moved(target, is_permanent=False))

    def failed(self, visit: Visit, skipped: Skipped) -> None:
        self._record(visit, verdict_of(skipped))

    def _record(self, visit: Visit, verdict: Verdict) -> None:
        self._tally.verdicts[visit.url] = verdict
        is_from_sitemap = visit.referrer and not visit.depth and not visit.redirects
        if is_from_sitemap:
            self._tally.mention(visit.url, visit.referrer)

    def refused(self, url: str, skipped: Skipped, referrer: str) -> None:
        """What is only out of scope is left for `test`."""
        if skipped.reason in (Reason.PAGE_LIMIT, Reason.ENDLESS):
            self._tally.verdicts.setdefault(url, verdict_of(skipped))
            self._tally.mention(url)  # perhaps only a sitemap names it


def _fetched(url: str, response: Response) -> Fetched:
    return Fetched(url, response.body or b"", response.media_type, response.charset)
