"""How is a web source brought up to date: anew, from where a kill left it, or for a few URLs only?"""

import time
from dataclasses import asdict, dataclass, field, replace

from scova.crawl.job import Job
from scova.crawl.reading import digest
from scova.crawl.web.error_pages import asks_for_password
from scova.crawl.web.fetcher import Fetcher
from scova.crawl.web.files import describe_files
from scova.crawl.web.keeper import Keeper, wants_body, why_no_hit
from scova.crawl.web.landing import land, unreadable, withheld_login
from scova.crawl.web.network import Network
from scova.crawl.web.outcomes import FAILURES, Reason, Response, Skipped
from scova.crawl.web.scope import Scope
from scova.crawl.web.settle import finish_fetching, settle
from scova.crawl.web.urls import origin_of
from scova.crawl.web.validators import request_conditions
from scova.crawl.web.walk import Walk
from scova.errors import SourceError
from scova.store.frontier import Frontier, Visit
from scova.store.known_urls import Known, KnownUrls, Role

MAX_RESUME_AGE_SECONDS = 7 * 24 * 3600

_WARNINGS = {
    (Reason.TOO_LARGE,): "over the size limit; raise max_body_bytes to include them",
    (Reason.ENDLESS,): "cut from a calendar or another endless series; exclude it, or raise max_variants",
    (Reason.PAGE_LIMIT,): "left at the page limit; raise max_pages to include them",
    (Reason.ROBOTS_UNAVAILABLE,): "not fetched, since their host's robots.txt could not be read; old copies are kept",
    FAILURES: "not fetched because of errors or timeouts; old copies are kept, and `scova log` lists them",
}


@dataclass
class _State:
    """What a source remembers between passes."""

    landing: str = ""
    passed: list[str] = field(default_factory=list)  # the redirects on the way there
    began: float = 0  # 0 once the pass has ended
    reach: str = ""  # a digest of the settings that the pass began with
    scope: str = ""  # likewise, of those that the last whole pass ended with
    pages_before: int = 0
    sitemaps: list[str] = field(default_factory=list)
    had_login: bool = False
    encoding: str | None = None


async def collect(job: Job, network: Network | None = None) -> None:
    state, known = _State(**job.catalog.get("web", {})), KnownUrls(job.catalog.db)
    async with Fetcher(job.source, network) as fetcher:
        if state.had_login and not job.source.private:
            # What was read with a login must not linger in a source that is now public. Until it can be read without
            # one, it stays whole, and private.
            if job.source.only:
                raise SourceError(f"{job.source.location} was read with a login; crawl it whole to make it public")
            await _land(job, fetcher, known, state)
            known.forget_all()
            state = _State()
        state.had_login |= job.source.has_login
        if state.encoding != job.source.encoding:
            known.refetch_all()
            state.encoding = job.source.encoding
        if job.source.force:
            known.forget_ignored(Reason.UNREADABLE)
        await (_refresh_named if job.source.only else _whole_pass)(job, fetcher, known, state)


async def _whole_pass(job: Job, fetcher: Fetcher, known: KnownUrls, state: _State) -> None:
    source, frontier = job.source, Frontier(job.catalog.db)
    scope = _fingerprint(source.include, source.exclude, source.hosts, source.depth, source.ignore_parameters)
    reach = _fingerprint(scope, source.max_pages, source.max_variants, source.has_login, source.user_agent)
    is_resumed = state.reach == reach and time.time() - state.began < MAX_RESUME_AGE_SECONDS
    was_interrupted, first = bool(state.began), None
    if not is_resumed:
        first, state.passed = await _land(job, fetcher, known, state)
        state.landing, state.began, state.reach = first.url, time.time(), reach
        state.pages_before = known.count_searchable()
    elif failure := (await fetcher.robots(origin_of(state.landing))).failure:
        raise unreadable(source, state.landing, failure)

    keeper, walk = _walk(job, fetcher, known, frontier, state.landing)
    if first:
        frontier.clear()
        keeper.doubts.clear()
        job.catalog.clear_log()
        walk.begin(first.url, first)
    else:
        walk.resume()
    job.catalog.set("web", asdict(state))
    await finish_fetching(keeper, walk)
    walk.give_up_the_rest()
    is_cut = source.max_pages and Reason.PAGE_LIMIT in job.catalog.log_counts()  # perhaps before a kill

    # Pages that only a sitemap lists would look unlinked while that sitemap is down.
    missed = [url for url in state.sitemaps if url.startswith(tuple(walk.sitemaps.failed)) and not source.force]
    if missed:
        job.notes.append(
            f"the sitemap {missed[0]} could not be read, so no page was removed as unlinked; "
            "if it is gone for good, crawl with --force"
        )
    is_rescoped = state.scope not in ("", scope)
    await settle(
        keeper, walk, pages_before=state.pages_before, is_complete=not (is_cut or missed), is_rescoped=is_rescoped
    )
    await describe_files(job, known, fetcher.spell, links_changed=keeper.has_changes or was_interrupted)
    _remember_the_way_in(keeper, state)
    frontier.clear()
    state.began, state.scope, state.sitemaps = 0, scope, sorted({*walk.sitemaps.read, *missed})
    job.catalog.set("web", asdict(state))
    _warn(job, known)


async def _refresh_named(job: Job, fetcher: Fetcher, known: KnownUrls, state: _State) -> None:
    if not state.landing:
        raise SourceError(f"{job.source.location} has not been crawled yet; crawl it whole first")
    keeper, walk = _walk(job, fetcher, known, Frontier(job.catalog.db, temporary=True), state.landing)
    keeper.frontier.clear()
    urls = list(dict.fromkeys(map(fetcher.spell, job.source.only)))
    for url in urls:
        if (skipped := keeper.scope.judge(url)) and url not in state.passed:
            raise SourceError(f"{url} is no part of {job.source.location}: {skipped.detail}")
    for url in urls:
        job.catalog.unlog(url)
        walk.links.add(Visit(url))
    job.catalog.set("web", asdict(state))
    await finish_fetching(keeper, walk)
    await settle(keeper, walk, pages_before=0, is_complete=False, is_rescoped=False)
    await describe_files(job, known, fetcher.spell, links_changed=False)
    for url in urls:
        if (entry := job.catalog.logged(url)) and entry.reason != Reason.REDIRECT:
            job.notes.append(f"{url}: {entry.detail}")


def _walk(job: Job, fetcher: Fetcher, known: KnownUrls, frontier: Frontier, landing: str) -> tuple[Keeper, Walk]:
    source, scope = job.source, Scope(job.source, landing)
    keeper = Keeper(job, fetcher, scope, frontier, known)
    walk = Walk(
        replace(source, max_pages=None) if source.only else source,
        fetcher,
        scope,
        frontier,
        keeper,
        sitemaps=not source.only,
    )
    keeper.links = walk.links
    return keeper, walk


async def _land(job: Job, fetcher: Fetcher, known: KnownUrls, state: _State) -> tuple[Response, list[str]]:
    first, passed = await land(job.source, fetcher, wants_body, lambda url: request_conditions(known.get(url)))
    if passed and first.url != state.landing and asks_for_password(first.body or b""):
        if state.landing and not job.source.force:
            raise unreadable(job.source, first.url, Skipped(Reason.LOGIN_PAGE, "it has turned into a login page"))
        job.notes.append(f"the start URL leads to {first.url}, which asks for a password; give a login with --cookie")
    elif note := withheld_login(job.source, first.url):
        job.notes.append(note)
    return first, passed


def _remember_the_way_in(keeper: Keeper, state: _State) -> None:
    for url in state.passed:
        if not keeper.known.get(url):
            keeper.known.put(alias := Known(url, Role.REDIRECT, same_as=state.landing))
            keeper.refused(url, why_no_hit(alias), "")


def _warn(job: Job, known: KnownUrls) -> None:
    counts = job.catalog.log_counts()
    job.progress.skipped = sum(counts.values())
    for reasons, warning in _WARNINGS.items():
        if count := sum(counts.get(reason, 0) for reason in reasons):
            job.notes.append(f"{count:,} {'URL was' if count == 1 else 'URLs were'} {warning}")
    if not known.count_searchable():
        job.notes.append("no page could be indexed; `scova log` says why")


def _fingerprint(*settings: object) -> str:
    return digest(repr(settings).encode()).hex()
