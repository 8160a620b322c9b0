"""Which pages has the site's owner closed, and how are they taken from visitors?"""

from collections import Counter, defaultdict

from scova.sources.job import Job
from scova.sources.outcomes import Reason, Response, Skipped, refusal
from scova.sources.policy import decisions
from scova.sources.policy.error_pages import asks_for_password
from scova.sources.policy.notices import is_login_address
from scova.sources.urls import origin_of
from scova.sources.web.answers import AnswerRecorder, wants_body
from scova.store.web.changes import Change
from scova.store.web.known_urls import Known, KnownUrls, Todo, UrlRole, final_url

# Unlike `noindex`, these also hide a page's links. At the start URL they close the whole site.
SHUT_OUT = (Reason.FORBIDDEN, Reason.LOGIN_PAGE, Reason.ROBOTS)

# So many targets of single redirects speak for their origin, or a site that has moved would be fetched twice.
_MAX_PROBES = 20
_WAYS = {
    Reason.FORBIDDEN: "HTTP 401, 403 or 451",
    Reason.LOGIN_PAGE: "a login page",
    Reason.ROBOTS: "robots.txt",
    Reason.NOINDEX: "noindex",
    Reason.PASSWORD: "a password",
}
_NEW_LOGIN = "give a login that works with --login, --header or --cookie-file, or in the console"


async def find_logins(recorder: AnswerRecorder) -> None:
    """Mark as closed the pages that redirect to a login page, and those that have all turned into one."""
    sent = Counter(change.target_page for change in recorder.changes)
    lookalikes = recorder.changes.lookalikes(decisions.MIN_LOOKALIKES)
    probed: dict[str, dict[str, bool]] = defaultdict(dict)  # by origin and page: is it a login page?
    for change in recorder.changes:
        if change.target:
            end, page = final_url(recorder.job.catalog.db, change.target) or change.target, change.target_page
            is_login = change.is_temporary and (is_login_address(change.target) or is_login_address(end))
            if not is_login and (change.is_temporary or sent[page] > 1):
                answers = probed[origin_of(change.target)]
                if page not in answers and (sent[page] >= decisions.MIN_LOOKALIKES or len(answers) < _MAX_PROBES):
                    answers[page] = await _shows_login(recorder, change)
                is_login = answers[page] if page in answers else all(answers.values())
            detail = f"it redirects to a login page, {page}"
        else:
            is_login = change.may_be_login and (change.url in lookalikes or change.is_notice)
            detail = "it has turned into a login page"
        if is_login:
            visit = recorder.frontier.visit(change.url)
            recorder.refused(change.url, Skipped(Reason.LOGIN_PAGE, detail), visit.referrer if visit else "")
            recorder.changes.add(Change(change.url, Reason.LOGIN_PAGE))


def may_be_expired_login(job: Job, reason: str) -> bool:
    return decisions.may_be_expired_login(reason, has_private_login=job.source.private and job.source.has_login)


def is_kept_for_its_login(job: Job, cause: str) -> bool:
    return job.alarms.outage("login", f"{cause}, so its own login may have expired", _NEW_LOGIN)


def close_site(job: Job, known: KnownUrls, skipped: Skipped) -> bool:
    """The start URL is closed, and all its pages with it. Do they stay stored?"""
    cause, count = f"the start URL is closed ({skipped.detail})", known.count_stored()
    if not count:
        return False
    if may_be_expired_login(job, skipped.reason) and is_kept_for_its_login(job, cause):
        return True
    for url in known.urls_of(UrlRole.PAGE, UrlRole.FILE):
        withhold(job, known, url, skipped.reason)
        job.catalog.log(url, skipped.reason, cause)
    if may_be_expired_login(job, skipped.reason):
        return _delete_withheld(job, known)
    pages = f"{count:,} {'page' if count == 1 else 'pages'}"
    return job.alarms.closed(count, count, f"{cause}, and with it {pages}") or _delete_withheld(job, known)


def withhold(job: Job, known: KnownUrls, url: str, reason: str) -> None:
    if old := known.get(url):
        job.withheld.add(url)
        # A 304 tells that a refusal is over. It does not tell that a form or a header has gone.
        if reason not in (Reason.FORBIDDEN, Reason.ROBOTS):
            old = old._replace(etag=None, last_modified=None)
        must_be_fetched = old.role == UrlRole.FILE or old.todo == Todo.REFETCH
        known.put(old._replace(role=UrlRole.WITHHELD, todo=Todo.REFETCH if must_be_fetched else None))


def judge_withheld(job: Job, known: KnownUrls, before: int, *, is_accepted: bool) -> None:
    """What is withheld stays stored while it is much."""
    reasons = Counter(entry.reason for url in known.urls_of(UrlRole.WITHHELD) if (entry := job.catalog.logged(url)))
    count = known.count_withheld()
    ways = " or ".join(way for reason, way in _WAYS.items() if reasons[reason]) or "the site"
    cause = f"{count:,} of {before:,} pages {'is' if count == 1 else 'are'} closed by {ways} (see the log)"
    if is_accepted or not job.alarms.closed(count, before, cause):
        _delete_withheld(job, known)


def _delete_withheld(job: Job, known: KnownUrls) -> bool:
    for url in known.urls_of(UrlRole.WITHHELD):
        known.forget(url)
        if (entry := job.catalog.logged(url)) and entry.reason == Reason.LOGIN_PAGE:
            known.put(Known(url, UrlRole.IGNORED, title=entry.reason))  # Or its form would be indexed as a new page.
    job.withheld.clear()
    return False


async def _shows_login(recorder: AnswerRecorder, change: Change) -> bool:
    """Only the target is fetched, and none of its links, since it may be on another site."""
    answer = await recorder.fetcher.follow(change.target or "", wants_body)
    if not isinstance(answer, Response):
        return False
    if not answer.is_success:
        return refusal(answer.status).reason is Reason.FORBIDDEN
    old = recorder.job.stored_page(change.url)
    # Some sites have a login box on every page.
    is_new_form = asks_for_password(answer.body or b"") and not (old and asks_for_password(old.body))
    return is_new_form or (change.is_temporary and is_login_address(answer.url))
