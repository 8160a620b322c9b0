"""Once a pass has fetched all it can, which pages are withheld, which go, and which wait for an outage to end?"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice

from scova.sources.outcomes import FAILURES, TOO_MANY_REDIRECTS, Reason, Skipped
from scova.sources.policy import decisions
from scova.sources.web import closing
from scova.sources.web.answers import Keeper
from scova.sources.web.copies import merge_copies
from scova.sources.web.outages import find_outages
from scova.sources.web.walking.walk import Walk
from scova.store.web.changes import Change
from scova.store.web.frontier import Visit
from scova.store.web.known_urls import Known, Role, Todo, final_url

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


async def finish_fetching(keeper: Keeper, walk: Walk) -> None:
    """Run the walk. A page that redirects to a failure, as during maintenance, has failed itself, and is not gone."""
    await walk.run()
    await closing.find_logins(keeper)
    while failures := [(it.url, no) for it in keeper.changes if it.target and (no := _failure_at(keeper, it.target))]:
        for url, failure in failures:
            keeper.changes.remove(url)
            keeper.failed(keeper.frontier.visit(url) or Visit(url), failure)
        await walk.run()
        await closing.find_logins(keeper)


async def settle(keeper: Keeper, walk: Walk, this: Pass) -> Skipped | None:
    """Apply the pass's changes as the policy says. If the start URL proves closed, give why, and apply none."""
    job, known, changes = keeper.job, keeper.known, keeper.changes
    keeper.follows_links = keeper.trusts_sitemaps = False
    await _look_for_more_closed(keeper, walk, this)
    home = changes.get(keeper.scope.landing)
    if home and home.reason in closing.SHUT_OUT and (entry := job.catalog.logged(home.url)):
        return Skipped(Reason(entry.reason), entry.detail)

    locked_out = sum(closing.may_be_expired_login(job, change.reason) for change in changes)
    is_locked_out = decisions.is_much(locked_out, this.pages_before)
    cause = f"{locked_out:,} of {this.pages_before:,} pages now ask for a login"
    waits_for_login = is_locked_out and closing.is_kept_for_its_login(job, cause)
    outages = [
        outage
        for outage in find_outages(keeper, this.pages_before, has_checked_unlinked=True)
        if job.alarms.outage(outage.key, f"{outage.cause} (see the log)", "check the site")
    ]
    for change in changes:
        if waits_for_login and closing.may_be_expired_login(job, change.reason):
            continue
        if any(outage.covers(change) for outage in outages):
            _put_off(keeper, change, this)
        else:
            _apply(keeper, change)
    closing.judge_withheld(job, known, this.pages_before, is_accepted=is_locked_out and not waits_for_login)
    if this.is_complete or this.is_rescoped:
        _remove_unmet(keeper, all_of_them=this.is_complete and not (outages or waits_for_login))
    keeper.is_settling, keeper.follows_links = True, not job.source.only
    await _refetch(keeper, walk)
    await merge_copies(keeper)
    _tidy_log(keeper)
    changes.clear()
    return None


async def _look_for_more_closed(keeper: Keeper, walk: Walk, this: Pass) -> None:
    """No page stays searchable on trust once there is a sign that it may be closed."""
    known, changes, landing = keeper.known, keeper.changes, keeper.scope.landing
    if any(it.reason in closing.SHUT_OUT for it in changes) and not changes.get(landing):
        # The site may have closed, or our login expired, since the start page was read.
        await _revisit(keeper, walk, [landing])
    if keeper.job.source.only:
        return
    if any(decisions.is_closed(it.reason) and _is_searchable(keeper, it.url) for it in changes):
        spared = known.vouched_before(int(this.began))
        await _revisit(keeper, walk, (url for url in spared if keeper.frontier.visit(url) and not changes.get(url)))

    def unmet() -> Iterable[str]:
        rows = known.not_in(keeper.frontier.table)
        return (url for url, role in rows if Role(role).is_stored and not keeper.scope.is_excluded(url))

    def note_unlinked() -> None:
        if this.is_complete and not this.is_rescoped:
            changes.add_unless_explained(unmet(), Reason.UNLINKED)

    def left_at_the_limit() -> Iterable[str]:
        urls = known.urls_of(Role.PAGE, Role.FILE) if this.is_cut else ()
        return (url for url in urls if (entry := keeper.job.catalog.logged(url)) and entry.reason == Reason.PAGE_LIMIT)

    note_unlinked()
    has_closed = any(decisions.is_closed(it.reason) for it in changes)
    has_missed_sitemap = not (this.is_complete or this.is_cut)
    if has_closed or has_missed_sitemap or find_outages(keeper, this.pages_before, has_checked_unlinked=False):
        await _revisit(keeper, walk, chain(unmet(), left_at_the_limit()))
    else:
        await _revisit(keeper, walk, (url for url in known.urls_of(Role.WITHHELD) if not keeper.frontier.visit(url)))
    note_unlinked()


def _is_searchable(keeper: Keeper, url: str) -> bool:
    known = keeper.known.get(url)
    return bool(known and known.is_searchable)


async def _revisit(keeper: Keeper, walk: Walk, urls: Iterable[str]) -> None:
    waiting, has_fetched = iter(urls), False
    while chunk := list(islice(waiting, _REVISITS_AT_ONCE)):
        walk.revisit(keeper.frontier.visit(url) or Visit(url) for url in chunk)
        await walk.run()
        has_fetched = True
    if has_fetched and not keeper.is_settling:
        await finish_fetching(keeper, walk)


def _failure_at(keeper: Keeper, target: str) -> Skipped | None:
    """Why a redirect's end could not be read, unless an old copy of that page stands in."""
    url = final_url(keeper.job.catalog.db, target) or target
    entry = keeper.job.catalog.logged(url)
    if not entry or entry.reason not in (*FAILURES, Reason.ROBOTS_UNAVAILABLE) or _is_searchable(keeper, url):
        return None
    return Skipped(Reason(entry.reason), f"redirects to {url}: {entry.detail}")


def _apply(keeper: Keeper, change: Change) -> None:
    keeper.changes.remove(change.url)
    if decisions.is_closed(change.reason):
        closing.withhold(keeper.job, keeper.known, change.url, change.reason)
        keeper.has_changes = True
    elif change.target:
        keeper.put_aside(Known(change.url, Role.REDIRECT, same_as=change.target))
    elif change.reason == Reason.UNLINKED:
        _remove_unlinked(keeper, change.url)
    elif change.reason:
        keeper.remove(change.url)
    elif not keeper.keep_held(change.url):
        keeper.known.set_todo(change.url, Todo.REFETCH)


def _put_off(keeper: Keeper, change: Change, this: Pass) -> None:
    """The old copy stays, and the notice that it now leads to is not indexed."""
    catalog = keeper.job.catalog
    if change.target and (end := final_url(catalog.db, change.target)):
        if catalog.db.execute("SELECT 1 FROM pages WHERE url = ? AND id > ?", (end, this.last_page_id)).fetchone():
            visit = keeper.frontier.visit(end)
            if visit and visit.redirects:
                keeper.remove(end)
    elif not catalog.logged(change.url):
        reason, detail = (
            (Reason.UNLINKED, "nothing links to it now") if change.reason else (Reason.OUTAGE, "it shows a notice")
        )
        keeper.refused(change.url, Skipped(reason, f"{detail}; its old copy is kept"), "")


def _remove_unmet(keeper: Keeper, *, all_of_them: bool) -> None:
    for url, role in keeper.known.not_in(keeper.frontier.table):
        if keeper.scope.is_excluded(url) or (all_of_them and role != Role.WITHHELD):
            if role <= Role.FILE:
                _remove_unlinked(keeper, url)
            else:
                keeper.remove(url)


def _remove_unlinked(keeper: Keeper, url: str) -> None:
    keeper.remove(url)
    if not keeper.job.catalog.logged(url):
        keeper.refused(url, Skipped(Reason.UNLINKED, "removed, since nothing links to it or lists it now"), "")


async def _refetch(keeper: Keeper, walk: Walk) -> None:
    """Copies whose original has gone or changed, and pages whose new text was not held. Each is tried once."""
    tried = {change.url for change in keeper.changes}.union(keeper.known.urls_of(Role.WITHHELD))
    while urls := [url for url in keeper.known.to_do(Todo.REFETCH) if url not in tried]:
        tried.update(urls)
        for url in urls:
            keeper.job.catalog.unlog(url)
        await _revisit(keeper, walk, (url for url in urls if not keeper.scope.judge(url)))


def _tidy_log(keeper: Keeper) -> None:
    """Take back refusals that another route overcame, and name the redirects that go round."""
    db, visits = keeper.job.catalog.db, keeper.frontier.table
    met = f"SELECT url, reason, log.referrer FROM {visits} CROSS JOIN log USING (url) WHERE reason IN (?, ?, ?)"
    for url, reason, referrer in db.execute(met, (Reason.TOO_DEEP, Reason.ENDLESS, Reason.REDIRECT)).fetchall():
        if reason != Reason.REDIRECT:
            keeper.job.catalog.unlog(url)
        elif final_url(db, url) is None:
            keeper.refused(url, TOO_MANY_REDIRECTS, referrer)
