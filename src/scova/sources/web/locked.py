"""Does the site show Scova only a request to sign in, and what is its owner then told?"""

from scova.sources.outcomes import Reason, Response, Skipped
from scova.sources.policy.error_pages import asks_for_password
from scova.sources.policy.locks import is_lock, sign_in_link
from scova.sources.policy.notices import is_login_address
from scova.sources.settings.source import Source


def why_locked(page: Response, *, was_sent_for_now: bool) -> Skipped | None:
    """Of a start page. `was_sent_for_now` says that a temporary redirect led to it."""
    body = page.body or b""
    if not ("html" in page.media_type and (is_lock(body) or (was_sent_for_now and is_login_address(page.url)))):
        return None
    form = page.url if asks_for_password(body) or is_login_address(page.url) else sign_in_link(body, page.url)
    return Skipped(Reason.LOGIN_PAGE, "it needs a login" + (f", and its form is at {form}" if form else ""))


def login_advice(source: Source) -> str:
    """For a site that shows a login page."""
    if source.login_url:
        return "Scova signed in, so check that its user may read the site"
    if source.login:
        return "give the address of the form with --login-url"
    if source.cookie or source.cookie_file:
        return "the cookies may have expired; give new ones, or a login with --login and --login-url"
    return "give one with --login USER:PASSWORD and --login-url URL, or a browser's cookies with --cookie-file"
