"""Once a pass has fetched all it can, which pages go, and is the site's change too large to believe?"""

from scova.crawl.web.copies import merge_copies
from scova.crawl.web.keeper import Keeper
from scova.crawl.web.outcomes import FAILURES, TOO_MANY_REDIRECTS, Reason, Skipped
from scova.crawl.web.walk import Walk
from scova.store.frontier import Visit
from scova.store.known_urls import Known, Role, Todo, final_url

MIN_VANISHED = 5
MIN_LOOKALIKES = 3

_REVISITS_AT_ONCE = 2000


async def finish_fetching(keeper: Keeper, walk: Walk) -> None:
    """Run the walk. A page that redirects to a failure, as during maintenance, has failed itself, and is not gone."""
    await walk.run()
    while failures := [(it.url, no) for it in keeper.doubts if it.target and (no := _failure_at(keeper, it.target))]:
        for url, failure in failures:
            keeper.doubts.remove(url)
            keeper.failed(keeper.frontier.visit(url) or Visit(url), failure)
        await walk.run()


async def settle(keeper: Keeper, walk: Walk, *, pages_before: int, is_complete: bool, is_rescoped: bool) -> None:
    """Apply the pass's doubts, unless most of the site would go.

    Pages that it did not meet are removed only if it `is_complete`. If the owner changed the scope, their going is
    no surprise.
    """
    job, known = keeper.job, keeper.known
    unmet = known.not_in(keeper.frontier.table) if is_complete and not is_rescoped else ()
    alarm = None
    if not (job.source.force or job.source.only):
        alarm = _alarm(keeper, pages_before, sum(role <= Role.FILE for _, role in unmet))
    if alarm:
        job.notes.append(f"{alarm}, so all were kept; see `scova log`, and if the change is real, crawl with --force")
    else:
        _apply_doubts(keeper)
        keeper.doubts.clear()
    if not job.source.only and (is_rescoped or (is_complete and not alarm)):
        _remove_unmet(keeper, all_of_them=is_complete and not alarm)
    keeper.is_settling = True
    await _refetch(keeper, walk)
    await merge_copies(keeper)
    _tidy_log(keeper)


def _failure_at(keeper: Keeper, target: str) -> Skipped | None:
    """Why a redirect's end could not be read, unless an old copy of that page stands in."""
    url = final_url(keeper.job.catalog.db, target) or target
    entry, known = keeper.job.catalog.logged(url), keeper.known.get(url)
    if not entry or entry.reason not in (*FAILURES, Reason.ROBOTS_UNAVAILABLE) or (known and known.is_searchable):
        return None
    return Skipped(Reason(entry.reason), f"redirects to {url}: {entry.detail}")


def _alarm(keeper: Keeper, pages_before: int, unlinked: int) -> str | None:
    doubts = keeper.doubts
    lookalikes = doubts.count_lookalikes()
    vanished = doubts.count_gone() + lookalikes + unlinked
    if not vanished or (keeper.known.count_searchable() - vanished) * 2 >= pages_before:
        return None
    logins = [doubt.url for doubt in doubts if doubt.reason == Reason.LOGIN_PAGE]
    share = f"{vanished:,} of {pages_before:,} pages"
    if len(logins) >= MIN_LOOKALIKES or keeper.scope.landing in logins:
        return f"{share} vanished behind a login page"
    if max(lookalikes, doubts.count_sent_to_one_place()) >= MIN_LOOKALIKES:
        return f"{share} vanished or turned into one page, such as a login or error page"
    return f"{share} vanished at once" if vanished >= MIN_VANISHED else None


def _apply_doubts(keeper: Keeper) -> None:
    for doubt in keeper.doubts:
        if doubt.target:
            keeper.put_aside(Known(doubt.url, Role.REDIRECT, same_as=doubt.target))
        elif doubt.reason == Reason.LOGIN_PAGE:
            keeper.put_aside(Known(doubt.url, Role.IGNORED, title=doubt.reason))
        elif doubt.reason:
            keeper.remove(doubt.url)
        elif doubt.url in keeper.held:
            keeper.keep(*keeper.held.pop(doubt.url))
        else:
            keeper.known.set_todo(doubt.url, Todo.REFETCH)


def _remove_unmet(keeper: Keeper, *, all_of_them: bool) -> None:
    for url, role in keeper.known.not_in(keeper.frontier.table):
        if all_of_them or keeper.scope.is_excluded(url):
            keeper.remove(url)
            if role <= Role.FILE and not keeper.job.catalog.logged(url):
                keeper.refused(url, Skipped(Reason.UNLINKED, "removed, since nothing links to it or lists it now"), "")


async def _refetch(keeper: Keeper, walk: Walk) -> None:
    """Copies whose original has gone or changed, and pages whose new text was not held. Each is tried once."""
    tried: set[str] = set()
    while urls := [url for url in keeper.known.to_do(Todo.REFETCH) if url not in tried]:
        tried.update(urls)
        for start in range(0, len(urls), _REVISITS_AT_ONCE):
            chunk = urls[start : start + _REVISITS_AT_ONCE]
            for url in chunk:
                keeper.job.catalog.unlog(url)
            walk.revisit(keeper.frontier.visit(url) or Visit(url) for url in chunk if not keeper.scope.judge(url))
            await walk.run()


def _tidy_log(keeper: Keeper) -> None:
    """Take back refusals that another route overcame, and name the redirects that go round."""
    db, visits = keeper.job.catalog.db, keeper.frontier.table
    met = f"SELECT url, reason, log.referrer FROM {visits} CROSS JOIN log USING (url) WHERE reason IN (?, ?, ?)"
    for url, reason, referrer in db.execute(met, (Reason.TOO_DEEP, Reason.ENDLESS, Reason.REDIRECT)).fetchall():
        if reason != Reason.REDIRECT:
            keeper.job.catalog.unlog(url)
        elif final_url(db, url) is None:
            keeper.refused(url, TOO_MANY_REDIRECTS, referrer)
