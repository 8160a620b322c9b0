"""How is a web source brought up to date: anew, from where a kill left it, or for a few URLs only?"""

import time
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from scova.errors import LoginError, SourceError
from scova.indexing.reading import digest
from scova.sources.job import Job
from scova.sources.outcomes import FAILURES, Reason, Skipped
from scova.sources.policy.alarms import FORCE
from scova.sources.policy.decisions import MIN_MUCH
from scova.sources.policy.error_pages import asks_for_password
from scova.sources.policy.locks import is_lock
from scova.sources.policy.notices import MAX_NOTICE_BYTES
from scova.sources.scope import Scope
from scova.sources.urls import origin_of
from scova.sources.web.answers import AnswerRecorder, wants_body, wants_chosen_body, why_no_hit
from scova.sources.web.closing import close_site
from scova.sources.web.detours import is_detour, why_closed
from scova.sources.web.files import describe_files
from scova.sources.web.http.fetcher import Fetcher
from scova.sources.web.http.network import Network
from scova.sources.web.landing import Landing, follow_start_url, unreadable, withheld_login
from scova.sources.web.locked import login_advice
from scova.sources.web.rendering.pages import Memory, ShownPages, Unrendered
from scova.sources.web.settle import Pass, finish_fetching, settle
from scova.sources.web.validators import request_conditions
from scova.sources.web.walking.walk import Walk
from scova.store.web.frontier import Frontier, Visit
from scova.store.web.known_urls import Known, KnownUrls, Todo, UrlRole
from scova.store.web.renderings import Renderings

MAX_RESUME_AGE_SECONDS = 7 * 24 * 3600

_MAX_NAMED_SKIPS = 10
_WARNINGS = {
    (Reason.TOO_LARGE,): "over the size limit; raise max_body_bytes to include them",
    (Reason.ENDLESS,): "cut from a calendar or another endless series; exclude it, or raise max_variants",
    (Reason.PAGE_LIMIT,): "left at the page limit; raise max_pages to include them",
    (Reason.ROBOTS_UNAVAILABLE,): "not fetched, since their host's robots.txt could not be read; old copies are kept",
    (Reason.NOT_RENDERED,): "not rendered; old copies are kept, and `scova log` says why",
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
    last_page_id: int | None = None  # when the pass began
    sitemaps: list[str] = field(default_factory=list)
    had_login: bool = False
    encoding: str | None = None
    render: str = "never"
    robot_name: str = ""  # that the pages were read under; empty if a release read them that followed fewer links


async def collect(job: Job, network: Network | None = None) -> None:
    state, known = _State(**job.catalog.get("web", {})), KnownUrls(job.catalog.db)
    client = job.cluster.web_client(job.source, job.index_folder) if job.cluster else None
    async with (
        Fetcher(job.source, network, index=job.index_folder, client=client) as fetcher,
        ShownPages(job.source, fetcher, partial(wants_chosen_body, job.choice)) as pages,
    ):
        pages.open_browser = job.cluster.browser if job.cluster else None
        if state.had_login and not job.source.private:
            # What was read with a login must not linger in a source that is now public. Until it can be read without
            # one, it stays whole, and private.
            if job.source.only:
                raise SourceError(f"{job.source.location} was read with a login; crawl it whole to make it public")
            landing = await follow_start_url(job.source, fetcher, wants_body)
            closed = why_closed(landing, state.landing, _stored_body(job, state.landing)) or landing.why_locked()
            if isinstance(refused := closed or landing.answer, Skipped):
                raise unreadable(job.source, landing.url, refused)
            known.forget_all()
            job.withheld.clear()
            Renderings(job.catalog.db).forget_all()
            state = _State()
        state.had_login |= job.source.has_login
        if state.encoding != job.source.encoding:
            known.refetch_all()
            state.encoding = job.source.encoding
        is_earlier_pass_unfinished = state.began and not state.robot_name
        if state.robot_name != job.robot_name and not (job.source.only or is_earlier_pass_unfinished):
            known.refetch_all(even_unread=True)
            state.robot_name = job.robot_name
        if state.render != job.source.render and not (job.source.only or is_earlier_pass_unfinished):
            known.refetch_all()
            known.forget_ignored(Reason.ERROR_PAGE)  # An app's one shell looks like that at every address.
            Renderings(job.catalog.db).forget_all()
            state.render = job.source.render
        for url in job.deadlines.take_passed(time.time()):
            known.set_todo(url, Todo.REFETCH)
        if job.source.force:
            known.forget_ignored(Reason.UNREADABLE)
        await (_refresh_named if job.source.only else _whole_pass)(job, pages, known, state)
        _ask_for_a_browser(job, pages.unrendered, known)


async def _whole_pass(job: Job, pages: ShownPages, known: KnownUrls, state: _State) -> None:
    source, fetcher, frontier = job.source, pages.fetcher, Frontier(job.catalog.db)
    scope = _fingerprint(source.include, source.exclude, source.hosts, source.depth, source.ignore_parameters)
    reach = _fingerprint(scope, source.max_pages, source.max_variants, source.has_login, source.user_agent)
    is_recent = 0 <= time.time() - state.began < MAX_RESUME_AGE_SECONDS
    is_resumed = state.reach == reach and is_recent
    was_interrupted, first, has_new_landing = bool(state.began), None, False
    if is_resumed:
        refused = (await fetcher.robots(origin_of(state.landing))).refusal(state.landing)
        if refused and refused.reason is not Reason.ROBOTS:
            raise unreadable(source, state.landing, refused)
        is_resumed = not refused
    if not is_resumed:
        landing = await _follow_start_url(job, fetcher, known)
        if _stops_at(job, known, state, landing):
            return None
        if isinstance(landing.answer, Skipped):
            raise unreadable(source, landing.url, landing.answer)
        first, has_new_landing = landing.answer, bool(landing.passed) and not known.get(landing.url)
        if landing.passed and landing.url != state.landing and asks_for_password(first.body or b""):
            if not state.landing:
                job.notes.append(
                    f"the start URL leads to {landing.url}, which asks for a password; {login_advice(source)}"
                )
        elif note := withheld_login(source, landing.url):
            job.notes.append(note)
        state.landing, state.passed, state.began, state.reach = landing.url, landing.passed, time.time(), reach
        state.pages_before, state.last_page_id = known.count_stored(), _last_page_id(job)

    recorder, walk = _walk(job, pages, known, frontier, state.landing)
    if first:
        frontier.clear()
        recorder.changes.clear()
        job.catalog.clear_log()
        walk.begin(first.url, first)
    else:
        walk.resume()
    job.catalog.set("web", asdict(state))
    await finish_fetching(recorder, walk)
    try:
        fetcher.client.raise_if_refused()
    except LoginError:
        state.began = 0  # The pages that were refused must not be judged when the login has been corrected.
        job.catalog.set("web", asdict(state))
        raise
    walk.give_up_the_rest()
    is_cut = source.max_pages and Reason.PAGE_LIMIT in job.catalog.log_counts()  # perhaps before a kill

    # Pages that only a sitemap lists would look unlinked while that sitemap is down.
    missed = [url for url in state.sitemaps if url.startswith(tuple(walk.sitemaps.failed)) and not source.force]
    if missed:
        job.notes.append(
            f"the sitemap {missed[0]} could not be read, so no page was removed as unlinked; "
            f"if it is gone for good, {FORCE}"
        )
    is_rescoped = state.scope not in ("", scope)
    is_complete = not (is_cut or missed)
    last_page_id = _last_page_id(job) if state.last_page_id is None else state.last_page_id
    this = Pass(state.began, state.pages_before, last_page_id, is_complete, bool(is_cut), is_rescoped, has_new_landing)
    if closed := await settle(recorder, walk, this):
        return _close(job, known, state, state.landing, closed)
    start = job.catalog.logged(state.landing)
    if start and start.reason == Reason.LOGIN_PAGE and not known.count_stored():  # as an app shows only when rendered
        return _close(job, known, state, state.landing, Skipped(Reason.LOGIN_PAGE, start.detail))
    await describe_files(job, known, fetcher.spell, links_changed=recorder.has_changes or was_interrupted)
    _remember_the_way_in(recorder, state)
    Renderings(job.catalog.db).forget_unmet(frontier.table)
    frontier.clear()
    state.began, state.scope, state.sitemaps = 0, scope, sorted({*walk.sitemaps.read, *missed})
    job.catalog.set("web", asdict(state))
    return _warn(job, known)


async def _refresh_named(job: Job, pages: ShownPages, known: KnownUrls, state: _State) -> None:
    fetcher = pages.fetcher
    if not state.landing:
        raise SourceError(f"{job.source.location} has not been crawled yet; crawl it whole first")
    recorder, walk = _walk(job, pages, known, Frontier(job.catalog.db, temporary=True), state.landing)
    recorder.frontier.clear()
    urls = list(dict.fromkeys(map(fetcher.spell.page, job.source.only)))
    for url in urls:
        if (skipped := recorder.scope.judge(url)) and url not in state.passed:
            raise SourceError(f"{url} is no part of {job.source.location}: {skipped.detail}")
    if not {state.landing, *state.passed}.isdisjoint(urls):
        landing = await _follow_start_url(job, fetcher, known)
        if _stops_at(job, known, state, landing):
            return None
    this = Pass(time.time(), known.count_stored(), _last_page_id(job))
    for url in urls:
        job.catalog.unlog(url)
        walk.links.add(Visit(url))
    job.catalog.set("web", asdict(state))
    await finish_fetching(recorder, walk)
    fetcher.client.raise_if_refused()
    if closed := await settle(recorder, walk, this):
        return _close(job, known, state, state.landing, closed)
    await describe_files(job, known, fetcher.spell, links_changed=False)
    skips = [entry for url in urls if (entry := job.catalog.logged(url)) and entry.reason != Reason.REDIRECT]
    job.notes.extend(f"{entry.url}: {entry.detail}" for entry in skips[:_MAX_NAMED_SKIPS])
    if len(skips) > _MAX_NAMED_SKIPS:
        job.notes.append(f"{len(skips):,} URLs in all were skipped; `scova log` lists them")
    return None


def _walk(
    job: Job, pages: ShownPages, known: KnownUrls, frontier: Frontier, landing: str
) -> tuple[AnswerRecorder, Walk]:
    source, scope = job.source, Scope(job.source, landing)
    recorder = AnswerRecorder(job, pages.fetcher, scope, frontier, known)
    pages.folder, pages.memory = scope.top, Memory(Renderings(job.catalog.db), recorder.holds)
    walk = Walk(
        replace(source, max_pages=None) if source.only else source,
        pages,
        scope,
        frontier,
        recorder,
        sitemaps=not source.only,
    )
    recorder.links = walk.links
    return recorder, walk


async def _follow_start_url(job: Job, fetcher: Fetcher, known: KnownUrls) -> Landing:
    wanted = partial(wants_chosen_body, job.choice)
    return await follow_start_url(job.source, fetcher, wanted, lambda url: request_conditions(known.get(url)))


def _stops_at(job: Job, known: KnownUrls, state: _State, landing: Landing) -> bool:
    """Is the site locked, or after earlier crawls closed or away for a while? Then an alarm or an error says so."""
    # A start page that looked so before, and led to many pages all the same, is no lock.
    if (locked := landing.why_locked()) and not (
        known.count_stored() >= MIN_MUCH and is_lock(_stored_body(job, landing.url))
    ):
        _close(job, known, state, landing.url, locked)
        return True
    if not state.landing or (landing.url == state.landing and not isinstance(landing.answer, Skipped)):
        return False
    old_body = _stored_body(job, state.landing)
    if closed := why_closed(landing, state.landing, old_body):
        _close(job, known, state, landing.url, closed)
        return True
    if not is_detour(landing, state.landing, old_body):
        return False
    cause = f"the start URL redirects for the time being to {landing.url.partition('?')[0]}, which was not crawled"
    return job.alarms.outage(f"redirect {origin_of(landing.url)}", cause, "check the site")


def _close(job: Job, known: KnownUrls, state: _State, url: str, closed: Skipped) -> None:
    """Ends any pass under way. With nothing left to keep, the source simply cannot be read."""
    state.began = 0
    job.catalog.set("web", asdict(state))
    if not close_site(job, known, closed):
        job.alarms.forget_earlier()
        raise unreadable(job.source, url, closed)


def _stored_body(job: Job, url: str) -> bytes:
    page = job.stored_page(url)
    return page.body[:MAX_NOTICE_BYTES] if page else b""


def _last_page_id(job: Job) -> int:
    return job.catalog.db.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()[0]


def _remember_the_way_in(recorder: AnswerRecorder, state: _State) -> None:
    for url in state.passed:
        if not recorder.known.get(url):
            recorder.known.put(alias := Known(url, UrlRole.REDIRECT, same_as=state.landing))
            recorder.refused(url, why_no_hit(alias), "")


def _warn(job: Job, known: KnownUrls) -> None:
    counts = job.catalog.log_counts()
    job.progress.skipped = sum(counts.values())
    for reasons, warning in _WARNINGS.items():
        if count := sum(counts.get(reason, 0) for reason in reasons):
            job.notes.append(f"{count:,} {'URL was' if count == 1 else 'URLs were'} {warning}")
    if job.source.has_login and (count := counts.get(Reason.LOGIN_PAGE, 0)):
        job.notes.append(f"{count:,} of its URLs asked for a login; {login_advice(job.source)}")
    if not known.count_stored() and counts.get(Reason.NOT_RENDERED):
        first = job.catalog.db.execute(
            "SELECT url, detail FROM log WHERE reason = ?", (Reason.NOT_RENDERED,)
        ).fetchone()
        raise SourceError("cannot render {}: {}".format(*first))
    if not known.count_stored():
        job.notes.append("no page could be indexed; `scova log` says why")


def _ask_for_a_browser(job: Job, unrendered: Unrendered, known: KnownUrls) -> None:
    """Where most of a site needs one, the source is failing."""
    if count := len(unrendered.urls):
        which = unrendered.urls[0] + (f" and {count - 1:,} more pages are" if count > 1 else " is")
        message = f"{which} made by JavaScript, and cannot be read without a browser; {unrendered.advice}"
        if count * 2 > known.count_stored():
            raise SourceError(f"{message}; or crawl with --render never to do without")
        job.notes.append(message)


def _fingerprint(*settings: object) -> str:
    return digest(repr(settings).encode()).hex()
