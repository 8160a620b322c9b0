"""What becomes of each answer: a page, a file, an alias, or a line in the log?

Nothing stored is removed or made unrecognisable here. That is only noted as a change, and `settle` judges the changes
together, since one page that vanishes is news and all of them vanishing is an accident.
"""

import pickle
import time
from collections.abc import Mapping
from dataclasses import replace

from scova.indexing.fetched import Fetched, HeaderLinks, ReadPage, Unreadable
from scova.indexing.reading import digest
from scova.pages.documents.choice import ReadingChoice, why_name_only
from scova.pages.documents.kinds import CODE, Kind, file_name_of, kind_of
from scova.sources.given_dates import listed_time
from scova.sources.headers import header_links
from scova.sources.job import Job
from scova.sources.outcomes import OversizeFile, Reason, RenderedPage, Response, Skipped
from scova.sources.policy import decisions, hits
from scova.sources.policy.error_pages import INDEX_NAME, ErrorPages, asks_for_password
from scova.sources.policy.locks import is_lock
from scova.sources.policy.notices import Comparison, compare_all, is_worth_comparing, may_be_notice
from scova.sources.scope import MAX_URL_CHARS, Scope
from scova.sources.web.files import file_name, file_size
from scova.sources.web.http.fetcher import Fetcher, is_web
from scova.sources.web.http.robots import header_directives
from scova.sources.web.validators import (
    SpotChecks,
    conditions_with_digest,
    is_vouched_for,
    request_conditions,
    validators_of,
)
from scova.sources.web.walking.admission import Admission
from scova.sources.web.walking.visitor import Visitor
from scova.store.web.changes import Change, Changes
from scova.store.web.frontier import Frontier, Visit
from scova.store.web.known_urls import Known, KnownUrls, Todo, UrlRole

_MEANS_GONE = (Reason.NOT_FOUND, *decisions.CLOSED)
_IGNORED = {
    Reason.NOINDEX: "it asks not to be indexed",
    Reason.ERROR_PAGE: "it is what this site shows for a missing page",
    Reason.UNREADABLE: "it hung or killed its reader; it is read again when it changes, or with --force",
    Reason.LOGIN_PAGE: "it is a login page",
}


def wants_body(url: str, media_type: str) -> bool:
    return kind_of(media_type) is not Kind.UNREAD


def wants_chosen_body(choice: ReadingChoice, url: str, media_type: str) -> bool:
    if wants_body(url, media_type):
        return True
    # A download's own name, which the owner may have asked for, is held against the setting later.
    return choice.reads(media_type, file_name_of(url)) or (media_type == CODE and bool(choice.also_read))


class AnswerRecorder(Visitor):
    """The visitor that fills a catalog. Set `links` to the walk's before it runs."""

    links: Admission

    def __init__(self, job: Job, fetcher: Fetcher, scope: Scope, frontier: Frontier, known: KnownUrls) -> None:
        self.job, self.scope, self.frontier, self.known, self.fetcher = job, scope, frontier, known, fetcher
        self.changes = Changes(job.catalog.db, temporary=bool(job.source.only))
        # The new versions that wait to be judged. After a kill they are fetched again.
        job.catalog.db.execute("CREATE TEMP TABLE IF NOT EXISTS held (url TEXT PRIMARY KEY, pickled BLOB)")
        self.follows_links, self.trusts_sitemaps = not job.source.only, not job.source.force
        self.spot_checks = SpotChecks()
        self.has_changes = False
        self._started = time.time()
        self.is_settling = False  # the changes have been judged, so what comes now is taken as it is
        self._has_login_box = False  # beside the text of its pages, so that a form alone proves nothing
        self._error_pages = ErrorPages(fetcher, scope)
        self._old: dict[str, Known | None] = {}  # of the visits under way

    def holds(self, url: str, page_digest: bytes) -> bool:
        """Would a page with this digest be no news?"""
        old = self.known.get(url)
        return bool(old and old.digest == page_digest and old.todo != Todo.REFETCH and not self.is_settling)

    async def prepare(self, origin: str) -> None:
        await self._error_pages.probe(origin)

    def checkpoint(self) -> None:
        progress, frontier = self.job.progress, self.frontier
        progress.found, progress.done = frontier.total, frontier.total - frontier.waiting
        self.job.commit_if_due()

    def conditions(self, visit: Visit) -> Mapping[str, str] | None:
        self._old[visit.url] = old = self.known.get(visit.url)
        if self.is_settling:
            return {}
        is_spared = old and self.trusts_sitemaps and is_vouched_for(old, visit.lastmod, time.time())
        if old and is_spared:
            self.spot_checks.offer(old)
            return None
        return conditions_with_digest(old) if self.job.cluster else request_conditions(old)

    def refused(self, url: str, skipped: Skipped, referrer: str) -> None:
        self.job.catalog.log(url[: MAX_URL_CHARS + 1], skipped.reason, skipped.detail, referrer or None)
        self.job.progress.skipped += 1

    def failed(self, visit: Visit, skipped: Skipped) -> None:
        old = self._recall(visit)
        if isinstance(skipped, OversizeFile) and skipped.response and not _has_text(old):
            return self._name(visit, skipped.response, old, skipped)
        self.refused(visit.url, skipped, visit.referrer)
        if old and skipped.reason not in _MEANS_GONE:
            self._follow_stored(visit, old)
        elif old and old.is_stored and not self.is_settling:
            self.changes.add(Change(visit.url, skipped.reason))
        elif old:
            self.remove(visit.url)
        return None

    def redirected(self, visit: Visit, target: str, *, is_temporary: bool = False) -> None:
        known = Known(visit.url, UrlRole.REDIRECT, same_as=self.fetcher.spell.page(target))
        self._set_aside(visit, self._recall(visit), known, is_temporary=is_temporary)

    def redirected_for_now(self, visit: Visit, target: str) -> None:
        self.redirected(visit, target, is_temporary=True)

    def unchanged(self, visit: Visit, response: Response | None) -> None:
        if not (old := self._recall(visit)) or self.is_settling:
            return self.failed(visit, Skipped(Reason.HTTP_ERROR, "HTTP 304 to a request that had no condition"))
        if response and response.status == 304 and old.is_stored and "noindex" in self._directives(response):
            self._set_aside(visit, old, old._replace(role=UrlRole.IGNORED, title=Reason.NOINDEX))
            return self._follow_stored(visit, old)
        if old.role == UrlRole.WITHHELD:
            old = self._restore(old)
        if response and response.status == 304 and self._directives(response):
            self.known.set_todo(visit.url, Todo.REFETCH)
        elif response and response.status != 304:
            self.known.put(self._stamped(visit, response, old))
        elif response and (visit.lastmod or old.lastmod):
            self.known.set_checked(visit.url, visit.lastmod, int(time.time()))
        if old.role != UrlRole.PAGE:
            self.refused(visit.url, why_no_hit(old), visit.referrer)
        return self._follow_stored(visit, old)

    def found(self, visit: Visit, response: Response) -> None:
        why = Skipped(Reason.NAME_ONLY, why_name_only(file_name(response), response.media_type))
        self._name(visit, response, self._recall(visit), why)

    def _name(self, visit: Visit, response: Response, old: Known | None, why: Skipped) -> None:
        """Have a file found by its name. One that is damaged or too large is asked for whole each time."""
        known = Known(visit.url, UrlRole.FILE, title=file_name(response), size=file_size(response), todo=Todo.DESCRIBE)
        known = self._stamped(visit, response, known)
        if why.reason is not Reason.NAME_ONLY:
            known = known._replace(etag=None, last_modified=None, lastmod="")
        if "noindex" in known.directives:
            self._set_aside(visit, old, known._replace(role=UrlRole.IGNORED, title=Reason.NOINDEX, todo=None))
        else:
            self.refused(visit.url, why, visit.referrer)
            self.known.put(known._replace(digest=old.digest) if old and old.role == UrlRole.FILE else known)

    async def read(self, batch: list[tuple[Visit, Response]]) -> None:
        same: list[tuple[Visit, Response, Known | None]] = []
        changed: list[tuple[Visit, Response, Known | None]] = []
        for visit, response in batch:
            old = self._recall(visit)
            is_same = old is not None and not self.is_settling and self._is_same(old, response)
            (same if is_same else changed).append((visit, response, old))
        pages = await self.job.read([self._fetched(visit, response) for visit, response, _ in changed])
        comparisons = await self._compare([old for _, _, old in changed], pages)
        for visit, response, _ in same:
            self.unchanged(visit, response)
        for (visit, response, old), page in zip(changed, pages, strict=True):
            if not isinstance(page, Unreadable):
                self._take(visit, response, old, page, comparisons.get(visit.url))
            elif hits.is_found_by_name(response.media_type, page, has_old_text=_has_text(old)):
                self._name(visit, response, old, hits.why_unread(page))
            elif page.stopped_reader and not (old and old.is_stored):
                known = Known(visit.url, UrlRole.IGNORED, digest=digest(response.body or b""), title=Reason.UNREADABLE)
                self._set_aside(visit, old, self._stamped(visit, response, known))
            else:
                self.failed(visit, hits.why_unread(page))

    def keep(self, known: Known, page: ReadPage) -> None:
        self.job.keep(page)
        may_be_copy = known.same_as or self.known.has_page_with(known.digest or b"")
        self.known.put(known._replace(todo=Todo.COMPARE) if may_be_copy else known)
        self.known.compare_claimants(known.url)
        self.has_changes = True

    def keep_held(self, url: str) -> bool:
        """Keep the new version of a page that waited. Was it still at hand?"""
        row = self.job.catalog.db.execute("SELECT pickled FROM temp.held WHERE url = ?", (url,)).fetchone()
        if row:
            self.keep(*pickle.loads(row[0]))
        return row is not None

    def put_aside(self, known: Known, old_target: str | None = None) -> None:
        """Store a URL that is no hit, in place of whatever it was."""
        self.remove(known.url)
        self.known.put(known)
        if known.role == UrlRole.REDIRECT and known.same_as != old_target:
            self.known.compare_claimants(known.url)

    def remove(self, url: str) -> None:
        self.has_changes |= self.job.catalog.drop(url)
        self.job.withheld.discard(url)
        self.known.forget(url)

    def _recall(self, visit: Visit) -> Known | None:
        return self._old.pop(visit.url) if visit.url in self._old else self.known.get(visit.url)

    def _restore(self, old: Known) -> Known:
        is_restored = self.job.withheld.restore(old.url)
        known = old._replace(role=UrlRole.PAGE, todo=Todo.COMPARE if is_restored else Todo.REFETCH)
        self.known.put(known)
        self.has_changes = True
        return known

    async def _compare(self, olds: list[Known | None], pages: list[ReadPage | Unreadable]) -> dict[str, Comparison]:
        """For each page that may have been replaced, and not just edited."""
        pairs = [
            (stored, page.stored)
            for old, page in zip(olds, pages, strict=True)
            if old and old.is_stored and not self.is_settling and isinstance(page, ReadPage)
            if self._may_be_replaced(old, page) and (stored := self.job.stored_page(old.url))
        ]
        comparisons = await self.job.workers.run(compare_all, pairs) if pairs else []
        self._has_login_box |= any(it.has_login_form and not it.is_replaced for it in comparisons)
        return {new.url: comparison for (_, new), comparison in zip(pairs, comparisons, strict=True)}

    def _may_be_replaced(self, old: Known, page: ReadPage) -> bool:
        if not may_be_notice(page.stored):
            return False
        row = self.job.catalog.db.execute("SELECT bulk FROM pages WHERE url = ?", (old.url,)).fetchone()
        if old.role != UrlRole.PAGE or not row:
            return True
        return is_worth_comparing(page.stored, old.title, row[0], is_home=old.url == self.scope.landing)

    def _take(
        self, visit: Visit, response: Response, old: Known | None, page: ReadPage, comparison: Comparison | None
    ) -> None:
        url, body, spell = visit.url, response.body or b"", self.fetcher.spell
        # A document's own digest is of the text got from it, which two scans would share.
        own = page.digest if kind_of(response.media_type) is Kind.PAGE else digest(body)
        known = self._stamped(visit, response, Known(url, UrlRole.PAGE, digest=own, title=page.title, size=len(body)))
        was_login = old and old.role == UrlRole.IGNORED and old.title == Reason.LOGIN_PAGE and not self.job.source.force
        if (comparison and comparison.is_login and not self._has_login_box) or (was_login and asks_for_password(body)):
            return self._set_aside(visit, old, known._replace(role=UrlRole.IGNORED, title=Reason.LOGIN_PAGE))
        if self._error_pages.matches(url, body):
            # What a site shows at every address may also be its request to sign in, or its notice.
            is_login = (comparison and comparison.asks_to_sign_in) or is_lock(body)
            reason = Reason.LOGIN_PAGE if is_login else Reason.ERROR_PAGE
            self._set_aside(visit, old, known._replace(role=UrlRole.IGNORED, title=reason))
            if comparison and comparison.is_notice:
                self.changes.add(Change(url, Reason.ERROR_PAGE, is_notice=True))
            return None

        canonical = spell(page.canonical) if page.canonical and is_web(page.canonical) else None
        refresh = hits.refresh_target(page, spell)
        left_out = hits.why_left_out(page, refresh, header_says_noindex="noindex" in known.directives)
        may_follow = not page.nofollow and "nofollow" not in known.directives
        links, texts = _with_more(page, {canonical or url, refresh or url} - {url}) if may_follow else ("", "")
        if unsafe_links := self.fetcher.client.unsafe_links:
            unsafe_links.note(response)
            links, texts = unsafe_links.without_unsafe(links, texts)
        known = known._replace(links=self.known.pack_links(links, texts))
        if refresh and left_out and left_out.reason is Reason.REDIRECT:
            known = known._replace(role=UrlRole.REDIRECT, same_as=refresh)
            self.links.redirect(visit, refresh)
        self._follow(visit, links.split("\n") if links else [])

        if known.role == UrlRole.REDIRECT:
            return self._set_aside(visit, old, known)
        if (left_out or self.job.source.has_login) and url != self.scope.landing and is_lock(body):
            return self._set_aside(visit, old, known._replace(role=UrlRole.IGNORED, title=Reason.LOGIN_PAGE))
        if left_out:
            return self._set_aside(visit, old, known._replace(role=UrlRole.IGNORED, title=Reason.NOINDEX))
        claim = canonical or INDEX_NAME.sub("", url)
        known = known._replace(same_as=claim if claim != url else None)
        return self._hold(old, known, page, comparison) if old and comparison else self.keep(known, page)

    def _hold(self, old: Known, known: Known, page: ReadPage, comparison: Comparison) -> None:
        is_home = old.url == self.scope.landing
        is_dead_end = is_home and self._count_own_links(known) == 0 and self._count_own_links(old) > 1
        change = Change(
            old.url,
            is_replaced=comparison.is_replaced,
            is_notice=comparison.is_notice or (is_dead_end and comparison.is_replaced),
            may_be_login=comparison.asks_to_sign_in or comparison.has_login_form,
            old_text=comparison.old_text,
            text=comparison.text,
            title_and_words=comparison.title_and_words,
        )
        self.changes.add(change)
        pickled = pickle.dumps((known, page.unpacked()))
        self.job.catalog.db.execute("REPLACE INTO temp.held VALUES (?, ?)", (old.url, pickled))

    def _count_own_links(self, known: Known) -> int:
        links = self.known.unpack_links(known.links)[0]
        return sum(link != known.url and not self.scope.judge(link) for link in links)

    def _set_aside(self, visit: Visit, old: Known | None, known: Known, *, is_temporary: bool = False) -> None:
        """The URL answers, but is no hit."""
        skipped = why_no_hit(known)
        self.refused(visit.url, skipped, visit.referrer)
        if old and old.is_stored and not self.is_settling:
            target = known.same_as if known.role == UrlRole.REDIRECT else None
            self.changes.add(Change(visit.url, skipped.reason, target, is_temporary))
        else:
            self.put_aside(known, old.same_as if old and old.role == UrlRole.REDIRECT else None)

    def _follow_stored(self, visit: Visit, old: Known) -> None:
        if old.role == UrlRole.REDIRECT and old.same_as:
            self.links.redirect(visit, old.same_as)
        self._follow(visit, self.known.unpack_links(old.links)[0])

    def _follow(self, visit: Visit, links: list[str]) -> None:
        if self.follows_links:
            self.links.follow(visit, links)

    def _is_same(self, old: Known, response: Response) -> bool:
        if old.todo == Todo.REFETCH or old.directives != self._directives(response):
            return False
        if (links := _header_links(response)) and not {*links.urls} <= {
            old.url,
            *self.known.unpack_links(old.links)[0],
        }:
            return False
        return old.digest == digest(response.body or b"")

    def _fetched(self, visit: Visit, response: Response) -> Fetched:
        modified = listed_time(visit.lastmod, self._started) or response.modified
        nosnippet = "nosnippet" in self._directives(response)
        charset = self.job.source.encoding or response.charset
        return Fetched(
            response.url,
            response.body or b"",
            response.media_type,
            charset,
            modified,
            nosnippet,
            file_name=response.download_name,
            header_links=_header_links(response),
        )

    def _stamped(self, visit: Visit, response: Response, known: Known) -> Known:
        etag, last_modified = validators_of(response)
        return known._replace(
            etag=etag,
            last_modified=last_modified,
            lastmod=visit.lastmod,
            checked=int(time.time()),
            directives=self._directives(response),
        )

    def _directives(self, response: Response) -> str:
        values = response.headers.getall("X-Robots-Tag", None)
        return " ".join(sorted(header_directives(values, self.fetcher.token))) if values else ""


def why_no_hit(known: Known) -> Skipped:
    if known.role == UrlRole.IGNORED:
        return Skipped(Reason(known.title), _IGNORED[Reason(known.title)])
    if known.role == UrlRole.FILE:
        return Skipped(Reason.NAME_ONLY, why_name_only(known.title))
    if known.role == UrlRole.COPY:
        return Skipped(Reason.DUPLICATE, f"the same as {known.same_as}")
    return Skipped(Reason.REDIRECT, f"to {known.same_as}")


def _has_text(known: Known | None) -> bool:
    return known is not None and known.role == UrlRole.PAGE


def _header_links(response: Response) -> HeaderLinks | None:
    links = header_links(response.url, response.headers.getall("Link", ()), response.headers.get("Refresh"))
    if not isinstance(response, RenderedPage) or not response.routes:
        return links
    # The parse takes every fragment for a place in a page, so hash routes join the links here.
    links = links or HeaderLinks(None, None, [])
    return replace(links, pages=[*links.pages, *response.routes])


def _with_more(page: ReadPage, more: set[str]) -> tuple[str, str]:
    """A page's links and their texts, and further URLs that have no text."""
    if not more:
        return page.links, page.link_texts
    return "\n".join(filter(None, [page.links, *sorted(more)])), page.link_texts + "\n" * len(more)
