"""When the start URL no longer leads where it did, has the site moved, been closed, or stepped aside for a while?"""

from itertools import pairwise

from scova.sources.outcomes import Reason, Response, Skipped
from scova.sources.policy.error_pages import asks_for_password
from scova.sources.policy.notices import MAX_NOTICE_BYTES, compare, is_login_address
from scova.sources.urls import site_of
from scova.sources.web.closing import SHUT_OUT
from scova.sources.web.landing import Landing


def why_closed(landing: Landing, old_url: str, old_body: bytes) -> Skipped | None:
    """`old_url` is where the start URL led before, and `old_body` what is stored for that page, if anything."""
    answer = landing.answer
    if landing.url != old_url and landing.passed:
        sent_to = [hop.location or "" for hop in landing.redirects if hop.is_temporary]
        # Some sites have a login box on every page.
        has_new_form = asks_for_password(_body(answer)) and not asks_for_password(old_body)
        is_login = has_new_form and (bool(sent_to) or compare(old_body, _body(answer), landing.url).is_login)
        if is_login or (sent_to and is_login_address(landing.url) and not is_login_address(old_url)):
            return Skipped(Reason.LOGIN_PAGE, "it has turned into a login page")
    if not isinstance(answer, Skipped) or answer.reason not in SHUT_OUT:
        return None
    # Another site's robots.txt does not speak for this one.
    return None if answer.reason is Reason.ROBOTS and _leaves_for_a_while(landing, old_url) else answer


def is_detour(landing: Landing, old_url: str, old_body: bytes) -> bool:
    """Does a temporary redirect lead to another site, or to a notice of maintenance?"""
    if landing.url == old_url or not any(hop.is_temporary for hop in landing.redirects):
        return False
    return _leaves_for_a_while(landing, old_url) or compare(old_body, _body(landing.answer), landing.url).is_notice


def _leaves_for_a_while(landing: Landing, old_url: str) -> bool:
    """Redirects on the way to the old site do not count: they were there before."""
    sites = [*(site_of(hop.url) for hop in landing.redirects), site_of(landing.url)]
    last_at_home = max((at for at, site in enumerate(sites) if site == site_of(old_url)), default=0)
    steps = zip(landing.redirects[last_at_home:], pairwise(sites[last_at_home:]), strict=True)
    return any(hop.is_temporary and here != there for hop, (here, there) in steps)


def _body(answer: Response | Skipped) -> bytes:
    return (answer.body or b"")[:MAX_NOTICE_BYTES] if isinstance(answer, Response) else b""
