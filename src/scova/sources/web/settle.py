"""Once a pass has fetched all it can, which pages are withheld, which go, and which wait for an outage to end?"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice

from scova.sources.outcomes import FAILURES, TOO_MANY_REDIRECTS, Reason, Skipped
from scova.sources.policy import decisions
from scova.sources.web import closing
from scova.sources.web.answers import AnswerRecorder
from scova.sources.web.copies import merge_copies
from scova.sources.web.outages import WHOLE_SITE, find_outages
from scova.sources.web.walking.walk import Walk
from scova.store.web.changes import Change
from scova.store.web.frontier import Visit
from scova.store.web.known_urls import Known, Todo, UrlRole, final_url

_REVISITS_AT_ONCE = 2000


@dataclass(frozen=True)
class Pass:
    """What was stored when it `began`: how many pages, and the last id.

    Pages that it did not meet are removed only if it `is_complete`. If the owner changed the scope, their going is no
    surprise.
    """

    began: float
    pages_before: int
    last_page_id: int
    is_complete: bool = False
    is_cut: bool = False  # by the page limit
    is_rescoped: bool = False
    has_new_landing: bool = False  # the start URL redirects to a page that was not stored


async def finish_fetching(recorder: AnswerRecorder, walk: Walk) -> None:
    """Run the walk. A page that redirects to a failure, as during maintenance, has failed itself, and is not gone."""
    await walk.run()
    await closing.find_logins(recorder)
    while failures := [
        (it.url, no) for it in recorder.changes if it.target and (no := _failure_at(recorder, it.target))
    ]:
        for url, failure in failures:
            recorder.changes.remove(url)
            recorder.failed(recorder.frontier.visit(url) or Visit(url), failure)
        await walk.run()
        await closing.find_logins(recorder)


async def settle(recorder: AnswerRecorder, walk: Walk, this: Pass) -> Skipped | None:
    """Apply the pass's changes as the policy says. If the start URL proves closed, give why, and apply none."""
    job, known, changes = recorder.job, recorder.known, recorder.changes
    recorder.follows_links = recorder.trusts_sitemaps = False
    await _make_spot_checks(recorder, walk)
    await _look_for_more_closed(recorder, walk, this)
    home = changes.get(recorder.scope.landing)
    if home and home.reason in closing.SHUT_OUT and (entry := job.catalog.logged(home.url)):
        return Skipped(Reason(entry.reason), entry.detail)

    locked_out = sum(closing.may_be_expired_login(job, change.reason) for change in changes)
    is_locked_out = decisions.is_much(locked_out, this.pages_before)
    cause = f"{locked_out:,} of {this.pages_before:,} pages now ask for a login"
    waits_for_login = is_locked_out and closing.is_kept_for_its_login(job, cause)
    outages = [
        outage
        for outage in find_outages(recorder, this.pages_before, has_checked_unlinked=True)
        if job.alarms.outage(outage.key, f"{outage.cause} (see the log)", "check the site")
    ]
    for change in changes:
        if waits_for_login and closing.may_be_expired_login(job, change.reason):
            continue
        if any(outage.covers(change) for outage in outages):
            _put_off(recorder, change, this)
        else:
            _apply(recorder, change)
    if this.has_new_landing and any(outage.key == WHOLE_SITE for outage in outages):
        recorder.remove(recorder.scope.landing)
    if not outages:
        _judge_unfetched(recorder, this.pages_before)
    closing.judge_withheld(job, known, this.pages_before, is_accepted=is_locked_out and not waits_for_login)
    if this.is_complete or this.is_rescoped:
        _remove_unmet(recorder, all_of_them=this.is_complete and not (outages or waits_for_login))
    recorder.is_settling, recorder.follows_links = True, not job.source.only
    await _refetch(recorder, walk)
    await merge_copies(recorder)
    _tidy_log(recorder)
    changes.clear()
    return None


async def _make_spot_checks(recorder: AnswerRecorder, walk: Walk) -> None:
    urls = recorder.spot_checks.urls()
    for url in urls:
        # One that fails is then asked for until it answers, and does not keep the turn from the rest of its folder.
        recorder.known.set_checked(url, "", 0)
    await _revisit(recorder, walk, urls)


async def _look_for_more_closed(recorder: AnswerRecorder, walk: Walk, this: Pass) -> None:
    """No page stays searchable on trust once there is a sign that it may be closed."""
    known, changes, landing = recorder.known, recorder.changes, recorder.scope.landing
    if any(it.reason in closing.SHUT_OUT for it in changes) and not changes.get(landing):
        # The site may have closed, or our login expired, since the start page was read.
        await _revisit(recorder, walk, [landing])
    if recorder.job.source.only:
        return
    if any(decisions.is_closed(it.reason) and _is_searchable(recorder, it.url) for it in changes):
        spared = known.vouched_before(int(this.began))
        await _revisit(recorder, walk, (url for url in spared if recorder.frontier.visit(url) and not changes.get(url)))

    def unmet() -> Iterable[str]:
        rows = known.not_in(recorder.frontier.table)
        return (url for url, role in rows if UrlRole(role).is_stored and not recorder.scope.is_excluded(url))

    def note_unlinked() -> None:
        if this.is_complete and not this.is_rescoped:
            changes.add_unless_explained(unmet(), Reason.UNLINKED)

    def left_at_the_limit() -> Iterable[str]:
        urls = known.urls_of(UrlRole.PAGE, UrlRole.FILE) if this.is_cut else ()
        return (
            url for url in urls if (entry := recorder.job.catalog.logged(url)) and entry.reason == Reason.PAGE_LIMIT
        )

    note_unlinked()
    has_closed = any(decisions.is_closed(it.reason) for it in changes)
    has_missed_sitemap = not (this.is_complete or this.is_cut)
    if has_closed or has_missed_sitemap or find_outages(recorder, this.pages_before, has_checked_unlinked=False):
        await _revisit(recorder, walk, chain(unmet(), left_at_the_limit()))
    else:
        await _revisit(
            recorder, walk, (url for url in known.urls_of(UrlRole.WITHHELD) if not recorder.frontier.visit(url))
        )
    note_unlinked()


def _judge_unfetched(recorder: AnswerRecorder, before: int) -> None:
    """A start page from a cache may well answer while all behind it is down."""
    job = recorder.job
    counts = job.catalog.log_counts()
    if job.source.only or not decisions.is_much(sum(counts.get(reason, 0) for reason in FAILURES), before):
        return
    stored = recorder.known.urls_of(UrlRole.PAGE, UrlRole.FILE)
    urls = [url for url in stored if (entry := job.catalog.logged(url)) and entry.reason in FAILURES]
    cause = f"{len(urls):,} of {before:,} pages could not be fetched (see the log)"
    if decisions.is_much(len(urls), before) and not job.alarms.outage(WHOLE_SITE, cause, "check the site"):
        for url in urls:
            recorder.remove(url)


def _is_searchable(recorder: AnswerRecorder, url: str) -> bool:
    known = recorder.known.get(url)
    return bool(known and known.is_searchable)


async def _revisit(recorder: AnswerRecorder, walk: Walk, urls: Iterable[str]) -> None:
    waiting, has_fetched = iter(urls), False
    while chunk := list(islice(waiting, _REVISITS_AT_ONCE)):
        walk.revisit(recorder.frontier.visit(url) or Visit(url) for url in chunk)
        await walk.run()
        has_fetched = True
    if has_fetched and not recorder.is_settling:
        await finish_fetching(recorder, walk)


def _failure_at(recorder: AnswerRecorder, target: str) -> Skipped | None:
    """Why a redirect's end could not be read, unless an old copy of that page stands in."""
    url = final_url(recorder.job.catalog.db, target) or target
    entry = recorder.job.catalog.logged(url)
    if not entry or entry.reason not in (*FAILURES, Reason.ROBOTS_UNAVAILABLE) or _is_searchable(recorder, url):
        return None
    return Skipped(Reason(entry.reason), f"redirects to {url}: {entry.detail}")


def _apply(recorder: AnswerRecorder, change: Change) -> None:
    recorder.changes.remove(change.url)
    if decisions.is_closed(change.reason):
        closing.withhold(recorder.job, recorder.known, change.url, change.reason)
        recorder.has_changes = True
    elif change.target:
        recorder.put_aside(Known(change.url, UrlRole.REDIRECT, same_as=change.target))
    elif change.reason == Reason.UNLINKED:
        _remove_unlinked(recorder, change.url)
    elif change.reason:
        recorder.remove(change.url)
    elif not recorder.keep_held(change.url):
        recorder.known.set_todo(change.url, Todo.REFETCH)


def _put_off(recorder: AnswerRecorder, change: Change, this: Pass) -> None:
    """The old copy stays, and the notice that it now leads to is not indexed."""
    catalog = recorder.job.catalog
    if change.target and (end := final_url(catalog.db, change.target)):
        if catalog.db.execute("SELECT 1 FROM pages WHERE url = ? AND id > ?", (end, this.last_page_id)).fetchone():
            visit = recorder.frontier.visit(end)
            if visit and visit.redirects:
                recorder.remove(end)
    elif not catalog.logged(change.url):
        reason, detail = (
            (Reason.UNLINKED, "nothing links to it now") if change.reason else (Reason.OUTAGE, "it shows a notice")
        )
        recorder.refused(change.url, Skipped(reason, f"{detail}; its old copy is kept"), "")


def _remove_unmet(recorder: AnswerRecorder, *, all_of_them: bool) -> None:
    for url, role in recorder.known.not_in(recorder.frontier.table):
        if recorder.scope.is_excluded(url) or (all_of_them and role != UrlRole.WITHHELD):
            if role <= UrlRole.FILE:
                _remove_unlinked(recorder, url)
            else:
                recorder.remove(url)


def _remove_unlinked(recorder: AnswerRecorder, url: str) -> None:
    recorder.remove(url)
    if not recorder.job.catalog.logged(url):
        recorder.refused(url, Skipped(Reason.UNLINKED, "removed, since nothing links to it or lists it now"), "")


async def _refetch(recorder: AnswerRecorder, walk: Walk) -> None:
    """Copies whose original has gone or changed, and pages whose new text was not held. Each is tried once."""
    tried = {change.url for change in recorder.changes}.union(recorder.known.urls_of(UrlRole.WITHHELD))
    while urls := [url for url in recorder.known.to_do(Todo.REFETCH) if url not in tried]:
        tried.update(urls)
        for url in urls:
            recorder.job.catalog.unlog(url)
        await _revisit(recorder, walk, (url for url in urls if not recorder.scope.judge(url)))


def _tidy_log(recorder: AnswerRecorder) -> None:
    """Take back refusals that another route overcame, and name the redirects that go round."""
    db, visits = recorder.job.catalog.db, recorder.frontier.table
    met = f"SELECT url, reason, log.referrer FROM {visits} CROSS JOIN log USING (url) WHERE reason IN (?, ?, ?)"
    for url, reason, referrer in db.execute(met, (Reason.TOO_DEEP, Reason.ENDLESS, Reason.REDIRECT)).fetchall():
        if reason != Reason.REDIRECT:
            recorder.job.catalog.unlog(url)
        elif final_url(db, url) is None:
            recorder.refused(url, TOO_MANY_REDIRECTS, referrer)
